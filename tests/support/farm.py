"""A farm of real processes, on free ports and in a folder of its own."""

import json
import subprocess
import urllib.request
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .processes import Process
from .programs import assert_no_sanitizer_report, program, read_images, run
from .waiting import PATIENCE_S, wait_until

ENDED_STATES = ("done", "failed", "cancelled")


class Farm:
    """Starts nothing until asked. Keyword options go to Process, and from there to subprocess.Popen."""

    master: Process

    def __init__(self, folder: Path, host: str = "127.0.0.1") -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.state = folder / "state"
        self.address = self.status_address = f"{host}:0"
        self.key_file: Path | None = None
        self.token: str | None = None
        self.processes: list[Process] = []
        self.worker_count = self.folder_count = 0

    @property
    def status_url(self) -> str:
        return f"http://{self.status_address}"

    @property
    def key_arguments(self) -> list[object]:
        return ["--key-file", self.key_file] if self.key_file else []

    def make_key(self) -> Path:
        """Everything that is started from here on uses the key."""
        self.key_file = self.folder / "farm.key"
        run("rtctl", "keygen", self.key_file)
        self.token = self.rtctl("token").stdout.strip()
        return self.key_file

    def spawn(self, name: str, *arguments: object, prefix: Sequence[object] = (), **options: Any) -> Process:
        """Starts one of our programs with just these arguments, and ends it with the farm."""
        process = Process([*prefix, program(name), *arguments], self.folder / f"{len(self.processes)}-{name}.log",
                          **options)
        self.processes.append(process)
        return process

    def start_master(self, *arguments: object, **options: Any) -> Process:
        """Returns once it serves. A later call uses the same ports and state folder, so it is a restart."""
        address_file = self.folder / "addresses"
        address_file.unlink(missing_ok=True)
        self.master = self.spawn("rtmaster", "--listen", self.address, "--status", self.status_address, "--state",
                                 self.state, "--address-file", address_file, *self.key_arguments, *arguments, **options)
        wait_until(lambda: address_file.exists() or not self.master.is_running, "the master's address file")
        assert address_file.exists(), f"the master did not start:\n{self.master.log}"
        addresses = dict(line.split("=", 1) for line in address_file.read_text().split())
        self.address, self.status_address = addresses["farm"], addresses["status"]
        return self.master

    def start_worker(self, *arguments: object, name: str | None = None, threads: int = 1, wait: bool = True,
                     **options: Any) -> Process:
        """Named w1, w2, ... and with a cache of its own. Arguments come last, so they override the farm's."""
        self.worker_count += 1
        worker = self.spawn("rtworker", "--master", self.address, "--name", name or f"w{self.worker_count}",
                            "--threads", threads, "--cache", self.folder / f"cache{self.worker_count}",
                            *self.key_arguments, *arguments, **options)
        if wait:
            worker.wait_for_log("joined")
        return worker

    def start(self, workers: int = 1) -> "Farm":
        self.start_master()
        for worker in [self.start_worker(wait=False) for _ in range(workers)]:
            worker.wait_for_log("joined")
        return self

    def rtctl(self, *arguments: object, **options: Any) -> "subprocess.CompletedProcess[str]":
        """As programs.run, aimed at this farm."""
        return run("rtctl", "--master", self.address, *self.key_arguments, *arguments, **options)

    def spawn_rtctl(self, *arguments: object, **options: Any) -> Process:
        return self.spawn("rtctl", "--master", self.address, *self.key_arguments, *arguments, **options)

    def get(self, path: str) -> bytes:
        """From the status port, with the token if there is one."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(self.status_url + path, headers=headers), timeout=PATIENCE_S) as answer:
            return bytes(answer.read())

    def submit(self, *arguments: object) -> str:
        return self.rtctl("submit", *arguments).stdout.strip()

    def job(self, job_id: str) -> Any:
        return json.loads(self.get(f"/api/v1/jobs/{job_id}"))

    def workers(self) -> dict[str, Any]:
        return {worker["name"]: worker for worker in json.loads(self.get("/api/v1/workers"))}

    def metric(self, name: str) -> float:
        """Of a series without labels, named without its rtfarm_ prefix."""
        lines = self.get("/metrics").decode().splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith(f"rtfarm_{name} "))

    def wait_for_state(self, job_id: str, state: str) -> Any:
        """Fails at once if the job ends in another state."""
        job = wait_until(lambda: now if (now := self.job(job_id))["state"] in (state, *ENDED_STATES) else None,
                         f"job {job_id} to be {state}")
        assert job["state"] == state, job
        return job

    def wait_for_progress(self, job_id: str, above: float = 0.0) -> Any:
        return wait_until(lambda: job if (job := self.job(job_id))["progress"] > above else None,
                          f"job {job_id} to pass {above:.0%}")

    def new_folder(self) -> Path:
        self.folder_count += 1
        return self.folder / f"out{self.folder_count}"

    def finish(self, job_id: str) -> dict[str, bytes]:
        """Waits for the job, and returns its files by name."""
        self.rtctl("wait", job_id)
        self.rtctl("fetch", job_id, "-o", out := self.new_folder())
        return read_images(out)

    def render(self, *arguments: object) -> dict[str, bytes]:
        """Through the farm."""
        self.rtctl("submit", "--wait", "-o", out := self.new_folder(), *arguments)
        return read_images(out)

    def render_alone(self, *arguments: object) -> dict[str, bytes]:
        """What `rtctl render` gives, which the farm must match."""
        run("rtctl", "render", "-o", out := self.new_folder(), *arguments)
        return read_images(out)

    def close(self) -> None:
        """Ends every process by SIGTERM, so that leak checks run, and fails on any sanitizer report."""
        try:
            for process in reversed(self.processes):
                process.stop()
        finally:
            for process in self.processes:
                process.kill()
        for process in self.processes:
            assert_no_sanitizer_report(process.log)

    def logs(self) -> str:
        return "".join(f"--- {process.log_path.name}\n{process.log[-4000:]}" for process in self.processes)
