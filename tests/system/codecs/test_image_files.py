"""Our files, opened by other people's code: OpenEXR's own tools, and zlib through Pillow."""

import struct
import subprocess

import numpy
from PIL import Image

from support import scenes

WIDTH, HEIGHT = 48, 40
BACKGROUND = (0.25, 70000.5, 3)


def read_with_openexr(path):
    """OpenEXR rewrites the file as one uncompressed tile, which then ends in the rows of each channel in turn."""
    plain = path.with_suffix(".plain")
    subprocess.run(["exrmaketiled", "-z", "none", "-t", str(WIDTH), str(HEIGHT), path, plain], check=True)
    header = subprocess.run(["exrheader", path], check=True, capture_output=True, text=True).stdout
    assert f"dataWindow (type box2i): (0 0) - ({WIDTH - 1} {HEIGHT - 1})" in header
    names = [line.split(",")[0].strip() for line in header.splitlines() if "32-bit floating-point" in line]
    size = HEIGHT * len(names) * WIDTH * 4
    data = plain.read_bytes()
    assert struct.unpack_from("<i", data, len(data) - size - 4) == (size,)
    rows = numpy.frombuffer(data[-size:], "<f4").reshape(HEIGHT, len(names), WIDTH)
    return {name: rows[:, index] for index, name in enumerate(names)}


def write_ball(folder):
    """A unit sphere whose near side is 4 from the camera."""
    scene = scenes.spheres("ball.exr", WIDTH, HEIGHT, eye="0 0.7 5")
    scene["Scene"] |= {"BackgroundColor": " ".join(map(str, BACKGROUND)), "VertexData": "0 0.7 0",
                       "Objects": {"Sphere": {"_id": "1", "Material": "2", "Center": "1", "Radius": "1"}}}
    return scenes.write(folder / "ball.json", scene)


def test_openexr_reads_the_colour_and_every_pass(rtctl, tmp_path):
    rtctl("render", write_ball(tmp_path), "--aov", "depth,normal,albedo,id")
    colour, depth, normal, albedo, ids = (read_with_openexr(next(tmp_path.glob(f"ball{part}.exr")))
                                          for part in ("", "?depth", "?normal", "?albedo", "?id"))
    corner, centre = (0, 0), (HEIGHT // 2, WIDTH // 2)
    assert tuple(colour[name][corner] for name in "RGB") == BACKGROUND
    assert depth["Z"][corner] == 0 and abs(depth["Z"][centre] - 4) < 0.01
    assert normal["B"][centre] > 0.99 and normal["G"][HEIGHT // 2 - 8, WIDTH // 2] > 0.5
    assert numpy.allclose([albedo[name][centre] for name in "RGB"], [0.8, 0.2, 0.1])
    assert (ids["Y"][corner], ids["Y"][centre]) == (0, 1)


def test_exr_alpha_is_premultiplied_and_png_alpha_straight(rtctl, tmp_path):
    for extension in "exr", "png":
        rtctl("render", write_ball(tmp_path), "--transparent", "--samples", 16, "--format", extension)
    exr = read_with_openexr(tmp_path / "ball.exr")
    png = numpy.asarray(Image.open(tmp_path / "ball.png"))
    edge = (exr["A"] > 0) & (exr["A"] < 1)
    assert edge.sum() > 20 and not exr["G"][exr["A"] == 0].any()
    assert (png[..., 3] == numpy.floor(exr["A"] * 255 + 0.5)).all()
    assert numpy.abs(png[..., 0][edge] - exr["R"][edge] / exr["A"][edge]).max() <= 1


def test_a_png_of_many_bands_holds_the_pixels_of_the_ppm(rtctl, tmp_path):
    scene = scenes.write_spheres(tmp_path / "wide.json", width=901, height=503)
    for extension in "png", "ppm", "bmp":
        rtctl("render", scene, "--format", extension)
    Image.open(tmp_path / "wide.png").verify()
    assert len({Image.open(path).tobytes() for path in tmp_path.glob("wide.???")}) == 1
