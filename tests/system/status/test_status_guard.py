"""Who gets in: the token, the login link, and the checks that keep other sites' pages out."""

import os
import socket
from urllib.parse import quote

import pytest

from status_client import ask, read_to_end

NOBODY = 65534


def test_only_the_right_token_opens_a_keyed_farm(farm):
    farm.make_key()
    farm.start_master()
    wrong = farm.token[:-1] + ("0" if farm.token[-1] != "0" else "1")
    for header in f"Bearer {wrong}", f"Bearer {farm.token[:-1]}", f"Bearer {farm.token}0", "Bearer ", farm.token:
        answer = ask(farm, "/api/v1/jobs", headers={"Authorization": header})
        assert answer.status == 401 and "rtctl token" in answer.json["error"]
        assert answer.headers["WWW-Authenticate"].startswith("Bearer")
    assert ask(farm, f"/api/v1/jobs?token={farm.token}").status == ask(farm, "/nowhere").status == 401
    assert ask(farm, "/metrics", headers={"Authorization": f"bearer {farm.token}"}).status == 200
    assert ask(farm, "/healthz").status == 200
    assert farm.token not in farm.master.log


def test_the_login_link_trades_the_token_for_a_cookie(farm):
    farm.make_key()
    farm.start_master()
    refused = ask(farm, "/login?token=guess")
    assert refused.status == 401 and "Set-Cookie" not in refused.headers and b"not this farm" in refused.body
    login = ask(farm, f"/login?token=+{farm.token}%0A")
    assert (login.status, login.headers["Location"]) == (303, "./")
    cookie, *attributes = login.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Lax"} <= set(attributes)
    assert ask(farm, "/api/v1/jobs", headers={"Cookie": f"other=1; {cookie}"}).status == 200
    assert ask(farm, "/api/v1/jobs", headers={"Cookie": cookie[:-1]}).status == 401
    # A page on another port of the same host sends the cookie too.
    foreign = {"Cookie": cookie, "Origin": "http://127.0.0.1:1"}
    assert ask(farm, "/api/v1/jobs/1/cancel", "POST", foreign).status == 403


def test_the_login_takes_the_whole_link_and_logging_out_clears_its_cookie(farm):
    farm.make_key()
    farm.start_master()
    link = farm.rtctl("token", "--link").stdout
    for pasted in link, f"<{link.strip()}#/jobs/1>", f'"{farm.token.upper()}"':
        login = ask(farm, f"/login?token={quote(pasted, safe='')}")
        assert login.status == 303, pasted
    assert ask(farm, f"/login?token={quote(link.replace(farm.token, 'guess'), safe='')}").status == 401
    name = login.headers["Set-Cookie"].partition("=")[0]
    assert ask(farm, "/logout", "POST").headers["Set-Cookie"].startswith(f"{name}=; Max-Age=0;")


def ask_as_nobody(farm, request, headers=""):
    """A connection belongs to whoever made its socket."""
    os.seteuid(NOBODY)
    try:
        connection = socket.socket()
    finally:
        os.seteuid(0)
    host, port = farm.status_address.rsplit(":", 1)
    with connection:
        connection.connect((host, int(port)))
        connection.sendall(f"{request} HTTP/1.0\r\n{headers}\r\n".encode())
        return int(read_to_end(connection).split()[1])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_other_users_of_the_machine_need_a_key_or_insecure(farm, scene):
    farm.start_master()
    job_id = farm.submit(scene)
    for request in "GET /", "GET /metrics", "GET /api/v1/jobs", f"POST /api/v1/jobs/{job_id}/cancel":
        assert ask_as_nobody(farm, request) == 403, request
    assert ask_as_nobody(farm, "GET /healthz") == 200 and farm.job(job_id)["state"] == "queued"
    farm.master.stop()
    farm.start_master("--insecure")
    assert ask_as_nobody(farm, "GET /api/v1/jobs") == 200
    farm.master.stop()
    farm.make_key()
    farm.start_master()
    assert ask_as_nobody(farm, "GET /api/v1/jobs", f"Authorization: Bearer {farm.token}\r\n") == 200


def test_a_keyless_master_answers_only_to_its_own_names(farm):
    farm.start_master()
    for host in farm.status_address, "localhost:8000", "LOCALHOST", "[::1]:7480":
        assert ask(farm, "/api/v1/jobs", headers={"Host": host}).status == 200, host
    for host in "rebound.example", "localhost.example:7480", "127.0.0.1.example", "x" * 500:
        answer = ask(farm, "/api/v1/jobs", headers={"Host": host})
        assert answer.status == 403 and "Host" in answer.json["error"], host


def test_another_sites_page_cannot_drive_the_master(farm, scene):
    farm.start_master()
    job_id = farm.submit(scene)
    path = f"/api/v1/jobs/{job_id}/cancel"
    for origin in "http://site.example", "null", "http://127.0.0.1", f"{farm.status_url}.example":
        assert ask(farm, path, "POST", {"Origin": origin}).status == 403, origin
    assert farm.job(job_id)["state"] == "queued"
    answer = ask(farm, path, "POST", {"Origin": farm.status_url})
    assert answer.json["state"] == "cancelled"
    assert answer.headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
