"""A broken glTF file is refused in one line, which names the place and the cause."""

import pytest

from model_files import Gltf, accessor, refusal, write
from support import programs


def primitive(gltf):
    return gltf.document["meshes"][0]["primitives"][0]


def change(kind, **keys):
    return lambda gltf: gltf.document[kind][0].update(keys)


def endless_zeros(gltf):
    positions = gltf.add("accessors", {"componentType": 5126, "type": "VEC3", "count": 3 * 10**7})
    gltf.document["meshes"][0]["primitives"] = [{"attributes": {"POSITION": positions}}]


def endless_instances(gltf):
    places = gltf.add("accessors", {"componentType": 5126, "type": "VEC3", "count": 4 * 10**9})
    gltf.place(mesh=0, extensions={"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}})


def missing_joint(gltf):
    primitive(gltf)["attributes"].update(JOINTS_0=accessor(gltf, [(5, 0, 0, 0)] * 4, "u1"),
                                         WEIGHTS_0=accessor(gltf, [(1, 0, 0, 0)] * 4))
    gltf.document["nodes"][0]["skin"] = gltf.add("skins", {"joints": [0]})


def animation(times, values):
    return lambda gltf: gltf.add("animations", {
        "samplers": [{"input": accessor(gltf, times), "output": accessor(gltf, values)}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]})


def packed(**keys):
    extension = {"buffer": 0, "byteLength": 40, "byteStride": 2, "count": 6, "mode": "TRIANGLES", **keys}
    return change("bufferViews", extensions={"EXT_meshopt_compression": extension})


@pytest.mark.parametrize("spoil, words", [
    (lambda gltf: gltf.document["asset"].update(version="1.0"), "asset.version: expected glTF 2"),
    (lambda gltf: gltf.document.update(extensionsRequired=["KHR_texture_basisu"]), "KHR_texture_basisu is not"),
    (lambda gltf: gltf.document.update(scene=2), "no scenes[2]"),
    (change("nodes", children=[0]), "nodes[0] has two parents"),
    (change("nodes", children=[7]), "nodes[0].children[0]: there is no node 7"),
    (change("nodes", camera=3), "nodes[0].camera: there is no camera 3"),
    (change("nodes", scale=[1, 2]), "nodes[0].scale: expected 3 finite numbers"),
    (change("nodes", translation=[1, None, 2]), "nodes[0].translation: expected 3"),
    (change("nodes", scale=[0, 0, 0]), "no faces"),
    (change("nodes", **{f"key{index}": 0 for index in range(1000)}), "nodes[0]: its keys are over the limit"),
    (change("materials", alphaMode="mask"), 'materials[0].alphaMode: expected OPAQUE, MASK or BLEND, not "mask"'),
    (change("materials", normalTexture={"index": 0}), "materials[0].normalTexture.index: there is no texture 0"),
    (change("accessors", type="VEC2"), "meshes[0].primitives[0].attributes.POSITION: expected an accessor of type"),
    (change("accessors", count=4000000000), "accessors[0]: 4000000000 elements"),
    (change("accessors", count=3), "meshes[0].primitives[0].indices: index 5 is 3, but there are only 3 vertices"),
    (change("bufferViews", buffer="0"), "bufferViews[0].buffer: expected a whole number"),
    (change("bufferViews", byteOffset=4000), "bufferViews[0]: 12 bytes from byte 4000 do not fit"),
    (change("bufferViews", byteStride=1), "bufferViews[0].byteStride: 1 is less than the 2 bytes"),
    (packed(), "EXT_meshopt_compression: its compressed bytes are damaged"),
    (packed(byteStride=3), "EXT_meshopt_compression: its byteStride"),
    (lambda gltf: primitive(gltf).update(extensions={"KHR_draco_mesh_compression": {"bufferView": 1}}),
     "KHR_draco_mesh_compression: its compressed bytes are damaged"),
    (lambda gltf: primitive(gltf).update(mode=7), "primitives[0].mode: glTF has no mode 7"),
    (lambda gltf: primitive(gltf)["attributes"].update(NORMAL=accessor(gltf, [(0, 0, 1)])), "NORMAL: has 1 elements"),
    (lambda gltf: setattr(gltf, "binary", gltf.binary.replace(b"\0\0\x80\x3f", b"\0\0\xc0\x7f")), "finite"),
    (missing_joint, "nodes[0].skin: has 1 joints, but the mesh uses joint 5"),
    (animation([1, 0], [(1, 1, 1)] * 2), "animations[0].samplers[0].input: key 1, at 0 s, comes before"),
    (animation([0, 1], [(1, 1, 1)]), "animations[0].samplers[0].output: expected 6 numbers"),
    (endless_zeros, "over the limit of 256 MiB"),
    (endless_instances, "nodes[1]: the objects are over the limit"),
], ids=lambda value: value[:40] if isinstance(value, str) else "")
def test_a_broken_document(tmp_path, spoil, words):
    gltf = Gltf()
    gltf.place(mesh=gltf.quad(gltf.material()))
    spoil(gltf)
    assert words in refusal(gltf.write(tmp_path / "a.glb"))


def test_broken_files(tmp_path):
    gltf = Gltf()
    gltf.place(mesh=gltf.quad())
    assert "cut off" in refusal(write(tmp_path / "a.glb", gltf.write(tmp_path / "a.glb").read_bytes()[:-9]))
    assert "buffers[0]" in refusal(gltf.write(tmp_path / "a.gltf", "lost.bin"))
    assert "not valid base64" in refusal(gltf.write(tmp_path / "a.gltf", "data:;base64,A*AA"))
    write(tmp_path / "Short.bin", gltf.binary[:20])
    assert "short.bin is cut off: it has 20 bytes" in refusal(gltf.write(tmp_path / "a.gltf", "short.bin"))
    assert 'line 2, column 10: not valid JSON: "NaN"' in refusal(write(tmp_path / "a.gltf", '{\n"asset": NaN}'))
    assert "UTF-16" in refusal(write(tmp_path / "a.gltf", "{}".encode("utf-16")))
    assert "cut off" in refusal(write(tmp_path / "a.gltf", ""))
    write(tmp_path / "Whole.bin", gltf.binary)
    programs.run("rtctl", "check", gltf.write(tmp_path / "a.gltf", "whole.bin"))
