"""Shadow catchers and holdouts, seen from straight above: a pixel is a quarter of a unit, and x runs to the right."""

import json

import numpy
import pytest

from support import scenes
from support.layers import Layers

PATHS = {"Renderer": "PathTracing", "RendererParams": "ImportanceSampling NextEventEstimation MIS_BALANCE"}
SKY = {"SphericalDirectionalLight": {"Radiance": [1, 1, 1]}}
UNDER_BALL, LEFT, RIGHT, CORNER = (16, 16), (16, 8), (16, 24), (1, 1)


def sun(towards_x, radiance=3):
    return {"Direction": [towards_x, -1, 0], "Radiance": [radiance] * 3}


def stage(lights, samples=4, ball=None, floor=None, **camera):
    """A ball of radius 1, 2 above a floor. Unless `ball` is given, the camera looks through it."""
    return {"Scene": {
        "BackgroundColor": [0.2, 0.4, 0.8],
        "Cameras": {"Camera": {"Position": [0, 20, 0], "GazePoint": [0, 0, 0], "Up": [0, 0, -1],
                               "Projection": "orthographic", "ViewHeight": 8.25, "ImageResolution": [33, 33],
                               "NumSamples": samples, "ImageName": "top.exr", "Transparent": True, **camera}},
        "Lights": lights,
        "Materials": {"Material": [{"_id": "floor", "DiffuseReflectance": [0.8, 0.1, 0.1]}, {"_id": "black"},
                                   {"_id": "white", "DiffuseReflectance": [0.8] * 3},
                                   {"_id": "lamp", "Emission": [30] * 3}, {"_id": "dim", "Emission": [1e-4] * 3},
                                   {"_id": "mirror", "_type": "mirror", "MirrorReflectance": [1] * 3}]},
        "VertexData": "-9 0 9  9 0 9  9 0 -9  -9 0 -9",
        "Objects": {"Mesh": {"Material": "floor", "Faces": "1 2 3  1 3 4", "_shadowCatcher": True, **(floor or {})},
                    "Sphere": [{"Material": "black", "Center": [0, 2, 0], "Radius": 1,
                                **({"_hiddenFromCamera": True} if ball is None else ball)}]}}}


@pytest.fixture
def render(rtctl, tmp_path):
    def run(scene, *arguments):
        rtctl("render", scenes.write(tmp_path / "top.json", scene), *arguments)
        return Layers(tmp_path / "top.exr")
    return run


@pytest.mark.parametrize("renderer", [{}, PATHS])
def test_a_shadow_is_the_share_of_the_light_that_it_takes(render, renderer):
    picture = render(stage({"DirectionalLight": [sun(1, 3), sun(-1, 1)]}, **renderer))
    alpha = picture.planes["A"]
    assert (alpha[RIGHT], alpha[LEFT], alpha[CORNER]) == pytest.approx((0.75, 0.25, 0), abs=1e-5)
    assert not picture.layer().any()


def test_the_share_is_taken_over_the_pixel_when_a_sample_picks_one_of_many_lights(render):
    lights = {"DirectionalLight": [sun(1, 30)] + [sun(-1, 2)] * 5}
    alpha = render(stage(lights, 256, **PATHS)).planes["A"]
    assert (alpha[RIGHT], alpha[LEFT]) == pytest.approx((0.75, 0.25), abs=0.04)


@pytest.mark.parametrize("renderer", [{}, PATHS, {"Renderer": "PathTracing"}])
def test_an_even_sky_loses_the_ball_s_form_factor(render, renderer):
    alpha = render(stage(SKY, 1024, **renderer), "--region", "16,16,9,1").planes["A"][0]
    assert (alpha[0], alpha[8]) == pytest.approx((1 / 4, 2 / 8 ** 1.5), abs=0.02)


@pytest.mark.parametrize("renderer", [{}, PATHS])
def test_an_emitter_casts_shadows_of_others_and_none_of_itself(render, renderer):
    scene = stage({}, 16, **renderer)
    scene["Scene"]["Objects"]["Sphere"].append({"Material": "lamp", "Center": [-6, 8, 0], "Radius": 0.5})
    alpha = render(scene).planes["A"]
    assert alpha[RIGHT] == 1 and alpha[:, :8].max() < 1e-5


