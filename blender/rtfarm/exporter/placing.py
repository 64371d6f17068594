"""Writes meshes and lamps at their places, still or moving."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from .basics import Array, Json, unit
from .geometry.parts import Part
from .job import Job
from .motion import CopyKey, Shutter
from .output.document import Piece
from .setting.lamps import LampKeys, placed_lamp


@dataclass
class Copies:
    keys: "list[CopyKey]"
    matrices: Array

    def only(self, chosen: Array) -> "Copies":
        return Copies(list(compress(self.keys, chosen)), self.matrices[chosen])

    def drawable(self) -> "Copies":
        """Scaling to nothing is a usual way to hide a thing."""
        matrices = thickened(self.matrices)
        return Copies(self.keys, matrices).only(np.abs(np.linalg.det(matrices)) > 1e-24)


@dataclass
class Lamp:
    copies: Copies
    keys: "LampKeys | None"


@dataclass
class Meshes:
    copies: Copies
    parts: "list[Part]"
    flags: Json
    points: Array


def thickened(matrices: Array) -> Array:
    """A floor may be scaled to no height, and is still drawn. Its lost axis becomes a thin one along its normal."""
    result = matrices.copy()
    for axis in range(3):
        is_lost = ~matrices[:, :3, axis].any(axis=1)
        if is_lost.any():
            normals = np.cross(matrices[is_lost, :3, (axis + 1) % 3], matrices[is_lost, :3, (axis + 2) % 3])
            result[is_lost, :3, axis] = unit(normals) * 1e-5
    return result


def place_lamp(piece: Piece, lamp: Lamp, shutter: "Shutter | None") -> None:
    for key, matrix in zip(lamp.copies.keys, lamp.copies.matrices) if lamp.keys else ():
        path, on_node = shutter and shutter.path_of(key, matrix), {}
        if shutter and path:
            node, world_from_node = shutter.add_node(piece, path, is_rigid=True)
            matrix, on_node = np.linalg.inv(world_from_node) @ matrix, {"Node": node}
        placed = lamp.keys and placed_lamp(lamp.keys, matrix)
        if placed:
            piece.add(placed[0], placed[1] | on_node)


def mesh_element(piece: Piece, part: Part, flags: Json) -> Json:
    element = flags | {"Material": piece.define_material(part.material), "Faces": {"_meshFile": part.mesh_file},
                       "_shadingMode": "smooth" if part.is_smooth else "flat"}
    return (element | ({"_holdout": True} if part.look.is_holdout else {})
            | ({} if part.look.casts_shadow else {"_hiddenFromShadows": True}))


def place_moving(job: Job, piece: Piece, meshes: Meshes, elements: "list[Json]", shutter: Shutter) -> Copies:
    """Returns the copies that neither move nor bend."""
    is_still = []
    for key, matrix in zip(meshes.copies.keys, meshes.copies.matrices):
        path, on_node = shutter.path_of(key, matrix), {}
        morphs = [{} if part.vertices is None else shutter.add_morphs(piece, job.store, key, meshes.points,
                                                                      part.vertices) for part in meshes.parts]
        is_still.append(not path and not any(morphs))
        if path:
            node, world_from_node = shutter.add_node(piece, path, is_rigid=False)
            matrix, on_node = np.linalg.inv(world_from_node) @ matrix, {"Node": node}
            matrix[3] = 0, 0, 0, 1
        for element, bending in zip(elements, morphs) if not is_still[-1] else ():
            piece.add("Mesh", element | bending | on_node | {"Transformations": piece.define_matrix(matrix)})
    return meshes.copies.only(np.array(is_still, bool))


def place_meshes(job: Job, piece: Piece, meshes: Meshes, shutter: "Shutter | None") -> None:
    elements = [mesh_element(piece, part, meshes.flags) for part in meshes.parts]
    matrices = (place_moving(job, piece, meshes, elements, shutter) if shutter else meshes.copies).matrices
    if not len(matrices) or not elements:
        return
    if len(matrices) == 1:
        where: Json = {"Transformations": piece.define_matrix(matrices[0])}
    else:
        where = {"Copies": job.store.add_numbers(matrices[:, :3])}
    for element in elements:
        piece.add("Mesh", element | where)


def place(job: Job, shown: "list[Lamp | Meshes]", shutter: "Shutter | None") -> Piece:
    piece = Piece()
    for each in shown:
        if isinstance(each, Lamp):
            place_lamp(piece, each, shutter)
        else:
            place_meshes(job, piece, each, shutter)
    return piece
