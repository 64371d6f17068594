"""rtworker's command line."""

import json
import os
import signal
import socket
import subprocess

import pytest

from support import programs
from support.farm import Farm


@pytest.mark.parametrize("arguments, cause", [
    (["--threads", "0"], "--threads"), (["--isa", "sse9"], "portable"), (["--cache-size", "lots"], "500M"),
    (["--master", "farm:port"], "0 to 65535"), (["--nice", "20"], "0 to 19"), (["--name", ""], "--name"),
    (["--exit-when-idle", "-1"], "--exit-when-idle"), (["farm:7400"], "--master farm:7400")])
def test_wrong_usage_is_explained(arguments, cause):
    assert cause in programs.run("rtworker", *arguments, status=2).stderr


def test_help_has_examples():
    assert "rtworker --master farm:7400 --key-file farm.key" in programs.run("rtworker", "--help").stdout


def test_a_cache_that_cannot_be_used_is_named(farm, scene):
    farm.start_master()
    worker = farm.start_worker("--cache", scene, wait=False)
    assert worker.wait() == 1
    assert f"{scene}: is a file" in worker.log


def test_defaults_come_from_the_environment_and_the_affinity_mask(farm, tmp_path):
    key_file = farm.make_key()
    farm.start_master()
    worker = farm.spawn("rtworker", "--cache", tmp_path / "cache",
                        env={"RTFARM_MASTER": farm.address, "RTFARM_KEY_FILE": key_file},
                        preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]))
    worker.wait_for_log("joined")
    listed = farm.workers()[f"{socket.gethostname()}-{worker.pid}"]
    assert (listed["threads"], listed["isa"]) == (1, programs.isas()[0])


def test_nice_reaches_every_tracing_thread(farm, scene):
    farm.start_master()
    worker = farm.start_worker("--nice", 3, threads=2)
    farm.render(scene)
    threads = os.listdir(f"/proc/{worker.children()[0]}/task")
    assert {os.getpriority(os.PRIO_PROCESS, int(thread)) for thread in threads} == {min(os.nice(0) + 3, 19)}


def test_time_without_a_master_counts_as_idle(farm):
    farm.start_master().stop()
    worker = farm.start_worker("--exit-when-idle", 0.2, wait=False)
    assert worker.wait() == 0
    assert "without work" in worker.log


def test_a_worker_leaves_only_once_it_is_idle(farm, scene):
    farm.start_master()
    job_id = farm.submit(scene, "--samples", 1000000)
    worker = farm.start_worker("--exit-when-idle", 2)
    worker.wait_for_log("working on job")
    os.kill(worker.children()[0], signal.SIGSTOP)  # It keeps its leases, and spares the CPU.
    with pytest.raises(subprocess.TimeoutExpired):
        worker.wait(timeout_s=2.3)
    farm.rtctl("cancel", job_id)
    assert worker.wait() == 0
    farm.master.wait_for_log("w1 left: it had no work")


def test_json_logs_keep_a_hostile_name_as_text(farm):
    farm.start_master()
    name = 'a "b"\n\x1b[2J'
    worker = farm.start_worker("--log-format", "json", name=name)
    worker.stop()
    events = [json.loads(line) for line in worker.log.splitlines()]
    assert name in events[0]["message"] and {event["program"] for event in events} == {"rtworker"}


def has_ipv6_loopback():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        return True
    except OSError:
        return False


@pytest.mark.skipif(not has_ipv6_loopback(), reason="this machine has no IPv6 loopback")
def test_a_farm_on_ipv6(tmp_path, scene):
    farm = Farm(tmp_path / "farm", host="[::1]")
    try:
        assert farm.start().render(scene) == farm.render_alone(scene)
    finally:
        farm.close()


@pytest.mark.tsan
def test_a_master_known_by_name(farm, scene):
    farm.start_master()
    farm.start_worker("--master", farm.address.replace("127.0.0.1", "localhost"))
    assert farm.render(scene) == farm.render_alone(scene)
