"""No command replaces an input, changes the kind of file at an output's path, or leaves a temporary file."""

import json
import os
import resource
import signal
import stat
import subprocess

import pytest

from cli_helpers import TRIANGLE, exr_planes, names, pixels, write_textured
from support import programs, scenes
from support.waiting import wait_until

REFUSAL = "is a texture or other input"


@pytest.fixture
def wood(tmp_path):
    """A scene whose image has its texture's name."""
    return write_textured(tmp_path / "project/wood.json", 2, shade=9, texture="wood.png")


@pytest.fixture(params=["render", "submit", "wait", "fetch"])
def write_to(request, farm, scene, tmp_path):
    """Writes spheres.png to an -o by one of the four commands."""
    if request.param != "render":
        farm.start()
    if request.param in ("wait", "fetch"):
        farm.rtctl("wait", farm.submit(scene))
    words = {"render": ["render", scene], "submit": ["submit", "--wait", scene]}.get(request.param, [request.param, 1])
    run = farm.rtctl if request.param != "render" else lambda *more, **options: programs.run("rtctl", *more, **options)
    return lambda place, **options: run(*words, "-o", place, cwd=tmp_path, **options)


def test_render_refuses_a_texture_by_any_route(rtctl, wood, tmp_path):
    before = programs.read_images(wood.parent)
    (tmp_path / "alias").symlink_to("project")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/wood.png").symlink_to("../project/wood.png")
    for place in ("project", "alias", "out", "project/wood.png", "out/../project/"):
        assert REFUSAL in rtctl("render", wood, "-o", place, status=1).stderr
    assert REFUSAL in rtctl("check", wood, "-o", "project").stderr
    assert programs.read_images(wood.parent) == before


@pytest.mark.parametrize("victim", ["hill.json", "terrain-2-0.ply", "part.obj", "part.mtl"])
def test_a_link_at_the_output_never_leads_into_a_scene_mesh_or_library(rtctl, tmp_path, victim):
    scenes.write_terrain(tmp_path / "hill.json", side=2)
    (tmp_path / "part.obj").write_text("mtllib part.mtl\nusemtl red\n" + TRIANGLE)
    (tmp_path / "part.mtl").write_text("newmtl red\nKd 1 0 0\n")
    before = (tmp_path / victim).read_bytes()
    source = "part.obj" if victim.startswith("part") else "hill.json"
    for command, link in (("render", "link.png"), ("convert", "link.json")):
        (tmp_path / link).symlink_to(victim)
        rtctl(command, source, "-o", link, status=1)
    assert (tmp_path / victim).read_bytes() == before


def test_convert_spares_the_side_files_that_it_reads(rtctl, tmp_path):
    (tmp_path / "copy_files").mkdir()
    scene = write_textured(tmp_path / "copy_files/hall.json", 2, shade=9, texture="image_1.png")
    before = programs.read_images(scene.parent)
    assert REFUSAL in rtctl("convert", scene, "-o", "copy.json", status=1).stderr
    assert programs.read_images(scene.parent) == before


def test_a_later_wait_or_fetch_spares_the_texture_even_edited_or_moved(farm, wood, tmp_path):
    texture, before = wood.with_name("wood.png"), wood.with_name("wood.png").read_bytes()
    farm.start()
    assert REFUSAL in farm.rtctl("submit", "--wait", wood, cwd=wood.parent, status=1).stderr
    assert "rtctl wait 1 -o rendered" in farm.rtctl("submit", "wood.json", cwd=wood.parent).stderr
    farm.rtctl("wait", 1)
    farm.master.stop()
    farm.start_master()
    moved = wood.parent.rename(tmp_path / "moved")
    assert REFUSAL in farm.rtctl("wait", 1, "-o", moved, status=1).stderr
    assert moved.rename(wood.parent) and texture.read_bytes() == before
    texture.unlink()
    texture.write_bytes(b"repainted")
    assert REFUSAL in farm.rtctl("fetch", 1, cwd=wood.parent, status=1).stderr
    assert texture.read_bytes() == b"repainted"
    farm.rtctl("wait", 1, "-o", "rendered", cwd=wood.parent)
    assert pixels(wood.parent / "rendered/wood.png").shape == (64, 96, 3)


