"""Machines of a test's own, in network namespaces that lead nowhere else."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from .processes import Process
from .waiting import wait_until


def skip_without_namespaces() -> None:
    if os.geteuid() != 0:
        pytest.skip("network namespaces need root")
    if not shutil.which("nft"):
        pytest.skip("nft is not installed")
    if subprocess.run(["unshare", "--net", "--mount", "nft", "list", "ruleset"], capture_output=True).returncode:
        pytest.skip("this machine allows no network namespace with nftables")


class Machine:
    """Network and mount namespaces that have no name, so they go with their last process and leave nothing behind."""

    def __init__(self, folder: Path, name: str) -> None:
        self.hosts = folder / f"{name}.hosts"
        self.hosts.write_text("")
        script = 'mount --bind "$0" /etc/hosts && ip link set lo up && echo ready && exec sleep infinity'
        self.holder = Process(["unshare", "--net", "--mount", "sh", "-c", script, self.hosts], folder / f"{name}.log")
        self.prefix = ["nsenter", f"--target={self.holder.pid}", "--net", "--mount"]

    def run(self, script: str) -> str:
        return subprocess.run([*self.prefix, "sh", "-ec", script], check=True, stdout=subprocess.PIPE, text=True).stdout

    def drop(self, percent: int) -> None:
        """Of the packets that come in over the wire."""
        condition = "" if percent == 100 else f"numgen random mod 100 lt {percent}"
        self.run(f"nft 'flush ruleset; table inet faults {{ chain input {{ type filter hook input priority 0;"
                 f" iifname wire {condition} counter drop; }}; }}'")

    def dropped_count(self) -> int:
        return int(self.run("nft list ruleset").split("packets ")[1].split()[0])


def address_of(number: int) -> str:
    return f"192.0.2.{number + 1}"


@contextlib.contextmanager
def slow_network(folder: Path, count: int, mbit_per_s: int, delay_ms: int) -> Iterator[list[Machine]]:
    """Machines round a bridge. The delay is one way, from any to any other. Not every kernel has netem."""
    skip_without_namespaces()
    if not (shutil.which("vde_switch") and shutil.which("wirefilter")):
        pytest.skip("vde-switch and vde-wirefilter are not installed")
    with contextlib.ExitStack() as stack:
        def add_machine(name: str) -> Machine:
            machine = Machine(folder, name)
            stack.callback(machine.holder.kill)
            machine.holder.wait_for_log("ready")
            return machine

        def start(name: str, command: str) -> None:
            """Both programs end when their input does."""
            script = f"sleep infinity | {command}"
            stack.callback(Process([*switch.prefix, "sh", "-c", f'cd "$0" && {script}', folder],
                                   folder / f"{name}.log").kill)

        switch = add_machine("switch")
        switch.run("ip link add name core up type bridge")
        machines = [add_machine(f"host{n}") for n in range(count)]
        shaping = f"root tbf rate {mbit_per_s}mbit burst 32kb latency 100ms"
        for n, machine in enumerate(machines):
            switch.run(f"""ip link add name edge{n} up type bridge
                ip link add name cable{n} master edge{n} up type veth peer name wire netns {machine.holder.pid}
                ip tuntap add near{n} mode tap; ip link set near{n} master edge{n} up
                ip tuntap add far{n} mode tap; ip link set far{n} master core up
                tc qdisc add dev cable{n} {shaping}""")
            machine.run(f"""ip address add {address_of(n)}/24 dev wire; ip link set dev wire gso_max_segs 1 up
                tc qdisc add dev wire {shaping}""")
            start(f"hub{n}", f"vde_switch --hub --tap near{n} --sock hub{n}")
            wait_until((folder / f"hub{n}" / "ctl").exists, "the hub")
            start(f"delay{n}", f"wirefilter -v hub{n}:tap://far{n} -d {delay_ms / 2}")
        wait_until(lambda: "NO-CARRIER" not in switch.run("ip link"), "every link")
        yield machines
