"""Workers that die, freeze, crawl, lie or lose the master. Every job still ends in the right bytes."""

import os
import re
import signal
import socket
import threading
import time
from datetime import datetime
from pathlib import Path

import pytest

from support.large_scenes import write_scan
from support.relay import Kind, Outcome, Phase, lose_all_after_tiles
from support.waiting import PATIENCE_S, wait_until

SMALL_TILES = ("--tile", 8)
ONE_ENDLESS_TILE = ("--tile", 200, "--samples", 1000000)
BEATS_PAST_EVERY_TIME_OUT = 10


def logged_at(process, text):
    line = process.wait_for_log(rf"(?m)^(\S+) .*{text}")
    return datetime.fromisoformat(line[1].replace("Z", "+00:00")).timestamp()


def beats_in(relay, phase):
    return sum(beat[1] == phase for beat in relay.upward.of_kind(Kind.HEARTBEAT))


def slow_down(worker, share, until):
    """Lets its tracer run a share of the time, as on a very slow machine. That also spares this one."""
    deadline = time.monotonic() + PATIENCE_S
    while not until():
        assert time.monotonic() < deadline, "the slowed process never got there"
        worker.signal_children(signal.SIGSTOP)
        time.sleep(0.2)
        worker.signal_children(signal.SIGCONT)
        time.sleep(0.2 * share)


@pytest.mark.tsan
def test_workers_that_disappear_never_count_against_a_job(farm, relay, scene):
    job_id = farm.submit(scene, *SMALL_TILES)
    for _ in range(6):
        count = len(relay.upward.of_kind(Kind.TILE)) + 2
        lose_all_after_tiles(relay, count)
        worker = farm.start_worker("--master", relay.address)
        relay.upward.wait_for(Kind.TILE, count + 1)
        worker.kill()
        wait_until(lambda: not farm.workers(), "the master to notice")
    farm.start_worker(threads=2)
    assert farm.finish(job_id) == farm.render_alone(scene)


def test_a_frozen_worker_loses_its_tiles_within_ten_seconds_and_may_come_back(farm, scene):
    farm.start_master()
    sleeper = farm.start_worker()
    sleeper.freeze()
    frozen_at = time.time()
    job_id = farm.submit(scene, *SMALL_TILES)
    assert logged_at(farm.master, "w1 has gone silent") - frozen_at < 10
    assert farm.metric("tiles_requeued_total") > 0
    stand_in = farm.start_worker()
    expected = farm.render_alone(scene)
    assert farm.finish(job_id) == expected
    stand_in.stop()
    sleeper.thaw()
    assert farm.render(scene) == expected


def test_a_worker_on_a_half_open_connection_dials_again_by_itself(farm, relay, scene):
    def is_cut():
        return len(relay.upward.of_kind(Kind.TILE)) > 3 and len(relay.upward.of_kind(Kind.HELLO)) == 1

    relay.passes_closes = False
    relay.upward.filter = relay.downward.filter = lambda message: None if is_cut() else message
    worker = farm.start_worker("--master", relay.address)
    assert farm.render(scene, *SMALL_TILES) == farm.render_alone(scene)
    assert "gone silent" in worker.log and "connected again" in farm.master.log
    relay.passes_closes = True


