"""The programs' own files are missing, or are replaced while they run."""

import shutil
import signal

import pytest

from support import programs
from support.waiting import wait_until


@pytest.fixture
def prefix(tmp_path, monkeypatch):
    """A copy of the programs and their modules, which the test runs in place of the build's."""
    prefix = tmp_path / "prefix"
    for folder in ("bin", "lib/rtfarm"):
        shutil.copytree(programs.BUILD / folder, prefix / folder)
    monkeypatch.setattr(programs, "BUILD", prefix)
    return prefix


def replace_as_dpkg_does(path, content):
    fresh = path.with_name("fresh")
    fresh.write_bytes(content)
    fresh.chmod(0o755)
    fresh.replace(path)


def test_daemons_work_on_after_an_upgrade_has_replaced_their_files(farm, prefix, scene, monkeypatch):
    farm.make_key()
    farm.start_master()
    worker = farm.start_worker()
    for path in [prefix / "bin/rtmaster", prefix / "bin/rtworker", *prefix.glob("lib/rtfarm/*.so")]:
        replace_as_dpkg_does(path, b"of another release")
    monkeypatch.undo()

    job = farm.submit(scene)
    assert farm.finish(job) == farm.render_alone(scene)
    assert farm.get(f"/api/v1/jobs/{job}/images/spheres.png/preview?size=32").startswith(b"\x89PNG")
    assert (tracers := worker.children())
    worker.signal_children(signal.SIGKILL)
    wait_until(lambda: worker.children() != tracers, "the tracing process to end")
    assert farm.render(scene, "--format", "exr") == farm.render_alone(scene, "--format", "exr")


def test_without_its_modules_rtctl_renders_and_names_what_the_rest_needs(farm, prefix, scene, rtctl):
    farm.make_key()
    farm.start_master()
    shutil.rmtree(prefix / "lib")
    rtctl("render", scene)
    for command in (["token"], ["submit", scene], ["fetch", "1"]):
        assert "cannot load rtfarm's openssl module" in farm.rtctl(*command, status=1).stderr
    embedded = programs.ROOT / "tests/fuzz/corpus/gltf/forms.gltf"
    assert "uri: cannot load rtfarm's base64 module" in rtctl("check", embedded, status=1).stderr
