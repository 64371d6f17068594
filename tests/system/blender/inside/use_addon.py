"""use_addon.py -- ZIP FOLDER ADDRESS TOKEN: installs the add-on, presses its buttons, and writes FOLDER/seen.json."""

import json
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

import bpy  # noqa: E402
from building import assign, ball, key, principled, start  # noqa: E402

archive, folder, address, token = sys.argv[-4], Path(sys.argv[-3]), *sys.argv[-2:]


def install():
    if bpy.app.version < (4, 2):
        bpy.ops.preferences.addon_install(filepath=archive)
        bpy.ops.preferences.addon_enable(module="rtfarm")
        return sys.modules["rtfarm.addon.panel"].Session
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    return sys.modules["bl_ext.user_default.rtfarm.addon.panel"].Session


def press(kind, cancels=False):
    assert bpy.ops.rtfarm.render(kind=kind) == {"FINISHED"}
    task = session.task
    while cancels and task.is_alive() and not task.job_url:
        time.sleep(0.02)
    if cancels and task.is_alive():
        bpy.ops.rtfarm.cancel()
    task.join()
    return {"status": task.status, "error": task.error, "warnings": task.warnings}


def state():
    return (bpy.data.filepath, bpy.data.is_dirty, scene.frame_current, scene.render.engine, bpy.context.mode,
            [len(blocks) for blocks in (bpy.data.objects, bpy.data.images, bpy.data.scenes, bpy.data.materials)])


scene = start(sky=(0.5, 0.5, 0.5), samples=2)
assign(scene.render, resolution_x=32, resolution_y=24, filepath="//out/take_##")
scene.frame_start, scene.frame_end, scene.view_settings.view_transform = 11, 13, "Standard"
item = ball((0, 0, 1), principled((1, 0, 0), Subsurface_Weight=0.1))
key(item, "location", {11: (-1, 0, 1), 13: (1, 0, 1)})
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "my shot.blend"))
# Not saved, and still what the farm must render.
item.data.materials[0].node_tree.nodes["Principled BSDF"].inputs[0].default_value = (0, 1, 0, 1)

session, manager = install(), bpy.context.window_manager
manager.rtfarm_address, manager.rtfarm_token = address, "wrong"
before, seen = state(), {"wrong token": press("CHECK")}
manager.rtfarm_token = token
seen |= {"check": press("CHECK"), "animation": press("ANIMATION"), "draft": press("DRAFT")}
assert state() == before, (state(), before)
assign(scene.cycles, samples=1 << 20)
assign(scene.render, resolution_x=640, resolution_y=480)
seen["cancelled"] = press("FRAME", cancels=True)

bpy.ops.wm.save_as_mainfile(filepath=str(folder / "after.blend"), compress=False)
bpy.ops.wm.save_userpref()
(folder / "seen.json").write_text(json.dumps(seen))
