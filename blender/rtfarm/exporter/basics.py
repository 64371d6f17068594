"""Types and small tools that the whole exporter shares."""

import hashlib
from typing import Any

import bpy
import numpy as np

Array = np.ndarray[Any, Any]
Json = dict[str, Any]
# Blender 4.0 rescaled area lamps and replaced the Principled BSDF.
IS_BEFORE_4 = bpy.app.version < (4, 0)


class ExportError(Exception):
    """Its message is for the user."""


def digest(*parts: object) -> str:
    """Names bytes and arrays by their content, and anything else by its repr."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(repr(part.shape).encode())
            hasher.update(part.tobytes())
        else:
            hasher.update(part if isinstance(part, bytes) else repr(part).encode())
    return hasher.hexdigest()[:24]


def read_array(collection: Any, name: str, width: int, dtype: Any = np.float32) -> Array:
    """One property of every item in a Blender collection, as rows."""
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(name, values)
    return values.reshape(-1, width)


def unit(vectors: Array) -> Array:
    """Along the last axis. Zero stays zero."""
    result: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
    return result


def transform_points(matrix: Array, points: Array) -> Array:
    result: Array = points @ matrix[:3, :3].T + matrix[:3, 3]
    return result


def node_tree_of(owner: Any) -> Any:
    """Of a material, lamp or world; None if it uses no nodes. From Blender 5.0 on they cannot be switched off."""
    return owner.node_tree if bpy.app.version >= (5, 0) or owner.use_nodes else None


def pointer_of(block: Any) -> int:
    """The same for a data-block and for its evaluated copies."""
    return int(block.original.as_pointer()) if block else 0


def say(text: str) -> None:
    """Reports progress to whoever started this Blender."""
    print(f"\nrtfarm: {text}", flush=True)
