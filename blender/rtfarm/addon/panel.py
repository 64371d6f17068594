"""The panel in the render properties, and its buttons."""

import atexit
import textwrap
from typing import Any

import bpy

from .farm import FarmError
from .login import login, login_property
from .order import make_order
from .task import Task

REDRAW_S, ENDING_S = 0.25, 2
WARNINGS_SHOWN = 12
LETTER_PIXELS, INDENT_PIXELS = 6.2, 70
KINDS = (("CHECK", "Check", "List what will not match Cycles, and have the farm read this frame. Nothing is queued"),
         ("DRAFT", "Draft", "Render this frame small and quickly, beside the final one"),
         ("FRAME", "Render Frame", "Render this frame into the output path"),
         ("ANIMATION", "Render Animation", "Render the frame range into the output path"))


class Session:
    task: "Task | None" = None

    @classmethod
    def is_busy(cls) -> bool:
        return bool(cls.task and cls.task.is_alive())


def redraw() -> "float | None":
    is_busy = Session.is_busy()
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "PROPERTIES":
                area.tag_redraw()
    return REDRAW_S if is_busy else None


class RTFARM_OT_render(bpy.types.Operator):  # type: ignore[misc]
    bl_idname, bl_label = "rtfarm.render", "Render on rtfarm"
    __annotations__ = {"kind": bpy.props.EnumProperty(items=KINDS, default="FRAME")}

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return not Session.is_busy()

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return next(text for kind, _, text in KINDS if kind == properties.kind)

    def execute(self, context: Any) -> "set[str]":
        try:
            Session.task = Task(make_order(context, self.kind, context.window_manager.rtfarm_denoise))
        except (FarmError, OSError) as failure:
            self.report({"ERROR"}, str(failure))
            return {"CANCELLED"}
        Session.task.start()
        if not bpy.app.timers.is_registered(redraw):
            bpy.app.timers.register(redraw, persistent=True)
        return {"FINISHED"}


class RTFARM_OT_cancel(bpy.types.Operator):  # type: ignore[misc]
    bl_idname, bl_label = "rtfarm.cancel", "Cancel"
    bl_description = "Stop, and cancel the job on the farm. Frames that have arrived stay"

    @classmethod
    def poll(cls, _context: Any) -> bool:
        return Session.is_busy()

    def execute(self, _context: Any) -> "set[str]":
        if Session.task:
            Session.task.end(cancels_job=True)
        return {"FINISHED"}


def draw_text(layout: Any, context: Any, text: str, icon: str) -> None:
    """Blender's labels do not wrap."""
    width = (context.region.width / context.preferences.system.ui_scale - INDENT_PIXELS) / LETTER_PIXELS
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text[:1].upper() + text[1:], max(int(width), 8))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def draw_task(layout: Any, context: Any, task: Task) -> None:
    box, is_busy = layout.box(), task.is_alive()
    draw_text(box, context, task.error or task.status, "CANCEL" if task.error else "TIME" if is_busy else "CHECKMARK")
    if is_busy and task.farm and task.farm.trouble:
        draw_text(box, context, f"{task.farm.trouble}; trying again", "ERROR")
    if is_busy:
        row = box.split(factor=0.7)
        row.prop(context.window_manager, "rtfarm_progress", slider=True)
        row.operator(RTFARM_OT_cancel.bl_idname, icon="X")
    row = box.row()
    if task.written:
        row.operator("wm.path_open", text="Open Image", icon="IMAGE_DATA").filepath = str(task.written[-1])
    if task.job_url:
        row.operator("wm.url_open", text="Dashboard", icon="URL").url = task.job_url
    if task.warnings:
        box = layout.box()
        box.label(text="Will not match Cycles")
        for warning in task.warnings[:WARNINGS_SHOWN]:
            draw_text(box, context, warning, "ERROR")
        if len(task.warnings) > WARNINGS_SHOWN:
            box.label(text=f"and {len(task.warnings) - WARNINGS_SHOWN} more, which the dashboard lists with the job")


class RTFARM_PT_farm(bpy.types.Panel):  # type: ignore[misc]
    bl_label, bl_space_type, bl_region_type, bl_context = "rtfarm", "PROPERTIES", "WINDOW", "render"

    def draw(self, context: Any) -> None:
        layout, manager = self.layout, context.window_manager
        fields = layout.column()
        fields.use_property_split, fields.use_property_decorate = True, False
        fields.prop(manager, "rtfarm_address")
        fields.prop(manager, "rtfarm_token")
        if login()["address"].lower().startswith("https:"):
            fields.prop(manager, "rtfarm_certificate")
        fields.prop(manager, "rtfarm_denoise")
        buttons = layout.grid_flow(row_major=True, columns=2, even_columns=True)
        for (kind, label, _), icon in zip(KINDS, ("VIEWZOOM", "SHADING_RENDERED", "RENDER_STILL", "RENDER_ANIMATION")):
            buttons.operator(RTFARM_OT_render.bl_idname, text=label, icon=icon).kind = kind
        if Session.task:
            draw_task(layout, context, Session.task)


def leave_task() -> None:
    """A job that is queued goes on without us."""
    if Session.task:
        Session.task.end(cancels_job=False)
        Session.task.join(ENDING_S)


CLASSES = (RTFARM_OT_render, RTFARM_OT_cancel, RTFARM_PT_farm)
PROPERTIES = {
    "rtfarm_address": login_property("address", name="Farm", description="The dashboard's address"),
    "rtfarm_token": login_property("token", name="Token", subtype="PASSWORD",
                                   description="What `rtctl token` prints. A farm with no key needs none"),
    "rtfarm_certificate": login_property("certificate", name="Certificate", subtype="FILE_PATH",
                                         description="The farm's own, if this machine does not trust its signer"),
    "rtfarm_denoise": bpy.props.BoolProperty(name="Denoise", description="A worker needs Open Image Denoise for it"),
    "rtfarm_progress": bpy.props.FloatProperty(name="Progress", subtype="PERCENTAGE", min=0, max=100, precision=0,
                                               get=lambda _: 100.0 * ((Session.task and Session.task.progress) or 0)),
}


def register() -> None:
    for name, value in PROPERTIES.items():
        setattr(bpy.types.WindowManager, name, value)
    for each in CLASSES:
        bpy.utils.register_class(each)
    atexit.register(leave_task)


def unregister() -> None:
    atexit.unregister(leave_task)
    leave_task()
    if bpy.app.timers.is_registered(redraw):
        bpy.app.timers.unregister(redraw)
    for each in CLASSES:
        bpy.utils.unregister_class(each)
    for name in PROPERTIES:
        delattr(bpy.types.WindowManager, name)
