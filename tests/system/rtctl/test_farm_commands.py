"""The farm's commands as a user meets them, against real masters and workers."""

import json
import re
import signal
import socket

import pytest

from cli_helpers import names, on_terminal, pixels
from support import programs, scenes
from support.waiting import wait_until

ENDLESS = ("--resolution", "1536x1024", "--samples", 65536)


def listed(farm, *arguments):
    return json.loads(farm.rtctl(*arguments, "--json").stdout)


@pytest.fixture
def half_done(farm, tmp_path):
    """A paused job with one frame finished and another begun."""
    scenes.write_spheres(tmp_path / "shots/a.json")
    scenes.write_spheres(tmp_path / "shots/b.json", width=1536, height=1024, samples=512)
    job_id = farm.start().submit(tmp_path / "shots", "--tile", 16)
    wait_until(lambda: (images := farm.job(job_id)["images"])[0]["done"] and images[1]["progress"] > 0, "one frame")
    farm.rtctl("pause", job_id)
    return job_id


def test_submit_prints_the_id_alone_and_says_that_it_waits_for_a_worker(farm, scene):
    farm.start_master()
    result = farm.rtctl("submit", scene, "--name", "trailer", "--priority", "-3")
    assert result.stdout == "1\n" and "rtworker" in result.stderr and "rtctl wait 1" in result.stderr
    assert listed(farm, "status", 1) == farm.job(1)
    assert (farm.job(1)["name"], farm.job(1)["priority"]) == ("trailer", -3)
    assert "rtworker" in farm.rtctl("status", 1).stdout and farm.address in farm.rtctl("workers").stderr


def test_the_farm_gives_the_files_of_render_under_every_kind_of_flag(farm, scene):
    farm.make_key()
    flags = (scene, "--orbit", 3, "--frames", "2-", "--samples", 2, "--seed", 5, "--integrator", "path", "--tonemap",
             "aces", "--srgb", "--transparent", "--aov", "depth,normal", "--region", "8,8,70,50", "--fov", 30)
    assert farm.start().render(*flags) == farm.render_alone(*flags)


def test_a_bad_frame_queues_nothing(farm, scene, tmp_path):
    farm.start_master()
    (tmp_path / "z.json").write_text('{"Scene": ')
    result = farm.rtctl("submit", scene, tmp_path / "z.json", status=1)
    assert "z.json" in result.stderr and not result.stdout and listed(farm, "jobs") == []


def test_a_resubmit_sends_no_scene_and_replace_cancels_the_last_try(farm, scene):
    farm.start_master()
    first = farm.submit(scene, "--replace", "")
    assert " 0 B of scene sent" in farm.rtctl("submit", scene, "--look-from", "1,2,3", "--replace", first).stderr
    assert [job["state"] for job in listed(farm, "jobs")] == ["queued", "cancelled"]
    assert "cancelled" in farm.rtctl("wait", first, status=1).stderr


def test_skip_existing_with_nothing_left_makes_no_job(farm, scene, tmp_path):
    farm.start().rtctl("submit", scene, "--wait", cwd=tmp_path)
    result = farm.rtctl("submit", scene, "--wait", "--skip-existing", cwd=tmp_path)
    assert not result.stdout and "no job was made" in result.stderr and len(listed(farm, "jobs")) == 1


def test_jobs_are_steered_and_removed(farm, scene):
    farm.start_master()
    first, second = farm.submit(scene), farm.submit(scene)
    for command, state in (("pause", "paused"), ("resume", "queued"), ("cancel", "cancelled"), ("retry", "queued")):
        assert f"job {first} is {state}" in farm.rtctl(command, first).stderr
    assert listed(farm, "priority", second, "-7")["priority"] == -7
    farm.rtctl("rm", first, status=1)
    message = farm.rtctl("cancel", 99, first, "next", second, status=1).stderr
    assert "99" in message and "no job 'next'" in message
    assert len(listed(farm, "jobs", "--state", "cancelled,failed")) == 2
    assert [job["id"] for job in listed(farm, "jobs", "--limit", 1)] == [2]
    farm.rtctl("rm", first)
    assert listed(farm, "gc", "--older-than", "1d")["jobs_removed"] == 0
    assert "removed 1 job" in farm.rtctl("gc", "--older-than", 0).stderr and listed(farm, "jobs") == []


