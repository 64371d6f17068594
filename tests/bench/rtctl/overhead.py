#!/usr/bin/python3
"""Times whole rtctl processes against each other: threads, the farm's overhead, and growth.

Each figure is a ratio of runs made turn about, the best of each side. Run it on an idle machine, after a build.
The exit status is 1 if a ratio misses its target.
"""

import argparse
import contextlib
import json
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from support import programs, scenes  # noqa: E402
from support.farm import Farm  # noqa: E402

Run = Callable[[], object]


@dataclass
class Bench:
    folder: Path
    scene: Path
    animation: Path | None
    rounds: int
    missed: bool = False

    def report(self, what: str, detail: str, ratio: float, low: float = 0, high: float = math.inf) -> None:
        target = f"at least {low:g}" if low else f"at most {high:g}"
        is_met = low <= ratio <= high
        self.missed |= not is_met
        print(f"{what:44} {detail:28} {ratio:7.3f}  ({target}){'' if is_met else '  MISSED'}", flush=True)

    def race(self, *runs: Run) -> list[float]:
        best = [math.inf] * len(runs)
        for _ in range(self.rounds):
            for index, run in enumerate(runs):
                start = time.perf_counter()
                run()
                best[index] = min(best[index], time.perf_counter() - start)
        return best

    def render(self, *arguments: object) -> Run:
        return lambda: programs.run("rtctl", "render", "-o", self.folder / "alone", *arguments)

    def peak_mib(self, *arguments: object) -> float:
        """By GNU time, since a child of Python starts with Python's own peak."""
        result = programs.run("rtctl", "render", "-o", self.folder / "alone", *arguments, prefix=("time", "-f", "%M"))
        return int(result.stderr.split()[-1]) / 1024

    def frame_of(self, seconds: float) -> list[object]:
        """The scene, with as many samples as take that long on two threads."""
        estimate = programs.run("rtctl", "check", self.scene, "--json", "--samples", 64, "--threads", 2).stdout
        return [self.scene, "--samples", math.ceil(64 * seconds / json.loads(estimate)["estimate"]["trace_s"])]

    @contextlib.contextmanager
    def farm(self, workers: int) -> Iterator[Farm]:
        farm = Farm(Path(tempfile.mkdtemp(dir=self.folder)))
        try:
            yield farm.start(workers)
        finally:
            farm.close()

    def against_farm(self, what: str, arguments: list[object], high: float) -> None:
        with self.farm(workers=2) as farm:
            out = farm.new_folder()
            alone, farmed = self.race(self.render(*arguments, "--threads", 2),
                                      lambda: farm.rtctl("submit", "--wait", "-o", out, *arguments))
            if not programs.read_images(out).items() <= programs.read_images(self.folder / "alone").items():
                sys.exit(f"{what}: the farm's files differ from render's")
            self.report(what, f"{farmed:.3f} s / {alone:.3f} s", farmed / alone, high=high)


def threads(bench: Bench) -> None:
    frame = bench.frame_of(1.5)
    one, two = bench.race(bench.render(*frame, "--threads", 1), bench.render(*frame, "--threads", 2))
    bench.report("speed of 2 threads / 1 thread", f"{one:.3f} s / {two:.3f} s", one / two, low=1.9)


def frame(bench: Bench) -> None:
    bench.against_farm("3 s frame, farm / render", bench.frame_of(3), high=1.05)


def animation(bench: Bench) -> None:
    if bench.animation:
        bench.against_farm(f"frames of {bench.animation.name}/, farm / render", [bench.animation], high=1.25)
    else:
        bench.against_farm("24-frame orbit, farm / render", [bench.scene, "--orbit", 24, "--samples", 1], high=1.25)


def resubmit(bench: Bench) -> None:
    scene = scenes.write_terrain(bench.folder / "terrain.json", side=300)
    with bench.farm(workers=1) as farm:
        farm.render(scene)
        first = farm.workers()["w1"]["scene_bytes_received"]
        farm.render(scene, "--look-from", "3,2,5")
        second = farm.workers()["w1"]["scene_bytes_received"] - first
        bench.report("scene bytes, moved camera / first submit", f"{second} B / {first} B", second / first, high=0.01)


def grow(bench: Bench, what: str, small: list[object], large: list[object]) -> None:
    """Ten times the work may take ten times the time and memory, and a twentieth more for the clock's noise."""
    small_s, large_s = bench.race(bench.render(*small), bench.render(*large))
    bench.report(f"time, {what}", f"{large_s:.3f} s / {small_s:.3f} s", large_s / small_s, high=10.5)
    small_mib, large_mib = bench.peak_mib(*small), bench.peak_mib(*large)
    bench.report(f"memory, {what}", f"{large_mib:.1f} MiB / {small_mib:.1f} MiB", large_mib / small_mib, high=10)


def pixels(bench: Bench) -> None:
    one_sample = [bench.scene, "--samples", 1, "--resolution"]
    grow(bench, "40 / 4 million pixels", [*one_sample, "2000x2000"], [*one_sample, "6325x6325"])


def samples(bench: Bench) -> None:
    grow(bench, "160 / 16 samples", [bench.scene, "--samples", 16], [bench.scene, "--samples", 160])


def memory(bench: Bench) -> None:
    one, many = (bench.peak_mib(bench.scene, "--resolution", "800x800", "--samples", count) for count in (1, 900))
    bench.report("memory at 800x800, 900 samples / 1", f"{many:.1f} MiB / {one:.1f} MiB", many / one, high=1.05)


BENCHES = {bench.__name__: bench for bench in (threads, frame, animation, resubmit, pixels, samples, memory)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="BENCH", help=f"default: all of {', '.join(BENCHES)}")
    parser.add_argument("--scene", type=Path, help="default: glass, mirror and matt spheres on a mesh, at 800x800")
    parser.add_argument("--animation", type=Path, help="a folder of scenes; default: an orbit of the scene")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHES):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        scene = options.scene or scenes.write_terrain(Path(folder, "still.json"), width=800, height=800)
        bench = Bench(Path(folder), scene, options.animation, options.rounds)
        for name in options.names or BENCHES:
            BENCHES[name](bench)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
