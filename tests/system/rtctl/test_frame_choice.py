"""Which frames a command line stands for, and what their files are called."""

import json
import re

import pytest

from cli_helpers import names, pixels, write_textured
from support import programs, scenes


def planned(rtctl, *arguments):
    report = json.loads(rtctl("check", "--json", "--no-estimate", *arguments).stdout)
    return [name for frame in report["frames"] for name in frame["images"]]


def write_cameras(path, *images):
    scene = scenes.spheres()
    camera = scene["Scene"]["Cameras"]["Camera"]
    scene["Scene"]["Cameras"]["Camera"] = [camera | {"_id": str(number), "ImageName": image}
                                           for number, image in enumerate(images, 1)]
    return scenes.write(path, scene)


@pytest.fixture
def shots(tmp_path):
    for number in range(1, 13):
        scenes.write_spheres(tmp_path / f"shots/f{number}.json", width=8, height=8)
    return tmp_path / "shots"


def test_a_folder_is_its_visible_scene_files_in_natural_order(rtctl, tmp_path):
    for name in ("f10.json", "F9.JSON", "f011.json", "f2.json", "deeper/f1.json", "._f2.json"):
        scenes.write_spheres(tmp_path / "shots" / name)
    (tmp_path / "shots/f3.scn").write_text("output_image f3.png\n")
    (tmp_path / "shots/notes.txt").write_text("not a scene")
    (tmp_path / "shots/old.json").mkdir()
    assert planned(rtctl, "shots") == ["f2.png", "f3.png", "F9.png", "f10.png", "f011.png"]
    assert planned(rtctl, "shots/f10.json", "shots/f2.json") == ["f2.png", "f10.png"]


