"""Generated scenes whose bulk is textures."""

from pathlib import Path

import numpy as np

from . import scenes


def write_texture(path: Path, side: int, seed: int, grain: int = 4) -> None:
    """A PPM of soft colours with noise of so many levels in each, as a photograph has."""
    across = np.linspace(0, 20, side)[:, None] * (1, 1.3, 1.7) + seed
    waves = (60 + 50 * np.sin(across)).astype(np.uint8)
    noise = np.random.default_rng(seed).integers(0, grain, (side, side, 3), np.uint8)
    path.write_bytes(b"P6 %d %d 255\n" % (side, side) + (waves[None] + waves[:, None] + noise).tobytes())


def write_gallery(path: Path, count: int, side: int, grain: int = 4) -> Path:
    """A row of balls with a texture each. Once read, the textures take 4 x count x side x side bytes."""
    scene = scenes.spheres(f"{path.stem}.png")
    numbers = range(1, count + 1)
    scene["Scene"]["VertexData"] += "".join(f"  {6 * (number - 0.5) / count - 3} 0.3 2" for number in numbers)
    scene["Scene"]["Objects"]["Sphere"] += [{"_id": str(3 + number), "Material": "2", "Center": str(7 + number),
                                             "Radius": "0.28", "Textures": str(number)} for number in numbers]
    scene["Scene"]["Textures"] = {
        "Images": {"Image": [{"_id": str(number), "_data": f"{path.stem}{number}.ppm"} for number in numbers]},
        "TextureMap": [{"_id": str(number), "_type": "image", "ImageId": str(number), "DecalMode": "replace_kd"}
                       for number in numbers]}
    scenes.write(path, scene)
    for number in numbers:
        write_texture(path.with_name(f"{path.stem}{number}.ppm"), side, number, grain)
    return path
