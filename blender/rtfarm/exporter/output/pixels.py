"""Arrays of pixels to and from files. Rows run from the bottom up, as in Blender."""

import struct
import zlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..basics import Array


def pixels_of(image: Any) -> Array:
    width, height = image.size
    values = np.empty(width * height * image.channels, np.float32)
    image.pixels.foreach_get(values)
    return values.reshape(height, width, image.channels)


def load_pixels(path: Path) -> Array:
    """The file's own numbers, with no change of colour space."""
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.is_data = True
    values = pixels_of(image)
    bpy.data.images.remove(image)
    return values


def srgb_from_linear(values: Array) -> Array:
    return np.where(values <= 0.0031308, 12.92 * values, 1.055 * np.maximum(values, 0) ** (1 / 2.4) - 0.055)


def encode_png(values: Array, bits: int) -> bytes:
    """Takes 1, 3 or 4 channels from 0 to 1."""
    height, width, channels = values.shape
    whole = np.rint(np.clip(values[::-1], 0, 1) * (2 ** bits - 1)).astype(f">u{bits // 8}", order="C")
    rows = whole.view(np.uint8).reshape(height, -1)
    # Filter 2 stores each row as its difference from the one above.
    filtered = np.insert(np.diff(rows, axis=0, prepend=np.uint8(0)), 0, 2, axis=1)
    header = struct.pack(">IIBBBBB", width, height, bits, {1: 0, 3: 2, 4: 6}[channels], 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(filtered.tobytes(), 2), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)


def encode_pfm(values: Array) -> bytes:
    height, width, _ = values.shape
    return f"PF\n{width} {height}\n-1\n".encode() + np.maximum(values[..., :3], 0).astype("<f4").tobytes()
