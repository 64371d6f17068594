"""The exporter's command line, for rtctl and the add-on.

It leaves export.report in the folder: JSON with either "error", or "frames", "warnings" and "inputs".
"""

import argparse
import json
import sys
import warnings
from pathlib import Path

import bpy

from .basics import ExportError, Json
from .job import Job, Request
from .output import cache
from .shot import export


def parse(arguments: "list[str]") -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="export.py", description="Export a .blend file as rtfarm scenes.")
    parser.add_argument("file")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--saved-by", type=int, default=0, help="the version in the file's header, such as 402")
    parser.add_argument("--trusted", action="store_true", help="let the file's scripts and drivers run")
    for name, kind in (("name", str), ("frames", str), ("time", float), ("shutter", float), ("camera", str),
                       ("picture-scale", float), ("scene", str), ("view-layer", str)):
        parser.add_argument(f"--{name}", type=kind)
    parser.add_argument("--picture-side", type=int, default=0)
    parser.add_argument("--animate", action="store_true")
    parser.add_argument("--allow-missing", action="store_true")
    return parser.parse_args(arguments)


def open_file(path: str, saved_by: int, is_trusted: bool) -> None:
    # A newer file may crash this Blender, or open with parts missing.
    if divmod(saved_by, 100) > bpy.app.version[:2]:
        raise ExportError(f"was saved by Blender {saved_by // 100}.{saved_by % 100}, and this Blender is only "
                          f"{bpy.app.version_string}; name a newer one in RTFARM_BLENDER")
    try:
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=is_trusted)
    except RuntimeError as failure:
        raise ExportError(f"Blender cannot open it: {str(failure).strip()}") from failure


def report_of(options: argparse.Namespace) -> Json:
    values = vars(options) | {"name": options.name or Path(options.file).stem, "folder": options.folder.resolve()}
    try:
        open_file(str(Path(values.pop("file")).absolute()), values.pop("saved_by"), values.pop("trusted"))
        job = Job(Request(**values))
        shot = export(job)
    except (ExportError, OSError) as failure:
        return {"error": str(failure)}
    cache.trim()
    return {"frames": shot.written, "warnings": shot.warnings, "inputs": sorted(job.inputs)}


def main(arguments: "list[str] | None" = None) -> None:
    warnings.simplefilter("ignore", DeprecationWarning)
    options = parse(sys.argv[sys.argv.index("--") + 1:] if arguments is None else arguments)
    options.folder.mkdir(parents=True, exist_ok=True)
    (options.folder / "export.report").write_text(json.dumps(report_of(options)), encoding="utf-8")
