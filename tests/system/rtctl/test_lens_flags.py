"""The view's flags on cameras that are orthographic, shifted or clipped."""

import numpy as np
import pytest

from cli_helpers import pixels
from support import scenes

ORTHOGRAPHIC = {"Projection": "orthographic", "ViewHeight": "4"}


@pytest.fixture
def ball(rtctl, tmp_path):
    """Renders a unit ball, seen from 6 away, and gives the width, height and centre of what it covers."""
    def render(lens, *flags):
        scene = scenes.spheres(width=64, height=64, eye="0 0.7 6")
        camera = scene["Scene"]["Cameras"]["Camera"]
        camera.update(lens)
        if "Projection" in lens:
            del camera["FovY"], camera["NearDistance"]
        scene["Scene"]["VertexData"] = "0 0.7 0"
        scene["Scene"]["Objects"] = {"Sphere": {"_id": "1", "Material": "2", "Center": "1", "Radius": "1"}}
        rtctl("render", scenes.write(tmp_path / "ball.json", scene), "--transparent", "-o", "ball.png", *flags)
        rows, columns = np.nonzero(pixels(tmp_path / "ball.png")[..., 3])
        return np.ptp(columns) + 1, np.ptp(rows) + 1, columns.mean() + 0.5, rows.mean() + 0.5
    return render


@pytest.mark.parametrize("flags, centre", [
    ((), 32), (("--resolution", "128x64"), 64), (("--look-from", "30,9,-20"), 32), (("--orbit", 8, "--frames", 4), 32)])
def test_an_orthographic_view_keeps_its_scale(ball, flags, centre):
    assert ball(ORTHOGRAPHIC, *flags) == pytest.approx((32, 32, centre, 32), abs=0.5)


def test_fov_gives_an_orthographic_camera_perspective(ball):
    assert ball(ORTHOGRAPHIC, "--fov", 40) == ball({})


def test_a_shift_outlasts_fov_and_resolution(ball):
    lens = {"Shift": "0.125 0.25"}
    width, height, x, y = ball(lens)
    assert abs(x - 32) > 3 and ball(lens, "--fov", 60)[2:] == pytest.approx((x, y), abs=0.5)
    assert ball(lens, "--resolution", "128x64") == pytest.approx((width, height, x + 32, y), abs=0.5)


@pytest.mark.parametrize("eye", ["0,0.7,12", "0,0.7,3.5"])
def test_the_old_clipping_does_not_hide_what_a_moved_camera_looks_at(ball, eye):
    assert ball({"ClipNear": "4.5", "ClipFar": "8"}, "--look-from", eye) == ball({}, "--look-from", eye)
