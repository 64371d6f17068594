"""Motion blur. A frame holds a clip of its own, one second long, which is the time that its shutter is open."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from mathutils import Matrix

from .basics import Array, Json, digest, pointer_of
from .geometry.copies import CopyKey
from .geometry.reader import MeshReader
from .geometry.walk import Changes, walk
from .output.document import Piece
from .output.store import Store


@dataclass
class Moment:
    """Where things are as the shutter opens or closes. What is absent has not moved."""

    time: float
    matrices: "dict[CopyKey, Array]" = field(default_factory=dict)
    points: "dict[CopyKey, Array]" = field(default_factory=dict)
    camera: "Array | None" = None

    def record(self, depsgraph: Any, owners: "set[int]", changes: Changes) -> None:
        for key, batches in walk(depsgraph, owners.__contains__).items():
            for batch in batches or ():
                source, options = pointer_of(batch.source), batch.owner.original.cycles
                if not options.use_motion_blur:
                    continue
                keys = [(key, source, random_id) for random_id in batch.random_ids]
                self.matrices.update(zip(keys, batch.matrices()))
                if batch.kind == "MESH" and options.use_deform_motion and {key, source} & changes.shapes:
                    self.points.update(dict.fromkeys(keys, MeshReader(batch.data).points))


@dataclass
class Shutter:
    """The frame itself lies at `time` among the moments."""

    time: float
    moments: "list[Moment]"

    def path(self, matrix: Array, others: "list[Array | None]") -> "list[tuple[float, Array]] | None":
        """The matrix over time, if it changes."""
        if all(other is None or np.array_equal(other, matrix) for other in others):
            return None
        keys = {moment.time: matrix if other is None else other for moment, other in zip(self.moments, others)}
        return sorted((keys | {self.time: matrix}).items(), key=lambda key: key[0])

    def path_of(self, key: CopyKey, matrix: Array) -> "list[tuple[float, Array]] | None":
        return self.path(matrix, [moment.matrices.get(key) for moment in self.moments])

    def add_node(self, piece: Piece, path: "list[tuple[float, Array]]", is_rigid: bool) -> "tuple[str, Array]":
        """Returns the node that follows the path, and its matrix at the frame's own time."""
        poses = [Matrix(matrix.tolist()).decompose() for _, matrix in path]
        tracks = {"Translation": [list(place) for place, _, _ in poses],
                  "Rotation": [[turn.x, turn.y, turn.z, turn.w] for _, turn, _ in poses],
                  "Scale": [[1, 1, 1] if is_rigid else list(scale) for _, _, scale in poses]}
        times = [time for time, _ in path]
        own = times.index(self.time)
        node = piece.define("Node", {name: values[own] for name, values in tracks.items()} | {"_name": digest(tracks)})
        for name, values in tracks.items():
            piece.add("Track", {"Node": node, "Property": name, "Times": times, "Values": np.ravel(values).tolist()})
        return node, np.array(Matrix.LocRotScale(poses[own][0], poses[own][1], tracks["Scale"][own]))

    def add_morphs(self, piece: Piece, store: Store, key: CopyKey, points: Array, vertices: Array) -> Json:
        """Returns the mesh's keys, which are none if it does not bend or its vertices come and go."""
        targets = [(moment.time, moment.points.get(key, points)) for moment in self.moments]
        if any(other.shape != points.shape for _, other in targets) or all(
                np.array_equal(other, points) for _, other in targets):
            return {}
        weights = piece.define("MorphWeights", {"Weights": [0] * len(targets)})
        times = sorted({self.time, *(time for time, _ in targets)})
        for index, (own, _) in enumerate(targets):
            piece.add("Track", {"MorphWeights": weights, "Weight": index, "Times": times,
                                "Values": [int(time == own) for time in times]})
        morphs = [{"Weight": index, "Changes": store.add_numbers((other - points)[vertices])}
                  for index, (_, other) in enumerate(targets)]
        return {"Morphs": piece.define("Morphs", {"Morph": morphs}), "MorphWeights": weights}
