"""Each of Cycles' BSDF nodes in the terms of rtfarm's layered material, and the sum of several."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from ..basics import IS_BEFORE_4
from .fields import ONE, ZERO, Field, apply, as_field, mean, mix, total
from .graph import LUMINANCE, Input, Output

# Reads the first of the named inputs that the node has, or else gives the default.
Reader = Callable[..., Field]


@dataclass(frozen=True)
class Lobe:
    """The fields follow the layered material, which docs/scene-format.md describes."""

    color: Field = ONE
    metallic: Field = ZERO
    roughness: Field = ONE
    specular: Field = ZERO
    specular_tint: Field = ONE
    transmission: Field = ZERO
    coat: Field = ZERO
    coat_roughness: Field = ZERO
    sheen: Field = ZERO
    sheen_roughness: Field = ZERO
    translucency: Field = ZERO
    translucency_tint: Field = ONE
    anisotropy: Field = ZERO
    anisotropy_degrees: Field = ZERO
    film_thickness: Field = ZERO
    film_index: Field = ONE
    dispersion: Field = ZERO
    index: Field = as_field(1.5)
    is_solid: bool = False
    is_burley: bool = False
    is_single_scatter: bool = False
    normals: "tuple[Input, ...]" = ()

    def head_on(self) -> Field:
        """The highlight's reflectance."""
        return mix(self.metallic, head_on_reflectance(self.index) * self.specular_tint * self.specular, self.color)

    def grazing(self) -> Field:
        return mix(self.metallic, self.specular, ONE)


def head_on_reflectance(index: Field) -> Field:
    return apply("fresnel", lambda n: ((n - 1) / (n + 1)) ** 2, index)


def hue(color: Field) -> Field:
    return color / apply("luminance", lambda c: (c * LUMINANCE).sum(axis=-1, keepdims=True), color)


def pane(color: Field) -> Lobe:
    """Tints what is behind it, and bends and reflects nothing."""
    return Lobe(color, roughness=ZERO, transmission=ONE, index=ONE)


def reflector(color: Field, roughness: Field) -> Lobe:
    """Reflects that colour at every angle."""
    return Lobe(ZERO, roughness=roughness, specular=color.largest(), specular_tint=color / color.largest(), index=ZERO)


def old_principled(read: Reader) -> Lobe:
    color, level, transmission = read("Base Color"), read("Specular"), read("Transmission")
    index = read("IOR") if not transmission.is_always(0) else as_field(1.5)
    tint = level * 0.08 / head_on_reflectance(index) * mix(read("Specular Tint"), ONE, hue(color))
    # The highlight's index follows its level, so with little of it even grazing light is hardly reflected.
    grazing = ONE if level.term else apply("grazing", lambda s: np.minimum(np.sqrt(4 * s), 1), level)
    return Lobe(mix(read("Subsurface"), color, read("Subsurface Color")), read("Metallic"), read("Roughness"),
                mix(transmission, grazing, ONE), mix(transmission, tint / grazing, ONE), transmission,
                read("Clearcoat") * 0.25, read("Clearcoat Roughness"),
                read("Sheen") * 0.1 * mix(read("Sheen Tint"), ONE, hue(color)), as_field(0.6), index=index,
                is_solid=True, is_burley=True)


def principled(read: Reader) -> Lobe:
    transmission, coat, is_solid = read("Transmission Weight"), read("Coat Weight"), read("Thin Wall").is_always(0)
    color = read("Base Color") * mix(coat, ONE, read("Coat Tint"))
    if is_solid and not transmission.is_always(0):
        # Light gets the whole colour by going in and out.
        color = mix(transmission * read("Metallic").rest(), color, apply("root", np.sqrt, color))
    # Fitted: Cycles' sheen is fainter than ours when it is smooth, and covers the base like dust when it is rough.
    fuzz = read("Sheen Roughness")
    sheen = read("Sheen Tint") * read("Sheen Weight") * apply("sheen", lambda r: np.minimum(1.5 * r, 1), fuzz)
    color = mix(read("Sheen Weight") * apply("dust", lambda r: np.maximum(r - 0.5, 0) / 2, fuzz), color,
                read("Sheen Tint"))
    return Lobe(color, read("Metallic"), read("Roughness"), ONE,
                read("Specular Tint") * mix(transmission, read("Specular IOR Level") * 2, ONE), transmission, coat,
                read("Coat Roughness"), sheen, fuzz,
                dispersion=read("Transmission Dispersion Scale") * 20 / read("Transmission Dispersion Abbe Number"),
                index=read("IOR"), is_solid=is_solid)


def conductor_color(source: Output, read: Reader) -> Field:
    if source.node.fresnel_type == "F82":
        return read("Base Color")
    return apply("conductor", lambda n, k: ((n - 1) ** 2 + k * k) / ((n + 1) ** 2 + k * k),
                 read("IOR"), read("Extinction"))


