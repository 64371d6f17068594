"""From an upload, or from a stored job, to the very files that rtctl renders."""

import json
import re
import tarfile
from concurrent.futures import ThreadPoolExecutor

import yaml

from support import scenes, uploads
from support.pixels import rasters_of
from support.programs import ROOT, run
from upload_client import SMALL, flags_of, kept_files, order, refusal, send, sha256, submit, upload


def source_of(farm, job_id):
    return json.loads(farm.get(f"/api/v1/jobs/{job_id}/source"))


def test_a_model_a_folder_and_a_zip_render_as_they_do_here(farm, tmp_path, monkeypatch):
    farm.make_key()
    farm.start()
    folder = uploads.textured_folder()
    uploads.write_files(tmp_path, folder | {"pyramid.glb": uploads.glb()})
    textured = farm.render_alone(tmp_path / "model/pyramid.gltf", *flags_of(SMALL))
    from_windows = {name.replace("/", "\\"): content for name, content in folder.items()}
    from_macos = {"__MACOSX/._pyramid.glb": b"junk", "größe/": b"", **uploads.textured_folder("größe/")}
    for files in folder, {"a.ZIP": uploads.zip_of(from_windows)}, {"sub/b.zip": uploads.zip_of(from_macos)}:
        job_id = submit(farm, upload=upload(farm, files), options=SMALL)
        assert farm.finish(job_id) == textured
    assert source_of(farm, job_id)["scenes"] == ["sub/b.zip/größe/model/pyramid.gltf"]

    options = SMALL | {"animate": True, "clip": "Slide", "fps": 20, "exposure": -0.5, "look_from": "3,2,4",
                       "environment": "sky.hdr", "environment_rotation": 30, "tonemap": "agx"}
    lit = {"pyramid.glb": uploads.glb(), "sky.hdr": uploads.green_sky()}
    monkeypatch.chdir(uploads.write_files(tmp_path, lit))
    job_id = submit(farm, upload=upload(farm, lit), options=options)
    frames = farm.finish(job_id)
    assert len(frames) > 1 and frames == farm.render_alone(tmp_path / "pyramid.glb", *flags_of(options))
    assert source_of(farm, job_id)["options"] == options and farm.job(job_id)["name"] == "pyramid"
    assert all(len(name) == 64 for name in kept_files(farm))


def test_a_sequence_is_one_choice_and_a_tie_is_told(farm):
    farm.start_master()
    files = {f"shot/f_{number}.json": json.dumps(scenes.spheres(f"f_{number}.png")).encode() for number in (9, 10, 11)}
    upload_id = upload(farm, files | {"shot/mesh.glb": uploads.glb(), "sky.hdr": uploads.green_sky()})
    for named in {}, {"scenes": ["shot"]}, {"scenes": ["shot/f_#.json"]}:
        job = order(farm, upload=upload_id, warnings=["hair <b>is</b> left out"], **named).json
        assert (job["name"], job["first_frame_number"], job["frame_count"]) == ("shot", 9, 3)
        assert job["warnings"] == ["hair <b>is</b> left out"]
    source = source_of(farm, job["id"])
    assert (source["choices"], source["environments"]) == (["shot/f_#.json", "shot/mesh.glb"], ["sky.hdr"])
    job = order(farm, upload=upload(farm, {"b.glb": uploads.glb(), "a.glb": uploads.glb()})).json
    assert job["warnings"] == ["no scene was named, so a.glb is rendered and not b.glb"]
    assert "no model" in refusal(order(farm, upload=upload(farm, {"notes.json": b"{}"})))


def test_a_check_tells_the_warnings_or_the_error_and_queues_nothing(farm):
    farm.start_master()
    odd = scenes.spheres()
    odd["Scene"]["Misspelt"] = "1"
    upload_id = upload(farm, {"odd.json": json.dumps(odd).encode(), "z/broken.obj": b"v 0 0 0\nf 1 2 3\n"})
    check = order(farm, "checks", upload=upload_id, options={"orbit": 150}).json
    assert [warning.split(":")[0] for warning in check["warnings"]] == ["odd.json"]
    assert "Misspelt" in check["warnings"][0]
    assert (check["report"]["frame_count"], len(check["report"]["frames"])) == (150, 100)
    assert "--strict" in refusal(order(farm, upload=upload_id, options={"strict": True}))
    broken = order(farm, "checks", upload=upload_id, scenes=["z/broken.obj"])
    assert refusal(broken).startswith("z/broken.obj: line 2") and broken.json["choices"] == ["odd.json", "z/broken.obj"]
    assert json.loads(farm.get("/api/v1/jobs")) == []


def test_a_repeated_request_makes_one_job(farm):
    farm.start_master()
    request = {"request_id": "12345678", "upload": upload(farm, {"a.glb": uploads.glb()}), "options": SMALL}
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: order(farm, **request), range(4)))
    farm.master.kill()
    farm.start_master()
    answers.append(order(farm, **request | {"options": dict(reversed(SMALL.items()))}))
    assert sorted((answer.status, answer.json["id"]) for answer in answers) == [(200, 1)] * 4 + [(201, 1)]
    assert submit(farm, **request | {"request_id": "87654321"}) == "2"
    assert submit(farm, **request | {"options": {"replace": 2, "priority": -3}}) == "3"
    assert (farm.job("2")["state"], farm.job("3")["priority"]) == ("cancelled", -3)


