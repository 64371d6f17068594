"""Workers pose an animated scene, which travels once."""

from support.relay import Kind
from test_model_gltf_clips import puppet

SMALL = ("--clip", "Spin", "--resolution", "24x24", "--samples", 2)


def test_frames_are_posed_from_one_scene_to_the_bytes_of_a_local_render(farm, relay, tmp_path):
    model = puppet().write(tmp_path / "puppet.glb")
    farm.start_worker("--master", relay.address)
    images = farm.render(model, *SMALL, "--frames", "1-12", "--fps", 12.5)
    assert len(set(images.values())) == 12
    assert images == farm.render_alone(model, *SMALL, "--frames", "1-12", "--fps", 12.5)
    assert farm.job(1)["fps"] == 12.5

    assert len({lease[3] for lease in relay.downward.of_kind(Kind.LEASE)}) == 1, "scenes"
    ends = relay.upward.of_kind(Kind.LEASE_END)
    assert sum(end[4] > 0 for end in ends) == 1, "leases that loaded the scene"
    assert 11 <= sum(end[8] > 0 for end in ends) <= 13, "leases that posed it"


def test_two_jobs_share_a_held_scene_at_different_moments(farm, tmp_path):
    model = puppet().write(tmp_path / "puppet.glb")
    farm.start(workers=1)
    for flags in (("--time", 1), ("--time", 1, "--clip", "Smile"), ("--time", 0.5), ("--time", 1)):
        assert farm.render(model, *SMALL, *flags) == farm.render_alone(model, *SMALL, *flags)
