"""What an upload cannot do: name a file outside itself, unpack without end, or use more of the master than its job."""

import ctypes
import errno
import json
import os
import shutil
import stat
import struct
import sys
import zipfile
from pathlib import Path

import pytest

from support import scenes, uploads
from support.programs import ROOT, program, sanitizers
from support.waiting import wait_until
from upload_client import SMALL, kept_files, list_files, order, refusal, send, submit, upload

TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"


def native(objects):
    scene = scenes.spheres()
    scene["Scene"]["Objects"] = objects
    return json.dumps(scene).encode()


def scenes_that_name(folder):
    """Each names a file in that folder, by every way that the formats have."""
    xml = (f'<Scene><Cameras><Camera id="1"><Position>0 0 5</Position><Gaze>0 0 -1</Gaze><Up>0 1 0</Up>'
           f'<NearPlane>-1 1 -1 1</NearPlane><NearDistance>1</NearDistance><ImageResolution>8 8</ImageResolution>'
           f'<ImageName>a.png</ImageName></Camera></Cameras><Materials><Material id="1"/></Materials><Objects>'
           f'<Mesh id="1"><Material>1</Material><Faces plyFile="{folder}hill.ply"/></Mesh></Objects></Scene>')
    return [{"a.gltf": uploads.gltf(buffer=f"{folder}outer.bin")},
            {"a.gltf": uploads.gltf(buffer=f"{folder}outer.bin".replace(".", "%2E").replace("/", "%2f"))},
            {"a.gltf": uploads.gltf(image=f"{folder}red.png"), "pyramid.bin": uploads.BUFFER},
            {"a.obj": f"mtllib {folder}red.mtl\n".encode() + TRIANGLE},
            {"a.obj": b"mtllib a.mtl\n" + TRIANGLE, "a.mtl": f"newmtl m\nmap_Kd {folder}red.png\n".encode()},
            {"a.obj": b"mtllib a.mtl\n" + TRIANGLE, "a.mtl": f"newmtl m\nmap_Kd {folder}red.<UDIM>.png\n".encode()},
            {"a.json": native({"Mesh": {"_id": "1", "Material": "1", "Faces": {"_plyFile": f"{folder}hill.ply"}}})},
            {"a.json": native({"Model": {"_id": "1", "_file": f"{folder}outer.glb"}})},
            {"a.xml": xml.encode()}]


def test_a_scene_that_names_a_file_outside_its_upload_is_refused(farm, tmp_path, rtctl):
    farm.start_master()
    outside = uploads.write_files(tmp_path / "outside", {
        "outer.bin": uploads.BUFFER, "outer.glb": uploads.glb(), "red.png": uploads.png(),
        "red.1001.png": uploads.png(), "red.mtl": b"newmtl m\nKd 1 0 0\n"})
    scenes.write_terrain_ply(outside / "hill.ply", 4)
    for files in scenes_that_name(f"{outside}/"):
        rtctl("check", "--no-estimate", "--strict", uploads.write_files(tmp_path / "local", files) / next(iter(files)))
    climbing = "../" * 5 + "outside/"
    for folder in f"{outside}/", climbing, "x/../" + climbing.replace("/", "\\"):
        for files in scenes_that_name(folder):
            answer = order(farm, upload=upload(farm, files), options={"allow_missing": True})
            assert "outside the upload" in refusal(answer), files
    for folder in f"file://{outside}/", "C:/Users/", "https://models.example/":
        for files in scenes_that_name(folder)[2:4]:
            refusal(order(farm, "checks", upload=upload(farm, files), options={"allow_missing": True}))
    assert json.loads(farm.get("/api/v1/jobs")) == []


