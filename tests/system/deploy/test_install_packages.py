"""deploy/install-packages, against stand-ins for apt and sudo that record how they were called."""

import pytest

from support.programs import ROOT

RECORDER = '#!/bin/sh\necho "${0##*/} $*" >>/tmp/calls\n'


@pytest.fixture
def machine(new_machine):
    machine = new_machine("debian")
    machine.give(ROOT / "deploy")
    (machine.home / "deploy/packages.txt").write_text("build bash\nbuild coreutils\nmore bash not-installed\n")
    machine.root("rm -f /usr/bin/sudo; touch /tmp/calls; chmod 666 /tmp/calls")
    record(machine, "apt-get")
    return machine


def record(machine, program, then=""):
    machine.path(f"/usr/local/bin/{program}").write_text(RECORDER + then)
    machine.path(f"/usr/local/bin/{program}").chmod(0o755)


def calls(machine):
    return machine.path("/tmp/calls").read_text().splitlines()


def test_with_nothing_missing_it_needs_neither_apt_nor_root(machine):
    assert machine.run("deploy/install-packages").stderr == ""
    assert calls(machine) == []


def test_root_installs_only_what_is_missing(machine):
    machine.root("/home/ada/deploy/install-packages build more")
    update, install = calls(machine)
    assert update.endswith(" update")
    assert install.endswith(" install --yes --no-install-recommends not-installed")


def test_other_users_go_through_sudo(machine):
    record(machine, "sudo", then='exec "$@"\n')
    machine.run("deploy/install-packages more")
    assert [call.split()[0] for call in calls(machine)] == ["sudo", "apt-get", "sudo", "apt-get"]


def test_without_sudo_it_prints_the_command_for_root(machine):
    assert "apt-get install not-installed" in machine.run("deploy/install-packages more", status=1).stderr
    assert calls(machine) == []


def test_a_failed_install_fails_the_script(machine):
    record(machine, "apt-get", then="exit 100\n")
    machine.root("/home/ada/deploy/install-packages more", status=100)


def test_an_unknown_group_is_wrong_usage(machine):
    assert "no group 'biuld'" in machine.run("deploy/install-packages biuld", status=2).stderr


def test_the_denoiser_comes_from_conda_forge_once_and_needs_no_root(machine):
    library = "/home/ada/.local/share/rtfarm/denoiser/lib/libOpenImageDenoise.so.2"
    record(machine, "micromamba", then=f"install -D /dev/null {library}\n")
    machine.run("deploy/install-packages denoiser && deploy/install-packages denoiser build")
    call, = calls(machine)
    assert " --prefix /home/ada/.local/share/rtfarm/denoiser --override-channels --channel conda-forge " in call


def test_without_conda_it_says_how_else_to_get_the_denoiser(machine):
    machine.root("rm -f /usr/local/bin/micromamba /usr/bin/micromamba")
    assert "RTFARM_OIDN" in machine.run("PATH=/usr/bin:/bin deploy/install-packages denoiser", status=1).stderr
