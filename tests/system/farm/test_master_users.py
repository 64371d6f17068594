"""A master without a key admits only its own user and root."""

import os
import socket
import subprocess
import tempfile

import pytest

from support import programs
from support.relay import Kind
from support.wire import PROTOCOL_VERSION, Wire

OTHER_USER = 54321

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="playing another user takes root")


def connect_as(user, address):
    """A socket belongs to the user who made it."""
    host, port = address.rsplit(":", 1)
    os.seteuid(user)
    try:
        return socket.create_connection((host.strip("[]"), int(port)), timeout=60)
    finally:
        os.seteuid(0)


def answer_to_hello(user, address):
    with Wire(connect_as(user, address)) as wire:
        wire.send(Kind.HELLO, PROTOCOL_VERSION, 1, 0, 0, "", "", 0, 0)
        return wire.receive()


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2", "[::1]"])
def test_another_user_is_told_how_to_get_in(farm, host):
    if host == "[::1]":
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            pytest.skip("no IPv6 on loopback")
    farm.address = f"{host}:0"
    farm.start_master()
    kind, _, text = answer_to_hello(OTHER_USER, farm.address)
    assert kind == Kind.BYE and f"not uid {OTHER_USER}" in text and "--key-file or --insecure" in text
    assert answer_to_hello(0, farm.address)[0] == Kind.WELCOME


def test_insecure_admits_every_user(farm):
    farm.start_master("--insecure")
    assert answer_to_hello(OTHER_USER, farm.address)[0] == Kind.WELCOME


def as_user(user):
    """With the right to read any file, since the build may lie in a private home."""
    return ["setpriv", f"--reuid={user}", "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]


@pytest.mark.skipif(bool(programs.sanitizers()), reason="the leak check cannot trace a process that changed user")
def test_another_users_master_is_used_only_by_its_address(farm):
    if subprocess.run(["unshare", "--net", "ip", "link", "set", "lo", "up"], capture_output=True).returncode:
        pytest.skip("the default port needs a network namespace of its own")
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, OTHER_USER, -1)
        alone = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        master = farm.spawn("rtmaster", "--insecure", "--state", f"{home}/state", prefix=alone + as_user(OTHER_USER))
        master.wait_for_log("dashboard at")
        beside = ["nsenter", f"--net=/proc/{master.pid}/ns/net"]
        stranger = beside + as_user(OTHER_USER + 1)
        assert "another user's" in programs.run("rtctl", "jobs", prefix=stranger, status=1).stderr
        programs.run("rtctl", "--master", "127.0.0.1:7400", "jobs", prefix=stranger)
        programs.run("rtctl", "jobs", prefix=beside + as_user(OTHER_USER))
        programs.run("rtctl", "jobs", prefix=beside)
        master.stop()
