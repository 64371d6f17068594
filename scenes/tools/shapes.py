"""Meshes, noise and image files from which the example assets are made."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gltf_builder import Gltf, Vector

Array = Any


class Shape(NamedTuple):
    points: Array
    triangles: Array

    def moved(self, offset: Sequence[float] = (0, 0, 0), axis: int = 1, degrees: float = 0) -> "Shape":
        """Turned counter-clockwise about a coordinate axis, then shifted."""
        first, second = (axis + 1) % 3, (axis + 2) % 3
        turned = (self.points[:, first] + 1j * self.points[:, second]) * np.exp(1j * math.radians(degrees))
        points = self.points.copy()
        points[:, first], points[:, second] = turned.real, turned.imag
        return Shape(points + offset, self.triangles)

    def normals(self) -> Array:
        """Smooth, across seams too."""
        _, spot = np.unique(self.points.round(5) + 0.0, axis=0, return_inverse=True)
        a, b, c = (self.points[self.triangles[:, corner]] for corner in range(3))
        sums = np.zeros_like(self.points)
        np.add.at(sums, spot[self.triangles], np.cross(b - a, c - a)[:, None])
        return unit(sums[spot])


def add_shape(gltf: Gltf, shape: Shape, material: int, smooth: bool = False) -> int:
    """Returns the mesh's index."""
    normals = {"NORMAL": shape.normals().tolist()} if smooth else {}
    return gltf.mesh(shape.points.tolist(), shape.triangles.ravel().tolist(), material, **normals)


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)


def join(*shapes: Shape) -> Shape:
    starts = np.cumsum([0, *(len(shape.points) for shape in shapes)])
    return Shape(np.concatenate([shape.points for shape in shapes]),
                 np.concatenate([shape.triangles + start for shape, start in zip(shapes, starts)]))


def sheet(points: Array) -> Shape:
    """From points in rows and columns. The front faces along a row crossed with along a column."""
    rows, columns = points.shape[:2]
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return Shape(points.reshape(-1, 3), (first + [0, 1, columns + 1, 0, columns + 1, columns]).reshape(-1, 3))


def surface(at: Callable[[Array, Array], Sequence[Array]], across: Array, along: Array) -> Shape:
    return sheet(np.stack(np.broadcast_arrays(*at(*np.meshgrid(across, along))), axis=-1))


def lathe(profile: Sequence[tuple[float, float]], sides: int) -> Shape:
    """Turns (radius, height) pairs, listed from the bottom up, about the y axis."""
    radii, heights = np.array(profile, dtype=float).T
    return surface(lambda angle, at: (radii[at] * np.sin(angle), heights[at], radii[at] * np.cos(angle)),
                   np.linspace(0, math.tau, sides + 1), np.arange(len(profile)))


def ball(sides: int) -> Shape:
    return lathe([(math.sin(angle), -math.cos(angle)) for angle in np.linspace(0, math.pi, sides // 2 + 1)], sides)


def extrude(outline: Sequence[tuple[float, float]], back: float, front: float) -> Shape:
    """A convex, counter-clockwise outline in x and y, drawn out along z."""
    x, y = np.mean(outline, axis=0)
    ring, hub = [*outline, outline[0]], [(x, y)] * (len(outline) + 1)
    layers = ((hub, back), (ring, back), (ring, front), (hub, front))
    return sheet(np.array([[(*point, z) for point in layer] for layer, z in layers], dtype=float))


def box(low: Vector, high: Vector) -> Shape:
    return extrude([(low[0], low[1]), (high[0], low[1]), (high[0], high[1]), (low[0], high[1])], low[2], high[2])


def beam(start: Array, end: Array, width: float) -> Shape:
    along = np.subtract(end, start)
    side = unit(np.cross(along, (0, 0, 1) if abs(unit(along)[2]) < 0.9 else (0, 1, 0)))
    bar = box((-width / 2, -width / 2, 0), (width / 2, width / 2, 1))
    return Shape(bar.points @ np.array([side, np.cross(unit(along), side), along]) + start, bar.triangles)


def noise(x: Array, y: Array, octaves: int = 1, seed: int = 0) -> Array:
    """Value noise from about -1 to 1, with features one unit across."""
    table = np.random.RandomState(seed).uniform(-1, 1, (64, 64))
    total = 0
    for octave in range(octaves):
        (i, u), (j, v) = (np.divmod(value * 2 ** octave + 17.3 * octave, 1) for value in (x, y))
        u, v = ramp(u, 0, 1), ramp(v, 0, 1)
        total += sum(table[(i.astype(int) + di) % 64, (j.astype(int) + dj) % 64] * (u if di else 1 - u)
                     * (v if dj else 1 - v) for di in (0, 1) for dj in (0, 1)) / 2 ** octave
    return total


def ramp(value: Array, start: float, end: float) -> Array:
    t = np.clip((value - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def mix(a: Array, b: Array, share: Array) -> Array:
    """Between two colours, or two arrays of them."""
    return np.asarray(a) + np.subtract(b, a) * share[..., None]


def sky_directions(width: int) -> Array:
    """Where each texel of a lat-long map looks."""
    azimuth, polar = np.meshgrid((np.arange(width) + 0.5) / width * math.tau - math.pi,
                                 (np.arange(width // 2) + 0.5) / width * math.tau)
    return np.stack([np.sin(polar) * np.sin(azimuth), np.cos(polar), -np.sin(polar) * np.cos(azimuth)], axis=-1)


def run_lengths(values: Array) -> bytes:
    """One channel of a scanline of a Radiance picture."""
    out, literal = bytearray(), bytearray()
    for run in [*np.split(values, np.flatnonzero(np.diff(values)) + 1), values[:0]]:
        if 0 < len(run) < 3:
            literal += run.tobytes()
            continue
        for start in range(0, len(literal), 128):
            out += bytes([len(literal[start:start + 128])]) + literal[start:start + 128]
        literal.clear()
        for start in range(0, len(run), 127):
            out += bytes([128 + len(run[start:start + 127]), run[0]])
    return bytes(out)


def write_hdr(path: Path, pixels: Array) -> None:
    height, width = pixels.shape[:2]
    _, exponent = np.frexp(pixels.max(axis=-1, keepdims=True))
    rgbe = np.concatenate([np.ldexp(pixels, 8 - exponent), exponent + 128], axis=-1).astype(np.uint8)
    lines = (bytes([2, 2, width >> 8, width & 255]) + b"".join(map(run_lengths, row.T)) for row in rgbe)
    path.write_bytes(f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode() + b"".join(lines))
