"""The Random output of the Object Info node, as Cycles computes it."""

import numpy as np

from ..basics import Array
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
    ids = random_ids if batch.is_instance else [hash_of_name(batch.source.name)]
    values: Array = (np.array(ids, np.int64) & MASK) / MASK
    return values if len(values) <= VALUES_MAX else np.asarray((np.floor(values * VALUES_MAX) + 0.5) / VALUES_MAX)
