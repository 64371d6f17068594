"""Starts the exporter, in a Blender of its own or in a Python that has the bpy module:

    blender --background --factory-startup --disable-autoexec --python export.py -- FILE.blend FOLDER [OPTION...]
    python export.py -- FILE.blend FOLDER [OPTION...]
"""

import importlib
import sys
from pathlib import Path

OLDEST_BLENDER = (3, 4)

if __name__ == "__main__":
    import bpy

    if bpy.app.version < OLDEST_BLENDER:
        sys.exit("rtfarm needs Blender 3.4 or later, and this is " + bpy.app.version_string)
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    importlib.import_module("exporter.command").main()
