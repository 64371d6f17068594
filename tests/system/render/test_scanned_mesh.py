import numpy
from PIL import Image

from support import large_scenes


def test_two_million_tiny_triangles_show_no_hole_or_speckle(rtctl, tmp_path):
    side = 401
    rtctl("render", large_scenes.write_scan(tmp_path / "scan.json", 2_000_000, side))
    red = numpy.asarray(Image.open(tmp_path / "scan.png"))[..., 0].astype(int)

    # The true sphere, of radius 1 at distance 4.
    steps = (2 * (numpy.arange(side) + 0.5) / side - 1) * numpy.tan(numpy.radians(16))
    sine = numpy.sin(numpy.arctan(numpy.hypot(*numpy.meshgrid(steps, steps))))
    inside = 4 * sine < 0.99
    cosine = numpy.sqrt(1 - (4 * sine[inside]) ** 2)
    distance = 4 * numpy.sqrt(1 - sine[inside] ** 2) - cosine
    assert abs(red[inside] - 240 * cosine * (3 / distance) ** 2).max() < 1.5
    assert not red[4 * sine > 1].any()
