"""glTF: what the file says reaches the picture, and what cannot is named."""

import json
import math

import numpy as np
import pytest

from model_files import (BLACK, BLUE, GREEN, QUADRANTS, RED, UNLIT, WHITE, Gltf, facing_camera, picture, png,
                         quadrants, refusal, render, rotation, srgb, write)

NEAREST, CLAMP, MIRROR = 9728, 33071, 33648


def textured(info=None, rows=QUADRANTS, sampler=None, **material):
    gltf = facing_camera()
    texture = {"index": gltf.texture(png(rows, 8), **(sampler or {})), **(info or {})}
    material = gltf.material(pbr={"baseColorTexture": texture}, extensions=UNLIT, **material)
    # The file lists this set before TEXCOORD_0, which assimp alone would refuse.
    gltf.place(mesh=gltf.quad(material, TEXCOORD_1=[(1, 1), (0, 1), (0, 0), (1, 0)]))
    return gltf


def transformed(**transform):
    return {"extensions": {"KHR_texture_transform": transform}}


def lit_quad(light, node=None, **material):
    gltf = facing_camera(dark=False)
    gltf.light(light, **(node or {}))
    gltf.place(mesh=gltf.quad(gltf.material(**{"color": (0.5, 0.5, 0.5), **material})))
    return gltf


@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "A B.GLB", "é.GLTF"])
def test_a_texture_stands_upright(tmp_path, name):
    assert quadrants(picture(textured().write(tmp_path / name))) == QUADRANTS


def test_side_files_are_found_by_their_escaped_names(tmp_path):
    gltf = textured()
    gltf.document["images"] = [{"uri": "maps/my%20map.png"}]
    write(tmp_path / "maps/my map.png", png(QUADRANTS, 8))
    write(tmp_path / "50% é.bin", gltf.binary)
    path = gltf.write(tmp_path / "a.gltf", "50%25%20%C3%A9.bin")
    write(path, "\ufeff" + json.dumps(json.loads(path.read_text()), indent="\t").replace("\n", "\r\n"))
    assert quadrants(picture(path)) == QUADRANTS


@pytest.mark.parametrize("info, wrap, expected", [
    ({"texCoord": 1}, 10497, [[GREEN, RED], [WHITE, BLUE]]),
    (transformed(offset=(0, 0.5)), 10497, [[BLUE, WHITE], [RED, GREEN]]),
    (transformed(offset=(0.5, 0)), CLAMP, [[GREEN, GREEN], [WHITE, WHITE]]),
    (transformed(offset=(1, 0)), MIRROR, [[GREEN, RED], [WHITE, BLUE]]),
    (transformed(scale=(0.5, 1)), 10497, [[RED, RED], [BLUE, BLUE]]),
    (transformed(rotation=math.pi / 2), 10497, [[BLUE, RED], [WHITE, GREEN]]),
])
def test_coordinate_sets_transforms_and_wrapping(tmp_path, info, wrap, expected):
    gltf = textured(info, sampler={"wrapS": wrap, "wrapT": wrap})
    assert quadrants(picture(gltf.write(tmp_path / "a.glb"))) == expected


def test_an_alpha_mask_cuts_holes(tmp_path):
    rows = [[(*RED, 255), (*GREEN, 0)], [(*BLUE, 55), (*WHITE, 200)]]
    assert quadrants(picture(textured(rows=rows).write(tmp_path / "opaque.glb"))) == QUADRANTS
    pixels = picture(textured(rows=rows, alphaMode="MASK").write(tmp_path / "a.glb"), "--transparent")
    assert pixels[..., 3].mean() == pytest.approx(255 * 0.5, rel=0.03)
    assert quadrants(pixels[..., :3]) == [[RED, BLACK], [BLACK, WHITE]]
    low = textured(rows=rows, alphaMode="MASK", alphaCutoff=0.2)
    assert quadrants(picture(low.write(tmp_path / "low.glb"))) == [[RED, BLACK], [BLUE, WHITE]]


