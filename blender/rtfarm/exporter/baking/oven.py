"""Scenes of our own, in which Cycles bakes one object or photographs the world. Each is deleted after use."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..basics import Array, ExportError
from ..geometry.patch import Patch
from ..job import Job
from ..output.pixels import load_pixels, pixels_of

ATLAS_UV_MAP = "rtfarm_atlas"
SAMPLES = 4
MARGIN_TEXELS = 8
SUN_CONTRAST, SUN_REACH_PIXELS, SUN_SAMPLES = 100, 12, 1024


class Oven:
    def __init__(self, job: Job) -> None:
        self.made: list[Any] = []
        scene = self.scene = self.own(bpy.data.scenes.new("rtfarm"))
        scene.render.engine = "CYCLES"
        scene.render.fps, scene.render.fps_base = bpy.context.scene.render.fps, bpy.context.scene.render.fps_base
        scene.frame_current, scene.frame_subframe = job.frame, job.subframe
        cycles = scene.cycles
        cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = SAMPLES, False, False
        cycles.pixel_filter_type, cycles.sample_clamp_indirect = "BOX", 0

    def __enter__(self) -> "Oven":
        return self

    def __exit__(self, *_: object) -> None:
        bpy.data.batch_remove(self.made)

    def own(self, block: Any) -> Any:
        self.made.append(block)
        return block

    def add_object(self, data: Any) -> Any:
        item = self.own(bpy.data.objects.new("rtfarm", data))
        self.scene.collection.objects.link(item)
        return item

    def add_mesh(self, points: Array, vertices: Array) -> Any:
        """Returns its object."""
        mesh = self.own(bpy.data.meshes.new("rtfarm"))
        mesh.vertices.add(len(points))
        mesh.vertices.foreach_set("co", points.astype(np.float32).ravel())
        mesh.loops.add(len(vertices))
        mesh.loops.foreach_set("vertex_index", vertices.astype(np.int32))
        mesh.polygons.add(len(vertices) // 3)
        mesh.polygons.foreach_set("loop_start", np.arange(0, len(vertices), 3, dtype=np.int32))
        if bpy.app.version < (3, 6):
            mesh.polygons.foreach_set("loop_total", np.full(len(vertices) // 3, 3, np.int32))
        mesh.update(calc_edges=True)
        return self.add_object(mesh)

    def add_patch(self, patch: Patch, main_uv_map: str) -> Any:
        """Values called "uv:NAME" become UV maps, and those called "attribute:NAME" attributes."""
        item = self.add_mesh(patch.points, patch.vertices)
        mesh = item.data
        for key, rows in patch.values.items():
            kind, _, name = key.partition(":")
            if kind == "uv":
                mesh.uv_layers.new(name=name).data.foreach_set("uv", rows.astype(np.float32).ravel())
                mesh.uv_layers[name].active_render |= name == main_uv_map
            elif kind == "attribute" and f"uv:{name}" not in patch.values:
                mesh.attributes.new(name, "FLOAT_COLOR", "CORNER").data.foreach_set("color", rows.ravel())
        mesh.uv_layers.active = mesh.uv_layers[ATLAS_UV_MAP]
        mesh.polygons.foreach_set("use_smooth", np.full(len(mesh.polygons), "normal" in patch.values))
        if "normal" in patch.values and patch.values["normal"].any():
            if bpy.app.version < (4, 1):
                mesh.use_auto_smooth = True
            mesh.normals_split_custom_set(patch.values["normal"].tolist())
        return item

    @contextlib.contextmanager
    def working_on(self, item: Any) -> Iterator[None]:
        layer = self.scene.view_layers[0]
        layer.update()
        layer.objects.active = item
        item.select_set(True, view_layer=layer)
        with bpy.context.temp_override(scene=self.scene, view_layer=layer, object=item, active_object=item,
                                       edit_object=item, selected_objects=[item], selected_editable_objects=[item]):
            yield

    def bake(self, item: Any, material: Any, kind: str, size: "tuple[int, int]") -> Array:
        """The material is ours to change. Returns RGB rows."""
        image = self.own(bpy.data.images.new("rtfarm", *size, alpha=True, float_buffer=True, is_data=True))
        nodes = material.node_tree.nodes
        nodes.active = target = nodes.new("ShaderNodeTexImage")
        target.image, target.select = image, True
        item.data.materials.append(material)
        with self.working_on(item):
            if bpy.ops.object.bake(type=kind, margin=MARGIN_TEXELS, margin_type="EXTEND", use_clear=True,
                                   uv_layer=ATLAS_UV_MAP) != {"FINISHED"}:
                raise ExportError("Cycles could not bake a texture")
        pixels = pixels_of(image)
        # A triangle too small to cover a texel may look up one that nothing has reached.
        is_reached = pixels[..., 3] > 0
        if is_reached.any():
            pixels[~is_reached] = pixels[is_reached].mean(axis=0)
        return np.nan_to_num(pixels[..., :3])

    def photograph(self, world: Any, width: int) -> Array:
        """All directions, laid out as an Environment Texture has them."""
        scene, camera = self.scene, self.own(bpy.data.cameras.new("rtfarm"))
        camera.type = "PANO"
        (camera if hasattr(camera, "panorama_type") else camera.cycles).panorama_type = "EQUIRECTANGULAR"
        scene.camera, scene.world = self.add_object(camera), world
        scene.camera.rotation_euler = (np.pi / 2, 0, -np.pi / 2)
        render = scene.render
        render.resolution_x, render.resolution_y, render.resolution_percentage = width, width // 2, 100
        render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
        render.image_settings.exr_codec = "NONE"
        pixels = self.render()
        brightness = pixels.sum(axis=2)
        if brightness.max() > SUN_CONTRAST * brightness.mean():
            self.refine(pixels, *np.unravel_index(brightness.argmax(), brightness.shape))
        return pixels

    def refine(self, pixels: Array, row: Any, column: Any) -> None:
        """A sun covers a few pixels and gives most of the light, so its edge needs many samples."""
        render, (height, width, _) = self.scene.render, pixels.shape
        render.use_border, self.scene.cycles.samples = True, SUN_SAMPLES
        render.border_min_y, render.border_max_y = (row - SUN_REACH_PIXELS) / height, (row + SUN_REACH_PIXELS) / height
        render.border_min_x = (column - SUN_REACH_PIXELS) / width
        render.border_max_x = (column + SUN_REACH_PIXELS) / width
        finer = self.render()
        np.copyto(pixels, finer, where=finer.any(axis=2, keepdims=True))

    def render(self) -> Array:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "world.exr"
            self.scene.render.filepath = str(path)
            with bpy.context.temp_override(scene=self.scene, view_layer=self.scene.view_layers[0]):
                bpy.ops.render.render(write_still=True, scene=self.scene.name)
            return load_pixels(path)[..., :3]
