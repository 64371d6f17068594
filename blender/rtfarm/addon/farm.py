"""A farm's status port. Calls block, and ride out a master that is away or busy."""

import hashlib
import http.client
import json
import os
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

USUAL_PORT = 7480
TIMEOUT_S, RETRY_S, PATIENCE_S = 60, 2, 3600
BLOCK_BYTES = 1 << 20


class FarmError(Exception):
    """Its message is for the user."""

    def __init__(self, message: str, status: int = 0, answer: Any = None) -> None:
        super().__init__(message)
        self.status, self.answer = status, answer


class Stopped(Exception):
    pass


def file_hash(path: Path) -> str:
    hasher = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            hasher.update(block)
    return hasher.hexdigest()


def token_in(text: str) -> str:
    """A token, or the link of `rtctl token --link`."""
    return parse_qs(urlsplit(text).query).get("token", [""])[0] if "token=" in text else text


class Farm:
    def __init__(self, address: str, token: str, certificate: str, stop: threading.Event) -> None:
        try:
            self.url = urlsplit(address if "://" in address else f"http://{address}")
            self.port = self.url.port or (None if "://" in address else USUAL_PORT)
        except ValueError as failure:
            raise FarmError(f"'{address}' is no address: {failure}") from failure
        if self.url.scheme not in ("http", "https") or not self.url.hostname:
            raise FarmError(f"'{address}' is no address; expected the dashboard's, such as farm:{USUAL_PORT}")
        self.prefix = self.url.path.removesuffix("/login").rstrip("/")
        self.tls = ssl.create_default_context(cafile=certificate or None) if self.url.scheme == "https" else None
        token = token_in(token or (address if "token=" in address else ""))
        self.headers = {"Authorization": f"Bearer {quote(token)}"} if token else {}
        self.stop = stop
        self.trouble = ""
        # Until the farm has answered once, a failure is most likely a wrong address.
        self.patience_s = 0

    def greet(self) -> None:
        self.headers["Rtfarm-State-Id"] = str(self.ask("GET", "farm")["state_id"])
        self.patience_s = PATIENCE_S

    def job_url(self, job_id: int) -> str:
        port = f":{self.port}" if self.port and not self.url.port else ""
        return f"{self.url.scheme}://{self.url.netloc}{port}{self.prefix}/#/jobs/{job_id}"

    def pause(self, seconds: float) -> None:
        if self.stop.wait(seconds):
            raise Stopped

    def exchange(self, method: str, route: str, body: "bytes | None", read: Callable[[Any], Any]) -> Any:
        host = self.url.hostname or ""
        connection = (http.client.HTTPSConnection(host, self.port, timeout=TIMEOUT_S, context=self.tls) if self.tls
                      else http.client.HTTPConnection(host, self.port, timeout=TIMEOUT_S))
        try:
            kind = "application/octet-stream" if method == "PUT" else "application/json"
            connection.request(method, f"{self.prefix}/api/v1/{route}", body, self.headers | {"Content-Type": kind})
            response = connection.getresponse()
            if response.status < 300:
                return read(response)
            answer = json.load(response) if "json" in response.getheader("Content-Type", "") else {}
        except ValueError as failure:
            raise FarmError(f"{self.url.netloc} is not an rtfarm dashboard: {failure}") from failure
        finally:
            connection.close()
        message = answer.get("error", f"{self.url.netloc} answered {response.status} {response.reason}")
        if response.status == 401:
            message = "the farm needs its token, which `rtctl token` prints, and this is not it"
        raise FarmError(message, response.status, answer)

    def persist(self, method: str, route: str, body: "bytes | None", read: Callable[[Any], Any]) -> Any:
        """Every request of ours may safely be made twice."""
        deadline = time.monotonic() + self.patience_s
        while True:
            try:
                result, self.trouble = self.exchange(method, route, body, read), ""
                return result
            except FarmError as failure:
                if failure.status not in (502, 503, 504):
                    raise
                self.trouble = str(failure)
            except (OSError, http.client.HTTPException) as failure:
                self.trouble = f"cannot reach {self.url.netloc}: {failure}"
            if time.monotonic() >= deadline:
                raise FarmError(self.trouble)
            self.pause(RETRY_S)

    def ask(self, method: str, route: str, body: object = None) -> Any:
        return self.persist(method, route, None if body is None else json.dumps(body).encode(), json.load)

    def send_file(self, path: Path, missing: Any, piece_bytes: int) -> Iterator[int]:
        """Yields how much of it the farm has."""
        received = missing["received"]
        with path.open("rb") as file:
            while received < missing["size"]:
                self.pause(0)
                file.seek(received)
                try:
                    received = self.persist("PUT", f"files/{missing['sha256']}?offset={received}",
                                            file.read(piece_bytes), json.load)["received"]
                except FarmError as failure:
                    if failure.status != 409 or "received" not in failure.answer:
                        raise
                    received = failure.answer["received"]
                yield received

    def upload(self, folder: Path, on_progress: Callable[[float], None]) -> str:
        """Sends those of the folder's files that the farm lacks. Their paths start with the folder's name."""
        paths = {path: file_hash(path) for path in sorted(folder.rglob("*")) if path.is_file()}
        upload = self.ask("POST", "uploads", {"files": [
            {"path": path.relative_to(folder.parent).as_posix(), "sha256": sha256, "size": path.stat().st_size}
            for path, sha256 in paths.items()]})
        by_hash = {sha256: path for path, sha256 in paths.items()}
        sent, total = 0, sum(missing["size"] for missing in upload["missing"])
        for missing in upload["missing"]:
            for received in self.send_file(by_hash[missing["sha256"]], missing, upload["piece_bytes_max"]):
                on_progress((sent + received) / total)
            sent += missing["size"]
        return str(upload["id"])

    def read_upload(self, route: str, body: object) -> Any:
        """The farm answers early while it is still reading the scene."""
        while (answer := self.ask("POST", route, body)).get("state") == "reading":
            pass
        return answer

    def images(self, job: Any) -> Iterator[Any]:
        """Takes the job with its first page of them."""
        page, offset = job["images"], 0
        while page:
            yield from page
            offset += len(page)
            page = self.ask("GET", f"jobs/{job['id']}?offset={offset}")["images"] if offset < job["image_count"] else []

    def download(self, job_id: int, image: Any, path: Path) -> None:
        """The path holds its old content, or all of the new."""
        data = self.persist("GET", f"jobs/{job_id}/images/{quote(image['name'], safe='')}", None,
                            lambda response: response.read())
        if hashlib.sha256(data).hexdigest() != image["sha256"]:
            raise FarmError(f"{image['name']} was damaged on its way from the farm")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.part")
        try:
            draft.write_bytes(data)
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
