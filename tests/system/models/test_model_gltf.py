"""glTF: what the file says reaches the picture, and what cannot is named."""

import json
import math

import numpy as np
import pytest

from model_files import (BLACK, BLUE, GREEN, QUADRANTS, RED, UNLIT, WHITE, Gltf, converted, facing_camera, picture,
                         png, quadrants, refusal, render, rotation, srgb, write)

NEAREST, CLAMP, MIRROR = 9728, 33071, 33648
MIRRORED = [(1, 1), (0, 1), (0, 0), (1, 0)]


def textured(info=None, rows=QUADRANTS, sampler=None, **material):
    gltf = facing_camera()
    texture = {"index": gltf.texture(png(rows, 8), **(sampler or {})), **(info or {})}
    material = gltf.material(pbr={"baseColorTexture": texture}, extensions=UNLIT, **material)
    gltf.place(mesh=gltf.quad(material, TEXCOORD_1=MIRRORED, TEXCOORD_11=MIRRORED))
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
    (transformed(texCoord=11), 10497, [[GREEN, RED], [WHITE, BLUE]]),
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
    assert (mesh["VertexData"], mesh["Faces"]) == ("2 4 0 5 25 0 7 49 0", "3 1 2")


def test_each_camera_makes_a_picture_through_its_own_lens(tmp_path):
    gltf = facing_camera()
    gltf.place(mesh=gltf.quad(gltf.material(extensions=UNLIT)), scale=(0.5, 0.5, 1))
    gltf.place(camera=0, translation=(0, 0, 20), name="far")
    gltf.place(camera=gltf.add("cameras", {"type": "orthographic", "orthographic": {"xmag": 0.625, "ymag": 0.625}}),
               translation=(0, 0, 1))
    path = gltf.write(tmp_path / "a.glb")
    pictures = render(path, size="40x40")
    covered = {name: pixels.mean() / 255 for name, pixels in pictures.items()}
    assert covered == pytest.approx({"a_1.png": 1 / 4, "a_2.png": 1 / 16, "a_3.png": 0.64}, rel=0.06)
    assert list(render(gltf.write(tmp_path / "b.glb"), "--camera", "far")) == ["b_2.png"]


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
    ((0.5, 0.5, 0.5), {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}, 0.5 * 0.96),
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


def test_only_a_double_sided_face_shows_its_back(tmp_path):
    gltf = facing_camera()
    for x, is_double in ((-1, False), (1, True)):
        gltf.place(mesh=gltf.quad(gltf.material(extensions=UNLIT, doubleSided=is_double)), translation=(x, 0, 0),
                   rotation=rotation(180, (0, 1, 0)))
    assert quadrants(picture(gltf.write(tmp_path / "a.glb"))) == [[BLACK, WHITE]] * 2


def test_each_extension_reaches_its_keys_and_maps(tmp_path):
    gltf = facing_camera()
    color, data = ({"index": gltf.texture(png([[texel]]))} for texel in (RED, BLUE))
    given = {
        "anisotropy": {"anisotropyStrength": 0.1, "anisotropyRotation": math.pi / 2, "anisotropyTexture": data},
        "clearcoat": {"clearcoatFactor": 0.2, "clearcoatRoughnessFactor": 0.3, "clearcoatTexture": data,
                      "clearcoatRoughnessTexture": data, "clearcoatNormalTexture": data},
        "diffuse_transmission": {"diffuseTransmissionFactor": 0.4, "diffuseTransmissionColorFactor": (1, 0, 1),
                                 "diffuseTransmissionTexture": data, "diffuseTransmissionColorTexture": color},
        "dispersion": {"dispersion": 2},
        "ior": {"ior": 1.7},
        "iridescence": {"iridescenceFactor": 0.5, "iridescenceIor": 1.8, "iridescenceThicknessMinimum": 50,
                        "iridescenceThicknessMaximum": 900, "iridescenceTexture": data,
                        "iridescenceThicknessTexture": data},
        "sheen": {"sheenColorFactor": (0, 1, 0), "sheenRoughnessFactor": 0.6, "sheenColorTexture": color,
                  "sheenRoughnessTexture": data},
        "specular": {"specularFactor": 0.7, "specularColorFactor": (2, 1, 0), "specularTexture": data,
                     "specularColorTexture": color},
        "transmission": {"transmissionFactor": 7, "transmissionTexture": data},
        "volume": {"thicknessFactor": 1, "attenuationDistance": 0.5, "attenuationColor": (1, math.exp(-1), 1)},
    }
    extensions = {f"KHR_materials_{name}": keys for name, keys in given.items()}
    gltf.place(mesh=gltf.quad(gltf.material(extensions=extensions, name="all")), name="tile")
    scene = converted(gltf.write(tmp_path / "a.glb"))
    (material,) = scene["Materials"]["Material"]
    assert material.items() >= {
        "_name": "all", "_solid": "true", "Anisotropy": "0.1", "AnisotropyRotation": "90", "Coat": "0.2",
        "CoatRoughness": "0.3", "Translucency": "0.4", "TranslucencyTint": "1 0 1", "Dispersion": "2",
        "RefractionIndex": "1.7", "Iridescence": "0.5", "FilmIndex": "1.8", "FilmThicknessMin": "50",
        "FilmThickness": "900", "Sheen": "0 1 0", "SheenRoughness": "0.6", "SpecularWeight": "0.7",
        "SpecularTint": "2 1 0", "Transmission": "1", "AbsorptionCoefficient": "0 2 0"}.items()
    curves = {texture["_id"]: texture.get("_degamma") for texture in scene["Textures"]["TextureMap"]}
    assert {use: curves[texture] for use, texture in material["Maps"].items()} == {
        **dict.fromkeys(["sheen", "specular_tint", "translucency_tint"], "sRGB"),
        **dict.fromkeys(["anisotropy", "coat", "coat_roughness", "coat_normal", "translucency", "iridescence",
                         "film_thickness", "sheen_roughness", "specular_weight", "transmission"])}
    assert scene["Objects"]["Mesh"][0]["_name"] == "tile"


