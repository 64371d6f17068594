"""glTF's animations become clips, which the native JSON holds both ways."""

import json
import math

import pytest

from model_files import QUADRANTS, accessor, converted, facing_camera, picture, png, refusal, rotation, write
from support import programs

TIMES = [index / 24 for index in range(60)]
LAMP = "/extensions/KHR_lights_punctual/lights/0"


def pointer(path):
    return {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}


def add_clip(gltf, name, channels, times=(0, 2), **sampler):
    """Each channel is a target and its values."""
    keys = accessor(gltf, times)
    gltf.add("animations", {
        "name": name, "channels": [{"sampler": index, "target": target} for index, (target, _) in enumerate(channels)],
        "samplers": [{"input": keys, "output": accessor(gltf, values), **sampler} for _, values in channels]})


def puppet():
    """A quad with a skin and two morphs, under a spot, and a clip of each kind."""
    gltf = facing_camera(dark=False)
    gltf.light({"type": "spot", "intensity": 50, "spot": {}}, translation=(0, 0, 5))
    joint = gltf.place(name="hip", rotation=rotation(20, (0, 0, 1)))
    material = gltf.material(pbr={"baseColorTexture": {"index": gltf.texture(png(QUADRANTS, 8))}})
    mesh = gltf.quad(material, WEIGHTS_0=[(1, 0, 0, 0)] * 4)
    (primitive,) = gltf.document["meshes"][mesh]["primitives"]
    primitive["attributes"]["JOINTS_0"] = accessor(gltf, [(0, 0, 0, 0)] * 4, "u1")
    primitive["targets"] = [{"POSITION": accessor(gltf, [(0.5, 0, 0)] * 4)},
                            {"TEXCOORD_0": accessor(gltf, [(0, 1)] * 4)}]
    body = gltf.place(mesh=mesh, skin=gltf.add("skins", {"joints": [joint]}), weights=[0.5, 0])
    add_clip(gltf, "Spin", [({"node": joint, "path": "rotation"}, [rotation(90 * time, (0, 0, 1)) for time in TIMES]),
                            ({"node": 0, "path": "translation"}, [(0, time, 10) for time in TIMES])], TIMES)
    add_clip(gltf, "Smile", [({"node": body, "path": "weights"}, range(12))], interpolation="CUBICSPLINE")
    add_clip(gltf, "Fade", [
        (pointer("/materials/0/pbrMetallicRoughness/baseColorFactor"), [(1, 2, 3, 4), (5, 6, 7, 8)]),
        (pointer("/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset"),
         [(0, 0), (1, 0)]),
        (pointer("/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength"), [0, 3]),
        (pointer(f"{LAMP}/intensity"), [0, 9]),
        (pointer(f"{LAMP}/spot/outerConeAngle"), [0.25, 0.5]),
        (pointer("/cameras/0/perspective/yfov"), [0.5, 1]),
        (pointer(f"/nodes/{body}/extensions/KHR_node_visibility/visible"), [1, 0]),
    ], interpolation="STEP")
    return gltf


def tracks_of(animation, clip):
    """The values of each track, by what it drives."""
    formulas = {formula["_id"]: formula for formula in animation.get("Formula", [])}
    return {(formulas[track["Formula"]]["_type"], formulas[track["Formula"]]["Property"]) if "Formula" in track
            else track.get("Property", track.get("Weight")): track["Values"] for track in clip["Track"]}


def test_every_kind_of_channel_becomes_a_track(tmp_path):
    scene = converted(puppet().write(tmp_path / "a.glb"))
    animation = scene["Animation"]
    spin, smile, fade = animation["Clip"]
    assert [(clip["_name"], float(clip["Length"])) for clip in animation["Clip"]] == [
        ("Spin", pytest.approx(59 / 24)), ("Smile", 2), ("Fade", 2)]
    assert spin["Track"][0]["Times"] == spin["Track"][1]["Times"] and spin["Track"][0]["Times"]["_count"] == "60"
    assert tracks_of(animation, smile) == {"0": "0 2 4 6 8 10", "1": "1 3 5 7 9 11"}
    assert tracks_of(animation, fade) == {
        "DiffuseReflectance": "1 2 3 5 6 7", "Alpha": "4 8", "UvOffset": "0 0 1 0", "Visibility": "1 0",
        ("product", "Emission"): "0 3", ("product", "Intensity"): "0 9", ("cosine", "OuterCosine"): "0.25 0.5",
        ("viewAngle", "Top"): "0.5 1"}
    assert scene["Cameras"]["Camera"][0]["Node"] == spin["Track"][1]["Node"]


def test_the_json_reads_back_to_the_same_animation_and_still(tmp_path, rtctl):
    path = puppet().write(tmp_path / "a.glb")
    first = converted(path)
    rtctl("convert", "a.json", "-o", "again/a.json")
    assert json.loads((tmp_path / "again/a.json").read_text())["Scene"] == first
    assert (tmp_path / "again/a_files/animation.bin").read_bytes() == (tmp_path / "a_files/animation.bin").read_bytes()
    still = picture(path)
    assert still.any() and (picture(tmp_path / "a.json") == still).all()
    write(tmp_path / "a_files/animation.bin", bytes(8))
    assert "its file is cut off" in refusal(tmp_path / "a.json")


def test_placed_models_bring_their_clips(tmp_path, rtctl):
    puppet().write(tmp_path / "a.glb")
    camera = {"Position": "0 0 9", "Gaze": "0 0 -1", "Up": "0 1 0", "FovY": 40, "ImageResolution": "8 8",
              "ImageName": "b.png"}
    models = [{"_file": "a.glb"}, {"_file": "a.glb", "Transformations": "t1"}, {"_file": "a.glb", "Clip": "Smile"}]
    scene = {"Cameras": {"Camera": camera}, "Objects": {"Model": models},
             "Lights": {"PointLight": {"Position": "0 0 9", "Intensity": "9000 9000 9000"}},
             "Transformations": {"Translation": {"_id": 1, "_data": "2 0 0"}}}
    path = write(tmp_path / "b.json", json.dumps({"Scene": scene}))
    rtctl("convert", path, "-o", "c.json")
    animation = json.loads((tmp_path / "c.json").read_text())["Scene"]["Animation"]
    assert [(clip.get("_name"), len(clip["Track"])) for clip in animation["Clip"]] == [
        ("Spin", 4), ("Smile", 4), ("Fade", 6), (None, 2)]
    assert (len(animation["Skin"]), len(animation["SkinWeights"]), len(animation["Morphs"])) == (3, 1, 1)
    assert tracks_of(animation, animation["Clip"][2])["product", "Emission"] == "0 765"
    assert abs(picture(tmp_path / "c.json") - picture(path)).mean() < 0.1


def test_a_property_that_cannot_move_is_named(tmp_path):
    gltf = facing_camera()
    gltf.place(mesh=gltf.quad(gltf.material()))
    add_clip(gltf, "", [(pointer("/cameras/0/perspective/aspectRatio"), [1, math.pi]),
                        (pointer("/materials/0/occlusionTexture/strength"), [0, 1])])
    said = programs.run("rtctl", "convert", gltf.write(tmp_path / "a.glb"), "-o", tmp_path / "a.json").stderr
    assert said.count("warning") == 1 and "aspectRatio cannot be animated" in said
    assert "Animation" not in json.loads((tmp_path / "a.json").read_text())["Scene"]
