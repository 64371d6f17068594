"""Textures travel and rest compressed, and neither rtctl nor the master holds all of a job."""

import os

import pytest

from support import programs, textures
from support.processes import peak_bytes

MIB = 1 << 20
counts_memory = pytest.mark.skipif(bool(programs.sanitizers()), reason="sanitizers keep freed memory")


def bytes_under(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_textures_are_sent_stored_and_cached_in_a_fraction_of_their_bytes(farm, tmp_path):
    scene, raw = textures.write_gallery(tmp_path / "gallery.json", count=3, side=700), 3 * 4 * 700 * 700
    farm.start()
    assert farm.render(scene) == farm.render_alone(scene)
    sent = farm.workers()["w1"]["scene_bytes_received"]
    for size in (sent, bytes_under(farm.state / "blobs"), bytes_under(farm.folder / "cache1")):
        assert raw / 8 < size < raw / 3


@counts_memory
def test_submitting_holds_a_few_textures_at_a_time_and_leaves_no_file(farm, tmp_path):
    scene, raw = textures.write_gallery(tmp_path / "gallery.json", count=64, side=1024, grain=256), 256 * MIB
    (scratch := tmp_path / "scratch").mkdir()
    farm.start()
    one_core = ("taskset", "-c", min(os.sched_getaffinity(0)))
    result = farm.rtctl("submit", scene, env={"TMPDIR": scratch}, prefix=(*one_core, "time", "-f", "%M"))
    assert int(result.stderr.split()[-1]) * 1024 < raw / 2
    assert not list(scratch.iterdir())
    assert farm.finish(result.stdout.strip()) == farm.render_alone(scene)


def test_a_job_is_held_in_memory_where_no_scratch_file_can_be_made(farm, tmp_path):
    scene = textures.write_gallery(tmp_path / "gallery.json", count=5, side=2048)
    farm.start()
    job = farm.rtctl("submit", scene, env={"TMPDIR": tmp_path / "missing"}).stdout.strip()
    assert farm.finish(job) == farm.render_alone(scene)


@pytest.mark.slow
def test_a_job_too_large_for_that_is_refused_with_what_to_set(farm, tmp_path):
    scene = textures.write_gallery(tmp_path / "gallery.json", count=12, side=4096, grain=256)
    farm.start_master()
    assert "TMPDIR" in farm.rtctl("submit", scene, env={"TMPDIR": tmp_path / "missing"}, status=1).stderr


@counts_memory
def test_the_master_writes_a_frame_in_less_than_its_film(farm, scene):
    frame, film = [scene, "--format", "pfm", "--resolution", "3000x3000"], 3000 * 3000 * 12
    farm.start_master("--memory", "16M")
    farm.start_worker()
    assert farm.render(*frame) == farm.render_alone(*frame)
    assert peak_bytes(farm.master.pid) < film * 0.7


def test_bands_of_odd_tiles_give_the_local_multilayer_file(farm, scene):
    frame = [scene, "--format", "exr", "--multilayer", "--resolution", "500x450"]
    farm.start()
    assert farm.render(*frame, "--tile", 50) == farm.render_alone(*frame)
