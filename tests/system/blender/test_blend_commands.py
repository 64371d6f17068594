"""rtctl with a .blend file and a real Blender."""

import json

import pytest
from PIL import Image

from support.programs import read_images


@pytest.fixture(scope="module")
def shot(blender, tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's a shot")
    blender.run("shots.py", folder)
    return folder / "shot.blend"


def test_an_animation_keeps_its_numbers_and_warnings_and_a_frame_its_bytes(blender, shot, farm, rtctl, tmp_path):
    (tmp_path / "tmp").mkdir()
    env, before = blender.env | {"TMPDIR": tmp_path / "tmp"}, read_images(shot.parent)
    farm.start().rtctl("submit", shot, "--animate", "--wait", "-o", tmp_path / "all", env=env)
    frames = read_images(tmp_path / "all")
    assert sorted(frames) == [f"shot_{number}.png" for number in range(1009, 1013)]
    assert len(set(frames.values())) == 4

    warnings = "\n".join(json.loads(farm.rtctl("status", 1, "--json").stdout)["warnings"])
    assert "subsurface scattering is rendered as diffuse: material 'Skin' on 'Head \"1\"'" in warnings
    assert "volumes are left out: material 'Fog' on 'Mist'" in warnings
    assert "hair is left out: 'Cat'" in warnings
    assert "Python scripts and drivers are not run" in warnings

    rtctl("render", shot, "--frames", "1011", "-o", "one", env=env)
    assert read_images(tmp_path / "one") == {"shot_1011.png": frames["shot_1011.png"]}
    assert read_images(shot.parent) == before
    assert not list((tmp_path / "tmp").iterdir())


def test_flags_override_the_scene_and_convert_keeps_the_picture(blender, shot, rtctl, tmp_path):
    flags = ["--resolution", "16x12", "--samples", 3]
    rtctl("render", shot, *flags, "-o", "direct", env=blender.env)
    rtctl("convert", shot, env=blender.env)
    rtctl("render", "shot.json", *flags, "-o", "converted")
    direct, converted = (Image.open(tmp_path / folder / "shot.png") for folder in ("direct", "converted"))
    assert direct.size == (16, 12) and direct.tobytes() == converted.tobytes()


def test_no_image_replaces_a_texture(blender, shot, rtctl):
    before = (shot.parent / "quilt.png").read_bytes()
    assert "quilt.png" in rtctl("render", shot, "-o", shot.parent / "quilt.png", env=blender.env, status=1).stderr
    assert (shot.parent / "quilt.png").read_bytes() == before


def test_a_file_from_a_later_blender_is_refused(blender, rtctl, tmp_path):
    (tmp_path / "future.blend").write_bytes(b"BLENDER17-01v1203" + bytes(100))
    message = rtctl("check", "future.blend", env=blender.env, status=1).stderr
    assert "future.blend: was saved by Blender 12.3" in message and "RTFARM_BLENDER" in message


@pytest.mark.slow
@pytest.mark.parametrize("flags, part", [
    (["--camera", "Top"], "no camera is called 'Top'; it has 'Camera', 'Side'"),
    (["--frames", "2000-"], "picks nothing: the scene's frames are 1009 to 1012"),
    (["--strict"], "--strict")])
def test_flags_that_the_file_cannot_meet(blender, shot, rtctl, flags, part):
    assert part in rtctl("check", shot, *flags, env=blender.env, status=1).stderr


@pytest.mark.slow
def test_a_missing_image_is_an_error_unless_allowed(blender, shot, rtctl, tmp_path):
    moved = tmp_path / "moved"
    moved.mkdir()
    blender.run("shots.py", moved)
    (moved / "quilt.png").unlink()
    assert "quilt.png, which is missing" in rtctl("check", moved / "shot.blend", env=blender.env, status=1).stderr
    assert "image's file is missing" in rtctl("render", moved / "shot.blend", "--allow-missing", env=blender.env).stderr


@pytest.mark.slow
def test_a_cut_off_file_is_an_error(blender, shot, rtctl, tmp_path):
    (tmp_path / "cut.blend").write_bytes(shot.read_bytes()[:9000])
    assert "cut.blend: " in rtctl("check", "cut.blend", env=blender.env, status=1).stderr
