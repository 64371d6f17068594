#!/usr/bin/python3
"""Draws the table that bench_scale prints: bench_scale SCENE... | plot_scale.py OUT.svg"""

import csv
import math
import sys
from html import escape
from pathlib import Path

COLOURS = ("#1f6fb2", "#d1660f", "#2b8a3e", "#9c36b5")
PANEL_WIDTH, PLOT_WIDTH, PLOT_HEIGHT, LEFT, TOP = 400, 310, 220, 55, 40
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


def panel(title: str, rows: list[Row]) -> list[str]:
    middle = LEFT + PLOT_WIDTH / 2
    parts = [text(middle, TOP - 16, title), text(middle, y_of(0) + 36, "simulated workers"),
             rule(0.95, 'stroke="#888" stroke-dasharray="4"'),
             text(LEFT + PLOT_WIDTH + 4, y_of(0.95) + 4, "95%", "start")]
    for percent in range(0, 101, 25):
        parts += [rule(percent / 100, 'stroke="#ddd"'), text(LEFT - 8, y_of(percent / 100) + 4, f"{percent}%", "end")]
    parts += [text(x_of(count), y_of(0) + 18, f"{count:,}") for count in WORKER_COUNTS]
    scenes = list(dict.fromkeys(row["scene"] for row in rows))
    for number, (scene, colour) in enumerate(zip(scenes, COLOURS)):
        own = [row for row in rows if row["scene"] == scene]
        points = " ".join(f"{x_of(int(row['workers'])):.1f},{y_of(float(row['efficiency'])):.1f}" for row in own)
        label = f"{Path(scene).stem}, {own[0]['scene_mb']} MB"
        parts += [f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  text(LEFT + 4, y_of(0) - 8 - 15 * number, label, "start", colour)]
    return parts


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rows = list(csv.DictReader(sys.stdin, delimiter="\t"))
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * PANEL_WIDTH + 10}" '
             f'height="{TOP + PLOT_HEIGHT + 48}" font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="#fff"/>']
    for number, title in enumerate(("Efficiency on one frame", "Efficiency on a 360-frame animation")):
        lines += [f'<g transform="translate({number * PANEL_WIDTH})">',
                  *panel(title, [row for row in rows if (row["frames"] != "1") == number]), "</g>"]
    Path(sys.argv[1]).write_text("\n".join([*lines, "</svg>\n"]))


if __name__ == "__main__":
    main()
