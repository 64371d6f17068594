"""Files as people really have them give the clean file's picture, and bad ones give one line."""

import json
import re
import struct

import pytest
from PIL import Image

from support import programs, scenes

MANUAL = (programs.ROOT / "docs/scene-format.md").read_text()
SCN = re.search(r"^```\n(camera .*?)^```", MANUAL, re.DOTALL | re.MULTILINE)[1]
JSON = json.dumps(scenes.spheres("ball.png"), indent=1)


def as_xml(name, value):
    if isinstance(value, list):
        return "".join(as_xml(name, item) for item in value)
    if isinstance(value, str):
        return f"<{name}> {value} </{name}>\n"
    attributes = "".join(f' {key[1:]}="{item}"' for key, item in value.items() if key[0] == "_")
    children = "".join(as_xml(key, item) for key, item in value.items() if key[0] != "_")
    return f"<{name}{attributes}>\n{children}</{name}>\n"


CLEAN = {".json": JSON, ".xml": as_xml("Scene", json.loads(JSON)["Scene"]), ".scn": SCN}


def respell_numbers(text):
    text = re.sub(r"(?<=[ \"])0\.(?=\d)", ".", text)
    text = re.sub(r"(?<=[ \"])([1-5])(?=[ \"])", r"+\1.", text)
    return re.sub(r"(?<=[ \"])6(?=[ \"])", "600E-2", text)


RETYPINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "blank lines": lambda text: "\n\n" + text.replace("\n", " \n\n"),
    "numbers": respell_numbers,
}


@pytest.fixture
def picture(rtctl, tmp_path):
    def render(name, text, **options):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        result = rtctl("render", name, "-o", "out", "--resolution", "48x32", "--threads", "1", **options)
        assert f"warning: {name}" not in result.stderr
        written = tmp_path / "out/ball.png"
        assert len(Image.open(written).getcolors(48 * 32)) > 20
        content = written.read_bytes()
        written.unlink()
        return content
    return render


@pytest.mark.parametrize("extension", CLEAN)
def test_a_retyped_file_gives_the_same_picture(picture, extension):
    clean = CLEAN[extension]
    expected = picture("clean" + extension, clean)
    for name, retype in RETYPINGS.items():
        assert retype(clean) != clean
        assert picture("retyped" + extension, retype(clean)) == expected, name
    assert picture("mes scènes/É 1" + extension.upper(), clean, env={"LC_ALL": "de_DE.UTF-8"}) == expected


def test_every_spelling_of_a_course_scene_gives_the_same_picture(picture):
    expected = picture("clean.json", JSON)
    bare = re.sub(r'"([-+.\dE]+(?: +[-+.\dE]+)*)"', lambda match: "[" + ", ".join(match[1].split()) + "]",
                  respell_numbers(JSON))
    assert "[+1.]" in bare and "[.6, .6, .6]" in bare
    assert picture("bare.json", bare) == expected
    assert picture("sorted.json", json.dumps(json.loads(JSON), sort_keys=True)) == expected
    assert picture("same.xml", CLEAN[".xml"]) == expected
    assert picture("wide.xml", CLEAN[".xml"].encode("utf-16")) == expected


def test_the_manuals_first_scene_shows_a_red_ball(picture, tmp_path):
    text = re.search(r"^```json\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)[1]
    (tmp_path / "seen.png").write_bytes(picture("ball.json", text))
    red, green, blue = Image.open(tmp_path / "seen.png").convert("RGB").getpixel((24, 16))
    assert red > 3 * max(green, blue)


def textured(name):
    scene = scenes.spheres("ball.png")
    scene["Scene"]["Textures"] = {"Images": {"Image": {"_id": "1", "_data": name}}, "TextureMap": {
        "_id": "1", "_type": "image", "ImageId": "1", "DecalMode": "replace_background"}}
    return json.dumps(scene)


@pytest.mark.parametrize("extension", [".png", ".bmp", ".tga", ".ppm", ".gif", ".jpg"])
def test_a_texture_is_read_whole_or_refused(picture, rtctl, tmp_path, extension):
    path = tmp_path / ("sky" + extension)
    Image.frombytes("L", (48, 32), bytes(index * index % 251 for index in range(48 * 32))).convert("RGB").save(path)
    (tmp_path / "seen.png").write_bytes(picture("a.json", textured(path.name)))
    seen, given = (Image.open(file).convert("RGB").getpixel((0, 0)) for file in (tmp_path / "seen.png", path))
    assert seen == pytest.approx(given, abs=2)
    path.write_bytes(path.read_bytes()[:-40])
    assert f"{path.name}: the image is cut off" in rtctl("check", "a.json", status=1).stderr


def test_bad_input_gives_one_line_and_no_picture(rtctl, tmp_path):
    (tmp_path / "a.json").write_text(JSON.replace('"Material": "3"', '"Odd": "1", "Material": "9"'))
    lines = rtctl("render", "a.json", "-o", "out", status=1).stderr.splitlines()
    assert lines == ['rtctl: a.json: Objects.Sphere[2, id 2].Material: no Material has the id "9"']
    assert not list(tmp_path.glob("out/*"))
    assert "none.json: No such file" in rtctl("render", "none.json", status=1).stderr
    (tmp_path / "a.fbx").write_text("x")
    assert "a.fbx: unknown kind of file" in rtctl("render", "a.fbx", status=1).stderr


def test_a_huge_file_is_refused_unread(rtctl, tmp_path):
    header = "ply\nformat binary_little_endian 1.0\nelement vertex 400000000\n"
    for name, start, size, message in [("a.json", "{", 3 * 10**9, "over the file size limit"),
                                       ("a.ply", header, 15 * 10**9, "over the limit of 300000000")]:
        with open(tmp_path / name, "wb") as sparse:
            sparse.write(start.encode())
            sparse.truncate(size)
        assert message in rtctl("check", name, status=1).stderr
        (tmp_path / name).unlink()


def test_a_cut_off_run_length_hdr_is_refused(rtctl, tmp_path):
    row = struct.pack(">BBH", 2, 2, 64) + bytes([128 + 64, 130]) * 4
    whole = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 64 +X 64\n" + row * 64
    (tmp_path / "a.json").write_text(textured("sky.hdr"))
    (tmp_path / "sky.hdr").write_bytes(whole)
    rtctl("check", "a.json")
    (tmp_path / "sky.hdr").write_bytes(whole[:-4])
    assert "the image is cut off" in rtctl("check", "a.json", status=1).stderr


def test_an_animation_repeats_a_warning_only_a_few_times(rtctl, tmp_path):
    for frame in range(6):
        scene = scenes.spheres(f"{frame}.png", width=8, height=8)
        scene["Scene"]["Fog"] = "1"
        scenes.write(tmp_path / f"frames/{frame}.json", scene)
    assert rtctl("render", "frames", "-o", "out").stderr.count("Fog: unknown element") == 3
