"""Reduces a tree of shader nodes to one layered surface."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..basics import Array
from .fields import ONE, ZERO, Field, apply
from .graph import Input, Output, tree_source
from .lobes import Lobe, blend, lobe_of, pane, under_fresnel

# What the inputs that are not 0 cause.
LOSSES = {
    ("BSDF_PRINCIPLED", "Subsurface"): "subsurface scattering is rendered as diffuse",
    ("BSDF_PRINCIPLED", "Subsurface Weight"): "subsurface scattering is rendered as diffuse",
    ("SUBSURFACE_SCATTERING", "Scale"): "subsurface scattering is rendered as diffuse",
    ("BSDF_PRINCIPLED", "Diffuse Roughness"): "diffuse roughness is ignored",
    ("BSDF_DIFFUSE", "Roughness"): "diffuse roughness is ignored",
    ("BSDF_PRINCIPLED", "Transmission Roughness"): "transmission roughness is ignored",
    ("BSDF_TOON", "Size"): "the Toon BSDF is rendered as diffuse",
}
VOLUMES = "volumes are left out"


@dataclass(frozen=True)
class Shade:
    """The weights and the emission are those of a ray that has met the surface, as it does with the chance alpha."""

    lobes: "tuple[tuple[Field, Lobe], ...]" = ()
    emission: Field = ZERO
    alpha: Field = ONE
    is_holdout: bool = False

    def lobe(self) -> Lobe:
        return blend([lobe for _, lobe in self.lobes], [weight for weight, _ in self.lobes]) if self.lobes \
            else Lobe(ZERO)


def joined(first: Shade, first_share: Field, second: Shade, second_share: Field, alpha: Field) -> Shade:
    lobes = [(weight * share, lobe) for shade, share in ((first, first_share), (second, second_share))
             for weight, lobe in shade.lobes]
    return Shade(tuple(lobes), first.emission * first_share + second.emission * second_share, alpha)


def mixed(share: Field, first: Shade, second: Shade) -> Shade:
    first_share, second_share = first.alpha * share.rest(), second.alpha * share
    if first_share.is_always(0):
        return replace(second, alpha=second_share)
    if second_share.is_always(0):
        return replace(first, alpha=first_share)
    alpha = ONE if first.alpha.is_always(1) and second.alpha.is_always(1) else first_share + second_share
    return joined(first, first_share / alpha, second, second_share / alpha, alpha)


def added(first: Shade, second: Shade) -> Shade:
    """What either lets through becomes a pane, since a sum can pass all light and still reflect or glow."""
    result = joined(first, first.alpha, second, second.alpha, ONE)
    clear = first.alpha.rest() + second.alpha.rest()
    return result if clear.is_always(0) else replace(result, lobes=(*result.lobes, (clear, pane(ONE))))


@dataclass
class Reducer:
    field_of: Callable[[Input], Field]
    ray: str = "Is Camera Ray"  # the output of Light Path that is 1
    losses: "set[str]" = field(default_factory=set)
    sees_rays: bool = False

    def shade(self, shader: "Input | None") -> Shade:
        source = shader and shader.source()
        if not shader or not source:
            return Shade()
        if source.socket.type != "SHADER":
            return Shade(emission=self.field_of(shader))
        if source.kind == "MIX_SHADER":
            return self.mix(source)
        if source.kind == "ADD_SHADER":
            return added(self.shade(source.input(0)), self.shade(source.input(1)))
        return self.leaf(source)

    def ray_share(self, source: "Output | None") -> "Array | None":
        """The value of Light Path's flags, and of their sums and maxima, for this kind of ray."""
        if source and source.kind == "LIGHT_PATH" and source.socket.identifier.startswith("Is "):
            self.sees_rays = True
            return np.array([float(source.socket.identifier == self.ray)])
        if source and source.kind == "MATH" and source.node.operation in ("ADD", "MAXIMUM"):
            first, second = (self.ray_share(source.input(index).source()) for index in (0, 1))
            return None if first is None or second is None else np.maximum(first, second)
        return None

    def mix(self, source: Output) -> Shade:
        driver = source.input(0).source()
        varnished = self.varnished(driver, source) if driver else None
        if varnished:
            return varnished
        by_ray = self.ray_share(driver)
        share = self.field_of(source.input(0)) if by_ray is None else Field(by_ray)
        if share.term is None:
            share = Field(np.clip(share.factor, 0, 1))
        if share.is_always(0) or share.is_always(1):
            return self.shade(source.input(2 if share.is_always(1) else 1))
        first, second = self.shade(source.input(1)), self.shade(source.input(2))
        if first.is_holdout or second.is_holdout:
            self.losses.add("a Holdout that is mixed with other shaders is black")
        if not first.alpha.is_always(0):
            share = apply("clamp", lambda x: np.clip(x, 0, 1), share)
        return mixed(share, first, second)

    def varnished(self, driver: Output, source: Output) -> "Shade | None":
        """A Glossy BSDF mixed in by a Fresnel term is what the layered material's highlight is."""
        top = source.input(2).source()
        if not top or top.kind != "BSDF_GLOSSY" or (driver.kind, driver.socket.identifier) not in (
                ("FRESNEL", "Fac"), ("LAYER_WEIGHT", "Fresnel")):
            return None
        value = self.field_of(driver.input(0))
        index = value if driver.kind == "FRESNEL" else ONE / value.rest()
        base = self.shade(source.input(1))
        lobe = under_fresnel(None if base.alpha.is_always(0) else base.lobe(), self.leaf(top).lobe(), index)
        return Shade(((ONE, lobe),), base.emission)

    def leaf(self, source: Output) -> Shade:
        def read(*names: str) -> Field:
            return self.field_of(source.input(*names)) if any(map(source.has, names)) else ZERO

        self.losses.update(loss for (kind, name), loss in LOSSES.items()
                           if kind == source.kind and not read(name).is_always(0))
        if source.kind in ("EMISSION", "BACKGROUND"):
            return Shade(emission=read("Color") * read("Strength"))
        if source.kind == "HOLDOUT":
            return Shade(is_holdout=True)
        if source.kind == "BSDF_TRANSPARENT":
            color = read("Color")
            is_grey = color.term is None and np.ptp(color.factor) == 0
            return Shade(alpha=color.largest().rest()) if is_grey else Shade(((ONE, pane(color)),))
        if lobe := lobe_of(source, read):
            return Shade(((ONE, lobe),), read("Emission Color", "Emission") * read("Emission Strength"),
                         read("Alpha") if source.has("Alpha") else ONE)
        self.losses.add(f"the {source.node.bl_label} node is rendered as grey diffuse")
        return Shade(((ONE, Lobe(ONE * 0.5)),))

    def absorption(self, tree: Any, is_solid: bool) -> "Array | None":
        """Per unit of length. An even absorption inside glass is the one volume that rtfarm has."""
        source = tree_source(tree, "Volume")
        if source and source.kind == "VOLUME_ABSORPTION" and is_solid:
            amount = self.field_of(source.input("Color")).rest() * self.field_of(source.input("Density"))
            if amount.term is None:
                return amount.factor
        if source:
            self.losses.add(VOLUMES)
        return None
