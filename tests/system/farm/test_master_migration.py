"""A state folder of format 1 climbs to the present format whole, or not at all."""

import contextlib
import itertools
import json
import resource
import shutil
import sqlite3
import tarfile

import pytest

from support import programs
from support.stepping import kill_master_at_write


@pytest.fixture
def old_folder(tmp_path):
    with tarfile.open(programs.ROOT / "tests/stored/state-1.tar.xz") as archive:
        archive.extractall(tmp_path / "old")
    return tmp_path / "old" / "state"


def contents(folder):
    """The format and every row, read from a copy, since reading recovers the log."""
    copy = shutil.copytree(folder, folder.with_name("copy"))
    with contextlib.closing(sqlite3.connect(copy / "jobs.db")) as database:
        found = database.execute("PRAGMA user_version").fetchone()[0], list(database.iterdump())
    shutil.rmtree(copy)
    return found


def jobs(farm):
    return [(job["id"], job["state"], job["images_done"], job["tiles_done"], job["last_frame_number"], job["images"])
            for job in json.loads(farm.get("/api/v1/jobs"))]


def test_a_master_killed_at_any_write_of_the_migration_loses_nothing(farm, old_folder):
    original = contents(old_folder)
    shutil.copytree(old_folder, farm.state)
    farm.start_master()
    expected = jobs(farm)
    farm.master.stop()
    torn_count = 0
    for count in itertools.count(1, 3):
        shutil.rmtree(farm.state)
        shutil.copytree(old_folder, farm.state)
        was_starting = kill_master_at_write(farm, count)
        left = contents(farm.state)
        assert left == original or left[0] == 2
        torn_count += left == original and (farm.state / "jobs.db-wal").stat().st_size > 4096
        farm.start_master()
        assert jobs(farm) == expected
        farm.master.stop()
        if not was_starting:
            break
    assert torn_count >= 3


def test_a_migration_that_the_disk_refuses_leaves_the_old_format(old_folder):
    original = contents(old_folder)
    refusal = programs.run("rtmaster", "--listen", "127.0.0.1:0", "--status", "127.0.0.1:0", "--state", old_folder,
                           status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
    assert "cannot bring the state folder to format 2" in refusal.stderr
    assert contents(old_folder) == original


def test_old_jobs_gain_numbers_channels_and_a_time_without_their_pauses(farm, old_folder):
    log = [(0, "paused"), (1, "resumed"), (10, "started"), (12, "paused"), (100, "resumed"), (103, "failed: why"),
           (500, "retried from its finished tiles"), (501, "worker w began"), (504, "done in 494.000 s")]
    with contextlib.closing(sqlite3.connect(old_folder / "jobs.db")) as database, database:
        database.execute("DELETE FROM events WHERE job = 1")
        database.executemany("INSERT INTO events VALUES (1, 1000 * ?, 'info', NULL, ?)", log)
        database.execute("UPDATE jobs SET started_ms = 10000, ended_ms = 504000 WHERE id = 1")
    leftovers = [old_folder / "incoming" / "3", old_folder / "images" / "1" / ".rtfarm-0123456789abcdef.tmp"]
    for path in leftovers:
        path.write_bytes(b"half")
    farm.state = old_folder
    farm.start_master()
    assert farm.job(1)["elapsed_s"] == 2 + 3 + 4
    orbit = farm.job(4)
    assert (orbit["first_frame_number"], orbit["last_frame_number"], orbit["images_done"]) == (1, 2, 0)
    assert [(image["frame"], image["frame_number"], image["channel"]) for image in orbit["images"]] == [
        (0, 1, "color"), (1, 2, "color")]
    assert not any(path.exists() for path in leftovers)