def test_what_is_at_the_path_keeps_its_kind_and_mode(write_to, tmp_path):
    write_to("new/hero.png")
    image = (tmp_path / "new/hero.png").read_bytes()
    assert pixels(tmp_path / "new/hero.png").shape == (64, 96, 3)

    (tmp_path / "private.png").touch(0o600)
    (tmp_path / "link.png").symlink_to("private.png")
    (tmp_path / "new/spheres.png").symlink_to("../yet to be made")
    for place, target in (("link.png", "private.png"), ("new", "yet to be made")):
        write_to(place)
        assert (tmp_path / target).read_bytes() == image
    assert (tmp_path / "link.png").is_symlink() and (tmp_path / "new/spheres.png").is_symlink()
    assert (tmp_path / "private.png").stat().st_mode & 0o777 == 0o600

    os.mkfifo(tmp_path / "pipe.png")
    with open(os.open(tmp_path / "pipe.png", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write_to("pipe.png")
        assert pipe.read() == image and stat.S_ISFIFO((tmp_path / "pipe.png").stat().st_mode)
    assert write_to("/dev/stdout", text=False).stdout.endswith(image)


def test_a_file_size_limit_is_an_error_that_leaves_the_old_file(write_to, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/spheres.png").write_bytes(b"old")
    result = write_to("out", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512)))
    assert "out/spheres.png: File too large" in result.stderr
    assert programs.read_images(tmp_path / "out") == {"spheres.png": b"old"}


@pytest.mark.parametrize("words", [["generate", "spheres", "-o", "out/a.json"], ["keygen", "out/farm.key"],
                                   ["convert", "spheres.json", "-o", "out"]])
def test_other_writers_leave_nothing_at_a_file_size_limit(rtctl, scene, tmp_path, words):
    (tmp_path / "out").mkdir()
    result = rtctl(*words, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16)))
    assert "File too large" in result.stderr and not names(tmp_path / "out")


def test_generate_and_convert_write_through_links(rtctl, tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).touch(0o600)
        (tmp_path / f"{name}.json").symlink_to(name)
    rtctl("generate", "spheres", "--count", 2, "-o", "a.json")
    rtctl("convert", "a.json", "-o", "b.json")
    for name in ("a", "b"):
        assert "Sphere" in (tmp_path / name).read_text() and (tmp_path / name).stat().st_mode & 0o777 == 0o600


def test_the_name_after_o_sets_the_format_and_names_the_passes(rtctl, scene, tmp_path):
    rtctl("render", scene, "-o", "out/Hero.BMP", "--aov", "depth")
    assert names(tmp_path / "out") == ["Hero.BMP", "Hero_depth.bmp"]
    assert (tmp_path / "out/Hero.BMP").read_bytes().startswith(b"BM")
    assert "several images" in rtctl("render", scene, "--orbit", 2, "-o", "a.png", status=1).stderr
    assert "another format" in rtctl("render", scene, "--format", "ppm", "-o", "a.png", status=1).stderr
    assert "add a slash" in rtctl("render", scene, "-o", "a.jpg", status=1).stderr
    rtctl("render", scene, "-o", "folder.png/")
    rtctl("render", scene, "--orbit", 2, "-o", "folder.png")
    assert len(names(tmp_path / "folder.png")) == 3 and not list(tmp_path.glob("a.*"))


def has_file_open_in(process, folder):
    try:
        return any(str(folder) in os.readlink(link) for link in os.scandir(f"/proc/{process.pid}/fd"))
    except FileNotFoundError:
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_in_mid_write_leaves_only_whole_files(scene, tmp_path, number):
    out = tmp_path / "out"
    command = [programs.program("rtctl"), "render", scene, "--orbit", "400", "--resolution", "600x400", "--format",
               "exr", "--threads", "2", "-o", out]  # slow to encode, so that a file is open most of the time
    with subprocess.Popen(command, stderr=subprocess.DEVNULL,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        try:
            wait_until(lambda: any(out.glob("*.exr")) and has_file_open_in(process, out), "a further file")
        finally:
            process.send_signal(number)
    assert process.returncode == -number
    assert all(path.suffix == ".exr" and exr_planes(path)["R"].shape == (400, 600) for path in out.iterdir())


@pytest.mark.parametrize("images", [[b"caf\xe9.png", b"plain.png"], [b"caf\xe9.png", b"caf\xe8.png"]])
def test_fetch_gets_names_that_are_not_utf8(farm, tmp_path, images):
    for number, image in enumerate(images):
        path = scenes.write(tmp_path / f"in/s{number}.json", scenes.spheres("NAME", eye=f"{number} 2 6"))
        path.write_bytes(path.read_bytes().replace(b"NAME", image))
    fetched = farm.start().finish(farm.submit(tmp_path / "in"))
    assert set(map(os.fsencode, fetched)) == set(images) and fetched == farm.render_alone(tmp_path / "in")


def test_fetch_needs_less_memory_than_the_image(farm, scene, tmp_path):
    if programs.sanitizers():
        pytest.skip("sanitizers need more than the limit")
    farm.start().rtctl("wait", farm.submit(scene, "--resolution", "2048x1024", "--format", "pfm"))
    for _ in range(2):
        farm.rtctl("fetch", 1, "-o", tmp_path / "out",
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (16 << 20, 16 << 20)))
    assert (tmp_path / "out/spheres.pfm").stat().st_size > 24 << 20


@pytest.mark.parametrize("flags", [("--format", "exr"), ("--format", "hdr"), ("--tonemap", "aces")], ids=lambda f: f[1])
def test_a_frame_is_written_in_the_memory_that_check_counts_for_it(rtctl, scene, flags):
    if programs.sanitizers():
        pytest.skip("sanitizers need more than the limit")
    words = (scene, "--resolution", "2048x2048", "--threads", 1, *flags)
    film_bytes = json.loads(rtctl("check", *words, "--json").stdout)["estimate"]["film_bytes"]
    assert film_bytes < 2048 * 2048 * 20
    limit = film_bytes + (8 << 20)
    rtctl("render", *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))
