"""rtctl convert and rtctl generate. The examples' round trips are in test_examples.py."""

import json

import numpy as np
import pytest
from PIL import Image

from model_files import QUADRANTS, SCENES, UNLIT, Gltf, obj_text, picture, png, rotation, write
from support import programs
from support.pixels import rasters_of


def assert_round_trip(rtctl, folder, path, *flags):
    """At the scene's own size and view, so that no flag hides a lost setting."""
    rtctl("render", path, "-o", "original", *flags)
    rtctl("convert", path, "-o", "first/a.json")
    assert "warning" not in rtctl("render", "first/a.json", "-o", "converted", *flags).stderr
    converted, original = (rasters_of(programs.read_images(folder / name)) for name in ("converted", "original"))
    assert converted == original
    assert np.asarray(Image.open(folder / "original/a.png")).std() > 10


def test_all_that_a_model_can_hold(tmp_path, rtctl):
    gltf = Gltf()
    texture = {"index": gltf.texture(png(QUADRANTS, 2), wrapS=33648, wrapT=33648), "scale": 0.5}
    mapped = gltf.material((0.9, 0.8, 0.7), 0.5, 0.4,
                           {"baseColorTexture": texture, "metallicRoughnessTexture": texture},
                           normalTexture=texture, emissiveTexture=texture, emissiveFactor=(0.1, 0.2, 0.3))
    meshes = [gltf.quad(mapped, COLOR_0=[(1, 0.5, 0.25)] * 4),
              gltf.quad(gltf.material((1, 1, 0, 0.5), alphaMode="BLEND")),
              gltf.quad(gltf.material((0.2, 0.4, 0.6), extensions=UNLIT))]
    for place, mesh in enumerate((0, 0, 1, 2, 1)):
        gltf.place(mesh=meshes[mesh], translation=(0.3 * place - 2, 0.1 * place + 1, -0.2 * place),
                   rotation=rotation(17 * place, (0, 0, 1)), scale=(0.4, 0.4, 1))
    gltf.light({"type": "spot", "intensity": 9, "spot": {"outerConeAngle": 0.9}}, translation=(-1, 1, 2))
    gltf.light({"type": "directional"})
    gltf.light({"type": "point", "intensity": 3}, translation=(0, 2, 1))
    gltf.camera(0.61, 1.5, translation=(0, 0, 4), rotation=rotation(3, (0, 1, 0)), name='the "best" \\ é')
    assert_round_trip(rtctl, tmp_path, gltf.write(tmp_path / "a.glb"), "--region", "100,60,200,12", "--aov", "id")


def test_the_keys_that_no_example_uses(tmp_path, rtctl):
    scene = json.loads((SCENES / "models.json").read_text())
    scene["Scene"]["Cameras"]["Camera"] = {
        "_handedness": "left", "Position": "0 2 9", "Gaze": "0 -0.1 -1", "Up": "0.2 1 0", "NearDistance": 3,
        "NearPlane": "-0.7 0.9 -0.4 0.5", "ImageResolution": "24 16", "NumSamples": 6, "Seed": 4000000000,
        "SamplePattern": "grid", "GridSide": 2, "Shutter": "still", "Renderer": "PathTracing", "SplittingFactor": 2,
        "MaxRecursionDepth": 2, "ImageName": "a.hdr", "Exposure": 1.5,
        "Tonemap": {"TMO": "Filmic", "Saturation": 0.5, "Gamma": 1.8, "LogAverage": 0.3, "White": 4, "Exposure": -1}}
    scene["Scene"]["RayOffset"] = "shading"
    scene["Scene"]["Lights"]["SphericalDirectionalLight"]["_type"] = "probe"
    scene["Scene"]["Objects"]["Mesh"] = {"Material": "gold", "_twoSided": True, "_cullBackFaces": True,
                                         "VertexData": "-3 0 1  -1 0 1  -2 2 1", "Faces": "1 3 2"}
    (tmp_path / "assets").symlink_to(SCENES / "assets")
    assert_round_trip(rtctl, tmp_path, write(tmp_path / "a.json", json.dumps(scene)))


