"""What is missing is an error, what is doubtful is a warning that stays with the job, and an id keeps its meaning."""

import json
import shutil

import pytest
from PIL import Image

from cli_helpers import TRIANGLE, names
from support import scenes

COMMANDS = [("render", "--resolution", "8x8"), ("check", "--no-estimate"), ("convert",)]


@pytest.fixture
def doubtful(tmp_path):
    scene = scenes.spheres()
    scene["Scene"]["Cameras"]["Camera"]["Sharpness"] = "3"
    return scenes.write(tmp_path / "doubtful.json", scene)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_missing_texture_is_an_error_that_allow_missing_lifts(rtctl, tmp_path, command):
    (tmp_path / "part.obj").write_text("mtllib part.mtl\nusemtl wood\nvt 0 0\n" + TRIANGLE.replace(
        "f 1 2 3", "f 1/1 2/1 3/1"))
    (tmp_path / "part.mtl").write_text("newmtl wood\nmap_Kd oak.png\n")
    message = rtctl(*command, "part.obj", "-o", "out", status=1).stderr
    assert "oak.png" in message and "--allow-missing" in message and not (tmp_path / "out").exists()
    assert "oak.png" in rtctl(*command, "part.obj", "-o", "out", "--allow-missing").stderr
    Image.new("RGB", (1, 1)).save(tmp_path / "oak.png")
    assert "warning" not in rtctl(*command, "part.obj", "-o", "again", "--strict").stderr


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_strict_stops_at_a_warning_before_anything_is_written(rtctl, doubtful, tmp_path, command):
    message = rtctl(*command, doubtful, "-o", "out", "--strict", status=1).stderr
    assert "Sharpness" in message and "--strict" in message and names(tmp_path) == [doubtful.name]


def test_the_readers_warnings_and_our_own_stay_with_the_job(farm, rtctl, doubtful):
    flags = (doubtful, "--integrator", "path")
    warnings = json.loads(rtctl("check", *flags, "--json", "--no-estimate").stdout)["warnings"]
    assert len(warnings) == 2 and "Sharpness" in warnings[0] and "1 sample" in warnings[1]
    assert not farm.start().rtctl("submit", *flags, "--strict", status=1).stdout
    assert farm.submit(*flags) == "1" and "with 2 warnings" in farm.rtctl("wait", 1).stderr
    assert farm.job("1")["warnings"] == warnings
    for command in ("status", "logs"):
        assert all(warning in farm.rtctl(command, 1).stdout for warning in warnings)


@pytest.mark.parametrize("words", [("logs", "--follow"), ("status", "--watch"), ("wait",)], ids=lambda words: words[0])
def test_a_command_notices_that_the_state_folder_was_swapped(farm, scene, words):
    farm.start(workers=0).submit(scene, "--name", "ours")
    follower = farm.spawn_rtctl(*words, 1)
    follower.wait_for_log("ours|submitted|worker")
    follower.freeze()
    farm.master.stop()
    shutil.rmtree(farm.state)
    farm.start(workers=0).submit(scene, "--name", "stranger")
    follower.thaw()
    assert follower.wait() == 1 and "another job" in follower.log and "stranger" not in follower.log
