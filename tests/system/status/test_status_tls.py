"""The status port as HTTPS."""

import http.client
import json
import os
import ssl
import subprocess

import pytest

from status_client import ask
from support.programs import run
from support.waiting import PATIENCE_S
from upload_client import entries, sha256


def make_certificate(folder, name):
    paths = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=farm", "-addext", "subjectAltName=IP:127.0.0.1", "-out", paths[0],
                    "-keyout", paths[1]], check=True, capture_output=True)
    return paths


def test_it_serves_logins_uploads_and_files_over_tls_only(farm, tmp_path, scene):
    certificate, key = make_certificate(tmp_path, "farm")
    farm.make_key()
    farm.start_master("--status-cert", certificate, "--status-key", key)
    farm.start_worker()
    secure = http.client.HTTPSConnection(farm.status_address, timeout=PATIENCE_S,
                                         context=ssl.create_default_context(cafile=certificate))

    def exchange(method, path, body=None, **headers):
        secure.request(method, path, body, headers)
        response = secure.getresponse()
        return response, response.read()

    status = farm.master.wait_for_log(r"rtctl token --status (\S+)")[1]
    link = farm.rtctl("token", "--status", status).stdout.strip()
    assert link == f"https://{farm.status_address}/login?token={farm.token}"
    cookie, *attributes = exchange("GET", link.split(farm.status_address)[1])[0].headers["Set-Cookie"].split("; ")
    assert "Secure" in attributes
    content = os.urandom(3 << 20)
    exchange("POST", "/api/v1/uploads", json.dumps({"files": entries({"a": content})}), Cookie=cookie)
    sent = exchange("PUT", f"/api/v1/files/{sha256(content)}", content, Cookie=cookie,
                    Origin=f"https://{farm.status_address}")[1]
    assert json.loads(sent) == {"received": len(content)}
    picture = farm.render(scene)["spheres.png"]
    assert exchange("GET", "/api/v1/jobs/1/images/spheres.png", Cookie=cookie)[1] == picture
    secure.close()
    with pytest.raises((http.client.HTTPException, ConnectionError)):
        ask(farm, "/healthz")


def test_a_wrong_certificate_stops_the_start_by_name(tmp_path):
    (certificate, key), (_, other_key) = make_certificate(tmp_path, "farm"), make_certificate(tmp_path, "other")
    for flags, status, cause in [(["--status-cert", certificate], 2, "go together"),
                                 (["--status-cert", certificate, "--status-key", other_key], 1, "its own key"),
                                 (["--status-cert", key, "--status-key", certificate], 1, "its own key"),
                                 (["--status-cert", tmp_path / "none", "--status-key", key], 1, "--status-cert: ")]:
        result = run("rtmaster", "--listen", "127.0.0.1:0", "--status", "127.0.0.1:0", "--state", tmp_path / "state",
                     *flags, status=status)
        assert cause in result.stderr
