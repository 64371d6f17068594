"""A state folder of an earlier release opens in this one. If this fails, mend the master and keep the archive.

A real master wrote it, from the scene beside it. The tiles in its spool are all sky.
"""

import json
import tarfile
from pathlib import Path

from support.pixels import rasters_of
from support.wire import REVISION

SPOOL_REVISION, SPOOLED_TILE_COUNT, TILE_COUNT = 1, 12, 96


def test_a_folder_of_format_1_keeps_its_jobs_images_and_tiles(farm):
    with tarfile.open(Path(__file__).parent / "state-1.tar.xz") as archive:
        archive.extractall(farm.folder)
    scene = farm.folder / "scenes" / "spheres.json"
    image = (farm.state / "images" / "1" / "spheres.bmp").read_bytes()
    farm.start_master()
    assert [(job["id"], job["name"], job["state"], job["priority"], job["error"])
            for job in json.loads(farm.rtctl("jobs", "--json").stdout)] == [
        (4, "paused", "paused", 7, None),
        (3, "under way", "running", 0, None),
        (2, "failed", "failed", 0, "on worker fragile: the renderer crashed"),
        (1, "finished", "done", 0, None)]
    assert farm.finish("1") == {"spheres.bmp": image}
    assert farm.get("/api/v1/jobs/1/images/spheres.bmp/preview").startswith(b"\x89PNG")
    assert "worker resting began" in farm.rtctl("logs", 1).stdout and "resting" in farm.rtctl("stats", 1).stdout

    farm.start_worker(name="resting")
    farm.start_worker(name="new")
    expected = rasters_of(farm.render_alone(scene))
    assert rasters_of(farm.finish("3")) == expected
    assert {name: worker["tiles_done"] for name, worker in farm.workers().items()} == {
        "resting": 0, "new": TILE_COUNT - (SPOOLED_TILE_COUNT if REVISION == SPOOL_REVISION else 0)}
    farm.rtctl("retry", 2)
    farm.rtctl("resume", 4)
    assert rasters_of(farm.finish("2")) == expected
    assert rasters_of(farm.finish("4")) == rasters_of(farm.render_alone(scene, "--orbit", 2))
    assert farm.submit(scene) == "5"
