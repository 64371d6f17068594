#!/usr/bin/python3
"""Times the status port's routes on a farm that holds many jobs and is rendering, with several clients at once.

Run it on an idle machine, after a build. The exit status is 1 if a route's p99 is over 50 ms.
"""

import argparse
import contextlib
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from support import scenes  # noqa: E402
from support.farm import Farm  # noqa: E402

P99_MS_MAX = 50
PAUSE_S = 0.05


def fill(farm: Farm, job_count: int) -> str:
    """Finishes that many tiny jobs, and returns the id of a long one that is under way."""
    tiny = scenes.write_spheres(farm.folder / "tiny.json", width=16, height=16)
    with ThreadPoolExecutor(4) as pool:
        farm.wait_for_state(list(pool.map(farm.submit, [tiny] * job_count))[-1], "done")
    job_id = farm.submit(scenes.write_spheres(farm.folder / "long.json", width=1920, height=1080, samples=1024))
    farm.wait_for_progress(job_id)
    return job_id


def time_requests(farm: Farm, routes: list[str], seconds: float) -> list[tuple[str, float]]:
    """One client, which goes round the routes at about twice the pace of an open dashboard."""
    times = []
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        for route in routes:
            start = time.perf_counter()
            farm.get(route)
            times.append((route, (time.perf_counter() - start) * 1e3))
            time.sleep(PAUSE_S)
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=10000)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Farm(Path(folder))) as farm:
        farm.start(workers=1)
        job = f"/api/v1/jobs/{fill(farm, options.jobs)}"
        routes = ["/healthz", "/metrics", "/api/v1/farm", "/api/v1/workers", "/api/v1/throughput",
                  "/api/v1/jobs?limit=20", f"/api/v1/jobs?limit=20&offset={options.jobs - 20}", job, f"{job}/stats",
                  f"{job}/images/long.png/tiles", f"{job}/images/long.png/preview"]
        orders = [routes[client % len(routes):] + routes[:client % len(routes)] for client in range(options.clients)]
        with ThreadPoolExecutor(options.clients) as pool:
            runs = list(pool.map(lambda order: time_requests(farm, order, options.seconds), orders))
    missed = False
    for route in routes:
        samples = sorted(ms for times in runs for name, ms in times if name == route)
        median, p99 = samples[len(samples) // 2], samples[len(samples) * 99 // 100]
        missed |= p99 > P99_MS_MAX
        print(f"{route:48} {len(samples):5} requests   median {median:6.1f} ms   p99 {p99:6.1f} ms")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
