"""Links programs again, with an AVX-512 kernel that SIMDe carries out and that ASan and UBSan watch.

clang compiles it, because gcc aligns 64-byte vectors to 32 where it may not use AVX-512."""

import json
import re
import subprocess
from pathlib import Path

from support import programs

BUILD = programs.ROOT / "build-avx512"
SANITIZE = "-fsanitize=address,undefined -fno-sanitize-recover=all"
RULES = f"""
rule compile
  command = clang $flags -O1 -gline-tables-only -mavx2 -Wno-psabi {SANITIZE} $
      -include {Path(__file__).with_name("software.h")} -MD -MF $out.d -c $in -o $out
  depfile = $out.d
rule link
  command = cd {programs.BUILD} && clang {SANITIZE} $inputs -o $out
"""
KEPT_FLAGS = ("-D", "-I", "-std=", "-f", "-mfma", "-mbmi", "-mpopcnt")


def compilations() -> dict[Path, str]:
    """Each object's rule, from the command that the release build has for it."""
    rules = {}
    for entry in json.loads((programs.BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"]).relative_to(programs.ROOT)
        is_wide = "-DRENDER_AVX512" in entry["command"] and not source.is_relative_to("tests/bench")
        if is_wide or source == Path("worker/render/isa.c"):
            flags = " ".join(word for word in entry["command"].split() if word.startswith(KEPT_FLAGS))
            rules[BUILD / source.with_suffix(".o")] = f"compile {entry['file']}\n  flags = {flags}"
    return rules


def linking(program: str, objects: list[Path]) -> str:
    """The objects come before the archives, which then give none of the same names."""
    commands = subprocess.check_output(["ninja", "-C", programs.BUILD, "-t", "commands", program], text=True)
    inputs = re.findall(r"(?<= )(?:-l\S+|\S+\.(?:o|a|so))(?= )", commands.splitlines()[-1])
    listed = " ".join(map(str, objects))
    return f"link {listed} {programs.BUILD / program}\n  inputs = {listed} {' '.join(inputs)}"


def build(targets: list[str]) -> None:
    """The targets are programs, relative to the release build. They get the same places in BUILD."""
    subprocess.run([programs.ROOT / "deploy/install-packages", "avx512"], check=True)
    subprocess.run(["ninja", "-C", programs.BUILD, *targets], check=True)
    rules = compilations()
    objects = list(rules)
    rules |= {BUILD / target: linking(target, objects) for target in targets}
    BUILD.mkdir(exist_ok=True)
    (BUILD / "build.ninja").write_text(RULES + "".join(f"build {made}: {rule}\n" for made, rule in rules.items()))
    if not (BUILD / "lib").exists():
        (BUILD / "lib").symlink_to(programs.BUILD / "lib")
    subprocess.run(["ninja", "-C", BUILD], check=True)
