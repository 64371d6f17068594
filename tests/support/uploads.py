"""Small models and archives, as people drop them."""

import io
import json
import struct
import zipfile

import numpy
from PIL import Image

POINTS = [(-1, 0, -1), (1, 0, -1), (0, 0, 1), (0, 1.5, 0)]
FACES = [(0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)]
CORNERS = b"".join(struct.pack("<3f", *POINTS[index]) for face in FACES for index in face)
UVS = struct.pack("<6f", 0, 0, 1, 0, 0, 1) * len(FACES)
KEYS = struct.pack("<8f", 0, 0.1, 0, 0, 0, 1, 0, 0)
BUFFER = CORNERS + UVS + KEYS


def png(color=(200, 40, 40)):
    Image.new("RGB", (4, 4), color).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def green_sky():
    """A Radiance picture."""
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + numpy.uint8([[10, 200, 10, 128]] * 8).tobytes()


def gltf(buffer="pyramid.bin", image=None):
    """A pyramid that slides for a tenth of a second."""
    views = [(0, len(CORNERS)), (len(CORNERS), len(UVS)), (len(CORNERS + UVS), 8), (len(CORNERS + UVS) + 8, 24)]
    accessors = [{"type": "VEC3", "count": 12, "min": [-1, 0, -1], "max": [1, 1.5, 1]}, {"type": "VEC2", "count": 12},
                 {"type": "SCALAR", "count": 2, "min": [0], "max": [0.1]}, {"type": "VEC3", "count": 2}]
    color = {"baseColorTexture": {"index": 0}} if image else {"baseColorFactor": [0.8, 0.1, 0.1, 1]}
    return json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, **color}}],
        "animations": [{"name": "Slide", "samplers": [{"input": 2, "output": 3}],
                        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "buffers": [{"byteLength": len(BUFFER), **({"uri": buffer} if buffer else {})}],
        "bufferViews": [{"buffer": 0, "byteOffset": offset, "byteLength": size} for offset, size in views],
        "accessors": [{"bufferView": index, "componentType": 5126, **rest} for index, rest in enumerate(accessors)],
        **({"textures": [{"source": 0}], "images": [{"uri": image}]} if image else {})}).encode()


def glb():
    text = gltf(buffer=None)
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(BUFFER), b"BIN\0") + BUFFER
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def textured_folder(folder=""):
    """With a download's metadata, which is no scene."""
    return {f"{folder}model/pyramid.gltf": gltf(image="../maps/red.png"), f"{folder}model/pyramid.bin": BUFFER,
            f"{folder}maps/red.png": png(), f"{folder}metadata.json": b'{"name": "Pyramid"}', f"{folder}empty.txt": b""}


def zip_of(files):
    """Names may be ZipInfo objects."""
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
