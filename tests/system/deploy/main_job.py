"""What every installed copy of rtfarm must do, away from the checkout."""

import shutil
from pathlib import Path

from support import programs

SMALL = ["--resolution", "48x32", "--samples", "2"]
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def write_into(folder):
    """Leaves main-job.sh and its model in the folder."""
    (folder / "model.obj").write_text(TETRAHEDRON)
    shutil.copy(Path(__file__).with_name("main-job.sh"), folder)


def check_output(folder, scratch):
    """The job's images in folder/out are those that the build's own rtctl renders."""
    expected = scratch / "expected"
    programs.run("rtctl", "render", programs.ROOT / "scenes/quickstart.json", "-o", expected, *SMALL)
    programs.run("rtctl", "render", folder / "model.obj", "--format", "exr", "-o", expected, *SMALL)
    assert programs.read_images(folder / "out") == programs.read_images(expected)


def run_on(machine, prefix, scratch):
    write_into(machine.home)
    machine.run(f"bash main-job.sh {prefix}")
    check_output(machine.home, scratch)