def test_children_follow_their_parents_and_share_one_mesh(tmp_path, rtctl):
    gltf = facing_camera()
    mesh = gltf.quad(gltf.material((1, 0, 0), extensions=UNLIT))
    child = gltf.add("nodes", {"mesh": mesh, "name": "same", "translation": (1, 1, 0), "scale": (0.5, 0.5, 1)})
    gltf.place(children=[child], name="same", rotation=rotation(90, (0, 0, 1)), scale=(0.5, 0.5, 0.5))
    gltf.place(mesh=mesh, matrix=[-0.3, 0, 0, 0, 0, 0.3, 0, 0, 0, 0, 1, 0, 0.5, -0.5, 0, 1])
    assert quadrants(picture(gltf.write(tmp_path / "a.glb"))) == [[RED, BLACK], [BLACK, RED]]
    rtctl("convert", "a.glb", "-o", "a.json")
    assert set(json.loads((tmp_path / "a.json").read_text())["Scene"]["Objects"]) == {"Mesh", "MeshInstance"}


def test_a_primitive_keeps_only_the_vertices_that_it_uses(tmp_path, rtctl):
    gltf = Gltf()
    gltf.place(mesh=gltf.mesh([(x, x * x, 0) for x in range(9)], [7, 2, 5]))
    rtctl("convert", gltf.write(tmp_path / "a.glb"))
    (mesh,) = json.loads((tmp_path / "a.json").read_text())["Scene"]["Objects"]["Mesh"]
    assert (mesh["VertexData"], mesh["Faces"]) == ("7 49 0 2 4 0 5 25 0", "1 2 3")


def test_each_camera_makes_a_picture_through_its_own_lens(tmp_path):
    gltf = facing_camera()
    gltf.place(mesh=gltf.quad(gltf.material(extensions=UNLIT)), scale=(0.5, 0.5, 1))
    gltf.place(camera=0, translation=(0, 0, 20), name="far")
    gltf.place(camera=gltf.add("cameras", {"type": "orthographic", "orthographic": {"xmag": 0.625, "ymag": 0.625}}),
               translation=(0, 0, 1))
    path = gltf.write(tmp_path / "a.glb")
    pictures = render(path, size="40x40", warnings=["orthographic"])
    covered = {name: pixels.mean() / 255 for name, pixels in pictures.items()}
    assert covered == pytest.approx({"a_1.png": 1 / 4, "a_2.png": 1 / 16, "a_3.png": 0.64}, rel=0.06)
    assert list(render(gltf.write(tmp_path / "b.glb"), "--camera", "far", warnings=["orthographic"])) == ["b_2.png"]


def test_lights_keep_their_units(tmp_path):
    def middle(name, light, **node):
        return picture(lit_quad(light, node).write(tmp_path / name))[16, 16]

    sun = middle("sun.glb", {"type": "directional", "intensity": math.pi})
    assert sun == pytest.approx([srgb(0.5)] * 3, rel=0.03)
    point = {"type": "point", "intensity": 25 * math.pi, "color": (1, 1, 0)}
    assert middle("point.glb", point, translation=(0, 0, 5)) == pytest.approx([sun[0], sun[1], 0], abs=2)


def test_a_spot_lights_its_cone_alone(tmp_path):
    spot = {"type": "spot", "intensity": 10, "spot": {"innerConeAngle": 0.15, "outerConeAngle": 0.2}}
    lit = picture(lit_quad(spot, {"translation": (0.5, 0.5, 2)}).write(tmp_path / "a.glb"))[..., 0] > 0
    assert lit[8, 24] and lit.mean() == pytest.approx(math.pi * (2 * math.tan(0.2)) ** 2 / 4, rel=0.15)


def test_daylight_in_lux_is_exposed_for(tmp_path):
    pixels = picture(lit_quad({"type": "directional", "intensity": 100000}).write(tmp_path / "a.glb"))
    assert srgb(0.5 / 1.5) < pixels.mean() < srgb(0.5 * 1.5)


