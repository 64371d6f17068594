"""A draft never takes the place of a finished file."""

import pytest

from cli_helpers import names, pixels
from support import programs, scenes


@pytest.mark.parametrize("flags, drafts", [
    (("-o", "out"), ["spheres_draft.png"]),
    (("-o", "out", "--skip-existing", "--format", "exr"), ["spheres_draft.exr"]),
    (("-o", "out", "--orbit", 2, "--video", "a.mp4"),
     ["a_draft.mp4", "spheres_draft_0001.png", "spheres_draft_0002.png"]),
    (("-o", "out/hero.png", "--aov", "normal"), ["hero_draft.png", "hero_draft_normal.exr"])])
def test_the_same_command_with_draft_writes_beside_the_finished_files(rtctl, scene, tmp_path, flags, drafts):
    rtctl("render", scene, *flags)
    finished = programs.read_images(tmp_path / "out")
    for _ in range(2):
        rtctl("render", scene, *flags, "--draft")
    assert names(tmp_path / "out") == sorted([*finished, *drafts])
    assert finished.items() <= programs.read_images(tmp_path / "out").items()


def test_only_a_name_that_the_user_typed_may_say_draft_already(rtctl, tmp_path):
    scene = scenes.write_spheres(tmp_path / "last_draft.json")
    rtctl("render", scene, "--draft", "-o", "out")
    rtctl("render", scene, "--draft", "-o", "out/Draft.png")
    rtctl("render", scene, "--draft", "-o", "out/updraft.png")
    assert names(tmp_path / "out") == ["Draft.png", "last_draft_draft.png", "updraft_draft.png"]


def test_wait_and_fetch_know_a_draft_job_even_after_a_restart(farm, scene, tmp_path):
    farm.start()
    out = tmp_path / "out"
    farm.rtctl("submit", scene, "--wait", "-o", out, "--video", "a.mp4")
    farm.rtctl("fetch", 1, "-o", out / "hero.png")
    finished = programs.read_images(out)
    farm.wait_for_state(farm.submit(scene, "--draft"), "done")
    farm.master.stop()
    farm.start_master()
    assert [farm.job(job)["draft"] for job in "12"] == [False, True]
    farm.rtctl("wait", 2, "-o", out, "--video", "a.mp4")
    farm.rtctl("fetch", 2, "-o", out / "hero.png")
    assert names(out) == sorted([*finished, "a_draft.mp4", "hero_draft.png", "spheres_draft.png"])
    assert finished.items() <= programs.read_images(out).items()
    assert pixels(out / "hero_draft.png").shape[:2] == (32, 48)
