"""deploy/quickstart, on programs that are already built."""

import signal
import subprocess

import pytest

from main_job import SMALL
from support import scenes
from support.processes import Process
from support.programs import BUILD, ROOT, environment, read_images

QUICKSTART = ROOT / "deploy/quickstart"


@pytest.fixture
def env(tmp_path):
    """Its scratch folder lands in tmp/, and the developer's own farm must not be used."""
    (tmp_path / "tmp").mkdir()
    return {"RTFARM_BUILD": BUILD, "TMPDIR": tmp_path / "tmp", "RTFARM_MASTER": "127.0.0.1:1"}


@pytest.fixture
def quickstart(tmp_path, env):
    return lambda *arguments: subprocess.run([QUICKSTART, *arguments], cwd=tmp_path, env=environment(env),
                                             capture_output=True, text=True)


def assert_nothing_is_left(tmp_path):
    assert not list((tmp_path / "tmp").iterdir())
    assert subprocess.run(["pgrep", "-af", f"{tmp_path}/tmp/"], capture_output=True, text=True).stdout == ""


def test_the_default_scene_lands_in_out(quickstart, rtctl, tmp_path):
    result = quickstart(*SMALL)
    assert result.returncode == 0, result.stderr
    rtctl("render", ROOT / "scenes/quickstart.json", "-o", "alone", *SMALL)
    assert read_images(tmp_path / "out") == read_images(tmp_path / "alone")
    assert "out/quickstart.png" in result.stderr + result.stdout
    assert_nothing_is_left(tmp_path)


def test_a_scene_is_found_from_the_working_folder(quickstart, tmp_path):
    scenes.write_spheres(tmp_path / "my scenes/été.json")
    assert quickstart("my scenes/été.json").returncode == 0
    assert list(read_images(tmp_path / "out")) == ["été.png"]


@pytest.mark.parametrize("name", ["broken.json", "missing.json"])
def test_a_bad_scene_is_named(quickstart, tmp_path, name):
    (tmp_path / "broken.json").write_text('{"Scene": ')
    result = quickstart(name)
    assert result.returncode == 1 and name in result.stderr
    assert_nothing_is_left(tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "kill"])
def test_an_interruption_stops_the_farm(tmp_path, env, number):
    endless = scenes.write_spheres(tmp_path / "endless.json", width=2000, height=2000, samples=60000)
    process = Process([QUICKSTART, endless], tmp_path / "log", env, cwd=tmp_path)
    try:
        process.wait_for_log("%")
        (process.signal_group if number == signal.SIGINT else process.popen.send_signal)(number)
        assert process.wait() != 0
        assert_nothing_is_left(tmp_path)
    finally:
        process.kill()