def test_an_object_that_glows_still_casts_a_shadow(render):
    scene = stage({"DirectionalLight": sun(1)}, ball={"Material": "dim"}, **PATHS)
    assert render(scene).planes["A"][RIGHT] == pytest.approx(1, abs=1e-3)


def test_catchers_cast_no_shadow_on_each_other(render):
    scene = stage({"DirectionalLight": sun(1), **SKY}, ball={"Material": "white", "_shadowCatcher": True}, **PATHS)
    assert render(scene).planes["A"].max() < 1e-5


@pytest.mark.parametrize("material", ["white", "mirror"])
def test_other_objects_see_the_catcher_as_it_is(render, material):
    def ball_of(is_catcher):
        scene = stage(SKY, ball={"Material": material}, floor={"_shadowCatcher": is_catcher}, **PATHS,
                      Position=[0, 2, 20], GazePoint=[0, 2, 0], Up=[0, 1, 0])
        return render(scene, "--region", "14,14,5,5").layer(letters="RGBA")
    ball = ball_of(True)
    assert (ball == ball_of(False)).all() and ball[4, 2, 0] > 1.5 * ball[4, 2, 2]


@pytest.mark.parametrize("sky, background", [({}, [0.2, 0.4, 0.8]), (SKY, [1, 1, 1])])
def test_without_alpha_it_is_the_same_picture_laid_over_the_background(render, sky, background):
    options = {"lights": {"DirectionalLight": sun(1), **sky}, "ball": {"Material": "white"}, **PATHS}
    cutout = render(stage(**options)).layer(letters="RGBA")
    expected = cutout[..., :3] + (1 - cutout[..., 3:]) * background
    assert cutout[RIGHT][3] > 0.3
    assert render(stage(**options, Transparent=False)).layer() == pytest.approx(expected, abs=1e-5)


def test_a_noise_target_goes_on_sampling_a_noisy_shadow(render):
    scene = stage(SKY, 4096, **PATHS, NoiseTarget=0.01)
    assert render(scene, "--region", "15,15,3,3").planes["A"] == pytest.approx(0.245, abs=0.025)


def test_denoising_smooths_the_shadow_and_leaves_the_subject_solid(render, denoiser):
    def alpha_of(samples, **camera):
        return render(stage(SKY, samples, ball={}, **PATHS, **camera)).planes["A"]
    truth, noisy, smooth = alpha_of(256), alpha_of(4), alpha_of(4, Denoise=True)
    assert numpy.square(smooth - truth).mean() < numpy.square(noisy - truth).mean() / 4
    assert (smooth[14:19, 14:19] == 1).all()


@pytest.mark.parametrize("transparent", [True, False])
def test_a_holdout_is_a_hole_that_still_casts_its_shadow(render, transparent):
    scene = stage({"DirectionalLight": sun(1)}, ball={"Material": "white", "_holdout": True},
                  floor={"_shadowCatcher": False}, Transparent=transparent, Multilayer=True)
    picture = render(scene)
    assert picture.layer(letters="RGBA")[UNDER_BALL].tolist() == [0, 0, 0, not transparent]
    assert picture.layer(letters="RGBA")[RIGHT].tolist() == [0, 0, 0, 1] and picture.planes["R"][LEFT] > 0
    assert picture.planes["CryptoObject00.G"][UNDER_BALL] == 0


def test_convert_keeps_the_keys(rtctl, tmp_path):
    rtctl("convert", scenes.write(tmp_path / "top.json", stage(SKY, ball={"_holdout": True}, Multilayer=True)),
          "-o", tmp_path / "again.json")
    text = json.dumps(json.loads((tmp_path / "again.json").read_text()))
    assert [text.count(key) for key in ("_shadowCatcher", "_holdout", "Multilayer")] == [1, 1, 1]
