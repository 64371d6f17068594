"""The farm's protocol in Python, without a key: enough to play a worker or a client.

A message is a list of its kind and its fields, as in proto/messages/messages.h.
"""

import contextlib
import enum
import json
import re
import socket
import struct
import zlib

import msgpack

from support.programs import ROOT
from support.relay import GREETING, Kind, Outcome, Relay, lose_all_after_tiles
from support.waiting import PATIENCE_S, wait_until

Verb = enum.IntEnum("Verb", "FARM JOBS JOB WORKERS LOGS STATS TILES PAUSE RESUME CANCEL RETRY PRIORITY REMOVE GC DRAIN "
                    "UNDRAIN INPUTS", start=0)

PROTOCOL_VERSION = 2
REVISION = int(re.findall(r"REVISION = (\d+)", (ROOT / "common/scene/revision.h").read_text())[0])


def connect(address):
    host, port = address.rsplit(":", 1)
    connection = socket.create_connection((host.strip("[]"), int(port)), timeout=PATIENCE_S)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def frame(message):
    body = msgpack.packb(message)
    return struct.pack(">I", len(body)) + body


class Wire:
    """Messages over a socket, from either end."""

    def __init__(self, connection):
        self.socket = connection
        self.socket.sendall(GREETING)
        assert self.read(len(GREETING)) == GREETING

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()

    def read(self, size):
        data = bytearray()
        while len(data) < size:
            if not (piece := self.socket.recv(size - len(data))):
                raise ConnectionError("closed")
            data += piece
        return bytes(data)

    def send(self, *message):
        self.socket.sendall(frame(message))

    def receive(self):
        return msgpack.unpackb(self.read(struct.unpack(">I", self.read(4))[0]), unicode_errors="replace")

    def expect(self, kind):
        """Skips to the next message of this kind, and returns its fields."""
        while (message := self.receive())[0] != kind:
            assert message[0] not in (Kind.BYE, Kind.ERROR), message
        return message[1:]


class Client(Wire):
    def __init__(self, address):
        super().__init__(connect(address))
        self.send(Kind.HELLO, PROTOCOL_VERSION, 1, 0, 0, "", "", 0, 0)
        self.state_id, self.run_id, _ = self.expect(Kind.WELCOME)

    def request(self, verb, job_id=0, name="", value=0, offset=0, limit=0):
        self.send(Kind.REQUEST, verb, int(job_id), name, value, 0, offset, limit)
        return json.loads(self.expect(Kind.REPLY)[0])


class Lease:
    def __init__(self, fields):
        self.id, self.job_id, self.scene_hash, self.scene_size, self.camera, self.tile_side, indices = fields
        self.tiles = [index for index, in struct.iter_unpack("<I", indices)]


class FakeWorker(Wire):
    """Says hello, and then does only what the test tells it to."""

    def __init__(self, address, name="fake", instance_id=0, threads=1, can_denoise=False):
        super().__init__(connect(address))
        self.send(Kind.HELLO, PROTOCOL_VERSION, 0, REVISION, threads, name, "portable", instance_id, int(can_denoise))
        self.expect(Kind.WELCOME)

    def next_lease(self):
        return Lease(self.expect(Kind.LEASE))

    def send_flat_tile(self, lease, index, value=0.0):
        """For a whole tile of colour alone."""
        pixels = struct.pack("<f", value) * (3 * lease.tile_side ** 2)
        self.send(Kind.TILE, lease.id, index, zlib.crc32(pixels), 1, 1000, b"\0" + pixels)

    def end_lease(self, lease, outcome=Outcome.DONE, reason=""):
        self.send(Kind.LEASE_END, lease.id, outcome, 0, 0, 0, 1000, reason, 0)


def render_some_tiles(farm, count):
    """Has a real worker deliver exactly this many tiles and go, which leaves a job half done however short it is."""
    with contextlib.closing(Relay(farm.address)) as relay:
        lose_all_after_tiles(relay, count)
        worker = farm.start_worker("--master", relay.address, name="rationed")
        wait_until(lambda: farm.workers()["rationed"]["tiles_done"] == count, f"{count} tiles")
        worker.stop()
    wait_until(lambda: "rationed" not in farm.workers(), "the worker to go")


def record_submit(farm, *arguments):
    """Submits with rtctl, and returns the job's id and the messages from SUBMIT to COMMIT."""
    with contextlib.closing(Relay(farm.address)) as relay:
        job_id = farm.submit("--master", relay.address, *arguments)
    return job_id, [message for message in relay.upward.messages if Kind.FILE <= message[0] <= Kind.COMMIT]
