"""The world as an environment light: one colour, a turned image, or a picture that Cycles takes of it."""

import math
from typing import Any

import numpy as np

from ..baking.oven import Oven
from ..basics import Json, node_tree_of, say, unit
from ..job import Job
from ..output.cache import cached
from ..output.document import Piece
from ..output.images import is_portable
from ..output.pixels import encode_pfm
from ..shading.closures import VOLUMES, Reducer
from ..shading.fields import Field
from ..shading.graph import Input, tree_input, tree_source
from ..shading.pictures import Coordinates, image_coordinates
from ..shading.survey import survey
from .sightlines import Sightlines

SUBJECT = "the world"
WIDTH_MIN, WIDTH_MAX = 512, 4096


def field_of(value: Input) -> Field:
    constant = value.constant()
    return Field(np.ones(1), value) if constant is None else Field(constant)


def axes_of(rotation: Any) -> Json:
    """Takes what turns a direction into the image's space. Blender's images have +x in the middle and +z on top."""
    return {"Zenith": unit(rotation[2]).tolist(), "Across": unit(-rotation[1]).tolist()}


def image_light(job: Job, piece: Piece, emission: Field) -> "Json | None":
    source = emission.term.source() if isinstance(emission.term, Input) else None
    if not source or source.kind != "TEX_ENVIRONMENT" or not isinstance(emission.term, Input):
        return None
    node, coordinates = source.node, image_coordinates(source, Coordinates("generated"))
    if not (node.image and is_portable(node.image) and node.projection == "EQUIRECTANGULAR" and coordinates
            and coordinates.space != "uv" and emission.term.socket.type != "VALUE" and job.use_image(node)
            and node.image.original.is_float and node.image.colorspace_settings.name != "sRGB"):
        return None
    rotation = coordinates.matrix[:3, :3]
    is_rigid = np.allclose(rotation @ rotation.T, np.eye(3) * (rotation[0] @ rotation[0]), atol=1e-4)
    if not is_rigid or np.linalg.det(rotation) <= 0 or coordinates.matrix[:3, 3].any():
        return None
    return axes_of(rotation) | {"ImageId": piece.define_image(job.images.file_of(node, job.frame).name),
                                "Radiance": np.resize(emission.factor, 3).tolist()}


def baked_light(job: Job, piece: Piece, world: Any, sightlines: Sightlines) -> Json:
    wanted = 2 ** math.ceil(math.log2(math.pi / sightlines.pixel_angle()))
    width = min(max(wanted, WIDTH_MIN), WIDTH_MAX)

    def make() -> bytes:
        say(f"baking the world at {width}x{width // 2}")
        with Oven(job) as oven:
            copy = oven.own(world.original.copy())
            copy.cycles.sampling_method, copy.cycles_visibility.camera = "NONE", True
            for link in copy.node_tree.get_output_node("CYCLES").inputs["Volume"].links:
                copy.node_tree.links.remove(link)
            return encode_pfm(oven.photograph(copy, width))

    found = survey(job, filter(None, [tree_input(world.node_tree, "Surface")]))
    if "view" in found.reads and found.odd_nodes - {"Geometry", "Light Path"}:
        job.mismatches.add("window and camera coordinates are baked as a panorama's", SUBJECT)
    data = cached(("world", width, found.fingerprint), make)
    return axes_of(np.eye(3)) | {"ImageId": piece.define_image(job.store.add(data, ".pfm"))}


def world_of(job: Job, world: Any, sightlines: Sightlines) -> "tuple[Piece, Json]":
    """Also returns the scene's keys."""
    piece, tree = Piece(), world and node_tree_of(world)
    if not world:
        return piece, {}
    if tree and tree_source(tree, "Volume"):
        job.mismatches.add(VOLUMES, SUBJECT)
    seen = lighting = Field(np.array(world.color))
    backdrop = None if world.cycles_visibility.camera else np.zeros(1)
    if tree:
        surface, reducer = tree_input(tree, "Surface"), Reducer(field_of)
        seen, lighting = reducer.shade(surface).emission, Reducer(field_of, "Is Diffuse Ray").shade(surface).emission
        if reducer.sees_rays and backdrop is None:
            backdrop = seen.factor if seen.term is None else None
    light = {"Radiance": np.resize(lighting.factor, 3).tolist()} if lighting.term is None else (
        image_light(job, piece, lighting))
    if tree and reducer.sees_rays and (light is None or backdrop is None):
        job.mismatches.add("a Light Path mix looks alike to all rays", SUBJECT)
    if not (world.cycles_visibility.diffuse and world.cycles_visibility.glossy):
        job.mismatches.add("ray visibility is ignored", SUBJECT)
    light = light or baked_light(job, piece, world, sightlines)
    if "ImageId" in light or any(light["Radiance"]):
        piece.add("SphericalDirectionalLight", light | {"_type": "latlong", "_hidden": backdrop is not None})
    return piece, {} if backdrop is None else {"BackgroundColor": np.resize(backdrop, 3).tolist()}
