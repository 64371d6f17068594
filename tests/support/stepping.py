"""A master that is halted at each write into a folder, so that a test can kill it at an exact point."""

import contextlib
import fcntl
import os
import signal
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from .farm import Farm
from .processes import Process
from .waiting import wait_until


def has_halted(process: Process) -> bool:
    """True once for each halt."""
    return os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WNOHANG) is not None


@contextlib.contextmanager
def halting_at_writes(process: Process, folder: Path) -> Iterator[None]:
    """The kernel sends the process SIGSTOP as it changes a file in the folder; see F_NOTIFY in fcntl(2)."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETOWN, process.pid)
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGSTOP)
        try:
            fcntl.fcntl(descriptor, fcntl.F_NOTIFY, fcntl.DN_MODIFY | fcntl.DN_MULTISHOT)
        except OSError:
            pytest.skip("this kernel has no dnotify")
        yield
    finally:
        os.close(descriptor)


def kill_master_when(farm: Farm, folder: Path, is_due: Callable[[int, str], bool], **options: Any) -> str:
    """Starts a master, and kills it once is_due(its writes into the folder so far, its log). Returns the log."""
    master = farm.spawn("rtmaster", "--listen", farm.address, "--status", farm.status_address, "--state", farm.state,
                        prefix=["sh", "-c", 'kill -STOP $$; exec "$@"', "sh"], **options)
    wait_until(lambda: has_halted(master), "the shell to halt")
    with halting_at_writes(master, folder):
        count = 0
        while not is_due(count, master.log):
            master.signal_group(signal.SIGCONT)
            wait_until(lambda: has_halted(master) or is_due(count, master.log), "a write")
            count += 1
        master.kill()
    return master.log


def kill_master_at_write(farm: Farm, count: int) -> bool:
    """Into the state folder, as it starts. False if it had started before that many."""
    return "listening" not in kill_master_when(farm, farm.state, lambda done, log: done >= count or "listening" in log)
