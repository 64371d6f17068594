"""Holds the server to its OpenAPI file: the same routes, and no status, type or field that the file does not give."""

import json
import re

import jsonschema
import yaml

from status_client import ask, submit_half_done
from support import uploads
from support.programs import ROOT
from upload_client import SMALL, entries, send, sha256, upload

SPEC_FILE = ROOT / "master/status/openapi.yaml"
SPEC = yaml.safe_load(SPEC_FILE.read_text())
OPERATIONS = {(method.upper(), path): operation for path, item in SPEC["paths"].items()
              for method, operation in item.items() if method != "parameters"}


def resolved(node):
    """With references followed, and objects closed: clients must allow for new fields, but the file may lack none."""
    if isinstance(node, list):
        return [resolved(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, section, kind, name = node["$ref"].split("/")
        return resolved(SPEC[section][kind][name])
    closed = {"additionalProperties": False} if node.get("type") == "object" else {}
    return {key: resolved(value) for key, value in node.items()} | closed


def check(answer, operation):
    responses = resolved(operation["responses"])
    response = responses.get(str(answer.status)) or responses["default"]
    content = response["content"][answer.headers.get_content_type()]
    if "schema" in content:
        jsonschema.Draft202012Validator.check_schema(content["schema"])
        jsonschema.Draft202012Validator(content["schema"]).validate(answer.json)
    for name, header in response.get("headers", {}).items():
        assert name in answer.headers or not header.get("required")


def test_the_file_lists_exactly_the_servers_routes():
    table = re.findall(r'\{"([A-Z]+)", "(/[^"]*)"', (ROOT / "master/status/routes.c").read_text())
    assert sorted(table) == sorted(OPERATIONS)


def test_every_operation_answers_as_described(farm, scene):
    farm.start()
    done = farm.submit(scene)
    farm.wait_for_state(done, "done")
    jobs = [(done, "spheres.png"), (submit_half_done(farm), "long.png"), ("999", "none.png")]
    assert farm.get("/api/v1/openapi.yaml") == SPEC_FILE.read_bytes()
    for (method, pattern), operation in sorted(OPERATIONS.items(), key=lambda item: item[0][0] == "DELETE"):
        if "requestBody" in operation or "{sha256}" in pattern:
            continue
        statuses = []
        for job_id, image in jobs:
            name = "w1" if "workers" in pattern else "app.js" if "assets" in pattern else image
            answer = ask(farm, pattern.format(id=job_id, name=name) + "?value=1", method)
            check(answer, operation)
            statuses.append(answer.status)
        assert str(min(statuses)) in operation["responses"], f"{method} {pattern} never succeeded"


def test_submitting_answers_as_described(farm):
    farm.start_master()
    files = {"a.glb": uploads.glb(), "sky.hdr": uploads.green_sky()}
    upload_id = upload(farm, files)
    order = {"request_id": "12345678", "upload": upload_id, "options": SMALL}
    unsent = {"files": entries({"new": b"new"})}
    for method, pattern, name, body, status in [
            ("POST", "uploads", "", unsent, 200), ("GET", "uploads/{sha256}", upload_id, b"", 200),
            ("PUT", "files/{sha256}", sha256(b"new") + "?offset=1", b"ew", 409),
            ("PUT", "files/{sha256}", sha256(b"new"), b"new", 200), ("POST", "checks", "", order, 200),
            ("POST", "jobs", "", order, 201), ("POST", "jobs", "", order, 200),
            ("POST", "jobs", "", order | {"options": {"camera": "none"}}, 400),
            ("GET", "jobs/{id}/source", "", b"", 200)]:
        operation = OPERATIONS[method, f"/api/v1/{pattern}"]
        if not isinstance(body, bytes):
            jsonschema.validate(body, resolved(operation["requestBody"])["content"]["application/json"]["schema"])
        answer = send(farm, method, pattern.format(id=1, sha256=name), body)
        assert answer.status == status, answer.body
        check(answer, operation)


def test_query_parameters_keep_to_their_ranges(farm, scene):
    farm.start_master()
    job_id = farm.submit(scene)
    order = json.dumps({"request_id": "12345678", "upload": upload(farm, {"a.glb": uploads.glb()})})
    for (method, pattern), operation in OPERATIONS.items():
        path = pattern.format(id=job_id, name="spheres.png", sha256="")
        body = order if "requestBody" in operation else None
        for parameter in resolved(operation.get("parameters", [])):
            if "maximum" in (schema := parameter["schema"]):
                values = schema["minimum"] - 1, schema["minimum"], schema["maximum"], schema["maximum"] + 1
                statuses = [ask(farm, f"{path}?{parameter['name']}={value}", method, body=body).status
                            for value in values]
                assert [status // 100 for status in statuses] == [4, 2, 2, 4], (path, parameter["name"])


def test_the_token_is_needed_exactly_where_the_file_says(farm):
    farm.make_key()
    farm.start_master()
    for (method, pattern), operation in OPERATIONS.items():
        is_open = operation.get("security") == []
        query = f"?token={farm.token}" if pattern == "/login" else ""
        answer = ask(farm, pattern.format(id=1, name="app.js", sha256="0" * 64) + query, method)
        check(answer, operation)
        assert (answer.status != 401) == is_open, pattern
