"""What the flags for view, quality and files do to the picture."""

import itertools
import json

import numpy as np
import pytest

from cli_helpers import exr_planes, names, pixels
from support import programs, scenes


@pytest.fixture
def render(rtctl, tmp_path):
    """render(scene or its path, *flags) returns a new folder of its files."""
    numbers = itertools.count()

    def run(scene, *flags):
        folder = tmp_path / f"out{next(numbers)}"
        path = scenes.write(folder.with_suffix(".json"), scene) if isinstance(scene, dict) else scene
        rtctl("render", path, "-o", folder, *flags)
        return folder
    return run


def with_camera(**keys):
    scene = scenes.spheres()
    scene["Scene"]["Cameras"]["Camera"].update(keys)
    return scene


def tone_mapped():
    return with_camera(ImageName="spheres.exr", Tonemap={"TMO": "Photographic", "TMOOptions": "0.18 1"})


def picture(folder, name="spheres.png"):
    return pixels(folder / name)


def assert_alike(first, second):
    """Cameras that differ by rounding may part at a few edges."""
    assert first.shape == second.shape and (np.abs(first - second) > 1).mean() < 0.002


def test_samples_and_resolution_equal_the_same_keys_in_the_scene(render, scene):
    edited = render(scenes.spheres(width=48, height=32, samples=5))
    assert programs.read_images(render(scene, "--resolution", "48X32", "--samples", 5)) == programs.read_images(edited)


def test_a_model_is_not_stretched(render, tmp_path):
    model = scenes.write_terrain_ply(tmp_path / "hill.ply", 4)
    spans = []
    for size in ("120x40", "200x40"):
        covered = picture(render(model, "--resolution", size, "--samples", 1, "--transparent"), "hill.png")[..., 3] > 0
        spans.append(covered.any(axis=0).sum())
    assert spans[0] == spans[1] > 10


def test_seed_and_pattern_change_the_samples_but_tile_and_threads_do_not(render, scene):
    def image(*flags):
        return (render(scene, "--samples", 4, *flags) / "spheres.png").read_bytes()
    assert image() == image("--tile", 7, "--threads", 3) == image("--tile", 200, "--isa", "portable")
    choices = [(), ("--seed", 9), ("--pattern", "grid"), ("--pattern", "random")]
    assert len({picture(render(scene, "--samples", 4, *flags)).tobytes() for flags in choices}) == 4
    grids = [picture(render(scene, "--samples", 4, "--pattern", "grid", "--seed", seed)) for seed in (0, 9)]
    assert (grids[0] == grids[1]).all()


def test_noise_stops_pixels_early(rtctl, scene):
    def rays(*flags):
        report = rtctl("check", scene, "--json", "--resolution", "24x16", "--samples", 256, *flags).stdout
        return json.loads(report)["estimate"]["rays"]
    assert rays("--noise", 0.2) < 0.7 * rays()
    assert "--samples" in rtctl("render", scene, "--noise", 0.1).stderr


def test_a_region_has_the_values_of_that_part_of_the_frame(rtctl, render, scene):
    flags = ("--format", "exr", "--samples", 3)
    whole = exr_planes(render(scene, *flags) / "spheres.exr")
    part = exr_planes(render(scene, *flags, "--region", "13,21,50,19") / "spheres.exr")
    assert all(np.array_equal(part[name], whole[name][21:40, 13:63]) for name in "RGB")
    assert "outside the 96x64 frame" in rtctl("render", scene, "--region", "90,0,7,1", status=1).stderr


def test_a_region_warns_only_under_a_whole_frame_operator(rtctl, scene):
    assert "warning" not in rtctl("render", scene, "--region", "0,0,9,9").stderr
    assert "measures only the --region" in rtctl("render", scene, "--region", "0,0,9,9", "--tonemap", "aces").stderr


@pytest.mark.parametrize("keys", [{}, {"_handedness": "left"}])
def test_look_flags_equal_the_same_keys_in_the_scene(render, keys):
    moved = render(with_camera(**keys), "--look-from", "-4, 3, 2", "--look-at", "0 1 -1", "--fov", 55)
    assert_alike(picture(moved), picture(render(with_camera(Position="-4 3 2", GazePoint="0 1 -1", FovY="55", **keys))))


def test_look_from_alone_keeps_the_subject_in_view_even_from_above(rtctl, scene):
    report = json.loads(rtctl("check", scene, "--json", "--no-estimate", "--look-from", "8,0.7,-0.2").stdout)
    assert report["frames"][0]["gaze"] == pytest.approx([-1, 0, 0], abs=0.05)
    rtctl("render", scene, "--look-from", "0,9,0", "--look-at", "0,0,0")
    assert "cannot look at" in rtctl("render", scene, "--look-at", "0,1.5,6", status=1).stderr


def test_an_orbit_starts_at_the_still_and_turns_about_the_subject(render, scene):
    folder = render(scene, "--orbit", 4, "--look-at", "0,0.7,0")
    assert names(folder) == [f"spheres_000{number}.png" for number in (1, 2, 3, 4)]
    for number, eye in enumerate(("0 1.5 6", "6 1.5 0", "0 1.5 -6", "-6 1.5 0"), 1):
        assert_alike(picture(folder, f"spheres_000{number}.png"), picture(render(scenes.spheres(eye=eye))))
    assert np.array_equal(picture(render(scene, "--orbit", 2), "spheres_0001.png"), picture(render(scene)))


