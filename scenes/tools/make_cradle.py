#!/usr/bin/python3
"""Writes assets/cradle.glb: a Newton's cradle with one clip, which loops."""

import math
from pathlib import Path

import numpy as np

from gltf_builder import Gltf, rotation
from shapes import Shape, add_shape, ball, beam, box, join

PERIOD_S, KEY_COUNT, SWING_DEGREES = 1.5, 72, 42
RADIUS, TOP, DROP, HALF_DEPTH, HALF_WIDTH = 0.2, 1.6, 1.15, 0.45, 1.2
COLORS = [(0.8, 0.06, 0.03), (0.95, 0.64, 0.25), (0.9, 0.9, 0.9), (0.95, 0.64, 0.25), (0.02, 0.25, 0.7)]


def add_stand(gltf: Gltf) -> None:
    base = box((-HALF_WIDTH - 0.15, 0, -HALF_DEPTH - 0.15), (HALF_WIDTH + 0.15, 0.1, HALF_DEPTH + 0.15))
    gltf.place(name="base", mesh=add_shape(gltf, base, gltf.material((0.3, 0.1, 0.03), roughness=0.3, name="wood")))
    bars = []
    for z in (-HALF_DEPTH, HALF_DEPTH):
        bars += [beam((x, 0.1, z), (x, TOP, z), 0.05) for x in (-HALF_WIDTH, HALF_WIDTH)]
        bars.append(beam((-HALF_WIDTH - 0.025, TOP + 0.025, z), (HALF_WIDTH + 0.025, TOP + 0.025, z), 0.05))
    gltf.place(name="frame", mesh=add_shape(gltf, join(*bars), gltf.material((0.02, 0.02, 0.02), 0, 0.3, name="paint")))


def add_pendulums(gltf: Gltf) -> list[int]:
    """Returns the nodes that they swing about."""
    threads = join(*(beam((0, 0, z), (0, RADIUS - DROP - 0.01, 0), 0.012) for z in (-HALF_DEPTH, HALF_DEPTH)))
    thread_mesh = add_shape(gltf, threads, gltf.material((0.8, 0.8, 0.75), name="thread"))
    round_one = ball(32)
    weight = Shape(round_one.points * RADIUS, round_one.triangles).moved((0, -DROP, 0))
    pivots = []
    for index, color in enumerate(COLORS):
        material = gltf.material(color, metallic=float(0 < index < 4), roughness=0.12, name=f"ball {index + 1}")
        child = gltf.add("nodes", {"name": f"ball {index + 1}", "mesh": add_shape(gltf, weight, material, smooth=True)})
        pivots.append(gltf.place(name=f"threads {index + 1}", mesh=thread_mesh, children=[child],
                                 translation=[2 * RADIUS * (index - 2), TOP, 0]))
    return pivots


def main() -> None:
    gltf = Gltf()
    add_stand(gltf)
    pivots = add_pendulums(gltf)
    times = np.linspace(0, PERIOD_S, KEY_COUNT + 1).tolist()
    angles = [-SWING_DEGREES * math.cos(math.tau * time / PERIOD_S) for time in times]
    gltf.clip("Swing", times, {(pivots[0], "rotation"): [rotation(min(angle, 0), (0, 0, 1)) for angle in angles],
                               (pivots[-1], "rotation"): [rotation(max(angle, 0), (0, 0, 1)) for angle in angles]})
    gltf.write(Path(__file__).parent.parent / "assets/cradle.glb")


if __name__ == "__main__":
    main()
