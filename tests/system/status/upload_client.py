"""Submitting over HTTP, as a script would."""

import hashlib
import json
import uuid

from status_client import ask

SMALL = {"resolution": "32x24", "samples": 2}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def send(farm, method, path, body):
    headers = {"Authorization": f"Bearer {farm.token}"} if farm.token else {}
    return ask(farm, f"/api/v1/{path}", method, headers, body if isinstance(body, bytes) else json.dumps(body))


def entries(files):
    return [{"path": path, "sha256": sha256(content), "size": len(content)} for path, content in files.items()]


def list_files(farm, files):
    return send(farm, "POST", "uploads", {"files": entries(files)})


def upload(farm, files):
    """Returns the upload's id."""
    listed = list_files(farm, files)
    assert listed.status == 200, listed.body
    contents = {sha256(content): content for content in files.values()}
    for missing in listed.json["missing"]:
        step = listed.json["piece_bytes_max"]
        for offset in range(missing["received"], missing["size"], step):
            piece = contents[missing["sha256"]][offset:offset + step]
            assert send(farm, "PUT", f"files/{missing['sha256']}?offset={offset}", piece).status == 200
    return listed.json["id"]


def order(farm, route="jobs", **fields):
    request = {"request_id": uuid.uuid4().hex, **fields}
    while (answer := send(farm, "POST", route, request)).status == 202:
        pass
    return answer


def submit(farm, **fields):
    """Returns the job's id, as Farm takes it."""
    answer = order(farm, **fields)
    assert answer.status == 201, answer.body
    return str(answer.json["id"])


def refusal(answer, status=400):
    assert answer.status == status, answer.body
    return answer.json["error"]


def flags_of(options):
    return [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in options.items()]


def kept_files(farm):
    return {path.name for path in (farm.state / "uploads").iterdir()}
