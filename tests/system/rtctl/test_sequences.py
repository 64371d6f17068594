"""Numbered files are frames of those numbers, and share one camera, floor and exposure."""

import json

import numpy as np
import pytest

from cli_helpers import exr_planes, pixels
from support import programs, scenes

SMALL = ("--resolution", "48x36", "--samples", 4)


def planned(rtctl, *arguments):
    return json.loads(rtctl("check", "--json", "--no-estimate", *arguments).stdout)["frames"]


def write_pyramid(path, lift=0.0, size=1.0):
    corners = np.array([(-1, 0, -1), (1, 0, -1), (0, 0, 1), (0, 1.5, 0)]) * size + (0, lift, 0)
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n")
    return path


@pytest.mark.parametrize("files, choice, picked", [
    ([f"room_{number:04}" for number in range(5, 29)], "10-12", {"room_0010": 10, "room_0011": 11, "room_0012": 12}),
    (["s.1001", "s.1002", "s.1004"], "1002-", {"s.1002": 1002, "s.1004": 1004}),
    (["f0", "f1", "f2"], "0-:2", {"f0": 0, "f2": 2}),
    (["sh10_7_v2", "sh10_8_v2"], "8", {"sh10_8_v2": 8}),
    (["f5", "f6", "preview"], "1-", {"f5": 5, "f6": 6}),
    (["attic", "hall2", "porch"], "3", {"porch": 3}),
    (["room_0012"], "12", {"room_0012": 12}),
    (["room_0012"], "1", {"room_0012": 1})])
def test_frames_mean_the_numbers_in_the_names(rtctl, tmp_path, files, choice, picked):
    for name in files:
        scenes.write_spheres(tmp_path / f"in/{name}.json")
    assert {frame["images"][0][:-4]: frame["number"] for frame in planned(rtctl, "in", "--frames", choice)} == picked


def test_the_farm_shows_the_same_numbers_and_a_miss_names_them(farm, tmp_path):
    for number in (0, 1001, 1002):
        scenes.write_spheres(tmp_path / f"in/shot_{number}.json")
    job_id = farm.start(workers=0).submit(tmp_path / "in", "--frames", "0,1002")
    assert [image["frame_number"] for image in farm.job(job_id)["images"]] == [0, 1002]
    assert "from 0 to 1002" in farm.rtctl("submit", tmp_path / "in", "--frames", "1-3", status=1).stderr


def test_a_folder_of_models_has_one_camera_and_floor_whichever_frames_are_picked(rtctl, tmp_path):
    for number, lift in enumerate((2, 0, 4), 1):
        write_pyramid(tmp_path / f"in/jump_{number}.obj", lift)
    rtctl("render", "in", *SMALL, "--format", "exr", "--aov", "depth,id", "-o", "all")
    depths, ids = ([exr_planes(tmp_path / f"all/jump_{number}_{kind}.exr")[plane] for number in (1, 2, 3)]
                   for kind, plane in (("depth", "Z"), ("id", "Y")))
    rows = [np.nonzero(picture == 1)[0] for picture in ids]
    assert 0 < rows[2].min() and rows[2].mean() < rows[0].mean() < rows[1].mean() and rows[1].max() < 35
    assert (depths[0][:, :4] == depths[1][:, :4]).all() and (depths[0][:, :4] == depths[2][:, :4]).all()
    rtctl("render", "in", *SMALL, "--format", "exr", "--aov", "depth,id", "-o", "one", "--frames", 3)
    assert programs.read_images(tmp_path / "one").items() < programs.read_images(tmp_path / "all").items()


def test_unrelated_models_are_each_framed_alone(rtctl, tmp_path):
    paths = [write_pyramid(tmp_path / f"in/{name}.obj", size=size) for name, size in (("house", 50), ("ring", 0.01))]
    assert planned(rtctl, *paths) == [planned(rtctl, path)[0] | {"number": n} for n, path in enumerate(paths, 1)]


@pytest.mark.parametrize("shares", [(1, 1 / 4, 1 / 16), (0, 1 / 4, 1)])
def test_a_fading_lamp_fades_under_a_tone_operator(rtctl, tmp_path, shares):
    for number, share in enumerate(shares, 1):
        scene = scenes.spheres(f"f{number}.png", 48, 32)
        scene["Scene"]["BackgroundColor"] = f"{40 * share} " * 3
        lamp = {"_id": "1", "Position": "3 6 5", "Intensity": f"{9000 * share} " * 3}
        scene["Scene"]["Lights"] = {"PointLight": lamp}
        scenes.write(tmp_path / f"in/f{number}.json", scene)
    rtctl("render", "in", "--tonemap", "photographic", "-o", "all")
    means = [pixels(tmp_path / f"all/f{number}.png").mean() for number in (1, 2, 3)]
    dark, middle, bright = (mean for _, mean in sorted(zip(shares, means)))
    assert 1.3 * dark < middle < bright / 1.3 and 80 < bright < 180
    rtctl("render", "in", "--tonemap", "photographic", "-o", "one", "--frames", 2)
    assert programs.read_images(tmp_path / "one").items() < programs.read_images(tmp_path / "all").items()