def test_reports_name_the_worker_in_text_and_json(farm, scene):
    job_id = farm.start().submit(scene)
    assert "done" in farm.rtctl("logs", job_id, "--follow").stdout
    assert re.search(r"^1 +done +100% +1/1 .* spheres$", farm.rtctl("jobs").stdout, re.MULTILINE)
    assert re.search(r"state +done.*spheres\.png +96x64 +yes", farm.rtctl("status", job_id, "--watch").stdout, re.S)
    assert re.search(r"workers +1 with 1 thread.*jobs +1 done", farm.rtctl("status").stdout, re.S)
    for command in (("workers",), ("stats", job_id), ("logs", job_id)):
        assert "w1" in farm.rtctl(*command).stdout and "w1" in json.dumps(listed(farm, *command))
    assert listed(farm, "stats", job_id)["rays"] > 96 * 64
    assert "w1 is drained" in farm.rtctl("drain", "w1").stderr and "w1 is idle" in farm.rtctl("undrain", "w1").stderr
    assert "w9" in farm.rtctl("drain", "w9", status=1).stderr


def test_status_lists_every_image_of_a_long_job(farm, scene):
    farm.start_master()
    job_id = farm.submit(scene, "--orbit", 2100)
    assert [image["frame"] for image in listed(farm, "status", job_id)["images"]] == list(range(2100))
    assert "and 2090 more" in farm.rtctl("status", job_id).stdout


def test_status_shows_where_the_work_is_within_one_screen(farm, scene, tmp_path):
    for number in range(1, 31):
        size = {"width": 8, "height": 8} if number <= 12 else {"width": 1536, "height": 1024, "samples": 65536}
        scenes.write_spheres(tmp_path / f"shots/f{number}.json", **size)
    job_id = farm.start().submit(tmp_path / "shots", "--tile", 16, "--priority", 1)
    wait_until(lambda: farm.job(job_id)["images_done"] == 12, "the small frames")
    for _ in range(17):
        farm.submit(scene, *ENDLESS)
    job, whole = farm.rtctl("status", job_id).stdout, farm.rtctl("status").stdout
    assert re.findall(r"^ *(\d+) +f\1\.png", job, re.MULTILINE) == [str(number) for number in range(11, 21)]
    assert re.search(r"^1 +running ", whole, re.MULTILINE) and "and 3 more" in whole
    assert job.count("\n") < 24 and whole.count("\n") < 24


def test_a_name_cannot_drive_the_terminal_and_no_color_is_obeyed(farm, scene):
    farm.start_master()
    farm.submit(scene, "--name", "a\033[2Jb\nc")
    assert "a?[2Jb?c" in farm.rtctl("jobs").stdout and "\033" not in farm.rtctl("status", 1).stdout
    assert "\033[1mID" in on_terminal("jobs", "--master", farm.address)
    assert "\033" not in on_terminal("jobs", env={"NO_COLOR": 1, "RTFARM_MASTER": farm.address})


def test_finished_frames_are_fetched_early_and_a_partial_one_is_named_as_such(farm, half_done, tmp_path):
    assert "1 of 2 images" in farm.rtctl("fetch", half_done, "-o", tmp_path / "out").stderr
    assert programs.read_images(tmp_path / "out") == farm.render_alone(tmp_path / "shots/a.json")
    assert "--partial" in farm.rtctl("fetch", half_done, "b.png", "-o", tmp_path / "out", status=1).stderr
    assert "no image 'c.png'" in farm.rtctl("fetch", half_done, "c.png", "-o", tmp_path / "out", status=1).stderr
    assert "1 image already in" in farm.rtctl("fetch", half_done, "--partial", "-o", tmp_path / "out").stderr
    assert names(tmp_path / "out") == ["a.png", "b.partial.png"]
    assert pixels(tmp_path / "out/b.partial.png").shape[:2] == (1024, 1536)
    assert pixels(tmp_path / "out/b.partial.png").any()


