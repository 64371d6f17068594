"""Bakes fields and normals onto a canvas, through the cache."""

import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from mathutils import Matrix

from ..basics import Array, digest, say
from ..geometry.patch import Patch
from ..job import Job
from ..output.cache import cached
from ..output.pixels import encode_png, srgb_from_linear
from ..shading.fields import Field
from ..shading.graph import Input
from ..shading.survey import survey
from .oven import ATLAS_UV_MAP, Oven
from .rewiring import MaterialCopy


@dataclass(frozen=True)
class ObjectFacts:
    """What the Object Info node gives. Those that a material does not read keep their defaults."""

    random: float = 0
    location: "tuple[float, ...]" = (0, 0, 0)
    color: "tuple[float, ...]" = (1, 1, 1, 1)
    index: int = 0


def unit_square() -> Patch:
    points, vertices = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32), np.array([0, 1, 2, 0, 2, 3])
    return Patch(points, vertices, {f"uv:{ATLAS_UV_MAP}": points[vertices, :2]})


@dataclass
class Canvas:
    """A surface to bake on. By default it is the UV square, with the material's images laid flat on it."""

    size: "tuple[int, int]"
    patch: "Patch | None" = None
    world_from_object: Array = field(default_factory=lambda: np.eye(4))
    main_uv_map: str = ""
    main_colors: str = ""

    def fingerprint(self) -> str:
        patch = self.patch or unit_square()
        return digest(self.size, self.world_from_object, self.main_uv_map, self.main_colors, patch.points,
                      patch.vertices, *patch.values, *patch.values.values())


@dataclass(frozen=True)
class Baked:
    """The field is the factor times the file's values, which are in sRGB if they are colours."""

    name: str
    factor: float


class Baker:
    def __init__(self, job: Job, material: Any, facts: ObjectFacts, canvas: Canvas) -> None:
        self.job, self.material, self.facts, self.canvas = job, material, facts, canvas
        self.key = facts, canvas.fingerprint()
        self.values: dict[Input, Array] = {}

    def run(self, value: "Input | None") -> Array:
        """Bakes an input, or else the material's normal in tangent space."""
        canvas, facts = self.canvas, self.facts
        if canvas.size != (1, 1):
            say(f"baking material '{self.material.name}' at {canvas.size[0]}x{canvas.size[1]}")
        with Oven(self.job) as oven:
            copy = MaterialCopy(oven, self.material)
            copy.set_object(canvas.main_colors, facts.random)
            if canvas.patch is None:
                copy.lay_images_flat()
                # A single sample lies at its texel's centre, and so blurs nothing.
                oven.scene.cycles.samples = 1
            if value:
                copy.emit(value)
            item = oven.add_patch(canvas.patch or unit_square(), canvas.main_uv_map)
            item.matrix_world = Matrix(canvas.world_from_object.tolist())
            if any(facts.location):
                item.location = facts.location
            item.color, item.pass_index = facts.color, facts.index
            pixels = oven.bake(item, copy.material, "EMIT" if value else "NORMAL", canvas.size)
        return pixels[..., :1] if value and value.socket.type == "VALUE" else pixels

    def values_of(self, value: Input) -> Array:
        if value not in self.values:
            self.values[value] = self.run(value)
        return self.values[value]

    def key_of(self, purpose: str, wanted: Field) -> object:
        return purpose, self.key, wanted.recipe(), survey(self.job, wanted.leaves()).fingerprint

    def constant(self, wanted: Field) -> Array:
        """For a field that is the same all over the canvas."""
        data = cached(self.key_of("constant", wanted),
                      lambda: bytes(wanted.evaluate(self.values_of)[0, 0].astype("<f4").tobytes()))
        return np.frombuffer(data, "<f4").astype(float)

    def texture(self, wanted: Field, is_color: bool, bits: int) -> Baked:
        def make() -> bytes:
            values = np.maximum(wanted.evaluate(self.values_of), 0)
            factor = max(float(values.max()), 1e-9)
            values = values / factor
            values = srgb_from_linear(values) if is_color else values.mean(axis=2, keepdims=True)
            return struct.pack("<f", factor) + encode_png(values, bits)

        data = cached(self.key_of(f"texture {is_color} {bits}", wanted), make)
        return Baked(self.job.store.add(data[4:], ".png"), struct.unpack_from("<f", data)[0])

    def normal_map(self, fingerprint: str) -> str:
        data = cached(("normal", self.key, fingerprint), lambda: encode_png(self.run(None), 16))
        return self.job.store.add(data, ".png")
