"""Files on their way in: by hash, in pieces, within limits, and swept."""

import json
import os

import pytest

from status_client import ask, dial, read_to_end
from support import uploads
from support.waiting import wait_until
from upload_client import SMALL, entries, kept_files, list_files, order, refusal, send, sha256, submit, upload

CONTENT = bytes(range(256)) * 40
PIECES = f"files/{sha256(CONTENT)}"


def missing(farm, files):
    return {item["sha256"]: item["received"] for item in list_files(farm, files).json["missing"]}


def test_an_upload_resumes_after_a_crash_and_only_what_is_new_travels(farm):
    farm.start_master()
    files = {"a.bin": CONTENT, "copy/a.bin": CONTENT, "empty": b""}
    assert missing(farm, files) == {sha256(CONTENT): 0}
    assert send(farm, "PUT", PIECES, CONTENT[:1000]).json == {"received": 1000}
    with dial(farm) as cut_off:
        cut_off.sendall(f"PUT /api/v1/{PIECES}?offset=1000 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 500\r\n\r\nx"
                        .encode())
    farm.master.kill()
    farm.start_master()
    assert missing(farm, files) == {sha256(CONTENT): 1000}
    repeated = send(farm, "PUT", PIECES, CONTENT[:1000])
    assert (repeated.status, repeated.json["received"]) == (409, 1000)
    assert "ends past" in refusal(send(farm, "PUT", f"{PIECES}?offset=1000", CONTENT))
    assert send(farm, "PUT", f"{PIECES}?offset=1000", CONTENT[1000:]).json == {"received": len(CONTENT)}
    assert missing(farm, {"renamed.bin": CONTENT, "new": b"new"}) == {sha256(b"new"): 0}
    upload_id = list_files(farm, files).json["id"]
    assert list_files(farm, dict(reversed(files.items()))).json["id"] == upload_id
    assert json.loads(farm.get(f"/api/v1/uploads/{upload_id}"))["files"] == entries(files)


def test_bytes_that_are_wrong_or_damaged_are_asked_for_again(farm):
    farm.start_master()
    assert send(farm, "PUT", PIECES, CONTENT).status == 404
    files = {"pyramid.glb": uploads.glb(), "a.bin": CONTENT}
    upload_id = list_files(farm, files).json["id"]
    assert "do not have that sha256" in refusal(send(farm, "PUT", PIECES, CONTENT[::-1]))
    assert missing(farm, files)[sha256(CONTENT)] == 0
    assert "lacks 'a.bin'" in refusal(order(farm, upload=upload_id), 409)
    upload(farm, files)
    (farm.state / "uploads" / sha256(CONTENT)).write_bytes(CONTENT[::-1])
    assert "lacks 'a.bin'" in refusal(order(farm, upload=upload_id), 409)
    assert missing(farm, files) == {sha256(CONTENT): 0}

    # As a master leaves it that was killed while it checked the hash.
    (farm.state / "uploads" / f"{sha256(CONTENT)}.part").write_bytes(CONTENT)
    assert missing(farm, files) == {sha256(CONTENT): len(CONTENT) - 1}
    submit(farm, upload=upload(farm, files))


def test_a_wrong_size_does_not_spoil_a_hash_for_others(farm):
    farm.start_master()
    wrong = {"files": [{"path": "a", "sha256": sha256(CONTENT), "size": 10 ** 6}]}
    assert send(farm, "POST", "uploads", wrong).status == 200
    assert send(farm, "PUT", PIECES, CONTENT * 2).status == 200
    upload(farm, {"b": CONTENT})
    assert f"has {len(CONTENT)} bytes" in refusal(send(farm, "POST", "uploads", wrong))
    assert not missing(farm, {"b": CONTENT})


