"""What the exporter keeps from frame to frame, and from one export to the next."""

from dataclasses import replace


def test_every_change_is_seen_and_nothing_else_is_made_twice(blender, tmp_path):
    in_range, alone = replace(blender, home=tmp_path).run("changes.py", tmp_path).split("ALONE")
    scenes = [(tmp_path / f"range/shot_{frame:04}.json").read_text() for frame in range(1, 11)]
    assert len({scene.replace(f"shot_{index + 1:04}", "") for index, scene in enumerate(scenes)}) == 10
    for index, scene in enumerate(scenes):
        assert scene == (tmp_path / f"alone/shot_{index + 1:04}.json").read_text(), f"frame {index + 1}"

    assert in_range.count("baking material 'Noisy'") == 1 and "baking" not in alone
    # The floor, the cone, the ball, and two shapes each of the walker and the seed.
    assert len(list(tmp_path.glob("range/files/*.mesh"))) == 7
