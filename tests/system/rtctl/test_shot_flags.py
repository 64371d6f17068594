"""Skies, floors, view transforms, LUTs, depths and drafts."""

import itertools
import json
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

from cli_helpers import Gltf, names, pixels, rotation
from support import programs, scenes
from support.pixels import pixels_of

ROCKET = programs.ROOT / "scenes/assets/rocket.glb"
SMALL = ("--resolution", "32x24", "--samples", 4)
RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)


def write_pfm(path, rows):
    rows = np.array(rows, "<f4")
    path.write_bytes(b"PF\n%d %d\n-1\n" % rows.shape[1::-1] + rows[::-1].tobytes())
    return path


def cube_text(function, side=2, header=""):
    corners = itertools.product(np.linspace(0, 1, side), repeat=3)
    return f"{header}LUT_3D_SIZE {side}\n" + "".join("%g %g %g\n" % function(r, g, b) for b, g, r in corners)


SWAP = cube_text(lambda r, g, b: (b, g, r))


@pytest.fixture
def swatch(rtctl, tmp_path):
    """The pixel that some light becomes."""
    def develop(light, *flags, **tonemap):
        scene = scenes.spheres("a.png", 1, 1)
        scene["Scene"].update(BackgroundColor="%g %g %g" % light, Objects={})
        scene["Scene"]["Cameras"]["Camera"]["Tonemap"] = {"TMO": "Linear", "Gamma": "sRGB", **tonemap}
        rtctl("render", scenes.write(tmp_path / "a.json", scene), *flags)
        return tuple(pixels(tmp_path / "a.png")[0, 0])
    return develop


@pytest.mark.parametrize("flags, gaze, color", [
    ((), "1,0,0", RED), ((), "0,0,1", GREEN), ((), "0,0,-1", BLUE),
    (("--up", "z"), "1,0,0", RED), (("--up", "z"), "0,-1,0", GREEN),
    (("--environment-rotation", 90), "0,0,-1", RED), (("--environment-strength", 3), "-1,0,0", (3, 3, 3)),
    (("--environment-hidden",), "1,0,0", (0, 0, 0))])
def test_a_sky_lies_as_in_blender(rtctl, tmp_path, flags, gaze, color):
    """There its middle is along +x, and its right half along -y, which is glTF's +z."""
    sky = write_pfm(tmp_path / "sky.pfm", [[WHITE, BLUE, BLUE, RED, RED, GREEN, GREEN, WHITE]] * 4)
    far = ",".join(str(1000 * int(part)) for part in gaze.split(","))
    rtctl("render", ROCKET, "--environment", sky, "--no-floor", f"--look-from={far}",
          f"--look-at={far.replace('1', '2')}", "--fov", 1, "--resolution", "1x1", "--samples", 1,
          "-o", "a.pfm", *flags)
    assert pixels_of("a.pfm", (tmp_path / "a.pfm").read_bytes())[0, 0] == pytest.approx(color, abs=1e-3)


def test_a_sky_is_the_only_light_of_a_bare_model_and_is_never_replaced(rtctl, tmp_path):
    Image.new("RGB", (2, 1), (0, 188, 0)).save(tmp_path / "sky.png")
    rtctl("render", ROCKET, "--environment", "sky.png", *SMALL, "--environment-hidden", "-o", "a.png")
    assert pixels(tmp_path / "a.png")[..., 1].mean() > 50 and not pixels(tmp_path / "a.png")[..., ::2].any()
    rtctl("render", ROCKET, "--environment", "sky.png", *SMALL, "--no-floor", "-o", "a.png")
    assert pixels(tmp_path / "a.png")[0, 0] == pytest.approx((0, 188, 0), abs=1)
    assert "input" in rtctl("render", ROCKET, "--environment", "sky.png", "-o", "sky.png", status=1).stderr
    assert "none.hdr" in rtctl("check", ROCKET, "--environment", "none.hdr", status=1).stderr


@pytest.mark.parametrize("integrator", ["whitted", "path"])
def test_a_grey_ball_under_an_even_sky_is_as_grey_as_its_material(rtctl, tmp_path, integrator):
    scene = scenes.spheres("a.png", 1, 1)
    scene["Scene"].update(Lights={}, VertexData="0 0 0",
                          Materials={"Material": {"_id": "1", "DiffuseReflectance": "0.4 0.4 0.4"}},
                          Objects={"Sphere": {"Material": "1", "Center": "1", "Radius": "1"}})
    sky = write_pfm(tmp_path / "sky.pfm", [[WHITE]])
    rtctl("render", scenes.write(tmp_path / "a.json", scene), "--environment", sky,
          "--look-from", "0,0,5", "--look-at", "0,0,0", "--fov", 1, "--samples", 1024, "--integrator", integrator)
    assert pixels(tmp_path / "a.png")[0, 0] == pytest.approx([0.4 * 255] * 3, abs=6)


