#!/usr/bin/python3
"""The real master, with a key and its store, under load workers on loopback. docs/scaling.md explains the figures.

Run it on an idle machine, after `cmake --preset release && cmake --build build`.
The exit status is 1 if a figure misses its target.
"""

import argparse
import contextlib
import json
import math
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from support import programs, scenes  # noqa: E402
from support.farm import Farm  # noqa: E402
from support.processes import Process, peak_bytes  # noqa: E402
from support.waiting import wait_until  # noqa: E402

misses: list[str] = []


def report(what: str, value: float, unit: str, limit: float = math.inf) -> None:
    target = "" if limit == math.inf else f"  (at most {limit:g}){'' if value <= limit else '  MISSED'}"
    misses.extend([what] if value > limit else [])
    print(f"{what:62} {value:9.2f} {unit}{target}", flush=True)


@contextlib.contextmanager
def keyed_farm() -> Iterator[Farm]:
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Farm(Path(folder))) as farm:
        farm.make_key()
        farm.start_master()
        yield farm


def start_load(farm: Farm, count: int, tile_ms: float) -> None:
    command = [programs.BUILD / "tests/bin/bench_load_workers", "--master", farm.address, *farm.key_arguments,
               "--workers", count, "--tile-ms", tile_ms]
    farm.processes.append(Process(command, farm.folder / "load.log"))
    wait_until(lambda: farm.metric("workers") == count, "the load workers")


def submit(farm: Farm, frames: int, resolution: str, tile_side: int) -> str:
    scene = scenes.write_spheres(farm.folder / "load.json")
    return farm.submit(scene, "--orbit", frames, "--resolution", resolution, "--tile", tile_side)


def cpu_s(farm: Farm) -> tuple[float, float, float]:
    """The whole process's, its loop thread's and its socket threads'."""
    process = Path(f"/proc/{farm.master.pid}")
    fields = (process / "stat").read_text().split()
    sockets = [thread for thread in (process / "task").iterdir() if (thread / "comm").read_text() == "sockets\n"]
    loop_s, *sockets_s = (int((thread / "schedstat").read_text().split()[0]) / 1e9 for thread in [process, *sockets])
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK"), loop_s, sum(sockets_s)


def report_cpu(farm: Farm, label: str, before: tuple[float, float, float], count: float) -> None:
    total_us, loop_us, sockets_us = ((now - then) / count * 1e6 for now, then in zip(cpu_s(farm), before))
    report(f"{label}, all threads", total_us, "us")
    report(f"{label}, the loop", loop_us, "us", 50)
    report(f"{label}, socket threads", sockets_us, "us")


def peak_mib(farm: Farm) -> float:
    return peak_bytes(farm.master.pid) / 2**20


def run_job(farm: Farm, label: str, frames: int, resolution: str, tile_side: int) -> None:
    before, start = cpu_s(farm), time.perf_counter()
    farm.rtctl("wait", job := submit(farm, frames, resolution, tile_side))
    elapsed_s, tiles = time.perf_counter() - start, farm.job(job)["tile_count"]
    report_cpu(farm, f"{label}: CPU a tile", before, tiles)
    report(f"{label}: tiles a second", tiles / elapsed_s, "")


def measure_cpu(_: int) -> None:
    with keyed_farm() as farm:
        start_load(farm, 16, 16)
        run_job(farm, "32x32, 16 workers, paced", 2, "1920x1080", 32)
    with keyed_farm() as farm:
        start_load(farm, 16, 0.01)
        run_job(farm, "32x32, 16 workers, flat out", 20, "1920x1080", 32)
        run_job(farm, "4x4, 16 workers, flat out", 2, "1920x1080", 4)


def measure_latency(farm: Farm, job: str, seconds: float) -> None:
    routes = ["/healthz", "/metrics", "/api/v1/jobs", f"/api/v1/jobs/{job}", "/api/v1/workers"]
    times: dict[str, list[float]] = {route: [] for route in routes}
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        for route in routes:
            time.sleep(0.01)
            start = time.perf_counter()
            farm.get(route)
            times[route].append(time.perf_counter() - start)
    for route, samples in times.items():
        report(f"status port p99 of {len(samples)}, {route}", sorted(samples)[len(samples) * 99 // 100] * 1e3, "ms", 50)


def measure_crowd(count: int) -> None:
    with keyed_farm() as farm:
        alone_bytes = farm.master.resident_bytes()
        start_load(farm, count, count / 5)
        before = cpu_s(farm)
        time.sleep(4)
        report_cpu(farm, f"{count} idle workers: CPU a heartbeat", before, 4 * count)
        added_bytes = farm.master.resident_bytes() - alone_bytes
        report(f"{count} workers: memory a connection, idle", added_bytes / count / 1024, "KiB")
        run_job(farm, f"{count} workers", 12, "1920x1080", 32)
        report(f"{count} workers: master's peak memory", peak_mib(farm), "MiB")
        farm.wait_for_progress(job := submit(farm, 200, "1920x1080", 32))
        measure_latency(farm, job, 12)

        tiles_before = farm.job(job)["tiles_done"]
        farm.master.kill()
        start = time.perf_counter()
        farm.start_master()
        wait_until(lambda: farm.metric("workers") == count, "the workers to redial")
        report(f"{count} workers: all back after kill -9 and a restart", time.perf_counter() - start, "s")
        wait_until(lambda: bool(farm.job(job)["tiles_done"] > tiles_before), "the lost tiles to be made up for")
        report(f"{count} workers: progress back where it was", time.perf_counter() - start, "s")


def measure_growth(_: int) -> None:
    figures = []
    for frames in (1000, 10000):
        with keyed_farm() as farm:
            start = time.perf_counter()
            job = submit(farm, frames, "64x64", 32)
            submit_s, queued_mib = time.perf_counter() - start, peak_mib(farm)
            start_load(farm, 4, 0.01)
            farm.rtctl("wait", job)
            assert json.loads(farm.rtctl("status", job, "--json").stdout)["images_done"] == frames
            figures.append((submit_s, cpu_s(farm)[0], queued_mib, peak_mib(farm)))
    names = ("time to submit (s)", "master's CPU (s)", "peak when queued (MiB)", "peak when done (MiB)")
    for name, small, large, limit in zip(names, *figures, (12, 12, 2, 2)):
        report(f"10,000 frames / 1,000: {name} {large:.2f} / {small:.2f}", large / small, "x", limit)


def main() -> int:
    parts = {"cpu": measure_cpu, "crowd": measure_crowd, "growth": measure_growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="run one part")
    parser.add_argument("--workers", type=int, default=1000, help="of the crowd, which offers 5,000 tiles a second")
    arguments = parser.parse_args()
    for name, measure in parts.items():
        if arguments.only in (None, name):
            measure(arguments.workers)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