def test_fetch_refuses_an_image_that_was_damaged_on_the_master(farm, scene, tmp_path):
    image = farm.start().render(scene)["spheres.png"]
    stored = next(path for path in farm.state.rglob("*") if path.is_file() and path.read_bytes() == image)
    stored.write_bytes(image[:-1] + b"?")
    assert "damaged" in farm.rtctl("fetch", 1, "-o", tmp_path / "out", status=1).stderr
    assert names(tmp_path / "out") == []


def test_ctrl_c_leaves_the_job_running_and_says_how_to_get_back(farm, scene, tmp_path):
    waiting = farm.start().spawn_rtctl("submit", scene, *ENDLESS, "--wait", "-o", "my out", cwd=tmp_path)
    waiting.wait_for_log(r"(?m)^ +\d+% .*job 1 running")
    waiting.signal_group(signal.SIGINT)
    assert waiting.wait() == -signal.SIGINT
    assert f"rtctl wait 1 -o 'my out' --master {farm.address}\n" in waiting.log
    assert "\r" not in waiting.log and "\033" not in waiting.log and farm.job(1)["state"] == "running"


def test_a_watched_job_is_redrawn_in_place_until_it_ends(farm, scene):
    farm.start_master()
    job_id = farm.submit(scene)
    shown = on_terminal("status", job_id, "--watch", "--master", farm.address, at_first_percent=farm.start_worker)
    pages = shown.split("\033[H")[1:]
    assert "queued" in pages[0] and "done" in pages[-1] and shown.count("\033[2J") == 1


def test_a_terminal_gets_a_bar_that_fits(farm, scene):
    farm.start_master()
    job_id = farm.submit(scene)
    shown = on_terminal("wait", job_id, "--master", farm.address, columns=30, env={"NO_COLOR": 1},
                        at_first_percent=farm.start_worker)
    bars = re.findall(r"\r(\[[#-]+\] +\d+%[^\033]*)", shown)
    assert bars and all(len(bar) < 30 for bar in bars) and "job 1 done" in shown


def test_wait_outlasts_a_restart_of_the_master(farm, scene, tmp_path):
    farm.start_master()
    waiting = farm.spawn_rtctl("submit", scene, "--orbit", 2, "--wait", "-o", tmp_path / "out")
    waiting.wait_for_log("rtworker")
    farm.master.kill()
    waiting.wait_for_log("lost the master")
    farm.start()
    assert waiting.wait() == 0
    assert programs.read_images(tmp_path / "out") == farm.render_alone(scene, "--orbit", 2)


def test_wait_does_not_take_another_stores_job_of_the_same_id(farm, scene, tmp_path):
    farm.start_master()
    waiting = farm.spawn_rtctl("submit", scene, "--wait", "-o", tmp_path / "out")
    waiting.wait_for_log("rtworker")
    waiting.freeze()
    farm.master.kill()
    farm.state = tmp_path / "other state"
    farm.start().render(scene, "--seed", 1)
    waiting.thaw()
    assert waiting.wait() == 1 and "job 1 is now another job" in waiting.log and names(tmp_path / "out") == []


def test_the_status_port_given_as_the_master_is_pointed_out(farm, rtctl):
    farm.start_master()
    assert "--status" in rtctl("jobs", "--master", farm.status_address, "--reconnect", 0, status=1).stderr


def test_an_absent_master_is_named_with_what_to_do(rtctl):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        message = rtctl("jobs", "--reconnect", 0, env={"RTFARM_MASTER": address}, status=1).stderr
    assert f"cannot reach the master at {address}" in message and "rtmaster" in message and message.count("\n") == 1