def test_a_list_that_is_no_folder_or_past_a_limit_is_refused(farm):
    farm.start_master("--upload-space", "1G")
    for path in "../up", "a/../../up", "/etc/passwd", "a//b", "./a", "a/", "", "a\\..\\b", "line\nbreak":
        assert "the path" in refusal(list_files(farm, {path: b"x"})), path
    for files, status, cause in [
            ({"a": b"x", "a/b": b"y"}, 400, "both a file and a folder"), ({"a\0b": b"x"}, 400, "u0000"),
            ({"shot.BLEND": b"x"}, 400, "add-on"), ({}, 400, "at least one"),
            ({"a/" * 32 + "b": b"x"}, 413, "32 parts"),
            ({"x" * 256: b"x"}, 413, "255 bytes"), ({f"{n}.zip": b"x" for n in range(17)}, 413, "16 zip files"),
            ({f"{n}/" + "a/" * 30 + "b": b"" for n in range(3200)}, 413, "100000 files")]:
        assert cause in refusal(list_files(farm, files), status)
    one = entries({"a": b"x"})[0]
    for body, status, cause in [
            ({"files": [one, one]}, 400, "twice"), ({"files": [one | {"size": -1}]}, 400, "files[0]"),
            ({"files": [one | {"size": 2 ** 30}]}, 413, "--upload-space"), ({"file": []}, 400, "'file' is not known"),
            ({"files": [one, one | {"path": "b", "size": 2}]}, 400, "another size"), (b"", 400, "JSON object"),
            (b'{"files": "\xff"}', 400, "UTF-8"), (b'{"files": [' + b"0," * 500000 + b"0]}", 413, "100000 files")]:
        assert cause in refusal(send(farm, "POST", "uploads", body), status)
    assert not kept_files(farm)
    as_saved = b"\xef\xbb\xbf" + json.dumps({"files": [one | {"sha256": one["sha256"].upper(), "size": 1.0}]},
                                            indent=1).replace("\n", "\r\n").encode()
    assert send(farm, "POST", "uploads", as_saved).json == list_files(farm, {"a": b"x"}).json


@pytest.mark.parametrize("header, status", [("Content-Length: 8388609", b"413"),
                                            ("Transfer-Encoding: chunked", b"411")])
def test_a_body_must_say_its_length_and_keep_to_the_limit(farm, header, status):
    farm.start_master()
    with dial(farm) as connection:
        connection.sendall(f"PUT /api/v1/{PIECES} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{header}\r\n\r\n"
                           "0\r\n\r\n".encode())
        assert read_to_end(connection).split()[1] == status


def test_bodies_in_memory_are_bounded_and_strangers_get_none(farm):
    farm.make_key()
    farm.start_master()
    piece = os.urandom(1 << 20)
    path = f"/api/v1/files/{sha256(piece)}"
    list_files(farm, {"a": piece})

    def stall(token):
        connection = dial(farm)
        connection.sendall(f"PUT {path} HTTP/1.1\r\nAuthorization: Bearer {token}\r\nContent-Length: 8388608\r\n"
                           "Expect: 100-continue\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == b"100"
        return connection

    stalled = [stall("wrong") for _ in range(9)]
    bearer = {"Authorization": f"Bearer {farm.token}"}
    assert ask(farm, path, "PUT", body=piece).status == 401
    assert ask(farm, path, "PUT", bearer | {"Origin": "http://elsewhere.example"}, piece).status == 403
    assert ask(farm, path + "?offset=5", "PUT", bearer, piece).status == 409
    stalled += [stall(farm.token) for _ in range(8)]
    assert ask(farm, path, "PUT", bearer, piece).status == 503
    for connection in stalled:
        connection.close()
    wait_until(lambda: ask(farm, path, "PUT", bearer, piece).status == 200, "room for the piece")


def test_uploads_in_use_are_not_dropped_for_a_newcomer(farm):
    farm.start_master("--upload-space", "1M")
    first = {"a": os.urandom(600000)}
    upload(farm, first)
    assert "--upload-space" in refusal(list_files(farm, {"b": os.urandom(600000)}), 507)
    assert not missing(farm, first | {"small": b""})


def test_abandoned_uploads_are_swept_and_a_jobs_stay_until_room_is_needed(farm):
    farm.start_master("--upload-space", "1M", "--upload-retention", "2s")
    strangers = {"notes.txt", sha256(b"not ours")}
    for name in strangers:
        (farm.state / "uploads" / name).write_text("mine")
    files = {"pyramid.glb": uploads.glb(), "padding": os.urandom(600000)}
    job_id = submit(farm, upload=(upload_id := upload(farm, files)), options=SMALL)
    list_files(farm, {"half": CONTENT})
    assert send(farm, "PUT", PIECES, CONTENT[:100]).status == 200
    wait_until(lambda: kept_files(farm) == strangers | set(map(sha256, files.values())), "the sweep")
    assert json.loads(farm.get(f"/api/v1/jobs/{job_id}/source"))["upload"] == upload_id

    upload(farm, {"b": (newcomer := os.urandom(600000))})
    assert kept_files(farm) == strangers | {sha256(newcomer)}
    assert json.loads(farm.get(f"/api/v1/jobs/{job_id}/source"))["upload"] is None
    assert order(farm, upload=upload_id).status == 404
    farm.start_worker()
    assert list(farm.finish(job_id)) == ["pyramid.png"]
