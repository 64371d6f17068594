"""The camera, and the render settings that rtfarm keeps with it."""

import math
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from ..basics import Array, ExportError, Json, unit
from ..job import Job

DEPTH_MAX, SAMPLES_MAX = 64, 1 << 20
FILTERS = {"BOX": "box", "GAUSSIAN": "gaussian", "BLACKMAN_HARRIS": "blackman-harris"}


@dataclass(frozen=True)
class Lens:
    world_from_camera: Array  # with no scale
    window: "tuple[float, ...]"  # left, right, bottom and top, at a distance of 1
    is_orthographic: bool

    @property
    def span(self) -> float:
        return max(self.window[1] - self.window[0], self.window[3] - self.window[2])


def picture_size(scene: Any) -> "tuple[int, int]":
    render = scene.render
    return (max(render.resolution_x * render.resolution_percentage // 100, 1),
            max(render.resolution_y * render.resolution_percentage // 100, 1))


def camera_at(job: Job, scene: Any, frame: int) -> Any:
    """The one that was asked for, or that of the last marker, or the scene's."""
    if job.request.camera is not None:
        cameras = {item.name: item for item in scene.objects if item.type == "CAMERA"}
        if job.request.camera not in cameras:
            raise ExportError(f"no camera is called '{job.request.camera}'; it has "
                              + (", ".join(f"'{name}'" for name in cameras) or "none"))
        return cameras[job.request.camera]
    markers = [marker for marker in scene.timeline_markers if marker.camera and not marker.camera.hide_render]
    passed = [marker for marker in markers if marker.frame <= frame]
    if markers:
        return (max(passed, key=attrgetter("frame")) if passed
                else min(markers, key=attrgetter("frame"))).camera
    if not scene.camera or scene.camera.type != "CAMERA":
        raise ExportError(f"scene '{scene.name}' has no active camera")
    return scene.camera


def rigid_matrix(item: Any) -> Array:
    matrix = np.array(item.matrix_world)
    matrix[:3, :3] = unit(matrix[:3, :3].T).T
    return matrix


def lens_of(item: Any, scene: Any) -> Lens:
    camera, render = item.data, scene.render
    width, height = np.multiply(picture_size(scene), (render.pixel_aspect_x, render.pixel_aspect_y))
    fitted = {"AUTO": max(width, height), "HORIZONTAL": width, "VERTICAL": height}[camera.sensor_fit]
    sensor = camera.sensor_height if camera.sensor_fit == "VERTICAL" else camera.sensor_width
    span = camera.ortho_scale if camera.type == "ORTHO" else sensor / camera.lens
    x, y = width / fitted / 2, height / fitted / 2
    window = (camera.shift_x - x, camera.shift_x + x, camera.shift_y - y, camera.shift_y + y)
    return Lens(rigid_matrix(item), tuple(float(edge * span) for edge in window), camera.type == "ORTHO")


def depth_of_field(job: Job, item: Any, lens: Lens) -> Json:
    camera, dof = item.data, item.data.dof
    if not dof.use_dof:
        return {}
    distance = dof.focus_distance
    if dof.focus_object:
        target, pose = dof.focus_object.matrix_world, dof.focus_object.pose
        bone = pose and pose.bones.get(dof.focus_subtarget)
        offset = np.array((target @ bone.matrix if bone else target).translation) - lens.world_from_camera[:3, 3]
        distance = abs(offset @ lens.world_from_camera[:3, 2])
    width = (1 if lens.is_orthographic else camera.lens / 1000) / max(dof.aperture_fstop, 1e-5)
    if dof.aperture_blades >= 3 or dof.aperture_ratio != 1:
        job.mismatches.add("the aperture is round", f"'{item.name}'")
    if dof.aperture_blades >= 3:
        wedge = 2 * math.pi / dof.aperture_blades
        width *= math.sqrt(math.sin(wedge) / wedge)
    return {"ApertureSize": width, "ApertureShape": "round", "FocusDistance": max(float(distance), 1e-5)}


def view_keys(job: Job, item: Any, scene: Any) -> Json:
    camera = item.data
    if camera.type not in ("PERSP", "ORTHO"):
        raise ExportError(f"camera '{item.name}' is panoramic or custom; rtfarm has perspective and orthographic ones")
    lens = lens_of(item, scene)
    right, up, back, position = lens.world_from_camera[:3].T
    projection: Json = {"Projection": "orthographic"} if lens.is_orthographic else {"NearDistance": 1}
    return {"_name": item.name, "Position": position.tolist(), "Gaze": (-back).tolist(), "Up": up.tolist(),
            "_handedness": "right" if np.cross(right, up) @ back > 0 else "left", "NearPlane": lens.window,
            "ClipNear": camera.clip_start, "ClipFar": camera.clip_end, **projection, **depth_of_field(job, item, lens)}


def sampling_keys(job: Job, scene: Any, layer: Any) -> Json:
    cycles = scene.cycles
    samples = layer.samples if layer.samples and cycles.use_layer_samples != "IGNORE" else cycles.samples
    bounces = {"MaxRecursionDepth": cycles.max_bounces, "DiffuseBounces": cycles.diffuse_bounces,
               "GlossyBounces": cycles.glossy_bounces, "TransmissionBounces": cycles.transmission_bounces,
               "MinRecursionDepth": min(cycles.min_light_bounces + 2, cycles.max_bounces)}
    return {key: min(count, DEPTH_MAX) for key, count in bounces.items()} | {
        "Renderer": "PathTracing", "NumSamples": min(samples, SAMPLES_MAX),
        "RendererParams": "ImportanceSampling NextEventEstimation MIS_BALANCE RussianRoulette",
        "NoiseTarget": cycles.adaptive_threshold if cycles.use_adaptive_sampling else 0,
        "Seed": cycles.seed + (job.frame if cycles.use_animated_seed else 0),
        "DirectClamp": cycles.sample_clamp_direct, "IndirectClamp": cycles.sample_clamp_indirect,
        "BlurGlossy": cycles.blur_glossy, "PixelFilter": FILTERS[cycles.pixel_filter_type],
        "FilterWidth": 1 if cycles.pixel_filter_type == "BOX" else cycles.filter_width}


def picture_keys(job: Job, scene: Any) -> Json:
    render, (width, height) = scene.render, picture_size(scene)
    keys: Json = {"ImageResolution": [width, height], "Transparent": render.film_transparent}
    if render.use_border:
        left, right = int(render.border_min_x * width), int(render.border_max_x * width)
        bottom, top = int(render.border_min_y * height), int(render.border_max_y * height)
        keys["Region"] = [left, height - top, right - left, top - bottom] if left < right and bottom < top else None
        if not render.use_crop_to_border:
            job.mismatches.add("the picture is cropped to the render region")
    return keys
