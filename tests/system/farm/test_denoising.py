"""Denoising, alone and on a farm. On one machine the two give the same bytes, whatever fails on the way."""

import os
import signal
from pathlib import Path

import numpy
import pytest

from support import scenes
from support.pixels import agreement_db, pixels_of
from support.programs import run
from support.relay import Kind, Outcome
from support.waiting import wait_until
from support.wire import FakeWorker

NO_LIBRARY = {"RTFARM_OIDN": "/nowhere/libOpenImageDenoise.so.2"}
NEXT_EVENT = "ImportanceSampling NextEventEstimation"


def write_scene(path, width=64, height=48, samples=2, floor=True, **keys):
    """Path-traced spheres under a sky, in units where 255 is white. The second camera is the first, left noisy."""
    scene = scenes.spheres("smooth.png", width, height, samples)
    camera = scene["Scene"]["Cameras"]["Camera"] | {"Renderer": "PathTracing", "RendererParams": NEXT_EVENT}
    scene["Scene"]["Cameras"]["Camera"] = [camera | keys | {"Denoise": "true"},
                                           camera | keys | {"_id": "2", "ImageName": "noisy.png"}]
    scene["Scene"] |= {"MaxRecursionDepth": "4", "BackgroundColor": "200 200 200"}
    scene["Scene"]["Lights"] = {"AreaLight": {"_id": "1", "Position": "2 5 3", "Normal": "0 -1 0", "Size": "6",
                                              "Radiance": "900 900 900"}}
    if not floor:
        del scene["Scene"]["Objects"]["Mesh"]
    return scenes.write(path, scene)


def pictures(images):
    return pixels_of("smooth.png", images["smooth.png"]), pixels_of("noisy.png", images["noisy.png"])


def denoiser_of(worker):
    children = [pid for task in Path(f"/proc/{worker.pid}/task").iterdir()
                for pid in (task / "children").read_text().split()]
    return next((int(pid) for pid in children if Path(f"/proc/{pid}/comm").read_text() == "denoiser\n"), None)


def denoising_worker(farm, relay):
    """It gets its lease, but none of the noisy tiles."""
    relay.downward.filter = lambda message: None if message[0] == Kind.TILE else message
    return farm.start_worker("--master", relay.address, name="starved")


def test_the_denoised_picture_is_nearer_the_truth(farm, denoiser, tmp_path):
    smooth, noisy = pictures(farm.render_alone(write_scene(tmp_path / "a.json")))
    _, truth = pictures(farm.render_alone(write_scene(tmp_path / "b.json", samples=256)))
    assert agreement_db(smooth, truth, 1) > agreement_db(noisy, truth, 1) + 4
    assert abs(smooth.mean() - truth.mean()) < 3


def test_alpha_survives_and_edges_have_no_fringe(farm, denoiser, tmp_path):
    scene = write_scene(tmp_path / "a.json", samples=16, floor=False, Transparent="true")
    images = farm.render_alone(scene)
    smooth, noisy = (picture.astype(float) for picture in pictures(images))
    assert (smooth[..., 3] == noisy[..., 3]).all()
    assert not smooth[noisy[..., 3] == 0].any()
    edge = (noisy[..., 3] > 0) & (noisy[..., 3] < 255)
    assert edge.sum() > 50
    assert smooth[edge][:, :3].mean() == pytest.approx(noisy[edge][:, :3].mean(), rel=0.15)
    assert farm.start().render(scene) == images


def test_a_frame_of_two_patches_has_no_seam(farm, denoiser, tmp_path):
    scene = write_scene(tmp_path / "a.json", width=2100, height=16, samples=1, FovY="0.2", GazePoint="0 0 3")
    images = farm.start(workers=2).render(scene, "--tile", 48)
    assert images == farm.render_alone(scene)
    steps = numpy.abs(numpy.diff(pictures(images)[0].astype(float), axis=1)).mean(axis=(0, 2))
    assert steps[2047] < 1 + steps[2020:2080].mean()


def test_without_the_library_render_says_how_to_get_it_and_writes_nothing(tmp_path):
    result = run("rtctl", "render", write_scene(tmp_path / "a.json"), "-o", tmp_path / "out", env=NO_LIBRARY, status=1)
    assert "deploy/install-packages denoiser" in result.stderr and "/nowhere/" in result.stderr
    assert not list(tmp_path.glob("out/*"))


