"""Workers fetch scenes from each other."""

import contextlib
import hashlib
import os
import socket
import subprocess
import sys
import threading

import pytest

from support import large_scenes, scenes
from support.relay import GREETING, Kind, Phase
from support.waiting import wait_until
from support.wire import FakeWorker, Wire, connect, frame

CHUNK_BYTES = 256 << 10
OTHER_USER = 54321


@pytest.fixture
def heavy(tmp_path):
    return large_scenes.write_heavy(tmp_path / "heavy.json")


def share_address(worker):
    return worker.wait_for_log(r"sharing scenes on (\S+)")[1]


def blobs_of(farm):
    return {bytes.fromhex(path.name): path.read_bytes() for path in (farm.state / "blobs").iterdir()}


def scene_bytes(farm):
    return sum(map(len, blobs_of(farm).values()))


def keep_busy(farm, scene, names):
    """Until each of these workers has the scene, with a job that would take hours."""
    job_id = farm.submit(scene, "--samples", 60000, "--tile", 2)

    def all_have_it():
        workers = farm.workers()
        return all(workers[name]["scene_bytes_received"] >= scene_bytes(farm) for name in names)

    wait_until(all_have_it, "every worker to have the scene")
    farm.rtctl("cancel", job_id)


@pytest.mark.tsan
def test_twelve_workers_cost_the_master_at_most_three_copies(farm, heavy):
    farm.make_key()
    farm.start(workers=12)
    keep_busy(farm, heavy, farm.workers())
    assert farm.metric("scene_sent_bytes_total") <= 3 * scene_bytes(farm)
    assert farm.metric("scene_shared_bytes_total") >= 9 * scene_bytes(farm)
    assert farm.render(heavy) == farm.render_alone(heavy)


def test_frames_that_differ_share_the_blobs_that_they_have_in_common(farm, heavy):
    moved = heavy.with_name("moved.json")
    moved.write_text(heavy.read_text().replace('"Radius": "0.9"', '"Radius": "0.5"').replace("heavy.png", "moved.png"))
    farm.start()
    farm.render(heavy)
    farm.rtctl("drain", "w1")
    farm.start_worker()
    assert farm.render(moved) == farm.render_alone(moved)
    assert farm.metric("scene_sent_bytes_total") < 1.1 * scene_bytes(farm)


def test_a_small_scene_comes_straight_from_the_master(farm, relay, tmp_path):
    for _ in range(2):
        farm.start_worker("--master", relay.address)
    farm.render(scenes.write_terrain(tmp_path / "terrain.json"))
    assert relay.upward.of_kind(Kind.GET_BLOB) and not relay.upward.of_kind(Kind.SEEK)


def test_a_blob_is_passed_on_while_it_arrives(farm, relay, heavy):
    passed_on = threading.Event()

    def hold_back(message):
        if message[0] == Kind.CHUNK and len(relay.downward.of_kind(Kind.CHUNK)) == 4:
            passed_on.wait(60)
        return message

    relay.downward.filter = hold_back
    farm.start_worker("--master", relay.address)
    job_id = farm.submit(heavy, "--tile", 8)
    relay.downward.wait_for(Kind.CHUNK, 4)
    farm.start_worker()
    try:
        assert wait_until(lambda: farm.metric("scene_shared_bytes_total"), "the first chunks") < scene_bytes(farm) / 2
    finally:
        passed_on.set()
    assert farm.finish(job_id) == farm.render_alone(heavy)


def test_a_worker_that_waits_for_a_source_shows_that_it_is_not_stuck(farm, relay, heavy):
    relay.downward.filter = lambda message: None if message[0] == Kind.SOURCE else message
    farm.start_worker("--master", relay.address)
    farm.submit(heavy)
    relay.upward.wait_for(Kind.SEEK)
    *_, before, after = relay.upward.wait_for(Kind.HEARTBEAT, len(relay.upward.of_kind(Kind.HEARTBEAT)) + 2)
    assert after[1] == Phase.FETCHING and after[2] != before[2]


