"""Lamps, from Cycles' watts to rtfarm's intensity and radiance."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..baking.textures import Baker, Canvas, ObjectFacts
from ..basics import IS_BEFORE_4, Array, Json, node_tree_of, unit
from ..geometry.walk import Batch
from ..job import Job
from ..shading.closures import Reducer
from ..shading.fields import Field
from ..shading.graph import Input, tree_input

# An area lamp's radiance is its power over its area times this.
AREA_SHARE = 1 / 4 if IS_BEFORE_4 else 1 / math.pi


@dataclass
class LampKeys:
    """All that does not depend on where a lamp is. An area lamp's size follows its object's scale."""

    kind: str
    keys: Json
    power: Array
    size: "tuple[float, float]" = (0, 0)
    is_round: bool = False
    is_normalized: bool = True


def blackbody(job: Job, kelvin: float) -> Array:
    """Cycles bakes only materials, so this one stands in for the lamp's nodes."""
    material = bpy.data.materials.new("rtfarm")
    try:
        if not node_tree_of(material):
            material.use_nodes = True
        tree = material.node_tree
        body, emission = tree.nodes.new("ShaderNodeBlackbody"), tree.nodes.new("ShaderNodeEmission")
        body.inputs[0].default_value = kelvin
        tree.links.new(body.outputs[0], emission.inputs[0])
        color = Field(np.ones(1), Input(emission.inputs[0]))
        return Baker(job, material, ObjectFacts(), Canvas((1, 1))).constant(color)
    finally:
        bpy.data.materials.remove(material)


def node_color(job: Job, light: Any, subject: str) -> Array:
    def field_of(value: Input) -> Field:
        constant, source = value.constant(), value.source()
        if constant is None and source and source.kind in ("BLACKBODY", "LIGHT_FALLOFF", "TEX_IES"):
            constant = source.input("Temperature", "Strength").constant()
            if constant is not None and source.kind == "BLACKBODY":
                return Field(blackbody(job, float(constant[0])))
        if source and value.constant() is None and source.socket.identifier != "Quadratic":
            job.mismatches.add(f"a lamp's {source.node.bl_label} node is ignored", subject)
        return Field(np.ones(1) if constant is None else constant)

    tree = node_tree_of(light)
    return Reducer(field_of).shade(tree_input(tree, "Surface")).emission.factor if tree else np.ones(1)


def power_of(job: Job, light: Any, subject: str) -> Array:
    power = np.array(light.color) * light.energy * 2 ** getattr(light, "exposure", 0) * node_color(job, light, subject)
    if getattr(light, "use_temperature", False):
        power *= np.array(light.temperature_color)
    if (power < 0).any():
        job.mismatches.add("a lamp of negative power is left out", subject)
    return np.asarray(np.maximum(power, 0))


def spot_keys(light: Any) -> Json:
    outer = math.cos(light.spot_size / 2)
    inner = min(outer + (1 - outer) * light.spot_blend, 1)
    return {"CoverageAngle": math.degrees(light.spot_size), "FalloffPower": 1, "_smoothEdge": True,
            "FalloffAngle": min(math.degrees(2 * math.acos(inner)), math.degrees(light.spot_size))}


def lamp_of(job: Job, batch: Batch) -> "LampKeys | None":
    light, item, subject = batch.data, batch.source, f"'{batch.source.name}'"
    power, is_normalized = power_of(job, light, subject), getattr(light, "normalize", True)
    if not power.any() or (light.type == "AREA" and light.cycles.is_portal):
        return None
    if not (item.visible_diffuse and item.visible_glossy and item.visible_transmission) or (
            item.visible_camera and light.type == "AREA"):
        job.mismatches.add("a lamp's ray visibility is ignored", subject)
    keys: Json = {} if getattr(light.cycles, "cast_shadow", light.use_shadow) else {"_noShadow": True}
    if light.type == "SUN":
        disc = 1 if is_normalized or not light.angle else math.pi * math.sin(light.angle / 2) ** 2
        return LampKeys("DirectionalLight", keys | {"Angle": min(math.degrees(light.angle), 179)}, power * disc)
    if light.type == "AREA":
        size = light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
        keys |= {"Spread": max(math.degrees(light.spread), 1)} if light.spread < 3.14 else {}
        return LampKeys("RectangleLight", keys, power, size, light.shape in ("DISK", "ELLIPSE"), is_normalized)
    radius = light.shadow_soft_size
    ball = 1 if is_normalized else 4 * math.pi * radius ** 2 or 4
    keys |= {"Radius": radius} | (spot_keys(light) if light.type == "SPOT" else {})
    return LampKeys("SpotLight" if light.type == "SPOT" else "PointLight", keys, power * ball / (4 * math.pi))


def placed_area_lamp(lamp: LampKeys, matrix: Array) -> "tuple[str, Json] | None":
    width, height = np.linalg.norm(matrix[:3, :2], axis=0) * lamp.size
    area = width * height * (math.pi / 4 if lamp.is_round else 1)
    if not area:
        return None
    keys = lamp.keys | {"Position": matrix[:3, 3].tolist(), "Normal": unit(-matrix[:3, 2]).tolist(),
                        "Radiance": (lamp.power * AREA_SHARE / (area if lamp.is_normalized else 1)).tolist()}
    if lamp.is_round and 0.8 < width / height < 1.25:
        return "DiscLight", keys | {"Radius": math.sqrt(area / math.pi)}
    # A long ellipse becomes a rectangle of the same area.
    shrink = math.sqrt(area / (width * height))
    return "RectangleLight", keys | {"Across": unit(matrix[:3, 0]).tolist(), "Size": [width * shrink, height * shrink]}


def placed_lamp(lamp: LampKeys, matrix: Array) -> "tuple[str, Json] | None":
    """The kind of element, and its keys."""
    if lamp.kind != "PointLight" and not matrix[:3, 2].any():
        return None
    if lamp.kind == "RectangleLight":
        return placed_area_lamp(lamp, matrix)
    aim = {} if lamp.kind == "PointLight" else {"Direction": unit(-matrix[:3, 2]).tolist()}
    if lamp.kind == "DirectionalLight":
        return lamp.kind, lamp.keys | aim | {"Radiance": lamp.power.tolist()}
    return lamp.kind, lamp.keys | aim | {"Position": matrix[:3, 3].tolist(), "Intensity": lamp.power.tolist()}
