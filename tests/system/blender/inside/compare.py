"""compare.py -- FOLDER SCENE...: for each, FOLDER gets SCENE.blend, Cycles' SCENE.png and the export SCENE/."""

import os
import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[4] / "blender/rtfarm")]

import bpy  # noqa: E402
import gallery  # noqa: E402
from exporter.command import main  # noqa: E402

folder, *names = sys.argv[sys.argv.index("--") + 1:]
os.chdir(folder)
for name in names:
    getattr(gallery, name)()
    path = f"{folder}/{name}"
    bpy.ops.wm.save_as_mainfile(filepath=f"{path}.blend")
    scene = bpy.context.scene
    for frame in range(1, scene.frame_current + 1) if scene.rigidbody_world else ():
        scene.frame_set(frame)
    scene.render.filepath = f"{path}.png"
    bpy.ops.render.render(write_still=True)
    main([f"{path}.blend", path])
