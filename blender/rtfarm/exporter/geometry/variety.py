"""Sorts the copies of a mesh into those that look alike, for materials that ask which object they are on."""

from dataclasses import replace

import numpy as np

from ..baking.textures import ObjectFacts
from ..basics import Array
from ..job import Job
from .copies import Copies
from .walk import Batch

MASK = 0xFFFFFFFF
# More copies than this share that many values, since each value needs a material.
VALUES_MAX = 32


def hash_of_name(name: str) -> int:
    """The last step of Bob Jenkins' lookup3, over a simple hash of the bytes."""
    number = 0
    for byte in np.frombuffer(name.encode(), np.int8).tolist():
        number = (number * 37 + byte) & MASK
    start = 0xDEADBEEF + (2 << 2) + 13
    a, b, c = (start + number) & MASK, start, start
    for turn in (14, 11, 25, 16, 4, 14, 24):
        c = ((c ^ b) - (b << turn & MASK | b >> 32 - turn)) & MASK
        a, b, c = b, c, a
    return b


def randoms_of(batch: Batch, random_ids: "list[int]") -> Array:
    """The Random output of the Object Info node, as Cycles computes it."""
    ids = random_ids if batch.is_instance else [hash_of_name(batch.source.name)]
    values: Array = (np.array(ids, np.int64) & MASK) / MASK
    return values if len(values) <= VALUES_MAX else np.asarray((np.floor(values * VALUES_MAX) + 0.5) / VALUES_MAX)


def groups_of(job: Job, batch: Batch, copies: Copies, reads: "set[str]") -> "list[tuple[ObjectFacts, Copies]]":
    count, facts = len(copies.keys), ObjectFacts()
    if not count or reads.isdisjoint(("object", "random", "location", "place")):
        return [(facts, copies)] if count else []
    if "object" in reads:
        facts = replace(facts, color=tuple(batch.source.color), index=batch.source.pass_index)
    randoms = randoms_of(batch, [key[2] for key in copies.keys]) if "random" in reads else np.zeros(count)
    is_by_place = not reads.isdisjoint(("location", "place"))
    if is_by_place and count > VALUES_MAX:
        job.mismatches.add("so many instances all get the texture of one's place", f"'{batch.source.name}'")
    kinds, groups = np.arange(count) if is_by_place and count <= VALUES_MAX else randoms, []
    for kind in np.unique(kinds):
        group = copies.only(kinds == kind)
        location = tuple(group.matrices[0, :3, 3].tolist()) if "location" in reads else facts.location
        groups.append((replace(facts, random=float(randoms[kinds == kind][0]), location=location), group))
    return groups
