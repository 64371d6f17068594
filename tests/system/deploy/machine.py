"""Disposable computers made of namespaces: what is installed or started on one vanishes with it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support.processes import Process
from support.programs import BUILD, ROOT
from support.waiting import PATIENCE_S, wait_until

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
SUBNET = "192.0.2"


class Machine:
    """Has its own processes, files, host name and network, and one unprivileged user, ada.

    Its files start as a copy of `base`, less the checkout. Machines that are given one `home` share it, as over NFS.
    """

    def __init__(self, folder, name, base="/", home=None, online=False):
        self.name = name
        homes = home or folder / "homes"
        self.home = homes / "ada"
        for made in (folder / "layers", homes):
            made.mkdir(parents=True, exist_ok=True)
        homes.chmod(0o755)
        self.env = {}
        self.namespaces = ["--mount", "--pid", "--uts", "--ipc"] + ([] if online else ["--net"])
        self.init = Process(["unshare", *self.namespaces, "--fork", "--kill-child", "bash",
                             Path(__file__).with_name("boot_machine.sh"), base, folder / "layers", homes, name,
                             ROOT, BUILD], folder / "boot.log")
        self.init.wait_for_log("booted")
        self.pid, = self.init.children()
        self.path("/etc/hosts").write_text("127.0.0.1 localhost\n" + (f"127.0.1.1 {name}\n" if online else ""))
        if not online:
            # With 127.0.0.1 as its only address, getaddrinfo takes the machine to have no IPv4.
            self.ip("link set lo up", "address add 127.0.0.2/8 dev lo")

    def path(self, inside):
        """Where the test sees one of the machine's files."""
        return Path(f"/proc/{self.pid}/root{inside}")

    def ip(self, *commands):
        subprocess.run(["nsenter", "--target", str(self.pid), "--net", "ip", "-batch", "-"],
                       input="\n".join(commands), text=True, check=True)

    def add_host(self, address, name):
        with self.path("/etc/hosts").open("a") as hosts:
            hosts.write(f"{address} {name}\n")

    def run(self, script, user="ada", status=0, timeout_s=PATIENCE_S):
        """Runs bash in the user's home folder, and checks its exit status unless that is None."""
        env = {"PATH": PATH, "HOME": "/root" if user == "root" else f"/home/{user}"} | self.env
        result = subprocess.run(
            ["nsenter", "--target", str(self.pid), *self.namespaces, "setpriv", "--reuid", user, "--regid", user,
             "--init-groups", "bash", "-euo", "pipefail", "-c", f"cd; {script}"],
            env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=timeout_s)
        assert status in (None, result.returncode), \
            f"{self.name}: {script}\nexited with {result.returncode}:\n{result.stdout[-3000:]}{result.stderr[-3000:]}"
        return result

    def root(self, script, **options):
        return self.run(script, user="root", **options)

    def wait_for(self, script, user="ada"):
        wait_until(lambda: self.run(script, user, status=None).returncode == 0, f"`{script}` on {self.name}")

    def give(self, *sources):
        """Copies files or folders into ada's home."""
        subprocess.run(["cp", "-r", *sources, self.home], check=True)
        self.root("chown -R ada: /home/ada")

    def add_daemons(self):
        """Brings in the packages that `tests/run slow` unpacks."""
        unpacked = ROOT / "build/unpacked/usr"
        if unpacked.is_dir():
            shutil.copytree(unpacked, self.path("/tmp/usr"), symlinks=True)
            self.root("cp -a --remove-destination /tmp/usr / && ldconfig")

    def process_ids(self, name):
        return self.run(f"pgrep -x {name} || true").stdout.split()

    def report(self, command):
        """What an rtctl command says with --json."""
        return json.loads(self.run(f"rtctl {command} --json").stdout)

    def workers(self):
        return {worker["name"]: worker for worker in self.report("workers")}

    def wait_for_workers(self, count):
        return wait_until(lambda: len(workers := self.workers()) == count and workers, f"{count} workers")

    def close(self):
        # The kernel ends every process of a namespace along with its first.
        self.init.kill()


def can_make_machines():
    return os.geteuid() == 0 and subprocess.run(["unshare", "--mount", "--pid", "--net", "--fork", "true"],
                                                capture_output=True).returncode == 0


def connect(hub, *others):
    """Puts the machines on one network, where each knows the others by name."""
    hub.ip("link add lan type bridge", "link set lan up", f"address add {SUBNET}.1/24 dev lan")
    for number, machine in enumerate(others, 2):
        hub.ip(f"link add to{number} master lan up type veth peer name lan netns {machine.pid}")
        machine.ip("link set lan up", f"address add {SUBNET}.{number}/24 dev lan")
    for machine in (hub, *others):
        for number, known in enumerate((hub, *others), 1):
            machine.add_host(f"{SUBNET}.{number}", known.name)