def test_an_idle_worker_races_the_last_leases_of_a_slow_one(farm, relay, scene):
    def crawl(message):
        if message[0] == Kind.TILE:
            job_ended.wait(3)
        return message

    job_ended = threading.Event()
    relay.upward.filter = crawl
    farm.start_worker("--master", relay.address, name="slow")
    job_id = farm.submit(scene, *SMALL_TILES)
    relay.upward.wait_for(Kind.TILE)
    farm.start_worker(name="quick")
    assert farm.finish(job_id) == farm.render_alone(scene)
    job_ended.set()
    leased = sum(len(lease[7]) // 4 for lease in relay.downward.of_kind(Kind.LEASE))
    assert farm.workers()["slow"]["tiles_done"] < leased
    assert "its tiles go to others" not in farm.master.log


def test_heartbeats_without_tiles_do_not_keep_a_lease(farm, relay, scene):
    relay.upward.filter = lambda message: None if message[0] in (Kind.TILE, Kind.LEASE_END) else message
    farm.start_worker("--master", relay.address)
    job_id = farm.submit(scene, *SMALL_TILES)
    relay.downward.wait_for(Kind.REVOKE)
    farm.master.wait_for_log("w1 makes no progress")
    farm.start_worker()
    assert farm.finish(job_id) == farm.render_alone(scene)


def test_heartbeats_that_only_claim_progress_do_not_hold_up_a_job(farm, relay, scene):
    def boast(message):
        if message[0] == Kind.HEARTBEAT:
            return [Kind.HEARTBEAT, Phase.TRACING, time.monotonic_ns()]
        return None if message[0] in (Kind.TILE, Kind.LEASE_END) else message

    relay.upward.filter = boast
    farm.start_worker("--master", relay.address)
    job_id = farm.submit(scene, *SMALL_TILES)
    relay.upward.wait_for(Kind.TILE)
    farm.start_worker()
    assert farm.finish(job_id) == farm.render_alone(scene)


@pytest.mark.tsan
def test_stale_results_harm_neither_the_job_nor_the_worker(farm, relay, scene):
    released = threading.Event()
    relay.upward.filter = lambda message: message if message[0] != Kind.TILE or released.wait() else None
    late = farm.start_worker("--master", relay.address, name="late")
    job_id = farm.submit(scene, *SMALL_TILES)
    relay.upward.wait_for(Kind.TILE)
    prompt = farm.start_worker(name="prompt")
    expected = farm.render_alone(scene)
    assert farm.finish(job_id) == expected
    prompt.stop()
    released.set()
    assert farm.render(scene, "--samples", 2) == farm.render_alone(scene, "--samples", 2)
    assert farm.finish(job_id) == expected
    assert "lost the master" not in late.log


def test_a_worker_busy_with_one_long_tile_is_left_alone_until_the_job_is_cancelled(farm, relay, scene):
    worker = farm.start_worker("--master", relay.address)
    job_id = farm.submit(scene, *ONE_ENDLESS_TILE)
    wait_until(lambda: beats_in(relay, Phase.TRACING), "tracing to start")
    [tracer] = worker.children()
    slow_down(worker, 0.05, lambda: beats_in(relay, Phase.TRACING) >= BEATS_PAST_EVERY_TIME_OUT)
    assert not relay.downward.of_kind(Kind.REVOKE)

    farm.rtctl("cancel", job_id)
    assert farm.render(scene) == farm.render_alone(scene)
    assert worker.children() == [tracer]


def test_a_worker_busy_with_a_large_bvh_is_left_alone(farm, relay, tmp_path):
    def beats():
        return relay.upward.of_kind(Kind.HEARTBEAT)

    def has_ended_early():
        return relay.upward.of_kind(Kind.TILE) or relay.downward.of_kind(Kind.REVOKE)

    scan = write_scan(tmp_path / "scan.json", 3_000_000, side=64)
    worker = farm.start_worker("--master", relay.address)
    [tracer] = worker.children()
    worker.signal_children(signal.SIGSTOP)
    job_id = farm.submit(scan)
    slow_down(worker, 0.01, lambda: beats_in(relay, Phase.BUILDING) or has_ended_early())
    while beats_in(relay, Phase.BUILDING) < BEATS_PAST_EVERY_TIME_OUT and not has_ended_early():
        # Slices alone would use up the build too soon, so it also rests after each sign of progress.
        worker.signal_children(signal.SIGSTOP)
        work_count = relay.upward.wait_for(Kind.HEARTBEAT, len(beats()) + 2)[-1][2]
        worker.signal_children(signal.SIGCONT)
        slow_down(worker, 0.01, lambda: beats()[-1][2] != work_count or has_ended_early())
    assert not relay.downward.of_kind(Kind.REVOKE)
    assert worker.children() == [tracer]
    assert farm.finish(job_id) == farm.render_alone(scan)
    if beats_in(relay, Phase.BUILDING) < BEATS_PAST_EVERY_TIME_OUT:
        pytest.skip("this machine finished the slowed build before any time-out")


@pytest.mark.tsan
def test_a_worker_may_start_before_the_master_and_outlive_it(farm, scene):
    farm.start_master().stop()
    worker = farm.start_worker(wait=False)
    worker.wait_for_log("cannot reach the master")
    farm.start_master()
    abandoned = farm.submit(scene, *ONE_ENDLESS_TILE)
    worker.wait_for_log("working on job")
    farm.master.kill()
    farm.start_master()
    farm.rtctl("cancel", abandoned)
    assert farm.render(scene) == farm.render_alone(scene)


def test_redials_back_off_with_jitter(farm):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        worker = farm.start_worker("--master", f"127.0.0.1:{server.getsockname()[1]}", wait=False)
        gaps_ms, closed_at = [], 0.0
        for _ in range(7):
            with server.accept()[0] as connection:
                gaps_ms.append(1000 * (time.monotonic() - closed_at))
                connection.recv(8)
                closed_at = time.monotonic()
    shares = [gap / (50 << index) for index, gap in enumerate(gaps_ms[1:])]
    assert min(shares) > 0.45, "the pause doubles"
    assert min(shares) < 0.995, "and a random part of it is left out"
    assert worker.log.count("closed the connection") == 1


@pytest.mark.tsan
@pytest.mark.parametrize("whole_group", [False, True], ids=["alone", "with its child, as under Slurm"])
def test_sigterm_hands_leases_back_within_two_seconds(farm, relay, scene, whole_group):
    worker = farm.start_worker("--master", relay.address, threads=2)
    job_id = farm.submit(scene, "--tile", 32, "--samples", 1000000)
    worker.wait_for_log("working on job")
    [tracer] = worker.children()
    (os.killpg if whole_group else os.kill)(worker.pid, signal.SIGTERM)
    assert worker.wait(timeout_s=2) == 0
    relay.upward.wait_for(Kind.BYE)
    ends = relay.upward.of_kind(Kind.LEASE_END)
    assert {end[2] for end in ends} - {Outcome.DONE} == {Outcome.RETURNED}
    assert int(re.search(r"handing back (\d+)", worker.log)[1]) == sum(end[2] == Outcome.RETURNED for end in ends)
    wait_until(lambda: has_ended(tracer), "the tracing process to end")
    assert not farm.job(job_id)["error"]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_sigterm_waits_neither_for_a_frozen_master_nor_for_a_frozen_child(farm):
    farm.start_master()
    worker = farm.start_worker()
    farm.master.freeze()
    [tracer] = worker.children()
    os.kill(tracer, signal.SIGSTOP)
    worker.popen.terminate()
    assert worker.wait(timeout_s=2) == 0
    wait_until(lambda: has_ended(tracer), "the tracing process to end")


def test_a_killed_worker_leaves_no_tracing_process(farm, scene):
    farm.start_master()
    worker = farm.start_worker()
    farm.submit(scene, *ONE_ENDLESS_TILE)
    worker.wait_for_log("working on job")
    [tracer] = worker.children()
    worker.popen.kill()
    wait_until(lambda: has_ended(tracer), "the tracing process to end")


@pytest.mark.parametrize("field, cause", [(1, "protocol version"), (3, "renderer revision")])
def test_another_release_is_refused_on_both_sides(farm, relay, field, cause):
    relay.upward.filter = lambda message: [*message[:field], 999, *message[field + 1:]]
    worker = farm.start_worker("--master", relay.address, wait=False)
    assert worker.wait() == 1
    for process in (worker, farm.master):
        process.wait_for_log(f"refused .*{cause}.* 999")
    assert not farm.workers()


@pytest.mark.parametrize("nonsense", [[Kind.CHUNK, b"unasked"], [Kind.TILE], [200], ["text"]])
def test_a_worker_that_is_sent_nonsense_dials_again(farm, relay, scene, nonsense):
    def spoil_the_first_lease(message):
        return nonsense if message[0] == Kind.LEASE and len(relay.downward.of_kind(Kind.LEASE)) == 1 else message

    relay.downward.filter = spoil_the_first_lease
    worker = farm.start_worker("--master", relay.address)
    assert farm.render(scene) == farm.render_alone(scene)
    assert "lost the master" in worker.log


def test_the_largest_tiles_pass_through_back_pressure(farm, scene):
    farm.start()
    options = ("--resolution", "1024x1100", "--tile", 1024, "--format", "ppm")  # 12 MB: more than any socket holds
    assert farm.render(scene, *options) == farm.render_alone(scene, *options)
