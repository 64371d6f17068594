"""deploy/ssh-workers, run by an unprivileged user against real sshd on other machines."""

import os
import re
import subprocess

import pytest

from machine import connect
from support import scenes
from support.programs import ROOT, read_images

SCRIPT = "rtfarm/share/rtfarm/deploy/ssh-workers"


@pytest.fixture
def lab(new_machine, tarball, tmp_path):
    """A desk with the unpacked tarball, and two hosts that share a home folder and lack rtfarm's libraries."""
    desk = new_machine("desk")
    hosts = [new_machine(name, home=tmp_path / "nfs") for name in ("lab1", "lab2")]
    connect(desk, *hosts)
    for host in hosts:
        host.add_daemons()
        host.root("""rm /usr/lib/*/lib{uv,msgpackc,cjson,deflate}.so*
                     id sshd || useradd --system sshd; mkdir /run/sshd; ssh-keygen -q -t ed25519 -N '' -f /run/host-key
                     /usr/sbin/sshd -f /dev/null -h /run/host-key""")
    desk.give(tarball)
    desk.run("""mkdir rtfarm .ssh; tar -xzf rtfarm-*.tar.gz -C rtfarm --strip-components=1
                ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519""")
    hosts[0].run(f"mkdir -m 700 .ssh; echo '{(desk.home / '.ssh/id_ed25519.pub').read_text()}' >.ssh/authorized_keys")
    desk.wait_for("ssh-keyscan -t ed25519 lab1 lab2 >.ssh/known_hosts; [[ $(wc -l <.ssh/known_hosts) == 2 ]]")
    return desk, *hosts


def start_master(desk):
    desk.env = {"RTFARM_KEY_FILE": "farm.key", "PATH": "/home/ada/rtfarm/bin:/usr/bin"}
    desk.run("rtctl keygen farm.key; rtmaster --listen :7400 --key-file farm.key >master.log 2>&1 &")
    desk.wait_for("rtctl jobs")


@pytest.mark.slow
def test_workers_start_survive_logout_render_and_stop(lab):
    desk, *hosts = lab
    start_master(desk)
    (desk.home / "hosts").write_bytes(b"\xef\xbb\xbf# room 4\r\nlab1 --threads 1 # old\r\n\r\n\tada@lab2\r\nada@lab2")
    started = desk.run(f"{SCRIPT} start hosts -- --threads 2").stdout
    assert sorted(re.findall(r"^(\S+): started", started, re.MULTILINE)) == ["ada@lab2", "lab1"]
    for host in hosts:
        host.wait_for("! pgrep -u ada sshd")
        assert (host.home / f".rtfarm/hosts/{host.name}/key").stat().st_mode & 0o777 == 0o600
    assert sorted(worker["threads"] for worker in desk.wait_for_workers(2).values()) == [1, 2]

    scenes.write_terrain(desk.home / "hills.json")
    desk.run("rtctl submit hills.json --wait -o farm; rtctl render hills.json -o alone")
    assert read_images(desk.home / "farm") == read_images(desk.home / "alone")

    assert desk.run(f"{SCRIPT} start hosts -- --threads 2").stdout.count("already running") == 2
    assert desk.run(f"{SCRIPT} status hosts").stdout.count(": running") == 2
    assert desk.run(f"{SCRIPT} stop hosts").stdout.count(": stopped") == 2
    for host in hosts:
        host.wait_for("! pgrep -u ada rtworker")
    assert not list(hosts[0].home.glob(".rtfarm/hosts/*/key")) and not list(hosts[0].home.glob(".rtfarm/upload*"))
    assert desk.run(f"{SCRIPT} status hosts", status=1).stdout.count("not running") == 2


@pytest.mark.slow
def test_new_options_restart_a_worker_and_arrive_as_typed(lab):
    desk, lab1, _ = lab
    start_master(desk)
    (desk.home / "hosts").write_text("lab1\n")
    desk.run(f"{SCRIPT} start hosts --tarball rtfarm-*.tar.gz --master desk --dir /tmp/ada")
    name = "it's $(touch oops) & more"
    desk.env["NAME"] = name
    desk.run(f'{SCRIPT} start hosts --tarball rtfarm-*.tar.gz --master desk --dir /tmp/ada -- --name "$NAME"')
    desk.wait_for("rtctl workers | grep oops")
    assert list(desk.wait_for_workers(1)) == [name]
    assert not (lab1.home / "oops").exists() and not (lab1.home / ".rtfarm").exists()


@pytest.mark.slow
def test_one_bad_host_does_not_hold_up_the_others(lab):
    desk = lab[0]
    start_master(desk)
    # Nothing listens for ssh on the desk itself.
    (desk.home / "hosts").write_text("desk\nlab1\nlab2 --no-such-option\n")
    result = desk.run(f"{SCRIPT} start hosts", status=1)
    assert "failed on 2 of 3 hosts: desk lab2" in result.stderr
    assert "Connection refused" in result.stdout and "--no-such-option" in result.stdout
    desk.wait_for_workers(1)


@pytest.mark.slow
def test_stop_spares_a_stranger_that_has_the_old_process_id(lab):
    desk, lab1, _ = lab
    lab1.run("mkdir -p .rtfarm/hosts/lab1; sleep 600 >/dev/null 2>&1 & echo $! >.rtfarm/hosts/lab1/pid")
    before = lab1.process_ids("sleep")
    assert "not running" in desk.run(f"echo lab1 >hosts; {SCRIPT} stop hosts").stdout
    assert lab1.process_ids("sleep") == before


@pytest.mark.slow
def test_the_manual_goes_from_one_machine_to_three_in_under_ten_lines(lab):
    desk = lab[0]
    section = (ROOT / "docs/getting-started.md").read_text().split("\n## Three machines\n")[1]
    start, stop = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[:2]
    assert len(start.splitlines()) < 10
    # The unpacked tarball, with a small scene, stands in for a clone that has been built.
    desk.run("ln -s rtfarm build; ln -s rtfarm/share/rtfarm/deploy .")
    scenes.write_spheres(desk.home / "scenes/quickstart.json")
    shown = desk.run(f"{start}{stop}wait").stdout
    assert set(re.findall(r"^(\w+)-\d+ +idle", shown, re.MULTILINE)) == {"desk", "lab1", "lab2"}
    assert list(read_images(desk.home / "out")) == ["quickstart.png"] and "/login?token=" in shown
    for machine in lab:
        machine.wait_for("! pgrep 'rtworker|rtmaster'")


@pytest.mark.parametrize("content, complaint", [
    ("# nobody\n", "hosts names no host"),
    ("lab1\n--threads 4\n", "hosts:2: --threads is not an ssh destination"),
    ("lab1,lab2\n", "hosts:1: lab1\\,lab2 is not an ssh destination"),
    ("lab1 slots=4\n", "hosts:1: expected options such as --threads 4 after the host, not 'slots=4'"),
    ("lab1\r\n\r\nlab1 --threads 2\r\n", "hosts:3: lab1 is listed again with other options"),
])
def test_a_bad_host_file_is_refused_before_any_login(tmp_path, content, complaint):
    (tmp_path / "hosts").write_bytes(content.encode())
    (tmp_path / "ssh").write_text("#!/bin/sh\ntouch logged-in\n")
    (tmp_path / "ssh").chmod(0o755)
    result = subprocess.run([ROOT / "deploy/ssh-workers", "stop", "hosts"], cwd=tmp_path, capture_output=True,
                            text=True, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert result.returncode == 1 and complaint in result.stderr
    assert not (tmp_path / "logged-in").exists()
