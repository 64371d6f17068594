"""Small generated scenes in the native JSON format."""

import json
import math
import struct
from pathlib import Path
from typing import Any


def spheres(name: str = "spheres.png", width: int = 96, height: int = 64, samples: int = 1,
            eye: str = "0 1.5 6") -> dict[str, Any]:
    """A matt, a mirror and a glass sphere on a floor. Its cost follows width x height x samples."""
    def material(number: int, diffuse: str, **more: str) -> dict[str, str]:
        return {"_id": str(number), "AmbientReflectance": diffuse, "DiffuseReflectance": diffuse,
                "SpecularReflectance": "0.4 0.4 0.4", "PhongExponent": "40", **more}

    return {"Scene": {
        "BackgroundColor": "30 50 90",
        "Cameras": {"Camera": {"_id": "1", "_type": "lookAt", "Position": eye, "GazePoint": "0 0.7 0", "Up": "0 1 0",
                               "FovY": "40", "NearDistance": "1", "ImageResolution": f"{width} {height}",
                               "NumSamples": str(samples), "ImageName": name}},
        "Lights": {"AmbientLight": "30 30 30",
                   "PointLight": {"_id": "1", "Position": "3 6 5", "Intensity": "14000 14000 13000"}},
        "Materials": {"Material": [
            material(1, "0.6 0.6 0.6"),
            material(2, "0.8 0.2 0.1"),
            material(3, "0.1 0.1 0.1", _type="mirror", MirrorReflectance="0.8 0.8 0.8"),
            material(4, "0 0 0", _type="dielectric", RefractionIndex="1.5", AbsorptionCoefficient="0.3 0.05 0.1")]},
        "VertexData": "-9 0 9  9 0 9  9 0 -9  -9 0 -9  -2 0.9 0  0 0.9 -1  1.8 0.9 0.5",
        "Objects": {
            "Mesh": [{"_id": "1", "Material": "1", "Faces": "1 2 3  1 3 4"}],
            "Sphere": [{"_id": str(index), "Material": str(index + 1), "Center": str(index + 4), "Radius": "0.9"}
                       for index in (1, 2, 3)]}}}


def write(path: Path, scene: dict[str, Any]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(scene, indent=1))
    return path


def write_spheres(path: Path, **options: Any) -> Path:
    """The image takes the file's name."""
    return write(path, spheres(f"{path.stem}.png", **options))


def write_terrain_ply(path: Path, side: int, phase: float = 0.0) -> Path:
    """Rolling ground of 2 x side x side triangles, which is about 36 x side x side bytes in a bundle."""
    row = side + 1
    header = (f"ply\nformat binary_little_endian 1.0\nelement vertex {row * row}\nproperty float x\nproperty float y\n"
              f"property float z\nelement face {side * side}\nproperty list uchar int vertex_indices\nend_header\n")
    steps = [8 * index / side - 4 for index in range(row)]
    vertices = (struct.pack("<3f", x, 0.2 + 0.15 * math.sin(3 * x + phase) * math.cos(2 * z), z)
                for z in steps for x in steps)
    faces = (struct.pack("<B4i", 4, first, first + row, first + row + 1, first + 1)
             for z in range(side) for first in range(z * row, z * row + side))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header.encode() + b"".join(vertices) + b"".join(faces))
    return path


def write_terrain(path: Path, side: int = 60, phase: float = 0.0, **options: Any) -> Path:
    """The spheres on a mesh that travels as a blob of its own. Another phase makes another mesh."""
    ply = path.with_name(f"terrain-{side}-{phase:g}.ply")
    if not ply.exists():
        write_terrain_ply(ply, side, phase)
    scene = spheres(f"{path.stem}.png", **options)
    scene["Scene"]["Objects"]["Mesh"].append({"_id": "2", "Material": "1", "Faces": {"_plyFile": ply.name}})
    return write(path, scene)
