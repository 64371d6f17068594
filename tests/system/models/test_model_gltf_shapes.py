"""glTF's geometry: every form of accessor, primitive and compression, and skins and morphs in their stored pose."""

import base64
import shutil
import subprocess

import numpy as np
import pytest

from model_files import (BLACK, QUADRANTS, UNLIT, WHITE, Gltf, accessor, converted, facing_camera, picture, png,
                         quadrants, rotation)
from support import programs

SEEDS = programs.ROOT / "tests/fuzz/corpus/gltf"
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def place(gltf, positions, node=None, attributes=None, **primitive):
    primitive = {"attributes": {"POSITION": positions, **(attributes or {})}, **primitive}
    return gltf.place(mesh=gltf.add("meshes", {"primitives": [primitive]}), **(node or {}))


def corners(gltf, tmp_path):
    """Those of the triangles of the file's one mesh, in order."""
    (mesh,) = converted(gltf.write(tmp_path / "a.glb"))["Objects"]["Mesh"]
    points = np.array(mesh["VertexData"].split(), float).reshape(-1, 3)
    return points[np.array(mesh["Faces"].split(), int) - 1]


def sparse(gltf, indices, rows):
    return {"count": len(indices), "values": {"bufferView": gltf.view(np.array(rows, "<f4").tobytes())},
            "indices": {"bufferView": gltf.view(bytes(indices)), "componentType": 5121}}


@pytest.mark.parametrize("dtype, value, is_normalized, expected", [
    ("i1", -128, True, -1), ("u1", 51, True, 0.2), ("<i2", -32767, True, -1), ("<u2", 13107, True, 0.2),
    ("i1", -5, False, -5), ("<u2", 40000, False, 40000),
])
def test_quantized_positions(tmp_path, dtype, value, is_normalized, expected):
    gltf = Gltf()
    place(gltf, accessor(gltf, np.array(TRIANGLE) * value, dtype, normalized=is_normalized))
    assert corners(gltf, tmp_path) == pytest.approx(np.array(TRIANGLE) * expected)


def test_a_sparse_accessor_over_a_strided_view_that_ends_early(tmp_path):
    gltf = Gltf()
    view = gltf.view(np.array([9, 0, 0, 0, 9, 9, 1, 0, 0, 9, 9, 0, 1, 0], "<f4").tobytes())
    gltf.document["bufferViews"][view]["byteStride"] = 20
    place(gltf, gltf.add("accessors", {"bufferView": view, "byteOffset": 4, "componentType": 5126, "count": 3,
                                       "type": "VEC3", "sparse": sparse(gltf, [1], [(4, 5, 6)])}))
    assert corners(gltf, tmp_path).tolist() == [[0, 0, 0], [4, 5, 6], [0, 1, 0]]


def test_an_accessor_with_no_view_is_zeros(tmp_path):
    gltf = Gltf()
    place(gltf, gltf.add("accessors", {"componentType": 5126, "count": 3, "type": "VEC3",
                                       "sparse": sparse(gltf, [1, 2], TRIANGLE[1:])}))
    assert corners(gltf, tmp_path) == pytest.approx(np.array(TRIANGLE))


@pytest.mark.parametrize("mode, expected", [(4, [4, 3, 2]), (5, [4, 3, 2, 3, 1, 2, 2, 1, 0]),
                                            (6, [3, 2, 4, 2, 1, 4, 1, 0, 4])])
def test_lists_strips_and_fans(tmp_path, mode, expected):
    gltf = Gltf()
    place(gltf, accessor(gltf, [(x, x * x, 0) for x in range(5)]), indices=accessor(gltf, range(4, -1, -1), "u1"),
          mode=mode)
    assert corners(gltf, tmp_path)[:, 0].tolist() == expected


@pytest.mark.parametrize("mode, sides", [(0, [0, 0, 0, 0]), (1, [1, 0, 1, 0]), (2, [1, 1, 1, 1]), (3, [1, 1, 1, 0])])
def test_points_and_lines_are_drawn_unlit(tmp_path, mode, sides):
    gltf = facing_camera()
    place(gltf, accessor(gltf, np.array([(-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0)]) * 0.9), mode=mode,
          material=gltf.material())
    lit = picture(gltf.write(tmp_path / "a.glb"), size="200x200", samples=16)[..., 0] > 0
    middle, near, far = slice(50, 150), slice(0, 20), slice(180, 200)
    assert [lit[part].any() for part in ((near, middle), (middle, far), (far, middle), (middle, near))] == sides
    assert lit[near, near].any() and not lit[middle, middle].any()


def test_instances_lie_within_their_node(tmp_path):
    gltf = facing_camera()
    attributes = {"TRANSLATION": accessor(gltf, [(-1, 1, 0), (1, -1, 0), (1, 1, 0)]),
                  "ROTATION": accessor(gltf, [(0, 0, 0, 127), (0, 0, 90, 90), (0, 0, 0, 127)], "i1", normalized=True),
                  "SCALE": accessor(gltf, [(0.5, 0.5, 1), (0.5, 0.5, 0), (0, 0, 0)])}
    gltf.place(mesh=gltf.quad(gltf.material(extensions=UNLIT)), scale=(0.5, 0.5, 0.5),
               extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}})
    assert quadrants(picture(gltf.write(tmp_path / "a.glb"))) == [[WHITE, BLACK], [BLACK, WHITE]]