def test_a_sky_takes_the_white_of_a_scene_in_bytes(rtctl, scene, tmp_path):
    assert "--environment FILE" in rtctl("render", scene, "--environment-strength", 2, status=1).stderr
    rtctl("render", scene, "--environment", write_pfm(tmp_path / "sky.pfm", [[(0.5, 1, 0)]]), "-o", "a.png")
    assert pixels(tmp_path / "a.png")[0, 0] == pytest.approx((127, 255, 0), abs=1)


@pytest.mark.parametrize("floor", ["staged", "mesh", "none"])
def test_a_shadow_catcher_leaves_only_shadows_of_the_floor(rtctl, tmp_path, floor):
    scene = scenes.spheres()
    if floor == "none":
        del scene["Scene"]["Objects"]["Mesh"]
    path = ROCKET if floor == "staged" else scenes.write(tmp_path / "a.json", scene)
    rtctl("render", path, "--shadow-catcher", "--integrator", "path", "--resolution", "48x36", "--samples", 32,
          "-o", "a.png")
    picture = pixels(tmp_path / "a.png")
    shadow = (picture[..., 3] > 40) & (picture[..., :3].max(axis=2) < 10)
    assert picture[-1, -1, 3] < 20 and shadow.sum() > 10


@pytest.mark.parametrize("operator, light, expected", [
    ("neutral", (0.5, 0.3, 0.1), (181, 139, 69)), ("neutral", (0.04, 0.04, 0.04), (25, 25, 25)),
    ("neutral", (4, 1, 0.04), (253, 182, 150)), ("agx", (0, 0, 0), (0, 0, 0)), ("agx", (1e9, 1e9, 1e9), (255,) * 3),
    ("agx", (0.18, 0.18, 0.18), (118, 118, 118)), ("agx", (0.02, 0.02, 0.02), (32, 32, 32)),
    ("agx", (1, 0.05, 0.02), (216, 84, 57)), ("agx", (0.1, 0.5, 4), (159, 186, 243)),
    ("agx", (8, 3, 0.2), (252, 222, 196))])
def test_view_transforms_give_their_makers_values(swatch, operator, light, expected):
    """AgX's are what Blender 5 writes; Neutral's follow from the formula of its specification."""
    assert swatch(light, "--tonemap", operator) == pytest.approx(expected, abs=1 if operator == "agx" else 0)
    assert swatch(tuple(np.divide(light, 4)), TMO=operator, Exposure="2") == swatch(light, "--tonemap", operator)


SHAPED = "LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE 0 8\nLUT_3D_SIZE 2\n0 0 0\n.8 .8 .8\n1 1 1\n" + SWAP.split("\n", 1)[1]


@pytest.mark.parametrize("text, light, expected", [
    (SWAP, (1, 0.2, 0), (0, 51, 255)),
    ("\ufeff# by hand\r\ntitle \"a # b\"\r\n\r\n" + SWAP.lower().replace("\n", " \r\n"), (1, 0.2, 0), (0, 51, 255)),
    (cube_text(lambda r, g, b: (r * r, g, 1 - b), 5), (0.5, 0.4, 9), (64, 102, 0)),
    (cube_text(lambda r, g, b: (r, g, b), 2, "DOMAIN_MIN 0 0 -1\nDOMAIN_MAX 2 5 4\n"), (0.4, 1, 0), (51, 51, 51)),
    ("LUT_1D_SIZE 2\n1 0 0\n0 1 0.4\n", (0.2, 0.2, 0.5), (204, 51, 51)),
    ("LUT_1D_SIZE 2\nLUT_OUT_VIDEO_RANGE\n.06256 .06256 .06256\n.91887 .91887 .91887\n", (0, 0.2, 1), (0, 51, 255)),
    (SHAPED, (1, 4, 8), (255, 204, 51))])
def test_a_lut_of_scene_light_from_a_flag_a_scene_and_its_conversion(rtctl, swatch, tmp_path, text, light, expected):
    (tmp_path / "a.cube").write_bytes(text.encode())
    assert swatch(light, "--lut", "a.cube", "--lut-input", "linear") == expected
    assert swatch(light, TMO="LUT", File="a.cube") == expected
    rtctl("convert", "a.json", "-o", "b.json")
    rtctl("render", "b.json", "-o", "b.png")
    assert tuple(pixels(tmp_path / "b.png")[0, 0]) == expected


def test_a_look_takes_display_values_after_the_operator(swatch, tmp_path):
    (tmp_path / "a.cube").write_text(SWAP)
    assert swatch((1, 0.2159, 0), "--lut", "a.cube") == swatch((1, 0.2159, 0), Look="a.cube") == (0, 128, 255)
    assert swatch((3, 1, 0), "--lut", "a.cube", "--tonemap", "agx") == swatch((3, 1, 0), TMO="AgX")[::-1]


@pytest.mark.parametrize("text, cause", [
    ("", "no LUT_1D_SIZE"), (SWAP[:-6], "7 entries"), (SWAP + "0 0 0\n", "line 10"), ("0 0 0\n", "before LUT_1D_SIZE"),
    ("LUT_3D_SIZE 130\n", "limit of 129"), (SWAP.replace("1 1 1", "1 nan 1"), "line 9"),
    ("GAMMA 2\n" + SWAP, '"GAMMA"'),
    (SWAP.replace("1 1 1", "1 1"), "needs 3"), ("DOMAIN_MAX 1 0 1\n" + SWAP, "the lower")])
