"""Plain HTTP to a farm's status port, with every header in the test's hands."""

import http.client
import io
import json
import socket
from dataclasses import dataclass
from email.message import Message

import numpy
from PIL import Image

from support import scenes
from support.waiting import PATIENCE_S


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body.decode())


def ask(farm, path, method="GET", headers=None, body=None):
    connection = http.client.HTTPConnection(farm.status_address, timeout=PATIENCE_S)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())
    finally:
        connection.close()


def dial(farm):
    host, port = farm.status_address.rsplit(":", 1)
    return socket.create_connection((host, int(port)), timeout=PATIENCE_S)


def read_to_end(connection):
    received = b""
    try:
        while piece := connection.recv(65536):
            received += piece
    except ConnectionResetError:
        pass
    return received


def pixels(answer):
    assert answer.status == 200, answer.body
    return numpy.asarray(Image.open(io.BytesIO(answer.body))).astype(int)


def submit_long(farm, *arguments):
    """Far more work than any test waits for, in tiles that each take milliseconds."""
    scene = scenes.write_spheres(farm.folder / "long.json", width=640, height=480, samples=4096)
    return farm.submit(scene, "--tile", 8, *arguments)


def submit_half_done(farm):
    """A paused job with some tiles finished."""
    job_id = submit_long(farm)
    farm.wait_for_progress(job_id)
    farm.rtctl("pause", job_id)
    return job_id