def test_a_folder_with_no_scene_is_named(rtctl, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "empty: this folder has no .json" in rtctl("render", "empty", status=1).stderr


@pytest.mark.parametrize("choice, numbers", [
    ("7", [7]), ("1-100:4", [1, 5, 9]), ("11-", [11, 12]), ("10,1-2, 2-3", [1, 2, 3, 10]), ("02-:5", [2, 7, 12])])
def test_frames_count_scene_files_from_1(rtctl, shots, choice, numbers):
    assert planned(rtctl, shots, "--frames", choice) == [f"f{number}.png" for number in numbers]


def test_frames_that_pick_nothing_say_how_many_there_are(rtctl, shots):
    assert "only 12 frames" in rtctl("render", shots, "--frames", "13-", status=1).stderr


def test_frames_of_one_scene_are_its_cameras_or_its_orbit(rtctl, tmp_path):
    scene = write_cameras(tmp_path / "hall.json", "a.png", "b.png", "c.png")
    assert planned(rtctl, scene, "--frames", "2-") == ["b.png", "c.png"]
    assert planned(rtctl, scene, "--camera", "b", "--orbit", 8, "--frames", "2-:4") == ["b_0002.png", "b_0006.png"]


def test_a_camera_is_picked_by_id_or_image_and_a_wrong_one_lists_them(rtctl, tmp_path):
    scene = write_cameras(tmp_path / "hall.json", "front.png", "side.png")
    for name in ("2", "side", "side.png"):
        assert planned(rtctl, scene, "--camera", name) == ["side.png"]
    message = rtctl("render", scene, "--camera", "top", status=1).stderr
    assert re.search(r"hall\.json: no camera is called 'top'.*front\.png.*side\.png", message)


def test_skip_existing_renders_only_what_is_missing_or_empty(rtctl, shots, tmp_path):
    rtctl("render", shots, "-o", "out")
    whole = programs.read_images(tmp_path / "out")
    (tmp_path / "out/f3.png").unlink()
    (tmp_path / "out/f4.png").write_bytes(b"")
    (tmp_path / "out/f5.png").write_bytes(b"retouched")
    assert "skipping 10 frames" in rtctl("render", shots, "-o", "out", "--skip-existing").stderr
    assert programs.read_images(tmp_path / "out") == whole | {"f5.png": b"retouched"}


@pytest.mark.tsan
def test_frames_rendered_together_match_each_alone(rtctl, tmp_path):
    paths = [scenes.write_terrain(tmp_path / f"in/t{number}.json", side=8, phase=number // 2, eye=f"{number} 2 6")
             for number in range(4)]
    rtctl("render", "in", "-o", "together", "--threads", 3)
    for path in paths:
        rtctl("render", path, "-o", "alone", "--threads", 1)
    assert programs.read_images(tmp_path / "together") == programs.read_images(tmp_path / "alone")


def test_a_bad_frame_is_named_before_any_is_rendered(rtctl, shots, tmp_path):
    (shots / "f11.json").write_text("{")
    message = rtctl("render", shots, "-o", "out", status=1).stderr
    assert "f11.json" in message and message.count("\n") == 1 and not (tmp_path / "out").exists()


def test_clashing_names_are_refused_and_name_by_file_parts_them(rtctl, tmp_path):
    for name in ("a", "b"):
        scenes.write(tmp_path / f"{name}.json", scenes.spheres("same.png"))
    write_cameras(tmp_path / "two.json", "same.png", "sub/same.png")
    assert re.search(r"b\.json.*same\.png.*a\.json", rtctl("render", "a.json", "b.json", "-o", "out", status=1).stderr)
    assert "same.png" in rtctl("render", "two.json", "-o", "out", status=1).stderr
    assert "twice" in rtctl("render", "a.json", "a.json", "-o", "out", status=1).stderr
    assert not (tmp_path / "out").exists()
    assert planned(rtctl, ".", "--name-by-file") == ["a.png", "b.png", "two_1.png", "two_2.png"]


def test_a_clash_that_flags_bring_about_is_refused_too(rtctl, tmp_path):
    scene = write_cameras(tmp_path / "hall.json", "a.png", "a.bmp", "a_depth.png")
    assert "a.ppm" in rtctl("render", scene, "--format", "ppm", status=1).stderr
    assert "a_depth.png" in rtctl("render", scene, "--aov", "depth", status=1).stderr


@pytest.mark.parametrize("image", ["../x.png", "{tmp}/elsewhere/x.png", "C:\\renders\\x.png"])
def test_an_image_name_never_leaves_the_output_folder(rtctl, tmp_path, image):
    scenes.write(tmp_path / "hall.json", scenes.spheres(image.format(tmp=tmp_path)))
    rtctl("render", "hall.json", "-o", "made/as needed")
    assert [str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.png")] == ["made/as needed/x.png"]


def test_a_name_that_grows_too_long_is_refused(rtctl, tmp_path):
    scenes.write(tmp_path / "hall.json", scenes.spheres("n" * 250 + ".png"))
    assert "limit of 255 bytes" in rtctl("render", "hall.json", "--orbit", 2, status=1).stderr


def test_a_file_that_cannot_be_written_fails_the_render(rtctl, shots, tmp_path):
    (tmp_path / "out/f2.png").mkdir(parents=True)
    assert "out/f2.png" in rtctl("render", shots, "-o", "out", "--threads", 2, status=1).stderr.splitlines()[-1]
    assert names(tmp_path / "out") == ["f1.png", "f2.png"]
    assert "not a folder" in rtctl("render", shots, "-o", "shots/f1.json", status=1).stderr


def test_check_counts_what_a_scene_holds_and_writes_nothing(rtctl, tmp_path):
    scene = scenes.write_terrain(tmp_path / "in/hill.json", side=10)
    report = json.loads(rtctl("check", scene, "--json", "--samples", 64, "--threads", 1).stdout)
    assert (report["triangles"], report["objects"], report["lights"]) == (202, 5, 1)
    assert report["bounds"]["min"] == [-9, 0, -9] and report["frames"][0]["samples"] == 64
    assert report["estimate"]["total_s"] > 0 and report["estimate"]["memory_bytes"] > 96 * 64 * 3
    assert 1 < report["estimate"]["rays"] / (96 * 64 * 64) < 10
    assert re.search(r"triangles +202 .*time +about .*memory +about .*hill\.png", rtctl("check", scene).stdout, re.S)
    assert names(tmp_path) == ["in"]


@pytest.mark.slow
def test_scenes_too_large_to_keep_are_read_again_in_their_turn(rtctl, tmp_path):
    paths = [write_textured(tmp_path / f"in/s{number}.json", 4096, shade=40 * number) for number in range(4)]
    rtctl("render", "in", "-o", "together")
    rtctl("render", paths[-1], "-o", "alone")
    together = programs.read_images(tmp_path / "together")
    assert len({pixels(path).tobytes() for path in (tmp_path / "together").iterdir()}) == 4
    assert programs.read_images(tmp_path / "alone").items() < together.items()
