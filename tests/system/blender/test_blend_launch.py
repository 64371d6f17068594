"""How rtctl starts Blender and takes its answer, with a shell script in Blender's place."""

import json
import shlex
import signal
import subprocess

import pytest

from support import programs
from support.waiting import wait_until


@pytest.fixture
def stand_in(tmp_path):
    """stand_in(script) gives the environment. The script has the export's folder in $folder."""
    (tmp_path / "shot.blend").write_bytes(b"BLENDER-v304")
    (tmp_path / "tmp").mkdir()

    def make(script):
        path = tmp_path / "blender"
        path.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >arguments\nfolder=$9\n{script}\n')
        path.chmod(0o755)
        return {"RTFARM_BLENDER": path, "TMPDIR": tmp_path / "tmp"}
    yield make
    wait_until(lambda: not list((tmp_path / "tmp").iterdir()), "the temporary folder to go")


def test_the_flags_about_time_go_to_blender_and_scripts_are_off(stand_in, scene, rtctl, tmp_path):
    report = json.dumps({"frames": [{"number": 1012, "scene": "a.json"}], "inputs": []})
    env = stand_in(f'cp {scene.name} "$folder/a.json"; echo {shlex.quote(report)} >"$folder/export.report"')
    rtctl("render", "shot.blend", "--frames", "1012", "--shutter", "0.5", "--resolution", "8x6", env=env)
    assert {"--disable-autoexec", "--factory-startup", "--saved-by=304", "--frames=1012", "--shutter=0.5",
            "--picture-side=8"} <= set((tmp_path / "arguments").read_text().split())
    assert (tmp_path / "spheres.png").exists()


@pytest.mark.parametrize("script, part", [
    ("echo reading; echo No module named numpy >&2", "did not export it, and printed: reading / No module named numpy"),
    ("echo baking; kill -SEGV $$", "crashed (Segmentation fault) after printing: baking"),
    ('echo \'{"error": "it has no camera"}\' >"$folder/export.report"', "shot.blend: it has no camera"),
    ('echo \'{"fra\' >"$folder/export.report"', "names no frame")])
def test_a_failure_names_its_cause(stand_in, rtctl, script, part):
    assert part in rtctl("check", "shot.blend", env=stand_in(script), status=1).stderr


def test_a_missing_blender_is_explained(stand_in, rtctl):
    assert "Blender, which is not on PATH" in rtctl("check", "shot.blend", status=1,
                                                    env={"PATH": "/nowhere", "RTFARM_BLENDER": ""}).stderr
    assert "RTFARM_BLENDER names /nowhere" in rtctl("check", "shot.blend", status=1,
                                                    env={"RTFARM_BLENDER": "/nowhere"}).stderr


@pytest.mark.parametrize("content, part", [(b"", "is empty"), (b"version https://git-lfs", "is not a .blend file"),
                                           (b"\x28\xb5\x2f\xfd", "is not a .blend file")])
def test_what_is_no_blend_file_never_reaches_blender(stand_in, rtctl, tmp_path, content, part):
    (tmp_path / "odd.BLEND").write_bytes(content)
    assert f"odd.BLEND: {part}" in rtctl("check", "odd.BLEND", env=stand_in("true"), status=1).stderr
    assert not (tmp_path / "arguments").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_blender_and_its_files_go_when_rtctl_does(stand_in, tmp_path, ending):
    env = stand_in('touch "$folder/part" started; exec sleep 600')
    with subprocess.Popen([programs.program("rtctl"), "check", "shot.blend"], cwd=tmp_path,
                          env=programs.environment(env)) as rtctl:
        wait_until((tmp_path / "started").exists, "Blender to start")
        assert list((tmp_path / "tmp").iterdir())
        rtctl.send_signal(ending)
