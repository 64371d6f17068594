#!/usr/bin/python3
"""Writes the model and the sky of scenes/showcase.json: a farm that grows spheres, at sundown."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gltf_builder import Gltf, rotation
from shapes import (Array, Shape, add_shape, ball, beam, box, extrude, join, lathe, mix, noise, ramp, sky_directions,
                    surface, unit)

ASSETS = Path(__file__).resolve().parents[1] / "assets"
GLOW = unit(np.array([-0.8, 0.1, -0.6]))
ROW_SPACING, PLANT_SPACING, FIELD_END = 1.4, 1.18, -28.0
YARD = (7.0, -35.0)
# Where showcase.json has its large spheres: x, z and radius.
PRIZES = [(-1.95, -4.9, 0.66), (-0.2, -4.2, 0.42), (2.1, -4.5, 0.78)]


def ground(x: Array, z: Array) -> Array:
    """The field dips, then climbs to the yard. Beyond that, the land falls away to the hills."""
    yard = 2.3 * np.exp(-((x - YARD[0] - 2) / 19) ** 2 - ((z - YARD[1]) / 13) ** 2)
    return yard - 0.45 * np.exp(-((z + 14) / 8) ** 2) + 0.22 * np.sin(0.24 * x + 0.16 * z + 1) * ramp(-z, 32, 22)


def bend(z: Array) -> Array:
    """How far the rows have swung towards the barn."""
    return 7.5 * ramp(-z, 6, 36) - 0.8 * np.sin(z * -0.17)


class Farm:
    def __init__(self) -> None:
        self.gltf = Gltf()
        self.random = random.Random(4)

    def mesh(self, shape: Shape, material: int, smooth: bool = False) -> int:
        return add_shape(self.gltf, shape, material, smooth)

    def dressed(self, mesh: int, material: int) -> int:
        """The same vertices in another material."""
        primitive = self.gltf.document["meshes"][mesh]["primitives"][0]
        return self.gltf.add("meshes", {"primitives": [{**primitive, "material": material}]})

    def put(self, mesh: int, x: float, z: float, lift: float = 0, size: float = 1, degrees: float = 0) -> None:
        node: dict[str, Any] = {"translation": (x, ground(x, z) + lift, z), "scale": (size,) * 3}
        node.update({"rotation": rotation(degrees, (0, 1, 0))} if degrees else {})
        self.gltf.place(mesh=mesh, **{key: [round(float(part), 3) for part in node[key]] for key in node})

    def add_land(self) -> None:
        def field(row: Array, z: Array) -> Sequence[Array]:
            x, ridged = row * ROW_SPACING + bend(z), ramp(z, FIELD_END - 1, FIELD_END) * ramp(-z, 5, 7)
            return x, ground(x, z) + 0.11 * np.cos(math.tau * row) * ridged, z

        def meadow(x: Array, z: Array) -> Sequence[Array]:
            return x, ground(x, z) - 0.5 * ramp(z, FIELD_END - 0.5, FIELD_END + 2), z

        soil = surface(field, np.linspace(-24, 14, 38 * 4 + 1), np.linspace(2, FIELD_END - 1, 26))
        self.gltf.place(mesh=self.mesh(soil, self.gltf.material((0.12, 0.06, 0.03)), True))
        grass = surface(meadow, np.linspace(-60, 60, 49), np.r_[np.linspace(FIELD_END + 2, -46, 21), -55, -90])
        self.gltf.place(mesh=self.mesh(grass, self.gltf.material((0.13, 0.2, 0.035)), True))
        self.gltf.place(mesh=self.mesh(box((-400, -3, -400), (400, -1.5, 400)), self.gltf.material((0.07, 0.09, 0.03))))

    def add_hills(self) -> None:
        """Flat cut-outs, each paler than the last, stand in for haze."""
        colors = [(0.05, 0.056, 0.045), (0.097, 0.083, 0.08), (0.165, 0.118, 0.105)]
        for index, color in enumerate(colors):
            distance = 90 + 45 * index

            def ridge(x: Array, top: Array) -> Sequence[Array]:
                height = 0.034 + 0.021 * index + (0.012 + 0.005 * index) * noise(x * 4.5, x * 0 + index, 4, 3)
                return x * distance, top * height * distance - 2 * (1 - top), -distance

            material = self.gltf.material(color, extensions={"KHR_materials_unlit": {}})
            self.gltf.place(mesh=self.mesh(surface(ridge, np.linspace(-0.8, 0.8, 160), np.arange(2)), material))

    def add_crops(self) -> None:
        material = self.gltf.material
        looks = {"gold": material((1, 0.62, 0.2), 1, 0.18), "ruby": material((0.72, 0.025, 0.03), 0, 0.14),
                 "chrome": material((0.92, 0.93, 0.95), 1, 0.05), "teal": material((0.01, 0.36, 0.42), 0, 0.14),
                 "pearl": material((0.88, 0.84, 0.76), 0, 0.2), "orange": material((0.9, 0.26, 0.02), 0, 0.16)}
        sphere = self.mesh(ball(64), looks["gold"], True)
        rows = [self.dressed(sphere, look) for look in looks.values()]
        green = material((0.13, 0.34, 0.035), 0, 0.4)
        leaves = self.mesh(rosette(7, 13), green, True)
        big_leaves = self.mesh(rosette(13, 41), green, True)
        for x, z, radius in PRIZES:
            self.put(big_leaves, x, z, 0.08, 0.8 * radius, 100 * x)
        self.add_seedlings(rows, leaves)
        for row in range(-23, 14):
            for step in np.arange(1.4 - self.random.random() / 2, FIELD_END + 0.4, -PLANT_SPACING):
                z = float(step)
                x, size = row * ROW_SPACING + bend(z), self.random.uniform(0.26, 0.35)
                is_clear = all(math.hypot(x - a, z - b) > 1.2 * radius + 0.4 for a, b, radius in PRIZES)
                # Those beside and behind the large spheres are there to be mirrored in them.
                is_wanted = abs(x) < max(3 - 0.6 * z, 9) and (z < -5.7 or z > -0.8 or abs(x) > 5.5)
                if is_clear and is_wanted:
                    self.put(rows[(row if row > -5 else row // 2) % len(rows)], x, z, 0.13 + size, size)
                    self.put(leaves, x, z, 0.1, size, self.random.uniform(0, 360))

    def add_seedlings(self, rows: Sequence[int], leaves: int) -> None:
        """They crowd round the large spheres, where the rows begin."""
        taken = [(x, z, 1.05 * radius) for x, z, radius in PRIZES]
        for attempt in range(1500):
            x, z = self.random.uniform(-4.4, 4.9), self.random.uniform(-5.6, -2.2)
            size = self.random.uniform(0.06, 0.17 if attempt < 200 else 0.09)
            if abs(x) < 2 - 0.56 * z and all(math.hypot(x - a, z - b) > reach + 1.35 * size for a, b, reach in taken):
                taken.append((x, z, 1.35 * size))
                self.put(leaves, x, z, 0.02, size, self.random.uniform(0, 360))
                if size > 0.09 or self.random.random() < 0.25:
                    self.put(self.random.choice(rows), x, z, 0.03 + size, size)

    def add_buildings(self) -> None:
        material = self.gltf.material
        white, steel = material((0.85, 0.82, 0.76), 0, 0.6), material((0.8, 0.8, 0.82), 1, 0.42)
        looks = [material((0.42, 0.025, 0.018), 0, 0.55), material((0.1, 0.11, 0.14), 0, 0.45), white,
                 material((0.75, 0.25, 0.045), extensions={"KHR_materials_unlit": {}})]
        for shape, look in zip(barn(), looks):
            self.put(self.mesh(shape, look), *YARD, size=0.95, degrees=-42)
        hoops = [(1.15 + 0.035 * (step % 4 == 1), step * 0.15 - 1) for step in range(42)]
        dome = [(1.2 * math.cos(angle), 5.25 + 1.05 * math.sin(angle)) for angle in np.linspace(0, math.pi / 2, 9)]
        silo = self.mesh(lathe(hoops + dome, 28), steel, True)
        self.put(silo, YARD[0] + 4.9, YARD[1] + 0.4, size=0.92)
        self.put(silo, YARD[0] + 7.0, YARD[1] + 1.6, size=0.68)
        self.put(self.mesh(wind_pump(), material((0.3, 0.27, 0.25), 1, 0.5)), YARD[0] - 7.6, YARD[1] + 1, degrees=-22)
        posts = [np.array([x, ground(x, FIELD_END - 1.2), FIELD_END - 1.2]) for x in np.arange(-20, 20, 1.1)]
        fence = [beam(post, post + (0, 0.85, 0), 0.09) for post in posts]
        fence += [beam(a + (0, y, 0), b + (0, y, 0), 0.06) for a, b in zip(posts, posts[1:]) for y in (0.38, 0.68)]
        self.gltf.place(mesh=self.mesh(join(*fence), white))

    def add_trees(self) -> None:
        trunk = self.mesh(lathe([(0.16, -0.5), (0.09, 1.8)], 8), self.gltf.material((0.1, 0.055, 0.03)), True)
        puff = self.mesh(ball(20), self.gltf.material((0.09, 0.2, 0.035), 0, 0.7), True)
        outline = [(0.5 * math.sin(math.pi * t ** 0.6) ** 0.9, 3.6 * t) for t in np.linspace(0, 1, 14)]
        cypress = self.mesh(lathe(outline, 14), self.gltf.material((0.035, 0.11, 0.035), 0, 0.7), True)
        for x, z, size in [(17.2, -35.0, 1.45), (2.2, -42, 1.25), (-6.5, -38, 1.0), (20.5, -39, 1.2)]:
            self.put(trunk, x, z, size=size)
            for _ in range(26):
                offset = unit(np.array([self.random.gauss(0, 1) for _ in range(3)])) * (0.85, 0.65, 0.85) * size
                self.put(puff, x + offset[0], z + offset[2], 2.2 * size + offset[1],
                         self.random.uniform(0.3, 0.55) * size)
        for x, z, size in [(-10.6, -36.0, 0.8), (-11.9, -37, 1.05), (-16.4, -35, 0.95), (-17.6, -36, 1.2),
                           (-18.9, -35.5, 0.85)]:
            self.put(cypress, x, z, size=size)


def rosette(columns: int, rows: int) -> Shape:
    """Leaves that cup a ball of radius 1, whose centre is 1.1 above the origin."""
    def leaf(reach: float, rise: float) -> Shape:
        def at(across: Array, along: Array) -> Sequence[Array]:
            width = 0.62 * np.sin(math.pi * along ** 1.25) ** 0.75
            veins = 0.03 * np.abs(across) * np.sin(34 * along - 7 * np.abs(across)) * (rows > 20)
            return (across * width, rise * np.sin(2.1 * along) ** 2 + (0.38 * np.abs(across) ** 1.3 + veins) * width,
                    reach * np.sin(1.35 * along))
        return surface(at, np.linspace(-1, 1, columns), np.linspace(0, 0.9999, rows))
    return join(*(leaf(1.9, 0.26).moved(degrees=60 * index + 7 * (index % 3)) for index in range(6)),
                *(leaf(1.45, 0.5).moved(degrees=72 * index + 25) for index in range(5)))


def barn() -> list[Shape]:
    """Walls, roof, trim and lit windows. The gable faces +z."""
    gable, front, back = [(2.3, 2.3), (1.55, 3.75), (0, 4.55), (-1.55, 3.75), (-2.3, 2.3)], 2.6, -3.2
    walls = [extrude([(-2.3, -1), (2.3, -1), *gable], back, front)]
    across, heights = zip(*reversed(gable))
    walls += [beam((x, -1, front), (x, float(np.interp(x, across, heights)), front), 0.05)
              for x in np.arange(-2.1, 2.2, 0.3)]
    eaves = [(1.07 * x, 1.045 * y - 0.22 * (y < 3)) for x, y in gable]
    roof = [extrude([a, (a[0] * 1.03, a[1] + 0.1), (b[0] * 1.03, b[1] + 0.1), b], back - 0.25, front + 0.28)
            for a, b in zip(eaves, eaves[1:])]
    roof.append(lathe([(0.62, 5.3), (0, 5.85)], 4).moved(degrees=45))
    trim = [beam((*a, front + 0.3), (*b, front + 0.3), 0.15) for a, b in zip(eaves, eaves[1:])]
    trim += [beam((x, -1, z), (x, 2.3, z), 0.16) for x in (-2.3, 2.3) for z in (front, back)]
    trim.append(box((-0.3, 4.5, -0.3), (0.3, 5.3, 0.3)))
    windows = []

    def frame(left: float, bottom: float, right: float, top: float, z: float) -> Shape:
        corners = [(left, bottom, z), (right, bottom, z), (right, top, z), (left, top, z)]
        return join(*(beam(corners[index - 1], corners[index], 0.11) for index in range(4)))

    def window(x: float, y: float, z: float, half: float, degrees: float) -> None:
        windows.append(box((x - half, y - half, z), (x + half, y + half, z + 0.04)).moved(degrees=degrees))
        trim.append(join(frame(x - half, y - half, x + half, y + half, z + 0.04),
                         beam((x - half, y, z + 0.05), (x + half, y, z + 0.05), 0.06),
                         beam((x, y - half, z + 0.05), (x, y + half, z + 0.05), 0.06)).moved(degrees=degrees))

    window(0, 3.15, front, 0.42, 0)
    for x in (-1.5, 0.3, 2.1):
        window(x, 1.3, 2.3, 0.36, 90)
    windows.append(box((-0.75, -0.5, front), (0.75, 1.95, front + 0.04)))
    for left, right in ((-1.75, -0.75), (0.75, 1.75)):
        trim += [frame(left, 0, right, 2, front + 0.06), beam((left, 0, front + 0.06), (right, 2, front + 0.06), 0.09),
                 beam((right, 0, front + 0.06), (left, 2, front + 0.06), 0.09)]
    trim.append(beam((-1.9, 2.05, front + 0.06), (1.9, 2.05, front + 0.06), 0.13))
    return [join(*parts) for parts in (walls, roof, trim, windows)]


def wind_pump() -> Shape:
    def leg(side: int, height: float) -> tuple[float, float, float]:
        return (0.7 - 0.125 * height) * side, height, 0.7 - 0.125 * height

    levels = [-0.5, 1.1, 2.4, 3.5, 4.3, 5]
    face = [beam(leg(1, levels[0]), leg(1, levels[-1]), 0.07)]
    face += [beam(leg(side, low), leg(-side, high), 0.035) for low, high in zip(levels, levels[1:]) for side in (-1, 1)]
    face += [beam(leg(1, level), leg(-1, level), 0.045) for level in levels]
    blade = join(extrude([(-0.045, 0.4), (0.045, 0.4), (0.15, 1.2), (-0.15, 1.2)], 0, 0.015).moved(degrees=22),
                 beam((0, 0, 0), (0, 0.5, 0), 0.03), beam((-0.17, 0.85, 0), (0.17, 0.85, 0), 0.03))
    tail = extrude([(0.7, -0.1), (1.7, -0.36), (1.55, 0), (1.7, 0.36), (0.7, 0.1)], 0, 0.02)
    return join(*(join(*face).moved(degrees=90 * side) for side in range(4)),
                *(blade.moved((0, 5.2, 0.4), 2, 22.5 * index) for index in range(16)),
                join(tail, beam((-0.4, 0, 0), (0.8, 0, 0), 0.09)).moved((0, 5.2, 0), 1, 55))


def sky(width: int) -> Array:
    """From 0 to 1. The scene's own lamp is the sun."""
    direction = sky_directions(width)
    height, angle = np.maximum(direction[..., 1], 0), np.arccos(np.clip(direction @ GLOW, -1, 1))
    sunward = np.exp(-(angle / 0.8) ** 2)
    color = mix(mix((0.7, 0.42, 0.33), (1, 0.55, 0.2), sunward), mix((0.09, 0.2, 0.42), (0.36, 0.42, 0.5), sunward),
                ramp(height ** 0.7, 0.1, 0.38))
    color = mix(color, (0.24, 0.29, 0.48), ramp(height, 0.2, 0.7))
    cloud = noise(direction[..., 0] / (height + 0.2) * 1.5, direction[..., 2] / (height + 0.2) * 3.4, 6, 8)
    lit = mix(mix((0.85, 0.55, 0.45), (1, 0.74, 0.48), sunward), (0.5, 0.38, 0.44), ramp(cloud, 0.55, 1.2))
    return mix(color, lit, 0.9 * ramp(cloud, 0.0, 0.65) * ramp(height, 0.06, 0.14))


def main() -> None:
    farm = Farm()
    for step in (farm.add_land, farm.add_hills, farm.add_crops, farm.add_buildings, farm.add_trees):
        step()
    farm.gltf.write(ASSETS / "farm.glb")
    Image.fromarray((255 * sky(1536)).astype(np.uint8)).save(ASSETS / "sundown.jpg", quality=92, subsampling=0)


if __name__ == "__main__":
    main()
