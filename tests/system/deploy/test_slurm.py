"""deploy/slurm-workers, run by an unprivileged user on a real one-node Slurm."""

import re
import subprocess
from pathlib import Path

import pytest

from support import scenes
from support.programs import ROOT, read_images
from support.waiting import wait_until

SCRIPT = "/usr/share/rtfarm/deploy/slurm-workers"


@pytest.fixture
def login(new_machine, deb):
    machine = new_machine("login")
    machine.add_daemons()
    machine.add_host("127.0.0.2", "login")
    machine.give(deb, Path(__file__).with_name("start_slurm.sh"))
    machine.root("dpkg --no-triggers --install /home/ada/rtfarm_*.deb; bash /home/ada/start_slurm.sh")
    machine.wait_for("[[ $(sinfo --noheader --partition=render --format=%T) == idle ]]")
    scenes.write_spheres(machine.home / "long.json", width=640, height=480, samples=1200)
    yield machine
    print(machine.root("tail -n 20 /run/cluster/*.log /home/ada/*/{,logs/}*.log", status=None).stdout)


def start_farm(login, arguments):
    """Returns the job array's id, with rtctl aimed at the new master as the script says to."""
    started = login.run(f"{SCRIPT} start --start-master {arguments}")
    hint = started.stderr.split("point rtctl at it with: ")[1].splitlines()[0]
    login.env = dict(line.split("=", 1) for line in login.run(f"{hint}; env | grep ^RTFARM_").stdout.splitlines())
    return started.stdout.strip()


def submit_until_traced_by(login, worker):
    job = login.run("rtctl submit long.json").stdout.strip()
    wait_until(lambda: login.workers()[worker]["tiles_done"], f"a tile from {worker}")
    return job


def assert_ends_in_the_same_bytes(login, job):
    login.run(f"rtctl wait {job}; rtctl fetch {job} -o farm; rtctl render long.json -o alone")
    assert read_images(login.home / "farm") == read_images(login.home / "alone")


def wait_for_empty_queue(login):
    login.wait_for("[[ -z $(squeue --noheader) ]]")


@pytest.mark.slow
def test_a_render_outlives_scancel_of_a_worker(login):
    array = start_farm(login, "3 --cpus 1")
    assert {worker["threads"] for worker in login.wait_for_workers(3).values()} == {1}
    assert "key" in login.run("env -u RTFARM_KEY_FILE rtctl jobs", status=1).stderr
    assert (login.home / "rtfarm-slurm").stat().st_mode & 0o077 == 0

    job = submit_until_traced_by(login, f"login-{array}_2")
    login.run(f"scancel {array}_2")
    assert f"login-{array}_2" not in login.wait_for_workers(2)
    assert login.report(f"status {job}")["state"] == "running"
    assert_ends_in_the_same_bytes(login, job)

    status = login.run(f"{SCRIPT} status").stdout
    assert f"{array}_3" in status
    dashboard = re.search(r"ssh -L 7480:(\S+) login", status)[1]
    login.run(f"python3 -c 'import urllib.request; urllib.request.urlopen(\"http://{dashboard}/healthz\")'")
    other_job = login.run("sbatch --parsable --wrap 'sleep 600'").stdout
    login.run(f"{SCRIPT} stop")
    wait_until(lambda: login.run("squeue --noheader --format=%i").stdout == other_job, "only the other job to remain")
    assert login.process_ids("rtmaster") == login.process_ids("rtworker") == []


@pytest.mark.slow
def test_a_preempted_worker_hands_work_back_and_is_requeued(login):
    array = start_farm(login, "1 --cpus 4 --worker-option --threads=1")
    login.wait_for_workers(1)
    job = submit_until_traced_by(login, f"login-{array}_1")
    urgent = login.run("sbatch --parsable --partition=urgent --cpus-per-task=4 --wrap 'sleep 600'").stdout.strip()
    login.wait_for(f"[[ $(squeue --noheader --format=%T --jobs={array}) == PENDING ]]")
    assert "leaving on SIGTERM" in (login.home / f"rtfarm-slurm/logs/worker-{array}_1.log").read_text()
    assert login.workers() == {} and login.report(f"status {job}")["progress"] < 1

    login.run(f"scancel {urgent}; {SCRIPT} start 2 --cpus 1")
    assert_ends_in_the_same_bytes(login, job)


@pytest.mark.slow
def test_workers_join_an_existing_farm_and_leave_when_idle(login):
    login.run("rtctl keygen 'my key'; rtmaster --listen 0.0.0.0:7400 --key-file 'my key' >master.log 2>&1 &")
    login.env = {"RTFARM_KEY_FILE": "my key"}
    login.wait_for("rtctl jobs")
    job = login.run("rtctl submit long.json --samples 1").stdout.strip()
    login.run(f"{SCRIPT} start 2 --master=login:7400 --cpus=2 --exit-when-idle=1 --dir '100% farm' -- --time=5")
    login.run(f"rtctl wait {job}")
    wait_for_empty_queue(login)
    assert login.run("scontrol show job | grep -c 'JobState=COMPLETED'").stdout == "2\n"
    assert len(list((login.home / "100% farm/logs").iterdir())) == 2


@pytest.mark.slow
def test_starting_again_keeps_the_master_or_revives_it_for_its_workers(login):
    start_farm(login, "1 --cpus 1")
    master, = login.process_ids("rtmaster")
    login.run(f"{SCRIPT} start 1 --cpus 1 --start-master")
    login.wait_for_workers(2)
    assert login.process_ids("rtmaster") == [master]

    login.run(f"kill -KILL {master}")
    login.wait_for(f"[[ ! -e /proc/{master} ]]")
    login.run(f"{SCRIPT} start 1 --cpus 1 --start-master")
    login.wait_for_workers(3)
    assert "Slurm refused" in login.run(f"{SCRIPT} start 1 -- --partition=none", status=1).stderr


@pytest.mark.parametrize("arguments, complaint", [
    ("", "say start, status or stop"),
    ("start", "number of workers"),
    ("start 0", "not '0'"),
    ("start 2 --cpus", "--cpus takes a value"),
    ("start 2 --partition=gpu", "go after --"),
    ("start 2 --start-master --master here:7400", "exclude each other"),
    ("stop 2", "takes no number"),
])
def test_wrong_usage_is_explained(arguments, complaint):
    result = subprocess.run([ROOT / "deploy/slurm-workers", *arguments.split()], capture_output=True, text=True)
    assert result.returncode == 2 and complaint in result.stderr
