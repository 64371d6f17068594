"""Includes and calls run one way through the master, as master/master.h says."""

import graphlib
import re
import subprocess
from pathlib import Path

import pytest

from support.programs import BUILD, ROOT

LAYERS = ["scheduler", "sharing", "store", "core", "jobs", "frames", "finish", "peers", "api", "clients", "uploads",
          "status", ""]


def module_of(path):
    """A source and its header are one module. So are the scheduler and the planner, each with a private state."""
    module = str(path.with_suffix(""))
    return f"{path.parts[0]}/" if path.parts[0] in ("scheduler", "sharing") else module


def layer_of(module):
    return LAYERS.index(module.split("/")[0] if "/" in module else "")


def sources():
    return [path.relative_to(ROOT / "master") for path in (ROOT / "master").rglob("*.[ch]")]


def includes():
    return {(module_of(path), module_of(Path(included))) for path in sources()
            for included in re.findall(r'#include "master/(.*)"', (ROOT / "master" / path).read_text())}


def calls():
    """From the objects, so that a function declared low and defined high is seen too."""
    definers, uses = {}, []
    for built in (BUILD / "master").rglob("*.c.o"):
        source = Path(re.sub(r"CMakeFiles/[^/]+/", "", str(built.relative_to(BUILD / "master")))).with_suffix("")
        if (ROOT / "master" / source).exists():
            symbols = subprocess.run(["nm", "--extern-only", "--portability", built], check=True, text=True,
                                     capture_output=True).stdout
            for name, kind, *_ in map(str.split, symbols.splitlines()):
                if kind == "U":
                    uses.append((module_of(source), name))
                elif kind in "TDRB":
                    definers[name] = module_of(source)
    return {(user, definers[name]) for user, name in uses if name in definers}


@pytest.mark.parametrize("find_edges", [includes, calls])
def test_no_module_reaches_upward_or_round_in_a_circle(find_edges):
    edges = {(user, used) for user, used in find_edges() if user != used}
    assert ("frames/feed", "frames/loading") in edges
    assert [(user, used) for user, used in edges if layer_of(user) < layer_of(used)] == []
    order = graphlib.TopologicalSorter()
    for user, used in edges:
        order.add(user, used)
    order.prepare()
