"""Peers that flood, dawdle or talk nonsense harm nobody else."""

import contextlib
import hashlib
import random
import resource
import struct

import pytest

from support import programs, scenes
from support.relay import Kind
from support.waiting import wait_until
from support.wire import PROTOCOL_VERSION, Client, FakeWorker, Verb, Wire, connect, frame, record_submit

MEBIBYTE = 1 << 20


def assert_growth_is_bounded(farm, resident_before, bound):
    # A sanitizer keeps freed memory back.
    assert programs.sanitizers() or farm.master.resident_bytes() - resident_before < bound


def test_two_differing_results_are_logged_with_both_names(farm, scene):
    farm.start_master()
    job = farm.submit(scene, "--tile", 8)
    with FakeWorker(farm.address, "late") as late:
        lease = late.next_lease()
        farm.start_worker(name="prompt")
        images = farm.finish(job)
        late.send_flat_tile(lease, lease.tiles[0])
        farm.master.wait_for_log("workers prompt and late gave differing results for tile 0 of frame 1 .spheres.png")
    assert farm.metric("tile_mismatches_total") == 1
    assert "differing results" in farm.rtctl("logs", job).stdout
    assert images == farm.finish(job) == farm.render_alone(scene)


def test_a_lease_of_tiny_tiles_has_pixels_for_every_thread(farm, scene):
    farm.start_master()
    farm.submit(scene, "--tile", 2)
    with FakeWorker(farm.address, threads=64) as wide:
        assert len(wide.next_lease().tiles) == 64


NAN_TILE = b"\0" + struct.pack("<f", float("nan")) * 192


@pytest.mark.parametrize("message, reason", [
    (lambda lease: [Kind.TILE, lease.id, 4_000_000_000, 0, 0, 0, b"\0"], "no lease asked for"),
    (lambda lease: [Kind.TILE, lease.id + 99, 0, 0, 0, 0, b"\0"], "no lease asked for"),
    (lambda lease: [Kind.TILE, lease.id, 0, 0, 0, 0, bytes(10_000)], "more bytes than"),
    (lambda lease: [Kind.TILE, lease.id, 0, 1, 0, 0, bytes(769)], "checksum"),
    (lambda lease: [Kind.TILE, lease.id, 0, 0, 0, 0, NAN_TILE], "finite"),
    (lambda lease: [Kind.LEASE_END, lease.id + 99, 0, 0, 0, 0, 0, "", 0], "does not hold"),
    (lambda lease: [Kind.COMMIT], "not expected"),
    (lambda lease: [Kind.TILE, "seven"], "malformed"),
], ids=["index", "lease", "size", "checksum", "NaN", "end", "kind", "types"])
def test_a_worker_that_talks_nonsense_is_dismissed(farm, scene, message, reason):
    farm.start_master()
    job = farm.submit(scene, "--tile", 8)
    with FakeWorker(farm.address) as worker:
        worker.send(*message(worker.next_lease()))
        assert reason in worker.expect(Kind.BYE)[1]
    farm.start_worker()
    assert farm.finish(job) == farm.render_alone(scene)


def test_tiles_that_are_damaged_on_the_way_are_rendered_again(farm, relay, scene):
    def damage_some(message):
        if message[0] == Kind.TILE and len(relay.upward.of_kind(Kind.TILE)) in (10, 50, 97):
            message[-1] = message[-1][:9] + bytes([message[-1][9] ^ 1]) + message[-1][10:]
        return message

    relay.upward.filter = damage_some
    farm.start_worker("--master", relay.address)
    assert farm.render(scene, "--tile", 8) == farm.render_alone(scene)
    assert "rendered again: 2, the first from worker w1" in farm.master.log


def test_a_worker_that_redials_replaces_its_half_open_connection(farm, scene):
    farm.start_master()
    farm.submit(scene)
    with FakeWorker(farm.address, instance_id=7) as old:
        tiles = old.next_lease().tiles + old.next_lease().tiles
        with FakeWorker(farm.address, instance_id=7) as new:
            assert sorted(new.next_lease().tiles + new.next_lease().tiles) == tiles


def without(kind):
    return lambda messages: [message for message in messages if message[0] != kind]


def changing(kind, field, change):
    return lambda messages: [[*message[:field], change(message[field]), *message[field + 1:]]
                             if message[0] == kind else message for message in messages]


@pytest.mark.parametrize("spoil, reason", [
    (without(Kind.FRAME), "no frames"),
    (without(Kind.OFFER), "never offered"),
    (changing(Kind.OFFER, 1, lambda hashes: hashes + bytes(32)), "not sent"),
    (changing(Kind.CHUNK, 1, lambda data: data[::-1]), "does not match its hash"),
    (changing(Kind.CHUNK, 1, lambda data: data + b"!"), "longer than"),
    (changing(Kind.FRAME, 3, lambda camera: camera.replace(b"ground.png", b"../../.png")), "camera 1 of the job"),
    (changing(Kind.SUBMIT, 3, lambda _: 2 ** 40), "a priority is from"),
    (lambda messages: messages[:-1] + [message for message in messages if message[0] == Kind.FRAME] + messages[-1:],
     "two images of the job are named 'ground.png'"),
], ids=["empty", "unoffered", "unsent", "hash", "length", "name", "priority", "same name"])
def test_a_faulty_submit_queues_nothing_and_leaves_nothing(farm, tmp_path, spoil, reason):
    farm.start_master()
    job, messages = record_submit(farm, scenes.write_terrain(tmp_path / "ground.json", side=70))
    farm.rtctl("cancel", job)
    farm.rtctl("rm", job)
    with Client(farm.address) as client:
        client.socket.sendall(b"".join(map(frame, spoil(messages))))
        assert reason in client.expect(Kind.BYE)[1]
    with Client(farm.address) as client:
        wait_until(lambda: client.request(Verb.GC) and not list(farm.state.glob("*/*")), "the leftovers to go")
        assert client.request(Verb.JOBS) == []


