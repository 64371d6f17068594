#!/usr/bin/python3
"""Hashes of the example scenes' pixels, for one revision of the renderer. Run this file to record them.

It adds the hashes of new scenes. It changes one only after RT_RENDERER_REVISION has been raised.
"""

import hashlib
import json
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import effects, programs  # noqa: E402
from support.pixels import pixels_of  # noqa: E402

HASHES = Path(__file__).with_name("hashes.json")
REVISION = int(re.findall(r"RT_RENDERER_REVISION = (\d+)", (programs.ROOT / "common/scene/revision.h").read_text())[0])
EXAMPLES = sorted(path for pattern in ("*.json", "*.xml", "*.scn", "assets/*.glb", "assets/*.ply")
                  for path in (programs.ROOT / "scenes").glob(pattern))
MADE = {"whitted.json": effects.write_whitted, "paths.json": effects.write_path_traced,
        "caustics.json": effects.write_caustics}
NAMES = [path.name for path in EXAMPLES] + list(MADE)


def frame_flags(name: str) -> list[str]:
    """One frame is large enough for scouts and a noise target to act, and only a strip of it is traced."""
    if name == "caustics.json":
        return ["--samples", "96", "--noise", "0.1", "--region", "40,44,48,2"]
    return ["--resolution", "48x32", "--samples", "4"]


def hash_of(name: str, folder: Path, *options: object) -> str:
    """Over the floats, and the bytes that tone mapping makes of them."""
    scene = MADE[name](folder / "scene") if name in MADE else next(path for path in EXAMPLES if path.name == name)
    digest = hashlib.sha256()
    for extension in ("pfm", "png"):
        programs.run("rtctl", "render", scene, *frame_flags(name), "--format", extension, "-o", folder / extension,
                     *options)
        for image, content in sorted(programs.read_images(folder / extension).items()):
            if image.endswith(extension):
                digest.update(pixels_of(image, content).tobytes())
    return digest.hexdigest()[:24]


def main() -> None:
    hashes = {}
    for name in NAMES:
        with tempfile.TemporaryDirectory() as folder:
            hashes[name] = hash_of(name, Path(folder))
    known = json.loads(HASHES.read_text()) if HASHES.exists() else {"revision": 0}
    if known["revision"] == REVISION:
        changed = [name for name in hashes if known["hashes"].get(name, hashes[name]) != hashes[name]]
        if changed:
            sys.exit(f"pixels changed in {', '.join(changed)}: raise the number in common/scene/revision.h")
    HASHES.write_text(json.dumps({"revision": REVISION, "hashes": hashes}, indent=1) + "\n")


if __name__ == "__main__":
    main()
