"""The master is killed, upgraded or started twice, and what it stored is damaged."""

import contextlib
import json
import os
import random
import sqlite3
import struct
import time

import pytest

from support import programs, scenes
from support.relay import Kind
from support.waiting import wait_until
from support.wire import render_some_tiles

TILE_COUNT = 96  # of the scene fixture, at --tile 8
BOUND_BY_FILE_MODES = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def half_done_job(farm, scene):
    """With the master stopped, and the tiles in the spool that is returned."""
    farm.start_master()
    job = farm.submit(scene, "--tile", 8)
    render_some_tiles(farm, 40)
    assert farm.master.stop() == 0
    return job, farm.state / "spools" / f"{job}-0"


def finish_and_count_tiles(farm, job, scene):
    farm.start_master()
    farm.start_worker(name="second")
    assert farm.finish(job) == farm.render_alone(scene)
    return farm.workers()["second"]["tiles_done"]


@pytest.mark.tsan
def test_kill_9_keeps_every_tile_older_than_two_seconds(farm, scene):
    farm.start_master()
    job = farm.submit(scene, "--tile", 8)
    render_some_tiles(farm, 40)
    time.sleep(2)
    farm.master.kill()
    assert finish_and_count_tiles(farm, job, scene) == TILE_COUNT - 40
    wait_until(lambda: not list((farm.state / "spools").iterdir()), "the spool to go")


def test_workers_and_a_waiting_rtctl_come_back_after_kills_at_any_moment(farm, tmp_path):
    arguments = [scenes.write_terrain(tmp_path / "ground.json", side=70, samples=4), "--orbit", 40]
    farm.start(workers=2)
    waiter = farm.spawn_rtctl("submit", "--wait", "-o", out := farm.new_folder(), *arguments)
    waiter.wait_for_log("is queued")
    moments = random.Random(1)
    for _ in range(5):
        time.sleep(moments.uniform(0, 0.04))
        farm.master.kill()
        farm.start_master()
        wait_until(farm.workers, "a worker to come back")
    assert waiter.wait() == 0
    assert programs.read_images(out) == farm.render_alone(*arguments)


def test_every_acknowledged_job_and_change_survives(farm, scene):
    farm.start_master()
    queued, paused, cancelled = (farm.submit(scene, "--name", name) for name in ("queued", "paused", "cancelled"))
    farm.rtctl("pause", paused)
    farm.rtctl("cancel", cancelled)
    farm.rtctl("priority", queued, 7)
    farm.master.kill()
    farm.start_master()
    jobs = json.loads(farm.rtctl("jobs", "--json").stdout)
    assert {job["name"]: (job["state"], job["priority"]) for job in jobs} == {
        "queued": ("queued", 7), "paused": ("paused", 0), "cancelled": ("cancelled", 0)}
    farm.start_worker()
    assert farm.finish(queued) == farm.render_alone(scene)


def test_a_submit_whose_answer_is_lost_makes_one_job(farm, relay, scene):
    lost = []

    def lose_first_answer(message):
        if message[0] == Kind.ACCEPTED and not lost:
            lost.append(message[1])
            farm.master.kill()
            farm.start_master()
            raise ConnectionError
        return message

    farm.start_worker()
    relay.downward.filter = lose_first_answer
    job = farm.submit("--master", relay.address, scene)
    assert lost == [int(job)]
    assert len(json.loads(farm.rtctl("jobs", "--json").stdout)) == 1
    assert farm.finish(job) == farm.render_alone(scene)


def test_unfinished_images_start_over_under_another_revision(farm, scene):
    job, spool = half_done_job(farm, scene)
    content = bytearray(spool.read_bytes())
    struct.pack_into("<I", content, 12, struct.unpack_from("<I", content, 12)[0] - 1)
    spool.write_bytes(content)
    assert finish_and_count_tiles(farm, job, scene) == TILE_COUNT
    assert "another revision" in farm.rtctl("logs", job).stdout
    assert farm.job(job)["tiles_done"] == TILE_COUNT


def flip(content, offset):
    return content[:offset] + bytes([content[offset] ^ 1]) + content[offset + 1:]


@pytest.mark.parametrize("damage, tiles_lost", [
    (lambda content: content[:-5], 1),
    (lambda content: content + b"\xff" * 99, 0),
    (lambda content: flip(content, len(content) - 7), 1),
    (lambda content: flip(content, 38), 40),
    (lambda content: b"", 40),
], ids=["cut off", "junk at the end", "a pixel", "the first record", "emptied"])
def test_damage_to_a_spool_costs_only_the_tiles_that_it_hit(farm, scene, damage, tiles_lost):
    job, spool = half_done_job(farm, scene)
    spool.write_bytes(damage(spool.read_bytes()))
    assert finish_and_count_tiles(farm, job, scene) == TILE_COUNT - 40 + tiles_lost
    assert farm.job(job)["progress"] == 1


def start_another(farm):
    return programs.run("rtmaster", "--listen", "127.0.0.1:0", "--status", "127.0.0.1:0", "--state", farm.state,
                        status=1).stderr


def test_a_second_master_on_the_folder_is_refused(farm, scene):
    farm.start(workers=1)
    assert "another master is using this folder" in start_another(farm)
    assert farm.render(scene) == farm.render_alone(scene)


def test_a_newer_store_is_refused_and_left_as_it_is(farm, scene):
    job, _ = half_done_job(farm, scene)
    database = farm.state / "jobs.db"

    def set_version(version):
        with contextlib.closing(sqlite3.connect(database)) as connection:
            connection.execute(f"PRAGMA user_version = {version}")

    set_version(3)
    before = database.read_bytes()
    assert "format 3, newer than the 2" in start_another(farm)
    assert database.read_bytes() == before
    set_version(2)
    assert finish_and_count_tiles(farm, job, scene) == TILE_COUNT - 40


def test_a_file_that_is_no_store_is_refused_by_name(farm):
    farm.state.mkdir()
    (farm.state / "jobs.db").write_text("shopping list\n" * 100)
    assert "jobs.db: file is not a database" in start_another(farm)


@pytest.mark.parametrize("damage, cause", [(lambda path: os.truncate(path, 200), "damaged"), (os.unlink, "No such")],
                         ids=["cut short", "deleted"])
def test_fetch_refuses_an_image_that_the_master_cannot_read(farm, scene, damage, cause):
    farm.start(workers=1)
    farm.finish(job := farm.submit(scene))
    damage(farm.state / "images" / job / "spheres.png")
    assert cause in farm.rtctl("fetch", job, "-o", out := farm.new_folder(), status=1).stderr
    assert not list(out.glob("*"))


def make_unreadable(path):
    """It opens, and every read fails, as on a bad sector."""
    path.unlink()
    path.symlink_to(path.parent.parent)


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(flip(path.read_bytes(), 1000)), make_unreadable,
                                    lambda path: path.chmod(0)], ids=["flipped", "unreadable", "forbidden"])
def test_a_damaged_blob_fails_its_job_and_the_next_submit_mends_it(farm, tmp_path, damage):
    scene = scenes.write_terrain(tmp_path / "ground.json", side=80)
    farm.start_master()
    job = farm.submit(scene)
    farm.master.stop()
    blob, = (farm.state / "blobs").iterdir()
    damage(blob)
    farm.start_master(prefix=BOUND_BY_FILE_MODES)
    farm.start_worker()
    assert blob.name[:8] in farm.wait_for_state(job, "failed")["error"]
    expected = farm.render_alone(scene)
    assert farm.render(scene) == expected
    farm.rtctl("retry", job)
    assert farm.finish(job) == expected
