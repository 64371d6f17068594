"""Looking at what rtctl wrote, and running it on a terminal."""

import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from support import programs, scenes

sys.path.append(str(programs.ROOT / "scenes/tools"))
from gltf_builder import Gltf, rotation  # noqa: E402, F401

EXR_ZIP_ROWS = 16
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def names(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir())


def pixels(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image).astype(int)


def write_textured(path: Path, side: int, shade: int, texture: str | None = None) -> Path:
    """The spheres, one of them in an even grey texture that takes 4 x side x side bytes once it is read."""
    texture = texture or f"{path.stem}-texture.png"
    scene = scenes.spheres(f"{path.stem}.png")
    scene["Scene"]["Textures"] = {
        "Images": {"Image": {"_id": "1", "_data": texture}},
        "TextureMap": {"_id": "1", "_type": "image", "ImageId": "1", "DecalMode": "replace_kd"}}
    scene["Scene"]["Objects"]["Sphere"][0]["Textures"] = "1"
    scenes.write(path, scene)
    Image.new("L", (side, side), shade).save(path.with_name(texture), compress_level=1)
    return path


def exr_block(data: bytes, size: int) -> bytes:
    if len(data) == size:
        return data
    deltas = np.frombuffer(zlib.decompress(data), np.uint8).copy()
    deltas[1:] -= 128
    return np.cumsum(deltas, dtype=np.uint8).reshape(2, -1).T.tobytes()


def exr_planes(path: Path) -> dict[str, np.ndarray]:
    """Reads the one kind that rtfarm writes: scan lines of 32-bit floats, with ZIP compression."""
    data, at, header = path.read_bytes(), 8, {}
    while data[at]:
        name, kind, _ = data[at:at + 600].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        size = struct.unpack_from("<i", data, at - 4)[0]
        header[name], at = data[at:at + size], at + size
    channels, rest = [], header[b"channels"]
    while rest[0]:
        name, rest = rest.split(b"\0", 1)
        channels.append(name.decode())
        rest = rest[16:]
    width, height = (last + 1 for last in struct.unpack("<4i", header[b"dataWindow"])[2:])
    blocks = []
    for offset in struct.unpack_from(f"<{-(-height // EXR_ZIP_ROWS)}Q", data, at + 1):
        top, size = struct.unpack_from("<2i", data, offset)
        row_count = min(EXR_ZIP_ROWS, height - top)
        blocks.append(exr_block(data[offset + 8:offset + 8 + size], 4 * width * len(channels) * row_count))
    rows = np.frombuffer(b"".join(blocks), "<f4").reshape(height, len(channels), width)
    return {name: rows[:, index] for index, name in enumerate(channels)}


def on_terminal(*arguments: object, columns: int = 80, env: Mapping[str, object] | None = None,
                at_first_percent: Callable[[], object] | None = None) -> str:
    """All that a successful rtctl shows on a terminal."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    process = subprocess.Popen([programs.program("rtctl"), *map(str, arguments)], stdout=theirs, stderr=theirs,
                               env=programs.environment({"TERM": "xterm", "NO_COLOR": "", **(env or {})}))
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 65536):
            if at_first_percent and b"%" in chunk and b"%" not in shown:
                at_first_percent()
            shown += chunk
    except OSError:  # how a terminal says that its last writer has gone
        pass
    os.close(ours)
    assert process.wait() == 0, shown
    return shown.decode()
