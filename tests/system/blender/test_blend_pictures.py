"""The scenes of inside/gallery.py, rendered by Cycles and by rtfarm."""

import numpy
import pytest
from PIL import Image

from support.pixels import agreement_db

AGREEMENT_DB, BLOCK = 30, 4
SLOW = [pytest.mark.slow, pytest.mark.timeout(1200)]


def premultiplied(path):
    pixels = numpy.asarray(Image.open(path).convert("RGBA")).astype(float)
    pixels[..., :3] *= pixels[..., 3:] / 255
    return pixels


def agreement(ours, theirs):
    """Of colour or of alpha, whichever is worse."""
    ours, theirs = premultiplied(ours), premultiplied(theirs)
    assert ours.shape == theirs.shape and theirs[..., :3].std() > 10
    return min(agreement_db(ours[..., part], theirs[..., part], BLOCK) for part in (slice(3), slice(3, 4)))


# One Blender builds several scenes, since it takes a second to start.
@pytest.mark.parametrize("names", [
    "factory lamps baked_noise keyed instances",
    "glass_and_metal mixes images curves_and_rigs lens",
    pytest.param("finishes bumps groups simulation orthographic odd_images odd_objects", marks=SLOW),
    pytest.param("sky room visibility shadow_catcher motion_blur", marks=SLOW)])
def test_pictures_match_cycles(blender, rtctl, tmp_path, names):
    blender.run("compare.py", tmp_path, *names.split())
    scores = {}
    for name in names.split():
        rtctl("render", f"{name}/{name}.json", "--strict", "-o", "ours")
        scores[name] = round(agreement(tmp_path / f"ours/{name}.png", tmp_path / f"{name}.png"), 1)
    print(scores)
    assert min(scores.values()) >= AGREEMENT_DB, scores
