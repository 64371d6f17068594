"""Scenes at the edges of what makes sense, from the file to the PNG."""

import math

import numpy
import pytest
from PIL import Image

from support import scenes

BACKGROUND = (30, 50, 90)


@pytest.fixture
def render(rtctl, tmp_path):
    def run(scene):
        rtctl("render", scenes.write(tmp_path / "odd.json", scene))
        return numpy.asarray(Image.open(tmp_path / "odd.png").convert("RGB")).astype(int)
    return run


def ball(width=65, height=65, fov=40, distance=5, radius=1):
    """A white ball at the origin, whose nearest point gets exactly 200.5 from a light along the gaze."""
    return {"Scene": {
        "BackgroundColor": BACKGROUND,
        "Cameras": {"Camera": {"Position": [0, 0, distance], "GazePoint": [0, 0, 0], "Up": [0, 1, 0], "FovY": fov,
                               "ImageResolution": [width, height], "ImageName": "odd.png"}},
        "Lights": {"DirectionalLight": {"Direction": [0, 0, -1], "Radiance": [200.5] * 3}},
        "Materials": {"Material": [{"_id": 1, "DiffuseReflectance": [1, 1, 1], "AmbientReflectance": [1, 0.5, 0]}]},
        "Objects": {"Sphere": {"Material": 1, "Center": [0, 0, 0], "Radius": radius}}}}


def covered(line):
    return int((line != BACKGROUND).any(axis=-1).sum())


def expected_width(height, fov, distance, radius):
    return height * math.tan(math.asin(radius / distance)) / math.tan(math.radians(fov / 2))


def test_one_pixel(render):
    assert render(ball(1, 1)).tolist() == [[[200, 200, 200]]]


def test_a_strip_of_4000_by_3(render):
    picture = render(ball(4000, 3, fov=0.1, distance=5))
    assert picture.shape == (3, 4000, 3)
    assert covered(picture[1]) == pytest.approx(expected_width(3, 0.1, 5, 1), abs=2)
    assert abs(picture - picture[:, ::-1]).max() <= 1


@pytest.mark.parametrize("fov, distance", [(1, 200), (179, 1.0002)])
def test_extreme_fields_of_view(render, fov, distance):
    picture = render(ball(201, 201, fov, distance))
    assert covered(picture[100]) == pytest.approx(expected_width(201, fov, distance, 1), abs=2)
    assert picture[100, 100].tolist() == [200, 200, 200]


def test_no_lights(render):
    scene = ball()
    del scene["Scene"]["Lights"]
    picture = render(scene)
    assert (picture[32, 32].tolist(), tuple(picture[0, 0])) == ([0, 0, 0], BACKGROUND)
    scene["Scene"]["Lights"] = {"AmbientLight": [100, 100, 100]}
    assert render(scene)[32, 32].tolist() == [100, 50, 0]


def test_no_objects(render):
    scene = ball()
    del scene["Scene"]["Objects"], scene["Scene"]["Materials"]
    assert (render(scene) == BACKGROUND).all()


def test_camera_inside_glass(render):
    """From the middle of a glass ball every ray meets the surface head on, and all of it gets out in the end."""
    scene = ball(distance=0)
    scene["Scene"]["Cameras"]["Camera"]["GazePoint"] = [0, 0, -1]
    scene["Scene"]["Materials"]["Material"] = {"_id": 1, "_type": "dielectric", "RefractionIndex": 1.5}
    scene["Scene"] |= {"BackgroundColor": [100.5, 200.5, 50.5], "BackgroundInReflections": True}
    assert (render(scene) == [100, 200, 50]).all()


def test_100000_coincident_triangles(render):
    def triangles(count):
        scene = ball(24, 24)
        scene["Scene"]["Objects"] = {"Mesh": {"Material": 1, "VertexData": "-1 -1 0  1 -1 0  0 1 0.2",
                                              "Faces": "1 2 3 " * count}}
        return render(scene)
    one = triangles(1)
    assert covered(one) > 50
    assert (triangles(100_000) == one).all()


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_a_scene_scaled_with_its_epsilon(render, factor):
    def scaled(text, by):
        return [float(word) * by for word in text.split()]

    plain = scenes.spheres("odd.png", 192, 128)
    expected = render(plain)
    scene = plain["Scene"]
    camera, lamp = scene["Cameras"]["Camera"], scene["Lights"]["PointLight"]
    lengths = [(scene, "VertexData"), (camera, "Position"), (camera, "GazePoint"), (lamp, "Position")]
    for owner, key in lengths + [(sphere, "Radius") for sphere in scene["Objects"]["Sphere"]]:
        owner[key] = scaled(owner[key], factor)
    lamp["Intensity"] = scaled(lamp["Intensity"], factor**2)
    glass = scene["Materials"]["Material"][3]
    glass["AbsorptionCoefficient"] = scaled(glass["AbsorptionCoefficient"], 1 / factor)
    scene["ShadowRayEpsilon"] = 1e-3 * factor
    assert (abs(render(plain) - expected).max(axis=-1) > 1).sum() <= 3


def test_glass_within_glass_at_the_depth_limit_ends_and_keeps_its_light(render):
    scene = ball(12, 12)
    scene["Scene"] |= {"BackgroundColor": [200, 200, 200], "BackgroundInReflections": True, "MaxRecursionDepth": 64}
    scene["Scene"]["Cameras"]["Camera"]["NumSamples"] = 16
    scene["Scene"]["Materials"]["Material"] = {"_id": 1, "_type": "dielectric", "RefractionIndex": 2.5}
    scene["Scene"]["Objects"]["Sphere"] = [{"Material": 1, "Center": [0, 0, 0], "Radius": 1.5 - shell / 10}
                                           for shell in range(12)]
    assert render(scene).mean() == pytest.approx(200, abs=3)
