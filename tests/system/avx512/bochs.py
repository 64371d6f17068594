"""Runs this machine's programs on an emulated Skylake-X, under a Linux that boots from a CD and has no network."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from support import programs

HERE = Path(__file__).parent
LINUX = programs.ROOT / "build/bochs/linux"
# Bochs misstates the size of compacted register state, at which Linux would turn AVX off. The end of init becomes a
# triple fault, which stops Bochs. The rest saves time.
BOOT = ("default linux initrd=initrd console=ttyS0,115200 clearcpuid=xsaves,xsavec panic=-1 reboot=t "
        "quiet acpi=off pci=off mitigations=off cryptomgr.notests init_on_alloc=0\n")
MACHINE = """
megs: 512
cpu: model=corei7_skylake_x, ips=100000000, reset_on_triple_fault=0
panic: action=fatal
error: action=ignore
log: bochs.log
display_library: term
sound: driver=dummy
speaker: enabled=0
ata0-master: type=cdrom, path=cd.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console.log
"""
# stty waits until the console has sent everything.
INIT = """#!/bin/busybox sh
/bin/busybox --install /bin
mount -t proc proc /proc
export LD_PRELOAD=/gather.so
{jobs}
stty sane
"""
JOB = 'echo "<job>"; ({command}) 2>&1; echo "</job $?>"'


def copy_into(root: Path, paths: list[Path]) -> None:
    """Each keeps its place, and a program brings its libraries."""
    linked = [file for path in paths for file in (path, *path.rglob("*.so")) if file.is_file()]
    listing = subprocess.run(["ldd", *linked], capture_output=True, text=True).stdout
    libraries = set(re.findall(r"(/\S+) \(0x", listing))
    subprocess.run(["cp", "--parents", "--recursive", "--dereference", *paths, *libraries, root], check=True)


def make_cd(folder: Path, paths: list[Path], init: str) -> None:
    root, cd = folder / "root", folder / "cd"
    for made in (root / "proc", root / "tmp", cd):
        made.mkdir(parents=True)
    copy_into(root, [Path("/bin/busybox"), *paths])
    (root / "init").write_text(init)
    (root / "init").chmod(0o755)
    subprocess.run(["gcc", "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", HERE / "gather.c", "-o", root / "gather.so"],
                   check=True)
    subprocess.run("find . | busybox cpio -o -H newc >../cd/initrd", shell=True, cwd=root, check=True)
    for file in (LINUX, "/usr/lib/ISOLINUX/isolinux.bin", "/usr/lib/syslinux/modules/bios/ldlinux.c32"):
        shutil.copy(file, cd)
    (cd / "isolinux.cfg").write_text(BOOT)
    subprocess.run(shlex.split("xorriso -as mkisofs -quiet -b isolinux.bin -no-emul-boot -boot-load-size 4 "
                               "-boot-info-table -o cd.iso cd"), cwd=folder, check=True)


def run(folder: Path, paths: list[Path], commands: list[str]) -> list[tuple[int, str]]:
    """Gives each shell command's status and output. The commands see copies of those files and folders alone."""
    subprocess.run([programs.ROOT / "deploy/install-packages", "avx512"], check=True)
    subprocess.run([HERE / "fetch_linux", LINUX], check=True)
    make_cd(folder, paths, INIT.format(jobs="\n".join(JOB.format(command=command) for command in commands)))
    (folder / "bochsrc").write_text(MACHINE)
    # Debian's Bochs starts in its debugger.
    (folder / "debugger").write_text("continue\nquit\n")
    subprocess.run(["bochs", "-f", "bochsrc", "-rc", "debugger"], cwd=folder, stdin=subprocess.DEVNULL,
                   stdout=subprocess.DEVNULL, env=programs.environment({"TERM": "dumb"}))
    console = (folder / "console.log").read_text(errors="replace")
    jobs = re.findall(r"<job>\n(.*?)</job (\d+)>", console, re.DOTALL)
    assert len(jobs) == len(commands), f"the machine stopped early; see {folder / 'bochs.log'}:\n{console}"
    return [(int(status), output) for output, status in jobs]
