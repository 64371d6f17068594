"""A frame is refused, fails by name or is written, and the master lives."""

import re
import resource

import pytest

from support import programs
from support.stepping import kill_master_when
from support.waiting import wait_until

MIB = 1 << 20
needs_real_addresses = pytest.mark.skipif(bool(programs.sanitizers()), reason="sanitizers reserve terabytes")


def limited(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


def in_slurm_job(mib):
    return {"env": {"SLURM_MEM_PER_NODE": mib}}


def exr(scene, side):
    return [scene, "--format", "exr", "--resolution", f"{side}x{side}", "--tile", 64]


def wide_exr(scene, width):
    """Assembly holds a row of tiles, which is 6 KiB for each pixel of the width."""
    return [scene, "--format", "exr", "--resolution", f"{width}x520", "--tile", 512]


@pytest.mark.parametrize("options, source", [
    pytest.param(limited(resource.RLIMIT_AS, 160 * MIB), "ulimit -v", marks=needs_real_addresses),
    pytest.param(limited(resource.RLIMIT_DATA, 160 * MIB), "ulimit -d", marks=needs_real_addresses),
    (in_slurm_job(160), "Slurm"),
], ids=["addresses", "data", "slurm"])
def test_a_frame_that_cannot_fit_is_refused_or_fails_before_it_is_traced(farm, scene, options, source):
    farm.start_master()
    job = farm.submit(*wide_exr(scene, 32768))
    farm.master.kill()
    farm.start_master(**options)
    cause = rf"frame 1 \(spheres.exr\): it needs \d+ MiB .*{source}"
    assert re.search(cause, farm.rtctl("submit", *wide_exr(scene, 32768), status=1).stderr)
    farm.start_worker()
    failed = farm.wait_for_state(job, "failed")
    assert re.search(cause, failed["error"]) and failed["tiles_done"] == 0
    assert farm.render(scene) == farm.render_alone(scene)


@needs_real_addresses
def test_the_largest_frame_that_is_accepted_is_written(farm, scene):
    farm.start_master(**limited(resource.RLIMIT_AS, 140 * MIB))
    width = next(width for width in range(16384, 0, -512)
                 if farm.rtctl("submit", *wide_exr(scene, width), status=None).returncode == 0)
    assert 2048 < width < 16384
    farm.start_worker()
    farm.rtctl("wait", re.findall(r"job (\d+): '", farm.master.log)[0])


@needs_real_addresses
def test_a_frame_fails_by_name_when_the_memory_has_gone_since_it_was_accepted(farm, scene):
    farm.start_master()
    job = farm.submit(*exr(scene, 640))
    with open(f"/proc/{farm.master.pid}/status") as status:
        in_use = int(re.findall(r"VmData:\s+(\d+)", status.read())[0]) * 1024
    unlimited = resource.prlimit(farm.master.pid, resource.RLIMIT_DATA)
    resource.prlimit(farm.master.pid, resource.RLIMIT_DATA, (in_use + 32 * MIB, unlimited[1]))
    farm.start_worker()
    assert "frame 1 (spheres.exr): it needs" in farm.wait_for_state(job, "failed")["error"]
    resource.prlimit(farm.master.pid, resource.RLIMIT_DATA, unlimited)
    farm.rtctl("retry", job)
    assert farm.finish(job) == farm.render_alone(*exr(scene, 640)[:-2])


def test_a_frame_that_has_the_master_killed_at_each_start_fails_by_name(farm, scene):
    small = in_slurm_job(64)
    farm.start_master(**small)
    job = farm.submit(*exr(scene, 640))
    farm.master.stop()
    farm.start_worker(wait=False)
    spools = farm.state / "spools"
    tries = spools / f"{job}-0.tries"
    for number in (1, 2, 3):
        kill_master_when(farm, spools, lambda *_: tries.exists() and tries.stat().st_size == number, **small)
    farm.start_master(**small)
    assert "frame 1 (spheres.exr): the master was killed 3 times" in farm.wait_for_state(job, "failed")["error"]
    farm.rtctl("retry", job)
    assert farm.finish(job) == farm.render_alone(*exr(scene, 640)[:-2])
    wait_until(lambda: not list(spools.iterdir()), "the spool and the count to go")
