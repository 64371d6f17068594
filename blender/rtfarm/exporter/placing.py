"""Writes meshes and lamps at their places, still or moving."""

from dataclasses import dataclass

import numpy as np

from .basics import Array, Json
from .geometry.copies import Copies
from .geometry.parts import Part
from .job import Job
from .motion import Shutter
from .output.document import Piece
from .setting.lamps import LampKeys, placed_lamp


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


@dataclass
class Balls:
    """A point cloud."""

    matrices: Array
    material: Json
    flags: Json


def place_lamp(piece: Piece, lamp: Lamp, shutter: "Shutter | None") -> None:
    for key, matrix in zip(lamp.copies.keys, lamp.copies.matrices) if lamp.keys else ():
        path, on_node = shutter and shutter.path_of(key, matrix), {}
        if shutter and path:
            node, world_from_node = shutter.add_node(piece, path, is_rigid=True)
            matrix, on_node = np.linalg.inv(world_from_node) @ matrix, {"Node": node}
        placed = lamp.keys and placed_lamp(lamp.keys, matrix)
        if placed:
            piece.add(placed[0], placed[1] | on_node)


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
        for element, bending in zip(elements, morphs) if not is_still[-1] else ():
            piece.add("Mesh", element | bending | on_node | {"Transformations": piece.define_matrix(matrix)})
    return meshes.copies.only(np.array(is_still, bool))


def place_meshes(job: Job, piece: Piece, meshes: Meshes, shutter: "Shutter | None") -> None:
    elements = []
    for part in meshes.parts:
        piece.elements += part.definition[0].elements
        elements.append(meshes.flags | part.definition[1])
    matrices = (place_moving(job, piece, meshes, elements, shutter) if shutter else meshes.copies).matrices
    if not len(matrices) or not elements:
        return
    if len(matrices) == 1:
        where: Json = {"Transformations": piece.define_matrix(matrices[0])}
    else:
        where = {"Copies": job.store.add_numbers(matrices[:, :3])}
    for element in elements:
        piece.add("Mesh", element | where)


def place(job: Job, shown: "list[Lamp | Meshes | Balls]", shutter: "Shutter | None") -> Piece:
    piece = Piece()
    for each in shown:
        if isinstance(each, Lamp):
            place_lamp(piece, each, shutter)
        elif isinstance(each, Balls):
            piece.add("Sphere", each.flags | {"Material": piece.define_material(each.material), "Center": [0, 0, 0],
                                              "Radius": 1, "Copies": job.store.add_numbers(each.matrices[:, :3])})
        else:
            place_meshes(job, piece, each, shutter)
    return piece
