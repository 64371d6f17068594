"""Which frames an animated file makes, when each is, and that nothing but the animation changes between them."""

import json
import re

import msgpack
import numpy as np
import pytest

from cli_helpers import Gltf, names, pixels
from support import programs, scenes
from support.relay import Kind

SMALL = ("--resolution", "32x24", "--samples", 1)
CRADLE = programs.ROOT / "scenes/assets/cradle.glb"


def hopper(camera=False):
    """A square. "Hop" takes it far up and down within one key; "Slide" carries it, or the camera, along x."""
    gltf = Gltf()
    node = gltf.place(mesh=gltf.quad(gltf.material((1, 0, 0), doubleSided=True)))
    gltf.clip("Hop", [0, 0.49, 0.5, 0.51, 1], {(node, "translation"): [(0, y, 0) for y in (0, 0, 6, -3, 0)]})
    slider, z = (gltf.camera(0.8, 4 / 3, translation=[0, 0, 9]), 9) if camera else (node, 0)
    gltf.clip("Slide", [0, 2], {(slider, "translation"): [(0, 0, z), (4, 0, z)]})
    return gltf


@pytest.fixture
def model(tmp_path):
    return hopper().write(tmp_path / "hop.glb")


@pytest.fixture
def frames(rtctl):
    return lambda *flags: json.loads(rtctl("check", *flags, "--json", "--no-estimate").stdout)["frames"]


def cut_scene(**keys):
    """The spheres, one of which rises for a second, with a camera for each set of keys."""
    scene = scenes.spheres("cut.png", 32, 24)
    root = scene["Scene"]
    root["Animation"] = {"Node": {"_id": "n"}, "Clip": {"_name": "Rise", "Track": {
        "Node": "n", "Property": "Translation", "Times": "0 1", "Values": "0 0 0  0 1 0"}}}
    root["Objects"]["Sphere"][0]["Node"] = "n"
    root["Cameras"]["Camera"] = [{**root["Cameras"]["Camera"], "_id": name, **own} for name, own in keys.items()]
    return scene


@pytest.mark.parametrize("flags, times", [
    (("--animate", "--fps", 4), {1: 0, 2: 0.25, 3: 0.5, 4: 0.75, 5: 1}),
    (("--frames", "13,24-"), {13: 0.5, 24: 23 / 24, 25: 1}),
    (("--frames", "3-90", "--clip", "Slide", "--fps", "3/2"), {3: 4 / 3, 4: 2}),
    (("--loop", "--fps", 2), {1: 0, 2: 0.5}),
    (("--loop", "--fps", 2, "--frames", "2-5"), {2: 0.5, 3: 0, 4: 0.5, 5: 0}),
    (("--orbit", 3, "--animate", "--fps", 10), {1: 0, 2: 0.1, 3: 0.2}),
    (("--orbit", 3, "--frames", 2), {2: None}),
    (("--video", "a.mp4", "--fps", 1), {1: 0, 2: 1})])
def test_frames_have_their_numbers_and_times(frames, model, flags, times):
    made = frames(model, *flags)
    assert {frame["number"]: frame.get("time_s") for frame in made} == pytest.approx(times)
    assert [frame["images"] for frame in made] == [[f"hop_{number:04}.png"] for number in times]


def test_a_still_of_an_animated_file_says_how_to_animate_it_and_check_lists_the_clips(rtctl, model, tmp_path):
    said = rtctl("render", model, *SMALL, "-o", "out", "--strict").stderr
    assert "--animate" in said and '"Slide" (2 s)' in said and names(tmp_path / "out") == ["hop.png"]
    assert "--animate" not in rtctl("render", model, *SMALL, "--time", 1).stderr
    page = rtctl("check", model, *SMALL).stdout
    assert re.search(r"clips +1: Hop, 1 s \(plays by default\)\n +2: Slide, 2 s\n", page)


