"""A proxy before the status port, which can keep some answers waiting as a slow link would."""

import contextlib
import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Forwarder(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        if self.server.held and self.server.held in self.path and "/tiles" not in self.path:
            self.server.opened.wait()
        with contextlib.suppress(OSError), contextlib.closing(http.client.HTTPConnection(self.server.target)) as master:
            master.request("GET", self.path)
            answer = master.getresponse()
            self.send_response(answer.status)
            self.send_header("Content-Type", answer.headers["Content-Type"])
            self.end_headers()
            self.wfile.write(answer.read())

    def log_message(self, *arguments):
        pass


class Gate(ThreadingHTTPServer):
    """Holds the pictures whose paths have `held` in them, until `opened` is set."""

    def __init__(self, farm, held=None):
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.target, self.held, self.opened, self.paths = farm.status_address, held, threading.Event(), []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever).start()

    def __exit__(self, *exception):
        self.opened.set()
        self.shutdown()
        self.server_close()
