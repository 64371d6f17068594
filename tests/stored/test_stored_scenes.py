"""Jobs that an earlier release stored, with every kind of record in them, finish with the right pixels.

make_state.py wrote the archive. If this fails, mend the reader and keep the archive.
"""

import tarfile
from pathlib import Path

import pytest

from support import programs
from support.pixels import agreement_db, pixels_of, rasters_of

FINISHED, HALF_DONE = "1", "2"
PAUSED = {"whitted": "3", "paths": "4", "rest": "5", "rocket": "6"}


@pytest.fixture
def stored(farm):
    with tarfile.open(Path(__file__).with_name("every-record-1.tar.xz")) as archive:
        archive.extractall(farm.folder)
    farm.start_master()
    return farm


def assert_as_released(farm, images, scene):
    """A later renderer draws other noise, so it must agree in the means of blocks."""
    expected = programs.read_images(farm.folder / "expected" / scene)
    assert images.keys() == expected.keys()
    for name in (name for name in expected if name.endswith(("png", "bmp", "ppm"))):
        assert agreement_db(pixels_of(name, images[name]), pixels_of(name, expected[name]), block=8) > 30, name


def test_a_finished_job_keeps_its_files(stored):
    assert stored.finish(FINISHED) == programs.read_images(stored.folder / "expected" / "rest")


def test_a_half_done_job_finishes_as_one_picture(stored):
    stored.start_worker()
    images = stored.finish(HALF_DONE)
    assert_as_released(stored, images, "paths")
    assert rasters_of(images) == rasters_of(stored.render_alone(stored.folder / "scenes" / "paths.json"))


@pytest.mark.parametrize("scene", PAUSED)
def test_a_paused_job_renders_the_scene_that_was_submitted(stored, scene):
    stored.rtctl("cancel", HALF_DONE)
    stored.start_worker()
    assert stored.job(PAUSED[scene])["state"] == "paused"
    stored.rtctl("resume", PAUSED[scene])
    images = stored.finish(PAUSED[scene])
    assert_as_released(stored, images, scene)
    # A model is stored as that release's reader understood it.
    if (source := stored.folder / "scenes" / f"{scene}.json").exists():
        assert rasters_of(images) == rasters_of(stored.render_alone(source))
