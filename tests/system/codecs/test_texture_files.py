"""Textures that other people's code wrote: Pillow and OpenImageIO."""

import shlex
import struct
import subprocess
import zlib

import numpy
import pytest
from PIL import Image

from support import programs, scenes

WIDTH, HEIGHT = 40, 36
ROWS, COLUMNS = numpy.mgrid[:HEIGHT, :WIDTH]
# Smooth, so that lossy formats come close, and finer than 8 bits can hold.
COLOURS = numpy.dstack([0.2 + COLUMNS / 67, 0.1 + ROWS / 53, 0.9 - (ROWS + COLUMNS) / 101])
BYTES = Image.fromarray(numpy.round(COLOURS * 255).astype(numpy.uint8))
BYTE, SHORT, HALF, EXACT = 0.5 / 255, 1 / 65535, 1 / 2048, 0

FROM_PILLOW = {
    "plain.png": ("RGB", {}, BYTE), "alpha.png": ("RGBA", {}, BYTE), "palette.png": ("P", {}, 0.21),
    "plain.jpg": ("RGB", {"quality": 95}, 0.04), "progressive.jpg": ("RGB", {"progressive": True}, 0.06),
    "inks.jpg": ("CMYK", {"quality": 95}, 0.04), "lossless.webp": ("RGB", {"lossless": True}, BYTE),
    "lossy.webp": ("RGB", {"quality": 95}, 0.05), "lzw.tif": ("RGB", {"compression": "tiff_lzw"}, BYTE),
    "inks.tif": ("CMYK", {}, BYTE), "palette.tif": ("P", {}, 0.21), "jpeg.tif": ("RGB", {"compression": "jpeg"}, 0.06),
    "plain.bmp": ("RGB", {}, BYTE), "runs.tga": ("RGB", {"compression": "tga_rle"}, BYTE),
    "plain.gif": ("RGB", {}, 0.08), "plain.ppm": ("RGB", {}, BYTE),
}
FROM_OPENIMAGEIO = {
    "deep.png": ("-d uint16", SHORT), "deep.tif": ("-d uint16", SHORT),
    "planes.tif": ("-d uint16 --planarconfig separate --tile 16 16", SHORT),
    "float.tif": ("-d float --planarconfig contig --scanline", EXACT),
    "half.tif": ("-d half --attrib tiff:half 1", HALF), "runs.hdr": ("-d float", 1 / 128),
    **{f"{name}.exr": (f"-d half --compression {name}", HALF) for name in ("none", "rle", "zips", "piz", "pxr24")},
    **{f"{name}.exr": (f"-d half --compression {name}", 0.03) for name in ("b44", "b44a", "dwaa", "dwab")},
    "tiles.exr": ("-d float --compression zip --tile 16 16", EXACT),
    "overscan.exr": ("--scanline --crop 50x50-3-4", EXACT),
}
TOLERANCES = {name: entry[-1] for name, entry in (FROM_PILLOW | FROM_OPENIMAGEIO).items()} | {"deep.ppm": SHORT}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("textures")
    for name, (mode, options, _) in FROM_PILLOW.items():
        BYTES.convert(mode).save(path / name, **options)
    (path / "source.pfm").write_bytes(b"PF\n%d %d\n-1\n" % (WIDTH, HEIGHT) + COLOURS[::-1].astype("<f4").tobytes())
    shorts = numpy.round(COLOURS * 65535).astype(">u2")
    (path / "deep.ppm").write_bytes(b"P6\n%d %d\n65535\n" % (WIDTH, HEIGHT) + shorts.tobytes())
    steps = " ".join(f"{options} -o {name}" for name, (options, _) in FROM_OPENIMAGEIO.items())
    subprocess.run(["oiiotool", "source.pfm", *shlex.split(steps)], cwd=path, check=True)
    return path


def write_scene(texture):
    """The texture as the background, a texel to a pixel, from 0 to 1."""
    scene = scenes.spheres(texture.name + ".pfm", WIDTH, HEIGHT)
    scene["Scene"]["Cameras"]["Camera"]["NumSamples"] = "1"
    scene["Scene"] |= {"Objects": {}, "Textures": {
        "Images": {"Image": {"_id": "1", "_data": texture.name}},
        "TextureMap": {"_type": "image", "ImageId": "1", "DecalMode": "replace_background", "Wrap": "clamp"}}}
    return scenes.write(texture.with_name(texture.name + ".json"), scene)