def test_an_artists_own_path_finds_the_file_that_came_along(farm, tmp_path):
    farm.start()
    outside = uploads.write_files(tmp_path / "outside", {"map.png": uploads.png((0, 0, 255))})
    pictures = [farm.finish(submit(farm, options=SMALL, upload=upload(farm, {
        "a.gltf": uploads.gltf(image=name), "pyramid.bin": uploads.BUFFER, "map.png": uploads.png()})))
        for name in ("map.png", f"{outside}/map.png")]
    assert pictures[0] == pictures[1]


def with_size(archive, size):
    """Its one member claims this size."""
    local, central = 22, archive.rindex(b"PK\1\2") + 24
    claim = struct.pack("<I", size)
    return archive[:local] + claim + archive[local + 4:central] + claim + archive[central + 4:]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_archives_keep_to_their_limits(farm, tmp_path):
    farm.start_master("--upload-space", "1G")
    link = zipfile.ZipInfo("a.glb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    model, zeros = uploads.glb(), uploads.zip_of({"a.glb": bytes(1 << 20)})
    stored = uploads.zip_of({zipfile.ZipInfo("a.glb"): model})
    for archive, cause in [
            (uploads.zip_of({"../../../escaped": b"x"}), "inside the upload"),
            (uploads.zip_of({"a\\..\\..\\escaped": b"x"}), "inside the upload"),
            (uploads.zip_of({f"{tmp_path}/escaped": b"x"}), "inside the upload"),
            (uploads.zip_of({link: b"/etc/passwd"}), "is a link"),
            (uploads.zip_of({"a.glb": model, zipfile.ZipInfo("a.glb"): model}), "another file has its name"),
            (uploads.zip_of({"a": b"x", "a/b": b"x"}), "another file has its name"),
            (with_size(zeros, 300 << 20), "100 times its size"), (with_size(zeros, 1000), "a.zip: a.glb: "),
            (stored.replace(b"glTF", b"glTG"), "CRC"), (zeros[:-30], "a.zip: Not a zip"),
            (uploads.zip_of({"inner.zip": uploads.zip_of({"a.glb": model})}), "no model"),
            (uploads.zip_of({"shot.blend": b"BLENDER"}), "add-on")]:
        assert cause in refusal(order(farm, upload=upload(farm, {"a.zip": archive}))), cause
    assert not list(tmp_path.rglob("escaped")) and all(len(name) == 64 for name in kept_files(farm))


@pytest.mark.skipif(bool(sanitizers()), reason="a sanitizer needs more addresses than any limit")
def test_a_scene_past_the_memory_limit_is_refused_by_name(farm):
    farm.start_master("--upload-memory", "150M")
    archive = uploads.zip_of({"a.obj": b"#" * (160 << 20)})
    assert "150 MiB (rtmaster --upload-memory)" in refusal(order(farm, upload=upload(farm, {"a.zip": archive})))
    submit(farm, upload=upload(farm, {"a.glb": uploads.glb()}))


def without_call(name):
    """For preexec_fn: a kernel, or a container, that lacks this system call."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(0x7fff0000))
    assert library.seccomp_rule_add(rules, 0x50000 | errno.ENOSYS, library.seccomp_syscall_resolve_name(name), 0) == 0
    return lambda: library.seccomp_load(rules)


def test_where_nothing_can_confine_the_reader_nothing_is_read(farm, scene):
    files = {"a.glb": uploads.glb()}
    farm.start_master(preexec_fn=without_call(b"landlock_restrict_self"))
    assert "cannot confine" in refusal(order(farm, upload=upload(farm, files)))
    for arguments, options, cause in [([], {"preexec_fn": without_call(b"landlock_create_ruleset")}, "Landlock"),
                                      (["--upload-space", 0], {}, "--upload-space 0")]:
        farm.master.stop()
        farm.start_master(*arguments, **options)
        assert cause in refusal(list_files(farm, files), 501)
        assert cause in refusal(order(farm, from_job=int(farm.submit(scene))), 501)
        assert cause in json.loads(farm.get("/api/v1/uploads"))["refusal"]


def start_with_stand_in(farm, script, *arguments):
    """A master whose rtctl has been taken over by a scene. `wire` is its socket, and `notes` a file to report in."""
    folder = farm.folder / "bin"
    folder.mkdir()
    shutil.copy(program("rtmaster"), folder)
    notes = farm.folder / "notes"
    (folder / "rtctl").write_text(f"""#!{sys.executable}
import json, os, signal, socket, sys
sys.path.append({str(ROOT / "tests")!r})
from support.wire import *
notes = open({str(notes)!r}, "a", buffering=1)
wire = Wire(socket.socket(fileno=3))
wire.send(Kind.HELLO, PROTOCOL_VERSION, 1, 0, 0, "", "", 0, 0)
wire.expect(Kind.WELCOME)
{script}""")
    (folder / "rtctl").chmod(0o755)
    farm.start_master(*arguments, prefix=["sh", "-c", f'shift; exec {folder}/rtmaster "$@"', "sh"],
                      env={"RTFARM_KEY_FILE": farm.key_file or "", "SECRET": "1"})
    return notes


def test_the_reader_inherits_nothing_and_may_ask_for_nothing_else(farm, scene):
    farm.make_key()
    notes = start_with_stand_in(farm, """
held = [os.readlink(f"/proc/self/fd/{fd}") for fd in range(5, 99) if os.path.exists(f"/proc/self/fd/{fd}")]
print(json.dumps([held, [name for name in os.environ if name != "LC_CTYPE" and name != "LD_LIBRARY_PATH"]]), file=notes)
wire.send(*{"cancel": [Kind.REQUEST, Verb.CANCEL, 1, "", 0, 0, 0, 0], "blob": [Kind.GET_BLOB, bytes(32), 0],
            "submit": [Kind.SUBMIT, "token", "name", 0, 0, 1]}[sys.argv[-1]])
wire.receive()""")
    job_id = farm.submit(scene)
    upload_id = upload(farm, {"a": b"x"})
    for route, attempt in ("jobs", "cancel"), ("jobs", "blob"), ("checks", "submit"):
        assert "was not expected" in refusal(order(farm, route, upload=upload_id, scenes=[attempt]))
    assert notes.read_text() == "[[], []]\n" * 3 and farm.job(job_id)["state"] == "queued"


def test_a_slow_reader_is_waited_for_in_turns_and_then_ended(farm):
    notes = start_with_stand_in(farm, "print(os.getpid(), file=notes); signal.pause()", "--upload-timeout", "4s")
    request = {"request_id": "12345678", "upload": upload(farm, {"a": b"x"})}
    assert send(farm, "POST", "jobs?wait=0", request).json == {"state": "reading"}
    assert "4 s (rtmaster --upload-timeout)" in refusal(order(farm, **request))
    assert len(pids := notes.read_text().split()) == 1 and not Path(f"/proc/{pids[0]}").exists()

    for number in range(3):
        assert send(farm, "POST", "jobs?wait=0", request | {"request_id": f"number {number}"}).status == 202
    wait_until(lambda: len(notes.read_text().split()) >= 3, "two more readers")
    assert farm.master.stop() == 0
    assert not any(Path(f"/proc/{pid}").exists() for pid in notes.read_text().split())
    assert all(len(name) == 64 for name in kept_files(farm))


def test_a_crash_of_the_reader_or_of_the_master_leaves_nothing(farm, tmp_path):
    start_with_stand_in(farm, "os.kill(os.getpid(), signal.SIGKILL)")
    assert "Killed" in refusal(order(farm, upload=upload(farm, {"a": b"x"})))
    farm.master.kill()
    left = uploads.write_files(farm.state / "uploads/.rtfarm-0123456789abcdef.tmp", {"files/a/b": b"x"})
    os.symlink(uploads.write_files(tmp_path / "mine", {"keep": b"x"}), left / "link")
    farm.start_master()
    assert not left.exists() and (tmp_path / "mine/keep").exists()
