"""A mesh and its materials as parts: one mesh file and one finished material for each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..baking.atlas import make_atlas, scales_of
from ..baking.oven import ATLAS_UV_MAP
from ..baking.rewiring import GENERATED_ATTRIBUTE
from ..baking.textures import Baker, Canvas, ObjectFacts
from ..basics import Array, Json, unit
from ..job import Job
from ..output.document import Piece
from ..setting.sightlines import Sightlines
from ..shading.materials import Look, baked_map, image_map
from ..shading.pictures import Coordinates
from .patch import Patch, encode_mesh, tangents_of, triangle_areas
from .reader import MeshReader

COARSENESS_MAX = 3
# Blender has room for eight, and baking takes one.
UV_MAPS_MAX = 7


@dataclass
class Part:
    mesh_file: str
    is_smooth: bool
    vertices: "Array | None"  # the mesh's vertex for each of the file's, unless triangles were cut
    material: Json  # with its maps in place of their ids
    look: Look

    @cached_property
    def definition(self) -> "tuple[Piece, Json]":
        """Its material's elements, and its own keys."""
        piece = Piece()
        keys = {"Material": piece.define_material(self.material), "Faces": {"_meshFile": self.mesh_file},
                "_shadingMode": "smooth" if self.is_smooth else "flat"}
        flags = {"_holdout": self.look.is_holdout, "_hiddenFromShadows": not self.look.casts_shadow}
        return piece, keys | dict.fromkeys(filter(flags.get, flags), True)


@dataclass
class Wearer:
    """The object that a material is baked for."""

    material: Any
    facts: ObjectFacts
    matrices: Array
    is_still: bool
    subject: str


def coordinates_of(reader: MeshReader, loops: Array, coordinates: Coordinates) -> Array:
    if coordinates.space == "uv":
        rows = reader.uvs(coordinates.uv_map)[loops]
    else:
        rows = (reader.generated if coordinates.space == "generated" else reader.points)[reader.loop_vertices[loops]]
    if coordinates == Coordinates("uv", coordinates.uv_map):
        return rows
    matrix = coordinates.matrix
    return np.asarray(rows @ matrix[:2, :rows.shape[1]].T + matrix[:2, 3], np.float32)


def radial_tangents(reader: MeshReader, loops: Array) -> Array:
    """Cycles' default for anisotropy: round the z axis of the generated coordinates."""
    x, y, _ = (reader.generated[reader.loop_vertices[loops]] - 0.5).T
    return np.hstack([unit(np.stack([-y, x, 0 * x], axis=1)), np.ones((len(loops), 1))]).astype(np.float32)


def patch_of(reader: MeshReader, loops: Array, look: Look) -> Patch:
    patch = Patch(reader.points, reader.loop_vertices[loops], {})
    if reader.normals is not None:
        patch.values["normal"] = reader.normals.take(loops, axis=0)
    for index, coordinates in enumerate(look.coordinates):
        patch.values[f"uv{index}"] = coordinates_of(reader, loops, coordinates)
    if look.tint:
        patch.values["tint"] = np.maximum(reader.attribute(reader.color_name(look.tint.attribute))[loops], 0)
        patch.values["tint"][:, 3] = 1
    if look.tangents and look.tangents.space == "radial":
        patch.values["tangent"] = radial_tangents(reader, loops)
    elif look.tangents:
        patch.values["tangent"] = tangents_of(patch, coordinates_of(reader, loops, look.tangents))
    return patch


def add_bake_inputs(patch: Patch, reader: MeshReader, loops: Array, look: Look, reads: "set[str]") -> None:
    if "uv" in reads:
        names = sorted((layer.name for layer in reader.mesh.uv_layers), key=reader.main_uv_map.__ne__)
        patch.values |= {f"uv:{name}": reader.uvs(name)[loops] for name in names[:UV_MAPS_MAX]}
    if "generated" in reads:
        rows = reader.generated[patch.vertices]
        patch.values[f"attribute:{GENERATED_ATTRIBUTE}"] = np.hstack([rows, np.ones_like(rows[:, :1])])
    for name in filter(None, map(reader.color_name, sorted(look.needs.attributes))):
        patch.values[f"attribute:{name}"] = reader.attribute(name)[loops]


