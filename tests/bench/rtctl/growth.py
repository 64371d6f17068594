#!/usr/bin/python3
"""Time and peak memory at ten times the triangles, instances, pixels and samples."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from harness import Bench, main  # noqa: E402
from support import large_scenes, programs  # noqa: E402
from support.processes import peak_bytes  # noqa: E402


def peak_mib(bench: Bench, *arguments: object) -> float:
    """By GNU time, since a child of Python starts with Python's own peak."""
    result = programs.run("rtctl", "render", "-o", bench.folder / "alone", *arguments, prefix=("time", "-f", "%M"))
    return int(result.stderr.split()[-1]) / 1024


def grow(bench: Bench, what: str, small: list[object], large: list[object]) -> None:
    """Ten times the work may take ten times the time and memory, and a twentieth more for the clock's noise."""
    small_s, large_s = bench.race(bench.render(*small), bench.render(*large))
    bench.report(f"time, {what}", f"{large_s:.3f} s / {small_s:.3f} s", large_s / small_s, high=10.5)
    small_mib, large_mib = peak_mib(bench, *small), peak_mib(bench, *large)
    bench.report(f"memory, {what}", f"{large_mib:.1f} MiB / {small_mib:.1f} MiB", large_mib / small_mib, high=10)


def triangles(bench: Bench) -> None:
    scans = {count: large_scenes.write_scan(bench.folder / f"scan{count}.json", count) for count in (10**6, 10**7)}
    grow(bench, "10 / 1 million triangles", [scans[10**6]], [scans[10**7]])
    for count, scan in scans.items():
        with bench.farm(workers=0) as farm:
            worker = farm.start_worker(threads=2)
            farm.render(scan)
            size = sum(map(peak_bytes, [worker.pid, *worker.children()]))
            bench.report("a worker's bytes a triangle", f"{size >> 20} MiB / {count}", size / count, high=120)


def instances(bench: Bench) -> None:
    small, large = (large_scenes.write_crowd(bench.folder / f"crowd{count}.json", count) for count in (10**5, 10**6))
    grow(bench, "1 million / 100,000 instances", [small], [large])


def pixels(bench: Bench) -> None:
    one_sample = [bench.scene, "--samples", 1, "--resolution"]
    grow(bench, "40 / 4 million pixels", [*one_sample, "2000x2000"], [*one_sample, "6325x6325"])


def samples(bench: Bench) -> None:
    grow(bench, "160 / 16 samples", [bench.scene, "--samples", 16], [bench.scene, "--samples", 160])


def memory(bench: Bench) -> None:
    one, many = (peak_mib(bench, bench.scene, "--resolution", "800x800", "--samples", count) for count in (1, 900))
    bench.report("memory at 800x800, 900 samples / 1", f"{many:.1f} MiB / {one:.1f} MiB", many / one, high=1.05)


if __name__ == "__main__":
    main(__doc__, triangles, instances, pixels, samples, memory)
