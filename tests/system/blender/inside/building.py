"""Short ways to build scenes, on every supported Blender."""

import math

import bpy
import numpy as np
from mathutils import Vector

SIZE = (96, 64)
# Principled's inputs, as they were called before Blender 4.0.
OLD_NAMES = {"Transmission Weight": "Transmission", "Coat Weight": "Clearcoat", "Coat Roughness": "Clearcoat Roughness",
             "Emission Color": "Emission", "Specular IOR Level": "Specular", "Subsurface Weight": "Subsurface",
             "Sheen Weight": "Sheen", "Fac": "Factor"}


def start(sky=(0.05, 0.05, 0.05), eye=(0, -7, 3), target=(0, 0, 0.7), samples=64):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = samples, False, False
    scene.world = bpy.data.worlds.new("World")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (*sky, 1)
    scene.camera = camera("Camera", eye, target)
    return scene


def link(name, data, at=(0, 0, 0), target=None):
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    item.location = at
    if target:
        item.rotation_euler = (Vector(target) - Vector(at)).to_track_quat("-Z", "Y").to_euler()
    return item


def assign(thing, **values):
    for name, value in values.items():
        setattr(thing, name, value)
    return thing


def camera(name, at, target, **values):
    return link(name, assign(bpy.data.cameras.new(name), **values), at, target)


def lamp(kind, energy, at, target=(0, 0, 0), **values):
    data = bpy.data.lights.new(kind.title(), kind)
    return link(kind.title(), assign(data, energy=energy, **values), at, target)


def shape(kind, at=(0, 0, 1), material=None, smooth=False, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=at, **options)
    item = bpy.context.object
    item.data.polygons.foreach_set("use_smooth", [smooth] * len(item.data.polygons))
    if material:
        item.data.materials.append(material)
    return item


def ball(at, material=None, radius=0.8):
    return shape("uv_sphere", at, material, True, radius=radius)


def floor(material=None, size=12):
    return shape("plane", (0, 0, 0), material or principled((0.5, 0.5, 0.5)), size=size)


def node(tree, kind, inputs=(), **values):
    """An input's value is a number, a colour, a socket, or a node for its first output."""
    made = assign(tree.nodes.new(kind if "Node" in kind else f"ShaderNode{kind}"), **values)
    for name, value in dict(inputs).items():
        socket = made.inputs[name if isinstance(name, int) or name in made.inputs else OLD_NAMES[name]]
        if isinstance(value, (bpy.types.Node, bpy.types.NodeSocket)):
            tree.links.new(value.outputs[0] if isinstance(value, bpy.types.Node) else value, socket)
        else:
            socket.default_value = (*value, 1) if socket.type == "RGBA" else value
    return made


def material(build, name="Material"):
    """build(tree) returns the surface's node."""
    made = bpy.data.materials.new(name)
    made.use_nodes = True
    tree = made.node_tree
    tree.nodes.clear()
    node(tree, "OutputMaterial", {"Surface": build(tree)})
    return made


def bsdf(kind, inputs, **values):
    return material(lambda tree: node(tree, kind, inputs, **values), kind)


def principled(color, **inputs):
    return bsdf("BsdfPrincipled", {"Base Color": color, **{key.replace("_", " "): inputs[key] for key in inputs}})


def glossy(tree, color, roughness):
    return node(tree, "BsdfGlossy" if bpy.app.version < (4, 0) else "BsdfAnisotropic",
                {"Color": color, "Roughness": roughness})


def ramp(tree, value, *colors):
    made = node(tree, "ValToRGB", {0: value})
    for element, place, color in zip(made.color_ramp.elements, (0.35, 0.65), colors):
        element.position, element.color = place, (*color, 1)
    return made


def image(name, pixels, is_float=False, is_data=False):
    """Packed into the file."""
    height, width, channels = pixels.shape
    made = bpy.data.images.new(name, width, height, alpha=channels == 4, float_buffer=is_float, is_data=is_data)
    rgba = pixels if channels == 4 else np.insert(pixels, 3, 1, axis=2)
    made.pixels.foreach_set(rgba.astype(np.float32).ravel())
    made.pack()
    return made


def grid(width, height):
    return np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)


def quilt():
    """No turn or mirroring leaves it the same."""
    u, v = grid(32, 32)
    return np.stack([u, v, ((u * 4).astype(int) + (v * 2).astype(int)) % 2 * 0.8], axis=2)


def turned_hdri(scene, degrees=70, strength=1.2):
    u, v = grid(128, 64)
    sky = np.stack([0.2 + u * 0.8, 0.2 + v * 0.6, 0.5 + 0.45 * np.sin(6 * math.pi * u)], axis=2) * (0.2 + v[..., None])
    sky[(abs(u - 0.7) < 0.04) & (abs(v - 0.75) < 0.06)] = (25, 20, 14)
    tree = scene.world.node_tree
    turned = node(tree, "Mapping", {"Vector": node(tree, "TexCoord"), "Rotation": (0.1, 0, math.radians(degrees))})
    texture = node(tree, "TexEnvironment", {"Vector": turned}, image=image("sky", sky, is_float=True))
    tree.links.new(texture.outputs[0], tree.nodes["Background"].inputs[0])
    tree.nodes["Background"].inputs[1].default_value = strength


def key(thing, name, values):
    for frame, value in values.items():
        setattr(thing, name, value)
        thing.keyframe_insert(name, frame=frame)


def group(kind, inputs, outputs):
    """Takes each socket's type by its name."""
    tree = bpy.data.node_groups.new("Group", kind)
    for side, sockets in (("INPUT", inputs), ("OUTPUT", outputs)):
        for name, socket in sockets.items():
            if bpy.app.version < (4, 0):
                (tree.inputs if side == "INPUT" else tree.outputs).new(f"NodeSocket{socket}", name)
            else:
                tree.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{socket}")
    return tree, tree.nodes.new("NodeGroupInput")


def scatter(item, source, density):
    tree, given = group("GeometryNodeTree", {"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    points = node(tree, "GeometryNodeDistributePointsOnFaces", {"Mesh": given, "Density": density})
    info = node(tree, "GeometryNodeObjectInfo", {"Object": source})
    copies = node(tree, "GeometryNodeInstanceOnPoints", {"Points": points, "Instance": info.outputs["Geometry"]})
    node(tree, "NodeGroupOutput", {0: copies})
    item.modifiers.new("Scatter", "NODES").node_group = tree
