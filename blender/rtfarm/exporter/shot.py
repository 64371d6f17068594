"""Exports frames from inside a render engine, which alone is given the scene at its render settings."""

import math
from typing import Any

import bpy

from .basics import ExportError, Json, node_tree_of, say
from .frames import Frame, frame_rate, frames_of, run_simulations
from .geometry.walk import Changes
from .job import Job
from .motion import Moment, Shutter
from .output.document import Piece, scene_text
from .setting.camera import camera_at, picture_keys, rigid_matrix, sampling_keys, view_keys
from .setting.sightlines import Sightlines
from .setting.view import Views
from .setting.world import world_of
from .stage import EVERY_FRAME, Stage, blocks_behind

# Where the frame lies while the shutter is open.
SHUTTER_POSITIONS = {"START": 0.0, "CENTER": 0.5, "END": 1.0}
EXTENSIONS = {"PNG": ".png", "BMP": ".bmp", "HDR": ".hdr", "OPEN_EXR": ".exr", "OPEN_EXR_MULTILAYER": ".exr"}
PLAIN_COMPOSITING = {"R_LAYERS", "COMPOSITE", "GROUP_OUTPUT", "VIEWER", "REROUTE", "FRAME"}


def note_scene_losses(job: Job, scene: Any, layer: Any) -> None:
    render, cycles = scene.render, scene.cycles
    compositor = scene.compositing_node_group if bpy.app.version >= (5, 0) else node_tree_of(scene)
    editor = scene.sequence_editor
    losses = {
        f"the scene is set to {render.engine}, and is rendered with its Cycles settings": render.engine != "CYCLES",
        "the compositor is not run": render.use_compositing and compositor and any(
            node.type not in PLAIN_COMPOSITING for node in compositor.nodes),
        "the sequencer is not run": render.use_sequencer and editor and len(
            editor.strips if hasattr(editor, "strips") else editor.sequences),
        "Freestyle lines are left out": render.use_freestyle,
        "only one eye's view is rendered": render.use_multiview,
        f"only view layer '{layer.name}' is rendered": sum(each.use for each in scene.view_layers) > 1,
        "caustics cannot be switched off": not (cycles.caustics_reflective and cycles.caustics_refractive),
        "the fast approximation of global illumination is not used": cycles.use_fast_gi,
        "glass is opaque in alpha": render.film_transparent and cycles.film_transparent_glass,
        f"{render.image_settings.file_format} output is written as PNG": render.image_settings.file_format
        not in EXTENSIONS,
    }
    for loss in filter(losses.get, losses):
        job.mismatches.add(loss)
    for library in bpy.data.libraries:
        job.inputs.add(bpy.path.abspath(library.filepath))
        if any(block.is_missing for block in library.users_id):
            if not job.request.allow_missing:
                raise ExportError(f"linked data is missing from {bpy.path.abspath(library.filepath)}; restore it, or "
                                  "pass --allow-missing to render without it")
            job.mismatches.add("linked data is missing", f"'{library.name}'")


