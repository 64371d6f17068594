"""--video, and what scripts are told by submit, wait and fetch."""

import json
import os
import resource
import subprocess

import numpy as np
import pytest

from cli_helpers import names
from support import scenes

COLORS = {8: (200, 30, 30), 9: (30, 200, 30), 10: (30, 30, 200)}


@pytest.fixture
def shots(tmp_path):
    """Plain frames of odd sides, whose names sort wrongly as text and mean something to ffmpeg."""
    for number, color in COLORS.items():
        scene = scenes.spheres(f"-%d 'a:{number}.png", 33, 17)
        scene["Scene"].update(BackgroundColor="%d %d %d" % color, Objects={})
        scenes.write(tmp_path / f"shots/{number}.json", scene)
    return tmp_path / "shots"


def stream_of(path):
    command = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", f"file:{path}"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["streams"][0]


def frames_of(path):
    """As a player that assumes BT.709 shows them. Only libvpx decodes a WebM's alpha."""
    stream = stream_of(path)
    command = ["ffmpeg", "-v", "error", *(["-c:v", "libvpx-vp9"] if path.suffix == ".webm" else []),
               "-i", f"file:{path}", "-vf", "scale=in_color_matrix=bt709:flags=accurate_rnd+full_chroma_int",
               "-pix_fmt", "rgba", "-f", "rawvideo", "-"]
    raw = subprocess.run(command, capture_output=True, check=True).stdout
    return np.frombuffer(raw, np.uint8).reshape(-1, stream["height"], stream["width"], 4).astype(int)


def assert_shows_the_shots(path, rate):
    assert np.abs(frames_of(path)[..., :3] - np.array(list(COLORS.values()))[:, None, None]).max() <= 3
    stream = stream_of(path)
    assert {stream[f"color_{key}"] for key in ("space", "transfer", "primaries")} == {"bt709"}
    assert (stream["width"], stream["height"], stream["r_frame_rate"]) == (34, 18, rate)


@pytest.mark.parametrize("name, flags, rate", [
    ("pipe:%d $x.MP4", ("--fps", 29.97), "30000/1001"), ("-a.webm", (), "24/1"),
    ("a.mp4", ("--bit-depth", 16), "24/1")])
def test_a_video_has_the_frames_in_order_and_in_their_colours(rtctl, shots, tmp_path, name, flags, rate):
    rtctl("render", shots, "--frames", 9, "-o", "out", *flags)
    rtctl("render", shots, "--skip-existing", f"--video={name}", "-o", "out", *flags)
    assert_shows_the_shots(tmp_path / "out" / name, rate)
    assert len(names(tmp_path / "out")) == 4


@pytest.mark.parametrize("kind", ["png", "exr"])
def test_webm_keeps_alpha_and_mp4_shows_white_through_it(rtctl, scene, tmp_path, kind):
    linear = json.loads(scene.read_text())
    linear["Scene"]["Cameras"]["Camera"]["Tonemap"] = {"TMO": "Linear", "Gamma": "sRGB"}
    scenes.write(scene, linear)
    for name in ("a.webm", "a.mp4"):
        rtctl("render", scene, "--transparent", "--format", kind, "--exposure", -8, "--video", name)
    webm, mp4 = (frames_of(tmp_path / name)[0] for name in ("a.webm", "a.mp4"))
    assert webm[0, 0, 3] < 3 and webm[-1, 0, 3] > 252 and mp4[0, 0].min() > 250 > mp4[-1, 0, 0]
    assert [path.suffix for path in tmp_path.glob("*.[pe][nx][gr]")] == [f".{kind}"]


@pytest.mark.parametrize("flags", [("--format", "exr"), ("--format", "pfm"), ("--multilayer",)])
def test_a_video_of_float_frames_shows_the_scenes_own_picture(rtctl, shots, tmp_path, flags):
    rtctl("render", shots, "--video", "a.mp4", "-o", "out", *flags)
    assert_shows_the_shots(tmp_path / "out/a.mp4", "24/1")
    assert len(names(tmp_path / "out")) == len(COLORS) + 1 and not list(tmp_path.glob("out/*.png"))


# Each turns red into blue, and is large enough to travel in several pieces.
SWAP = "LUT_3D_SIZE 33\n" + "".join(f"{b / 32} {g / 32} {r / 32}\n" for b, g, r in np.ndindex(33, 33, 33))
LOOKS = {
    "255 is white": ("png", {}),
    "a gamma": ("png", {"Tonemap": {"TMO": "Linear", "Gamma": "1.4", "Exposure": "-8"}}),
    "a look": ("png", {"Tonemap": {"TMO": "AgX", "Look": "swap.cube", "Exposure": "-8"}}),
    "a picture beside floats": ("exr", {"Exposure": "3", "Tonemap": {"TMO": "LUT", "File": "swap.cube",
                                                                     "Exposure": "-8"}}),
    "a measured fade": ("exr", {"Tonemap": {"TMO": "Photographic", "TMOOptions": "0.5 0"}})}


