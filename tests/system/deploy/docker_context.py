"""What `docker build` sends to its builder, by the rules of .dockerignore."""

import re

from support.programs import ROOT


def to_regex(pattern):
    wildcards = {"**/": "(.*/)?", "*": "[^/]*"}
    return "".join(wildcards.get(piece, re.escape(piece)) for piece in re.split(r"(\*\*/|\*)", pattern)) + "(/.*)?"


def is_sent(path):
    """The last pattern that matches the path, or a folder above it, decides."""
    patterns = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line and line[0] != "#"]
    matches = [pattern for pattern in patterns if re.fullmatch(to_regex(pattern.removeprefix("!")), str(path))]
    return not matches or matches[-1].startswith("!")
