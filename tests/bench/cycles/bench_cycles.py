#!/usr/bin/python3
"""Path tracing beside Blender's Cycles on the CPU: samples a second, and error at equal time.

Both render one generated glTF room with the same threads and bounces, a box filter, and no denoiser, clamp or adaptive
sampling. Their materials differ a little, so each is scored against its own reference: 16 times the samples, from
another seed. Times are CPU seconds of tracing, that is, less those of a one-sample frame.

The script starts Blender and runs inside it, which also gives it a reader for EXR.
"""

import argparse
import importlib
import math
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "scenes" / "tools"))
from gltf_builder import Gltf, Vector, rotation  # noqa: E402

BOUNCES = 64  # where rtfarm stops the paths that roulette has spared; Cycles plays roulette too
REFERENCE_FACTOR = 16
Renderer = Callable[[int, int, Path], None]


class Frame(NamedTuple):
    seconds: float
    pixels: Any


def ball(around: float, up: float) -> tuple[Vector, Vector]:
    point = (math.sin(up / 2) * math.sin(around), -math.cos(up / 2), math.sin(up / 2) * math.cos(around))
    return point, point


def ring(around: float, tube: float) -> tuple[Vector, Vector]:
    normal = (math.cos(tube) * math.sin(around), math.sin(tube), math.cos(tube) * math.cos(around))
    return (math.sin(around) + 0.35 * normal[0], 0.35 * normal[1], math.cos(around) + 0.35 * normal[2]), normal


