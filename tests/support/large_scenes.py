"""Generated scenes of millions of triangles or instances."""

import math
from pathlib import Path

import numpy as np

from . import scenes

SCAN_RADIUS = 0.05
SCAN_BACKGROUND = (0, 0, 255)


def write_scan_ply(path: Path, triangle_count: int) -> None:
    """A ball as a scanner gives it: tiny triangles, those at the poles and one in a thousand others without area."""
    side = math.isqrt(triangle_count // 2)
    down, around = np.meshgrid(np.linspace(0, np.pi, side + 1), np.arange(side) * 2 * np.pi / side, indexing="ij")
    points = SCAN_RADIUS * np.stack([np.sin(down) * np.sin(around), np.sin(down) * np.cos(around), -np.cos(down)], -1)
    points[[0, -1], :, :2] = 0
    ring = np.arange(side * side).reshape(side, side)
    beside = np.roll(ring, -1, axis=1)
    corners = np.stack([ring, ring + side, beside + side, ring, beside + side, beside], -1).reshape(-1, 3)
    corners = np.insert(corners, np.arange(0, len(corners), 1000), corners[::1000, [0, 1, 1]], axis=0)
    faces = np.empty(len(corners), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, corners
    header = (f"ply\nformat binary_little_endian 1.0\nelement vertex {points.size // 3}\nproperty float x\n"
              f"property float y\nproperty float z\nelement face {len(faces)}\n"
              "property list uchar int vertex_indices\nend_header\n")
    path.write_bytes(header.encode() + points.astype("<f4").tobytes() + faces.tobytes())


def write_scan(path: Path, triangle_count: int, side: int = 800) -> Path:
    """The ball from above a pole, white, and lit from the camera so that its nearest point gets 240."""
    ply = path.with_suffix(".ply")
    write_scan_ply(ply, triangle_count)
    eye = f"0 0 {4 * SCAN_RADIUS}"
    return scenes.write(path, {"Scene": {
        "BackgroundColor": "%d %d %d" % SCAN_BACKGROUND,
        "Cameras": {"Camera": {"_id": "1", "_type": "lookAt", "Position": eye, "GazePoint": "0 0 0", "Up": "0 1 0",
                               "FovY": "32", "NearDistance": "0.01", "ImageResolution": f"{side} {side}",
                               "ImageName": f"{path.stem}.png"}},
        "Lights": {"AmbientLight": "0 0 0",
                   "PointLight": {"_id": "1", "Position": eye, "Intensity": f"{240 * (3 * SCAN_RADIUS) ** 2} " * 3}},
        "Materials": {"Material": [{"_id": "1", "AmbientReflectance": "0 0 0", "DiffuseReflectance": "1 1 1",
                                    "SpecularReflectance": "0 0 0", "PhongExponent": "1"}]},
        "Objects": {"Mesh": [{"_id": "1", "Material": "1", "Faces": {"_plyFile": ply.name}}]}}})


def write_crowd(path: Path, instance_count: int) -> Path:
    """Instances of a ball of 200 triangles, in a square under the spheres."""
    write_scan_ply(ply := path.with_suffix(".ply"), 200)
    side = math.isqrt(instance_count - 1) + 1
    scene = scenes.spheres(f"{path.stem}.png", 800, 800)
    scene["Scene"]["Transformations"] = {
        "Scaling": {"_id": "1", "_data": f"{3 / side / SCAN_RADIUS} " * 3},
        "Translation": [{"_id": str(axis * side + step + 1), "_data": place % (8 * step / side - 4)}
                        for axis, place in enumerate(("%g 0.05 0", "0 0 %g")) for step in range(side)]}
    objects = scene["Scene"]["Objects"]
    objects["Mesh"].append({"_id": "2", "Material": "2", "Faces": {"_plyFile": ply.name}, "Transformations": "s1"})
    objects["MeshInstance"] = [{"_id": str(index + 3), "_baseMeshId": "2",
                                "Transformations": f"t{index % side + 1} t{side + index // side + 1}"}
                               for index in range(instance_count)]
    return scenes.write(path, scene)


def write_heavy(path: Path, triangle_count: int = 100000) -> Path:
    """The spheres and a small ball of many triangles: quick to render, and large enough for workers to share."""
    write_scan_ply(ply := path.with_suffix(".ply"), triangle_count)
    scene = scenes.spheres(f"{path.stem}.png")
    scene["Scene"]["Objects"]["Mesh"].append({"_id": "2", "Material": "2", "Faces": {"_plyFile": ply.name}})
    return scenes.write(path, scene)
