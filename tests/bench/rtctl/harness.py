"""What the benchmarks of whole processes share. Each figure is a ratio of runs made turn about, the best of each."""

import argparse
import contextlib
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from support import programs, scenes
from support.farm import Farm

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

    @contextlib.contextmanager
    def farm(self, workers: int) -> Iterator[Farm]:
        farm = Farm(Path(tempfile.mkdtemp(dir=self.folder)))
        try:
            yield farm.start(workers)
        finally:
            farm.close()


def main(description: str, *parts: Callable[[Bench], None]) -> None:
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=f"{description} Run it on an idle machine, after a build. "
                                     "The exit status is 1 if a ratio misses its target.")
    parser.add_argument("names", nargs="*", metavar="BENCH", help=f"default: all of {', '.join(by_name)}")
    parser.add_argument("--scene", type=Path, help="default: glass, mirror and matt spheres on a mesh, at 800x800")
    parser.add_argument("--animation", type=Path, help="a folder of scenes; default: an orbit of the scene")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.names) - set(by_name):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        scene = options.scene or scenes.write_terrain(Path(folder, "still.json"), width=800, height=800)
        bench = Bench(Path(folder), scene, options.animation, options.rounds)
        for name in options.names or by_name:
            by_name[name](bench)
    sys.exit(int(bench.missed))
