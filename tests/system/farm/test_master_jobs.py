"""Priorities, and what users do to jobs and workers."""

import io
import json
import time

import pytest
from PIL import Image

from support import programs, scenes
from support.relay import Kind, Outcome
from support.waiting import wait_until
from support.wire import Client, FakeWorker, Lease, Verb, render_some_tiles

ENDLESS = ["--resolution", "2000x2000", "--samples", 65536]
ONE_ENDLESS_TILE = ["--resolution", "1000x1000", "--samples", 65536, "--tile", 1000]


def report(farm, *arguments):
    return json.loads(farm.rtctl(*arguments, "--json").stdout)


def test_a_job_without_a_worker_says_how_to_start_one(farm, scene):
    farm.start_master()
    job = farm.job(farm.submit(scene))
    assert (job["state"], job["eta_s"]) == ("queued", None)
    assert f"rtworker --master {farm.address}" in job["waiting"]


def test_higher_priorities_go_first_and_equals_oldest_first(farm, scene):
    farm.start_master()
    jobs = [farm.submit(scene, "--priority", priority) for priority in (0, -1, 0, 5)]
    order = []
    with FakeWorker(farm.address) as worker:
        for _ in jobs:
            while str((lease := worker.next_lease()).job_id) in order:
                worker.end_lease(lease, Outcome.RETURNED)
            order.append(str(lease.job_id))
            farm.rtctl("pause", lease.job_id)
            worker.end_lease(lease, Outcome.RETURNED)
    assert order == [jobs[3], jobs[0], jobs[2], jobs[1]]
    farm.rtctl("resume", *jobs)
    farm.start_worker()
    assert farm.finish(jobs[1]) == farm.render_alone(scene)


@pytest.mark.parametrize("size", [ENDLESS, ONE_ENDLESS_TILE], ids=["many tiles", "one tile"])
def test_a_small_job_does_not_wait_behind_a_huge_one(farm, scene, size):
    farm.start(workers=1)
    huge = farm.submit(scene, *size)
    wait_until(lambda: farm.workers()["w1"]["phase"] == "tracing", "the huge job to be under way")
    images = farm.render(scene)
    assert farm.job(huge)["state"] == "running"
    farm.rtctl("cancel", huge)
    assert images == farm.render_alone(scene)


@pytest.mark.parametrize("command", ["pause", "cancel", "priority", "replace"])
def test_a_worker_is_freed_in_mid_tile(farm, scene, command):
    farm.start(workers=1)
    endless = farm.submit(scene, *ONE_ENDLESS_TILE, "--priority", 1)
    small = farm.submit(scene)
    with Client(farm.address) as client:
        wait_until(lambda: 1 in client.request(Verb.TILES, endless, "spheres.png")["state"], "the endless tile")
    if command == "replace":
        farm.submit(scene, "--replace", endless)
    else:
        farm.rtctl(command, *([small, 2] if command == "priority" else [endless]))
    images = farm.finish(small)
    assert farm.job(endless)["state"] == {"pause": "paused", "priority": "running"}.get(command, "cancelled")
    farm.rtctl("cancel", endless)
    assert images == farm.render_alone(scene)


def test_leases_are_revoked_before_a_pause_is_acknowledged(farm, scene):
    farm.start_master()
    job = farm.submit(scene)
    with FakeWorker(farm.address) as worker:
        leases = {worker.next_lease().id for _ in range(2)}
        farm.rtctl("pause", job)
        farm.master.freeze()
        assert {worker.expect(Kind.REVOKE)[0] for _ in leases} == leases


