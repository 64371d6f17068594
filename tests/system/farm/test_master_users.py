"""A master without a key admits only its own user and root."""

import os
import socket

import pytest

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
        wire.send(Kind.HELLO, PROTOCOL_VERSION, 1, 0, 0, "", "", 0)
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
