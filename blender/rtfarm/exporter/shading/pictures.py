"""Recognises inputs that are no more than an image or a colour attribute, and so need no baking."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from mathutils import Euler, Matrix

from ..basics import Array
from ..output.images import is_portable
from .graph import Input, Output

IDENTITY = tuple(np.eye(4).ravel().tolist())
WRAPS = {"REPEAT": "repeat", "EXTEND": "clamp", "MIRROR": "mirror"}


@dataclass(frozen=True)
class Coordinates:
    """An affine function of a mesh's UV map, or of its generated or object coordinates."""

    space: str
    uv_map: str = ""  # the one for rendering, if empty
    numbers: "tuple[float, ...]" = IDENTITY

    @property
    def matrix(self) -> Array:
        return np.array(self.numbers).reshape(4, 4)

    def then(self, matrix: Array) -> "Coordinates":
        return replace(self, numbers=tuple((matrix @ self.matrix).ravel().tolist()))


@dataclass(frozen=True)
class Picture:
    node: Any
    coordinates: Coordinates
    part: str = "luminance"  # what a single number is taken from


@dataclass(frozen=True)
class Tint:
    attribute: str  # the colours for rendering, if empty


def mapping_matrix(kind: str, location: Any, rotation: Any, scale: Any) -> "Array | None":
    matrix = np.array(Matrix.LocRotScale(location if kind != "VECTOR" else None, Euler(rotation), scale))
    if kind == "TEXTURE":
        return np.linalg.pinv(matrix)
    return None if kind == "NORMAL" else matrix


def coordinates_behind(vector: Input, default: Coordinates) -> "Coordinates | None":
    source = vector.source()
    if source is None:
        return default
    node, name = source.node, source.socket.identifier
    if source.kind == "TEX_COORD" and name in ("UV", "Generated", "Object"):
        return None if name == "Object" and node.object else Coordinates(name.lower())
    if source.kind == "UVMAP":
        return Coordinates("uv", node.uv_map)
    if source.kind != "MAPPING" or source.input("Vector").source() is None:
        return None
    values = [source.input(key).constant() for key in ("Location", "Rotation", "Scale")]
    before = coordinates_behind(source.input("Vector"), default)
    if before is None or any(value is None for value in values):
        return None
    matrix = mapping_matrix(node.vector_type, *(np.resize(value, 3) for value in values if value is not None))
    return None if matrix is None else before.then(matrix)


def image_coordinates(source: Output, default: Coordinates = Coordinates("uv")) -> "Coordinates | None":
    """Of an image or environment node, with the mapping that the node itself may hold."""
    own = source.node.texture_mapping
    before = coordinates_behind(source.input("Vector"), default)
    matrix = mapping_matrix(own.vector_type, own.translation, own.rotation, own.scale)
    return None if before is None or matrix is None else before.then(matrix)


def flat_picture(source: Output) -> "Picture | None":
    node = source.node
    if source.kind != "TEX_IMAGE" or not node.image or node.projection != "FLAT" or node.extension not in WRAPS:
        return None
    coordinates = image_coordinates(source)
    part = "alpha" if source.socket.identifier == "Alpha" else "luminance"
    return Picture(node, coordinates, part) if coordinates else None


def factors_of(source: Output) -> "tuple[Input, Input] | None":
    """The two inputs of a node that only multiplies them."""
    node = source.node
    if source.kind == "MATH" and node.operation == "MULTIPLY" and not node.use_clamp:
        return source.input(0), source.input(1)
    is_color_mix = source.kind == "MIX_RGB" or (source.kind == "MIX" and node.data_type == "RGBA")
    if is_color_mix and node.blend_type == "MULTIPLY" and source.input(0).constant() == 1:
        return source.input("A_Color", "Color1"), source.input("B_Color", "Color2")
    return None


def direct_form(value: Input) -> "tuple[Array, Picture | Tint] | None":
    """The input as a factor times something that rtfarm looks up by itself."""
    source = value.source()
    if source is None:
        return None
    is_number = value.socket.type == "VALUE"
    found = unscaled_form(source, is_number)
    if found:
        is_single = isinstance(found, Picture) and found.part != "luminance"
        # rtfarm cannot spread one channel over three.
        return (np.ones(1), found) if is_number or not is_single else None
    factors = factors_of(source)
    if factors and is_number == (source.kind == "MATH"):
        for fixed, varying in (factors, factors[::-1]):
            factor, form = fixed.constant(), direct_form(varying)
            if factor is not None and form:
                return factor * form[0], form[1]
    return None


def unscaled_form(source: Output, is_number: bool) -> "Picture | Tint | None":
    node, name = source.node, source.socket.identifier
    if source.kind == "VERTEX_COLOR" and name == "Color" and not is_number:
        return Tint(node.layer_name)
    if source.kind == "SEPRGB" or (source.kind == "SEPARATE_COLOR" and node.mode == "RGB"):
        whole = source.input(0).source()
        picture = whole and unscaled_form(whole, False)
        is_color = isinstance(picture, Picture) and picture.part == "luminance"
        part = {"R": "red", "G": "green", "B": "blue"}[name[0]]
        return replace(picture, part=part) if isinstance(picture, Picture) and is_color else None
    picture = flat_picture(source)
    return picture if picture and is_portable(node.image) else None
