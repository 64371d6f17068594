"""The AVX-512 kernel gives the bytes that the others give, shown on a CPU that lacks it.

Bochs runs the very instructions that ship, but slowly. SIMDe runs their source fast enough for the unit tests."""

import hashlib
import json
import shlex
import subprocess

import pytest

import bochs
import sanitized
from golden import golden
from support import programs

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600),
              pytest.mark.skipif(programs.isas()[0] != "avx2", reason="for a CPU with AVX2 and no AVX-512")]

# Framing this model takes longer than rendering all the other scenes, and is no work of the kernel's.
TOO_SLOW_FOR_BOCHS = {"farm.glb"}


def test_the_shipped_instructions_give_the_same_bytes(tmp_path):
    made = [write(tmp_path / "scenes" / name) for name, write in golden.MADE.items()]
    commands, expected = {}, {}
    for scene in made + [path for path in golden.EXAMPLES if path.name not in TOO_SLOW_FOR_BOCHS]:
        out = tmp_path / "out" / scene.name
        render = ["render", str(scene), *golden.frame_flags(scene.name), "--format", "pfm", "-o", str(out)]
        programs.run("rtctl", *render, "--isa", "portable")
        content = b"".join(image for _, image in sorted(programs.read_images(out).items()))
        expected[scene.name] = (0, f"{hashlib.md5(content).hexdigest()}  -\n")
        wide = shlex.join([str(programs.program("rtctl")), *render, "--isa", "avx512"])
        commands[scene.name] = f"{wide} 2>log && cat {shlex.quote(str(out))}/* | md5sum || ! cat log"
    paths = [programs.program("rtctl"), programs.BUILD / "lib", programs.ROOT / "scenes", tmp_path / "scenes"]
    assert dict(zip(commands, bochs.run(tmp_path / "bochs", paths, list(commands.values())))) == expected


def test_sixteen_lanes_pass_the_golden_and_unit_tests_under_sanitizers(tmp_path, monkeypatch):
    unit_tests = [f"tests/bin/{source.parent.name}_{source.stem}"
                  for source in sorted((programs.ROOT / "tests/unit/worker/render").glob("*/test_*.c"))]
    sanitized.build(["bin/rtctl", *unit_tests])
    monkeypatch.setattr(programs, "BUILD", sanitized.BUILD)
    hashes = {name: golden.hash_of(name, tmp_path / name, "--isa", "avx512") for name in golden.NAMES}
    assert hashes == json.loads(golden.HASHES.read_text())["hashes"]
    assert unit_tests
    assert [test for test in unit_tests if subprocess.run([sanitized.BUILD / test]).returncode] == []
