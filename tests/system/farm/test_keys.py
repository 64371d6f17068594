"""With a key, all farm traffic is TLS 1.3, each side proves that it holds the key, and strangers get no data."""

import contextlib
import socket
import ssl
import subprocess
import urllib.error
from pathlib import Path

import pytest

from support import programs, scenes
from support.relay import GREETING, Relay

SECRET_NAME = "unannounced-film"
TLS_13_CHOSEN = bytes.fromhex("002b00020304")  # the supported_versions extension of a ServerHello
ALERT, HANDSHAKE, APPLICATION_DATA = 21, 22, 23


@pytest.fixture
def keyed(farm):
    farm.make_key()
    farm.start_master()
    return farm


@pytest.fixture
def other_key(rtctl, tmp_path):
    rtctl("keygen", "other.key")
    return tmp_path / "other.key"


def record_types(stream):
    """Fails unless the stream is TLS records from end to end, of which the last may be cut short."""
    types = []
    while len(stream) >= 5:
        assert 20 <= stream[0] <= APPLICATION_DATA and stream[1] == 3
        types.append(stream[0])
        stream = stream[5 + int.from_bytes(stream[3:5], "big"):]
    return types


def answer_to(farm, data):
    host, port = farm.address.split(":")
    with socket.create_connection((host, int(port)), timeout=60) as connection, connection.makefile("rb") as stream:
        connection.sendall(data)
        return stream.read()


@pytest.mark.tsan
def test_a_keyed_farm_gives_the_same_bytes_and_shows_none_on_the_wire(keyed, tmp_path):
    scene = scenes.write_terrain(tmp_path / f"{SECRET_NAME}.json")
    with contextlib.closing(Relay(keyed.address, opaque=True)) as relay:
        worker = keyed.start_worker("--master", relay.address, name=SECRET_NAME, threads=2)
        assert keyed.render(scene) == keyed.render_alone(scene)
        worker.stop()
    assert TLS_13_CHOSEN in relay.downward.raw[:200]
    for stream in (relay.upward.raw, relay.downward.raw):
        assert record_types(stream).count(APPLICATION_DATA) > 3 and SECRET_NAME.encode() not in stream


def test_a_recorded_submit_cannot_be_replayed(keyed, scene):
    with contextlib.closing(Relay(keyed.address, opaque=True)) as relay:
        job_id = keyed.rtctl("--master", relay.address, "submit", scene, "--name", SECRET_NAME).stdout.strip()
    assert record_types(relay.upward.raw)[0] == HANDSHAKE and SECRET_NAME.encode() not in relay.upward.raw
    keyed.rtctl("cancel", job_id)
    keyed.rtctl("rm", job_id)
    answer_to(keyed, relay.upward.raw)
    keyed.master.wait_for_log("did not prove that it holds the key")
    assert SECRET_NAME not in keyed.rtctl("jobs").stdout


@pytest.mark.parametrize("has_key, told, logged", [(False, "requires a key", "has no key"),
                                                   (True, "wrong key", "wrong key")], ids=["no key", "wrong key"])
def test_strangers_get_a_clear_refusal_and_no_data(keyed, scene, other_key, tmp_path, has_key, told, logged):
    keyed.submit(scene, "--name", SECRET_NAME)
    with contextlib.closing(Relay(keyed.address, opaque=True)) as relay:
        stranger = ["--master", relay.address, *(["--key-file", other_key] if has_key else [])]
        for command in (["jobs"], ["submit", scene]):
            result = programs.run("rtctl", *stranger, *command, status=1)
            assert told in result.stderr and result.stdout == ""
        assert told in programs.run("rtworker", *stranger, "--cache", tmp_path / "cache", status=1).stderr
    keyed.master.wait_for_log(f"refused 127.0.0.1:.*{logged}", count=3)
    assert (record_types(relay.downward.raw) == [ALERT] * 3) if has_key else relay.downward.raw == b"RTFARMK\n" * 3
    assert not keyed.workers()


def test_frames_behind_a_plain_greeting_are_not_heard(keyed):
    hello = b"\x98\x00\x01\x00\x01\x01\xa1x\xa4avx2\x01"
    assert answer_to(keyed, GREETING + len(hello).to_bytes(4, "big") + hello) == b"RTFARMK\n"
    assert not keyed.workers()


def test_a_side_with_a_key_does_not_talk_to_a_master_without_one(farm, other_key, scene):
    farm.start_master()
    assert "master has no key" in farm.rtctl("--key-file", other_key, "submit", scene, status=1).stderr
    worker = farm.start_worker("--key-file", other_key, wait=False)
    assert worker.wait() == 1 and "master has no key" in worker.log
    farm.master.wait_for_log("started without --key-file", count=2)


def test_a_certificate_is_no_substitute_for_the_key(farm, other_key, tmp_path):
    pem = tmp_path / "impostor.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=127.0.0.1", "-keyout", pem,
                    "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with socket.create_server(("127.0.0.1", 0)) as impostor:
        impostor.settimeout(60)
        # Not even a certificate that the machine trusts.
        worker = farm.start_worker("--master", f"127.0.0.1:{impostor.getsockname()[1]}", "--key-file", other_key,
                                   wait=False, env={"SSL_CERT_FILE": pem})
        with pytest.raises(ssl.SSLError):
            context.wrap_socket(impostor.accept()[0], server_side=True)
    assert worker.wait() == 1
    assert "did not prove that it holds the key" in worker.log


def test_a_master_restarted_with_the_wrong_key_does_not_empty_the_farm(keyed, other_key, scene):
    worker = keyed.start_worker()
    keyed.master.stop()
    keyed.start_master("--key-file", other_key)
    worker.wait_for_log("wrong key.*will keep trying")
    keyed.master.stop()
    keyed.start_master()
    assert keyed.render(scene) == keyed.render_alone(scene)


def test_the_status_port_wants_the_token_of_this_key(keyed, rtctl, other_key):
    assert keyed.get("/api/v1/workers")
    for keyed.token in (None, rtctl("--key-file", other_key, "token").stdout.strip()):
        assert keyed.get("/healthz")
        with pytest.raises(urllib.error.HTTPError, match="401"):
            keyed.get("/api/v1/workers")


@pytest.mark.parametrize("flag", ["--listen", "--status"])
def test_listening_off_loopback_needs_a_key_or_insecure(tmp_path, flag):
    result = programs.run("rtmaster", "--listen", "127.0.0.1:0", "--status", "127.0.0.1:0", flag, "0.0.0.0:0",
                          "--state", tmp_path / "state", status=1)
    assert "--key-file" in result.stderr and "--insecure" in result.stderr


def test_secrets_stay_out_of_logs_command_lines_and_stored_files(keyed, scene):
    worker = keyed.start_worker()
    keyed.render(scene)
    keyed.workers()
    assert keyed.key_file.stat().st_mode & 0o777 == 0o600
    digits = keyed.key_file.read_text().strip().split(":")[1]
    places = [path for path in keyed.folder.rglob("*") if path.is_file() and path != keyed.key_file]
    for pid in (keyed.master.pid, worker.pid, *worker.children()):
        places += [Path(f"/proc/{pid}/cmdline"), Path(f"/proc/{pid}/environ")]
    for place in places:
        content = place.read_bytes()
        assert not any(secret in content for secret in (digits.encode(), bytes.fromhex(digits), keyed.token.encode()))


def test_a_key_that_everyone_may_read_gets_a_warning(keyed):
    keyed.key_file.chmod(0o644)
    assert "chmod 600" in keyed.rtctl("jobs").stderr
