"""Which frames to export, and running the simulations that lead up to them."""

import math
import re
from dataclasses import dataclass
from typing import Any

import bpy

from .basics import ExportError, say
from .job import Request

FRAME_MAX, FRAME_COUNT_MAX = 1048574, 100000


@dataclass(frozen=True)
class Frame:
    number: int
    subframe: float = 0
    is_numbered: bool = True  # in its image's name


def listed_numbers(text: str, scene: Any) -> "list[int]":
    """As in 1-100:2,150,200-. An open end is the scene's, and other numbers may lie outside its range."""
    numbers: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d*)(?:(-)(\d*))?(?::(\d+))?\s*", part)
        if not found or not (found[1] or found[2]):
            raise ExportError(f"--frames {text}: expected numbers and ranges, as in 1-100:2,150,200-")
        first = int(found[1] or scene.frame_start)
        last = int(found[3] or scene.frame_end) if found[2] else first
        if last > FRAME_MAX:
            raise ExportError(f"--frames {text}: Blender's frames end at {FRAME_MAX}")
        numbers.update(range(first, last + 1, max(int(found[4] or 1), 1)))
    if not numbers:
        raise ExportError(f"--frames {text} picks nothing: the scene's frames are {scene.frame_start} to "
                          f"{scene.frame_end}")
    return sorted(numbers)


def frame_rate(scene: Any) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def frames_of(request: Request, scene: Any) -> "list[Frame]":
    if request.time is not None:
        subframe, number = math.modf(round(1 + request.time * frame_rate(scene), 4))
        return [Frame(min(int(number), FRAME_MAX), subframe, False)]
    if request.frames is None and not request.animate:
        return [Frame(scene.frame_current, 0, False)]
    numbers = (list(range(scene.frame_start, scene.frame_end + 1, scene.frame_step)) if request.frames is None
               else listed_numbers(request.frames, scene))
    if len(numbers) > FRAME_COUNT_MAX:
        raise ExportError(f"{len(numbers)} frames are more than the {FRAME_COUNT_MAX} that a job may have")
    return [Frame(number) for number in numbers]


def point_caches(scene: Any) -> "list[Any]":
    caches = [scene.rigidbody_world.point_cache] if scene.rigidbody_world else []
    for modifier in (modifier for item in bpy.data.objects for modifier in item.modifiers):
        if modifier.type in ("CLOTH", "SOFT_BODY"):
            caches.append(modifier.point_cache)
        elif modifier.type == "PARTICLE_SYSTEM":
            system = modifier.particle_system
            caches += [system.point_cache] if system.settings.type == "EMITTER" or system.use_hair_dynamics else []
        elif modifier.type == "DYNAMIC_PAINT" and modifier.canvas_settings:
            caches += [surface.point_cache for surface in modifier.canvas_settings.canvas_surfaces]
    return caches


def run_simulations(scene: Any, last: int) -> None:
    """One that is not baked fills its cache only when it is played from its start."""
    starts = [min(cache.frame_start, scene.frame_start) for cache in point_caches(scene) if not cache.is_baked]
    if any(node.type == "SIMULATION_OUTPUT" for tree in bpy.data.node_groups if tree.users for node in tree.nodes):
        starts.append(scene.frame_start)
    if starts and min(starts) < last:
        say(f"simulating frames {min(starts)} to {last}")
        for number in range(min(starts), last + 1):
            scene.frame_set(number)