def test_a_broken_lut_is_named_with_its_fault(rtctl, scene, tmp_path, text, cause):
    (tmp_path / "a.cube").write_text(text)
    message = rtctl("check", scene, "--lut", "a.cube", status=1).stderr
    assert "a.cube" in message and cause in message


def test_a_lut_stays_with_the_job_and_counts_in_fingerprints(farm, rtctl, scene, tmp_path):
    lut = tmp_path / "a.cube"
    lut.write_text(cube_text(lambda r, g, b: (g * g, b, r), 25))
    flags = (scene, "--lut", lut, "--bit-depth", 16)
    expected = farm.render_alone(*flags)
    master = farm.start_master()
    job = farm.submit(*flags)
    lut.write_text(SWAP)
    master.kill()
    farm.start_master()
    farm.start_worker()
    assert farm.finish(job) == expected
    shown = pixels_of("a.png", farm.get(f"/api/v1/jobs/{job}/images/{next(iter(expected))}/preview"))
    assert np.abs(shown[..., :3].astype(int) - pixels_of("a.png", *expected.values())).max() <= 1
    assert farm.render(*flags) == farm.render_alone(*flags) != expected
    assert "rendered again" in rtctl("render", *flags, "--skip-existing", "-o", farm.folder / "out1").stderr


def chunks(path):
    data, at, found = path.read_bytes(), 8, {}
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        found[kind.decode()], at = data[at + 8:at + 8 + size], at + size + 12
    return found


def test_a_deep_png_holds_the_floats_and_colour_is_tagged(rtctl, tmp_path):
    flags = (ROCKET, *SMALL, "--transparent")
    rtctl("render", *flags, "--bit-depth", 16, "--aov", "depth", "-o", "a.png")
    rtctl("render", *flags, "-o", "b.png")
    command = ["ffmpeg", "-v", "error", "-i", tmp_path / "a.png", "-f", "rawvideo", "-pix_fmt", "rgba64le", "-"]
    raw = subprocess.run(command, capture_output=True, check=True).stdout
    deep = np.frombuffer(raw, "<u2").reshape(24, 32, 4) / 257
    assert np.abs(deep - pixels(tmp_path / "b.png")).max() < 1.01 and (deep % 1).any()
    assert "sRGB" in chunks(tmp_path / "a.png") and "sRGB" in chunks(tmp_path / "b.png")
    assert "sRGB" not in chunks(tmp_path / "a_depth.png")
    assert "8 or 16" in rtctl("render", ROCKET, "--bit-depth", 16, "--format", "bmp", status=1).stderr


def test_a_share_of_the_resolution_keeps_the_view_and_the_scenes_region(rtctl, farm, tmp_path):
    scene = scenes.spheres(width=96, height=64)
    path = scenes.write(tmp_path / "a.json", scene)
    assert farm.render_alone(path, "--resolution", "50%") == farm.render_alone(path, "--resolution", "48x32")
    scene["Scene"]["Cameras"]["Camera"]["Region"] = "10 20 30 8"
    for flags, size in (((), (8, 30)), (("--resolution", "50%"), (4, 15))):
        rtctl("render", scenes.write(path, scene), *flags)
        assert pixels(tmp_path / "spheres.png").shape[:2] == size


def test_a_draft_is_small_and_quick(rtctl):
    frame = json.loads(rtctl("check", ROCKET, "--draft", "--resolution", "4000x1000", "--json", "--no-estimate").stdout)
    assert [frame["frames"][0][key] for key in ("width", "height", "samples")] == [640, 160, 8]


def test_multilayer_takes_the_pictures_place_unless_a_tone_is_asked_for(rtctl, tmp_path):
    rtctl("render", ROCKET, *SMALL, "--multilayer", "-o", "a")
    rtctl("render", ROCKET, *SMALL, "--multilayer", "--tonemap", "agx", "-o", "b")
    assert names(tmp_path / "a") == ["rocket.exr"] and names(tmp_path / "b") == ["rocket.exr", "rocket.png"]
    assert "EXR" in rtctl("render", ROCKET, "--multilayer", "-o", "a.png", status=1).stderr


@pytest.mark.parametrize("lux", [3, 3000])
def test_a_models_own_light_is_filled_in_unless_the_file_is_a_shot(rtctl, tmp_path, lux):
    for has_camera in (False, True):
        gltf = Gltf()
        gltf.place(mesh=gltf.quad(gltf.material()))
        gltf.light({"type": "directional", "intensity": lux}, rotation=rotation(180, (0, 1, 0)))
        if has_camera:
            gltf.camera(0.5, 1, translation=[0, 0, 5])
        rtctl("render", gltf.write(tmp_path / "backlit.glb"), *SMALL)
        middle = pixels(tmp_path / "backlit.png")[10:14, 14:18].mean()
        assert middle < 5 if has_camera else middle > 120
