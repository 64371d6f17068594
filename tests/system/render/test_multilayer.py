"""The multilayer EXR, as OpenImageIO reads it."""

import json
import re

import numpy
import pytest

from support import programs, scenes
from support.layers import Layers

PATHS = {"Renderer": "PathTracing", "RendererParams": "ImportanceSampling NextEventEstimation MIS_BALANCE"}
LIGHTS = ("diffuse", "glossy", "transmission", "emission")
LAYERED = [{"DiffuseReflectance": [0.6] * 3, "Roughness": 0.5}, {"DiffuseReflectance": [0.8, 0.2, 0.1], "Coat": 1},
           {"Metallic": 1, "Roughness": 0.05}, {"Transmission": 1, "Roughness": 0, "_solid": True}]
MATT, MIRROR, GLASS, FLOOR, SKY = (15, 9), (17, 23), (13, 36), (30, 24), (0, 24)


def spheres(is_layered=False, samples=4, **camera):
    scene = scenes.spheres("all.exr", 48, 32, samples)
    scene["Scene"]["Cameras"]["Camera"] |= {"Multilayer": True, **camera}
    if is_layered:
        scene["Scene"]["Materials"]["Material"] = [
            {"_id": index + 1, "_type": "layered", **material} for index, material in enumerate(LAYERED)]
    return scene


@pytest.fixture
def render(rtctl, tmp_path):
    def run(scene, *arguments):
        rtctl("render", scenes.write(tmp_path / "all.json", scene), *arguments)
        return Layers(tmp_path / "all.exr")
    return run


@pytest.mark.parametrize("is_layered", [False, True])
@pytest.mark.parametrize("camera", [
    {"samples": 1}, {"SampleClamp": 40, "Exposure": -2}, {"MaxRecursionDepth": 0}, {**PATHS, "Transparent": True},
    {**PATHS, "samples": 80, "NoiseTarget": 0.1, "SampleClamp": 60, "SplittingFactor": 2}])
def test_the_light_passes_add_up_to_the_colour_which_they_leave_as_it_is(render, is_layered, camera):
    scene = spheres(is_layered, **camera)
    scene["Scene"]["BackgroundInReflections"] = True
    picture = render(scene)
    passes = [picture.layer(name) for name in LIGHTS]
    assert sum(passes) == pytest.approx(picture.layer(), rel=1e-5, abs=1e-5) and min(map(numpy.min, passes)) >= 0
    scene["Scene"]["Cameras"]["Camera"]["Multilayer"] = False
    assert (render(scene).layer() == picture.layer()).all()


@pytest.mark.parametrize("is_layered", [False, True])
@pytest.mark.parametrize("camera", [{}, PATHS])
def test_each_kind_of_light_lands_in_its_pass(render, is_layered, camera):
    picture = render(spheres(is_layered, 16, **camera))
    strongest = numpy.argmax([picture.layer(name).sum(axis=-1) for name in LIGHTS], axis=0)
    assert [LIGHTS[strongest[at]] for at in (MATT, FLOOR, MIRROR, GLASS, SKY)] == [
        "diffuse", "diffuse", "glossy", "transmission", "emission"]
    assert picture.layer("emission")[SKY].tolist() == [30, 50, 90] and not picture.layer("emission")[FLOOR].any()
    assert picture.layer("glossy")[FLOOR].all() and not picture.layer("transmission")[FLOOR].any()


def test_the_data_layers_are_the_passes_of_the_separate_files(render, tmp_path):
    channels = {"depth": "Z", "normal": "XYZ", "albedo": "RGB", "id": "X"}
    picture = render(spheres(Output=[{"ImageName": f"{name}.exr", "Channel": name} for name in channels]))
    for name, letters in channels.items():
        alone = Layers(tmp_path / f"{name}.exr")
        assert (alone.layer(letters="RGB" if len(letters) == 3 else alone.planes) == picture.layer(name, letters)).all()


def test_halves_spare_depth_ids_and_mattes(render):
    listed = re.search(r"channel list: (.*)", render(spheres(), "--bit-depth", 16).info)[1]
    floats = {name.split(".")[0] for name in re.findall(r"(\S+) \(float\)", listed)}
    assert floats == {"depth", "id"} | {f"Crypto{kind}0{pair}" for kind in ("Object", "Material") for pair in range(3)}
    assert listed.startswith("R (half), G (half), B (half), A (half)")


def test_a_plain_exr_may_hold_halves(render):
    floats, halves = render(spheres(Multilayer=False)), render(spheres(Multilayer=False, BitDepth=16))
    assert (halves.layer() == floats.layer().astype("f2")).all() and (halves.layer() != floats.layer()).any()


def test_a_region_is_the_data_window(render):
    whole, part = render(spheres()), render(spheres(), "--region", "5,7,20,10")
    assert (part.window("dataWindow"), part.window("displayWindow")) == ((5, 7, 24, 16), (0, 0, 47, 31))
    assert all((plane == whole.planes[name][7:17, 5:25]).all() for name, plane in part.planes.items())