@pytest.mark.parametrize("look", LOOKS)
def test_a_video_of_a_job_of_float_frames_is_that_of_its_pictures(farm, rtctl, tmp_path, look):
    ending, keys = LOOKS[look]
    for number, share in enumerate((0.25, 1, 0.06)):
        scene = scenes.spheres(f"f{number}.{ending}", 32, 16)
        scene["Scene"].update(BackgroundColor=f"{200 * share} {90 * share} {30 * share}", Objects={})
        scene["Scene"]["Cameras"]["Camera"].update(keys)
        scenes.write(tmp_path / f"in/f{number}.json", scene)
    (tmp_path / "in/swap.cube").write_text(SWAP)
    rtctl("render", "in", "--video", "a.mp4", "-o", "pictures")
    expected = frames_of(tmp_path / "pictures/a.mp4")
    assert expected[1].mean() > expected[0].mean() + 9 > expected[2].mean() + 18
    rtctl("render", "in", "--format", "exr", "--video", "a.mp4", "-o", "render")
    farm.start()
    job = farm.submit(tmp_path / "in", "--format", "exr")
    for command in ("wait", "fetch"):
        farm.rtctl(command, job, "--video", "a.mp4", "-o", tmp_path / command)
    for folder in ("render", "wait", "fetch"):
        assert names(tmp_path / folder) == ["a.mp4", "f0.exr", "f1.exr", "f2.exr"]
        assert np.abs(frames_of(tmp_path / folder / "a.mp4") - expected).max() <= 3


def test_what_would_stop_a_video_is_said_before_any_work(farm, rtctl, shots, tmp_path):
    farm.start(workers=0)
    for run, command in ((rtctl, ("render",)), (farm.rtctl, ("submit", "--wait"))):
        result = run(*command, shots, "--video", "a.mp4", "-o", tmp_path / "out", env={"PATH": "/none"}, status=1)
        assert "install" in result.stderr and not result.stdout and not (tmp_path / "out").exists()
    assert ".webm" in rtctl("render", shots, "--video", "a.avi", status=2).stderr
    assert "--wait" in farm.rtctl("submit", shots, "--video", "a.mp4", status=2).stderr
    (tmp_path / "link.mp4").symlink_to(shots / "8.json")
    assert "input" in rtctl("render", shots, "--video", "link.mp4", status=1).stderr
    scenes.write_spheres(shots / "11.json")
    assert "one size" in rtctl("render", shots, "--video", "a.mp4", status=1).stderr
    assert not list(tmp_path.glob("*.png"))


def test_a_failing_ffmpeg_leaves_the_frames_and_the_earlier_video(rtctl, shots, tmp_path):
    fake = tmp_path / "bin/ffmpeg"
    fake.parent.mkdir()
    fake.write_text('#!/bin/sh\necho half\ncase "$*" in *34x18*) exit 3;; esac\n')
    fake.chmod(0o755)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.mp4").write_text("earlier")
    result = rtctl("render", shots, "--video", "a.mp4", "-o", "out", status=1,
                   env={"PATH": f"{fake.parent}:{os.environ['PATH']}"})
    assert "status 3" in result.stderr and (tmp_path / "out/a.mp4").read_text() == "earlier"
    assert len(names(tmp_path / "out")) == 4


def test_submit_wait_and_fetch_make_the_video_and_list_their_files(farm, shots, tmp_path):
    farm.start(workers=1)
    commands = [(("submit", shots, "--wait", "--fps", 30), "30/1"), (("wait", 1), "30/1"),
                (("fetch", 1, "--fps", 5), "5/1")]
    for command, rate in commands:
        out = tmp_path / command[0]
        job = json.loads(farm.rtctl(*command, "--video", "a.mp4", "-o", out, "--json").stdout)
        assert (job["id"], job["state"], job["video"]) == (1, "done", str(out / "a.mp4"))
        assert sorted(job["files"]) == sorted(map(str, out.iterdir())) and len(job["files"]) == 4
        assert_shows_the_shots(out / "a.mp4", rate)
    assert len(json.loads(farm.rtctl("fetch", 1, "-o", out, "--json").stdout)["files"]) == 3
    again = farm.rtctl("submit", shots, "--skip-existing", "--wait", "--video", "b.mp4", "-o", out, "--json")
    assert json.loads(again.stdout) == {"id": None, "files": [str(out / "b.mp4")], "video": str(out / "b.mp4")}


def test_wait_gives_up_in_time_and_the_job_goes_on(farm, shots, tmp_path):
    master = farm.start_master()
    job = json.loads(farm.rtctl("submit", shots, "--json").stdout)
    assert (job["id"], job["files"]) == (1, [])
    late = farm.rtctl("wait", 1, "--timeout", 0.1, "--json", "--video", "a.mp4", "-o", tmp_path / "out", status=124)
    assert "timed out" in late.stderr and json.loads(late.stdout)["state"] == job["state"]
    farm.rtctl("fetch", 1, "--video", "a.mp4", "--partial", "-o", tmp_path / "part", status=1)
    assert not list(tmp_path.glob("*/*.mp4"))
    farm.start_worker()
    farm.wait_for_state("1", "done")
    farm.rtctl("wait", 1, "--timeout", 0, "-o", tmp_path / "out")
    assert len(names(tmp_path / "out")) == 3
    master.kill()
    assert "no word" in farm.rtctl("wait", 1, "--timeout", 0.1, status=124).stderr


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_a_video_whose_end_cannot_be_written_is_a_failure_and_spares_the_old_one(rtctl, shots, tmp_path, name):
    rtctl("render", shots, "--video", name)
    whole = (tmp_path / name).read_bytes()
    limit = (len(whole) - 1,) * 2
    result = rtctl("render", shots, "--skip-existing", "--video", name, status=1,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert "was not made" in result.stderr and (tmp_path / name).read_bytes() == whole
