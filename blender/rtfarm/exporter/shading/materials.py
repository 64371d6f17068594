"""A Blender material as rtfarm's: its keys, the maps that it has as they are, and those that a mesh has to bake."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..baking.textures import Baker, Canvas, ObjectFacts
from ..basics import IS_BEFORE_4, Array, Json, node_tree_of
from ..job import Job
from .closures import Reducer, Shade
from .fields import ONE, ZERO, Field
from .graph import Input, tree_input, tree_source
from .lobes import Lobe
from .pictures import WRAPS, Coordinates, Picture, Tint, direct_form
from .survey import Survey, survey

# One of a mesh's eight sets of coordinates is kept for baking.
COORDINATE_SETS_MAX = 7
IMAGE_BAKE_SIDE_MAX = 8192


@dataclass(frozen=True)
class Slot:
    key: str
    purpose: str = ""  # of its map, if it can have one
    is_color: bool = False
    most: float = 1
    bits: int = 8

    def value(self, numbers: Array) -> Any:
        numbers = np.clip(numbers, 0, self.most)
        return np.resize(numbers, 3).tolist() if self.is_color else float(numbers.mean())


SLOTS = {
    "color": Slot("DiffuseReflectance", "multiply_kd", True, np.inf), "metallic": Slot("Metallic", "metallic"),
    "roughness": Slot("Roughness", "roughness"), "specular": Slot("SpecularWeight", "specular_weight"),
    "specular_tint": Slot("SpecularTint", "specular_tint", True, 100),
    "transmission": Slot("Transmission", "transmission"), "coat": Slot("Coat", "coat"),
    "coat_roughness": Slot("CoatRoughness", "coat_roughness"), "sheen": Slot("Sheen", "sheen", True),
    "sheen_roughness": Slot("SheenRoughness", "sheen_roughness"), "translucency": Slot("Translucency", "translucency"),
    "translucency_tint": Slot("TranslucencyTint", "translucency_tint", True), "anisotropy": Slot("Anisotropy"),
    "anisotropy_degrees": Slot("AnisotropyRotation", most=np.inf), "dispersion": Slot("Dispersion", most=np.inf),
    "film_thickness": Slot("FilmThickness", "film_thickness", most=np.inf), "film_index": Slot("FilmIndex", most=10),
    "index": Slot("RefractionIndex", most=1000),
}
EMISSION, ALPHA = Slot("Emission", "multiply_emission", True, np.inf, 16), Slot("Alpha", "alpha")
# The fields that mean nothing while another is 0.
GATES = {"specular_tint": "specular", "coat_roughness": "coat", "sheen_roughness": "sheen",
         "film_index": "film_thickness", "translucency_tint": "translucency", "anisotropy_degrees": "anisotropy",
         "dispersion": "transmission"}


@dataclass
class Look:
    """All that does not depend on the mesh."""

    keys: Json
    maps: "dict[str, Json]" = field(default_factory=dict)  # by purpose; each holds its file under "Image"
    coordinates: "list[Coordinates]" = field(default_factory=list)  # by UvSet
    tint: "Tint | None" = None
    tangents: "Coordinates | None" = None
    to_bake: "dict[Slot, Field]" = field(default_factory=dict)
    normal_to_bake: str = ""  # its fingerprint
    needs: Survey = field(default_factory=Survey)  # of those two
    is_holdout: bool = False
    casts_shadow: bool = True
    is_invisible: bool = False


def image_map(name: str, is_srgb: bool, wrap: str = "clamp") -> Json:
    return {"_type": "image", "Image": name, "Interpolation": "bilinear", "Wrap": wrap, "WrapV": wrap,
            "_degamma": "sRGB" if is_srgb else False}


def interpolation_of(pictures: "list[Picture]") -> str:
    return "nearest" if all(picture.node.interpolation == "Closest" for picture in pictures) else "bilinear"


def baked_map(baker: Baker, slot: Slot, wanted: Field, keys: Json, wrap: str = "clamp") -> Json:
    """Sets the slot's key too."""
    baked = baker.texture(wanted, slot.is_color, slot.bits)
    keys[slot.key] = slot.value(np.array([baked.factor]))
    return image_map(baked.name, slot.is_color, wrap) | ({} if slot.is_color else {"Part": "red"})