def test_specular_glossiness_wins_over_its_fallback(tmp_path):
    gltf = facing_camera()
    glossy = {"diffuseFactor": (0.5, 0, 0, 1), "specularFactor": (0, 0.5, 0), "glossinessFactor": 0.75,
              "specularGlossinessTexture": {"index": gltf.texture(png(QUADRANTS))}}
    gltf.place(mesh=gltf.quad(gltf.material(metallic=1, extensions={"KHR_materials_pbrSpecularGlossiness": glossy})))
    scene = converted(gltf.write(tmp_path / "a.glb"))
    (material,) = scene["Materials"]["Material"]
    assert "Metallic" not in material and material.items() >= {
        "DiffuseReflectance": "0.5 0 0", "SpecularTint": "0 0.5 0", "RefractionIndex": "0", "Roughness": "0.75",
        "_glossiness": "true"}.items()
    assert scene["Textures"]["TextureMap"][int(material["Maps"]["roughness"]) - 1]["Part"] == "alpha"


def test_a_variant_is_chosen_by_name(tmp_path, rtctl):
    gltf = facing_camera()
    red, green = (gltf.material(color, extensions=UNLIT) for color in ((1, 0, 0), (0, 1, 0)))
    gltf.place(mesh=gltf.quad(red))
    gltf.document["extensions"]["KHR_materials_variants"] = {"variants": [{"name": "Plain"}, {"name": "Lime"}]}
    gltf.document["meshes"][0]["primitives"][0]["extensions"] = {
        "KHR_materials_variants": {"mappings": [{"material": green, "variants": [1]}]}}
    path = gltf.write(tmp_path / "a.glb")
    for flags, color in (((), RED), (("--variant", "Plain"), RED), (("--variant", "lime"), GREEN)):
        assert quadrants(picture(path, *flags))[0][0] == color
    assert 'no variant "Navy"; it has "Plain", "Lime"' in rtctl("check", path, "--variant", "Navy", status=1).stderr


def test_a_hidden_node_hides_its_children_and_lights(tmp_path):
    hidden = {"KHR_node_visibility": {"visible": False}}
    gltf = lit_quad({"type": "directional", "intensity": 3, "color": (1, 0, 0)})
    gltf.document["nodes"][gltf.light({"type": "directional"})]["extensions"].update(hidden)
    cover = gltf.add("nodes", {"mesh": gltf.quad(gltf.material(extensions=UNLIT)), "translation": (0, 0, 1)})
    gltf.place(children=[cover], extensions=hidden)
    red, green, _ = picture(gltf.write(tmp_path / "a.glb"))[16, 16]
    assert red > 150 and green == 0


def test_what_is_not_supported_is_named(tmp_path):
    gltf = textured()
    gltf.material(extensions={"ACME_materials_fur": {}, "KHR_xmp_json_ld": {}})
    gltf.document["images"] = [{"uri": "lost.png"}]
    gltf.document["scenes"].append({"nodes": []})
    path = gltf.write(tmp_path / "a.glb")
    assert "images[0]" in refusal(path)
    picture(path, "--allow-missing", warnings=["ACME_materials_fur", "lost.png", "2 scenes"])