def test_a_scene_of_many_small_meshes_is_shared_too(farm, tmp_path):
    scene = scenes.spheres()
    for number in range(150):
        ply = scenes.write_terrain_ply(tmp_path / f"{number}.ply", 24, number)
        mesh = {"_id": str(number + 2), "Material": "1", "Faces": {"_plyFile": ply.name}}
        scene["Scene"]["Objects"]["Mesh"].append(mesh)
    path = scenes.write(tmp_path / "many.json", scene)
    farm.start()
    expected = farm.render(path)
    one_copy = farm.metric("scene_sent_bytes_total")
    farm.rtctl("drain", "w1")
    farm.start_worker()
    assert farm.render(path) == expected
    assert farm.metric("scene_sent_bytes_total") < 1.05 * one_copy


@pytest.mark.parametrize("damage", [os.unlink, lambda path: path.write_bytes(path.read_bytes()[::-1])])
def test_a_damaged_cache_spoils_no_other_worker(farm, heavy, damage):
    farm.start()
    expected = farm.render(heavy)
    farm.rtctl("drain", "w1")
    for name in blobs_of(farm):
        damage(farm.folder / "cache1" / name.hex())
    farm.start_worker()
    assert farm.render(heavy) == expected
    assert farm.metric("share_failures_total") > 0 and farm.metric("lease_failures_total") == 0


def test_a_blob_that_the_master_has_lost_fails_its_job(farm, heavy):
    farm.start()
    farm.render(heavy)
    farm.rtctl("drain", "w1")
    job_id = farm.submit(heavy)
    farm.rtctl("pause", job_id)
    for path in (farm.state / "blobs").iterdir():
        path.unlink()
    farm.start_worker()
    farm.rtctl("resume", job_id)
    assert "blob" in farm.wait_for_state(job_id, "failed")["error"]


class BadPeer:
    """Tells the master that it has every blob, serves one good chunk, and then does what it is told."""

    def __init__(self, farm, misdeed):
        self.blobs, self.misdeed, self.is_closed = blobs_of(farm), misdeed, threading.Event()
        self.server = socket.create_server(("127.0.0.1", 0))
        self.uplink = FakeWorker(farm.address)
        farm.rtctl("drain", "fake")
        self.uplink.send(Kind.SHARE, self.server.getsockname()[1])
        for name, blob in self.blobs.items():
            self.uplink.send(Kind.SEEK, name, len(blob))
            self.uplink.send(Kind.SEEK_END, name, len(blob), 1)
            self.uplink.expect(Kind.SOURCE)
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with contextlib.suppress(OSError), Wire(self.server.accept()[0]) as wire:
            name = wire.expect(Kind.GET_BLOB)[0]
            wire.send(Kind.FILE, name, len(self.blobs[name]), "")
            wire.send(Kind.CHUNK, self.blobs[name][:CHUNK_BYTES])
            if self.misdeed == "lies":
                wire.send(Kind.CHUNK, self.blobs[name][CHUNK_BYTES:2 * CHUNK_BYTES][::-1])
            if self.misdeed == "lacks":
                wire.send(Kind.NO_BLOB, name)
            while self.misdeed != "dies" and not self.is_closed.wait(0.5):
                if self.misdeed != "freezes":
                    wire.send(Kind.PING)

    def close(self):
        self.is_closed.set()
        self.uplink.close()
        self.server.close()


@pytest.mark.parametrize("misdeed, complaint", [("lies", "wrong bytes"), ("lacks", "lacks blob"),
                                                ("dies", "fetch from"), ("freezes", "silent"), ("dawdles", "")])
def test_the_master_takes_over_where_a_bad_peer_stopped(farm, heavy, misdeed, complaint):
    farm.start_master()
    job_id = farm.submit(heavy)
    farm.rtctl("pause", job_id)
    with contextlib.closing(BadPeer(farm, misdeed)):
        worker = farm.start_worker()
        farm.rtctl("resume", job_id)
        assert farm.finish(job_id) == farm.render_alone(heavy)
    assert complaint in worker.log
    assert farm.metric("scene_shared_bytes_total") == CHUNK_BYTES
    assert farm.metric("scene_sent_bytes_total") < scene_bytes(farm)


