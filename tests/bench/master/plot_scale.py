#!/usr/bin/python3
"""Draws the table that bench_scale prints: bench_scale SCENE WORKERS... | plot_scale.py OUT.svg"""

import csv
import math
import sys
from html import escape
from pathlib import Path

COLOURS = ("#1f6fb2", "#d1660f", "#2b8a3e", "#9c36b5")
PLOT_WIDTH, PLOT_HEIGHT, LEFT, TOP = 480, 240, 55, 20
WORKER_COUNTS = (100, 300, 1000, 3000, 10000)

Row = dict[str, str]


def x_of(workers: float) -> float:
    return LEFT + PLOT_WIDTH * math.log(workers / WORKER_COUNTS[0], WORKER_COUNTS[-1] / WORKER_COUNTS[0])


def y_of(efficiency: float) -> float:
    return TOP + PLOT_HEIGHT * (1 - efficiency)


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#333") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def rule(efficiency: float, style: str) -> str:
    return f'<path d="M{LEFT} {y_of(efficiency):.0f}h{PLOT_WIDTH}" {style}/>'


def label(row: Row) -> str:
    frames = "One frame" if row["frames"] == "1" else f"{int(row['frames']):,} frames"
    return f"{frames} of {int(row['frame_minutes']):,} core-minutes, {float(row['scene_mb']):,g} MB scene"


def chart(rows: list[Row]) -> list[str]:
    parts = [text(LEFT + PLOT_WIDTH / 2, y_of(0) + 36, "simulated workers"),
             rule(0.9, 'stroke="#888" stroke-dasharray="4"'), text(LEFT - 8, y_of(0.9) + 4, "90%", "end")]
    for percent in range(0, 101, 25):
        parts += [rule(percent / 100, 'stroke="#ddd"'), text(LEFT - 8, y_of(percent / 100) + 4, f"{percent}%", "end")]
    parts += [text(x_of(count), y_of(0) + 18, f"{count:,}") for count in WORKER_COUNTS]
    for number, (shot, colour) in enumerate(zip(dict.fromkeys(map(label, rows)), COLOURS)):
        own = sorted((int(row["workers"]), float(row["efficiency"])) for row in rows if label(row) == shot)
        points = " ".join(f"{x_of(count):.1f},{y_of(efficiency):.1f}" for count, efficiency in own)
        parts += [f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  text(LEFT + 4, y_of(0.25) + 13 + 14 * number, shot, "start", colour)]
    return parts


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + PLOT_WIDTH + 30}" '
             f'height="{TOP + PLOT_HEIGHT + 48}" font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="#fff"/>', *chart(list(csv.DictReader(sys.stdin, delimiter="\t")))]
    Path(sys.argv[1]).write_text("\n".join([*lines, "</svg>\n"]))


if __name__ == "__main__":
    main()
