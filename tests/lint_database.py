#!/usr/bin/python3
"""Usage: lint_database.py COMPILE_COMMANDS FOLDER

Writes two files for tests/lint into FOLDER:
  compile_commands.json  for clang-tidy, with one command for each source
  type-checks            one `gcc -fsyntax-only -Werror` line for each command that builds the programs

The lane sources are compiled once for each instruction set but have no #if, so clang-tidy reads them in their
portable form alone, whose system headers are the shortest. The smallest of them keeps all its commands, which brings
in the other lane headers.
"""

import json
import os
import shlex
import sys
from collections import defaultdict
from pathlib import Path

Entry = dict[str, str]
TESTS = Path(__file__).resolve().parent


def one_command_each(entries: list[Entry]) -> list[Entry]:
    by_file: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_file[entry["file"]].append(entry)
    lane_sources = [file for file, group in by_file.items() if is_lane_source(file, group)]
    smallest = min(lane_sources, key=os.path.getsize, default=None)
    kept = []
    for file, group in by_file.items():
        kept += group if file == smallest else [min(group, key=uses_avx)]
    return kept


def uses_avx(entry: Entry) -> bool:
    return "-mavx" in entry["command"]


def is_lane_source(file: str, group: list[Entry]) -> bool:
    return any(map(uses_avx, group)) and not Path(file).resolve().is_relative_to(TESTS)


def type_checks(entries: list[Entry]) -> list[str]:
    lines = []
    for entry in entries:
        source = Path(entry["file"]).resolve()
        if source.exists() and not source.is_relative_to(TESTS):
            lines.append(f"cd {shlex.quote(entry['directory'])} && {entry['command']} -fsyntax-only -Werror\n")
    return lines


def main() -> None:
    entries = json.loads(Path(sys.argv[1]).read_text())
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(one_command_each(entries)))
    (folder / "type-checks").write_text("".join(type_checks(entries)))


if __name__ == "__main__":
    main()
