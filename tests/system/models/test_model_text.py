"""OBJ, MTL and STL, as people have them."""

import math

import numpy as np
import pytest

from model_files import (BLACK, BLUE, CUBE_POINTS, GREEN, QUADRANTS, RED, WHITE, obj_text, picture, ply_text, png,
                         quadrants, refusal, stl_bytes, stl_text, write)

FROM_THE_FRONT = ("--look-from", "0,0,10", "--look-at", "0,0,0", "--fov", 2 * math.degrees(math.atan(0.1)))
SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n"
MTL = "newmtl m\nKd 0.5 0.25 0.125\nNs 250\n"

SPELLINGS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "a zero at the end": lambda text: text + "\0",
    "indented, with tabs and blank lines": lambda text: "  " + text.replace(" ", " \t").replace("\n", " \n\n\t"),
    "no leading zero": lambda text: text.replace(" 0.", " .").replace("-0.", "-."),
    "signs and exponents": lambda text: text.replace(" 0.5", " +5E-1").replace("-0.5", "-50.e-2"),
    "comments": lambda text: text.replace("\n", " # note\n"),
}


@pytest.mark.parametrize("respell", SPELLINGS.values(), ids=SPELLINGS)
def test_spelling_does_not_change_the_picture(tmp_path, respell):
    files = {"a.obj": "mtllib a.mtl\nusemtl m\n" + obj_text(), "a.mtl": MTL, "b.stl": stl_text()}
    for name, text in files.items():
        write(tmp_path / "clean" / name, text)
        write(tmp_path / "typed" / name, respell(text))
    for name in ("a.obj", "b.stl"):
        assert np.array_equal(picture(tmp_path / "typed" / name), picture(tmp_path / "clean" / name))


def test_a_bom_does_not_cost_the_first_vertex(tmp_path):
    assert np.array_equal(picture(write(tmp_path / "a.obj", "\ufeff" + obj_text())),
                          picture(write(tmp_path / "b.obj", obj_text())))


@pytest.mark.parametrize("face", ["f -4 -3 -2 -1", "f 1/1 2/2 3/3 4/4", "f 1//7 2//7 \\\n3//7 +4//7", "F 1/ 2/ 3/ 4/"])
def test_every_way_to_write_a_face(tmp_path, face):
    points = SQUARE[:SQUARE.index("vt")]
    assert np.array_equal(picture(write(tmp_path / "a.obj", points + face)),
                          picture(write(tmp_path / "b.obj", points + "f 1 2 3 4\n")))


@pytest.mark.parametrize("content", [stl_bytes(), stl_bytes(b"solid all the same"), stl_bytes() + b"\0\0",
                                     stl_text().upper()], ids=["binary", "solid", "padded", "upper"])
def test_every_kind_of_stl(tmp_path, content):
    assert np.array_equal(picture(write(tmp_path / "a.STL", content)), picture(write(tmp_path / "b.stl", stl_text())))


def test_a_concave_face_keeps_its_notch(tmp_path):
    outline = [(1, 0, 0), (0, 0, 0), (0, 1, 0), (-1, 1, 0), (-1, -1, 0), (1, -1, 0)]
    alpha = picture(write(tmp_path / "a.obj", obj_text(outline, [range(6)])), *FROM_THE_FRONT, "--transparent")[..., 3]
    assert alpha[:15, 17:].max() == 0 and alpha.mean() == pytest.approx(255 * 0.75, abs=2)


def test_a_survey_is_seen_in_its_own_coordinates(tmp_path):
    def seen_at(name, place):
        points = [tuple(np.add(point, place).round(3)) for point in 0.3 * np.array(CUBE_POINTS)]
        eye, target = (",".join(map(str, point)) for point in (np.add(place, (0.4, 0.3, 0.9)), place))
        view = ("--look-from", eye, "--look-at", target)
        return picture(write(tmp_path / name, obj_text(points)), *view, "--transparent", samples=1)[..., 3]
    near = seen_at("near.obj", (0, 0, 0))
    assert 0 < near.mean() < 255 and np.array_equal(seen_at("far.obj", (512345.1, 5412346.2, 310.3)), near)


@pytest.mark.parametrize("name", ["map.png", ".\\my map.png", "..\\maps\\far.png", "C:\\Users\\artist\\beside.png"])
def test_maps_are_found_and_stand_upright(tmp_path, name):
    for place in ("library/map.png", "library/my map.png", "maps/far.png", "beside.png"):
        write(tmp_path / place, png(QUADRANTS, 8))
    write(tmp_path / "library/my looks.mtl", f"newmtl m\nKd 0\nmap_Kd {name}\n")
    path = write(tmp_path / "a.obj", "mtllib library\\my looks.mtl\n" + SQUARE)
    assert np.array_equal(np.array(quadrants(picture(path, *FROM_THE_FRONT, samples=16))) > 110,
                          np.array(QUADRANTS) > 0)