def test_green_in_a_normal_map_points_up(tmp_path):
    def brightness(texel):
        gltf = lit_quad({"type": "directional", "intensity": 3}, {"rotation": rotation(-60, (1, 0, 0))})
        gltf.document["materials"][0]["normalTexture"] = {"index": gltf.texture(png([[texel]], 2))}
        return picture(gltf.write(tmp_path / "a.glb")).mean()

    assert brightness((128, 180, 245)) > brightness((128, 128, 255)) + 15 > brightness((128, 76, 245)) + 30


def test_blue_in_its_map_makes_metal(tmp_path):
    gltf = lit_quad({"type": "directional", "intensity": 3}, {"rotation": rotation(-50, (1, 0, 0))}, metallic=1)
    texture = gltf.texture(png([[(0, 25, 0), (0, 25, 255)]], 8), magFilter=NEAREST)
    gltf.document["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"] = {"index": texture}
    (plastic, mirror), _ = quadrants(picture(gltf.write(tmp_path / "a.glb")))
    assert plastic[0] > 120 and mirror[0] < 20


def test_vertex_colours_are_linear(tmp_path):
    plain, coloured = (lit_quad({"type": "directional", "intensity": 3}, color=color)
                       for color in ((0.8, 0.2, 0.05), (1, 1, 1)))
    coloured.document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = coloured.vectors([(0.8, 0.2, 0.05)] * 4)
    assert abs(picture(plain.write(tmp_path / "a.glb")) - picture(coloured.write(tmp_path / "b.glb"))).max() <= 2


def test_emission_has_its_strength_and_its_map(tmp_path):
    gltf = facing_camera()
    strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    gltf.place(mesh=gltf.quad(gltf.material((0, 0, 0), emissiveFactor=(0.1,) * 3, extensions=strength,
                                            emissiveTexture={"index": gltf.texture(png(QUADRANTS, 8))})))
    assert np.array(quadrants(picture(gltf.write(tmp_path / "a.glb")))) == pytest.approx(
        np.array(QUADRANTS) / 255 * srgb(0.4), abs=1.5)


@pytest.mark.parametrize("color, extra, passed", [
    ((0, 0, 0, 0.75), {"alphaMode": "BLEND"}, 0.25),
    ((0.5, 0.5, 0.5), {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}, 0.5 * 0.92),
    ((1, 1, 1), {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1},
                                "KHR_materials_ior": {"ior": 3},
                                "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 0.5,
                                                         "attenuationColor": (0.5, 0.5, 0.5)}}}, 0.75 * 0.25),
])
def test_what_lies_behind_shows_through(tmp_path, color, extra, passed):
    gltf = facing_camera()
    gltf.place(mesh=gltf.quad(gltf.material(color, roughness=0, **extra)))
    gltf.place(mesh=gltf.quad(gltf.material(extensions=UNLIT)), translation=(0, 0, -1), scale=(2, 2, 1))
    assert picture(gltf.write(tmp_path / "a.glb"), size="8x8", samples=256).mean() == pytest.approx(srgb(passed), abs=3)


