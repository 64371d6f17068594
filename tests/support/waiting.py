"""Waiting on conditions instead of sleeping."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Only a failing test waits this long, so it can be generous to sanitizers and busy machines.
PATIENCE_S = 120.0


def wait_until(probe: Callable[[], T | None], what: str, timeout_s: float = PATIENCE_S) -> T:
    """Returns the probe's first true value, or fails with what was awaited."""
    deadline = time.monotonic() + timeout_s
    pause_s = 0.005
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout_s:g} s in vain for {what}")
        time.sleep(pause_s)
        pause_s = min(pause_s * 1.5, 0.1)
    return value
