"""Keeps what is slow to make, such as baked textures, from one export to the next."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy

from ..basics import digest

BYTES_MAX = 4 << 30
# Raise it when the same key would give other bytes.
REVISION = 1


def user_cache_folder() -> Path:
    usual = Path.home() / {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or usual) / "rtfarm" / "blender"


def cached(key: object, make: Callable[[], bytes]) -> bytes:
    """What make() returned for this key before, or else now. A cache that cannot be written only costs time."""
    path = user_cache_folder() / digest(REVISION, bpy.app.version, key)
    with contextlib.suppress(OSError):
        os.utime(path)
        return path.read_bytes()
    data = make()
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Renamed once it is whole, since other exports may be reading.
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(data)
            draft.flush()
            os.fsync(draft.fileno())
        os.replace(draft.name, path)
    return data


def trim() -> None:
    """Deletes the files that have gone longest without use, until the rest fit."""
    with contextlib.suppress(OSError):
        total = 0
        for path in sorted(user_cache_folder().iterdir(), key=lambda path: -path.stat().st_mtime):
            total += path.stat().st_size
            if total > BYTES_MAX:
                path.unlink()
