"""docs/limits.md against the programs."""

import re

import pytest

from support import scenes
from support.programs import ROOT

PAGE = (ROOT / "docs/limits.md").read_text()


def stated(what):
    return int(re.search(rf"^\| {what} \| ([\d,]+)", PAGE, re.MULTILINE)[1].replace(",", ""))


@pytest.mark.parametrize("what, flag, spelling, field", [("Samples a pixel", "--samples", "{}", "samples"),
                                                         ("Pixels a side", "--resolution", "{}x1", "width")])
def test_a_flag_past_a_limit_gives_status_2_and_a_file_1(rtctl, scene, what, flag, spelling, field):
    limit = stated(what)
    rtctl("check", scene, flag, spelling.format(limit))
    assert str(limit) in rtctl("check", scene, flag, spelling.format(limit + 1), status=2).stderr
    assert str(limit) in rtctl("check", scenes.write_spheres(scene, **{field: limit + 1}), status=1).stderr


@pytest.mark.parametrize("extra_rows", [0, 1])
def test_a_radiance_file_may_have_as_many_pixels_as_any_texture(rtctl, tmp_path, extra_rows):
    """Its header alone is there, so one that is within the limit is refused for another reason."""
    height = stated("Pixels of one texture image") // 16384 + extra_rows
    (tmp_path / "sky.hdr").write_text(f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X 16384\n")
    scene = scenes.spheres()
    scene["Scene"]["Textures"] = {"Images": {"Image": {"_id": "1", "_data": "sky.hdr"}}}
    scene["Scene"]["Lights"]["SphericalDirectionalLight"] = {"_id": "1", "ImageId": "1"}
    message = rtctl("check", scenes.write(tmp_path / "scene.json", scene), status=1).stderr
    assert "sky.hdr" in message and bool(re.search("limit|too large", message)) == bool(extra_rows)
