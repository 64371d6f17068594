"""What a worker keeps between frames and jobs: blobs on disk, and BVHs in memory."""

import hashlib
import resource
import shutil

import pytest

from support import scenes
from support.relay import Kind
from support.waiting import wait_until

MESH_BYTES = 130000  # of scenes.write_terrain, about


@pytest.fixture
def terrain(tmp_path):
    return scenes.write_terrain(tmp_path / "terrain.json")


def received(farm, name="w1"):
    return farm.workers()[name]["scene_bytes_received"]


def write_frames(folder, count):
    """Each has a mesh of its own."""
    return [scenes.write_terrain(folder / f"frame{index}.json", phase=index, width=32, height=24)
            for index in range(count)]


def test_a_moved_camera_needs_no_bytes_and_no_build(farm, relay, terrain):
    farm.start_worker("--master", relay.address)
    farm.render(terrain)
    first_bytes = received(farm)
    assert first_bytes > MESH_BYTES
    moved = scenes.write_terrain(terrain, eye="2 3 5")
    assert farm.render(moved) == farm.render_alone(moved)
    farm.render(moved, "--orbit", 3)
    assert received(farm) == first_bytes
    assert sum(end[5] > 0 for end in relay.upward.of_kind(Kind.LEASE_END)) == 1, "leases that spent time building"


@pytest.mark.tsan
def test_the_frames_of_an_animation_share_one_copy_of_a_mesh(farm, tmp_path):
    for index in range(8):
        path = scenes.write_terrain(tmp_path / "frames" / f"frame{index}.json", width=32, height=24)
        path.write_text(path.read_text().replace('"Radius": "0.9"', f'"Radius": "0.{index + 1}"'))
    farm.start_master()
    farm.start_worker(threads=2)
    assert farm.render(tmp_path / "frames") == farm.render_alone(tmp_path / "frames")
    assert MESH_BYTES < received(farm) < 1.2 * MESH_BYTES


def test_a_later_worker_finds_the_blobs_in_the_cache(farm, terrain):
    farm.start()
    expected = farm.render(terrain)
    farm.processes[1].stop()
    farm.start_worker("--cache", farm.folder / "cache1")
    assert farm.render(terrain) == expected
    assert received(farm, "w2") == 0


@pytest.mark.parametrize("limit", [1, 3 * MESH_BYTES], ids=["smaller than one scene", "a few scenes"])
def test_workers_that_share_a_cache_keep_it_within_its_size(farm, tmp_path, limit):
    frames, cache = write_frames(tmp_path, 10), tmp_path / "cache"
    farm.start_master()
    workers = [farm.start_worker("--cache", cache, "--cache-size", limit) for _ in range(3)]
    assert farm.render(*frames, "--tile", 8) == farm.render_alone(*frames)
    for worker in workers:
        assert worker.stop() == 0
    assert sum(path.stat().st_size for path in cache.iterdir()) <= limit
    assert all(hashlib.sha256(path.read_bytes()).hexdigest() == path.name for path in cache.iterdir())


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


DAMAGES = {
    "flipped": lambda cache: [flip_a_bit(path) for path in cache.iterdir()],
    "cut short": lambda cache: [path.write_bytes(b"") for path in cache.iterdir()],
    "deleted": lambda cache: [path.unlink() for path in cache.iterdir()],
    "folder removed": shutil.rmtree,
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_is_mended(farm, terrain, damage):
    farm.start()
    expected = farm.render(terrain)
    farm.processes[1].stop()
    cache = farm.folder / "cache1"
    intact = {path.name: path.read_bytes() for path in cache.iterdir()}
    farm.start_worker("--cache", cache)
    DAMAGES[damage](cache)
    assert farm.render(terrain) == expected
    assert {path.name: path.read_bytes() for path in cache.iterdir()} == intact
    assert "lease failed" not in farm.master.log


def test_a_blob_deleted_just_before_it_is_read_is_fetched_again(farm, relay, terrain):
    def delete_the_manifest_once(message):
        if message[0] == Kind.FILE and len(relay.downward.of_kind(Kind.FILE)) == 2:
            (farm.folder / "cache1" / relay.downward.of_kind(Kind.FILE)[0][1].hex()).unlink()
        return message

    relay.downward.filter = delete_the_manifest_once
    worker = farm.start_worker("--master", relay.address)
    assert farm.render(terrain) == farm.render_alone(terrain)
    assert "fetching it again" in worker.log and "lease failed" not in farm.master.log


def test_a_blob_that_arrives_damaged_fails_the_job_and_never_enters_the_cache(farm, relay, terrain):
    relay.downward.filter = lambda message: (
        [Kind.CHUNK, message[1][::-1]] if message[0] == Kind.CHUNK and len(message[1]) > 10000 else message)
    worker = farm.start_worker("--master", relay.address)
    assert "damaged" in farm.wait_for_state(farm.submit(terrain), "failed")["error"]
    worker.stop()
    assert all(path.stat().st_size < 10000 for path in (farm.folder / "cache1").iterdir())


def test_a_worker_that_cannot_write_its_cache_says_so_and_takes_the_jobs_that_fit(farm, terrain, scene):
    farm.start_master()
    worker = farm.start_worker()
    limits = resource.prlimit(worker.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(worker.pid, resource.RLIMIT_FSIZE, (MESH_BYTES // 2, limits[1]))
    job_id = farm.submit(terrain, "--priority", 1)
    wait_until(lambda: "cannot write to the cache" in farm.rtctl("logs", job_id).stdout, "the cause in the job's log")
    assert farm.render(scene) == farm.render_alone(scene)
    resource.prlimit(worker.pid, resource.RLIMIT_FSIZE, limits)
    assert farm.finish(job_id) == farm.render_alone(terrain)