def refusal(texture):
    said = programs.run("rtctl", "check", write_scene(texture), status=1).stderr
    assert said.count("\n") == 1 and texture.name in said
    return said


@pytest.mark.parametrize("name", TOLERANCES)
def test_a_texture_keeps_its_colours_and_precision(folder, tmp_path, name):
    programs.run("rtctl", "render", write_scene(folder / name), "-o", tmp_path, "--threads", 1)
    data = (tmp_path / f"{name}.pfm").read_bytes()[-WIDTH * HEIGHT * 12:]
    white = 1 if name.endswith((".exr", ".hdr")) or name in ("float.tif", "half.tif") else 255
    texels = numpy.frombuffer(data, "<f4").reshape(HEIGHT, WIDTH, 3)[::-1] / white
    assert numpy.abs(texels - COLOURS).max() <= TOLERANCES[name] + 1e-6


@pytest.mark.parametrize("name", TOLERANCES)
def test_a_file_that_is_cut_off_is_refused(folder, tmp_path, name):
    data = (folder / name).read_bytes()
    (tmp_path / name).write_bytes(data[:len(data) * 3 // 4])
    assert "cut off" in refusal(tmp_path / name)


@pytest.mark.parametrize("name", ["plain.png", "plain.jpg", "tiles.exr", "deep.tif"])
def test_a_damaged_file_is_refused(folder, tmp_path, name):
    data = bytearray((folder / name).read_bytes())
    start = len(data) * 3 // 4
    data[start:start + 16] = b"\xff\xd3" * 8
    (tmp_path / name).write_bytes(data)
    assert "damaged" in refusal(tmp_path / name)


def test_kinds_that_the_libraries_lack_are_refused_with_a_way_out(folder, tmp_path):
    info = struct.pack("<IiiHHIIiiII", 40, 2, 1, 1, 8, 1, 4, 0, 0, 1, 0)
    (tmp_path / "runs.bmp").write_bytes(b"BM" + struct.pack("<III", 62, 0, 58) + info + b"abc\0" + b"\2\0\0\1")
    assert Image.open(tmp_path / "runs.bmp").convert("RGB").tobytes() == b"cbacba"
    assert "RLE compression cannot be read; save it as a PNG" in refusal(tmp_path / "runs.bmp")
    inks = (folder / "inks.tif").read_bytes()
    (tmp_path / "inks.tif").write_bytes(inks.replace(b"\x08\0" * 4, b"\x10\0" * 4, 1))
    assert "CMYK TIFF of 16 bits cannot be read; save it as RGB" in refusal(tmp_path / "inks.tif")


def test_a_huge_picture_is_refused_by_its_header(folder, tmp_path):
    png, jpeg = bytearray((folder / "plain.png").read_bytes()), bytearray((folder / "plain.jpg").read_bytes())
    png[16:24] = struct.pack(">II", 32768, 16384)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 16384, 32768)
    for name, data in ("a.png", png), ("a.jpg", jpeg):
        (tmp_path / name).write_bytes(data)
        assert "32768x16384 is over the limit" in refusal(tmp_path / name)


def test_exr_primaries_become_those_of_srgb(tmp_path):
    aces = "0.7347,0.2653,0,1,0.0001,-0.077,0.32168,0.33767"
    # sRGB's 0.5, 0.25, 0.125, by the Academy's matrix from Rec. 709 to ACES 2065-1.
    subprocess.run(["oiiotool", "--pattern", "constant:color=0.33773,0.26034,0.14559", f"{WIDTH}x{HEIGHT}", "3",
                    "--attrib:type=float[8]", "chromaticities", aces, "-o", tmp_path / "a.exr"], check=True)
    programs.run("rtctl", "render", write_scene(tmp_path / "a.exr"), "-o", tmp_path)
    texel = numpy.frombuffer((tmp_path / "a.exr.pfm").read_bytes()[-12:], "<f4")
    assert texel == pytest.approx([0.5, 0.25, 0.125], abs=1e-3)
