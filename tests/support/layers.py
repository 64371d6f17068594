"""EXR files as OpenImageIO reads them."""

import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy


class Layers:
    """OpenImageIO unpacks the file into one of plain floats, which is simple enough to read here."""

    def __init__(self, path: Path) -> None:
        plain = path.with_name(f"plain-{path.name}")
        command = ["oiiotool", "-v", "--info", str(path), "-d", "float", "--compression", "none", "-o", str(plain)]
        self.info = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        content, at = plain.read_bytes(), 8
        self.attributes: dict[str, bytes] = {}
        while content[at]:
            name, kind, _ = content[at:at + 600].split(b"\0", 2)
            at += len(name) + len(kind) + 6
            size, = struct.unpack_from("<i", content, at - 4)
            self.attributes[name.decode()] = content[at:at + size]
            at += size
        names, listed = [], self.attributes["channels"]
        while listed[0]:
            name, listed = listed.split(b"\0", 1)
            names.append(name.decode())
            listed = listed[16:]
        left, top, right, bottom = self.window("dataWindow")
        height = bottom - top + 1
        rows = numpy.frombuffer(content[at + 1 + 8 * height:], "<f4").reshape(height, -1)[:, 2:]
        self.planes = dict(zip(names, rows.reshape(height, len(names), right - left + 1).swapaxes(0, 1)))

    def window(self, name: str) -> tuple[int, ...]:
        return struct.unpack("<4i", self.attributes[name])

    def layer(self, name: str = "", letters: str = "RGB") -> Any:
        return numpy.stack([self.planes[f"{name}.{letter}" if name else letter] for letter in letters], axis=-1)