def test_an_orbit_ignores_the_floor_and_follows_up(rtctl, tmp_path):
    scene = scenes.spheres()
    scene["Scene"]["VertexData"] = "-9 0 9  900 0 9  900 0 -9  -9 0 -9  -1 1 0  0 1 0  1 1 0"
    path = scenes.write(tmp_path / "long floor.json", scene)

    def opposite(*flags):
        return json.loads(rtctl("check", path, "--json", "--no-estimate", "--orbit", 2, *flags).stdout)["frames"][1]
    assert opposite()["position"] == pytest.approx([0, 1.5, -6], abs=1e-4)
    assert opposite("--up", "x")["position"] == pytest.approx([0, 0.5, -6], abs=1e-4)


def test_an_orbit_keeps_one_exposure_whichever_frames_are_rendered(render):
    def sky(folder, name):
        return tuple(picture(folder, name)[0, 0])
    orbit = render(tone_mapped(), "--orbit", 4, "--look-at", "0,0.7,0")
    assert len({sky(orbit, f"spheres_000{number}.png") for number in (1, 2, 3, 4)}) == 1
    assert sky(orbit, "spheres_0001.png") == sky(render(tone_mapped()), "spheres.png")
    assert sky(orbit, "spheres_0003.png") != sky(render(tone_mapped(), "--look-from", "0,1.5,-6"), "spheres.png")
    later = render(tone_mapped(), "--orbit", 4, "--look-at", "0,0.7,0", "--frames", 3)
    assert (later / "spheres_0003.png").read_bytes() == (orbit / "spheres_0003.png").read_bytes()


@pytest.mark.parametrize("extension", ["bmp", "PPM"])
def test_other_8_bit_formats_hold_the_same_pixels(render, scene, extension):
    folder = render(scene, "--format", extension)
    assert names(folder) == [f"spheres.{extension.lower()}"]
    assert np.array_equal(picture(folder, names(folder)[0]), picture(render(scene)))


def test_format_picks_among_the_files_of_a_tone_mapped_camera(render):
    both = programs.read_images(render(tone_mapped()))
    for name in ("spheres.exr", "spheres.png"):
        assert programs.read_images(render(tone_mapped(), "--format", name[-3:])) == {name: both[name]}


def test_exposure_and_srgb_give_known_values_for_the_background(render, scene):
    def sky(*flags):
        return picture(render(scene, *flags))[0, 0].tolist()
    assert sky() == sky("--tonemap", "none") == [30, 50, 90]
    assert sky("--exposure", 1) == [60, 100, 180] and sky("--exposure", "-1") == [15, 25, 45]
    assert sky("--srgb") == [int(255 * (1.055 * (value / 255) ** (1 / 2.4) - 0.055)) for value in (30, 50, 90)]
    assert exr_planes(render(scene, "--format", "exr", "--exposure", 2) / "spheres.exr")["B"][0, 0] == 360


@pytest.mark.parametrize("operator", ["Photographic", "Filmic", "ACES"])
def test_tonemap_equals_the_same_operator_in_the_scene(render, scene, operator):
    edited = render(with_camera(Tonemap={"TMO": operator}))
    assert np.array_equal(picture(render(scene, "--tonemap", operator)), picture(edited))
    assert names(render(scene, "--format", "exr", "--tonemap", operator)) == ["spheres.exr", "spheres.png"]


def test_transparent_writes_coverage_where_the_format_can(rtctl, render, scene):
    alpha = picture(render(scene, "--transparent", "--samples", 16))[..., 3]
    assert alpha[0, 0] == 0 and alpha[-1, 0] == 255 and ((alpha > 0) & (alpha < 255)).any()
    assert "cannot hold alpha" in rtctl("render", scene, "--transparent", "--format", "ppm", status=1).stderr


def test_depth_beside_a_png_is_a_png_where_nearer_is_lighter(render, scene):
    folder = render(scene, "--aov", "depth")
    assert names(folder) == ["spheres.png", "spheres_depth.png"]
    depth = picture(folder, "spheres_depth.png")[:, 0, 0]
    assert depth[0] == 0 and depth[-1] > depth[45] > depth[35] > 0
    assert np.array_equal(picture(folder), picture(render(scene)))


def test_passes_are_exr_files_of_plain_values(render, scene):
    folder = render(scene, "--aov", "depth,normal", "--aov", "albedo,id", "--format", "exr", "--exposure", 3)
    assert names(folder) == [f"spheres{part}.exr" for part in ("", "_albedo", "_depth", "_id", "_normal")]

    def floor(part):
        return {name: float(plane[-1, 0]) for name, plane in exr_planes(folder / f"spheres_{part}.exr").items()}
    assert floor("normal") == pytest.approx({"R": 0, "G": 1, "B": 0}, abs=1e-5)
    assert floor("albedo") == pytest.approx({"R": 0.6, "G": 0.6, "B": 0.6}, abs=1e-5)
    assert 2 < floor("depth")["Z"] < 4
    assert np.unique(exr_planes(folder / "spheres_id.exr")["Y"]).tolist() == [0, 1, 2, 3, 4]


def test_path_tracing_a_classic_scene_keeps_its_direct_light_and_adds_bounces(render):
    scene = scenes.spheres(samples=32)
    scene["Scene"]["Lights"]["AmbientLight"] = "0 0 0"
    direct, bounced = (picture(render(scene, "--integrator", name))[40:] for name in ("whitted", "path"))
    assert 1 < bounced.mean() / direct.mean() < 1.25
    in_shadow = direct.sum(axis=2) == 0
    assert in_shadow.any() and bounced[in_shadow].mean() > 1