@pytest.mark.parametrize("name", ["draco.glb", "meshopt_khr.gltf"])
def test_compressed_meshes(tmp_path, name):
    shutil.copy(SEEDS / name, tmp_path)
    assert quadrants(picture(tmp_path / name)) == QUADRANTS


def textured_quad():
    gltf = facing_camera()
    gltf.place(mesh=gltf.quad(gltf.material(pbr={"baseColorTexture": {"index": gltf.texture(png(QUADRANTS, 8))}},
                                            extensions=UNLIT)))
    return gltf


@pytest.mark.parametrize("flags", [[], ["-cc"]])
def test_what_gltfpack_writes(tmp_path, flags):
    plain = textured_quad().write(tmp_path / "plain.glb")
    subprocess.run(["gltfpack", "-i", plain, "-o", tmp_path / "a.glb", *flags], check=True, capture_output=True)
    assert quadrants(picture(tmp_path / "a.glb")) == QUADRANTS


def test_a_webp_source_in_a_data_uri_wins(tmp_path):
    gltf = textured_quad()
    coded = base64.b64encode(png(QUADRANTS, 8, "WEBP")).decode()
    gltf.document["images"] = [{"uri": "lost.png"}, {"uri": f"data:image/webp;base64,{coded}"}]
    gltf.document["textures"][0]["extensions"] = {"EXT_texture_webp": {"source": 1}}
    assert quadrants(picture(gltf.write(tmp_path / "a.gltf"))) == QUADRANTS


@pytest.mark.parametrize("is_in_scene", [True, False])
def test_a_skin_takes_eight_weights_and_ignores_its_node(tmp_path, is_in_scene):
    gltf = Gltf()
    joints = [gltf.add("nodes", {"translation": (0, 0, index)}) for index in range(8)]
    root = gltf.add("nodes", {"children": joints, "rotation": rotation(90, (0, 0, 1))})
    gltf.document["scenes"][0]["nodes"] += [root] * is_in_scene
    binds = accessor(gltf, [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1)] * 8)
    attributes = {}
    for number in (0, 1):
        attributes[f"JOINTS_{number}"] = accessor(gltf, [range(4 * number, 4 * number + 4)] * 3, "u1")
        attributes[f"WEIGHTS_{number}"] = accessor(gltf, [[32] * 4] * 3, "u1", normalized=True)
    skin = gltf.add("skins", {"joints": joints, "inverseBindMatrices": binds})
    place(gltf, accessor(gltf, TRIANGLE), {"skin": skin, "translation": (9, 9, 9)}, attributes)
    assert corners(gltf, tmp_path) == pytest.approx(np.array([(0, 1, 3.5), (0, 2, 3.5), (-1, 1, 3.5)]), abs=1e-5)


@pytest.mark.parametrize("node, expected", [({}, [(2, 0, 0), (1, 0, 0), (0, 1, 0)]),
                                            ({"weights": [0, 0.5]}, [(0, 0, 0), (1, 0, 0), (0, 1, 3)])])
def test_morphs_take_the_weights_of_the_node_or_else_the_mesh(tmp_path, node, expected):
    gltf = Gltf()
    # Vertex 0 is unused, so the targets must be renumbered with the mesh.
    lifted = gltf.add("accessors", {"componentType": 5126, "count": 4, "type": "VEC3",
                                    "sparse": sparse(gltf, [0, 3], [(7, 7, 7), (0, 0, 6)])})
    targets = [{"POSITION": accessor(gltf, [(7, 7, 7), (2, 0, 0), (0, 0, 0), (0, 0, 0)])}, {"POSITION": lifted}]
    place(gltf, accessor(gltf, [(5, 5, 5), *TRIANGLE]), node, indices=accessor(gltf, [1, 2, 3], "u1"), targets=targets)
    gltf.document["meshes"][0]["weights"] = [1, 0]
    assert corners(gltf, tmp_path) == pytest.approx(np.array(expected))


def test_a_model_far_from_the_origin_keeps_its_shape(tmp_path):
    def shot(name, x):
        gltf = facing_camera()
        gltf.document["nodes"][0]["translation"] = (x, 0, 10)
        mesh = gltf.quad(gltf.material(extensions=UNLIT))
        for offset in (-0.4, 0.13):
            gltf.place(mesh=mesh, translation=(x + offset, 0, 0), scale=(0.2, 0.5, 1))
        return picture(gltf.write(tmp_path / name))

    assert abs(shot("far.glb", 45000000.3) - shot("near.glb", 0)).mean() < 0.5


def test_a_chain_of_nodes_may_be_of_any_length(tmp_path):
    gltf = Gltf()
    place(gltf, accessor(gltf, TRIANGLE))
    gltf.document["nodes"] = [{"children": [index + 1]} for index in range(50000)] + [{"mesh": 0}]
    assert corners(gltf, tmp_path) == pytest.approx(np.array(TRIANGLE))