@pytest.mark.parametrize("size", ["192x64", "96x160"])
def test_another_aspect_shows_more_and_stretches_nothing(rtctl, scene, tmp_path, size):
    rtctl("render", scene, "-o", "own.png")
    assert "warning" not in rtctl("render", scene, "--resolution", size, "-o", "other.png").stderr
    other = pixels(tmp_path / "other.png")
    top, left = (other.shape[0] - 64) // 2, (other.shape[1] - 96) // 2
    assert np.abs(other[top:top + 64, left:left + 96] - pixels(tmp_path / "own.png")).mean() < 0.5


@pytest.mark.parametrize("eye, up, axis", [("0 4 6", "0 0.87 -0.48", 1), ("5 -5 4", "-0.3 0.3 0.9", 2),
                                           ("0 2 6", "0.3 1 0", 1)])
def test_an_orbit_under_a_tilted_camera_stays_level(rtctl, tmp_path, eye, up, axis):
    scene = scenes.spheres(eye=eye)
    scene["Scene"]["Cameras"]["Camera"]["Up"] = up
    frames = planned(rtctl, scenes.write(tmp_path / "tilted.json", scene), "--orbit", 4)
    assert np.ptp([frame["position"][axis] for frame in frames]) < 1e-4
    assert np.ptp([frame["position"][0] for frame in frames]) > 5


def test_a_survey_far_from_zero_is_aimed_at_in_its_own_coordinates(rtctl, tmp_path):
    for name, lift in (("near", 0), ("far", 5_000_000.25)):
        flags = ("--look-from", f"0,{lift + 2.125},6", "--look-at", f"0,{lift + 0.5},0", *SMALL)
        path = write_pyramid(tmp_path / f"{name}.obj", lift)
        assert planned(rtctl, path, *flags)[0]["position"] == [0, lift + 2.125, 6]
        rtctl("render", path, *flags)
    assert np.abs(pixels(tmp_path / "near.png") - pixels(tmp_path / "far.png")).mean() < 2


STRAYS = {
    "metadata.json": '{"name": "Scene", "exporter": {"Scene": {"units": "m"}}}', "list.JSON": "[1, 2]",
    "log.json": '{"a": 1}\n{"a": 2}\n', "count.json": "12", "p_1.json": '{"scene": {"frame": 1}}',
    "licence.xml": '<?xml version="1.0"?><licence>CC0</licence>'}


@pytest.mark.parametrize("kind", ["models", "scenes"])
def test_files_of_other_kinds_in_a_folder_are_passed_over(rtctl, tmp_path, kind):
    for number in (1, 2):
        write_pyramid(tmp_path / f"in/p_{number}.obj")
        if kind == "scenes":
            scenes.write(tmp_path / f"in/s{number}.json", {"About": "x" * 70000} | scenes.spheres(f"s{number}.png"))
    clean = planned(rtctl, "in")
    for name, text in STRAYS.items():
        (tmp_path / "in" / name).write_text(text)
    assert planned(rtctl, "in") == clean and len(clean) == 2
    assert "and 5 more, which are no scenes" in rtctl("check", "in", "--no-estimate").stderr
    assert "is not a scene" in rtctl("check", "in/metadata.json", status=1).stderr


@pytest.mark.parametrize("name, content", [
    ("s2.json", b""), ("s2.json", b'{"Scen": {}}'), ("other.json", b'{"About": 1, "Scene": {"Cam'),
    ("other.json", b""), ("other.json", b'{"Sce'), ("other.json", b'{"scene": {"objects": {}}}'),
    ("other.json", '{"Scene": {}}'.encode("utf-16")), ("other.xml", b"<!--" + b" " * 999 + b"--><Scene><Cam")])
def test_a_damaged_scene_in_a_folder_is_not_taken_for_a_stray_file(rtctl, tmp_path, name, content):
    scenes.write_spheres(tmp_path / "in/s1.json")
    (tmp_path / "in" / name).write_bytes(content)
    assert rtctl("check", "in", status=1).stderr.startswith(f"rtctl: in/{name}: ")