def test_options_are_typed_and_text_stays_text(farm):
    farm.start_master()
    upload_id = upload(farm, {"--wait.glb": uploads.glb()})
    for fields, cause in [
            ({"options": {"output": "/tmp"}}, "'output' is not known"), ({"options": {"samples": "4"}}, "whole number"),
            ({"options": {"samples": 0}}, "--samples takes"), ({"options": {"draft": 1}}, "true or false"),
            ({"options": {"frames": "1 --orbit 3"}}, "not '1 --orbit 3'"),
            ({"options": {"camera": "a\nb"}}, "one line"),
            ({"options": {"camera": "--help"}}, "no camera is called '--help'"), ({"options": []}, "an object"),
            ({"options": {"priority": 10 ** 7}}, "priority"), ({"options": {"replace": 77}}, "nothing to replace"),
            ({"options": {"environment": "/etc/sky.hdr"}}, "inside the upload"),
            ({"options": {"lut": "a/../../b.cube"}}, "inside the upload"),
            ({"scenes": ["../a.glb"]}, "inside the upload"), ({"scenes": ["a.blend"]}, "add-on"),
            ({"scenes": "a.glb"}, "list"), ({"request_id": "x"}, "request_id"), ({"from_job": 1}, "or else")]:
        assert cause in refusal(order(farm, upload=upload_id, **fields)), fields
    assert "twice" in refusal(send(farm, "POST", "jobs", b'{"upload": null, "upload": null}'))
    name = "--priority=9 $(reboot) 'é'"
    options = {"name": name, "denoise": False, "fov": None}
    job = order(farm, upload=upload_id, scenes=["--wait.glb"], options=options).json
    assert (job["id"], job["name"], job["priority"]) == (1, name, 0)


def test_every_option_is_a_flag_of_submit_and_is_described():
    table = re.findall(r'\{"(\w+)", ([A-Z]+), (FOR_\w+)\}', (ROOT / "master/uploads/order.c").read_text())
    described = yaml.safe_load((ROOT / "master/status/openapi.yaml").read_text())["components"]["schemas"]["Options"]
    kinds = {"boolean": "SWITCH", "integer": "INTEGER", "number": "NUMBER", "string": "TEXT", None: "PATH"}
    assert [(name, kind, use == "FOR_FILES") for name, kind, use in table] == [
        (name, kinds[schema.get("type")], "x-needs-files" in schema)
        for name, schema in described["properties"].items()]
    flags = dict(re.findall(r"^ +(?:-\w, )?--([\w-]+)(=?)", run("rtctl", "submit", "--help").stdout, re.MULTILINE))
    assert len(table) > 20
    assert all(flags[name.replace("_", "-")] == ("" if kind == "SWITCH" else "=") for name, kind, _ in table)


def test_a_job_from_rtctl_renders_again_as_its_files_would(farm, tmp_path):
    farm.start()
    for number in 7, 8, 9:
        path = scenes.write_terrain(tmp_path / "shot" / f"hill_{number}.json", side=120, phase=number % 2)
        odd = json.loads(path.read_text())
        odd["Scene"]["Misspelt"] = "1"
        scenes.write(path, odd)
    first = farm.submit(tmp_path / "shot", "--name", "hills")
    assert source_of(farm, first) == {"upload": None}
    options = {"resolution": "48x20", "samples": 3, "frames": "8-9", "tonemap": "neutral", "bit_depth": 16}
    again = submit(farm, from_job=int(first), options=options)
    assert farm.finish(again) == farm.render_alone(tmp_path / "shot", *flags_of(options))
    assert farm.finish(submit(farm, from_job=int(first))) == farm.finish(first)
    assert farm.job(again)["name"] == "hills" and farm.job(again)["warnings"] == farm.job(first)["warnings"] != []
    assert "picks none" in refusal(order(farm, from_job=int(first), options={"frames": "1"}))
    assert "needs the scene's files" in refusal(order(farm, from_job=int(first), options={"orbit": 2}))
    assert order(farm, from_job=99).status == 404
    for blob in (farm.state / "blobs").iterdir():
        assert sha256(blob.read_bytes()) == blob.name
        blob.unlink()
    assert "submit it again" in refusal(order(farm, from_job=int(first)))


def test_a_folder_of_format_1_takes_uploads_and_renders_its_jobs_again(farm):
    with tarfile.open(ROOT / "tests/stored/state-1.tar.xz") as archive:
        archive.extractall(farm.folder)
    farm.start()
    options = {"resolution": "40x30", "samples": 2, "format": "png"}
    assert rasters_of(farm.finish(submit(farm, from_job=1, options=options))) == rasters_of(
        farm.render_alone(farm.folder / "scenes/spheres.json", *flags_of(options)))
    assert list(farm.finish(submit(farm, upload=upload(farm, {"a.glb": uploads.glb()}), options=SMALL))) == ["a.png"]
