"""How closely the cameras look at each place over the scene's frame range.

It does not depend on which frames are exported, so one bake serves them all and a frame is the same in any range.
"""

from functools import cached_property
from typing import Any

import numpy as np

from ..baking.oven import Oven
from ..basics import Array, transform_points
from ..job import Job
from .camera import Lens, camera_at, lens_of, picture_size

FRAMES_SAMPLED = 16
PICTURE_SIDE_MIN = 256
# What lies outside the frame shows only in reflections.
UNSEEN_COARSENESS = 4
FRAME_MARGIN = 1.2
NEAREST = 0.02


class Sightlines:
    def __init__(self, job: Job, scene: Any) -> None:
        self.job, self.scene = job, scene
        side = job.request.picture_side or max(picture_size(scene)) * (job.request.picture_scale or 1)
        self.side = max(side, PICTURE_SIDE_MIN)

    @cached_property
    def lenses(self) -> "list[Lens]":
        scene, found = self.scene, {}
        spread = np.linspace(scene.frame_start, scene.frame_end, FRAMES_SAMPLED).round().astype(int).tolist()
        frames = sorted({*spread, *(marker.frame for marker in scene.timeline_markers if marker.camera)})
        cameras = [camera_at(self.job, scene, frame) for frame in frames]
        # A scene that holds only the cameras is quick to evaluate.
        with Oven(self.job) as oven:
            for camera in set(cameras):
                oven.scene.collection.objects.link(camera)
            for frame, camera in zip(frames, cameras):
                oven.scene.frame_set(frame)
                lens = lens_of(camera.evaluated_get(oven.scene.view_layers[0].depsgraph), scene)
                found[lens.world_from_camera.tobytes(), lens.window] = lens
        return list(found.values())

    def pixel_angle(self) -> float:
        """Of the longest lens. An orthographic camera sees one direction alone."""
        return min((lens.span / self.side for lens in self.lenses if not lens.is_orthographic), default=1.0)

    def distances(self, points: Array) -> Array:
        nearest = np.full(points.shape[:-1], np.inf)
        for lens in self.lenses:
            local = transform_points(np.linalg.inv(lens.world_from_camera), points)
            own = (np.linalg.norm(local[..., :2], axis=-1) + lens.span if lens.is_orthographic
                   else np.linalg.norm(local, axis=-1))
            nearest = np.minimum(nearest, own)
        return np.asarray(np.maximum(nearest, NEAREST))

    def pixel_sizes(self, centers: Array, radii: Array) -> Array:
        """The least width of a pixel on each of these balls."""
        least = np.full(len(centers), np.inf)
        for lens in self.lenses:
            local = transform_points(np.linalg.inv(lens.world_from_camera), centers)
            left, right, bottom, top = lens.window
            reach = 1 if lens.is_orthographic else (radii - local[:, 2])[:, None]
            halves = np.array([max(-left, right), max(-bottom, top)]) * FRAME_MARGIN
            is_seen = (np.abs(local[:, :2]) - radii[:, None] < reach * halves).all(axis=1) & (local[:, 2] < radii)
            if lens.is_orthographic:
                distances = np.maximum(np.linalg.norm(local[:, :2], axis=1) - radii, lens.span) / lens.span
            else:
                distances = np.maximum(np.linalg.norm(local, axis=1) - radii / 2, np.maximum(radii / 8, NEAREST))
            least = np.minimum(least, distances * lens.span / self.side * np.where(is_seen, 1, UNSEEN_COARSENESS))
        return least
