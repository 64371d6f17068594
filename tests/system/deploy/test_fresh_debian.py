"""rtfarm on a Debian 12 that has nothing but its base. These tests download from Debian."""

import re
import subprocess
from pathlib import Path

import pytest

import docker_context
import main_job
from machine import can_make_machines
from support.programs import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]
BUILD_TIMEOUT_S = 3000


@pytest.fixture(scope="module")
def base(made_once):
    if not can_make_machines():
        pytest.skip("needs root, for debootstrap")
    return made_once("debian", lambda folder: subprocess.run(["debootstrap", "--variant=minbase", "bookworm", folder],
                                                             check=True, stdout=subprocess.DEVNULL))


def test_quickstart_takes_a_user_with_sudo_from_a_clone_to_a_picture(new_machine, base, repository):
    machine = new_machine("fresh", base=base, online=True)
    machine.root("""apt-get update; apt-get install --yes --no-install-recommends sudo git; rm -r /var/lib/apt/lists/*
                    echo 'ada ALL=NOPASSWD: ALL' >/etc/sudoers.d/ada""", timeout_s=BUILD_TIMEOUT_S)
    machine.give(repository)
    machine.run(f"git clone file:///home/ada/rtfarm.git; cd rtfarm; deploy/quickstart {' '.join(main_job.SMALL)}",
                timeout_s=BUILD_TIMEOUT_S)
    assert (machine.home / "rtfarm/out/quickstart.png").read_bytes().startswith(b"\x89PNG")
    assert machine.run("git -C rtfarm status --porcelain").stdout == ""


def test_the_debs_services_run_upgrade_and_stop_under_a_real_systemd(new_machine, base, deb):
    machine = new_machine("host", base=base, online=True)
    machine.give(deb, Path(__file__).with_name("boot_services.sh"))
    console = machine.root("bash /home/ada/boot_services.sh", timeout_s=BUILD_TIMEOUT_S).stdout
    print(console)
    assert re.search(r"steps\[\d+\]: every step passed", console)


def test_the_dockerfiles_steps_give_a_system_that_renders(new_machine, base, repository, tmp_path):
    builder, image = (new_machine(name, base=base, online=True) for name in ("builder", "image"))
    subprocess.run(["git", "clone", "--quiet", repository, tmp_path / "context"], check=True)
    for path in list((tmp_path / "context").rglob("*")):
        if path.is_file() and not docker_context.is_sent(path.relative_to(tmp_path / "context")):
            path.unlink()
    stages = re.split(r"^FROM .*\n", (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", ""), flags=re.MULTILINE)
    for machine, stage in zip((builder, image), stages[1:], strict=True):
        replay(machine, stage, tmp_path / "context", builder)
    main_job.run_on(image, "/usr", tmp_path)


def replay(machine, stage, context, builder):
    """Carries out a stage's WORKDIR, COPY and RUN steps, as a container engine would."""
    folder = ""
    for step, rest in re.findall(r"^(WORKDIR|COPY|RUN) (.*)", stage, re.MULTILINE):
        if step == "WORKDIR":
            folder = rest
            machine.root(f"mkdir -p {folder}")
        elif step == "RUN":
            machine.root(f"cd {folder}/; {rest}", timeout_s=BUILD_TIMEOUT_S)
        else:
            *sources, target = rest.removeprefix("--from=build ").split()
            origin = builder.path("/") if rest.startswith("--from") else context
            target = machine.path(f"{folder}/{target}")
            target.mkdir(exist_ok=True)
            subprocess.run(f"cp -r {' '.join(f'{origin}/{source}' for source in sources)} {target}", shell=True,
                           check=True)