@pytest.mark.tsan
@pytest.mark.parametrize("halt, go", [("pause", "resume"), ("cancel", "retry")])
def test_a_halted_job_goes_on_from_its_finished_tiles(farm, scene, halt, go):
    farm.start_master()
    job = farm.submit(scene, "--tile", 8)
    render_some_tiles(farm, 30)
    farm.rtctl(halt, job)
    wait_until(lambda: farm.metric("frames_open") == 0, "the frame to leave memory")
    farm.start_worker(name="second")
    assert farm.job(job)["images"][0]["progress"] == farm.job(job)["progress"] == 30 / 96
    farm.rtctl(go, job)
    assert farm.finish(job) == farm.render_alone(scene)
    assert farm.workers()["second"]["tiles_done"] == 66
    stats = report(farm, "stats", job)
    assert {worker["name"]: worker["tiles"] for worker in stats["workers"]} == {"rationed": 30, "second": 66}
    assert stats["rays"] == farm.job(job)["rays"] > 96 * 64


def test_a_job_fails_with_its_cause_after_three_tries_and_can_be_retried(farm, scene):
    farm.start_master()
    job = farm.submit(scene)
    with FakeWorker(farm.address, "fragile") as worker:
        for _ in range(3):
            assert farm.job(job)["error"] is None
            worker.end_lease(worker.next_lease(), Outcome.CRASHED, "the renderer died of SIGSEGV")
        assert farm.wait_for_state(job, "failed")["error"] == (
            "on worker fragile: the renderer died of SIGSEGV; in frame 1 (spheres.png), tile 0 at 0,0")
    assert [event["worker"] for event in report(farm, "logs", job) if event["level"] == "warning"] == ["fragile"] * 3
    farm.start_worker()
    farm.rtctl("retry", job)
    assert farm.finish(job) == farm.render_alone(scene)
    assert farm.job(job)["error"] is None


def test_what_a_jobs_state_forbids_is_refused(farm, scene):
    farm.start_master()
    job = farm.submit(scene)
    assert "only a failed or cancelled job" in farm.rtctl("retry", job, status=1).stderr
    assert "cancel it before" in farm.rtctl("rm", job, status=1).stderr
    farm.rtctl("cancel", job)
    assert "use retry" in farm.rtctl("resume", job, status=1).stderr
    assert "has ended" in farm.rtctl("pause", job, status=1).stderr
    assert "no job 99" in farm.rtctl("submit", scene, "--replace", 99, status=1).stderr
    assert "no worker named 'nobody'" in farm.rtctl("drain", "nobody", status=1).stderr


def test_a_worker_stays_drained_over_a_restart(farm, scene):
    farm.start(workers=1)
    farm.rtctl("drain", "w1")
    farm.master.kill()
    farm.start_master()
    assert wait_until(farm.workers, "the worker to come back")["w1"]["state"] == "drained"
    assert "drained" in farm.job(job := farm.submit(scene))["waiting"]
    farm.rtctl("undrain", "w1")
    assert farm.finish(job) == farm.render_alone(scene)


def stored_files(farm):
    return [path for path in farm.state.rglob("*") if path.is_file() and not path.name.startswith("jobs.db")]


def test_rm_and_gc_take_only_what_no_job_needs(farm, tmp_path):
    scene = scenes.write_terrain(tmp_path / "ground.json", side=80)
    farm.start_master()
    first, second = farm.submit(scene, "--tile", 8), farm.submit(scene, "--priority", -1)
    render_some_tiles(farm, 5)
    farm.rtctl("cancel", first)
    farm.rtctl("rm", first)
    assert "no job" in farm.rtctl("status", first, status=1).stderr
    assert report(farm, "gc", "--older-than", 0)["jobs_removed"] == 0
    farm.start_worker()
    assert farm.finish(second) == farm.render_alone(scene)
    assert report(farm, "gc")["jobs_removed"] == report(farm, "gc", "--older-than", "1h")["jobs_removed"] == 0
    removal = report(farm, "gc", "--older-than", 0)
    assert removal["jobs_removed"] == 1 and removal["bytes_freed"] > 80 * 80 * 36
    wait_until(lambda: not stored_files(farm), "an empty store")
    assert int(farm.submit(scene)) > int(second)


def test_retention_removes_ended_jobs(farm, scene):
    farm.start_master("--retention", "1s")
    ended, waiting = farm.submit(scene), farm.submit(scene)
    cancelled_at = time.time()
    farm.rtctl("cancel", ended)
    wait_until(lambda: [str(job["id"]) for job in report(farm, "jobs")] == [waiting], "the ended job to go")
    assert time.time() - cancelled_at >= 1
    farm.start_worker()
    assert farm.render(scene) == farm.render_alone(scene)


