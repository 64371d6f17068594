"""No pixel changes without a new revision of the renderer: a master must never mix tiles of two looks."""

import json

import pytest

from golden import golden
from support import programs

KNOWN = json.loads(golden.HASHES.read_text())


def test_the_hashes_are_of_this_revision_and_these_scenes():
    assert (KNOWN["revision"], list(KNOWN["hashes"])) == (golden.REVISION, golden.NAMES), "run tests/golden/golden.py"


@pytest.mark.parametrize("name", golden.NAMES)
def test_a_scene_keeps_its_pixels_on_every_instruction_set(name, tmp_path):
    for isa in programs.isas():
        assert golden.hash_of(name, tmp_path / isa, "--isa", isa) == KNOWN["hashes"][name], isa
