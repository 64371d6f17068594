"""A program that runs beside the test, with its output in a file."""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .programs import environment
from .waiting import PATIENCE_S, wait_until


def descriptor_count(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def resident_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def peak_bytes(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024


class Process:
    """Leads a process group of its own, so that its children are frozen and ended with it."""

    def __init__(self, command: Sequence[object], log_path: Path, env: Mapping[str, object] | None = None,
                 **options: Any) -> None:
        self.log_path = log_path
        with log_path.open("wb") as log:
            defaults: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.popen = subprocess.Popen([str(word) for word in command], env=environment(env),
                                          start_new_session=True, **(defaults | options))
        self.pid = self.popen.pid
        self.is_frozen = False

    @property
    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    @property
    def is_running(self) -> bool:
        return self.popen.poll() is None

    def wait_for_log(self, pattern: str, count: int = 1, timeout_s: float = PATIENCE_S) -> re.Match[str]:
        """Returns the regular expression's match number `count`."""
        def probe() -> re.Match[str] | None:
            was_running = self.is_running
            matches = list(re.finditer(pattern, self.log))
            assert was_running or len(matches) >= count, f"it ended without logging {pattern!r}:\n{self.log}"
            return matches[count - 1] if len(matches) >= count else None
        return wait_until(probe, f"{pattern!r} in {self.log_path.name}", timeout_s)

    def children(self) -> list[int]:
        return [int(pid) for pid in Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()]

    def descriptor_count(self) -> int:
        return descriptor_count(self.pid)

    def resident_bytes(self) -> int:
        return resident_bytes(self.pid)

    def signal_group(self, number: int) -> None:
        # Until the leader is reaped, its id cannot have passed to a stranger.
        if self.popen.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, number)

    def signal_children(self, number: int) -> None:
        for pid in self.children():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def freeze(self) -> None:
        self.is_frozen = True
        self.signal_group(signal.SIGSTOP)

    def thaw(self) -> None:
        # LeakSanitizer stops a process as it exits, and waits for ever if a SIGCONT cancels that stop.
        if self.is_frozen:
            self.is_frozen = False
            self.signal_group(signal.SIGCONT)

    def kill(self) -> None:
        self.signal_group(signal.SIGKILL)
        self.popen.wait()

    def wait(self, timeout_s: float = PATIENCE_S) -> int:
        return self.popen.wait(timeout_s)

    def stop(self, timeout_s: float = PATIENCE_S) -> int:
        """Sends SIGTERM, and returns the exit status."""
        self.thaw()
        self.popen.terminate()
        try:
            return self.wait(timeout_s)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"it outlived SIGTERM:\n{self.log[-4000:]}") from None
        finally:
            self.kill()
