"""Where the programs are, and running one to its end."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .waiting import PATIENCE_S

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("RTFARM_BUILD", "build")
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|FATAL|SUMMARY): \w+Sanitizer|: runtime error: ")


def program(name: str) -> Path:
    return BUILD / "bin" / name


def sanitizers() -> str:
    """What the build was given as -fsanitize=, or the empty string."""
    found = re.search(r"^RTFARM_SANITIZE:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def isas() -> list[str]:
    """The values of --isa that this machine can run, the widest first."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    needs = {"avx512": {"avx512f", "avx512dq", "avx512vl", "avx512bw"}, "avx2": {"avx2", "fma", "bmi2"},
             "neon": {"asimd"}}
    return [isa for isa, needed in needs.items() if needed <= flags] + ["portable"]


def denoiser_library() -> Path | None:
    """Open Image Denoise, wherever tests/run or a developer has put it."""
    folders = [ROOT / "build/unpacked", Path.home() / ".local/share/rtfarm", Path("/opt/rtfarm")]
    paths = [Path(os.environ.get("RTFARM_OIDN", ""))]
    paths += [folder / "denoiser/lib/libOpenImageDenoise.so.2" for folder in folders]
    return next((path for path in paths if path.is_file()), None)


def environment(extra: Mapping[str, object] | None = None) -> dict[str, str]:
    """Ours, less whatever would point a test at the developer's own farm."""
    kept = {name: value for name, value in os.environ.items() if name not in ("RTFARM_MASTER", "RTFARM_KEY_FILE")}
    return kept | {name: str(value) for name, value in (extra or {}).items()}


def assert_no_sanitizer_report(output: str | bytes | None) -> None:
    text = output.decode(errors="replace") if isinstance(output, bytes) else output or ""
    assert not SANITIZER_REPORT.search(text), text


def run(name: str, *arguments: object, status: int | None = 0, env: Mapping[str, object] | None = None,
        prefix: Sequence[object] = (), **options: Any) -> "subprocess.CompletedProcess[str]":
    """Runs one of our programs and checks its exit status, unless that is None. Options go to subprocess.run."""
    command = [str(word) for word in (*prefix, program(name), *arguments)]
    defaults: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": PATIENCE_S}
    if options.get("text", True):
        defaults |= {"text": True, "errors": "replace"}
    result: subprocess.CompletedProcess[str] = subprocess.run(command, env=environment(env), **(defaults | options))
    assert_no_sanitizer_report(result.stderr)
    assert status in (None, result.returncode), f"{command} exited with {result.returncode}:\n{result.stderr}"
    return result


def read_images(folder: Path) -> dict[str, bytes]:
    """A folder's files by name, for comparing two renders."""
    images = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert images, f"{folder} is empty"
    return images
