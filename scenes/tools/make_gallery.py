#!/usr/bin/python3
"""Renders the examples into docs/images/gallery.jpg. Run it in a checkout that has been built."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
WIDTH, HEIGHT, GAP = 256, 160, 4
ROWS = [["quickstart", "shapes", "instances", "materials", "glossy"],
        ["lights", "area-light", "depth-of-field", "motion-blur", "motion-warp"],
        ["image-textures", "normal-maps", "procedural-textures", "background", "fresnel"],
        ["path-tracing", "environment", "many-lights", "ggx", "models"]]


def render(name: str, folder: Path) -> Image.Image:
    subprocess.run([ROOT / "build/bin/rtctl", "render", ROOT / "scenes" / f"{name}.json", "-o", folder,
                    "--resolution", f"{WIDTH}x{HEIGHT}", "--samples", "256" if name in ROWS[-1] else "64"], check=True)
    return Image.open(folder / f"{name}.png")


def main() -> None:
    sheet = Image.new("RGB", (len(ROWS[0]) * (WIDTH + GAP) - GAP, len(ROWS) * (HEIGHT + GAP) - GAP), "white")
    with tempfile.TemporaryDirectory() as folder:
        for row, names in enumerate(ROWS):
            for column, name in enumerate(names):
                sheet.paste(render(name, Path(folder)), (column * (WIDTH + GAP), row * (HEIGHT + GAP)))
    sheet.save(ROOT / "docs/images/gallery.jpg", quality=92, subsampling=0)


if __name__ == "__main__":
    main()
