#!/usr/bin/python3
"""Time at ten times the blobs: of the submit, and of a worker whose cache is empty or full."""

import functools
import shutil
import sys
from pathlib import Path

import numpy as np

sys.path[:0] = [str(Path(__file__).resolve().parents[2]), str(Path(__file__).resolve().parents[1] / "rtctl")]
from harness import Bench, main  # noqa: E402
from support import scenes  # noqa: E402
from support.farm import Farm  # noqa: E402

COUNTS = (4000, 40000)
TRIANGLE_COUNT = 200  # with normals and no shared vertex, just enough for a blob of its own


def write_meshes(folder: Path, count: int) -> Path:
    folder.mkdir()
    names = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
    header = (f"ply\nformat binary_little_endian 1.0\nelement vertex {3 * TRIANGLE_COUNT}\n{names}"
              f"element face {TRIANGLE_COUNT}\nproperty list uchar int vertex_indices\nend_header\n").encode()
    faces = np.empty(TRIANGLE_COUNT, [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, np.arange(3 * TRIANGLE_COUNT).reshape(-1, 3)
    random = np.random.default_rng(count)
    scene = scenes.spheres("meshes.png")
    for index in range(count):
        vertices = random.random((3 * TRIANGLE_COUNT, 6))
        vertices[:, :3] = vertices[:, :3] / 100 + random.random(3) * (8, 1, 8) - (4, 0, 4)
        (folder / f"{index}.ply").write_bytes(header + vertices.astype("<f4").tobytes() + faces.tobytes())
        scene["Scene"]["Objects"]["Mesh"].append({"_id": str(index + 2), "Material": "2", "_shadingMode": "smooth",
                                                  "Faces": {"_plyFile": f"{index}.ply"}})
    return scenes.write(folder / "meshes.json", scene)


def work(farm: Farm, jobs: list[str], cache: Path, is_cold: bool) -> None:
    worker = farm.start_worker("--cache", cache / jobs[-1] if is_cold else next(cache.iterdir()), threads=2)
    farm.rtctl("resume", job_id := jobs.pop())
    farm.rtctl("wait", job_id)
    assert "lost the master" not in worker.log
    worker.stop()


def submit_paused(farm: Farm, scene: Path, jobs: list[str]) -> None:
    jobs.append(farm.submit(scene))
    farm.rtctl("pause", jobs[-1])


def meshes(bench: Bench) -> None:
    times: dict[str, list[float]] = {"submit": [], "worker, empty cache": [], "worker, full cache": []}
    for count in COUNTS:
        folder = bench.folder / str(count)
        scene = write_meshes(folder, count)
        jobs: list[str] = []
        with bench.farm(workers=0) as farm:
            submit = functools.partial(submit_paused, farm, scene, jobs)
            # Only the first submit uploads, so it has one round.
            times["submit"] += Bench(bench.folder, scene, None, rounds=1).race(submit)
            while len(jobs) < 2 * bench.rounds:
                submit()
            cold_s, warm_s = bench.race(*(functools.partial(work, farm, jobs, folder / "caches", is_cold)
                                          for is_cold in (True, False)))
        times["worker, empty cache"].append(cold_s)
        times["worker, full cache"].append(warm_s)
        shutil.rmtree(folder)
    for what, (small_s, large_s) in times.items():
        bench.report(f"{what}, {COUNTS[1]} / {COUNTS[0]} meshes", f"{large_s:.3f} s / {small_s:.3f} s",
                     large_s / small_s, high=13)


if __name__ == "__main__":
    main(__doc__, meshes)