def unchanging_shape(reader: MeshReader, patch: Patch) -> Array:
    """The rest pose, so that a mesh which bends is baked once. Modifiers may leave one that is nothing like it."""
    rest, posed = (triangle_areas(replace(patch, points=points).corners()).sum()
                   for points in (reader.rest_points, reader.points))
    is_alike = posed / 4 < rest < posed * 4 and not np.allclose(reader.rest_points, reader.points, atol=1e-5)
    return reader.rest_points if is_alike else reader.points


class PartMaker:
    def __init__(self, job: Job, sightlines: Sightlines) -> None:
        self.job, self.sightlines = job, sightlines

    def make(self, reader: MeshReader, loops: Array, look: Look) -> Part:
        return self.store(patch_of(reader, loops, look), look.keys | {"Maps": look.maps}, look)

    def make_baked(self, reader: MeshReader, loops: Array, look: Look, wearer: Wearer) -> Part:
        whole, material = patch_of(reader, loops, look), look.keys | {"Maps": dict(look.maps)}
        patch, canvas = self.prepare_canvas(reader, loops, whole, look, wearer)
        self.bake(Baker(self.job, wearer.material, wearer.facts, canvas), patch, look, material)
        part = self.store(patch, material, look)
        return part if patch is whole else replace(part, vertices=None)

    def store(self, patch: Patch, material: Json, look: Look) -> Part:
        data, vertices = encode_mesh(patch)
        return Part(self.job.store.add(data, ".mesh"), "normal" in patch.values, vertices, material, look)

    def prepare_canvas(self, reader: MeshReader, loops: Array, patch: Patch, look: Look,
                       wearer: Wearer) -> "tuple[Patch, Canvas]":
        reads = look.needs.reads | look.needs.picture_reads
        add_bake_inputs(patch, reader, loops, look, reads)
        rest = unchanging_shape(reader, patch)
        atlas = make_atlas(self.job, patch, rest, wearer.matrices, wearer.is_still and rest is reader.points,
                           self.sightlines)
        if atlas.coarseness > COARSENESS_MAX:
            self.job.mismatches.add("a baked texture is coarser than the picture", wearer.subject)
        atlas.patch.values[f"uv:{ATLAS_UV_MAP}"] = atlas.uvs
        values = {key: rows for key, rows in atlas.patch.values.items() if ":" in key or key == "normal"}
        surface = replace(atlas.patch, values=values)
        if atlas.patch is patch and rest is not reader.points and not reads & {"shape", "place"}:
            surface.points = rest
            if "normal" in values:
                values["normal"] = np.zeros_like(values["normal"])
        scales = scales_of(wearer.matrices[0]) if "scale" in reads else np.ones(3)
        matrix = wearer.matrices[0] if "place" in reads else np.diag(np.append(scales, 1))
        return atlas.patch, Canvas((atlas.side, atlas.side), surface, matrix, reader.main_uv_map, reader.color_name(""))

    @staticmethod
    def bake(baker: Baker, patch: Patch, look: Look, material: Json) -> None:
        uvs, on_atlas = patch.values[f"uv:{ATLAS_UV_MAP}"], {"UvSet": len(look.coordinates)}
        patch.values[f"uv{len(look.coordinates)}"] = uvs
        for slot, wanted in look.to_bake.items():
            material["Maps"][slot.purpose] = baked_map(baker, slot, wanted, material) | on_atlas
        if look.normal_to_bake:
            material["Maps"]["replace_normal_green_up"] = image_map(baker.normal_map(look.normal_to_bake),
                                                                    False) | on_atlas
            patch.values["tangent"] = tangents_of(patch, uvs)
