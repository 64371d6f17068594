"""However a farm is made up, and whatever happens to it, it gives the files that `rtctl render` gives."""

import pytest

from support import effects, programs
from support.relay import Kind, lose_all_after_tiles

ISAS = programs.isas()
TILE_SIDES = (7, 32, 200)


@pytest.fixture(params=["every effect", "path traced"])
def job(request, tmp_path):
    if request.param == "every effect":
        return [effects.write_whitted(tmp_path / "scene")]
    return [effects.write_path_traced(tmp_path / "scene"), "--noise", 0.3]


def differing(images, expected):
    assert images.keys() == expected.keys()
    return [name for name in expected if images[name] != expected[name]]


def test_workers_tiles_threads_and_instruction_sets_change_no_byte(farm, job):
    expected = farm.render_alone(*job, "--threads", 1)
    farm.start_master()
    for index, side in enumerate(TILE_SIDES):
        worker = farm.start_worker("--isa", ISAS[index % len(ISAS)], threads=3 - index)
        assert differing(farm.render(*job, "--tile", side), expected) == [], f"one worker, tiles of {side}"
        assert worker.stop() == 0

    for index in range(3):
        farm.start_worker("--isa", ISAS[index % len(ISAS)], threads=index + 1, name=f"mixed{index}")
    for side in TILE_SIDES:
        assert differing(farm.render(*job, "--tile", side), expected) == [], f"three workers, tiles of {side}"
    assert sum(worker["tiles_done"] > 0 for worker in farm.workers().values()) > 1
    assert farm.metric("tile_mismatches_total") == 0


def test_another_instruction_set_finishes_what_a_killed_worker_began(farm, relay, job):
    lose_all_after_tiles(relay, 6)
    doomed = farm.start_worker("--master", relay.address, "--isa", ISAS[-1])
    job_id = farm.submit(*job, "--tile", 32)
    relay.upward.wait_for(Kind.TILE, 7)
    doomed.kill()
    assert farm.wait_for_progress(job_id)["state"] != "done"
    farm.start_worker("--isa", ISAS[0], threads=2)
    assert differing(farm.finish(job_id), farm.render_alone(*job)) == []


def test_the_noise_target_really_stops_pixels_of_that_scene_early(farm, tmp_path):
    job = [effects.write_path_traced(tmp_path / "scene"), "--region", "0,0,40,31"]
    assert "paths_color.exr" in differing(farm.render_alone(*job, "--noise", 0.3), farm.render_alone(*job))
