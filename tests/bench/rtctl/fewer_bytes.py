#!/usr/bin/python3
"""The bytes that a large job sends, and the memory that it takes in rtctl and the master, beside its raw sizes."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from harness import Bench, main  # noqa: E402
from support.processes import peak_bytes  # noqa: E402
from support.textures import write_gallery  # noqa: E402


def report(bench: Bench, what: str, size: int, raw: int, high: float) -> None:
    bench.report(what, f"{size >> 20} MiB / {raw >> 20} MiB", size / raw, high=high)


def textures(bench: Bench) -> None:
    scene, raw = write_gallery(bench.folder / "gallery.json", count=10, side=4096), 10 * 4 * 4096 * 4096
    with bench.farm(workers=1) as farm:
        result = farm.rtctl("submit", "--wait", "-o", farm.new_folder(), scene, prefix=("time", "-f", "%M"))
        report(bench, "ten 4K textures, bytes sent / raw", farm.workers()["w1"]["scene_bytes_received"], raw, high=0.35)
        # Each thread may hold a texture and its file, beside the textures and blobs that stay in memory.
        high = (2 * len(os.sched_getaffinity(0)) + 2) / 10
        report(bench, "ten 4K textures, rtctl's peak / raw", int(result.stderr.split()[-1]) * 1024, raw, high)


def assembly(bench: Bench) -> None:
    for what, flags in (("EXR", ("--format", "exr")), ("measured PNG", ("--tonemap", "photographic"))):
        with bench.farm(workers=2) as farm:
            job = farm.submit(bench.scene, "--samples", 1, "--resolution", "8192x8192", *flags)
            farm.rtctl("wait", job, timeout=600)
            report(bench, f"8192² {what}, master's peak / film", peak_bytes(farm.master.pid), 12 * 8192**2, high=0.2)


if __name__ == "__main__":
    main(__doc__, textures, assembly)
