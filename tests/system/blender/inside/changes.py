"""changes.py -- FOLDER: exports a shot in which everything is keyed, as a range and frame by frame."""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[4] / "blender/rtfarm")]

import bpy  # noqa: E402
from building import (assign, ball, floor, group, key, lamp, link, material, node, principled, scatter,  # noqa: E402
                      shape, start)
from exporter.command import main  # noqa: E402

folder = Path(sys.argv[-1])
scene = start()
assign(scene.render, resolution_x=16, resolution_y=16)
scene.frame_end, scene.view_settings.view_transform = 10, "Standard"
floor()
noisy = material(lambda tree: node(tree, "BsdfDiffuse", {"Color": node(tree, "TexNoise")}), "Noisy")
walker = shape("cube", (0, 0, 1), noisy, size=0.3)
walker.shape_key_add()
lean = walker.shape_key_add()
lean.data[0].co.x += 0.1

kit = bpy.data.collections.new("Kit")
member = shape("cone", (0, 0, 1), principled((1, 0, 0)))
scene.collection.objects.unlink(member)
kit.objects.link(member)
assign(link("Copy", None, (2, 0, 0)), instance_type="COLLECTION", instance_collection=kit)
seed = assign(shape("cube", size=0.1), hide_render=True)
scatter(shape("plane"), seed, 2)
inner, _ = group("ShaderNodeTree", {}, {"Surface": "Shader"})
paint = node(inner, "BsdfDiffuse")
node(inner, "NodeGroupOutput", {0: paint})
ball((-2, 0, 1), material(lambda tree: node(tree, "Group", node_tree=inner)))

# Each changes at a frame of its own, where nothing else would make the exporter look again.
key(walker, "location", {1: (0, 0, 1), 2: (0.01, 0, 1)})
key(lean, "value", {2: 0, 3: 1})
key(member, "hide_render", {1: True, 4: False})
key(member, "location", {4: (0, 0, 1), 5: (0, 1, 1)})
key(seed.modifiers.new("Row", "ARRAY"), "count", {5: 1, 6: 2})
key(paint.inputs[0], "default_value", {6: (1, 1, 1, 1), 7: (0, 1, 0, 1)})
key(lamp("POINT", 100, (0, 0, 4)).data, "energy", {7: 100, 8: 50})
key(scene.world.node_tree.nodes["Background"].inputs[1], "default_value", {8: 1, 9: 2})
key(scene.view_settings, "exposure", {9: 0, 10: 1})
path = str(folder / "shot.blend")
bpy.ops.wm.save_as_mainfile(filepath=path)

main([path, str(folder / "range"), "--animate"])
print("ALONE")
for frame in range(1, 11):
    main([path, str(folder / "alone"), f"--frames={frame}"])
