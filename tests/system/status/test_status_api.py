"""The status port's routes, against a real farm."""

import hashlib
import json
import subprocess
from urllib.parse import quote

import numpy
import pytest

from status_client import ask, pixels, submit_half_done, submit_long
from support import scenes
from support.waiting import wait_until

AWKWARD = "<script>\"a/b?c#d%e&é + x"


@pytest.mark.tsan
def test_a_finished_job_and_its_image(farm, tmp_path):
    farm.start()
    name = "a \"b\" #1?%20é.png"
    scene = scenes.write(tmp_path / "scene.json", scenes.spheres(name))
    job_id = farm.submit(scene, "--name", AWKWARD)
    job = farm.wait_for_state(job_id, "done")
    assert (job["name"], job["progress"]) == (AWKWARD, 1)
    assert job == json.loads(farm.rtctl("status", job_id, "--json").stdout)

    path = f"/api/v1/jobs/{job_id}/images/{quote(name, safe='')}"
    image = ask(farm, path)
    assert image.body == farm.render_alone(scene)[name] == ask(farm, path + "?partial=1").body
    assert (image.headers["Content-Type"], image.headers.get_filename()) == ("image/png", name)
    assert image.headers["ETag"] == f'"{hashlib.sha256(image.body).hexdigest()}"'
    assert ask(farm, path, headers={"If-None-Match": image.headers["ETag"]}).status == 304
    head = ask(farm, path, "HEAD")
    assert (head.body, head.headers["Content-Length"]) == (b"", str(len(image.body)))
    assert numpy.abs(pixels(ask(farm, path + "/preview"))[..., :3] - pixels(image)).max() <= 2


@pytest.mark.tsan
def test_an_unfinished_image_comes_only_when_asked_for_as_partial(farm):
    farm.start()
    path = f"/api/v1/jobs/{submit_half_done(farm)}/images/long.png"
    assert ask(farm, path).status == ask(farm, path + "?partial=0").status == 409
    tiles = ask(farm, path + "/tiles").json
    done = numpy.array(tiles["state"]).reshape(tiles["rows"], tiles["columns"]) == 2
    assert 0 < done.sum() < done.size and tiles["workers"] == ["w1"]

    partial = ask(farm, path + "?partial=1")
    assert "ETag" not in partial.headers and partial.headers.get_filename() == "partial-long.png"
    lit = pixels(partial).reshape(tiles["rows"], 8, tiles["columns"], 8, 3).any(axis=(1, 3, 4))
    assert (lit == done).all()
    assert pixels(ask(farm, path + "/preview"))[..., 3].any()
    assert pixels(ask(farm, path + "/preview?size=32")).shape == (24, 32, 4)


def test_jobs_come_in_pages_newest_first(farm, scene):
    farm.start_master()
    ids = [int(farm.submit(scene)) for _ in range(5)][::-1]
    farm.rtctl("cancel", ids[1])
    seen, path = [], "jobs?limit=2&state=queued,paused"
    while path:
        page = ask(farm, f"/api/v1/{path}")
        assert page.headers["X-Total-Count"] == "4"
        seen.append([job["id"] for job in page.json])
        path = page.headers.get("Link", "").partition(">")[0][1:]
    assert seen == [[ids[0], ids[2]], [ids[3], ids[4]]]
    assert [job["id"] for job in ask(farm, "/api/v1/jobs/").json] == ids
    assert ask(farm, "/api/v1/jobs?offset=5").json == []


def test_actions_change_a_job(farm, scene):
    farm.start_master()
    path = f"/api/v1/jobs/{farm.submit(scene)}"
    assert ask(farm, path, "DELETE").status == 409
    for action, state in ("pause", "paused"), ("resume", "queued"), ("cancel", "cancelled"), ("retry", "queued"):
        assert ask(farm, f"{path}/{action}", "POST").json["state"] == ask(farm, path).json["state"] == state
    assert ask(farm, f"{path}/priority?value=-7", "POST", body=b"{}").json["priority"] == -7
    ask(farm, f"{path}/cancel", "POST")
    assert ask(farm, path, "DELETE").json["jobs_removed"] == 1
    assert ask(farm, path).status == 404


