"""The master takes only a folder that is its own or empty, and deletes only what it made."""

import contextlib
import itertools
import os
import shutil
import sqlite3
import subprocess

import pytest

from support import programs, scenes
from support.stepping import kill_master_at_write
from support.waiting import wait_until

BOUND_BY_FILE_MODES = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
TEMPORARY_NAME = ".rtfarm-0123456789abcdef.tmp"


def files_in(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def refusal(farm):
    """Also checks that the folder is left as it was."""
    before = files_in(farm.state)
    message = programs.run("rtmaster", "--listen", "127.0.0.1:0", "--status", "127.0.0.1:0", "--state", farm.state,
                           status=1).stderr
    assert files_in(farm.state) == before
    assert str(farm.state) in message
    return message


def finished_job(farm, scene):
    farm.start(workers=1)
    farm.finish(job := farm.submit(scene))
    return job


@pytest.mark.parametrize("name", ["incoming/1", "trash/thesis.txt", "images/holiday.png", ".hidden", "jobs.db-wal"])
def test_a_folder_of_the_users_is_refused(farm, name):
    plant(farm.state, name)
    assert f"is not empty (it holds '{name.split('/')[0]}')" in refusal(farm)


@pytest.mark.parametrize("version", [0, 1])
def test_another_programs_jobs_db_is_refused(farm, version):
    farm.state.mkdir()
    with contextlib.closing(sqlite3.connect(farm.state / "jobs.db")) as database:
        database.executescript(f"CREATE TABLE jobs (employer); PRAGMA user_version = {version}")
    assert "is not a master's" in refusal(farm)


def test_a_fresh_volume_counts_as_empty(farm):
    (farm.state / "lost+found").mkdir(parents=True)
    assert farm.start_master().is_running


def test_a_first_start_that_is_killed_at_any_write_leaves_a_folder_that_opens(farm):
    for count in itertools.chain(range(1, 8), itertools.count(8, 9)):
        farm.state.mkdir()
        was_starting = kill_master_at_write(farm, count)
        assert farm.start_master().stop() == 0
        shutil.rmtree(farm.state)
        if not was_starting:
            break
    assert count > 8


@pytest.mark.parametrize("lose", [os.unlink, lambda path: os.truncate(path, 0)], ids=["missing", "emptied"])
def test_images_outlive_the_loss_of_jobs_db(farm, scene, lose):
    finished_job(farm, scene)
    farm.master.stop()
    lose(farm.state / "jobs.db")
    assert "jobs.db is missing or empty" in refusal(farm)


def test_images_newer_than_a_restored_jobs_db_are_neither_deleted_nor_replaced(farm, scene, tmp_path):
    farm.start_master().stop()
    backup = shutil.copy(farm.state / "jobs.db", tmp_path)
    first = finished_job(farm, scene)
    farm.master.stop()
    images = files_in(farm.state / "images")
    shutil.copy(backup, farm.state)
    farm.start_master()
    farm.finish(second := farm.submit(scene, "--resolution", "8x8"))
    farm.rtctl("gc", "--older-than", 0)
    assert second != first and files_in(farm.state / "images") == images


def test_files_that_someone_put_in_the_folder_stay(farm, scene):
    job = finished_job(farm, scene)
    names = ["incoming/7", "incoming/notes.txt", "trash/images-9/a.png", "trash/draft", "images/2024/a.png",
             "images/logo.png", f"images/{job}/retouched.png", f"images/{job} copy/spheres.png", "spools/2024-12",
             "spools/1-notes", "blobs/README"]
    plant(farm.state, *names)
    farm.master.stop()
    farm.start_master()
    farm.rtctl("gc", "--older-than", 0)
    kept = {name for name, content in files_in(farm.state).items() if content and not name.startswith("jobs.db")}
    assert kept == set(names)


def test_what_a_killed_master_left_half_written_goes_at_the_next_start(farm, scene):
    farm.start_master()
    job = farm.submit(scene)
    farm.master.kill()
    plant(farm.state, *(f"{folder}/{TEMPORARY_NAME}" for folder in (f"images/{job}", "incoming", "trash")))
    farm.start(workers=1)
    assert not list(farm.state.rglob("*.tmp"))
    assert farm.finish(job) == farm.render_alone(scene)


def test_a_removal_that_a_kill_cut_short_is_finished(farm, scene):
    job = finished_job(farm, scene)
    farm.master.stop()
    with contextlib.closing(sqlite3.connect(farm.state / "jobs.db")) as database:
        database.executescript("PRAGMA foreign_keys = ON; INSERT INTO removed_images SELECT job, name FROM images;"
                               "DELETE FROM jobs")
    farm.start_master()
    wait_until(lambda: not (farm.state / "images" / job).exists(), "the images to go")


def test_a_first_start_needs_no_right_to_read_the_parent(farm, scene):
    parent = farm.folder / "home"
    farm.state = parent / "state"
    farm.state.mkdir(parents=True)
    parent.chmod(0o111)
    try:
        farm.start_master(prefix=BOUND_BY_FILE_MODES)
    finally:
        parent.chmod(0o700)
    farm.start_worker()
    assert farm.render(scene) == farm.render_alone(scene)


NO_FOLDER_SYNC = """
#include <errno.h>
#include <sys/stat.h>
int fsync(int fd) { struct stat s; fstat(fd, &s); errno = EINVAL; return S_ISDIR(s.st_mode) ? -1 : 0; }
int fdatasync(int fd) { return fsync(fd); }
"""


@pytest.mark.skipif(bool(programs.sanitizers()), reason="a sanitizer must be the first library")
def test_a_file_system_that_cannot_sync_folders_will_do(farm, tmp_path):
    shim = tmp_path / "shim.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", shim], input=NO_FOLDER_SYNC, text=True, check=True)
    farm.start_master(env={"LD_PRELOAD": shim})
    farm.start_worker()
    scene = scenes.write_terrain(tmp_path / "ground.json", side=80)
    assert farm.render(scene) == farm.render_alone(scene)