@pytest.mark.parametrize("flags, status, cause", [
    (("--clip", "Jump"), 1, '"Hop" (1 s)'), (("--frames", 26), 1, "only 25 frames"),
    (("--time", 1, "--animate"), 2, "--time"), (("--time", -1), 2, "--time"), (("--fps", "1/0"), 2, "--fps"),
    (("--loop", "--frames", "1-99999999"), 1, "limit")])
def test_mistakes_about_time_name_their_cause(rtctl, model, flags, status, cause):
    assert cause in rtctl("render", model, *flags, status=status).stderr


def test_a_still_cannot_be_animated(rtctl, scene):
    assert "no animation" in rtctl("render", scene, "--animate", status=1).stderr


@pytest.mark.parametrize("flags", [(), ("--tonemap", "aces"), ("--shutter", 0.5)])
def test_a_frame_has_the_same_bytes_alone_in_a_range_and_by_its_time(farm, model, flags):
    flags = (model, "--clip", "Slide", "--fps", 2, *SMALL, *flags)
    every = farm.render_alone(*flags, "--animate")
    assert len({pixels(farm.folder / "out1" / name).tobytes() for name in every}) == 5
    assert farm.render_alone(*flags, "--frames", 4) == {"hop_0004.png": every["hop_0004.png"]}
    assert farm.render_alone(*flags, "--time", 1.5) == {"hop.png": every["hop_0004.png"]}


def test_the_automatic_camera_and_floor_hold_the_whole_clip_and_stay_still(rtctl, frames, model, tmp_path):
    assert len({str(frame["position"] + frame["gaze"]) for frame in frames(model, "--animate")}) == 1
    for time in (0, 0.5, 0.51):
        rtctl("render", model, "--time", time, "--resolution", "64x48", "--samples", 4, "-o", "a.png")
        picture = pixels(tmp_path / "a.png")
        red = picture[..., 0] > 2 * picture[..., 2] + 20
        assert red.sum() > 20 and red.sum() == red[1:-1, 1:-1].sum(), time


def test_a_tone_operator_exposes_all_of_a_clip_alike(rtctl, tmp_path):
    scene = cut_scene(only={})
    scene["Scene"]["Animation"]["Clip"]["Track"]["Values"] = "0 0 0  2 0.4 4"
    rtctl("render", scenes.write(tmp_path / "a.json", scene), "--animate", "--fps", 1, "--tonemap", "photographic")
    first, last = (pixels(tmp_path / f"cut_000{number}.png") for number in (1, 2))
    assert np.array_equal(first[0, 0], last[0, 0]) and np.abs(first - last).mean() > 5


def test_a_moving_camera_follows_its_node_until_a_flag_takes_it_off(frames, tmp_path):
    flags = (hopper(camera=True).write(tmp_path / "a.glb"), "--clip", "Slide", "--animate", "--fps", 1)
    assert [frame["position"] for frame in frames(*flags)] == [[0, 0, 9], [2, 0, 9], [4, 0, 9]]
    assert len({str(frame["position"] + frame["gaze"]) for frame in frames(*flags, "--look-from", "1,2,3")}) == 1
    assert frames(*flags, "--look-at", "4,0,0")[2]["gaze"] == [0, 0, -1]


def test_the_shutter_blurs_an_orbit_over_its_share_of_a_step(rtctl, scene, tmp_path):
    def frame(count, number, *flags):
        rtctl("render", scene, "--orbit", count, "--frames", number, "--resolution", "32x24", "--samples", 32,
              "-o", "a.png", *flags)
        return pixels(tmp_path / "a.png")

    blurred, passed = frame(8, 1, "--shutter", 0.5), np.mean([frame(128, number) for number in range(1, 10)], axis=0)
    assert np.abs(blurred - passed).mean() < np.abs(blurred - frame(8, 1)).mean() / 2


