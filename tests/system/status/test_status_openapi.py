"""Holds the server to its OpenAPI file: the same routes, and no status, type or field that the file does not give."""

import re

import jsonschema
import yaml

from status_client import ask, submit_half_done
from support.programs import ROOT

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
        statuses = []
        for job_id, image in jobs:
            name = "w1" if "workers" in pattern else "app.js" if "assets" in pattern else image
            answer = ask(farm, pattern.format(id=job_id, name=name) + "?value=1", method)
            check(answer, operation)
            statuses.append(answer.status)
        assert str(min(statuses)) in operation["responses"], f"{method} {pattern} never succeeded"


def test_query_parameters_keep_to_their_ranges(farm, scene):
    farm.start_master()
    job_id = farm.submit(scene)
    for (method, pattern), operation in OPERATIONS.items():
        path = pattern.format(id=job_id, name="spheres.png")
        for parameter in resolved(operation.get("parameters", [])):
            if "maximum" in (schema := parameter["schema"]):
                values = schema["minimum"] - 1, schema["minimum"], schema["maximum"], schema["maximum"] + 1
                statuses = [ask(farm, f"{path}?{parameter['name']}={value}", method).status for value in values]
                assert statuses == [400, 200, 200, 400], (path, parameter["name"])


def test_the_token_is_needed_exactly_where_the_file_says(farm):
    farm.make_key()
    farm.start_master()
    for (method, pattern), operation in OPERATIONS.items():
        is_open = operation.get("security") == []
        query = f"?token={farm.token}" if pattern == "/login" else ""
        answer = ask(farm, pattern.format(id=1, name="app.js") + query, method)
        check(answer, operation)
        assert (answer.status != 401) == is_open, pattern
