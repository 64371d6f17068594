"""The master's disk fills up or refuses writes."""

import contextlib
import json
import os
import resource
import subprocess

import pytest

from support import scenes
from support.waiting import wait_until
from support.wire import Client, Verb


@pytest.fixture
def small_disk(farm):
    farm.state.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=6m", "tmpfs", farm.state], capture_output=True).returncode:
        pytest.skip("mounting a small file system takes root")
    yield farm.state
    subprocess.run(["umount", "--lazy", farm.state], check=True)


def fill(folder):
    with contextlib.suppress(OSError), open(folder / "ballast", "ab", buffering=0) as ballast:
        while True:
            ballast.write(bytes(65536))
    assert os.statvfs(folder).f_bavail == 0


def store_error(farm):
    with Client(farm.address) as client:
        return client.request(Verb.FARM)["store_error"]


@pytest.mark.tsan
def test_a_full_disk_is_reported_and_work_goes_on_when_there_is_room(farm, small_disk, scene, tmp_path):
    arguments = [scene, "--orbit", 3]
    farm.start_master()
    job = farm.submit(*arguments)
    fill(small_disk)
    refusal = farm.rtctl("submit", scenes.write_terrain(tmp_path / "ground.json", side=80), status=1)
    assert "the master cannot store the job" in refusal.stderr and not refusal.stdout
    farm.start_worker()
    wait_until(lambda: (now := farm.job(job))["progress"] == 1 and "disk" in (now["waiting"] or ""), "the report")
    farm.master.wait_for_log("error .*(disk is full|No space left)")
    assert farm.job(job)["images_done"] == 0

    (small_disk / "ballast").unlink()
    assert farm.finish(job) == farm.render_alone(*arguments)
    assert len(json.loads(farm.rtctl("jobs", "--json").stdout)) == 1


def test_a_master_killed_on_a_full_disk_starts_again_and_rm_makes_room(farm, small_disk, scene):
    farm.start_master()
    worker = farm.start_worker()
    farm.finish(old := farm.submit(scene, "--format", "bmp", "--resolution", "600x600"))
    worker.stop()
    job = farm.submit(scene)
    farm.master.kill()
    fill(small_disk)
    farm.start_master()
    farm.rtctl("rm", old)
    farm.start_worker()
    assert farm.finish(job) == farm.render_alone(scene)


def test_tiles_wait_in_bounded_memory_while_writes_fail(farm, scene):
    arguments = [scene, "--resolution", "1000x800", "--tile", 32]
    farm.start_master("--memory", "4M")
    job = farm.submit(*arguments)
    unlimited = resource.prlimit(farm.master.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(farm.master.pid, resource.RLIMIT_FSIZE, (1, unlimited[1]))
    farm.start_worker()
    held = wait_until(lambda: now if "disk" in ((now := farm.job(job))["waiting"] or "") and now["progress"] else None,
                      "the job to be held")
    assert held["progress"] < 0.75
    assert "too large" in store_error(farm)
    assert "not saved yet" in farm.rtctl("--reconnect", 0, "priority", job, 3, status=1).stderr

    resource.prlimit(farm.master.pid, resource.RLIMIT_FSIZE, unlimited)
    assert farm.finish(job) == farm.render_alone(*arguments)
    farm.master.kill()
    farm.start_master()
    assert farm.job(job)["priority"] == 3
