"""One press of a button, on a thread of its own: export in another Blender, upload, then follow the job."""

import json
import os
import shutil
import subprocess
import threading
import uuid
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .farm import Farm, FarmError, Stopped

POLL_S = 0.5
PROGRESS = "rtfarm: "


@dataclass
class Order:
    """All that a task needs of Blender, gathered before it starts."""

    scratch: Path  # holds the copy of the scene, and is the task's to remove
    command: "list[str]"
    login: "dict[str, str]"
    options: "dict[str, object]"
    outputs: "dict[int, Path]"  # by frame; none for a check
    warnings: "list[str]" = field(default_factory=list)
    disk_caches: "Path | None" = None  # of simulations; Blender looks for them beside the file

    @property
    def export_folder(self) -> Path:
        return self.scratch / "shot"


class Task(threading.Thread):
    """The panel reads the public fields while it runs."""

    def __init__(self, order: Order) -> None:
        super().__init__(daemon=True)
        self.order, self.stop = order, threading.Event()
        self.cancels_job = False
        self.exporter: subprocess.Popen[str] | None = None
        self.farm: Farm | None = None
        self.status, self.error, self.job_url = "Contacting the farm", "", ""
        self.progress: float | None = None
        self.warnings = list(order.warnings)
        self.written: list[Path] = []

    def end(self, cancels_job: bool) -> None:
        self.cancels_job = cancels_job
        self.stop.set()
        if self.exporter:
            self.exporter.kill()

    def run(self) -> None:
        try:
            login = self.order.login
            farm = self.farm = Farm(login["address"], login["token"], login["certificate"], self.stop)
            farm.greet()
            self.send(farm, self.export())
        except Stopped:
            self.status = "Cancelled"
        except (FarmError, OSError) as failure:
            self.status, self.error = "Failed", str(failure)
        except Exception as failure:
            self.status, self.error = "Failed", repr(failure)
            raise
        finally:
            self.progress = None
            shutil.rmtree(self.order.scratch, ignore_errors=True)

    def export(self) -> Any:
        order, self.status = self.order, "Exporting"
        if order.disk_caches:
            shutil.copytree(order.disk_caches, order.scratch / order.disk_caches.name)
        last_words: deque[str] = deque(maxlen=4)
        temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(order.scratch))
        with subprocess.Popen(order.command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              encoding="utf-8", errors="replace", env=os.environ | temporary,
                              creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)) as exporter:
            self.exporter = exporter
            for line in filter(None, map(str.strip, exporter.stdout or ())):
                if self.stop.is_set():
                    exporter.kill()
                elif line.startswith(PROGRESS):
                    self.status = line[len(PROGRESS)].upper() + line[len(PROGRESS) + 1:]
                else:
                    last_words.append(line)
        if self.stop.is_set():
            raise Stopped
        path = order.export_folder / "export.report"
        if not path.exists():
            raise FarmError(f"the export failed: {' / '.join(last_words)}")
        report = json.loads(path.read_bytes())
        # It names paths of this machine, which the farm need not know.
        path.unlink()
        if "error" in report:
            raise FarmError(report["error"])
        return report

    def send(self, farm: Farm, report: Any) -> None:
        order = self.order
        self.warnings, self.status = order.warnings + report["warnings"], "Uploading"
        upload = farm.upload(order.export_folder, lambda share: setattr(self, "progress", share))
        farm.pause(0)
        self.status, self.progress = "The farm is reading the scene", None
        body = {"upload": upload, "scenes": [order.export_folder.name], "options": order.options,
                "warnings": order.warnings}
        if not order.outputs:
            farm.read_upload("checks", body)
            self.status = "Ready, but see below" if self.warnings else "Ready, and all should match Cycles"
            return
        job = farm.read_upload("jobs", body | {"request_id": uuid.uuid4().hex})
        shutil.rmtree(order.scratch, ignore_errors=True)
        self.job_url = farm.job_url(job["id"])
        images = {frame["number"]: os.path.splitext(frame["image"]) for frame in report["frames"]}
        mark = "_draft" if job["draft"] else ""
        try:
            self.follow(farm, job["id"], {stem + mark + ending: order.outputs[number].with_suffix(ending)
                                          for number, (stem, ending) in images.items()})
        except Stopped:
            self.cancel(farm, job["id"])
            raise

    def cancel(self, farm: Farm, job_id: int) -> None:
        farm.patience_s = 0
        try:
            if self.cancels_job:
                farm.ask("POST", f"jobs/{job_id}/cancel")
        except FarmError as failure:
            # 409 says that the job has ended by itself.
            if failure.status != 409:
                raise FarmError(f"job {job_id} may still be running: {failure}") from failure

    def follow(self, farm: Farm, job_id: int, wanted: "dict[str, Path]") -> None:
        """Only names that we chose become files."""
        count = len(wanted)
        while True:
            job = farm.ask("GET", f"jobs/{job_id}")
            for image in farm.images(job) if job["images_done"] > len(self.written) else ():
                if image["done"] and image["name"] in wanted:
                    farm.download(job_id, image, wanted[image["name"]])
                    self.written.append(wanted.pop(image["name"]))
                    farm.pause(0)
            left = f", {round(job['eta_s'])} s left" if job["eta_s"] and job["state"] == "running" else ""
            self.progress = job["progress"]
            self.status = f"Job {job_id}: {job['waiting'] or job['state']}, {len(self.written)} of {count} frames{left}"
            if job["state"] == "failed":
                raise FarmError(job["error"])
            if job["state"] in ("done", "cancelled"):
                return
            farm.pause(POLL_S)
