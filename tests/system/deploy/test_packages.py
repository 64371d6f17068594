"""Each way to install rtfarm gives programs that do the main job outside the checkout."""

import re
import shlex
import subprocess

import pytest

import main_job
from support.programs import BUILD, ROOT, environment


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def check_prefix(prefix, folder):
    main_job.write_into(folder)
    subprocess.run(["bash", "main-job.sh", prefix], cwd=folder, env=environment(), check=True)
    main_job.check_output(folder, folder)


def relative_files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def module_names():
    names = {path.name for path in (BUILD / "lib/rtfarm").glob("*.so")}
    assert names
    return names


def test_cmake_install_gives_a_tree_that_works_after_a_move(tmp_path):
    output_of("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    assert relative_files(prefix / "share/rtfarm/scenes") == relative_files(ROOT / "scenes")
    for script in ("slurm-workers", "ssh-workers"):
        assert output_of(prefix / "share/rtfarm/deploy" / script, "--help").startswith(f"Usage: {script}")
    check_prefix(prefix, tmp_path)


def test_tarball_needs_nothing_but_glibc(new_machine, tarball, tmp_path):
    machine = new_machine("bare")
    machine.give(tarball)
    main_job.write_into(machine.home)
    machine.root(r"""
        mkdir -p /bare/{proc,dev,home,'opt/any where'} && mkdir -m 1777 /bare/tmp
        tar -xzf /home/ada/rtfarm-*.tar.gz -C '/bare/opt/any where' --strip-components=1
        cp --parents /bin/{bash,sleep} $(ldd /bin/bash | grep -o '/lib[^ ]*') /lib/*/libm.so.6 /bare
        for folder in proc dev home; do mount --rbind /$folder /bare/$folder; done
        PATH=$PATH:/bin chroot --userspec 4321:4321 /bare \
            bash -c "cd /home/ada && bash main-job.sh '/opt/any where'"
    """)
    main_job.check_output(machine.home, tmp_path)
    loader = re.search(r"/lib\S*/ld-linux\S*", output_of("ldd", "/bin/bash"))[0]
    for name in module_names():
        machine.root(f"chroot /bare {loader} --list '/opt/any where/lib/rtfarm/{name}'")

    bundled = [path.name for path in machine.path("/bare/opt/any where/lib/rtfarm").glob("lib*.so.*")]
    licences = machine.path("/bare/opt/any where/share/doc/rtfarm/libraries")
    for package in owners(machine, (f"*-linux-gnu/{name}" for name in bundled)) | {"libxxhash-dev"}:
        assert (licences / package).stat().st_size > 0


def test_deb_installs_depends_on_what_it_loads_and_removes_cleanly(new_machine, deb, tmp_path):
    machine = new_machine("debian")
    machine.give(deb)
    machine.root("dpkg --no-triggers --install /home/ada/rtfarm_*.deb")
    main_job.run_on(machine, "/usr", tmp_path)

    modules = " ".join(f"/usr/lib/rtfarm/{name}" for name in module_names())
    listing = machine.run(f"ldd /usr/bin/rt{{ctl,master,worker}} {modules}").stdout
    loaded = re.findall(r"=> \S*(/[^/\s]+/[^/\s]+) \(", listing)
    assert owners(machine, (f"*{library}" for library in set(loaded))) <= dependency_closure(machine, "rtfarm")

    machine.root("dpkg --no-triggers --purge rtfarm")
    assert not any(machine.path(f"/usr/{name}").exists() for name in ("bin/rtctl", "lib/rtfarm", "share/rtfarm"))


def owners(machine, patterns):
    """The packages that hold these files, of which there must be some."""
    listing = machine.run(f"dpkg-query --search {shlex.join(patterns)}").stdout
    return set(re.findall(r"^[^:]+", listing.strip(), re.MULTILINE))


def dependency_closure(machine, package):
    listing = machine.run(r"dpkg-query --show --showformat='${Package}\t${Depends}, ${Pre-Depends}\n'").stdout
    depends = dict(line.split("\t") for line in listing.splitlines())
    closure, pending = set(), [package]
    while pending:
        if (name := pending.pop()) not in closure:
            closure.add(name)
            pending += re.findall(r"(?:^|, )([a-z0-9][a-z0-9.+-]+)", depends.get(name, ""))
    return closure


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_a_clone_builds_and_installs(repository, tmp_path):
    script = """git clone --quiet "$1" clone && cd clone && cmake -S . -B build && cmake --build build -j "$(nproc)" &&
                cmake --install build --prefix ../prefix && cd .. && rm -rf clone"""
    subprocess.run(["bash", "-c", script, "build", repository.as_uri()], cwd=tmp_path, check=True)
    check_prefix(tmp_path / "prefix", tmp_path)
