"""Gathers what a task needs from the open session, and changes nothing in it."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

from .farm import FarmError
from .login import login
from .task import Order

EXPORT_SCRIPT = Path(__file__).resolve().parent.parent / "export.py"


def output_path(scene: Any, frame: int, suffix: str) -> Path:
    """Its extension is replaced by that of the image which arrives."""
    render = scene.render
    if render.is_movie_format:
        path = Path(f"{bpy.path.abspath(render.filepath)}{frame:04}.png")
    else:
        path = Path(render.frame_path(frame=frame))
        path = path if path.suffix.lower() == render.file_extension else path.with_name(f"{path.name}.png")
    return path.with_name(f"{path.stem}{suffix}{path.suffix}").absolute()


def outputs_of(scene: Any, kind: str) -> "dict[int, Path]":
    if kind != "ANIMATION":
        frame = max(scene.frame_current, 0)
        return {frame: output_path(scene, frame, "_draft" if kind == "DRAFT" else "")}
    outputs = {frame: output_path(scene, frame, "")
               for frame in range(scene.frame_start, scene.frame_end + 1, scene.frame_step)}
    outputs = {frame: path for frame, path in outputs.items() if scene.render.use_overwrite or not path.exists()}
    if not outputs:
        raise FarmError("every frame exists already, and Output > Overwrite is off")
    return outputs


def ranges_of(frames: "list[int]", step: int) -> str:
    """Short, since Windows limits a command's length."""
    starts = [frame for index, frame in enumerate(frames) if not index or frames[index - 1] != frame - step]
    ends = [frame for frame, after in zip(frames, [*frames[1:], None]) if after != frame + step]
    return ",".join(f"{start}-{end}:{step}" for start, end in zip(starts, ends))


def exporter_command(context: Any, copy: Path, folder: Path) -> "list[str]":
    # As a Python module, Blender has no program of its own.
    start = [bpy.app.binary_path, "--background", "--factory-startup", "--disable-autoexec", "-noaudio",
             "--python"] if bpy.app.binary_path else [sys.executable]
    preferences = context.preferences
    is_trusted = preferences.filepaths.use_scripts_auto_execute and not (
        preferences.autoexec_paths or bpy.app.autoexec_fail)
    return [*start, str(EXPORT_SCRIPT), "--", str(copy), str(folder), f"--scene={context.scene.name}",
            f"--view-layer={context.view_layer.name}", *(["--trusted"] if is_trusted else [])]


def save_copy(context: Any, path: Path) -> None:
    """Unlike Save Copy, this runs no handlers and does not mark the session as saved."""
    for item in context.view_layer.objects:
        if item.mode == "EDIT":
            item.update_from_editmode()
    bpy.data.libraries.write(str(path), {context.scene, *bpy.data.texts}, path_remap="ABSOLUTE", fake_user=True)


def make_order(context: Any, kind: str, denoise: bool) -> Order:
    """The kind is CHECK, DRAFT, FRAME or ANIMATION."""
    scene, saved = context.scene, Path(bpy.data.filepath or "untitled.blend")
    outputs = outputs_of(scene, kind)
    flags = {"draft": kind == "DRAFT", "denoise": denoise}
    options: dict[str, object] = {"name": saved.stem, **dict.fromkeys(filter(flags.get, flags), True)}
    order = Order(Path(tempfile.mkdtemp(prefix="rtfarm-")), [], dict(login()), options,
                  {} if kind == "CHECK" else outputs)
    order.login["certificate"] = bpy.path.abspath(order.login["certificate"])
    copy = order.scratch / saved.name
    order.command = [*exporter_command(context, copy, order.export_folder), f"--name={bpy.path.clean_name(saved.stem)}",
                     f"--frames={ranges_of(list(outputs), scene.frame_step)}"]
    caches = saved.with_name(f"blendcache_{saved.stem}")
    order.disk_caches = caches if bpy.data.filepath and caches.is_dir() else None
    painted = ", ".join(f"'{image.name}'" for image in bpy.data.images if image.is_dirty and image.users)
    order.warnings = [f"changes to an image count only once it is saved or packed: {painted}"] if painted else []
    try:
        save_copy(context, copy)
    except (OSError, RuntimeError) as failure:
        shutil.rmtree(order.scratch, ignore_errors=True)
        raise FarmError(f"cannot save a copy of the scene: {failure}") from failure
    return order
