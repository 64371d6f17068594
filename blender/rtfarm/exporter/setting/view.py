"""The view transform, its look and its curves, as a LUT that Blender fills in."""

import os
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..basics import Array, Json, digest
from ..job import Job
from ..output.cache import cached
from ..output.pixels import load_pixels
from ..output.store import file_identity
from ..shading.survey import settings_of

# The shaper is logarithmic from TOE up to WHITEST, and close to linear below. It has an entry at each multiple of TOE,
# and takes 1, where the Standard view clips, to a point of the grid.
WHITEST, SHAPER_SIZE, GRID_SIZE, GRID_WHITE = 128, 32769, 49, 30
TOE = WHITEST / (SHAPER_SIZE - 1)


def shaper() -> "tuple[Array, Array]":
    inputs = np.arange(SHAPER_SIZE) * TOE
    stops = np.log2(1 + np.array([0, 1, WHITEST]) / TOE)
    return inputs, np.interp(np.log2(1 + inputs / TOE), stops, [0, GRID_WHITE / (GRID_SIZE - 1), 1])


def displayed(scene: Any, colors: Array) -> Array:
    """What Blender would write to a PNG for these rows of colours."""
    image = bpy.data.images.new("rtfarm", colors.shape[1], colors.shape[0], float_buffer=True)
    image.pixels.foreach_set(np.insert(colors, 3, 1, axis=2).astype(np.float32).ravel())
    settings = scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "IMAGE"
    settings.file_format, settings.color_mode, settings.color_depth = "PNG", "RGB", "16"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "view.png"
        image.save_render(str(path), scene=scene)
        bpy.data.images.remove(image)
        return load_pixels(path)[..., :3]


def make_cube(scene: Any, exposure: float) -> bytes:
    inputs, outputs = shaper()
    axis = np.interp(np.linspace(0, 1, GRID_SIZE), outputs, inputs)
    grid = np.stack(np.meshgrid(axis, axis, axis, indexing="ij")[::-1], axis=-1).reshape(GRID_SIZE ** 2, GRID_SIZE, 3)
    # A scene of our own, since the picture's format has to be set.
    twin = scene.original.copy()
    twin.animation_data_clear()
    view = view_of(twin)
    view.exposure, view.gamma, twin.render.dither_intensity = exposure, view_of(scene).gamma, 0
    numbers = np.concatenate([np.repeat(outputs, 3), displayed(twin, grid).ravel()])
    bpy.data.scenes.remove(twin)
    return (f"LUT_1D_SIZE {SHAPER_SIZE}\nLUT_1D_INPUT_RANGE 0 {WHITEST}\nLUT_3D_SIZE {GRID_SIZE}\n"
            "LUT_3D_INPUT_RANGE 0 1\n" + "%.5f %.5f %.5f\n" * (len(numbers) // 3) % tuple(numbers.tolist())).encode()


def managed_by(scene: Any) -> Any:
    settings = scene.render.image_settings
    return settings if settings.color_management == "OVERRIDE" else scene


def view_of(scene: Any) -> Any:
    return managed_by(scene).view_settings


class Views:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.files: dict[str, str] = {}

    def tonemap(self, scene: Any) -> Json:
        view, display = view_of(scene), managed_by(scene).display_settings.display_device
        space = getattr(getattr(bpy.data, "colorspace", None), "working_space", "Linear Rec.709")
        if space != "Linear Rec.709":
            self.job.mismatches.add(f"images are not converted to the working space {space}")
        # Curves come before the exposure. Without them it stays outside the LUT, so that keys on it cost nothing.
        inside = view.exposure if view.use_curve_mapping else 0
        exposure = {"Exposure": view.exposure - inside + float(np.log2(max(scene.cycles.film_exposure, 1e-6)))}
        config = os.environ.get("OCIO")
        if (view.view_transform, view.look, view.gamma, display, space) == (
                "Standard", "None", 1, "sRGB", "Linear Rec.709") and not (
                view.use_curve_mapping or getattr(view, "use_white_balance", False) or config):
            return {"TMO": "Linear", "Gamma": "sRGB"} | exposure
        key = digest(settings_of(view, ("exposure",)), inside, display, space, config and file_identity(config))
        if key not in self.files:
            self.files[key] = self.job.store.add(cached(("view", key), lambda: make_cube(scene, inside)), ".cube")
        return {"TMO": "LUT", "File": self.files[key]} | exposure
