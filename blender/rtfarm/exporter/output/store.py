"""The files that an export's scenes name. Each is called after its content, so frames share what has not changed."""

import os
from collections.abc import Mapping
from pathlib import Path

from ..basics import Array, Json, digest

SUBFOLDER = "files"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / SUBFOLDER).mkdir(parents=True, exist_ok=True)

    def write(self, name: str, data: bytes) -> str:
        path = self.folder / SUBFOLDER / name
        if not path.exists():
            path.write_bytes(data)
        return f"{SUBFOLDER}/{name}"

    def add(self, data: bytes, extension: str) -> str:
        """Returns the name by which a scene refers to it."""
        return self.write(digest(data) + extension, data)

    def add_numbers(self, numbers: Array) -> Json:
        """Returns what stands for them in a scene."""
        return {"_file": self.add(numbers.astype("<f4").tobytes(), ".bin"), "_count": numbers.size}

    def add_tiles(self, tiles: Mapping[int, bytes], extension: str) -> str:
        """A UDIM set, by tile number."""
        stem = digest(*tiles, *tiles.values())
        for number, data in tiles.items():
            self.write(f"{stem}.{number}{extension}", data)
        return f"{SUBFOLDER}/{stem}.<UDIM>{extension}"


def file_identity(path: str) -> tuple[object, ...]:
    """Changes whenever the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return (path,)
    return path, status.st_size, status.st_mtime_ns
