"""Small model files, and pictures of them."""

import io
import json
import math
import struct
import sys

import numpy as np
from PIL import Image

from support import programs

SCENES = programs.ROOT / "scenes"
sys.path.append(str(SCENES / "tools"))
from gltf_builder import Gltf, rotation  # noqa: E402, F401

UNLIT = {"KHR_materials_unlit": {}}
RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
QUADRANTS = [[RED, GREEN], [BLUE, WHITE]]

CUBE_POINTS = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
CUBE_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_TRIANGLES = [corners for a, b, c, d in CUBE_QUADS for corners in ((a, b, c), (a, c, d))]


def png(rows, scale=1, kind="PNG"):
    data = io.BytesIO()
    Image.fromarray(np.array(rows, np.uint8).repeat(scale, 0).repeat(scale, 1)).save(data, kind, lossless=True)
    return data.getvalue()


def obj_text(points=CUBE_POINTS, faces=CUBE_QUADS):
    return "".join([*("v {} {} {}\n".format(*point) for point in points),
                    *("f " + " ".join(str(corner + 1) for corner in face) + "\n" for face in faces)])


def stl_text():
    facets = ("facet normal 0 0 0\n outer loop\n" + "".join("  vertex {} {} {}\n".format(*CUBE_POINTS[corner])
              for corner in corners) + " endloop\nendfacet\n" for corners in CUBE_TRIANGLES)
    return "solid cube\n" + "".join(facets) + "endsolid cube\n"


def stl_bytes(header=b""):
    facets = (struct.pack("<12fH", 0, 0, 0, *(part for corner in corners for part in CUBE_POINTS[corner]), 0)
              for corners in CUBE_TRIANGLES)
    return struct.pack("<80sI", header, len(CUBE_TRIANGLES)) + b"".join(facets)


def ply_text(faces=CUBE_QUADS):
    header = (f"ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
              f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n")
    return header + "".join(" ".join(map(str, row)) + "\n" for row in [*CUBE_POINTS, *((4, *face) for face in faces)])


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def facing_camera(dark=True):
    """A camera that sees x and y from -1 to 1 at z = 0. A light that gives nothing keeps the studio's away."""
    gltf = Gltf()
    gltf.camera(2 * math.atan(1 / 10), 1, translation=(0, 0, 10))
    if dark:
        gltf.light({"type": "directional", "intensity": 0})
    return gltf


def render(path, *flags, size="32x32", samples=4, warnings=()):
    """The scene's pictures by name. It must warn of exactly the given things."""
    folder = path.parent / f"{path.name}.out"
    said = programs.run("rtctl", "render", path, "-o", folder, "--resolution", size, "--samples", samples,
                        "--threads", 1, *flags).stderr
    lines = [line for line in said.splitlines() if "warning" in line]
    assert len(lines) == len(warnings) and all(any(words in line for line in lines) for words in warnings), said
    return {file.name: np.asarray(Image.open(file)).astype(int) for file in folder.glob("*.png")}


def picture(path, *flags, **options):
    (pixels,) = render(path, *flags, **options).values()
    return pixels


def quadrants(pixels):
    """The colour in the middle of each quarter, with 254 taken as 255."""
    return [[tuple(np.where(pixels[y, x] == 254, 255, pixels[y, x])) for x in (8, 24)] for y in (8, 24)]


def srgb(linear):
    return 255 * (1.055 * linear ** (1 / 2.4) - 0.055)


def refusal(path):
    """The one line with which the file is refused."""
    said = programs.run("rtctl", "check", path, status=1).stderr
    assert len(said.splitlines()) == 1 and path.name in said, said
    return said


def converted(path):
    """The file as a native scene."""
    out = path.with_suffix(".json")
    programs.run("rtctl", "convert", path, "-o", out)
    return json.loads(out.read_text())["Scene"]


def accessor(gltf, rows, dtype="<f4", **keys):
    """Of any component type. Rows of 16 numbers are matrices."""
    array = np.array(rows, dtype)
    kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[array.size // len(array)]
    component = 5120 + ["b", "B", "h", "H", "", "I", "f"].index(array.dtype.char)
    return gltf.add("accessors", {"bufferView": gltf.view(array.tobytes()), "componentType": component,
                                  "count": len(array), "type": kind, **keys})