class Shot:
    def __init__(self, job: Job, scene: Any) -> None:
        self.job, self.scene = job, scene
        self.frames = frames_of(job.request, scene)
        self.sightlines, self.views = Sightlines(job, scene), Views(job)
        self.stage, self.changes = Stage(job, self.sightlines), Changes()
        self.world: tuple[Piece, Json] | None = None
        self.world_blocks: set[int] = set()
        self.written: list[Json] = []
        self.warnings: list[str] = []

    def go_to(self, engine: Any, depsgraph: Any, time: float) -> None:
        engine.frame_set(math.floor(time), time - math.floor(time))
        self.changes.note(depsgraph)
        # This clears the marks that say what was evaluated.
        depsgraph.update()

    def shutter_of(self, engine: Any, depsgraph: Any, camera: Any, time: float) -> "Shutter | None":
        """Leaves Blender at another time."""
        scene, length = depsgraph.scene_eval, self.job.request.shutter
        if length is None:
            length = scene.render.motion_blur_shutter if scene.render.use_motion_blur else 0
        if not length:
            return None
        settings = scene.render if hasattr(scene.render, "motion_blur_position") else scene.cycles
        own = SHUTTER_POSITIONS[settings.motion_blur_position]
        shutter = Shutter(own, [Moment(each) for each in (0.0, 0.5, 1.0) if each != own])
        for moment in shutter.moments:
            self.go_to(engine, depsgraph, time + (moment.time - own) * length)
            moment.record(depsgraph, self.stage.affected_by(self.changes), self.changes)
            moment.camera = rigid_matrix(camera.evaluated_get(depsgraph))
        return shutter

    def world_of(self, world: Any) -> "tuple[Piece, Json]":
        if self.world is None or not self.world_blocks.isdisjoint(self.changes.blocks | {EVERY_FRAME}):
            self.world, self.world_blocks = world_of(self.job, world, self.sightlines), blocks_behind(world)
        return self.world

    def export_frame(self, engine: Any, depsgraph: Any, frame: Frame) -> None:
        job, time = self.job, frame.number + frame.subframe
        job.frame, job.subframe = frame.number, frame.subframe
        self.go_to(engine, depsgraph, time)
        scene, camera = depsgraph.scene_eval, camera_at(job, self.scene, frame.number)
        stem = f"{job.request.name}_{frame.number:04}" if frame.is_numbered else job.request.name
        extension = EXTENSIONS.get(scene.render.image_settings.file_format, ".png")
        keys = (view_keys(job, camera.evaluated_get(depsgraph), scene) | picture_keys(job, scene)
                | sampling_keys(job, scene, depsgraph.view_layer_eval) | {"ImageName": stem + extension})
        if extension in (".png", ".bmp"):
            keys["Tonemap"] = self.views.tonemap(scene)
        if extension in (".png", ".exr") and scene.render.image_settings.color_depth == "16":
            keys["BitDepth"] = 16
        world, settings = self.world_of(scene.world)
        self.stage.update(depsgraph, self.changes)
        self.changes, eye, eye_piece = Changes(), rigid_matrix(camera.evaluated_get(depsgraph)), Piece()
        shutter = self.shutter_of(engine, depsgraph, camera, time)
        path = shutter and shutter.path(eye, [moment.camera for moment in shutter.moments])
        if shutter and path:
            keys["Node"], _ = shutter.add_node(eye_piece, path, is_rigid=True)
        pieces = [world, eye_piece, *self.stage.pieces(self.changes, shutter)]
        if shutter and any(kind == "Track" for piece in pieces for kind, _ in piece.elements):
            keys |= {"Time": 0, "ShutterTime": 1}
        warnings = job.mismatches.take_lines()
        settings = settings | {"Cameras": {"Camera": keys}, "FrameRate": frame_rate(scene), "Warning": warnings or None}
        (job.request.folder / f"{stem}.json").write_text(scene_text(settings, pieces), encoding="utf-8")
        self.warnings += warnings
        self.written.append({"number": frame.number, "scene": f"{stem}.json", "image": stem + extension})

    def export_frames(self, engine: Any, depsgraph: Any) -> None:
        for index, frame in enumerate(self.frames):
            if len(self.frames) > 1:
                say(f"exporting frame {index + 1} of {len(self.frames)}")
            self.export_frame(engine, depsgraph, frame)


def run_in_engine(shot: Shot, layer: Any) -> None:
    failures: list[BaseException] = []

    class Engine(bpy.types.RenderEngine):  # type: ignore[misc]
        bl_idname, bl_label, bl_use_shading_nodes_custom = "RTFARM_EXPORT", "rtfarm", False

        def render(self, depsgraph: Any) -> None:
            try:
                shot.export_frames(self, depsgraph)
            except Exception as failure:  # Blender would print it and carry on.
                failures.append(failure)

    scene, render = shot.scene, shot.scene.render
    bpy.utils.register_class(Engine)
    render.engine, render.use_compositing, render.use_sequencer = Engine.bl_idname, False, False
    render.use_freestyle = render.use_multiview = False
    scene.camera = camera_at(shot.job, scene, shot.frames[0].number)
    scene.frame_current = shot.frames[0].number
    try:
        bpy.ops.render.render(scene=scene.name, layer=layer.name)
    finally:
        render.engine = "CYCLES"
        bpy.utils.unregister_class(Engine)
    if failures:
        raise failures[0]


def export(job: Job) -> Shot:
    """It changes the open file's settings, so that file must never be saved afterwards."""
    request = job.request
    scene = bpy.data.scenes[request.scene] if request.scene else bpy.context.scene
    layers = [layer for layer in scene.view_layers if layer.use] or [scene.view_layers[0]]
    layer = next((layer for layer in layers if layer.name == request.view_layer), layers[0])
    shot = Shot(job, scene)
    note_scene_losses(job, scene, layer)
    with bpy.context.temp_override(scene=scene, view_layer=layer):
        run_simulations(scene, shot.frames[-1].number + 1)
        if bpy.app.autoexec_fail:
            job.mismatches.add("the file's Python scripts and drivers are not run", bpy.app.autoexec_fail_message)
        run_in_engine(shot, layer)
    if len(shot.written) != len(shot.frames):
        raise ExportError("Blender stopped before all frames were exported")
    return shot