def test_what_is_not_supported_is_named(tmp_path):
    gltf = textured()
    gltf.material(extensions={"KHR_materials_sheen": {}})
    gltf.document["images"] = [{"uri": "lost.png"}]
    gltf.document["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0}]
    gltf.document["meshes"][0]["primitives"].append({"attributes": {"POSITION": 0}, "mode": 1})
    gltf.document["scenes"].append({"nodes": []})
    gltf.add("animations", {})
    gltf.add("skins", {})
    gltf.place(mesh=0, scale=(1, 0, 1))
    picture(gltf.write(tmp_path / "a.glb"), warnings=[
        "KHR_materials_sheen", "lost.png", "morph targets", "lines", "2 scenes", "animations", "skins", "scaled to"])


def nest(gltf, depth):
    gltf.document["nodes"] = [{"children": [index + 1]} for index in range(depth)] + [{"mesh": 0}]


def share_vertices(gltf):
    positions = gltf.add("accessors", {"componentType": 5126, "type": "VEC3", "count": 10**6})
    gltf.document["meshes"][0]["primitives"] = [{"attributes": {"POSITION": positions}, "indices": 2}] * 301


@pytest.mark.parametrize("spoil, words", [
    (lambda gltf: gltf.document["asset"].update(version="1.0"), "expected glTF 2"),
    (lambda gltf: gltf.document["nodes"][0].update(children=[0]), "nodes[0] has two parents"),
    (lambda gltf: gltf.document["nodes"][0].update(children=[7]), "no node 7"),
    (lambda gltf: gltf.document["nodes"][0].update(camera=3), "nodes[0]: cameras[3]"),
    (lambda gltf: gltf.document["nodes"][0].update(scale=[1, 2]), "nodes[0]: scale: expected 3 finite numbers"),
    (lambda gltf: gltf.document["nodes"][0].update(translation=[1, None, 2]), "nodes[0]: translation: expected 3"),
    (lambda gltf: gltf.document["accessors"][0].update(componentType=5122), "meshes[0]: POSITION: expected"),
    (lambda gltf: gltf.document["bufferViews"][0].update(buffer="0"), "bufferViews[0]: buffer is missing, or is not"),
    (share_vertices, "301000000 vertices, counted for each primitive, are over the limit"),
    (lambda gltf: nest(gltf, 5000), "limit of 1000"),
    (lambda gltf: gltf.document["accessors"][0].update(count=4000000000), "accessors[0]: a count of 4000000000"),
    (lambda gltf: gltf.document["accessors"][0].update(count=5), "accessors[0]: 5 elements"),
    (lambda gltf: gltf.document["bufferViews"][0].update(byteOffset=4000), "bufferViews[0]"),
    (lambda gltf: gltf.document.update(extensionsRequired=["EXT_meshopt_compression"]), "EXT_meshopt_compression"),
    (lambda gltf: gltf.document.update(meshes=[]), "no faces"),
    (lambda gltf: gltf.document["meshes"][0]["primitives"][0].update(mode=0), "no faces"),
    (lambda gltf: gltf.place(mesh=gltf.mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [0, 1, 2, 0, 1, 9])),
     "meshes[1]: 1 triangles have an index past its 3 vertices"),
    (lambda gltf: setattr(gltf, "binary", gltf.binary.replace(b"\0\0\x80\x3f", b"\0\0\xc0\x7f")), "finite"),
])
def test_a_broken_document_is_refused_with_its_cause(tmp_path, spoil, words):
    gltf = Gltf()
    gltf.place(mesh=gltf.quad())
    spoil(gltf)
    assert words in refusal(gltf.write(tmp_path / "a.glb"))


def test_broken_files_are_refused_with_their_cause(tmp_path):
    gltf = textured()
    assert "cut off" in refusal(write(tmp_path / "a.glb", gltf.write(tmp_path / "a.glb").read_bytes()[:-9]))
    assert "lost.bin" in refusal(gltf.write(tmp_path / "a.gltf", "lost.bin"))
    write(tmp_path / "Short.bin", gltf.binary[:20])
    assert "letter case" in refusal(gltf.write(tmp_path / "a.gltf", "short.bin"))
    assert "Short.bin is cut off: it has 20 bytes" in refusal(gltf.write(tmp_path / "a.gltf", "Short.bin"))
    assert 'line 2, column 10: not valid JSON: "NaN"' in refusal(write(tmp_path / "a.gltf", '{\n"asset": NaN}'))
    assert "UTF-16" in refusal(write(tmp_path / "a.gltf", "{}".encode("utf-16")))
    assert "cut off" in refusal(write(tmp_path / "a.gltf", ""))
