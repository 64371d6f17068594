"""Clients that send rubbish, stall or vanish harm nobody else."""

import contextlib
import random
import resource

import pytest

from status_client import ask, dial, read_to_end, submit_half_done
from support import scenes
from support.waiting import wait_until

REQUEST = "GET {} HTTP/1.1\r\nHost: localhost\r\n\r\n"


def test_garbage_is_dropped(farm):
    farm.start_master()
    chance = random.Random(1)
    good = REQUEST.format("/api/v1/jobs/1/images/a.png?partial=1").encode()
    damaged = [bytes(chance.randrange(256) if chance.random() < 0.03 else byte for byte in good) for _ in range(300)]
    oversized = [b"GET /" + b"a" * 100000, b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 20000,
                 b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + (b"1000\r\n" + bytes(4096) + b"\r\n") * 9]
    for data in [chance.randbytes(5000), b"GET  HTTP/1.0\r\n\r\n", b"GET * HTTP/1.0\r\n\r\n", *oversized]:
        with dial(farm) as connection, contextlib.suppress(ConnectionError):
            connection.sendall(data)
            assert not connection.recv(12).endswith(b" 200")
    for data in damaged:
        with dial(farm) as connection:
            connection.sendall(data)
    assert ask(farm, "/healthz").status == 200


def test_a_large_body_is_refused_unread(farm):
    farm.start_master()
    assert ask(farm, "/api/v1/jobs/1/pause", "POST", {"Content-Length": str(10 ** 12)}).status == 413


def test_a_crowd_of_stalled_connections_keeps_nobody_out(farm):
    farm.start_master()
    with contextlib.ExitStack() as stack:
        crowd = []
        for _ in range(600):
            crowd.append(stack.enter_context(dial(farm)))
            crowd[-1].sendall(b"GET /healthz HT")
        assert ask(farm, "/healthz").status == 200
        assert read_to_end(crowd[0]) == b""
        crowd[-1].sendall(b"TP/1.0\r\n\r\n")
        assert read_to_end(crowd[-1]).endswith(b"ok\n")


def test_running_out_of_descriptors_passes(farm):
    farm.start_master(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    with contextlib.ExitStack() as stack:
        crowd = [stack.enter_context(dial(farm)) for _ in range(80)]
        assert read_to_end(crowd[0]) == b""
    assert ask(farm, "/healthz").status == 200


@pytest.mark.slow
def test_a_silent_connection_times_out(farm):
    farm.start_master()
    with dial(farm) as connection:
        assert read_to_end(connection) == b""


def test_readers_that_stall_hold_bounded_memory(farm, tmp_path):
    farm.start_master()
    job_id = farm.submit(scenes.write(tmp_path / "big.json", scenes.spheres("big.ppm", 4000, 4000)))
    path = f"/api/v1/jobs/{job_id}/images/big.ppm?partial=1"
    with contextlib.ExitStack() as stack:
        statuses = []
        for _ in range(4):
            reader = stack.enter_context(dial(farm))
            reader.sendall(REQUEST.format(path).encode())
            statuses.append(int(reader.recv(12).split()[1]))
        assert statuses == [200, 200, 200, 503]
        assert ask(farm, "/api/v1/jobs").status == 200
    wait_until(lambda: ask(farm, path, "HEAD").status == 200, "the memory to be given back")


@pytest.mark.tsan
def test_requests_in_flight_survive_their_clients_and_the_masters_stop(farm):
    farm.start()
    image = f"/api/v1/jobs/{submit_half_done(farm)}/images/long.png"
    requests = [REQUEST.format(image + rest).encode() for rest in ("?partial=1", "/preview", "/tiles") * 5]
    for request in requests:
        with dial(farm) as connection:
            connection.sendall(request)
    with contextlib.ExitStack() as stack:
        for request in requests:
            stack.enter_context(dial(farm)).sendall(request * 3)
        assert ask(farm, "/healthz").status == 200
        assert farm.master.stop() == 0
