"""The scenes in scenes/: each renders, is listed, and survives rtctl convert."""

import re

import numpy as np
import pytest
from PIL import Image

from model_files import SCENES
from support import programs
from support.pixels import rasters_of

EXAMPLES = sorted(path for path in SCENES.iterdir() if path.suffix in (".json", ".xml", ".scn"))
QUICKLY = ("--resolution", "40x25", "--fov", 24, "--samples", 3, "--threads", 1)


@pytest.mark.parametrize("path", [*EXAMPLES, SCENES / "assets" / "rocket.glb"], ids=lambda path: path.name)
def test_it_renders_without_warnings_and_converts_to_the_same_pixels(tmp_path, rtctl, path):
    said = rtctl("render", path, "-o", "original", *QUICKLY).stderr
    said += rtctl("convert", path, "-o", "moved/scene.json").stderr
    said += rtctl("render", "moved/scene.json", "-o", "converted", *QUICKLY).stderr
    assert "warning" not in said
    images = programs.read_images(tmp_path / "original")
    assert rasters_of(programs.read_images(tmp_path / "converted")) == rasters_of(images)
    pictures = [np.asarray(Image.open(tmp_path / "original" / name)) for name in images if not name.endswith(".exr")]
    assert pictures and all(len(np.unique(pixels)) > 30 for pixels in pictures)


def test_the_index_lists_every_example():
    listed = re.findall(r"\[`(.+?)`\]\(\1\)", (SCENES / "README.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(path.name for path in EXAMPLES)