def write_room(path: Path) -> Path:
    """A closed room under one lamp, with 35 painted and metal things of 8,192 triangles each."""
    gltf = Gltf()
    white, red, green = (gltf.quad(gltf.material(color)) for color in ((.7, .7, .7), (.6, .1, .08), (.12, .45, .15)))
    x_axis, y_axis = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)
    for mesh, centre, turn in [(white, (0, 0, 0), rotation(-90, x_axis)), (white, (0, 5, 0), rotation(90, x_axis)),
                               (white, (0, 2, -4), rotation(0, x_axis)), (white, (0, 2, 8), rotation(180, y_axis)),
                               (red, (-4, 2, 0), rotation(90, y_axis)), (green, (4, 2, 0), rotation(-90, y_axis))]:
        gltf.place(mesh=mesh, translation=centre, rotation=turn, scale=(9, 9, 1))
    lamp = gltf.material((0, 0, 0), emissiveFactor=(1, .92, .8),
                         extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 16}})
    gltf.place(mesh=gltf.quad(lamp), translation=(0, 4.99, 0), rotation=rotation(90, x_axis), scale=(1.2, 1.2, 1))
    looks = [((.8, .8, .8), 0, .9), ((.1, .25, .7), 0, .35), ((1, .76, .34), 1, .3), ((.8, .3, .1), 0, .6),
             ((.9, .9, .9), 1, .45)]
    things = [gltf.surface(shape, 64, 64, gltf.material(*look)) for look in looks for shape in (ball, ring)]
    for index in range(35):
        size = 0.3 + 0.03 * (index * 7 % 5)
        gltf.place(mesh=things[index * 3 % len(things)], scale=(size,) * 3, rotation=rotation(50, x_axis),
                   translation=(1.1 * (index % 7 - 3), size * 1.15 + 0.5 * (4 - index // 7), 1.2 * (index // 7 - 2.5)))
    gltf.camera(0.75, 4 / 3, translation=(0, 3, 7.5), rotation=rotation(-14, x_axis))
    return gltf.write(path)


def cycles_renderer(bpy: Any, room: Path, options: argparse.Namespace) -> Renderer:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(room))
    scene = bpy.context.scene
    scene.camera = next(thing for thing in scene.objects if thing.type == "CAMERA")
    settings: list[tuple[Any, dict[str, Any]]] = [
        (scene.render, dict(engine="CYCLES", resolution_x=options.width, resolution_y=options.height,
                            threads_mode="FIXED", threads=options.threads, use_persistent_data=False)),
        (scene.render.image_settings, dict(file_format="OPEN_EXR", color_depth="32")),
        (scene.cycles, dict(device="CPU", max_bounces=BOUNCES, diffuse_bounces=BOUNCES, glossy_bounces=BOUNCES,
                            use_denoising=False, use_adaptive_sampling=False, sample_clamp_indirect=0, blur_glossy=0,
                            pixel_filter_type="BOX"))]
    for owner, values in settings:
        for name, value in values.items():
            setattr(owner, name, value)

    def render(samples: int, seed: int, path: Path) -> None:
        scene.cycles.samples, scene.cycles.seed, scene.render.filepath = samples, seed, str(path)
        bpy.ops.render.render(write_still=True)
    return render


def rtfarm_renderer(room: Path, options: argparse.Namespace) -> Renderer:
    def render(samples: int, seed: int, path: Path) -> None:
        flags = {"samples": samples, "seed": seed, "threads": options.threads, "format": "exr",
                 "resolution": f"{options.width}x{options.height}"}
        subprocess.run([options.rtctl, "render", room, "-o", room.parent,
                        *(f"--{name}={value}" for name, value in flags.items())], check=True, stderr=subprocess.DEVNULL)
        room.with_suffix(".exr").rename(path)
    return render


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


class Contestant:
    def __init__(self, bpy: Any, name: str, render: Renderer, folder: Path) -> None:
        self.bpy, self.name, self.render, self.folder = bpy, name, render, folder
        self.overhead = 0.0
        self.overhead = min(self.frame(1).seconds for _ in range(2))

    def read(self, path: Path) -> Any:
        return np.array(self.bpy.data.images.load(str(path)).pixels).reshape(-1, 4)[:, :3]

    def frame(self, samples: int) -> Frame:
        path, start = self.folder / f"{self.name}.exr", cpu_seconds()
        self.render(samples, 1, path)
        return Frame(cpu_seconds() - start - self.overhead, self.read(path))

    def reference(self, samples: int) -> Any:
        path = self.folder / f"{self.name}-reference-{samples}.exr"
        if not path.exists():
            self.render(samples, 2, path)
        return self.read(path)


def error(frame: Frame, reference: Any) -> float:
    """The root of the mean relative squared error."""
    return math.sqrt(np.mean((frame.pixels - reference) ** 2 / (reference ** 2 + 0.01)))


def compare(cycles: Contestant, ours: Contestant, options: argparse.Namespace) -> None:
    def row(who: Contestant, samples: int, frame: Frame, reference: Any) -> float:
        rate = options.width * options.height * (samples - 1) / frame.seconds / 1e6
        print(f"{who.name:8}{samples:8}{frame.seconds:10.2f}{rate:22.2f}{error(frame, reference):9.4f}"
              f"{reference.mean():14.4f}", file=sys.stderr)
        return error(frame, reference)

    theirs = cycles.frame(options.samples)
    frames = {options.samples: ours.frame(options.samples)}
    equal = max(2, round(options.samples * theirs.seconds / frames[options.samples].seconds))
    frames.update({samples: ours.frame(samples) for samples in (options.samples // 2, equal)})
    their_reference = cycles.reference(REFERENCE_FACTOR * options.samples)
    our_reference = ours.reference(REFERENCE_FACTOR * max(frames))
    print("         samples     CPU s   million samples/CPU s    error   mean colour", file=sys.stderr)
    target = row(cycles, options.samples, theirs, their_reference)
    errors = {samples: row(ours, samples, frames[samples], our_reference) for samples in sorted(frames)}
    # Cycles' error holds its reference's noise too, a sixteenth of the square; ours holds less at these counts.
    target /= math.sqrt(1 + 1 / REFERENCE_FACTOR)
    clean = [errors[samples] / math.sqrt(1 + samples / (REFERENCE_FACTOR * max(frames))) for samples in errors]
    slope, offset = np.polyfit(np.log(clean), np.log([frames[samples].seconds for samples in errors]), 1)
    seconds = math.exp(offset + slope * math.log(target))
    print(f"At equal time rtfarm has {clean[list(errors).index(equal)] / target:.2f} of Cycles' error.\n"
          f"It reaches Cycles' error in {seconds:.2f} CPU s: {theirs.seconds / seconds:.1f} times as fast.",
          file=sys.stderr)


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rtctl", default=str(ROOT / "build" / "bin" / "rtctl"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--samples", type=int, default=32, help="that Cycles takes (default 32)")
    parser.add_argument("--width", type=int, default=160, help="of the 4:3 picture (default 160)")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the scene and reuse the references")
    options = parser.parse_args(arguments)
    options.height = options.width * 3 // 4
    return options


def main() -> None:
    if "bpy" not in sys.modules:
        parse_options(sys.argv[1:])
        command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python", __file__]
        # Blender's Python takes its modules from beside the first python3 on PATH.
        environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        sys.exit(subprocess.run([*command, "--", *sys.argv[1:]], stdout=subprocess.DEVNULL, env=environment).returncode)
    # Blender 3.4's glTF importer uses an alias that NumPy 1.24 dropped.
    setattr(np, "bool", bool)
    bpy, options = importlib.import_module("bpy"), parse_options(sys.argv[sys.argv.index("--") + 1:])
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve() / str(options.width)
        folder.mkdir(parents=True, exist_ok=True)
        room = write_room(folder / "room.glb")
        print(f"Blender {bpy.app.version_string}, {options.width}x{options.height}, {BOUNCES} bounces, "
              f"{options.threads} threads", file=sys.stderr)
        compare(Contestant(bpy, "Cycles", cycles_renderer(bpy, room, options), folder),
                Contestant(bpy, "rtfarm", rtfarm_renderer(room, options), folder), options)


if __name__ == "__main__":
    main()
