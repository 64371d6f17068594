"""Goes through what Blender renders, and passes quickly over what has not changed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ..basics import Array

# Curves, text and metaballs come again as meshes.
DRAWN_TYPES = frozenset({"MESH", "LIGHT", "CURVES", "POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL"})


@dataclass
class Changes:
    """Pointers to the originals of what Blender has evaluated again."""

    blocks: "set[int]" = field(default_factory=set)
    shapes: "set[int]" = field(default_factory=set)
    objects: "set[int]" = field(default_factory=set)
    is_structural: bool = False

    def note(self, depsgraph: Any) -> None:
        for update in depsgraph.updates:
            block = update.id.original
            self.blocks.add(block.as_pointer())
            self.is_structural |= isinstance(block, bpy.types.Collection)
            if isinstance(block, bpy.types.Object) and block.type != "CAMERA":
                self.objects.add(block.as_pointer())
                if update.is_updated_geometry:
                    self.shapes.add(block.as_pointer())


@dataclass
class Batch:
    """The copies of one mesh or lamp that one object shows. Its data is valid until Blender evaluates another time."""

    owner: Any  # the object in the scene
    source: Any  # the object that it instances, or itself
    kind: str
    data: Any
    materials: "list[Any]"
    is_instance: bool
    rows: "list[Any]" = field(default_factory=list)
    random_ids: "list[int]" = field(default_factory=list)

    def matrices(self) -> Array:
        return np.array([[*matrix[0], *matrix[1], *matrix[2], 0, 0, 0, 1] for matrix in self.rows]).reshape(-1, 4, 4)


def walk(depsgraph: Any, is_wanted: Callable[[int], bool]) -> "dict[int, list[Batch] | None]":
    """By the pointer of each object's original, in Blender's order; None for those that are not wanted."""
    owners: dict[int, list[Batch] | None] = {}
    batches: dict[tuple[int, int, int], Batch] = {}
    for instance in depsgraph.object_instances:
        item, parent = instance.object, instance.parent
        key = (parent or item).original.as_pointer()
        if key not in owners:
            owners[key] = [] if is_wanted(key) else None
        found = owners[key]
        if found is None or item.type not in DRAWN_TYPES or not instance.show_self:
            continue
        source, data = item.original, item.data
        batch_key = key, source.as_pointer(), data.as_pointer()
        if batch_key not in batches:
            materials = [slot.material for slot in item.material_slots]
            batches[batch_key] = Batch(parent or item, source.evaluated_get(depsgraph), item.type, data, materials,
                                       parent is not None)
            found.append(batches[batch_key])
        batch = batches[batch_key]
        batch.rows.append(instance.matrix_world.copy())
        batch.random_ids.append(instance.random_id)
    return owners
