"""Blender's images as files that rtfarm reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..basics import ExportError, digest
from .pixels import encode_pfm, encode_png, pixels_of
from .store import Store, file_identity

EXTENSIONS = (".png", ".jpg", ".jpeg", ".bmp", ".tga", ".tif", ".tiff", ".webp", ".hdr", ".exr")
LINEAR_SPACES = ("Linear", "Linear Rec.709", "Non-Color", "Raw")


@dataclass(frozen=True)
class ImageFile:
    name: str
    is_srgb: bool


def is_portable(image: Any) -> bool:
    """Whether rtfarm gets the values that Cycles does. Other images have to be baked."""
    return image.source != "MOVIE" and image.colorspace_settings.name in ("sRGB", *LINEAR_SPACES)


def paths_of(node: Any, frame: int) -> dict[int, str]:
    """The files that an image node reads at that frame, by UDIM tile or under 0."""
    image, user = node.image.original, node.image_user
    path = bpy.path.abspath(image.filepath_raw, library=image.library)
    if image.source == "TILED":
        return {tile.number: path.replace("<UDIM>", str(tile.number)).replace(
            "<UVTILE>", f"u{(tile.number - 1001) % 10 + 1}_v{(tile.number - 1001) // 10 + 1}") for tile in image.tiles}
    if image.source == "SEQUENCE":
        place, length = frame - user.frame_start + 1, max(user.frame_duration, 1)
        place = (place - 1) % length + 1 if user.use_cyclic else min(max(place, 0), length)
        user.frame_current = place + user.frame_offset
        path = bpy.path.abspath(image.filepath_from_user(image_user=user), library=image.library)
    return {0: path}


class Images:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.files: dict[str, ImageFile] = {}
        self.packed_hashes: dict[int, str] = {}

    def identity(self, node: Any, frame: int) -> str:
        """Changes whenever what the node reads does."""
        image = node.image.original
        content: list[object]
        if image.source == "GENERATED":
            content = [image.generated_type, tuple(image.generated_color), tuple(image.size)]
        elif image.packed_files:
            if image.as_pointer() not in self.packed_hashes:
                self.packed_hashes[image.as_pointer()] = digest(*(each.packed_file.data for each in image.packed_files))
            content = [self.packed_hashes[image.as_pointer()]]
        else:
            content = [file_identity(path) for path in paths_of(node, frame).values()]
        return repr((content, image.colorspace_settings.name, image.alpha_mode, image.source == "MOVIE" and frame))

    def file_of(self, node: Any, frame: int) -> ImageFile:
        key = self.identity(node, frame)
        if key not in self.files:
            self.files[key] = self.copy(node, frame) or self.encode(node.image.original)
        return self.files[key]

    def copy(self, node: Any, frame: int) -> "ImageFile | None":
        """The user's own bytes, if rtfarm reads their format. Blender then need not decode them."""
        image = node.image.original
        extension = Path(image.filepath_raw).suffix.lower()
        if image.source == "GENERATED" or image.type == "MULTILAYER" or extension not in EXTENSIONS:
            return None
        tiles = {each.tile_number: each.packed_file.data for each in image.packed_files}
        tiles = tiles or {number: Path(path).read_bytes() for number, path in paths_of(node, frame).items()}
        name = (self.store.add_tiles(tiles, extension) if image.source == "TILED"
                else self.store.add(next(iter(tiles.values())), extension))
        return ImageFile(name, image.colorspace_settings.name == "sRGB")

    def encode(self, image: Any) -> ImageFile:
        if not image.size[0]:
            raise ExportError(f"image '{image.name}' is damaged, or of a kind that Blender cannot read")
        # Blender holds floats in linear light, and bytes as the file had them.
        if image.is_float:
            return ImageFile(self.store.add(encode_pfm(pixels_of(image)), ".pfm"), False)
        return ImageFile(self.store.add(encode_png(pixels_of(image), 8), ".png"),
                         image.colorspace_settings.name == "sRGB")


def missing_path(node: Any, frame: int) -> "str | None":
    image = node.image.original
    if image.source == "GENERATED" or image.packed_files:
        return None
    return next((path for path in paths_of(node, frame).values() if not Path(path).is_file()), None)
