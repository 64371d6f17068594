"""What was asked for, and the state that all parts of one export share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .basics import ExportError
from .output.images import Images, missing_path, paths_of
from .output.mismatches import Mismatches
from .output.store import Store


@dataclass(frozen=True)
class Request:
    """None leaves a choice to the scene."""

    folder: Path
    name: str  # of the images, before their numbers
    animate: bool = False
    frames: "str | None" = None  # as in rtctl's --frames
    time: "float | None" = None
    shutter: "float | None" = None
    camera: "str | None" = None
    picture_side: int = 0  # the longer one, where a flag replaces the scene's size; it sets how fine bakes are
    picture_scale: "float | None" = None  # or its share of the scene's
    scene: "str | None" = None
    view_layer: "str | None" = None
    allow_missing: bool = False


class Job:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.store = Store(request.folder)
        self.images = Images(self.store)
        self.mismatches = Mismatches()
        self.inputs: set[str] = set()
        self.frame = 0
        self.subframe = 0.0

    def use_image(self, node: Any) -> bool:
        """Notes the files of an image node as inputs. False if one is missing and that is allowed."""
        self.inputs.update(filter(None, paths_of(node, self.frame).values()))
        path = missing_path(node, self.frame)
        if path is None:
            return True
        if not self.request.allow_missing:
            raise ExportError(f"image '{node.image.name}' needs {path}, which is missing; restore it, "
                              "or pass --allow-missing to render without it")
        self.mismatches.add("an image's file is missing", f"'{node.image.name}'")
        return False
