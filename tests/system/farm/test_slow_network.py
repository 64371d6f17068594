"""A keyed farm of eight workers, each on a machine of its own, over links that are narrow, long and lossy."""

import json
import re
import sys

import pytest

from support import large_scenes
from support.hosts import address_of, slow_network
from support.programs import read_images
from support.waiting import wait_until

WORKER_COUNT, MBIT_PER_S, DELAY_MS, SHARE_PORT = 8, 20, 40, 7401


def round_trip_ms(machine, address):
    """Of a connection to the master's port, at best."""
    script = ("import socket, timeit;"
              f"print(min(timeit.repeat(lambda: socket.create_connection(('{address}', 7400), 30).close(), number=1)))")
    return 1000 * float(machine.run(f'{sys.executable} -c "{script}"'))


def add_rule(machine, rule):
    machine.run(f"nft 'add rule inet faults input iifname wire {rule}'")


@pytest.fixture
def machines(tmp_path):
    with slow_network(tmp_path, 1 + WORKER_COUNT, MBIT_PER_S, DELAY_MS) as started:
        yield started


@pytest.mark.slow
def test_eight_workers_share_a_scene_through_loss_a_firewall_and_a_partition(machines, farm, tmp_path):
    home, walled, cut, *others = machines
    for machine in machines:
        machine.drop(1)
    add_rule(walled, f"tcp dport {SHARE_PORT} counter drop")
    # A quota cuts the wire in mid-scene, however quickly that comes.
    add_rule(cut, "quota over 1000000 bytes drop")
    farm.make_key()
    farm.address = f"{address_of(0)}:7400"
    farm.start_master(prefix=home.prefix)
    assert round_trip_ms(others[0], address_of(0)) >= 2 * DELAY_MS

    def rtctl(*arguments):
        return farm.rtctl(*arguments, prefix=home.prefix).stdout.strip()

    def start_worker(machine):
        return farm.start_worker("--share-port", SHARE_PORT, prefix=machine.prefix, wait=False)

    def received():
        return [worker["scene_bytes_received"] for worker in json.loads(rtctl("workers", "--json"))]

    def metric(name):
        script = (f"import urllib.request as web; print(web.build_opener(web.ProxyHandler({{}})).open(web.Request("
                  f"'{farm.status_url}/metrics', headers={{'Authorization': 'Bearer {farm.token}'}})).read().decode())")
        return int(re.findall(rf"\nrtfarm_{name} (\d+)", home.run(f'{sys.executable} -c "{script}"'))[0])

    # The worker that no peer can reach is the first to want the scene, and the one to be cut off is the second.
    heavy = large_scenes.write_heavy(tmp_path / "heavy.json", 400000)
    endless_id = rtctl("submit", heavy, "--samples", 60000, "--tile", 2, "--priority", -1)
    scene_bytes = sum(path.stat().st_size for path in (farm.state / "blobs").iterdir())
    workers = [start_worker(walled)]
    wait_until(lambda: sum(received()) > 100000, "the first worker to fetch")
    workers.append(start_worker(cut))
    workers[1].wait_for_log("working on job")
    workers += [start_worker(machine) for machine in others]
    job_id = rtctl("submit", heavy, "--tile", 8, "--priority", -2)

    farm.master.wait_for_log("w2 has gone silent", timeout_s=120)
    workers[1].wait_for_log("lost the master")
    cut.drop(1)
    wait_until(lambda: sum(count >= scene_bytes for count in received()) == WORKER_COUNT, "all to have the scene", 200)
    rtctl("cancel", endless_id)
    rtctl("wait", job_id)
    rtctl("fetch", job_id, "-o", tmp_path / "out")

    assert read_images(tmp_path / "out") == farm.render_alone(heavy)
    print(f"the master sent {metric('scene_sent_bytes_total') / scene_bytes:.2f} copies")
    assert metric("scene_sent_bytes_total") <= 3 * scene_bytes
    assert metric("scene_shared_bytes_total") >= 5 * scene_bytes
    assert "no progress" not in farm.master.log
    assert all(machine.dropped_count() > 0 for machine in machines)
    assert re.search(rf"dport {SHARE_PORT} counter packets [1-9]", walled.run("nft list ruleset"))