@pytest.mark.tsan
def test_many_frames_pass_through_a_budget_smaller_than_one_film(farm, scene):
    arguments = [scene, "--orbit", 12, "--resolution", "320x200", "--aov", "depth"]
    farm.start_master("--memory", "1K")
    for _ in range(2):
        farm.start_worker()
    assert farm.render(*arguments) == farm.render_alone(*arguments)


def test_a_partial_image_has_the_finished_tiles_and_nothing_else(farm, scene):
    farm.start_master()
    job = farm.submit(scene, "--tile", 8)
    render_some_tiles(farm, 24)
    farm.master.stop()
    farm.start_master()
    farm.rtctl("fetch", job, "--partial", "-o", out := farm.new_folder())
    partial, whole = (Image.open(io.BytesIO(*images.values()))
                      for images in (programs.read_images(out), farm.render_alone(scene)))
    assert partial.crop((0, 0, 96, 16)).tobytes() == whole.crop((0, 0, 96, 16)).tobytes()
    assert not partial.crop((0, 16, 96, 64)).getbbox()


def test_a_long_frame_starts_with_a_coarse_pass_and_goes_on_scattered(farm, scene):
    farm.start_master()
    short = farm.submit(scene, "--tile", 8)
    with FakeWorker(farm.address) as worker:
        assert [(lease.tile_side, lease.tiles) for lease in (worker.next_lease(), worker.next_lease())] == [
            (8, [0]), (8, [1])]
    job = farm.submit(scene, "--replace", short, "--resolution", "640x640", "--samples", 4096, "--tile", 16)
    with FakeWorker(farm.address) as worker:
        coarse_tiles, rows = [], set()
        while len(rows) < 5:
            lease = worker.next_lease()
            assert not rows or lease.tile_side == 16
            for index in lease.tiles:
                coarse_tiles.append(index) if lease.tile_side == 64 else rows.add(index // 40)
                worker.send_flat_tile(lease, index, 200)
            worker.end_lease(lease)
        assert coarse_tiles == list(range(25)) and max(rows) - min(rows) > 15
        farm.wait_for_progress(job)
    preview = Image.open(io.BytesIO(farm.get(f"/api/v1/jobs/{job}/images/spheres.png/preview")))
    assert [colour for _, colour in preview.getcolors()] == [(200, 200, 200, 255)]


def test_the_coarse_pass_never_touches_the_final_bytes(farm, relay, tmp_path):
    arguments = [scenes.write_spheres(tmp_path / "far.json", eye="0 1.5 40", width=320, height=40, samples=660)]
    farm.start_worker("--master", relay.address)
    assert farm.render(*arguments) == farm.render_alone(*arguments)
    assert len({Lease(message[1:]).camera for message in relay.downward.of_kind(Kind.LEASE)}) == 2


@pytest.mark.parametrize("file_format", ["png", "exr"])
def test_a_finished_frame_has_a_thumbnail_and_a_map_of_its_tiles(farm, scene, file_format):
    farm.start(workers=1)
    farm.finish(job := farm.submit(scene, "--resolution", "400x200", "--tile", 2, "--format", file_format))
    thumbnail = Image.open(io.BytesIO(farm.get(f"/api/v1/jobs/{job}/images/spheres.{file_format}/preview?size=320")))
    assert thumbnail.size == (200, 100) and thumbnail.getpixel((0, 0)) == (30, 50, 90, 255)
    with Client(farm.address) as client:
        tiles = client.request(Verb.TILES, job, f"spheres.{file_format}")
    assert (tiles["tile_side"], tiles["columns"], tiles["rows"], tiles["workers"]) == (4, 100, 50, ["w1"])
    assert (tiles["state"], tiles["worker"]) == ([2] * 5000, [0] * 5000) and sum(tiles["cost_us"]) > 0
