"""A bare model is framed and lit."""

import json
import math

import numpy as np
import pytest
from PIL import Image

from model_files import (CUBE_POINTS, CUBE_QUADS, Gltf, facing_camera, obj_text, picture, ply_text, png, render,
                         stl_bytes, write)
from support import programs


def box(size, offset=(0, 0, 0)):
    return obj_text(np.array(CUBE_POINTS) * size + offset, CUBE_QUADS)


def assert_framed_and_lit(pixels):
    covered = pixels[..., 3] > 0
    assert not (covered[0].any() or covered[-1].any() or covered[:, 0].any() or covered[:, -1].any())
    assert max(covered.any(axis=0).mean(), covered.any(axis=1).mean()) > 0.5
    assert 90 < pixels[pixels[..., 3] > 127][:, :3].mean() < 245


@pytest.mark.parametrize("name, content", [
    ("a.stl", stl_bytes()), ("a.ply", ply_text()), ("tiny.obj", box(1e-5)), ("huge.obj", box(1e6)),
    ("far.obj", box(1, 3000)), ("tall.obj", box((1, 9, 1))), ("long.obj", box((1, 1, 9))),
    ("mat.obj", box((1, 0, 1))), ("card.obj", box((0, 1, 1))),
], ids=lambda value: value if len(value) < 10 else "")
def test_any_size_and_shape_is_framed_and_lit(tmp_path, name, content):
    assert_framed_and_lit(picture(write(tmp_path / name, content), "--transparent", size="48x36"))


@pytest.mark.parametrize("axis, turn", [("z", lambda x, y, z: (x, -z, y)), ("-y", lambda x, y, z: (x, -y, -z)),
                                        ("x", lambda x, y, z: (y, x, -z))])
def test_the_floor_and_lamps_follow_the_up_axis(tmp_path, axis, turn):
    points = np.array(CUBE_POINTS) * (1, 2, 1.5) + 1
    upright = picture(write(tmp_path / "a.obj", obj_text(points)), size="16x12", samples=128)
    turned = write(tmp_path / "b.obj", obj_text([turn(*point) for point in points]))
    assert abs(picture(turned, f"--up={axis}", size="16x12", samples=128) - upright).mean() < 3


def test_an_orbit_crops_nothing(tmp_path):
    frames = render(write(tmp_path / "a.obj", box((3, 2, 1))), "--orbit", 7, "--transparent", size="48x36")
    assert len({pixels.tobytes() for pixels in frames.values()}) == 7
    for pixels in frames.values():
        assert_framed_and_lit(pixels)


def test_the_image_is_named_after_the_model_and_has_a_floor(tmp_path):
    pixels = render(write(tmp_path / "my.part.STL", stl_bytes()), "--aov", "depth", samples=16)
    assert pixels["my.part.png"].min() > 20
    (depth,) = (image for name, image in pixels.items() if "depth" in name)
    assert depth[-1].mean() > depth[0].mean()


@pytest.mark.parametrize("sides, tilt_degrees", [(6, 30), (8, 22.5), (10, 0), (12, 0)])
def test_gentle_edges_are_smooth_and_creases_sharp(tmp_path, rtctl, sides, tilt_degrees):
    ring = [(math.sin(math.tau * side / sides), y, math.cos(math.tau * side / sides))
            for side in range(sides) for y in (-1, 1)]
    faces = [[(2 * side + step) % (2 * sides) for step in (0, 2, 3, 1)] for side in range(sides)]
    rtctl("convert", write(tmp_path / "tube.obj", obj_text(ring, faces)))
    (mesh,) = json.loads((tmp_path / "tube.json").read_text())["Scene"]["Objects"]["Mesh"]
    points, normals = (np.array(mesh[key].split(), float).reshape(-1, 3) for key in ("VertexData", "NormalData"))
    assert (points * normals).sum(axis=1) == pytest.approx(math.cos(math.radians(tilt_degrees)), abs=1e-5)


@pytest.mark.parametrize("strength, size, is_textured, gets_studio", [
    (20, 0.3, False, False), (20, 0.003, False, True), (0.5, 0.3, False, True), (20, 0.3, True, True)])
