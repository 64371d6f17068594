"""A stand-in for the network between real workers and a real master, which watches and spoils what passes.

It makes a fault strike at an exact point of a job, however fast or busy the machine is.
"""

import contextlib
import socket
import struct
import threading
from collections.abc import Callable
from enum import IntEnum
from typing import Any

import msgpack  # type: ignore[import]

from .waiting import wait_until

Message = list[Any]  # the kind, then the fields in the order of proto/messages/messages.h
Filter = Callable[[Message], Message | None]

Kind = IntEnum("Kind", "HELLO BYE WELCOME PING FILE CHUNK LEASE REVOKE TILE LEASE_END HEARTBEAT GET_BLOB NO_BLOB "
               "SUBMIT OFFER WANT FRAME COMMIT ACCEPTED REQUEST REPLY ERROR FETCH WATCH PROGRESS WARNING INPUT "
               "DENOISE PIECE SHARE SEEK SOURCE DIGESTS SEEK_END SOURCE_FAILED RECEIVED",
               start=0)
Outcome = IntEnum("Outcome", "DONE RETURNED UNABLE CRASHED OUT_OF_MEMORY", start=0)
Phase = IntEnum("Phase", "IDLE FETCHING LOADING BUILDING TRACING DENOISING", start=0)
GREETING = b"RTFARM1\n"


class Direction:
    """What goes one way. A filter may change a message, drop it by returning None, or block to hold it back."""

    def __init__(self) -> None:
        self.filter: Filter = lambda message: message
        self.messages: list[Message] = []  # as they were sent
        self.raw = bytearray()

    def of_kind(self, kind: Kind) -> list[Message]:
        return [message for message in list(self.messages) if message[0] == kind]

    def wait_for(self, kind: Kind, count: int = 1) -> list[Message]:
        wait_until(lambda: len(self.of_kind(kind)) >= count, f"{count} of {kind.name} to reach the relay")
        return self.of_kind(kind)

    def pass_messages(self, source: socket.socket, sink: socket.socket) -> None:
        with source.makefile("rb") as stream:
            sink.sendall(stream.read(len(GREETING)))
            while len(header := stream.read(4)) == 4:
                body = stream.read(size := struct.unpack(">I", header)[0])
                if len(body) < size:
                    return
                self.messages.append(message := msgpack.unpackb(body))
                if (passed := self.filter(list(message))) is not None:
                    body = msgpack.packb(passed)
                    sink.sendall(struct.pack(">I", len(body)) + body)

    def pass_bytes(self, source: socket.socket, sink: socket.socket) -> None:
        while data := source.recv(65536):
            self.raw += data
            sink.sendall(data)


class Relay:
    """Point a worker or rtctl at `address`. With a key, only an opaque relay works, which just records bytes."""

    def __init__(self, master_address: str, opaque: bool = False) -> None:
        host, port = master_address.rsplit(":", 1)
        self.master = (host, int(port))
        self.opaque = opaque
        self.upward, self.downward = Direction(), Direction()
        self.passes_closes = True
        self.sockets = [socket.create_server(("127.0.0.1", 0))]
        self.address = f"127.0.0.1:{self.sockets[0].getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                near = self.sockets[0].accept()[0]
                far = socket.create_connection(self.master)
                self.sockets += [near, far]
                for direction, source, sink in ((self.upward, near, far), (self.downward, far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.pump, args=(direction, source, sink), daemon=True).start()

    def pump(self, direction: Direction, source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            (direction.pass_bytes if self.opaque else direction.pass_messages)(source, sink)
        with contextlib.suppress(OSError):
            if self.passes_closes:
                sink.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        for each in self.sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()


def lose_all_after_tiles(relay: Relay, count: int) -> None:
    """The master gets that many tiles and then nothing, so the job is sure to be under way and unfinished."""
    relay.upward.filter = lambda message: message if len(relay.upward.of_kind(Kind.TILE)) <= count else None
