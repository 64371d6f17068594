"""Fixtures for the deployment tests."""

import fcntl
import os
import subprocess

import pytest

from machine import Machine, can_make_machines
from support.programs import BUILD, ROOT


@pytest.fixture
def new_machine(tmp_path):
    """new_machine(name, **options) starts a Machine that ends with the test."""
    if not can_make_machines():
        pytest.skip("needs root, to make namespaces")
    machines = []

    def start(name, **options):
        machines.append(Machine(tmp_path / name, name, **options))
        return machines[-1]

    yield start
    for machine in machines:
        machine.close()


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """made_once(name, make) is a folder that make(folder) has filled, once for all of xdist's processes."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def get(name, make):
        with (shared / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (shared / f"{name}.done").exists():
                (shared / name).mkdir(exist_ok=True)
                make(shared / name)
                (shared / f"{name}.done").touch()
        return shared / name

    return get


def package(made_once, generator, pattern):
    command = ["cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B"]
    made, = made_once(generator, lambda folder: subprocess.run([*command, folder], check=True)).glob(pattern)
    return made


@pytest.fixture(scope="session")
def tarball(made_once):
    return package(made_once, "TGZ", "rtfarm-*.tar.gz")


@pytest.fixture(scope="session")
def deb(made_once):
    return package(made_once, "DEB", "rtfarm_*.deb")


@pytest.fixture(scope="session")
def repository(made_once):
    """A git repository of what would be committed now, so that the tests judge the working tree."""
    def make(folder):
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "--git-dir", folder]
        subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
        for words in (["add", "--all"], ["commit", "--quiet", "--message", "Working tree"]):
            subprocess.run([*git, "--work-tree", ROOT, *words], cwd=ROOT, check=True)

    return made_once("rtfarm.git", make)
