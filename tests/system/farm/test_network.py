"""A keyed farm across network namespaces, with packet loss, a partition and a master that changes its address."""

import json

import pytest

from support import scenes
from support.hosts import Machine, skip_without_namespaces
from support.programs import read_images
from support.waiting import wait_until

MASTER_IP, MOVED_MASTER_IP, WORKER_IP = "192.0.2.1", "192.0.2.3", "192.0.2.2"


@pytest.fixture
def machines(tmp_path):
    skip_without_namespaces()
    here, there = Machine(tmp_path, "master"), Machine(tmp_path, "worker")
    try:
        here.holder.wait_for_log("ready")
        there.holder.wait_for_log("ready")
        here.run(f"ip link add name wire type veth peer name wire netns {there.holder.pid}")
        for machine, address in ((here, MASTER_IP), (there, WORKER_IP)):
            machine.run(f"ip address add {address}/24 dev wire; ip link set dev wire gso_max_segs 1 up")
        there.hosts.write_text(f"{MASTER_IP} farm\n")
        yield here, there
    finally:
        here.holder.kill()
        there.holder.kill()


def test_a_job_outlasts_packet_loss_and_a_partition(farm, machines, tmp_path):
    here, there = machines
    farm.make_key()
    farm.address = "0.0.0.0:7400"
    farm.start_master(prefix=here.prefix)
    farm.address = "127.0.0.1:7400"
    worker = farm.start_worker("--master", "farm", prefix=there.prefix)
    job = [scenes.write_terrain(tmp_path / "terrain.json", side=40, width=256, height=128), "--tile", 8]

    def rtctl(*arguments):
        return farm.rtctl(*arguments, prefix=here.prefix).stdout.strip()

    def progress():
        return json.loads(rtctl("status", job_id, "--json"))["progress"]

    # A quota cuts the wire in mid-job, however quickly the tiles come. Until then it loses 3% each way.
    there.drop(3)
    here.drop(3)
    here.run("nft add rule inet faults input iifname wire quota over 60000 bytes drop")
    job_id = rtctl("submit", *job)
    farm.master.wait_for_log("w1 has gone silent")
    there.drop(100)
    assert 0 < progress() < 1
    worker.wait_for_log("lost the master")

    # The wire is mended, and the master's name now stands for another address.
    here.run(f"ip address delete {MASTER_IP}/24 dev wire; ip address add {MOVED_MASTER_IP}/24 dev wire")
    there.hosts.write_text(f"{MOVED_MASTER_IP} farm\n")
    here.drop(3)
    there.drop(3)
    wait_until(lambda: progress() == 1, "the job to finish")
    rtctl("wait", job_id)
    rtctl("fetch", job_id, "-o", tmp_path / "out")
    assert read_images(tmp_path / "out") == farm.render_alone(*job)
    assert here.dropped_count() + there.dropped_count() > 0


def test_insecure_opens_a_farm_without_a_key(farm, machines, scene, tmp_path):
    here, there = machines
    farm.address = f"{MASTER_IP}:0"
    farm.start_master("--insecure", prefix=here.prefix)
    farm.start_worker(prefix=there.prefix)
    farm.rtctl("submit", scene, "--wait", "-o", tmp_path / "out", prefix=there.prefix)
    assert read_images(tmp_path / "out") == farm.render_alone(scene)
