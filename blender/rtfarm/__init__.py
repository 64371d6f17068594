"""Renders Blender's scene on an rtfarm render farm."""

from .addon.panel import register, unregister

__all__ = ["register", "unregister"]

# Read before Blender 4.2; later versions read blender_manifest.toml.
bl_info = {
    "name": "rtfarm",
    "description": "Render on an rtfarm render farm",
    "version": (2, 0, 0),
    "blender": (3, 4, 0),
    "location": "Properties > Render > rtfarm",
    "category": "Render",
}
