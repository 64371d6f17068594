"""The Blenders to test with: Debian's, and a current one as a Python module."""

import fcntl
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import programs

INSIDE = Path(__file__).parent / "inside"
PATIENCE_S = 1200


@dataclass
class Blender:
    program: str
    home: Path

    @property
    def env(self):
        """With a cache and settings of its own."""
        return {"RTFARM_BLENDER": self.program, "XDG_CACHE_HOME": self.home / "cache", "PYTHONDONTWRITEBYTECODE": 1,
                "XDG_CONFIG_HOME": self.home / "config", "PATH": f"/usr/bin:{os.environ['PATH']}"}

    def run(self, script, *arguments):
        """Returns what a script of inside/ has printed."""
        is_python = Path(self.program).name.startswith("python")
        flags = [] if is_python else ["--background", "--factory-startup", "--python-exit-code", "1", "--python"]
        result = subprocess.run([self.program, *flags, INSIDE / script, "--", *map(str, arguments)], text=True,
                                env=programs.environment(self.env), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                timeout=PATIENCE_S)
        printed = "\n".join(line for line in result.stdout.splitlines() if not line.startswith("Fra:"))
        assert result.returncode == 0, printed[-4000:]
        return printed


def current_program():
    """RTFARM_TEST_BLENDER names another Blender, or a Python that has bpy."""
    if named := os.environ.get("RTFARM_TEST_BLENDER"):
        return named
    if not shutil.which("micromamba"):
        pytest.skip("installing a current Blender takes micromamba")
    with open(programs.BUILD / "bpy.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run([Path(__file__).parent / "install-bpy", programs.BUILD / "bpy"], check=True)
    return str(programs.BUILD / "bpy/bin/python")
