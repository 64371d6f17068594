"""What the master says of a job beside its progress: warnings, inputs, numbers, names, time and whose it is."""

import json
import os
import time

import pytest

from support import scenes
from support.relay import Kind, Outcome
from support.wire import Client, FakeWorker, Verb, frame, record_submit


def submit_with(farm, scene, extra):
    """Submits what rtctl would, with these messages in place of its warnings and inputs."""
    _, (*blobs, commit) = record_submit(farm, scene)
    messages = [message for message in blobs if message[0] != Kind.SUBMIT]
    with Client(farm.address) as client:
        client.socket.sendall(b"".join(map(frame, [[Kind.SUBMIT, "token", "job", 0, 0, 0], *extra, *messages, commit])))
        return client.expect(Kind.ACCEPTED)[0]


def test_warnings_are_kept_up_to_their_limit_and_all_counted(farm, scene):
    farm.start_master()
    texts = [f'<b>"{number}"\n' for number in range(130)]
    job = submit_with(farm, scene, [[Kind.WARNING, text] for text in texts])
    farm.master.kill()
    farm.start_master()
    assert (farm.job(job)["warnings"], farm.job(job)["warning_count"]) == (texts[:100], 130)
    with Client(farm.address) as client:
        assert [listed["warnings"] for listed in client.request(Verb.JOBS)] == [texts[:4], []]
        log = client.request(Verb.LOGS, job)
    assert [event["message"] for event in log if event["level"] == "warning"][:100] == texts[:100]


def test_marks_of_inputs_come_back_in_order(farm, scene):
    farm.start_master()
    marks = [f"{9000 - number:064}" for number in range(9000)]
    job = submit_with(farm, scene, [[Kind.INPUT, mark] for mark in marks])
    with Client(farm.address) as client:
        assert client.request(Verb.INPUTS, job, limit=10000) == marks
        assert client.request(Verb.INPUTS, job, offset=8998) == marks[8998:]


def test_a_folder_keeps_its_identity_and_each_run_has_its_own(farm):
    def identity():
        farm.start_master()
        with Client(farm.address) as client:
            report = client.request(Verb.FARM)
        farm.master.kill()
        assert (report["state_id"], report["run_id"]) == (client.state_id, client.run_id)
        return client.state_id, client.run_id

    first, again = identity(), identity()
    farm.state = farm.folder / "another"
    other = identity()
    assert first[0] == again[0] != other[0]
    assert len({first[1], again[1], other[1]}) == 3


def test_frames_go_by_their_own_numbers(farm, tmp_path):
    for number in (1001, 1002, 1003):
        scenes.write_spheres(tmp_path / "shot" / f"shot_{number}.json")
    farm.start_master()
    job = farm.submit(tmp_path / "shot", "--frames", "1002-1003", "--aov", "depth")
    report = farm.job(job)
    assert (report["first_frame_number"], report["last_frame_number"]) == (1002, 1003)
    assert [(image["frame"], image["frame_number"], image["channel"]) for image in report["images"]] == [
        (0, 1002, "color"), (0, 1002, "depth"), (1, 1003, "color"), (1, 1003, "depth")]
    with FakeWorker(farm.address) as worker:
        lease = worker.next_lease()
        assert farm.workers()["fake"]["frame_number"] == 1002
        worker.end_lease(lease, Outcome.CRASHED, "it broke")
        farm.master.wait_for_log(rf"it broke; in frame 1002 \(shot_1002.png\), tile {lease.tiles[0]} at")


@pytest.mark.parametrize("spelling, shown", [(b"caf\xe9", "caf?"), (b"\xf4\x90\x80\x80\xc3\xa9", "????é"),
                                             (b"\xed\xa0\x80", "???")], ids=["Latin-1", "past Unicode", "surrogate"])
def test_a_name_that_is_not_utf_8_spoils_no_json_and_can_be_asked_for(farm, scene, spelling, shown):
    scene.write_bytes(scene.read_bytes().replace(b"spheres.png", spelling + b".png"))
    farm.start(workers=1)
    farm.rtctl("wait", job := farm.submit(scene, "--name", os.fsdecode(spelling)))
    with Client(farm.address) as client:
        for verb in (Verb.JOBS, Verb.JOB, Verb.LOGS):
            client.send(Kind.REQUEST, verb, int(job), "", 0, 0, 0, 0)
            assert shown in client.expect(Kind.REPLY)[0].decode()
        assert client.request(Verb.TILES, job, f"{shown}.png")["frame"] == 0


@pytest.mark.parametrize("halt, go", [("pause", "resume"), ("cancel", "retry")])
def test_elapsed_time_leaves_out_halts_and_outlasts_a_restart(farm, scene, halt, go):
    farm.start_master()
    job = farm.submit(scene)
    assert farm.job(job)["elapsed_s"] == 0
    with FakeWorker(farm.address) as worker:
        worker.next_lease()
        time.sleep(0.05)
        farm.rtctl(halt, job)
    halted_at, before = time.monotonic(), farm.job(job)["elapsed_s"]
    assert before >= 0.04
    farm.master.kill()
    farm.start_master()
    farm.start_worker()
    time.sleep(0.2)
    assert farm.job(job)["elapsed_s"] == before
    halted_s = time.monotonic() - halted_at
    farm.rtctl(go, job)
    done = farm.wait_for_state(job, "done")
    assert before < done["elapsed_s"] <= done["ended_at"] - done["started_at"] - halted_s + 0.01
    assert json.loads(farm.rtctl("stats", job, "--json").stdout)["elapsed_s"] == done["elapsed_s"]
