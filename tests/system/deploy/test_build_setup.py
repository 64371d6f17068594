"""What the build takes in, and what it finds on other systems."""

import os
import re
import subprocess
from pathlib import Path

import pytest

import docker_context
from support.programs import ROOT


def output_of(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


@pytest.mark.parametrize("path", ["build/CMakeCache.txt", "build-asan/bin/rtctl", "out/a.png", ".git/config", "secret",
                                  "farm.key", "state/jobs.db", "deploy/kubernetes/farm.key", "deploy/kubernetes/key"])
def test_docker_is_sent_no_build_and_no_key(path):
    assert not docker_context.is_sent(path)


def test_docker_is_sent_all_of_the_product(repository):
    tracked = output_of("git", "--git-dir", repository, "ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")[:-1]
    needed = [path for path in tracked if not re.match(r"\.|tests/|pytest\.ini|CMakePresets\.json", path)]
    assert "CMakeLists.txt" in needed and [path for path in needed if not docker_context.is_sent(path)] == []


def test_msgpack_is_found_under_the_name_of_version_6(tmp_path):
    (packages := tmp_path / "pkgconfig").mkdir()
    for folder in output_of("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":"):
        for path in Path(folder).glob("*.pc"):
            if not path.name.startswith("msgpack") and not (packages / path.name).exists():
                (packages / path.name).symlink_to(path)
    (packages / "msgpack-c.pc").write_text("Name: msgpack\nDescription: -\nVersion: 6.0.0\nCflags: -DIS_MSGPACK_6\n")
    output_of("cmake", "-S", ROOT, "-B", tmp_path / "build", "-G", "Ninja",
              env=os.environ | {"PKG_CONFIG_LIBDIR": str(packages), "PKG_CONFIG_PATH": ""})
    assert "-DIS_MSGPACK_6" in (tmp_path / "build/compile_commands.json").read_text()
