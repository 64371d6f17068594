"""The farm's protocol in Python, without a key: enough to play a worker, a client or the network between them.

A message is a list of its kind and its fields, as in proto/messages.h.
"""

import contextlib
import enum
import hashlib
import json
import re
import socket
import struct
import threading
import zlib

import msgpack

from support.programs import ROOT
from support.waiting import PATIENCE_S, wait_until

Kind = enum.IntEnum("Kind", "HELLO BYE WELCOME PING FILE CHUNK LEASE REVOKE TILE LEASE_END HEARTBEAT GET_BLOB NO_BLOB "
                    "SUBMIT OFFER WANT FRAME COMMIT ACCEPTED REQUEST REPLY ERROR FETCH WATCH PROGRESS", start=0)
Verb = enum.IntEnum("Verb", "FARM JOBS JOB WORKERS LOGS STATS TILES PAUSE RESUME CANCEL RETRY PRIORITY REMOVE GC DRAIN "
                    "UNDRAIN", start=0)
Outcome = enum.IntEnum("Outcome", "DONE RETURNED UNABLE CRASHED OUT_OF_MEMORY", start=0)

GREETING = b"RTFARM1\n"
PROTOCOL_VERSION = 1
REVISION = int(re.findall(r"REVISION = (\d+)", (ROOT / "common/scene/revision.h").read_text())[0])
CHUNK_BYTES = 256 * 1024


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

    def send_file(self, data):
        self.send(Kind.FILE, hashlib.sha256(data).digest(), len(data), "")
        for start in range(0, len(data), CHUNK_BYTES):
            self.send(Kind.CHUNK, data[start:start + CHUNK_BYTES])


class Client(Wire):
    def __init__(self, address):
        super().__init__(connect(address))
        self.send(Kind.HELLO, PROTOCOL_VERSION, 1, 0, 0, "", "", 0)
        self.expect(Kind.WELCOME)

    def request(self, verb, job_id=0, name="", value=0, offset=0, limit=0):
        self.send(Kind.REQUEST, verb, int(job_id), name, value, 0, offset, limit)
        return json.loads(self.expect(Kind.REPLY)[0])


class Lease:
    def __init__(self, fields):
        self.id, self.job_id, self.scene_hash, self.scene_size, self.camera, self.tile_side, indices = fields
        self.tiles = [index for index, in struct.iter_unpack("<I", indices)]


class FakeWorker(Wire):
    """Says hello, and then does only what the test tells it to."""

    def __init__(self, address, name="fake", instance_id=0):
        super().__init__(connect(address))
        self.send(Kind.HELLO, PROTOCOL_VERSION, 0, REVISION, 1, name, "portable", instance_id)
        self.expect(Kind.WELCOME)

    def next_lease(self):
        return Lease(self.expect(Kind.LEASE))

    def send_flat_tile(self, lease, index, value=0.0):
        """For a whole tile of colour alone."""
        pixels = struct.pack("<f", value) * (3 * lease.tile_side ** 2)
        self.send(Kind.TILE, lease.id, index, zlib.crc32(pixels), 1, 1000, b"\0" + pixels)

    def end_lease(self, lease, outcome=Outcome.DONE, reason=""):
        self.send(Kind.LEASE_END, lease.id, outcome, 0, 0, 0, 1000, reason)


class Relay:
    """Stands between the master and its peers. Each hook gets a message and returns those to pass on in its place;
    it may raise ConnectionError to cut the connection."""

    def __init__(self, master_address, to_master=None, from_master=None):
        self.master_address = master_address
        self.hooks = [hook or (lambda message: [message]) for hook in (to_master, from_master)]
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=self.listener.accept()[:1], daemon=True).start()

    def serve(self, connection):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with connection, contextlib.suppress(OSError):
            master, peer = Wire(connect(self.master_address)), Wire(connection)
            threading.Thread(target=self.pump, args=(master, peer, self.hooks[1]), daemon=True).start()
            self.pump(peer, master, self.hooks[0])

    @staticmethod
    def pump(source, sink, hook):
        with source, sink, contextlib.suppress(OSError):
            while True:
                for message in hook(source.receive()):
                    sink.send(*message)


def render_some_tiles(farm, count):
    """Has a real worker deliver exactly this many tiles and go, which leaves a job half done however short it is."""
    passed = []

    def ration(message):
        if message[0] in (Kind.TILE, Kind.LEASE_END) and len(passed) == count:
            return []
        passed.extend([message] if message[0] == Kind.TILE else [])
        return [message]

    with Relay(farm.address, to_master=ration) as relay:
        worker = farm.start_worker("--master", relay.address, name="rationed")
        wait_until(lambda: farm.workers()["rationed"]["tiles_done"] == count, f"{count} tiles")
        worker.stop()
    wait_until(lambda: "rationed" not in farm.workers(), "the worker to go")


def record_submit(farm, *arguments):
    """Submits with rtctl, and returns the job's id and the messages from SUBMIT to COMMIT."""
    messages = []
    with Relay(farm.address, to_master=lambda message: messages.append(message) or [message]) as relay:
        job_id = farm.submit("--master", relay.address, *arguments)
    return job_id, [message for message in messages if Kind.FILE <= message[0] <= Kind.COMMIT]


def metric(farm, part_of_name):
    return float(re.findall(rf"^\w*{part_of_name}\w* (\S+)$", farm.get("/metrics").decode(), re.MULTILINE)[0])