class Translator:
    def __init__(self, job: Job, material: Any, facts: ObjectFacts) -> None:
        self.job, self.material, self.facts = job, material, facts
        self.look = Look({"_type": "layered", "_name": material.name})
        self.probe = Baker(job, material, facts, Canvas((1, 1)))
        self.losses: set[str] = set()

    def survey(self, inputs: "list[Input]") -> Survey:
        found = survey(self.job, inputs)
        self.losses.update(f"the {label} node is baked as if seen head-on, with nothing around the object"
                           for label in found.odd_nodes)
        return found

    def field_of(self, value: Input) -> Field:
        constant = value.constant()
        if constant is not None:
            return Field(constant)
        varying = Field(np.ones(1), value)
        return varying if self.survey([value]).varies else Field(self.probe.constant(varying))

    def uv_set(self, coordinates: Coordinates) -> "int | None":
        known = self.look.coordinates
        if coordinates not in known and len(known) < COORDINATE_SETS_MAX:
            known.append(coordinates)
        return known.index(coordinates) if coordinates in known else None

    def picture_map(self, picture: Picture) -> "Json | None":
        node = picture.node
        uv_set = self.uv_set(picture.coordinates) if self.job.use_image(node) else None
        if uv_set is None:
            return None
        image = self.job.images.file_of(node, self.job.frame)
        return image_map(image.name, image.is_srgb, WRAPS[node.extension]) | {
            "UvSet": uv_set, "Interpolation": interpolation_of([picture])}

    def set_directly(self, slot: Slot, wanted: Field) -> bool:
        form = direct_form(wanted.term) if isinstance(wanted.term, Input) else None
        if form is None or (wanted.factor * form[0] > slot.most).any():
            return False
        factor, found = form
        if isinstance(found, Picture):
            # A number that scales a colour has to be one grey for all channels.
            is_spread = slot.is_color and isinstance(wanted.term, Input) and wanted.term.socket.type == "VALUE"
            texture = None if is_spread else self.picture_map(found)
            if texture is None:
                return False
            self.look.maps[slot.purpose] = texture | ({} if slot.is_color else {"Part": found.part})
        elif slot is SLOTS["color"]:
            self.look.tint = found
        else:
            return False
        self.look.keys[slot.key] = slot.value(wanted.factor * factor)
        return True

    def bake_over_images(self, slot: Slot, wanted: Field) -> bool:
        """A function of images that lie alike is itself such an image, which keeps its detail however it is tiled."""
        found = self.survey(wanted.leaves())
        layouts = {(picture.coordinates, picture.node.extension) for picture in found.pictures}
        if len(layouts) != 1 or replace(found, pictures=[]).varies:
            return False
        coordinates, extension = layouts.pop()
        uv_set = self.uv_set(coordinates)
        if uv_set is None:
            return False
        sizes = np.clip([picture.node.image.original.size for picture in found.pictures], 1, IMAGE_BAKE_SIDE_MAX)
        baker = Baker(self.job, self.material, self.facts, Canvas((int(sizes[:, 0].max()), int(sizes[:, 1].max()))))
        self.look.maps[slot.purpose] = baked_map(baker, slot, wanted, self.look.keys, WRAPS[extension]) | {
            "UvSet": uv_set, "Interpolation": interpolation_of(found.pictures)}
        return True

    def set(self, slot: Slot, wanted: Field) -> None:
        if wanted.term is None:
            self.look.keys[slot.key] = slot.value(wanted.factor)
        elif not slot.purpose:
            self.losses.add(f"{slot.key} cannot vary over a surface, and has one value")
            self.look.keys[slot.key] = slot.value(self.probe.constant(wanted))
        elif not self.set_directly(slot, wanted) and not self.bake_over_images(slot, wanted):
            self.look.to_bake[slot] = wanted

    def set_normal_map(self, normal: Input) -> bool:
        source = normal.source()
        if not source or source.kind != "NORMAL_MAP" or source.node.space != "TANGENT":
            return False
        form, strength = direct_form(source.input("Color")), source.input("Strength").constant()
        if not form or strength is None or not isinstance(form[1], Picture) or (form[0] != 1).any():
            return False
        texture = self.picture_map(form[1])
        if texture:
            is_down = getattr(source.node, "convention", "") == "DIRECTX"
            self.look.maps["replace_normal" if is_down else "replace_normal_green_up"] = texture | {
                "Strength": max(float(strength[0]), 0)}
            self.look.tangents = Coordinates("uv", source.node.uv_map)
        return bool(texture)

    def bent_normals(self, tree: Any, shade: Shade) -> "list[Input]":
        """The inputs that decide the material's normal, if it has to be baked."""
        normals = [normal for _, lobe in shade.lobes for normal in lobe.normals]
        sources = {normal.source() for normal in normals}
        displacement, surface = tree_input(tree, "Displacement"), tree_input(tree, "Surface")
        displaced = [displacement] if displacement and displacement.source() else []
        method = getattr(self.material, "displacement_method", None) or self.material.cycles.displacement_method
        if displaced and method != "BUMP":
            self.losses.add("true displacement is rendered as bump")
        if not displaced and (not any(sources) or (len(sources) == 1 and self.set_normal_map(normals[0]))):
            return []
        return displaced + ([surface] if surface and len(sources) > 1 else normals[:1])

    def set_shade(self, shade: Shade, lobe: Lobe) -> None:
        for name, slot in SLOTS.items():
            if not getattr(lobe, GATES.get(name, ""), ONE).is_always(0):
                self.set(slot, getattr(lobe, name))
        self.set(EMISSION, shade.emission)
        if not shade.alpha.is_always(1):
            self.set(ALPHA, shade.alpha)
        self.look.keys |= {"_solid": lobe.is_solid and not lobe.transmission.is_always(0), "_burley": lobe.is_burley,
                           "_singleScatter": lobe.is_single_scatter,
                           "_alphaMode": "opaque" if shade.alpha.is_always(1) else "blend"}
        if not lobe.film_thickness.is_always(0):
            self.look.keys |= {"Iridescence": 1, "FilmThicknessMin": 0}
        if not lobe.anisotropy.is_always(0):
            self.look.tangents = self.look.tangents or Coordinates("radial")

    def translate(self, tree: Any) -> None:
        look, reducer, surface = self.look, Reducer(self.field_of, losses=self.losses), tree_input(tree, "Surface")
        is_hollow = tree_source(tree, "Volume") and not tree_source(tree, "Surface")
        shade = Shade(alpha=ZERO) if is_hollow else reducer.shade(surface)
        lobe = shade.lobe()
        self.set_shade(shade, lobe)
        look.is_holdout, look.is_invisible = shade.is_holdout, shade.alpha.is_always(0)
        absorption = reducer.absorption(tree, look.keys["_solid"])
        if absorption is not None:
            look.keys["AbsorptionCoefficient"] = np.resize(absorption, 3).tolist()
        if reducer.sees_rays:
            look.casts_shadow = not Reducer(self.field_of, "Is Shadow Ray").shade(surface).alpha.is_always(0)
            if look.casts_shadow:
                self.losses.add("a Light Path mix looks to all rays as it does to the camera")
        normals = self.bent_normals(tree, shade)
        look.normal_to_bake = self.survey(normals).fingerprint if normals else ""
        look.needs = self.survey([leaf for each in look.to_bake.values() for leaf in each.leaves()] + normals)


def look_of(job: Job, material: Any, facts: ObjectFacts) -> "tuple[Look, set[str]]":
    """Also returns what will not match."""
    tree = material and node_tree_of(material)
    if not tree:
        color = list(material.diffuse_color[:3]) if material else [0.8] * 3
        return Look({"_type": "layered", "DiffuseReflectance": color, **default_finish(material)}), set()
    translator = Translator(job, material, facts)
    translator.translate(tree)
    return translator.look, translator.losses


def default_finish(material: Any) -> Json:
    """From Blender 4.0 on, Cycles gives a mesh with no material a Principled BSDF."""
    return {"SpecularWeight": 0} if material or IS_BEFORE_4 else {"Roughness": 0.5}


def reads_of(job: Job, material: Any) -> "set[str]":
    """What any of its nodes depend on."""
    tree = material and node_tree_of(material)
    inputs = [tree_input(tree, name) for name in ("Surface", "Displacement")] if tree else []
    return survey(job, filter(None, inputs)).reads
