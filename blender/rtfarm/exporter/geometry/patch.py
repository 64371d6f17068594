"""The triangles of a mesh that have one material, and rtfarm's mesh file for them."""

import struct
from dataclasses import dataclass

import numpy as np

from ..basics import Array, unit

# The mesh file's arrays, by bit.
ARRAY_BITS = {"normal": 0, "uv0": 1, "tangent": 3, "tint": 4, **{f"uv{index}": 4 + index for index in range(1, 8)}}
UV_SETS_MAX = 8
# Corners of a vertex that still differ after this many rounds each get a vertex of their own.
WELD_ROUNDS = 12


@dataclass
class Patch:
    points: Array
    vertices: Array  # three for each triangle
    values: "dict[str, Array]"  # a row for each of those corners

    def corners(self) -> Array:
        """By triangle, corner and axis."""
        result: Array = self.points[self.vertices].reshape(-1, 3, 3)
        return result


def triangle_areas(corners: Array) -> Array:
    """In the plane or in space."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    if corners.shape[2] == 2:
        return np.asarray(np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2)
    return np.asarray(np.linalg.norm(np.cross(first, second), axis=1) / 2)


def weld(vertices: Array, arrays: "list[Array]") -> "tuple[Array, Array]":
    """Joins the corners of a vertex that agree in all arrays, in linear time.

    Returns a corner for each joined vertex, and the joined vertex of each corner.
    """
    waiting = np.arange(len(vertices), dtype=np.int32)
    leaders, leader_of_vertex = waiting.copy(), np.empty(vertices.max() + 1, np.int32)
    for _ in range(WELD_ROUNDS):
        own = vertices[waiting]
        leader_of_vertex[own] = waiting
        candidates = leader_of_vertex[own]
        agrees = np.ones(len(waiting), bool)
        for array in arrays:
            rows = np.ascontiguousarray(array, np.float32)
            for column in (rows.take(waiting, axis=0) == rows.take(candidates, axis=0)).T:
                agrees &= column
        leaders[waiting[agrees]] = candidates[agrees]
        waiting = waiting[~agrees]
    is_leader = leaders == np.arange(len(vertices), dtype=np.int32)
    return np.flatnonzero(is_leader), (np.cumsum(is_leader, dtype=np.int32) - 1)[leaders]


def tangents_of(patch: Patch, uvs: Array) -> Array:
    """For each corner, as MikkTSpace has them: the mean by angle over corners that share a normal and coordinates."""
    corners, places = patch.corners(), uvs.reshape(-1, 3, 2)
    edges, steps = corners[:, 1:] - corners[:, :1], places[:, 1:] - places[:, :1]
    signs = np.where(steps[:, 0, 0] * steps[:, 1, 1] < steps[:, 1, 0] * steps[:, 0, 1], -1, 1)[:, None]
    along_u = np.repeat((edges[:, 0] * steps[:, 1, 1:] - edges[:, 1] * steps[:, 0, 1:]) * signs, 3, axis=0)
    signs = np.repeat(signs, 3, axis=0)
    normals = patch.values.get("normal")
    if normals is None:
        normals = np.repeat(unit(np.cross(edges[:, 0], edges[:, 1])), 3, axis=0)
    cosines = (unit(np.roll(corners, 1, axis=1) - corners) * unit(np.roll(corners, -1, axis=1) - corners)).sum(axis=2)
    weighted = unit(along_u - normals * (along_u * normals).sum(axis=1, keepdims=True))
    weighted *= np.arccos(np.clip(cosines, -1, 1)).reshape(-1, 1)
    _, groups = weld(patch.vertices, [normals, uvs, signs])
    sums = np.stack([np.bincount(groups, column) for column in weighted.T], axis=1)
    return np.hstack([unit(sums)[groups], signs]).astype(np.float32)


def encode_mesh(patch: Patch) -> "tuple[bytes, Array]":
    """Returns the file, and the patch's vertex for each of the file's."""
    names = [name for name in ARRAY_BITS if name in patch.values]
    leaders, triangles = weld(patch.vertices, [patch.values[name] for name in names])
    vertices = patch.vertices[leaders]
    arrays = [patch.points[vertices]]
    for name in names:
        rows = patch.values[name][leaders]
        # rtfarm's v runs down the image.
        arrays.append(rows * (1, -1) + (0, 1) if name.startswith("uv") else rows)
    bits = sum(1 << ARRAY_BITS[name] for name in names)
    return b"".join([b"rtmesh1\n", struct.pack("<III", len(vertices), len(triangles) // 3, bits),
                     *(np.nan_to_num(array, posinf=0, neginf=0).astype("<f4").tobytes() for array in arrays),
                     triangles.astype("<u4").tobytes()]), vertices