def test_a_worker_serves_only_what_it_fetched_for_this_farm(farm, heavy):
    farm.start()
    farm.render(heavy)
    name, blob = blobs_of(farm).popitem()
    private = hashlib.sha256(b"of another farm").digest()
    (farm.folder / "cache1" / private.hex()).write_bytes(b"of another farm")
    address = share_address(farm.processes[1])
    assert address.startswith("127.0.0.1:")
    with Wire(connect(address)) as wire:
        for refused in ((private, 0), (name, len(blob)), (name, len(blob) + 1)):
            wire.send(Kind.GET_BLOB, *refused)
            assert wire.expect(Kind.NO_BLOB) == [refused[0]]
        wire.send(Kind.GET_BLOB, name, len(blob) - 5)
        assert wire.expect(Kind.CHUNK) == [blob[-5:]]
        wire.send(Kind.REVOKE, 1)
        with pytest.raises(ConnectionError):
            wire.expect(Kind.CHUNK)


def is_served(address):
    with contextlib.suppress(ConnectionError), Wire(connect(address)) as wire:
        wire.send(Kind.GET_BLOB, bytes(32), 0)
        return bool(wire.expect(Kind.NO_BLOB))
    return False


def test_a_worker_has_room_for_64_peers(farm):
    farm.start()
    address = share_address(farm.processes[1])
    with contextlib.ExitStack() as stack:
        for _ in range(64):
            stack.enter_context(Wire(connect(address)))
        assert not is_served(address)
    wait_until(lambda: is_served(address), "room")


def test_with_a_key_a_worker_serves_nobody_who_lacks_it(farm):
    farm.make_key()
    farm.start()
    with connect(share_address(farm.processes[1])) as stranger:
        stranger.sendall(GREETING + frame([Kind.GET_BLOB, bytes(32), 0]))
        assert stranger.makefile("rb").read() == b"RTFARMK\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="acting as another user needs root")
@pytest.mark.parametrize("flags, user, served",
                         [([], 0, True), ([], OTHER_USER, False), (["--insecure"], OTHER_USER, True)])
def test_without_a_key_a_worker_serves_the_users_that_its_master_would(farm, flags, user, served):
    farm.start_master(*flags)
    port = share_address(farm.start_worker()).split(":")[1]
    script = (f"import socket; peer = socket.create_connection(('127.0.0.1', {port}), 30); peer.sendall({GREETING});"
              "print(len(peer.makefile('rb').read(9)))")
    asked = subprocess.run([sys.executable, "-c", script], user=user, cwd="/", stdout=subprocess.PIPE, check=True)
    assert (asked.stdout.strip() == b"9") == served


def test_the_port_can_be_pinned_and_a_taken_one_stops_no_work(farm, heavy):
    farm.start()
    address = share_address(farm.processes[1])
    farm.render(heavy)
    farm.rtctl("drain", "w1")
    second = farm.start_worker("--share-port", address.split(":")[1])
    second.wait_for_log("other workers cannot fetch from this one: .*in use")
    assert farm.render(heavy) == farm.render_alone(heavy)
    assert farm.metric("scene_shared_bytes_total") == scene_bytes(farm)
    farm.processes[1].stop()
    assert share_address(farm.start_worker("--share-port", address.split(":")[1])) == address


def test_sharing_can_be_turned_off(farm, heavy):
    farm.start()
    expected = farm.render(heavy)
    farm.rtctl("drain", "w1")
    worker = farm.start_worker("--no-sharing")
    assert farm.render(heavy) == expected
    assert farm.metric("scene_shared_bytes_total") == 0 and "sharing scenes" not in worker.log


def test_sharing_goes_on_after_the_master_restarts(farm, heavy):
    farm.start(workers=2)
    farm.master.kill()
    farm.start_master()
    for worker in farm.processes[1:3]:
        worker.wait_for_log("sharing scenes", count=2)
    keep_busy(farm, heavy, ["w1", "w2"])
    assert farm.metric("scene_shared_bytes_total") == scene_bytes(farm)
