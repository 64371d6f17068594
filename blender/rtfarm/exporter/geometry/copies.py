"""The places at which one mesh or lamp is drawn."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from ..basics import Array, unit

# An object, the one that it instances, and which copy that is.
CopyKey = tuple[int, int, int]


def has_volume(matrices: Array) -> Array:
    return np.asarray(np.abs(np.linalg.det(matrices)) > 1e-24)


def thickened(matrices: Array) -> Array:
    """A floor may be scaled to no height, and is still drawn. Its lost axis becomes a thin one along its normal."""
    result = matrices.copy()
    for axis in range(3):
        is_lost = ~matrices[:, :3, axis].any(axis=1)
        if is_lost.any():
            normals = np.cross(matrices[is_lost, :3, (axis + 1) % 3], matrices[is_lost, :3, (axis + 2) % 3])
            result[is_lost, :3, axis] = unit(normals) * 1e-5
    return result


@dataclass
class Copies:
    keys: "list[CopyKey]"
    matrices: Array

    def only(self, chosen: Array) -> "Copies":
        return Copies(list(compress(self.keys, chosen)), self.matrices[chosen])

    def drawable(self) -> "Copies":
        """Scaling to nothing is a usual way to hide a thing."""
        if has_volume(self.matrices).all():
            return self
        matrices = thickened(self.matrices)
        return Copies(self.keys, matrices).only(has_volume(matrices))