def test_too_many_tiles_are_refused_by_their_limit(farm, scene):
    farm.start_master()
    refusal = farm.rtctl("submit", scene, "--resolution", "4000x4000", "--tile", 1, status=1)
    assert "limit of 4194304 tiles" in refusal.stderr


def test_garbage_and_mangled_messages_harm_nobody(farm, scene):
    farm.start(workers=1)
    _, messages = record_submit(farm, scene)
    messages += [[Kind.REQUEST, verb, 1, "spheres.png", 0, 0, 0, 0] for verb in range(Verb.PAUSE)]
    messages += [[Kind.FETCH, 1, "spheres.png", 1], [Kind.WATCH, 1, 1, 0, 0]]
    dice = random.Random(4)
    for _ in range(150):
        mangled = bytearray(b"".join(map(frame, messages[dice.choice((0, -9)):])))
        for _ in range(dice.randrange(4)):
            mangled[dice.randrange(len(mangled))] = dice.randrange(256)
        with Client(farm.address) as client, contextlib.suppress(OSError):
            client.socket.sendall(mangled[:dice.randrange(len(mangled) * 2)])
            client.socket.shutdown(1)
            while True:
                client.receive()
    for garbage in (b"GET / HTTP/1.1\r\n\r\n", dice.randbytes(5000), b"RTFARM1\n\xff\xff\xff\xff"):
        with connect(farm.address) as stranger:
            stranger.sendall(garbage)
    assert farm.render(scene) == farm.render_alone(scene)


def test_readers_that_take_nothing_cost_little_memory_and_are_dropped(farm, scene):
    farm.start_master("--client-timeout", 1)
    farm.start_worker()
    farm.finish(job := farm.submit(scene, "--resolution", "2000x1500", "--format", "bmp"))
    resident_before = farm.master.resident_bytes()
    with contextlib.ExitStack() as stack:
        for _ in range(10):
            reader = stack.enter_context(Client(farm.address))
            reader.socket.sendall(frame([Kind.FETCH, int(job), "spheres.bmp", 0]) * 20)
        assert farm.render(scene) == farm.render_alone(scene)
        assert_growth_is_bounded(farm, resident_before, 30 * MEBIBYTE)
        farm.master.wait_for_log("has hardly read", count=10)


def test_an_idle_client_is_dropped_with_its_half_made_job(farm, scene):
    farm.start_master("--client-timeout", 1)
    data = bytes(MEBIBYTE)
    with Client(farm.address) as client:
        client.send(Kind.SUBMIT, "token", "dawdler", 0, 0, 0)
        client.send(Kind.FILE, hashlib.sha256(data).digest(), len(data), "")
        client.send(Kind.CHUNK, data[:MEBIBYTE // 4])
        wait_until(lambda: list((farm.state / "incoming").iterdir()), "the upload to start")
        assert "been idle" in client.expect(Kind.BYE)[1]
    wait_until(lambda: not list((farm.state / "incoming").iterdir()), "the upload to go")
    farm.start_worker()
    assert farm.render(scene) == farm.render_alone(scene)


@pytest.mark.tsan
def test_a_flood_of_submits_is_taken_at_the_disks_pace(farm, scene):
    farm.start_master()
    _, messages = record_submit(farm, scene, "--priority", -1)
    resident_before = farm.master.resident_bytes()
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(Client(farm.address)) for _ in range(20)]
        for number, client in enumerate(clients):
            client.socket.sendall(b"".join(frame(message) for serial in range(20) for message in [
                [Kind.SUBMIT, f"{number}-{serial}", *messages[0][2:]], *messages[1:]]))
        ids = {client.expect(Kind.ACCEPTED)[0] for client in clients for _ in range(20)}
        assert len(ids) == 400
        page = clients[0].request(Verb.JOBS, offset=100, limit=50)
        assert [job["id"] for job in page] == sorted(ids, reverse=True)[100:150]
    assert_growth_is_bounded(farm, resident_before, 10 * MEBIBYTE)
    job = farm.submit(scene)
    worker = farm.start_worker()
    images = farm.finish(job)
    worker.stop()
    assert images == farm.render_alone(scene)


def test_running_out_of_descriptors_is_survived(farm, scene):
    farm.start_master(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)))
    job = farm.submit(scene, "--orbit", 3)
    hello = [Kind.HELLO, PROTOCOL_VERSION, 1, 0, 0, "", "", 0, 0]
    with contextlib.ExitStack() as stack:
        for count in range(400):
            with contextlib.suppress(OSError):
                connection = stack.enter_context(connect(farm.status_address if count >= 300 else farm.address))
                if count < 200:
                    Wire(connection).send(*(hello if count % 2 else [Kind.PING]))
        farm.master.wait_for_log("out of file descriptors")
        farm.start_worker(wait=False)
    assert farm.finish(job) == farm.render_alone(scene, "--orbit", 3)
