"""The units as the .deb installs them. A slow test in test_fresh_debian.py runs them under systemd itself."""

import re

import pytest

from main_job import SMALL
from support.programs import ROOT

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


def allowed_calls(machine, unit):
    allowed = set()
    text = machine.path(f"/usr/lib/systemd/system/{unit}.service").read_text()
    for denies, words in re.findall(r"^SystemCallFilter=(~?)(.*)", text, re.MULTILINE):
        named = set().union(*(system_calls(machine, word) if word[0] == "@" else {word} for word in words.split()))
        allowed = allowed - named if denies else allowed | named
    return allowed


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

    for unit in UNITS:
        made = set(re.findall(r"^\d+ +(\w+)\(", (machine.home / f"{unit}.calls").read_text(), re.MULTILINE))
        assert "socket" in made and not made - allowed_calls(machine, unit)


def test_the_manuals_backup_holds_the_state_behind_the_dynamic_users_link(new_machine):
    back_up, restore = re.findall(r"```sh\n([^`]*rtfarm-state\.tar[^`]*)```", (ROOT / "docs/deployment.md").read_text())
    machine = new_machine("server")
    stand_ins = 'sudo() { "$@"; }; systemctl() { :; }\n'
    machine.root("""mkdir -p /var/lib/private/rtfarm/images && ln -s private/rtfarm /var/lib/rtfarm
                    echo pixels >/var/lib/rtfarm/images/1""")
    machine.root(stand_ins + back_up)
    assert machine.path("/root/rtfarm-state.tar").stat().st_mode & 0o077 == 0
    machine.root("rm -r /var/lib/rtfarm /var/lib/private/rtfarm")
    machine.root(stand_ins + restore)
    assert machine.path("/var/lib/rtfarm/images/1").read_text() == "pixels\n"


def system_calls(machine, group):
    members = re.findall(r"^ +([@\w-]+)$", machine.run(f"systemd-analyze syscall-filter {group}").stdout, re.MULTILINE)
    return set().union(*(system_calls(machine, name) if name[0] == "@" else {name} for name in members))
