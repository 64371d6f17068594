"""Times the exporter in CPU seconds, beside the time that Blender itself takes to evaluate the same frames.

    blender --background --factory-startup --python tests/bench/blender/export_time.py
    build/bpy/bin/python tests/bench/blender/export_time.py
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
sys.dont_write_bytecode = True
sys.path[:0] = [str(ROOT / "tests/system/blender/inside"), str(ROOT / "blender/rtfarm")]

import bpy  # noqa: E402
import building  # noqa: E402
from exporter import shot  # noqa: E402
from exporter.job import Job, Request  # noqa: E402

FRAMES = 6


def million_triangles() -> None:
    picture = building.image("quilt", building.quilt())
    textured = building.material(lambda tree: building.node(tree, "BsdfPrincipled", {
        "Base Color": building.node(tree, "TexImage", image=picture)}))
    building.shape("grid", material=textured, smooth=True, x_subdivisions=1000, y_subdivisions=500)


def scattered_instances() -> None:
    source = building.shape("monkey", material=building.principled((1, 0, 0)))
    building.scatter(building.shape("plane", size=100), source, 1)


def linked_objects() -> None:
    mesh = building.shape("monkey", material=building.principled((1, 0, 0))).data
    for index in range(9999):
        building.link(f"Copy{index}", mesh, (index % 100, index // 100, 0))


class TimedShot(shot.Shot):  # type: ignore[misc]
    seconds: list[float]
    evaluating_s = 0.0

    def go_to(self, engine: Any, depsgraph: Any, moment: float) -> None:
        started = time.process_time()
        super().go_to(engine, depsgraph, moment)
        self.evaluating_s += time.process_time() - started

    def export_frame(self, *arguments: Any) -> None:
        super().export_frame(*arguments)
        self.seconds.append(time.process_time())


def measure(build: Callable[[], None]) -> str:
    scene = building.start()
    scene.frame_end, scene.view_settings.view_transform = FRAMES, "Standard"
    building.key(building.ball((0, 0, 1)), "location", {1: (0, 0, 1), FRAMES: (3, 0, 1)})
    build()
    with tempfile.TemporaryDirectory() as folder:
        timed = TimedShot(Job(Request(Path(folder), "shot", animate=True)), scene)
        timed.seconds = [time.process_time()]
        shot.run_in_engine(timed, bpy.context.view_layer)
    first, further = timed.seconds[1] - timed.seconds[0], (timed.seconds[-1] - timed.seconds[1]) / (FRAMES - 1)
    return (f"{build.__name__:20} first frame {first:5.2f} s, each further {further:.3f} s, "
            f"of which Blender's evaluation {timed.evaluating_s / FRAMES:.3f} s")


if __name__ == "__main__":
    lines = [measure(build) for build in (million_triangles, scattered_instances, linked_objects)]
    print(f"Blender {bpy.app.version_string}", *lines, sep="\n")