def test_a_job_says_at_once_that_it_lacks_a_denoiser_and_goes_on_when_one_joins(farm, denoiser, tmp_path):
    farm.start_master()
    farm.start_worker(name="plain", env=NO_LIBRARY)
    submitted = farm.rtctl("submit", scene := write_scene(tmp_path / "a.json"), env=NO_LIBRARY)
    job_id = submitted.stdout.strip()
    assert "deploy/install-packages denoiser" in submitted.stderr
    wait_until(lambda: farm.job(job_id)["images_done"] == 1, "the image that is not denoised")
    assert "RTFARM_OIDN" in farm.job(job_id)["waiting"] and "RTFARM_OIDN" in farm.rtctl("status", job_id).stdout
    preview = pixels_of("preview.png", farm.get(f"/api/v1/jobs/{job_id}/images/smooth.png/preview"))
    expected = farm.render_alone(scene)
    assert agreement_db(preview[..., :3], pictures(expected)[1], 1) > 40

    farm.master.stop()
    farm.start_master()
    wait_until(lambda: "Open Image Denoise" in (farm.job(job_id)["waiting"] or ""), "the reason after a restart")
    farm.start_worker(name="able")
    assert farm.finish(job_id) == expected
    assert {name: worker["can_denoise"] for name, worker in farm.workers().items()} == {"plain": False, "able": True}


def test_a_worker_and_then_the_master_are_killed_during_denoising(farm, relay, denoiser, tmp_path):
    starved = denoising_worker(farm, relay)
    job_id = farm.submit(scene := write_scene(tmp_path / "a.json", width=300))
    wait_until(lambda: farm.workers()["starved"]["phase"] == "denoising", "the denoising phase")
    starved.kill()

    relay.downward.filter = lambda message: message
    relay.upward.filter = lambda message: None if len(relay.upward.of_kind(Kind.PIECE)) > 1 else message
    farm.start_worker("--master", relay.address)
    relay.upward.wait_for(Kind.PIECE, 2)
    farm.master.kill()
    relay.upward.filter = lambda message: message
    relay.close()
    farm.start_master()
    farm.start_worker()
    assert farm.finish(job_id) == farm.render_alone(scene)


def test_a_killed_denoiser_is_tried_again_and_a_cancelled_one_is_ended(farm, denoiser, tmp_path):
    farm.start_master()
    worker = farm.start_worker()
    job_id = farm.submit(write_scene(tmp_path / "a.json", width=640, height=480, samples=1))
    os.kill(first := wait_until(lambda: denoiser_of(worker), "the denoiser"), signal.SIGKILL)
    worker.wait_for_log("the denoiser was killed")
    os.kill(second := wait_until(lambda: denoiser_of(worker), "another denoiser"), signal.SIGSTOP)
    assert second != first
    farm.rtctl("cancel", job_id)
    wait_until(lambda: not Path(f"/proc/{second}").exists(), "the denoiser to end")


def test_damaged_noisy_tiles_are_traced_again_before_denoising(farm, denoiser, tmp_path):
    farm.start_master()
    farm.start_worker(env=NO_LIBRARY)
    job_id = farm.submit(scene := write_scene(tmp_path / "a.json"))
    wait_until(lambda: farm.job(job_id)["progress"] == 1, "all tiles")
    farm.master.stop()
    spool = bytearray((path := farm.state / f"spools/{job_id}-0").read_bytes())
    spool[-2] ^= 0x10
    path.write_bytes(spool)
    farm.start_master()
    farm.start_worker()
    assert farm.finish(job_id) == farm.render_alone(scene)
    assert "damaged tiles will be rendered again: 1," in farm.master.log


def test_a_denoiser_that_keeps_crashing_fails_the_job_by_name(farm, tmp_path):
    farm.start_master()
    farm.start_worker(env=NO_LIBRARY)
    job_id = farm.submit(write_scene(tmp_path / "a.json"))
    wait_until(lambda: farm.job(job_id)["progress"] == 1, "all tiles")
    with FakeWorker(farm.address, can_denoise=True) as worker:
        for _ in range(3):
            worker.send(Kind.LEASE_END, worker.expect(Kind.DENOISE)[0], Outcome.CRASHED, 0, 0, 0, 0, "it broke", 0)
        error = farm.wait_for_state(job_id, "failed")["error"]
    assert error == "on worker fake: it broke; in frame 1 (smooth.png), denoising patch 0 at 0,0"


def test_a_piece_of_another_patch_is_refused(farm, tmp_path):
    farm.start_master()
    farm.start_worker(env=NO_LIBRARY)
    job_id = farm.submit(write_scene(tmp_path / "a.json"))
    wait_until(lambda: farm.job(job_id)["progress"] == 1, "all tiles")
    with FakeWorker(farm.address, can_denoise=True) as worker:
        worker.send(Kind.PIECE, worker.expect(Kind.DENOISE)[0], 1, 0, 0, 0, b"\0")
        assert "a piece that no lease asked for" in worker.expect(Kind.BYE)[1]


def test_a_worker_says_when_denoising_would_pass_its_memory(farm, denoiser, tmp_path):
    farm.start_master()
    farm.start_worker("--max-memory", "60M")
    job_id = farm.submit(write_scene(tmp_path / "a.json"))
    assert "over this worker's --max-memory of 60 MiB" in farm.wait_for_state(job_id, "failed")["error"]
    assert farm.job(job_id)["fps"] is None