def plain_lobe(source: Output, read: Reader) -> "Lobe | None":
    kind = source.kind
    if kind == "BSDF_PRINCIPLED":
        return old_principled(read) if IS_BEFORE_4 else principled(read)
    roughness = ZERO if getattr(source.node, "distribution", "") == "SHARP" else read("Roughness")
    if kind in ("BSDF_DIFFUSE", "SUBSURFACE_SCATTERING", "BSDF_TOON"):
        return Lobe(read("Color"))
    if kind in ("BSDF_GLOSSY", "BSDF_ANISOTROPIC"):
        return reflector(read("Color"), roughness)
    if kind == "BSDF_METALLIC":
        return Lobe(conductor_color(source, read), ONE, roughness)
    if kind in ("BSDF_GLASS", "BSDF_REFRACTION"):
        return Lobe(read("Color"), ZERO, roughness, ONE if kind == "BSDF_GLASS" else ZERO, read("Color"), ONE,
                    index=read("IOR"), is_solid=True)
    if kind == "BSDF_TRANSLUCENT":
        return Lobe(ZERO, translucency=ONE, translucency_tint=read("Color"))
    if kind in ("BSDF_VELVET", "BSDF_SHEEN"):
        return Lobe(ZERO, sheen=read("Color"), sheen_roughness=read("Roughness", "Sigma"))
    return None


def stretched(lobe: Lobe, source: Output, read: Reader) -> Lobe:
    """Cycles narrows a highlight as much as it widens it, and the layered material only widens it."""
    amount, degrees = read("Anisotropic", "Anisotropy"), read("Anisotropic Rotation", "Rotation") * 360
    if amount.is_always(0) or not source.kind.startswith("BSDF"):
        return lobe
    if source.kind in ("BSDF_PRINCIPLED", "BSDF_METALLIC"):
        aspect = apply("aspect", lambda a: np.sqrt(1 - 0.9 * np.clip(a, 0, 1)), amount)
    else:
        aspect = apply("glossy aspect", lambda a: np.maximum(1 - np.abs(a), 0.01), amount)
        degrees = degrees + apply("across", lambda a: 90.0 * (a > 0), amount)
    narrow, wide = lobe.roughness * lobe.roughness * aspect, lobe.roughness * lobe.roughness / aspect
    return replace(lobe, roughness=lobe.roughness * apply("root", np.sqrt, aspect),
                   anisotropy_degrees=apply("turn", lambda angle: angle % 360, degrees),
                   anisotropy=apply("stretch", lambda a, b: np.sqrt((b - a) / np.maximum(1 - a, 1e-6)), narrow, wide))


def lobe_of(source: Output, read: Reader) -> "Lobe | None":
    """None for a node that is no BSDF that rtfarm has."""
    lobe = plain_lobe(source, read)
    return lobe and replace(
        stretched(lobe, source, read), film_thickness=read("Thin Film Thickness"),
        film_index=read("Thin Film IOR"), normals=(source.input("Normal"),),
        is_single_scatter=getattr(source.node, "distribution", "MULTI_GGX") != "MULTI_GGX")


def under_fresnel(base: "Lobe | None", gloss: Lobe, index: Field) -> Lobe:
    """A Glossy BSDF that a Fresnel node lays over the base, or over nothing at all."""
    base = base or pane(ONE)
    if not base.grazing().is_always(0):
        return replace(base, coat=gloss.specular, coat_roughness=gloss.roughness)
    return replace(base, specular=gloss.specular, specular_tint=gloss.specular_tint, roughness=gloss.roughness,
                   index=index, is_single_scatter=gloss.is_single_scatter, normals=base.normals + gloss.normals)


def blend(lobes: "list[Lobe]", weights: "list[Field]") -> Lobe:
    """One lobe that reflects about as much as all of these do."""
    if len(lobes) == 1 and weights[0].is_always(1):
        return lobes[0]
    glass = [lobe for lobe in lobes if not lobe.transmission.is_always(0)]
    if glass:
        lobes = [replace(lobe, color=lobe.head_on(), metallic=ONE) if lobe.index.is_always(0) else lobe
                 for lobe in lobes]
    means = {each.name: mean([getattr(lobe, each.name) for lobe in lobes], weights)
             for each in fields(Lobe) if isinstance(each.default, Field)}
    gloss = [weight * (lobe.head_on().largest() + lobe.grazing() * 0.05) for lobe, weight in zip(lobes, weights)]
    result = replace(Lobe(), **means, normals=tuple(normal for lobe in lobes for normal in lobe.normals),
                     is_solid=any(lobe.is_solid for lobe in glass), is_burley=all(lobe.is_burley for lobe in lobes),
                     is_single_scatter=any(lobe.is_single_scatter for lobe in lobes))
    result = replace(result, roughness=mean([lobe.roughness for lobe in lobes], gloss))
    if glass:
        return replace(result, index=glass[0].index, color=result.color * total(weights))
    return with_reflectances(result, lobes, weights)


def with_reflectances(result: Lobe, lobes: "list[Lobe]", weights: "list[Field]") -> Lobe:
    """Opaque lobes add up exactly if the highlight has a colour of its own, which an index of 0 allows."""
    def summed(value: Callable[[Lobe], Field]) -> Field:
        return total([value(lobe) * weight for lobe, weight in zip(lobes, weights)])

    def under(lobe: Lobe, head_on: Field) -> Field:
        return ONE if lobe.is_burley else head_on.largest().rest()

    head_on, grazing = summed(Lobe.head_on), summed(Lobe.grazing)
    diffuse = summed(lambda lobe: lobe.color * lobe.metallic.rest() * under(lobe, lobe.head_on()))
    through = summed(lambda lobe: lobe.translucency_tint * lobe.translucency)
    share = through.largest() / (through.largest() + diffuse.largest())
    return replace(result, color=diffuse / (under(result, head_on) * share.rest()), metallic=ZERO, index=ZERO,
                   specular=grazing, specular_tint=head_on / grazing, sheen=summed(lambda lobe: lobe.sheen),
                   translucency=share, translucency_tint=through / share)
