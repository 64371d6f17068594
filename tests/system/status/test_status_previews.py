"""Any image as a PNG to look at, held against the same scene rendered straight to PNG files."""

import io

import numpy
import pytest
from PIL import Image

from status_client import ask, pixels
from support import scenes

CHANNELS = ("depth", "normal", "albedo", "id")


def write_passes(folder, extension, transparent=False, **options):
    scene = scenes.spheres(f"color.{extension}", **options)
    scene["Scene"]["Cameras"]["Camera"] |= {
        "Exposure": "-1", "Transparent": str(transparent).lower(),
        "Output": [{"ImageName": f"{channel}.{extension}", "Channel": channel} for channel in CHANNELS]}
    return scenes.write(folder / f"{extension}.json", scene)


def references(farm, *arguments, **options):
    files = farm.render_alone(write_passes(farm.folder / "reference", "png", *arguments, **options))
    return {name.removesuffix(".png"): numpy.asarray(Image.open(io.BytesIO(data)).convert("RGBA")).astype(int)
            for name, data in files.items()}


@pytest.mark.parametrize("extension, transparent, error_max", [
    ("exr", True, 1), ("pfm", False, 1), ("hdr", False, 6), ("ppm", False, 0), ("bmp", True, 0)])
def test_a_finished_file_is_shown_as_itself_at_full_size(farm, extension, transparent, error_max):
    farm.start()
    job_id = farm.submit(write_passes(farm.folder, extension, transparent, width=1000, height=120))
    farm.wait_for_state(job_id, "done")
    for channel, reference in references(farm, transparent, width=1000, height=120).items():
        path = f"/api/v1/jobs/{job_id}/images/{channel}.{extension}/preview"
        shown, seen = pixels(ask(farm, f"{path}?size=1000")), reference[..., 3] > 0
        assert (shown[..., 3] == reference[..., 3]).all(), channel
        assert numpy.abs(shown - reference)[seen].max() <= error_max, channel
        small = pixels(ask(farm, f"{path}?size=250"))
        assert small.shape == (30, 250, 4) and abs(small[..., 3].mean() - reference[..., 3].mean()) < 1, channel
        assert abs(small[small[..., 3] > 0][:, :3].mean() - reference[seen][:, :3].mean()) < 5, channel


def test_an_unfinished_pass_is_shown_as_itself(farm):
    farm.start()
    job_id = farm.submit(write_passes(farm.folder, "exr", width=640, height=480, samples=4096), "--tile", 8)
    farm.wait_for_progress(job_id, 0.002)
    farm.rtctl("pause", job_id)
    path = f"/api/v1/jobs/{job_id}/images"
    tiles = ask(farm, f"{path}/color.exr/tiles").json
    done = numpy.kron(numpy.reshape(tiles["state"], (tiles["rows"], -1)) == 2, numpy.ones((8, 8), bool))
    for channel, reference in references(farm, width=640, height=480).items():
        shown = pixels(ask(farm, f"{path}/{channel}.exr/preview"))
        if channel == "depth":  # scaled to the part that exists, so only its greyness is the same
            assert (shown[..., 0] == shown[..., 2]).all() and shown[done][:, 3].all()
        else:
            assert numpy.median(numpy.abs(shown - reference)[done].max(axis=1)) <= 2, channel
