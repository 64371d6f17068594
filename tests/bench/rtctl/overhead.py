#!/usr/bin/python3
"""What threads gain, and what the farm costs beside `rtctl render`."""

import json
import math
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from harness import Bench, main  # noqa: E402
from support import programs, scenes  # noqa: E402


def frame_of(bench: Bench, seconds: float) -> list[object]:
    """The scene, with as many samples as take that long on two threads."""
    estimate = programs.run("rtctl", "check", bench.scene, "--json", "--samples", 64, "--threads", 2).stdout
    return [bench.scene, "--samples", math.ceil(64 * seconds / json.loads(estimate)["estimate"]["trace_s"])]


def against_farm(bench: Bench, what: str, arguments: list[object], high: float) -> None:
    with bench.farm(workers=2) as farm:
        out = farm.new_folder()
        alone, farmed = bench.race(bench.render(*arguments, "--threads", 2),
                                   lambda: farm.rtctl("submit", "--wait", "-o", out, *arguments))
        if not programs.read_images(out).items() <= programs.read_images(bench.folder / "alone").items():
            sys.exit(f"{what}: the farm's files differ from render's")
        bench.report(what, f"{farmed:.3f} s / {alone:.3f} s", farmed / alone, high=high)


def threads(bench: Bench) -> None:
    frame = frame_of(bench, 1.5)
    one, two = bench.race(bench.render(*frame, "--threads", 1), bench.render(*frame, "--threads", 2))
    bench.report("speed of 2 threads / 1 thread", f"{one:.3f} s / {two:.3f} s", one / two, low=1.9)


def frame(bench: Bench) -> None:
    against_farm(bench, "3 s frame, farm / render", frame_of(bench, 3), high=1.05)


def animation(bench: Bench) -> None:
    if bench.animation:
        against_farm(bench, f"frames of {bench.animation.name}/, farm / render", [bench.animation], high=1.25)
    else:
        against_farm(bench, "24-frame orbit, farm / render", [bench.scene, "--orbit", 24, "--samples", 1], high=1.25)


def resubmit(bench: Bench) -> None:
    scene = scenes.write_terrain(bench.folder / "terrain.json", side=300)
    with bench.farm(workers=1) as farm:
        farm.render(scene)
        first = farm.workers()["w1"]["scene_bytes_received"]
        farm.render(scene, "--look-from", "3,2,5")
        second = farm.workers()["w1"]["scene_bytes_received"] - first
        bench.report("scene bytes, moved camera / first submit", f"{second} B / {first} B", second / first, high=0.01)


if __name__ == "__main__":
    main(__doc__, threads, frame, animation, resubmit)
