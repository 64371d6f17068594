"""A job's finished files as one zip archive."""

import contextlib
import hashlib
import http.client
import io
import sqlite3
import zipfile

import pytest

from status_client import ask, dial
from support import scenes
from support.waiting import wait_until


def contents(answer):
    with zipfile.ZipFile(io.BytesIO(answer.body)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def submit_large(farm, scene):
    """Files of 3 MB: several pieces each, and together more than a socket buffers."""
    job_id = farm.submit(scene, "--orbit", 5, "--resolution", "500x500", "--format", "pfm")
    return job_id, farm.wait_for_state(job_id, "done")["images"]


def begin_download(farm, job_id):
    connection = dial(farm)
    connection.sendall(f"GET /api/v1/jobs/{job_id}/archive HTTP/1.0\r\n\r\n".encode())
    return connection, int(connection.recv(12).split()[1])


@pytest.mark.tsan
def test_the_archive_holds_every_file_in_frame_order(farm, tmp_path):
    farm.start_master()
    scene = scenes.write(tmp_path / "scene.json", scenes.spheres("é \"b\".png", 16, 12))
    job_id = farm.submit(scene, "--orbit", 12, "--aov", "depth")
    path = f"/api/v1/jobs/{job_id}/archive"
    assert ask(farm, path).status == 409
    farm.start_worker(threads=2)
    files = farm.finish(job_id)
    answer = ask(farm, path)
    assert answer.headers.get_filename() == f"job-{job_id}.zip" and contents(answer) == files
    frames = {image["name"]: image["frame"] for image in farm.job(job_id)["images"]}
    assert [frames[name] for name in contents(answer)] == sorted(frames.values())
    assert ask(farm, path, "HEAD").headers["Content-Length"] == str(len(answer.body))


def test_an_unfinished_job_gives_only_finished_files_under_another_name(farm, tmp_path):
    farm.start()
    quick = scenes.write_spheres(tmp_path / "quick.json")
    job_id = farm.submit(quick, scenes.write_spheres(tmp_path / "slow.json", width=640, height=480, samples=4096))
    wait_until(lambda: farm.job(job_id)["images_done"], "the first image")
    farm.rtctl("pause", job_id)
    answer = ask(farm, f"/api/v1/jobs/{job_id}/archive")
    assert answer.headers.get_filename() == f"partial-job-{job_id}.zip"
    assert list(contents(answer)) == [farm.job(job_id)["images"][0]["name"]]


@pytest.mark.tsan
def test_stalled_and_damaged_downloads_harm_nothing(farm, scene):
    farm.start()
    job_id, images = submit_large(farm, scene)
    path = f"/api/v1/jobs/{job_id}/archive"
    with contextlib.ExitStack() as stack:
        stalled = [begin_download(farm, job_id) for _ in range(9)]
        for connection, _ in stalled:
            stack.enter_context(connection)
        assert [status for _, status in stalled] == [200] * 8 + [503] and ask(farm, "/healthz").status == 200
    answer = wait_until(lambda: answer if (answer := ask(farm, path)).status == 200 else None, "a free place")
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in contents(answer).items()}
    assert hashes == {image["name"]: image["sha256"] for image in images}

    with next(farm.state.rglob(images[-1]["name"])).open("r+b") as file:
        file.write(b"damage")
    with pytest.raises(http.client.IncompleteRead):
        ask(farm, path)
    farm.master.wait_for_log("is damaged")
    with begin_download(farm, job_id)[0]:
        farm.master.stop()


@pytest.mark.slow
def test_an_archive_of_over_4_gib(farm, scene, tmp_path):
    farm.start()
    job_id, images = submit_large(farm, scene)
    farm.master.stop()
    size = 2 ** 32 + 5
    with next(farm.state.rglob(images[1]["name"])).open("r+b") as file:
        file.truncate(size)
        digest = hashlib.file_digest(file, "sha256").digest()
    with contextlib.closing(sqlite3.connect(farm.state / "jobs.db")) as database, database:
        database.execute("UPDATE images SET size = ?, hash = ? WHERE name = ?", (size, digest, images[1]["name"]))
    farm.start_master()
    with contextlib.closing(http.client.HTTPConnection(farm.status_address)) as connection, \
            (tmp_path / "sparse.zip").open("wb") as file:
        connection.request("GET", f"/api/v1/jobs/{job_id}/archive")
        answer = connection.getresponse()
        while piece := answer.read(1 << 20):
            file.seek(len(piece), io.SEEK_CUR) if piece == bytes(1 << 20) else file.write(piece)
    with zipfile.ZipFile(tmp_path / "sparse.zip") as archive:
        assert archive.testzip() is None and archive.getinfo(images[1]["name"]).file_size == size
        assert hashlib.sha256(archive.read(images[-1]["name"])).hexdigest() == images[-1]["sha256"]