def manifest_of(picture, layer):
    key, = [name.removesuffix("name") for name, text in picture.attributes.items() if text == layer.encode()]
    assert re.fullmatch("cryptomatte/[0-9a-f]{7}/", key)
    assert (picture.attributes[key + "hash"], picture.attributes[key + "conversion"]) == (
        b"MurmurHash3_32", b"uint32_to_float32")
    return json.loads(picture.attributes[key + "manifest"])


def ranks_of(picture, layer):
    ranks = numpy.concatenate([picture.layer(f"{layer}0{pair}", "RGBA") for pair in range(3)], axis=-1)
    return ranks.view("<u4")[..., ::2], ranks[..., 1::2]


def matte_of(picture, layer, name):
    ids, shares = ranks_of(picture, layer)
    return (shares * (ids == int(manifest_of(picture, layer)[name], 16))).sum(axis=-1)


def test_cryptomatte_lists_every_name_and_ranks_what_covers_a_pixel(render):
    scene = spheres(samples=16, Transparent=True)
    for sphere, name in zip(scene["Scene"]["Objects"]["Sphere"], ("bunny", "bunny", 'a "ball" \\ é')):
        sphere["_name"] = name
    scene["Scene"]["Materials"]["Material"][0]["_name"] = "default"
    picture = render(scene)
    objects, materials = manifest_of(picture, "CryptoObject"), manifest_of(picture, "CryptoMaterial")
    assert list(objects) == ["object_1", "bunny", 'a "ball" \\ é']
    assert list(materials) == ["default", "material_2", "material_3", "material_4"]
    # The specification's own examples.
    assert (objects["bunny"], materials["default"]) == ("13851a76", "42c9679f")
    for layer, names in (("CryptoObject", objects), ("CryptoMaterial", materials)):
        assert (sum(matte_of(picture, layer, name) for name in names) == picture.planes["A"]).all()
        shares = ranks_of(picture, layer)[1]
        assert (numpy.diff(shares) <= 0).all() and shares[..., 1].any()
    bunny = matte_of(picture, "CryptoObject", "bunny")
    assert (bunny == sum(matte_of(picture, "CryptoMaterial", f"material_{index}") for index in (2, 3))).all()
    assert (bunny[MATT], bunny[MIRROR], bunny[GLASS]) == (1, 1, 0)


def test_a_matte_follows_alpha_and_motion(render):
    scene = spheres(samples=256)
    scene["Scene"]["Materials"]["Material"][3] = {"_id": 4, "Alpha": 0.25}
    still = matte_of(render(scene), "CryptoObject", "object_2")
    scene["Scene"]["Objects"]["Sphere"][0]["MotionBlur"] = [0, 1, 0]
    picture = render(scene)
    moving = matte_of(picture, "CryptoObject", "object_2")
    assert moving.sum() == pytest.approx(still.sum(), rel=0.1) and (moving > 0).sum() > 1.3 * (still > 0).sum()
    assert matte_of(picture, "CryptoObject", "object_4")[GLASS] == pytest.approx(1 - 0.75 ** 2, abs=0.1)


def crowd(tmp_path, **camera):
    """Its names make a header far longer than other files have."""
    scene = spheres(True, **PATHS, **camera)
    objects = scene["Scene"]["Objects"]
    objects["Mesh"][0]["_shadowCatcher"] = True
    objects["Sphere"][0]["_holdout"] = True
    objects["Sphere"] += [{"Material": 2, "Center": [index / 500 - 2, 0.1, 2], "Radius": 0.02} for index in range(9000)]
    scene["Scene"]["Lights"]["SphericalDirectionalLight"] = {"Radiance": [40, 40, 60]}
    return scenes.write(tmp_path / "crowd" / "all.json", scene)


def test_a_farm_makes_the_same_file_and_shows_it(farm, tmp_path):
    scene = crowd(tmp_path)
    expected = farm.render_alone(scene)
    farm.start_master()
    for isa in programs.isas():
        worker = farm.start_worker("--isa", isa, threads=2)
        job_id = farm.submit(scene, "--tile", 7 if isa == "portable" else 1024)
        assert farm.finish(job_id) == expected, isa
        assert worker.stop() == 0
    assert farm.get(f"/api/v1/jobs/{job_id}/images/all.exr/preview?size=1000").startswith(b"\x89PNG")


def test_a_denoised_file_keeps_the_noisy_colour_and_its_passes(render, denoiser):
    traced, picture = render(spheres(**PATHS)), render(spheres(**PATHS, Denoise=True))
    assert (picture.layer("noisy") == traced.layer()).all() and (picture.layer() != traced.layer()).any()
    assert all((picture.planes[name] == plane).all() for name, plane in traced.planes.items() if "." in name)


def test_a_finished_file_is_known_by_its_stamp(rtctl, tmp_path):
    scene = crowd(tmp_path)
    rtctl("render", scene)
    written = (tmp_path / "all.exr").stat().st_ino
    rtctl("render", scene, "--skip-existing")
    assert (tmp_path / "all.exr").stat().st_ino == written


def test_layers_need_an_exr(rtctl, tmp_path):
    result = rtctl("render", scenes.write(tmp_path / "all.json", spheres(ImageName="all.png")), status=1)
    assert "Multilayer" in result.stderr and ".exr" in result.stderr
