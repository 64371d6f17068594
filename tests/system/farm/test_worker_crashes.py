"""The tracing process crashes, hangs or outgrows its memory. That costs the job at most, and never the worker."""

import contextlib
import math
import os
import resource
import signal
from pathlib import Path

import pytest

from support import scenes
from support.processes import resident_bytes
from support.relay import Kind, Outcome
from support.textures import write_texture
from support.waiting import wait_until


def without_core_files():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def cpu_ticks(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().split()[13])


def crash_when_busy(worker):
    """Only a process that is at work on a lease can be blamed on that lease's job."""
    for pid in worker.children():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if cpu_ticks(pid) >= 5:
                os.kill(pid, signal.SIGABRT)


def test_a_scene_that_keeps_crashing_fails_its_job_and_spares_the_worker(farm, relay, scene):
    worker = farm.start_worker("--master", relay.address, preexec_fn=without_core_files)
    job_id = farm.submit(scene, "--samples", 1000000)
    wait_until(lambda: farm.job(job_id)["state"] == "failed" or crash_when_busy(worker), "the job to fail")
    assert "w1: the renderer crashed (Aborted)" in farm.job(job_id)["error"]
    assert 2 <= sum(end[2] == Outcome.CRASHED for end in relay.upward.of_kind(Kind.LEASE_END)) <= 5
    assert "crashed" in farm.rtctl("wait", job_id, status=1).stderr
    assert farm.render(scene) == farm.render_alone(scene)


@pytest.mark.tsan
@pytest.mark.parametrize("number", [signal.SIGABRT, signal.SIGKILL], ids=["crash", "OOM killer"])
def test_one_death_of_the_tracing_process_costs_no_byte(farm, relay, scene, number):
    def strike_at_the_first_tile(message):
        if message[0] == Kind.TILE and len(relay.upward.of_kind(Kind.TILE)) == 1:
            worker.signal_children(number)
        return message

    worker = farm.start_worker("--master", relay.address, threads=2, preexec_fn=without_core_files)
    [first] = worker.children()
    relay.upward.filter = strike_at_the_first_tile
    options = ("--tile", 4, "--samples", 8)
    assert farm.render(scene, *options) == farm.render_alone(scene, *options)
    assert worker.children() != [first] and "lost the master" not in worker.log


def test_a_frozen_tracing_process_is_replaced(farm, relay, scene):
    worker = farm.start_worker("--master", relay.address)
    expected = farm.render(scene)
    worker.signal_children(signal.SIGSTOP)
    assert farm.render(scene) == expected
    assert "made no progress" in worker.log
    assert {end[2] for end in relay.upward.of_kind(Kind.LEASE_END)} <= {Outcome.DONE, Outcome.RETURNED}


def write_textured(path, megabytes):
    """The texture is noise, so it takes nearly twice this much memory while it loads."""
    write_texture(path.with_suffix(".ppm"), math.isqrt(megabytes << 18), seed=1, grain=256)
    scene = scenes.spheres(f"{path.stem}.png")
    scene["Scene"]["Textures"] = {
        "Images": {"Image": {"_id": "1", "_data": f"{path.stem}.ppm"}},
        "TextureMap": {"_id": "1", "_type": "image", "ImageId": "1", "DecalMode": "replace_kd"}}
    scene["Scene"]["Objects"]["Sphere"][0]["Textures"] = "1"
    return scenes.write(path, scene)


def test_a_scene_over_max_memory_fails_only_where_no_worker_has_room(farm, scene, tmp_path):
    farm.start_master()
    gauge = farm.start_worker()
    expected = farm.render(scene)
    small_scene_bytes = resident_bytes(gauge.children()[0])
    gauge.stop()
    farm.start_worker("--max-memory", small_scene_bytes + (12 << 20), name="small")

    large = write_textured(tmp_path / "large.json", 16)
    # Its one tile always finds another scene in the process, which must not excuse it for ever.
    neighbour = farm.submit(scene, "--resolution", "2000x2000", "--samples", 1024, "--tile", 4)
    farm.wait_for_progress(neighbour)
    job_id = farm.submit(large, "--tile", 200)
    error = farm.wait_for_state(job_id, "failed")["error"]
    assert "small" in error and "--max-memory" in error
    farm.rtctl("cancel", neighbour)
    assert farm.render(scene) == expected

    farm.start_worker(name="roomy")
    farm.rtctl("retry", job_id)
    assert farm.finish(job_id) == farm.render_alone(large)


def test_the_default_budget_comes_from_the_limits_that_the_worker_runs_under(farm, scene, tmp_path):
    farm.start_master()
    gauge = farm.start_worker()
    expected = farm.render(scene)
    limit_mib = (resident_bytes(gauge.children()[0]) >> 20) * 8 // 7 + 12
    gauge.stop()
    farm.start_worker(env={"SLURM_MEM_PER_NODE": limit_mib})
    error = farm.wait_for_state(farm.submit(write_textured(tmp_path / "large.json", 16)), "failed")["error"]
    assert "7/8 of the Slurm job's memory" in error
    assert farm.render(scene) == expected


def test_a_job_that_keeps_taking_whole_workers_with_it_fails_by_name(farm, scene):
    farm.start_master()
    job_id = farm.submit(scene, "--samples", 1000000, "--tile", 200)
    bystander = farm.submit(scene, "--priority", -1)
    kill_count = 0
    while farm.job(job_id)["state"] != "failed":
        assert kill_count < 5
        worker = farm.start_worker()
        worker.wait_for_log(f"working on job {job_id}")
        worker.kill()
        kill_count += 1
        wait_until(lambda: not farm.workers(), "the master to notice")
    error = farm.job(job_id)["error"]
    assert kill_count == 5 and "spheres.png" in error and "w5" in error
    farm.start_worker()
    assert farm.finish(bystander) == farm.render_alone(scene)


@pytest.mark.parametrize("field, value, cause", [(5, b"\x91\x01", "camera"), (7, b"\x7f" * 4, "names tiles")])
def test_a_lease_that_makes_no_sense_fails_its_job_with_the_cause(farm, relay, scene, field, value, cause):
    relay.downward.filter = lambda message: (
        [*message[:field], value, *message[field + 1:]] if message[0] == Kind.LEASE else message)
    worker = farm.start_worker("--master", relay.address)
    assert cause in farm.wait_for_state(farm.submit(scene), "failed")["error"]
    assert "lost the master" not in worker.log
