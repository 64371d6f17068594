"""Lays a patch out on a texture, with about a texel for each pixel that the shot's cameras spend on it."""

import math
from dataclasses import dataclass

import bpy
import numpy as np

from ..basics import Array, digest, read_array, transform_points
from ..geometry.patch import Patch, triangle_areas, weld
from ..job import Job
from ..output.cache import cached
from ..setting.sightlines import Sightlines
from .oven import Oven

SIDE_MIN, SIDE_MAX = 64, 4096
# Under this side, even texels cost too little to be worth grading.
GRADED_SIDE_MIN = 512
USUAL_FILL = 0.6
GAP_TEXELS = 3
# A graded patch is cut until no edge is longer than this share of its distance from the camera.
EDGE_SHARE, CUTTING_ROUNDS_MAX = 0.4, 40


@dataclass
class Atlas:
    patch: Patch  # it may have been cut finer
    uvs: Array
    side: int
    coarseness: float  # pixels for each texel


def cut_finer(patch: Patch, world_from_object: Array, sightlines: Sightlines) -> Patch:
    """Whether an edge is halved depends on that edge alone, so neighbours agree and no crack opens."""
    widths = [rows.shape[1] for rows in patch.values.values()]
    waiting = np.hstack([patch.points[patch.vertices], *patch.values.values()]).reshape(-1, 3, 3 + sum(widths))
    done = []
    for _ in range(CUTTING_ROUNDS_MAX):
        starts = transform_points(world_from_object, waiting[..., :3])
        ends = np.roll(starts, -1, axis=1)
        lengths = np.linalg.norm(ends - starts, axis=2)
        lengths[lengths <= EDGE_SHARE * sightlines.distances((starts + ends) / 2)] = 0
        is_cut = lengths.any(axis=1)
        done.append(waiting[~is_cut])
        order = (lengths[is_cut].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(waiting[is_cut], order[..., None], axis=1).transpose(1, 0, 2)
        waiting = np.concatenate([np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)])
    if len(done[0]) * 3 == len(patch.vertices):
        return patch
    rows = np.concatenate([*done, waiting]).reshape(-1, 3 + sum(widths))
    points, vertices = np.unique(rows[:, :3], axis=0, return_inverse=True)
    return Patch(points, vertices.ravel(), dict(zip(patch.values, np.hsplit(rows[:, 3:], np.cumsum(widths)[:-1]))))


def unwrap(job: Job, points: Array, vertices: Array, gap: float) -> Array:
    def make() -> bytes:
        with Oven(job) as oven:
            item = oven.add_mesh(points, vertices)
            item.data.uv_layers.new()
            with oven.working_on(item):
                bpy.ops.object.mode_set(mode="EDIT")
                bpy.ops.mesh.select_all(action="SELECT")
                bpy.ops.uv.smart_project(margin_method="FRACTION", island_margin=gap, correct_aspect=False)
                bpy.ops.object.mode_set(mode="OBJECT")
            return read_array(item.data.uv_layers[0].data, "uv", 2).tobytes()

    return np.frombuffer(cached(("unwrap", digest(points, vertices), gap), make), np.float32).reshape(-1, 2)


def rounded_side(side: float) -> int:
    """Half an octave apart, so that an object which moves is seldom baked again."""
    return min(round(2 ** (math.ceil(2 * math.log2(max(side, SIDE_MIN))) / 2)), SIDE_MAX)


def laid_out(job: Job, patch: Patch, points: Array, vertices: Array, texel_count: float) -> Atlas:
    """Takes a shape whose areas are in proportion to the texels that they need."""
    guess = rounded_side(math.sqrt(texel_count / USUAL_FILL))
    uvs = unwrap(job, points, vertices, GAP_TEXELS / guess)
    wanted = math.sqrt(texel_count / max(triangle_areas(uvs.reshape(-1, 3, 2)).sum(), 1e-6))
    side = max(rounded_side(wanted), guess)
    return Atlas(patch, uvs, side, wanted / side)


def scales_of(matrices: Array) -> Array:
    """Along each of the object's axes, rounded so that turning an object does not change them."""
    mantissas, exponents = np.frexp(np.linalg.norm(matrices[..., :3, :3], axis=-2))
    return np.asarray(np.ldexp(np.round(mantissas, 4), exponents))


def graded_atlas(job: Job, patch: Patch, world_from_object: Array, sightlines: Sightlines) -> Atlas:
    """For a floor or a landscape, whose near parts need far more texels than the rest."""
    patch = cut_finer(patch, world_from_object, sightlines)
    corners = transform_points(world_from_object, patch.corners())
    centers = corners.mean(axis=1)
    radii = np.linalg.norm(corners - centers[:, None], axis=2).max(axis=1)
    texels = np.exp2(np.round(np.log2(sightlines.pixel_sizes(centers, radii))))
    corner_texels = np.repeat(texels, 3)[:, None]
    leaders, vertices = weld(patch.vertices, [corner_texels])
    points = ((corners.reshape(-1, 3) - centers.mean(axis=0)) / corner_texels)[leaders]
    return laid_out(job, patch, points, vertices, float((triangle_areas(corners) / texels ** 2).sum()))


def make_atlas(job: Job, patch: Patch, shape: Array, matrices: Array, is_still: bool, sightlines: Sightlines) -> Atlas:
    """The shape gives the patch's points as they are to be unwrapped. Each matrix places a copy."""
    leaders, vertices = weld(patch.vertices, [])
    used = patch.vertices[leaders]
    scales = scales_of(matrices)
    points = shape[used] * (scales[0] / scales[0].max())
    low, high = patch.points[used].min(axis=0), patch.points[used].max(axis=0)
    centers = matrices[:, :3, :3] @ ((low + high) / 2) + matrices[:, :3, 3]
    pixels = sightlines.pixel_sizes(centers, np.linalg.norm(scales * (high - low), axis=1) / 2)
    texel_count = float(triangle_areas(points[vertices].reshape(-1, 3, 3)).sum()
                        * (scales.max(axis=1) / pixels).max() ** 2)
    if len(matrices) == 1 and texel_count > (GRADED_SIDE_MIN if is_still else 2 * SIDE_MAX) ** 2:
        return graded_atlas(job, patch, matrices[0], sightlines)
    return laid_out(job, patch, points, vertices, texel_count)