def test_only_a_real_lamp_keeps_the_studio_away(tmp_path, strength, size, is_textured, gets_studio):
    gltf = facing_camera(dark=False)
    texture = {"emissiveTexture": {"index": gltf.texture(png([[(255, 255, 255)]]))}} if is_textured else {}
    lamp = gltf.material(emissiveFactor=(1, 1, 1), **texture,
                         extensions={"KHR_materials_emissive_strength": {"emissiveStrength": strength}})
    gltf.place(mesh=gltf.quad(lamp), scale=(size, size, 1))
    gltf.place(mesh=gltf.quad(), scale=(0.5, 0.5, 1), translation=(0, 0, -1))
    assert picture(gltf.write(tmp_path / "a.glb"))[0, 0].any() == gets_studio


def test_a_scene_places_models_as_objects(tmp_path):
    gltf = Gltf()
    gltf.place(mesh=gltf.quad(gltf.material((0, 0, 0), emissiveFactor=(0, 0.5, 0))), scale=(0.3, 0.3, 1))
    gltf.camera(1, 1)
    gltf.write(tmp_path / "my sign.glb")
    pixels = picture(write(tmp_path / "a.json", """{"Scene": {
        "Cameras": {"Camera": {"_id": "1", "Position": "0 0 10", "Gaze": "0 0 -1", "Up": "0 1 0", "NearDistance": "10",
                               "NearPlane": "-1 1 -1 1", "ImageResolution": "32 32", "ImageName": "a.png"}},
        "Lights": {"AmbientLight": "200 200 200"},
        "Materials": {"Material": {"_id": "1", "AmbientReflectance": "1 0 0"}},
        "Transformations": {"Translation": [{"_id": "1", "_data": "-0.5 0.5 0"}, {"_id": "2", "_data": "0.5 -0.5 0"}]},
        "Objects": {"Model": [{"_file": "my sign.glb", "Transformations": "t1"},
                              {"_file": "my sign.glb", "Transformations": "t2", "Material": "1"}]}}}"""))
    assert pixels[8, 8] == pytest.approx([0, 127, 0], abs=1) and pixels[24, 24] == pytest.approx([200, 0, 0], abs=1)
    assert not pixels[8, 24].any()


def test_a_model_gives_the_same_bytes_on_the_farm(tmp_path, rtctl, farm):
    path = write(tmp_path / "a.obj", obj_text())
    flags = ("--resolution", "40x30", "--samples", 4)
    farm.start(workers=1)
    farm.rtctl("submit", path, "--wait", "-o", tmp_path / "farm.out", *flags)
    rtctl("render", path, "-o", "alone.out", *flags)
    assert programs.read_images(tmp_path / "farm.out") == programs.read_images(tmp_path / "alone.out")


def test_a_sequence_is_exposed_for_its_brightest_lamp_and_stays_dark_without_it(tmp_path, rtctl):
    for number, lux in enumerate((4000, 250, 0), 1):
        gltf = facing_camera(dark=False)
        gltf.place(mesh=gltf.quad())
        if lux:
            gltf.light({"type": "directional", "intensity": lux})
        (tmp_path / "in").mkdir(exist_ok=True)
        gltf.write(tmp_path / f"in/fade_{number}.glb")
    assert rtctl("render", "in", "--resolution", "8x8", "--samples", 4, "-o", "out").stderr.count("exposed at") == 1
    bright, dim, dark = (np.asarray(Image.open(tmp_path / f"out/fade_{number}.png"))[4, 4, 0] for number in (1, 2, 3))
    assert bright > 180 and 40 < dim < 100 and dark == 0


def test_a_model_is_sampled_by_its_noise_unless_a_count_is_given(tmp_path, rtctl):
    model = write(tmp_path / "a.obj", box((1, 2, 1.5)))

    def floats(*flags):
        rtctl("render", model, "-o", "out", "--resolution", "16x12", "--format", "pfm", *flags)
        return (tmp_path / "out/a.pfm").read_bytes()

    assert floats() == floats("--samples", 128, "--noise", 0.06) != floats("--samples", 128)
    assert floats("--samples", 128) == floats("--noise", 0)
