"""Fixtures for all process tests. This file also puts tests/ on the import path, for `from support import ...`."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from support import programs, scenes
from support.farm import Farm
from support.relay import Relay


@pytest.fixture
def rtctl(tmp_path: Path) -> Callable[..., Any]:
    """rtctl(*arguments, status=0, env=None, **subprocess_options), run in the test's own folder."""
    return functools.partial(programs.run, "rtctl", cwd=tmp_path)


@pytest.fixture
def farm(tmp_path: Path) -> Iterator[Farm]:
    """Empty until farm.start(workers=N) or farm.start_master(). A failing test shows its logs."""
    started = Farm(tmp_path / "farm")
    yield started
    print(started.logs())
    started.close()


@pytest.fixture
def scene(tmp_path: Path) -> Path:
    """Renders spheres.png in a few milliseconds."""
    return scenes.write_spheres(tmp_path / "spheres.json")


@pytest.fixture
def denoiser(monkeypatch: pytest.MonkeyPatch) -> None:
    """Every program that the test starts can denoise."""
    if not (library := programs.denoiser_library()):
        pytest.skip("needs `deploy/install-packages denoiser`")
    monkeypatch.setenv("RTFARM_OIDN", str(library))


@pytest.fixture
def relay(farm: Farm) -> Iterator[Relay]:
    """Starts the farm's master behind a relay. farm.start_worker("--master", relay.address) goes through it."""
    farm.start_master()
    started = Relay(farm.address)
    yield started
    started.close()
