"""A build for 64-bit Arm, run under qemu, gives the pixels that x86-64 gives."""

import json
import os
import platform
import shlex
import subprocess
from pathlib import Path

import pytest

from golden import golden
from support import programs

SYSROOT, BUILD = programs.ROOT / "build/arm-sysroot", programs.ROOT / "build-arm"


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.skipif(platform.machine() == "aarch64", reason="tests/golden runs natively here")
def test_neon_and_the_portable_kernel_have_the_golden_pixels(tmp_path, monkeypatch):
    for command in ([programs.ROOT / "deploy/install-packages", "arm"],
                    [Path(__file__).with_name("make_sysroot"), SYSROOT],
                    ["cmake", "-G", "Ninja", "-S", programs.ROOT, "-B", BUILD, "-DRTFARM_WERROR=ON", "--toolchain",
                     programs.ROOT / "cmake/aarch64.cmake"],
                    ["cmake", "--build", BUILD]):
        subprocess.run(command, check=True, env=os.environ | {"RTFARM_SYSROOT": str(SYSROOT)})
    emulated = tmp_path / "bin/rtctl"
    emulated.parent.mkdir()
    command = shlex.join(["qemu-aarch64", "-L", str(SYSROOT), str(BUILD / "bin/rtctl")])
    emulated.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    emulated.chmod(0o755)
    monkeypatch.setattr(programs, "BUILD", tmp_path)
    expected = json.loads(golden.HASHES.read_text())["hashes"]
    for isa in ("neon", "portable"):
        assert {name: golden.hash_of(name, tmp_path / isa / name, "--isa", isa) for name in golden.NAMES} == expected
