"""What the nodes behind an input depend on, and a fingerprint of them for the cache."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ..basics import digest
from ..job import Job
from .graph import Input, Output
from .pictures import Picture, flat_picture

# What nodes read, by type or by (type, output). "view" and "unknown" are what a texture cannot hold.
READS: "dict[object, str]" = {
    ("TEX_COORD", "Generated"): "generated", ("TEX_COORD", "UV"): "uv", ("TEX_COORD", "Object"): "shape",
    ("TEX_COORD", "Normal"): "shape", "TEX_COORD": "view", "UVMAP": "uv", "NORMAL_MAP": "uv", "BUMP": "scale",
    "DISPLACEMENT": "scale", "VECTOR_DISPLACEMENT": "place", "TANGENT": "place", "VECT_TRANSFORM": "place",
    ("NEW_GEOMETRY", "Incoming"): "view", ("NEW_GEOMETRY", "Backfacing"): "view",
    ("NEW_GEOMETRY", "Pointiness"): "shape", ("NEW_GEOMETRY", "Random Per Island"): "shape", "NEW_GEOMETRY": "place",
    "WIREFRAME": "place", "BEVEL": "place", "ATTRIBUTE": "attribute", "VERTEX_COLOR": "attribute",
    ("OBJECT_INFO", "Random"): "random", ("OBJECT_INFO", "Location"): "location", "OBJECT_INFO": "object",
    **dict.fromkeys(("FRESNEL", "LAYER_WEIGHT", "CAMERA", "LIGHT_PATH", "LIGHT_FALLOFF"), "view"),
    **dict.fromkeys(("AMBIENT_OCCLUSION", "PARTICLE_INFO", "HAIR_INFO", "POINT_INFO", "SCRIPT", "SHADERTORGB",
                     "TEX_POINTDENSITY", "TEX_IES", "MATERIAL_RAYCAST"), "unknown"),
}
OVER_SURFACE = frozenset({"generated", "uv", "shape", "scale", "place", "attribute"})
NESTING_MAX = 4


@dataclass
class Survey:
    fingerprint: str = ""
    reads: "set[str]" = field(default_factory=set)  # but not through the pictures
    pictures: "list[Picture]" = field(default_factory=list)
    picture_reads: "set[str]" = field(default_factory=set)
    attributes: "set[str]" = field(default_factory=set)
    odd_nodes: "set[str]" = field(default_factory=set)  # labels of those that read "view" or "unknown"

    @property
    def varies(self) -> bool:
        return bool(self.pictures or self.reads & OVER_SURFACE)


def settings_of(struct: Any, skipped: Any, depth: int = 0) -> object:
    """Every property of a node, colour ramp or curve, as plain values."""
    if isinstance(struct, bpy.types.ID):
        return np.array(struct.matrix_world).tolist() if isinstance(struct, bpy.types.Object) else None
    values: list[object] = []
    for prop in struct.bl_rna.properties if struct is not None and depth < NESTING_MAX else ():
        if prop.identifier in skipped or prop.identifier in ("rna_type", "select", "image_user"):
            continue
        value = getattr(struct, prop.identifier)
        if prop.type == "POINTER":
            value = settings_of(value, (), depth + 1)
        elif prop.type == "COLLECTION":
            value = [settings_of(item, (), depth + 1) for item in value]
        values.append(np.array(value).tolist() if getattr(prop, "is_array", False) else value)
    return values


def default_coordinates(source: Output) -> "str | None":
    """What a texture node reads when nothing is linked to its vector."""
    if not source.kind.startswith("TEX_") or source.kind == "TEX_COORD":
        return None
    if source.has("Vector") and (source.input("Vector").source() or source.kind == "TEX_WHITE_NOISE"):
        return None
    return {"TEX_IMAGE": "uv", "TEX_ENVIRONMENT": "place"}.get(source.kind, "generated")


class Surveyor:
    def __init__(self, job: Job) -> None:
        self.job, self.found = job, Survey()
        self.known: dict[tuple[Output, bool], str] = {}

    def visit_input(self, value: Input, is_behind_picture: bool) -> object:
        inputs, source = value.chain()
        types = [each.socket.type for each in inputs]
        if source is None:
            return types, np.array(value.constant()).tolist()
        if (source, is_behind_picture) not in self.known:
            self.known[source, is_behind_picture] = self.visit_node(source, is_behind_picture)
        return types, self.known[source, is_behind_picture]

    def visit_node(self, source: Output, is_behind_picture: bool) -> str:
        node, name = source.node, source.socket.identifier
        picture = flat_picture(source)
        if picture and node.image.source != "TILED":
            self.found.pictures.append(picture)
            is_behind_picture = True
        self.note_reads(source, self.found.picture_reads if is_behind_picture else self.found.reads)
        image = None
        if getattr(node, "image", None):
            self.job.use_image(node)
            image = self.job.images.identity(node, self.job.frame)
        own = np.array(source.socket.default_value).tolist() if source.kind in ("RGB", "VALUE", "NORMAL") else None
        return digest(node.bl_idname, name, own, image, settings_of(node, bpy.types.ShaderNode.bl_rna.properties),
                      [self.visit_input(each, is_behind_picture) for each in source.inputs()])

    def note_reads(self, source: Output, reads: "set[str]") -> None:
        node, name = source.node, source.socket.identifier
        read = READS.get((source.kind, name), READS.get(source.kind))
        if source.kind == "TEX_COORD" and name == "Object" and node.object:
            read = "place"
        elif source.kind == "ATTRIBUTE" and node.attribute_type != "GEOMETRY":
            read = "unknown"
        elif read == "attribute":
            self.found.attributes.add(node.attribute_name if source.kind == "ATTRIBUTE" else node.layer_name)
        elif source.kind == "NORMAL_MAP" and "WORLD" in node.space:
            read = "place"
        if read in ("view", "unknown"):
            self.found.odd_nodes.add(node.bl_label)
        reads.update(filter(None, (read, default_coordinates(source))))


def survey(job: Job, inputs: "Iterable[Input]") -> Survey:
    surveyor = Surveyor(job)
    surveyor.found.fingerprint = digest([surveyor.visit_input(each, False) for each in inputs])
    return surveyor.found
