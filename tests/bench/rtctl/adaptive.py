#!/usr/bin/python3
"""What a model's default, which stops pixels by their noise, gains over the same samples in every pixel.

A gain is the squared error of fixed sampling over the default's, at equal CPU time beyond that of one sample. Errors
are measured between the PNGs of two seeds, and that of fixed sampling is interpolated between three counts.
"""

import argparse
import resource
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
from support import programs  # noqa: E402

FIXED = [("--samples", count) for count in (32, 64, 128)]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def render(model: Path, size: str, *flags: object) -> tuple[NDArray[np.float64], float]:
    with tempfile.TemporaryDirectory() as folder:
        picture, start = Path(folder, "picture.png"), cpu_seconds()
        programs.run("rtctl", "render", model, "--resolution", size, "--threads", 1, "-o", picture, *flags)
        return np.asarray(Image.open(picture).convert("RGB"), dtype=float), cpu_seconds() - start


def gain_on(model: Path, size: str) -> float:
    start_s = min(render(model, size, "--samples", 1)[1] for _ in range(2))
    rounds = [[render(model, size, "--seed", seed, *flags) for flags in ((), *FIXED)] for seed in (1, 2)]
    errors = [float(np.mean((first - second) ** 2)) / 2 for (first, _), (second, _) in zip(*rounds)]
    times = [min(first_s, second_s) - start_s for (_, first_s), (_, second_s) in zip(*rounds)]
    gain = float(np.exp(np.interp(np.log(times[0]), np.log(times[1:]), np.log(errors[1:])))) / errors[0]
    print(f"{model.name:36} error {errors[0]:7.3f} in {times[0]:5.2f} s, {gain:.2f}x", flush=True)
    return gain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, default=sorted(programs.ROOT.glob("scenes/assets/*.glb")))
    parser.add_argument("--resolution", default="256x192")
    options = parser.parse_args()
    gains = [gain_on(model, options.resolution) for model in options.models]
    print(f"geometric mean {statistics.geometric_mean(gains):.2f}x, worst {min(gains):.2f}x")


if __name__ == "__main__":
    main()
