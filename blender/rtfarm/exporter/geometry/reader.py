"""An evaluated mesh as arrays. Each is read once, and only if something wants it."""

from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ..basics import Array, read_array

# The property that holds an attribute's value, its width and its type.
ATTRIBUTE_LAYOUTS = {
    "FLOAT": ("value", 1, np.float32), "INT": ("value", 1, np.int32), "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_), "FLOAT2": ("vector", 2, np.float32), "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32), "BYTE_COLOR": ("color", 4, np.float32),
}

USUAL_POINT_RADIUS = 0.01


def balls_of(cloud: Any) -> Array:
    """For each point of a point cloud, the matrix that takes the unit ball to it."""
    places, radii = read_array(cloud.attributes["position"].data, "vector", 3), cloud.attributes.get("radius")
    matrices = np.tile(np.eye(4), (len(places), 1, 1))
    matrices[:, :3, :3] *= read_array(radii.data, "value", 1)[..., None] if radii else USUAL_POINT_RADIUS
    matrices[:, :3, 3] = places
    return np.asarray(matrices[matrices[:, 0, 0] > 0])


class MeshReader:
    """It is valid until Blender evaluates another time. A loop is a face's corner."""

    def __init__(self, mesh: Any) -> None:
        self.mesh = mesh
        self.uv_maps: dict[str, Array] = {}

    def stored(self, name: str) -> "Array | None":
        """Attributes are much faster to read than the properties that mirror them."""
        attribute = self.mesh.attributes.get(name)
        layout = attribute and ATTRIBUTE_LAYOUTS.get(attribute.data_type)
        return read_array(attribute.data, *layout) if layout else None

    @cached_property
    def points(self) -> Array:
        points = self.stored("position")
        return read_array(self.mesh.vertices, "co", 3) if points is None else points

    @cached_property
    def rest_points(self) -> Array:
        """Before armatures, shape keys and the like."""
        return read_array(self.mesh.vertices, "undeformed_co", 3)

    @cached_property
    def triangle_loops(self) -> Array:
        self.mesh.calc_loop_triangles()
        return read_array(self.mesh.loop_triangles, "loops", 3, np.int32)

    @cached_property
    def loop_vertices(self) -> Array:
        vertices = self.stored(".corner_vert")
        return (read_array(self.mesh.loops, "vertex_index", 1, np.int32) if vertices is None else vertices).ravel()

    @cached_property
    def loop_faces(self) -> Array:
        starts = read_array(self.mesh.polygons, "loop_start", 1, np.int32).ravel()
        order = np.argsort(starts, kind="stable")
        return np.repeat(order, np.diff(starts[order], append=len(self.mesh.loops)))

    @cached_property
    def triangle_slots(self) -> Array:
        slots = read_array(self.mesh.polygons, "material_index", 1, np.int32).ravel()
        return np.asarray(slots[self.loop_faces[self.triangle_loops[:, 0]]])

    def used_slots(self, slot_count: int) -> "list[int]":
        if slot_count < 2 or not len(self.triangle_loops):
            return [0] if len(self.triangle_loops) else []
        return list(np.flatnonzero(np.bincount(np.clip(self.triangle_slots, 0, slot_count - 1))).tolist())

    def loops_of(self, slot: int, slot_count: int) -> Array:
        """Three for each triangle."""
        chosen = slice(None) if slot_count < 2 else np.clip(self.triangle_slots, 0, slot_count - 1) == slot
        return np.asarray(self.triangle_loops[chosen]).ravel()

    @cached_property
    def normals(self) -> "Array | None":
        """Of each loop; None where every face is flat."""
        mesh = self.mesh
        if bpy.app.version >= (4, 1):
            return None if mesh.normals_domain == "FACE" else read_array(mesh.corner_normals, "vector", 3)
        if not mesh.has_custom_normals and not read_array(mesh.polygons, "use_smooth", 1, np.bool_).any():
            return None
        mesh.calc_normals_split()
        return read_array(mesh.loops, "normal", 3)

    @cached_property
    def generated(self) -> Array:
        """Of each vertex, from 0 to 1 over the texture space."""
        size = np.array(self.mesh.texspace_size, np.float32)
        offsets: Array = self.rest_points - np.array(self.mesh.texspace_location, np.float32)
        result: Array = offsets * (0.5 / np.where(size == 0, np.float32(1), size)) + 0.5
        return result

    @cached_property
    def main_uv_map(self) -> str:
        layers = self.mesh.uv_layers
        return str(next((layer.name for layer in layers if layer.active_render), ""))

    def uvs(self, name: str) -> Array:
        """Of each loop. A map that does not exist is 0, as in Cycles."""
        name = name or self.main_uv_map
        if name not in self.uv_maps:
            layer = self.mesh.uv_layers.get(name)
            is_legacy = layer and name not in self.mesh.attributes
            self.uv_maps[name] = read_array(layer.data, "uv", 2) if is_legacy else self.attribute(name)[:, :2]
        return self.uv_maps[name]

    def color_name(self, name: str) -> str:
        """An empty name stands for the colours that are marked for rendering."""
        colors = self.mesh.color_attributes
        return name or (colors[max(colors.render_color_index, 0)].name if len(colors) else "")

    def attribute(self, name: str) -> Array:
        """Four numbers for each loop, as the Attribute node gives them."""
        result = np.zeros((len(self.mesh.loops), 4), np.float32)
        values = self.stored(name)
        domain = "CORNER" if values is None else self.mesh.attributes[name].domain
        if values is None and name in self.mesh.uv_layers:
            values = self.uvs(name)
        if values is not None and domain != "EDGE":
            rows = values if domain == "CORNER" else values[self.loop_faces if domain == "FACE" else self.loop_vertices]
            result[:, 3] = 1
            result[:, :3 if rows.shape[1] == 1 else rows.shape[1]] = rows
        return result