def test_the_shutter_of_an_orbit_neither_starts_a_clip_nor_blurs_a_frozen_pose(rtctl, tmp_path):
    def picture(node, *flags):
        scene = cut_scene(only={})
        if node:
            scene["Scene"]["Animation"] = {"Node": {"_id": "n", "Translation": node}}
        else:
            scene["Scene"]["Animation"]["Clip"]["Track"]["Values"] = "0 0.5 0  0 40 0"
        rtctl("render", scenes.write(tmp_path / "a.json", scene), "--orbit", 8, "--frames", 2, "--shutter", 0.5,
              "--samples", 8, "-o", "a.png", *flags)
        return pixels(tmp_path / "a.png")

    stored, lifted = picture("0 0 0"), picture("0 0.5 0")
    assert (stored != lifted).any()
    assert (picture(None) == stored).all()
    assert (picture(None, "--time", 0) == lifted).all() and (picture(None, "--clip", "Rise") == lifted).all()
    assert (picture(None, "--animate", "--fps", 1000) != lifted).any()


def test_a_scene_names_its_frames_rate_and_cuts_and_convert_keeps_them(rtctl, frames, tmp_path):
    scene = cut_scene(near={"Frames": "1001 1002", "FrameAtZero": "1001"},
                      far={"Frames": "1003 1003", "FrameAtZero": "1001", "Position": "0 2 12"})
    scene["Scene"]["FrameRate"] = "4"
    path = scenes.write(tmp_path / "a.json", scene)
    rtctl("convert", path, "-o", "b.json")
    for file in ("a.json", "b.json"):
        assert [(frame["camera"], frame["time_s"], *frame["images"]) for frame in frames(file)] == [
            ("near", 0, "cut_1001.png"), ("near", 0.25, "cut_1002.png"), ("far", 0.5, "cut_1003.png")]
    picked = frames(path, "--frames", 1003) + frames(path, "--time", 0.3)
    assert [frame["camera"] for frame in picked] == ["far", "near"]
    assert "1001 to 1003" in rtctl("check", path, "--frames", 1, status=1).stderr


def test_a_cameras_own_time_is_the_flags(farm, tmp_path):
    keyed = scenes.write(tmp_path / "a.json", cut_scene(only={"Time": "0.5", "Clip": "Rise", "ShutterTime": "0.25"}))
    plain = scenes.write(tmp_path / "b.json", cut_scene(only={}))
    flagged = farm.render_alone(plain, "--time", 0.5, "--clip", "Rise", "--fps", 2, "--shutter", 0.5)
    assert farm.render_alone(keyed) == flagged != farm.render_alone(plain)


def test_240_frames_send_the_scene_of_two_and_a_small_camera_each(farm, relay):
    sent = []
    for count in (240, 2):
        before = len(relay.upward.messages)
        job = farm.submit(CRADLE, "--loop", "--frames", f"1-{count}", "--master", relay.address)
        sent.append(sum(len(message[1]) for message in relay.upward.messages[before:] if message[0] == Kind.CHUNK))
        farm.rtctl("cancel", job)
        farm.rtctl("rm", job)
    assert sent[0] == sent[1] > CRADLE.stat().st_size / 2
    assert max(len(msgpack.packb(frame)) for frame in relay.upward.of_kind(Kind.FRAME)) < 400


@pytest.mark.parametrize("flags", [("--animate",), ("--clip", "Slide")])
def test_convert_fits_the_stage_to_a_clip(rtctl, model, scene, tmp_path, flags):
    assert "--animate" in rtctl("convert", model, "-o", "still.json").stderr
    rtctl("convert", model, *flags)
    for file, image in ((model, "a.png"), ("hop.json", "b.png"), ("still.json", "c.png")):
        rtctl("render", file, *flags, "--frames", 13, *SMALL, "-o", image)
    wanted, fitted, still = (pixels(tmp_path / f"{name}.png") for name in "abc")
    assert (wanted == fitted).all() and (wanted != still).any()
    assert "are for models" in rtctl("convert", scene, *flags, "-o", "b.json", status=1).stderr