def test_every_key_of_the_layered_material_and_its_lamps(tmp_path, rtctl):
    scene = json.loads((SCENES / "layered.json").read_text())["Scene"]
    noise = np.random.default_rng(1)
    for name in ("t.1001.png", "t.1002.png"):
        Image.fromarray(noise.integers(0, 256, (4, 4, 4), np.uint8)).save(tmp_path / name)
    (tmp_path / "deep.ppm").write_bytes(b"P6 4 4 65535\n" + noise.bytes(96))
    scene["Cameras"]["Camera"] |= {
        "ImageName": "a.png", "ImageResolution": "48 24", "NumSamples": 4, "Projection": "orthographic", "FovY": None,
        "ViewHeight": 4, "Shift": "0.1 0", "ClipNear": 2, "ClipFar": 13, "ApertureSize": 0.1, "FocusDistance": 10,
        "ApertureShape": "round", "PixelFilter": "gaussian", "FilterWidth": 2}
    scene["Lights"]["DiscLight"] |= {"Spread": 70, "_noShadow": True}
    scene["Lights"]["SphericalDirectionalLight"] |= {"ImageId": "deep", "Radiance": "1e-3 1e-3 1e-3", "Rotation": 33}
    scene["Lights"]["SpotLight"] = {"Position": "0 3 2", "Direction": "0 -1 0", "Intensity": "9 9 9", "Radius": 0.2,
                                    "Range": 5, "CoverageAngle": 80, "FalloffAngle": 20, "_smoothEdge": True}
    scene["Lights"]["DirectionalLight"] = {"Direction": "1 -2 0", "Radiance": "1 1 1", "Angle": 7}
    scene["Textures"] = {"Images": {"Image": [{"_id": "tiles", "_data": "t.<UDIM>.png"},
                                              {"_id": "deep", "_data": "deep.ppm"}]},
                         "TextureMap": [scene["Textures"]["TextureMap"],
                                        {"_id": "tiles", "_type": "image", "ImageId": "tiles", "_degamma": "sRGB"},
                                        {"_id": "deep", "_type": "image", "ImageId": "deep", "UvSet": 1, "Part": "red",
                                         "WrapV": "mirror", "UvScale": "2 3", "UvRotation": 17, "Strength": 0.1}]}
    scene["Materials"]["Material"].append({
        "_id": "card", "_name": "card é", "_type": "layered", "_alphaMode": "mask", "AlphaCutoff": 0.2, "Coat": 1,
        "Anisotropy": 0.5, "AnisotropyRotation": 31,
        "Maps": {"multiply_kd": "tiles", "alpha": "tiles", "roughness": "deep", "height": "deep", "coat": "deep"}})
    scene["Objects"] = {"Mesh": {
        "_name": "sign", "Material": "card", "_singleSided": True, "_hiddenFromShadows": True, "Faces": "1 2 3",
        "VertexData": "-3 0 2  3 0 2  0 2 2", "TexCoordData": "0 1  2 1  1 0", "TexCoordData1": "0 0  1 0  0 1",
        "TangentData": "1 0 0 1 " * 3, "TintData": "1 1 1 1  1 0 0 1  0 1 0 1"}} | scene["Objects"]
    assert_round_trip(rtctl, tmp_path, write(tmp_path / "a.json", json.dumps({"Scene": scene})), "--aov", "normal")
    converted = json.loads((tmp_path / "first/a.json").read_text())["Scene"]
    assert converted["Objects"]["Mesh"][0]["_name"] == "sign"
    assert converted["Materials"]["Material"][-1]["_name"] == "card é"


def test_the_result_can_be_moved_and_edited(tmp_path, rtctl):
    rtctl("convert", write(tmp_path / "my cube.obj", obj_text()), "-o", "here")
    (tmp_path / "my cube.obj").unlink()
    path = (tmp_path / "here").rename(tmp_path / "there") / "my cube.json"
    scene = json.loads(path.read_text())
    assert scene["Scene"]["Cameras"]["Camera"][0]["FovY"] == "28"
    scene["Scene"]["Materials"]["Material"][0]["DiffuseReflectance"] = "0 0.8 0"
    red, green, blue = picture(write(path, json.dumps(scene)), size="32x24", samples=16)[12, 16]
    assert green > 2 * max(red, blue)


def test_a_file_is_replaced_only_when_it_is_named(tmp_path, rtctl):
    write(tmp_path / "a.obj", obj_text())
    edited = write(tmp_path / "a.json", "my edits")
    assert "exists already" in rtctl("convert", "a.obj", status=1).stderr
    assert "the scene itself" in rtctl("convert", "a.json", "-o", "./a.json", status=1).stderr
    assert "missing.obj" in rtctl("convert", "missing.obj", "-o", "a.json", status=1).stderr
    assert edited.read_text() == "my edits"
    rtctl("convert", "a.obj", "-o", "a.json")
    assert "Scene" in json.loads(edited.read_text())


def test_generated_spheres_follow_the_seed(tmp_path, rtctl):
    text = rtctl("generate", "spheres", "--count", 50, "--seed", 7).stdout
    rtctl("generate", "spheres", "--count", 50, "--seed", 7, "-o", "a.json")
    assert (tmp_path / "a.json").read_text() == text != rtctl("generate", "spheres", "--count", 50, "--seed", 8).stdout


@pytest.mark.parametrize("count", [1, 2, 1000])
def test_generated_spheres_stand_apart_and_are_well_lit(tmp_path, rtctl, count):
    rtctl("generate", "spheres", "--count", count, "-o", "a.json")
    scene = json.loads((tmp_path / "a.json").read_text())["Scene"]
    points = np.array(scene["VertexData"].split(), float).reshape(-1, 3)
    centres = points[[int(sphere["Center"]) - 1 for sphere in scene["Objects"]["Sphere"]]]
    radii = np.array([float(sphere["Radius"]) for sphere in scene["Objects"]["Sphere"]])
    gaps = np.linalg.norm(centres[:, None] - centres, axis=-1) - radii[:, None] - radii
    assert len(radii) == count and np.array_equal(centres[:, 1], radii) and (gaps <= 0).sum() == count
    pixels = picture(tmp_path / "a.json", size="64x36")
    assert 100 < pixels.mean() < 230 and pixels.std() > 15 and (pixels == 255).mean() < 0.05


@pytest.mark.parametrize("words", [["generate"], ["generate", "cubes"], ["generate", "spheres", "--count", "0"],
                                   ["convert"], ["convert", "a.obj", "b.obj"]])
def test_wrong_usage(rtctl, words):
    assert rtctl(*words, status=2).stdout == ""