def test_an_opacity_map_cuts_holes(tmp_path):
    write(tmp_path / "mask.png", png([[WHITE, BLACK], [WHITE, WHITE]], 8))
    write(tmp_path / "a.mtl", MTL + "map_d mask.png\n")
    alpha = picture(write(tmp_path / "a.obj", "mtllib a.mtl\n" + SQUARE), *FROM_THE_FRONT, "--transparent")[..., 3]
    assert alpha[8, 24] == 0 and alpha.mean() == pytest.approx(255 * 0.75, rel=0.03)


@pytest.mark.parametrize("color, written", [(RED, "1 0 0"), (GREEN, "0 255 0"), (BLUE, "0.0 0.0 1.0")])
def test_vertex_colours(tmp_path, color, written):
    text = "".join(f"{line} {written}\n" if line[0] == "v" else line + "\n" for line in obj_text().splitlines())
    assert np.array_equal(picture(write(tmp_path / "a.obj", text), samples=16)[16, 16] > 100, np.array(color) > 0)


def test_what_is_not_supported_is_named(tmp_path):
    write(tmp_path / "a.mtl", MTL + "map_Kd lost.png\ndisp height.png\n")
    text = "mtllib a.mtl\nmtllib lost.mtl\n" + SQUARE + "l 1 2\ncurv 0 1 1 2\nusemtl oak\nf 1 2 3\n"
    assert "a.mtl: line 4: " in refusal(write(tmp_path / "a.obj", text))
    picture(tmp_path / "a.obj", "--allow-missing",
            warnings=["lost.png", '"disp"', "lost.mtl", "points and lines", '"curv"', "usemtl oak"])


def test_facets_that_the_header_does_not_count_are_named(tmp_path):
    picture(write(tmp_path / "a.stl", stl_bytes() + stl_bytes()[84:]),
            warnings=["counts 12 facets; the 600 bytes after them"])


def test_a_material_needs_no_name(tmp_path):
    write(tmp_path / "a.mtl", MTL + MTL.replace(" m\n", " \n"))
    assert np.array_equal(picture(write(tmp_path / "a.obj", "mtllib a.mtl\n" + SQUARE.replace(" m\n", "\n"))),
                          picture(write(tmp_path / "b.obj", "mtllib a.mtl\n" + SQUARE)))


def test_one_line_names_several_libraries(tmp_path):
    write(tmp_path / "my a.mtl", "newmtl other\n")
    write(tmp_path / "b.MTL", MTL)
    assert np.array_equal(picture(write(tmp_path / "a.obj", "mtllib my a.mtl  b.MTL # c.mtl\n" + SQUARE)),
                          picture(write(tmp_path / "b.obj", "mtllib b.MTL\n" + SQUARE)))


@pytest.mark.parametrize("name, content, words", [
    ("a.obj", obj_text(faces=[]), "no faces"),
    ("a.obj", obj_text(faces=[]) + "l 1 2 3\n", "no faces"),
    ("a.obj", "", "no faces"),
    ("a.stl", "solid a\nendsolid a\n", "no faces"),
    ("a.ply", ply_text(faces=[]), "no faces"),
    ("a.obj", obj_text() + "f 1 2 9\n", "line 15: the face uses vertex 9, but there are only 8"),
    ("a.obj", obj_text() + "f 0 1 2\n", "line 15: the face uses vertex 0"),
    ("a.obj", obj_text() + "f 1 2\n", "line 15: a face needs 3 corners"),
    ("a.obj", obj_text() + "f 1 2 x\n", 'line 15: "x"'),
    ("a.obj", obj_text() + "f" + " 1 2 3" * 4000, "limit of 10000"),
    ("a.obj", obj_text().replace("0.5", "0,5"), "comma"),
    ("a.obj", "v 1 2 1.#INF\n", 'line 1: "1.#INF"'),
    ("a.obj", obj_text() + "vt 0 0\nf 1/1 2/2 3/1\n", "line 16: the face uses texture coordinate 2"),
    ("a.obj", "v 1 nan 3\n", 'line 1: "nan"'),
    ("a.obj", "\r\nv 1 2\r\n", "line 2: v needs 3 numbers"),
    ("a.obj", obj_text().encode("utf-16"), "UTF-16"),
    ("a.stl", stl_text().encode("utf-16"), "UTF-16"),
    ("a.ply", ply_text().encode("utf-16"), "UTF-16"),
    ("a.stl", bytes(84) + stl_bytes()[84:], "counts no facets, though the file has room for 12"),
    ("a.stl", stl_bytes()[:-7], "cut off"),
    ("a.stl", stl_bytes()[:80] + b"\xff\xff\xff\xff", "cut off"),
    ("a.stl", stl_text()[:stl_text().rindex("facet normal")], "cut off"),
    ("a.stl", stl_text().replace("  vertex -0.5 -0.5 -0.5\n", "", 1), "line 7: a facet needs 3 vertices"),
], ids=lambda value: str(value)[:24])
def test_a_broken_file_is_refused_with_its_cause(tmp_path, name, content, words):
    assert words in refusal(write(tmp_path / name, content))


def test_a_fault_in_the_material_library_names_that_file(tmp_path):
    write(tmp_path / "looks.mtl", "newmtl m\nKd 1 1,5 1\n")
    assert "looks.mtl: line 2" in refusal(write(tmp_path / "a.obj", "mtllib looks.mtl\n" + SQUARE))
