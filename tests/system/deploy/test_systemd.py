"""The units as the .deb installs them. A slow test in test_fresh_debian.py runs them under systemd itself."""

import re

import pytest

from main_job import SMALL

UNITS = ("rtmaster", "rtworker")


@pytest.fixture
def machine(new_machine, deb):
    machine = new_machine("server")
    machine.give(deb)
    machine.root("dpkg --no-triggers --install /home/ada/rtfarm_*.deb")
    return machine


def test_units_are_valid_hardened_and_off_until_enabled(machine):
    for unit in UNITS:
        verdict = machine.root(f"systemd-analyze verify --man=no {unit}.service")
        assert unit not in verdict.stdout + verdict.stderr
        # The threshold is in tenths of systemd's exposure score, which runs from 0 to 10.
        machine.root(f"systemd-analyze security --offline=yes --threshold=15 /usr/lib/systemd/system/{unit}.service")
        assert machine.root(f"systemctl is-enabled {unit}", status=1).stdout == "disabled\n"


def test_their_command_lines_make_a_farm_within_the_allowed_system_calls(machine):
    machine.run("rtctl keygen key")
    machine.env = {"RTMASTER_OPTIONS": "", "RTWORKER_OPTIONS": "--threads 1"}
    for unit in UNITS:
        text = machine.path(f"/usr/lib/systemd/system/{unit}.service").read_text()
        command = re.search(r"^ExecStart=(.*)", text, re.MULTILINE)[1]
        for specifier, folder in {"%S": "/home/ada/state", "%C": "/home/ada/cache", "%d": "/home/ada"}.items():
            command = command.replace(specifier, folder)
        machine.run(f"strace -f -o {unit}.calls {command} >{unit}.log 2>&1 &")
    machine.wait_for("rtctl --key-file key jobs")
    machine.run(f"rtctl --key-file key submit --wait /usr/share/rtfarm/scenes/quickstart.json {' '.join(SMALL)}")
    assert (machine.home / "quickstart.png").exists()

    allowed = system_calls(machine, "@system-service") - system_calls(machine, "@privileged")
    for unit in UNITS:
        made = set(re.findall(r"^\d+ +(\w+)\(", (machine.home / f"{unit}.calls").read_text(), re.MULTILINE))
        assert "socket" in made and made <= allowed


def system_calls(machine, group):
    members = re.findall(r"^ +([@\w-]+)$", machine.run(f"systemd-analyze syscall-filter {group}").stdout, re.MULTILINE)
    return set().union(*(system_calls(machine, name) if name[0] == "@" else {name} for name in members))
