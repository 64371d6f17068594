"""shots.py -- FOLDER: saves the files that the tests give to rtctl."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

import bpy  # noqa: E402
import gallery  # noqa: E402
from building import assign, ball, image, material, node, principled, quilt, shape  # noqa: E402

folder = Path(sys.argv[-1])
gallery.keyed()
scene = bpy.context.scene
scene.frame_start, scene.frame_end, scene.cycles.samples = 1009, 1012, 2
assign(scene.render, resolution_x=32, resolution_y=24)
scene.view_settings.view_transform = "Standard"

picture = image("quilt", quilt())
(folder / "quilt.png").write_bytes(picture.packed_file.data)
textured = material(lambda tree: node(tree, "BsdfDiffuse", {"Color": node(
    tree, "TexImage", image=bpy.data.images.load(str(folder / "quilt.png")))}))
ball((2, 0, 1), textured)
assign(ball((-2, 2, 1), assign(principled((1, 1, 1), Subsurface_Weight=1), name="Skin")), name='Head "1"')
assign(shape("cube", (0, 4, 1), assign(material(lambda tree: node(tree, "BsdfDiffuse")), name="Fog")), name="Mist")
fog = bpy.data.materials["Fog"].node_tree
fog.links.new(node(fog, "VolumeScatter").outputs[0], fog.get_output_node("CYCLES").inputs["Volume"])
furry = assign(ball((3, 3, 1)), name="Cat")
furry.modifiers.new("Fur", "PARTICLE_SYSTEM")
assign(furry.particle_systems[0].settings, type="HAIR", count=5)

script = bpy.data.texts.new("startup.py")
script.write(f"open({str(folder / 'script ran')!r}, 'w').close()")
script.use_module = True
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"), compress=True)
