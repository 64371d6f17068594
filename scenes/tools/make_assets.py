#!/usr/bin/python3
"""Writes the meshes and images that the small example scenes use."""

import math
import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from gltf_builder import Gltf, rotation
from shapes import (Array, Shape, add_shape, ball, extrude, join, lathe, mix, noise, ramp, sky_directions, surface,
                    unit, write_hdr)

ASSETS = Path(__file__).resolve().parents[1] / "assets"


def write_image(name: str, pixels: Array) -> None:
    Image.fromarray((255 * np.clip(pixels, 0, 1)).round().astype(np.uint8)).save(ASSETS / name, optimize=True)


def write_knot(rings: int = 72, sides: int = 10) -> None:
    """A trefoil of quads that stands on y = 0."""
    def path(t: Array) -> Array:
        return np.stack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)], axis=-1) * 0.3

    t = np.arange(rings)[:, None] * math.tau / rings
    around = (np.arange(sides) * math.tau / sides)[:, None]
    along = unit(path(t + 1e-3) - path(t))
    side = unit(np.cross(along, (0, 0, 1)))
    points = (path(t) + 0.17 * (np.cos(around) * side + np.sin(around) * np.cross(along, side))).reshape(-1, 3)
    points[:, 1] -= points[:, 1].min()
    quads = [[(ring + a) % rings * sides + (corner + b) % sides for a, b in ((0, 0), (0, 1), (1, 1), (1, 0))]
             for ring in range(rings) for corner in range(sides)]
    header = (f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
              "property float x\nproperty float y\nproperty float z\n"
              f"element face {len(quads)}\nproperty list uchar ushort vertex_indices\nend_header\n")
    faces = b"".join(struct.pack("<B4H", 4, *quad) for quad in quads)
    (ASSETS / "knot.ply").write_bytes(header.encode() + points.astype("<f4").tobytes() + faces)


def write_tiles() -> None:
    """Sixteen by eight cushions: their colours, one texel each, and their heights and normals."""
    palette = np.array([(0.86, 0.25, 0.18), (0.97, 0.7, 0.2), (0.95, 0.93, 0.86), (0.1, 0.58, 0.6), (0.16, 0.27, 0.5)])
    column, row = np.meshgrid(np.arange(16), np.arange(8))
    write_image("tiles.png", palette[(np.abs(column % 8 - 4) + row) % len(palette)])
    x, y = np.meshgrid((np.arange(384) + 0.5) / 24 % 1, (np.arange(192) + 0.5) / 24 % 1)
    height = (np.sin(math.pi * x) * np.sin(math.pi * y)) ** 0.4
    write_image("tiles-height.png", height)
    down, across = np.gradient(height * 5)
    write_image("tiles-normal.png", 0.5 + 0.5 * unit(np.stack([-across, -down, np.ones_like(x)], axis=-1)))


def write_skies() -> None:
    direction = sky_directions(256)
    height = direction[..., 1]
    color = mix((0.95, 0.9, 0.85), (0.2, 0.42, 0.95), ramp(height, -0.1, 0.6))
    overhead = direction / (np.abs(height[..., None]) + 0.25) * 1.6
    cloud = noise(overhead[..., 0], overhead[..., 2], 3, 2)
    color = mix(mix(color, (1.3, 1.3, 1.3), ramp(cloud, 0.25, 0.7)), (0.3, 0.28, 0.25), ramp(height, 0, -0.03))
    sun = direction @ unit(np.array([-0.65, 0.62, 0.44])) > math.cos(0.05)
    write_hdr(ASSETS / "noon.hdr", mix(color, (520, 460, 370), sun))
    x, y = np.meshgrid(np.linspace(0, 1, 320), np.linspace(0, 1, 200))
    color = mix(mix((0.13, 0.17, 0.38), (0.75, 0.4, 0.5), ramp(y, 0, 0.55)), (1, 0.72, 0.42), ramp(y, 0.4, 0.75))
    for index, shade in enumerate([(0.62, 0.36, 0.45), (0.36, 0.22, 0.38), (0.17, 0.12, 0.27)]):
        ridge = 0.66 + 0.11 * index + 0.06 * noise(4 * x, 0 * x + index, 3, 5)
        color = mix(color, shade, ramp(y - ridge, 0, 0.008))
    write_image("dusk.png", color)


def write_rocket() -> None:
    """A model with parts, instances and materials, but no camera or light."""
    def hull(low: float, high: float, extra: float = 0) -> Shape:
        def at(angle: Array, y: Array) -> Sequence[Array]:
            radius = 0.42 * np.sin(math.pi * np.clip((y + 0.2) / 2.4, 0, 1)) ** 0.8 + extra
            return radius * np.sin(angle), y, radius * np.cos(angle)
        return surface(at, np.linspace(0, math.tau, 29), np.linspace(low, high, 10))

    gltf = Gltf()
    red, steel = gltf.material((0.75, 0.04, 0.03), 0, 0.25), gltf.material((0.85, 0.85, 0.88), 1, 0.25)
    rim = lathe([(0.15 + 0.035 * math.sin(turn), -0.035 * math.cos(turn)) for turn in np.linspace(0, math.tau, 9)], 20)
    nozzle = lathe([(0, 0.3), (0.23, 0.14), (0.16, 0.34), (0.26, 0.35)], 20)
    pane = Shape(ball(16).points * (0.15, 0.15, 0.06), ball(16).triangles)
    parts = [(hull(0.35, 1.65), gltf.material((0.88, 0.86, 0.8), 0, 0.3)), (hull(1.65, 2.2), red),
             (join(nozzle, rim.moved((0, 1.2, 0.4), 0, 90)), steel),
             (pane.moved((0, 1.2, 0.39)), gltf.material((0.02, 0.25, 0.4), 0, 0.08))]
    for shape, material in parts:
        gltf.place(mesh=add_shape(gltf, shape, material, smooth=True))
    fin = add_shape(gltf, extrude([(0.25, 0.42), (0.72, 0), (0.7, 0.55), (0.36, 0.95)], -0.025, 0.025), red)
    for degrees in (-30, 90, 210):
        gltf.place(mesh=fin, rotation=rotation(degrees, (0, 1, 0)))
    gltf.write(ASSETS / "rocket.glb")


if __name__ == "__main__":
    write_knot()
    write_tiles()
    write_skies()
    write_rocket()