def test_an_action_meant_for_another_state_folder_is_refused(farm, scene):
    farm.start_master()
    path = f"/api/v1/jobs/{farm.submit(scene)}"
    refused = ask(farm, f"{path}/cancel", "POST", {"Rtfarm-State-Id": "0123456789abcdef"})
    assert refused.status == 409 and ask(farm, path).json["state"] == "queued"
    meant = {"Rtfarm-State-Id": ask(farm, "/api/v1/farm").json["state_id"]}
    assert ask(farm, f"{path}/cancel", "POST", meant).json["state"] == "cancelled"


def test_a_worker_is_drained_by_any_name(farm):
    farm.start_master()
    farm.start_worker(name=AWKWARD)
    for action, state in ("drain", "drained"), ("undrain", "idle"):
        assert ask(farm, f"/api/v1/workers/{quote(AWKWARD, safe='')}/{action}", "POST").status == 200
        assert farm.workers()[AWKWARD]["state"] == state


def test_mistakes_get_a_status_and_a_reason(farm, scene):
    farm.start_master()
    job = f"/api/v1/jobs/{farm.submit(scene)}"
    for method, path, status, reason in [
        ("GET", "/api/v1/jobs/999", 404, "999"),
        ("GET", "/api/v1/jobs/1x", 404, "no such path"),
        ("GET", "/api/v1/jobs/18446744073709551617", 404, "no such path"),
        ("GET", "/api/v1/jobs?limit=0", 400, "limit must be a whole number from 1 to 1000"),
        ("GET", "/api/v1/jobs?offset=-1", 400, "offset"),
        ("GET", "/api/v1/jobs?offset", 400, "offset"),
        ("GET", "/api/v1/jobs?state=sleepy", 400, "queued, running"),
        ("GET", f"{job}/images/other.png", 404, "other.png"),
        ("GET", f"{job}/images/%FF%C0.png", 404, ""),
        ("GET", f"{job}/images/spheres.png%00", 404, "no such path"),
        ("GET", f"{job}/images/..%2F..%2Fjobs.db", 404, ""),
        ("GET", f"{job}/images/{'x' * 256}", 404, "no such path"),
        ("GET", f"{job}/images/spheres.png?partial=maybe", 400, "partial"),
        ("GET", f"{job}/images/spheres.png/preview?size=0", 400, "size"),
        ("GET", "/assets/..%2Findex.html", 404, "no such file"),
        ("GET", f"{job}/cancel", 405, "POST"),
        ("PUT", job, 405, "GET, DELETE"),
        ("POST", f"{job}/priority", 400, "?value="),
        ("POST", f"{job}/priority?value=1.5", 400, "whole number"),
        ("POST", "/api/v1/workers/nobody/drain", 404, "nobody"),
    ]:
        answer = ask(farm, path, method)
        assert answer.status == status and reason in answer.json["error"], (path, answer)
    assert ask(farm, job).json["state"] == "queued"


def test_metrics_pass_promtool_and_count_the_work(farm, scene):
    farm.start()
    farm.render(scene)
    text = farm.get("/metrics").decode()
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
    values = dict(line.split(" ") for line in text.splitlines() if not line.startswith("#"))
    assert values['rtfarm_jobs{state="done"}'] == values["rtfarm_workers"] == values["rtfarm_frames_done_total"] == "1"
    assert int(values["rtfarm_rays_total"]) > int(values["rtfarm_pixels_done_total"]) == 96 * 64


def test_throughput_follows_the_work(farm):
    farm.start()
    submit_long(farm)
    sample, = wait_until(lambda: [sample for sample in ask(farm, "/api/v1/throughput?limit=1").json
                                  if sample["rays_per_s"]], "a sample with rays")
    assert sample["worker_count"] == sample["busy_worker_count"] == 1
