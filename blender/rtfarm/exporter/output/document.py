"""A frame's scene file, put together from pieces of text that later frames use again."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..basics import Array, Json

# Where each kind of element goes, under "Scene".
SECTIONS = {
    "Lights": ("PointLight", "SpotLight", "DirectionalLight", "RectangleLight", "DiscLight",
               "SphericalDirectionalLight"),
    "Materials": ("Material",), "Textures": ("Image", "TextureMap"), "Transformations": ("Composite",),
    "Objects": ("Mesh", "Sphere"), "Animation": ("Node", "Morphs", "MorphWeights", "Track"),
}
WRAPPED = {"Image": ('"Images":{"Image":', "}"), "Track": ('"Clip":{"_name":"shutter","Length":1,"Track":', "}")}
MATRIX_TEXT = '{"_data":"' + "%.9g " * 12 + '0 0 0 1"}'

compact = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


@dataclass
class Piece:
    """Elements as text. Those that have an id are named after their content, and written once."""

    elements: "list[tuple[str, str]]" = field(default_factory=list)

    def add(self, kind: str, element: Json) -> None:
        self.elements.append((kind, compact(element)))

    def define(self, kind: str, element: Json) -> str:
        """Returns its id."""
        return self.define_text(kind, compact(element))

    def define_text(self, kind: str, text: str) -> str:
        name = hashlib.blake2s(text.encode(), digest_size=10).hexdigest()
        self.elements.append((kind, f'{{"_id":"{name}",{text[1:]}'))
        return name

    def define_matrix(self, matrix: Array) -> str:
        """Returns the value for Transformations."""
        return "c" + self.define_text("Composite", MATRIX_TEXT % tuple(matrix[:3].ravel().tolist()))

    def define_material(self, material: Json) -> str:
        maps = {}
        for purpose, texture in material["Maps"].items():
            own = {key: value for key, value in texture.items() if key != "Image"}
            maps[purpose] = self.define("TextureMap", own | {"ImageId": self.define_image(texture["Image"])})
        return self.define("Material", material | {"Maps": maps or None})

    def define_image(self, name: str) -> str:
        return self.define("Image", {"_data": name})


def scene_text(settings: Json, pieces: "Iterable[Piece]") -> str:
    by_kind: dict[str, list[str]] = {kind: [] for kinds in SECTIONS.values() for kind in kinds}
    for piece in pieces:
        for kind, text in piece.elements:
            by_kind[kind].append(text)
    sections = [compact(settings)[1:-1]]
    for section, kinds in SECTIONS.items():
        lists = []
        for kind in filter(by_kind.get, kinds):
            # Two objects or lamps may be alike, and both count.
            texts = by_kind[kind] if section in ("Objects", "Lights") else dict.fromkeys(by_kind[kind])
            before, after = WRAPPED.get(kind, (f'"{kind}":', ""))
            lists.append(before + "[\n" + ",\n".join(texts) + "]" + after)
        if lists:
            sections.append(f'"{section}":{{' + ",\n".join(lists) + "}")
    return '{"Scene":{' + ",\n".join(sections) + "}}\n"
