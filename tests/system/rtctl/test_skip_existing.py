"""An image carries a fingerprint of all that decides its pixels, and --skip-existing skips only a match."""

import re

import numpy as np
import pytest
from PIL import Image

from cli_helpers import pixels, write_textured
from support import programs, scenes

FORMATS = ("png", "bmp", "ppm", "exr", "hdr", "pfm")


def redone(rtctl, *arguments):
    return re.findall(r"wrote out/(\S+)", rtctl("render", *arguments, "-o", "out", "--skip-existing").stderr)


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_tells_a_match_from_a_draft_and_from_a_cut_copy(rtctl, scene, tmp_path, kind):
    image, flags = tmp_path / f"out/spheres.{kind}", (scene, "--format", kind, "--samples", 2)
    assert redone(rtctl, scene, "--format", kind) == redone(rtctl, *flags) == [image.name]
    assert "warning" not in rtctl("render", *flags, "-o", "out", "--skip-existing").stderr
    assert not redone(rtctl, *flags)
    whole = image.read_bytes()
    image.write_bytes(whole[:-1])
    assert redone(rtctl, *flags) == [image.name] and image.read_bytes() == whole


def test_the_stamp_disturbs_no_reader(rtctl, scene, tmp_path):
    for kind in ("png", "bmp", "ppm", "pfm"):
        rtctl("render", scene, "-o", f"a.{kind}")
    assert (pixels(tmp_path / "a.png") == pixels(tmp_path / "a.bmp")).all()
    assert (pixels(tmp_path / "a.png") == pixels(tmp_path / "a.ppm")).all()
    _, _, scale, values = (tmp_path / "a.pfm").read_bytes().split(b"\n", 3)
    linear = np.frombuffer(values, "<f4").reshape(64, 96, 3)[::-1]
    assert len(scale) < 32, "ffmpeg reads no more"
    assert float(scale) == -1 and (linear.clip(0, 255).astype(int) == pixels(tmp_path / "a.png")).all()


@pytest.mark.parametrize("flags", [
    ("--seed", 2), ("--resolution", "48x32"), ("--region", "0,0,96,63"), ("--fov", 41), ("--look-from", "0,2,6"),
    ("--exposure", 1), ("--srgb",), ("--tonemap", "aces"), ("--transparent",), ("--integrator", "path"),
    ("--pattern", "random"), ("--noise", 0.1)], ids=lambda flags: flags[0])
def test_a_flag_that_decides_pixels_makes_a_frame_stale(rtctl, scene, flags):
    assert redone(rtctl, scene) == redone(rtctl, scene, *flags) == ["spheres.png"]


def test_an_edit_to_the_scene_or_a_mesh_or_texture_makes_only_its_frames_stale(rtctl, tmp_path):
    scenes.write_terrain(tmp_path / "in/hill.json", side=8)
    write_textured(tmp_path / "in/wood.json", 2, shade=9)
    plain = scenes.write_spheres(tmp_path / "in/plain.json")
    assert len(redone(rtctl, "in")) == 3
    scenes.write_terrain_ply(tmp_path / "in/terrain-8-0.ply", 8, phase=1)
    assert redone(rtctl, "in") == ["hill.png"]
    write_textured(tmp_path / "in/wood.json", 2, shade=10)
    assert redone(rtctl, "in") == ["wood.png"]
    plain.write_text(plain.read_text().replace("14000 14000", "14000 14001"))
    assert redone(rtctl, "in") == ["plain.png"]
    plain.write_text(plain.read_text().replace("\n", "\r\n"))
    (tmp_path / "in").rename(tmp_path / "moved")
    assert not redone(rtctl, "moved", "--tile", 7, "--threads", 1, "--isa", "portable")


def test_a_picture_with_no_stamp_is_kept_and_named(rtctl, scene, tmp_path):
    (tmp_path / "out").mkdir()
    Image.new("RGB", (96, 64)).save(tmp_path / "out/spheres.png")
    before = programs.read_images(tmp_path / "out")
    assert "out/spheres.png is kept, but has no stamp" in rtctl("render", scene, "-o", "out", "--skip-existing").stderr
    rtctl("render", scene, "-o", "out", "--skip-existing", "--strict", status=1)
    assert programs.read_images(tmp_path / "out") == before


def test_a_farms_image_matches_here_but_its_picture_so_far_does_not(farm, rtctl, scene, tmp_path):
    job_id = farm.start(workers=0).submit(scene)
    farm.rtctl("fetch", job_id, "--partial", "-o", tmp_path / "out")
    (tmp_path / "out/spheres.partial.png").rename(tmp_path / "out/spheres.png")
    assert redone(rtctl, scene) == ["spheres.png"]
    farm.start_worker()
    assert farm.finish(job_id) == programs.read_images(tmp_path / "out")
    assert not farm.rtctl("submit", scene, "--skip-existing", "-o", tmp_path / "out").stdout
