"""The scenes that are compared with Cycles. Each function builds one, and leaves it at the frame to render."""

import math
from pathlib import Path

import bpy
import numpy as np
from building import (assign, ball, bsdf, camera, floor, glossy, grid, group, image, key, lamp, link, material, node,
                      principled, quilt, ramp, scatter, shape, start, turned_hdri)

RED, GREEN, BLUE, GOLD, WHITE = (0.8, 0.1, 0.08), (0.1, 0.6, 0.15), (0.1, 0.2, 0.8), (1, 0.7, 0.3), (0.9, 0.9, 0.9)


def sun(strength=3):
    return lamp("SUN", strength, (3, -4, 6), angle=0.1)


def factory():
    bpy.ops.wm.read_factory_settings()
    scene = bpy.context.scene
    assign(scene.render, engine="CYCLES", resolution_x=192, resolution_y=128, resolution_percentage=50)
    assign(scene.cycles, samples=32, use_denoising=False)


def lamps():
    start(sky=(0, 0, 0), eye=(0, -8, 6)).view_settings.view_transform = "Standard"
    floor(bsdf("BsdfDiffuse", {"Color": (0.7, 0.7, 0.7)}))
    shape("cube", (0, 1, 0.5), size=1)
    lamp("POINT", 40, (-2.5, -1, 1), color=(1, 0.5, 0.2), shadow_soft_size=0.2)
    lamp("SPOT", 200, (2, -2, 3), (2, -1, 0), color=(0.3, 0.6, 1), spot_size=0.8, spot_blend=0.5)
    lamp("AREA", 40, (-2, 3, 1.5), (-1, 2, 0), shape="RECTANGLE", size=2, size_y=0.3).scale = (1, 2, 1)
    lamp("AREA", 12, (2, 3, 2), (2, 2, 0), shape="DISK", size=1, color=(0.4, 1, 0.4), spread=1.5)
    warm = sun(0.4).data
    warm.use_nodes = True
    tree = warm.node_tree
    tree.links.new(node(tree, "Blackbody", {0: 2800}).outputs[0], tree.nodes["Emission"].inputs[0])


def baked_noise():
    def marble(tree):
        noise = node(tree, "TexNoise", {"Scale": 4})
        return node(tree, "BsdfPrincipled", {"Base Color": ramp(tree, noise, RED, WHITE), "Roughness": noise})

    def tiles(tree):
        checks = node(tree, "TexChecker", {"Vector": node(tree, "TexCoord").outputs["Object"], "Scale": 0.9,
                                           "Color1": BLUE, "Color2": WHITE})
        return node(tree, "BsdfDiffuse", {"Color": checks})

    start()
    floor(material(tiles), 60).location.z = 0.01
    shape("monkey", (-1.2, 0, 1), material(marble)).modifiers.new("Smooth", "SUBSURF")
    shape("cube", (1.3, 0, 0.7), material(marble), size=1.4).rotation_euler.z = 0.5
    lamp("AREA", 300, (2, -3, 4), size=2)
    lamp("POINT", 200, (-3, -2, 3))


def glass_and_metal():
    turned_hdri(start(samples=128))
    floor(size=6)
    ball((-1.7, 0, 0.8), bsdf("BsdfGlass", {"Color": (0.7, 0.9, 1), "IOR": 1.5}))
    ball((0, 0.5, 0.8), principled(GOLD, Metallic=1, Roughness=0.25))
    shape("cube", (1.7, 0, 0.72), principled((1, 0.6, 0.6), Transmission_Weight=1, Roughness=0), size=1.4)
    ball((0, -1.6, 0.5), principled(WHITE, Transmission_Weight=1, Roughness=0.3), 0.5)


def finishes():
    turned_hdri(start(eye=(0, -6, 6), target=(0, 0, 0.3)), 200, 0.8)
    floor()
    for index, finish in enumerate([
            principled(RED, Roughness=0.15), principled(WHITE, Roughness=1), principled(GOLD, Metallic=1, Roughness=1),
            principled(BLUE, Coat_Weight=1), principled(GREEN, Specular_IOR_Level=1, Roughness=0.3),
            principled((0.1, 0.02, 0.1), Sheen_Weight=1), principled(WHITE, Metallic=1, Anisotropic=0.8, Roughness=0.4),
            principled(RED, Emission_Color=GOLD, Emission_Strength=1.5)]):
        ball((index % 4 * 1.4 - 2.1, index // 4 * 1.8 - 1, 0.65), finish, 0.65)


def mixes():
    def mix(share, first, second):
        return material(lambda tree: node(tree, "MixShader", {0: share(tree), 1: first(tree), 2: second(tree)}))

    def diffuse(color):
        return lambda tree: node(tree, "BsdfDiffuse", {"Color": color})

    turned_hdri(start(eye=(0, -6, 6), target=(0, 0, 0.3)), 140, 0.8)
    floor()
    for index, finish in enumerate([
            mix(lambda _: 0.3, diffuse(RED), lambda tree: glossy(tree, WHITE, 0.1)),
            mix(lambda tree: node(tree, "Fresnel"), diffuse(BLUE), lambda tree: glossy(tree, (1, 1, 1), 0.1)),
            mix(lambda _: 0.5, lambda tree: node(tree, "BsdfTransparent"), diffuse(GREEN)),
            mix(lambda tree: node(tree, "TexChecker", {"Scale": 3}).outputs[1], diffuse(BLUE),
                lambda tree: node(tree, "Emission", {"Color": GOLD, "Strength": 2})),
            material(lambda tree: glossy(tree, GOLD, 0.3)), bsdf("BsdfTransparent", {"Color": (1, 0.5, 0.5)}),
            mix(lambda _: 0.5, diffuse(GREEN), lambda tree: node(tree, "BsdfTranslucent", {"Color": GOLD})),
            material(lambda tree: node(tree, "AddShader", {0: diffuse(RED)(tree),
                                                           1: node(tree, "Emission", {"Color": BLUE})}))]):
        ball((index % 4 * 1.4 - 2.1, index // 4 * 1.8 - 1, 0.65), finish, 0.65)


def images():
    def mapped(tree):
        turned = node(tree, "Mapping", {"Vector": node(tree, "TexCoord").outputs["UV"], "Scale": (3, 2, 1),
                                        "Rotation": (0, 0, 0.4), "Location": (0.2, 0.1, 0)})
        picture = node(tree, "TexImage", {"Vector": turned}, image=colors)
        return node(tree, "BsdfPrincipled", {"Base Color": node(tree, "HueSaturation", {"Hue": 0.7, "Color": picture})})

    def cutout(tree):
        picture = node(tree, "TexImage", image=image("leaf", np.dstack([quilt(), np.hypot(u - 0.5, v - 0.4) < 0.4])))
        return node(tree, "BsdfPrincipled", {"Base Color": picture, "Alpha": picture.outputs["Alpha"]})

    def painted(tree):
        return node(tree, "BsdfPrincipled", {"Base Color": node(tree, "VertexColor")})

    start(sky=(0.3, 0.3, 0.3))
    sun()
    colors, (u, v) = image("quilt", quilt()), grid(32, 32)
    floor(material(mapped), 8)
    shape("plane", (-2, 0, 1), material(cutout), rotation=(1.4, 0, 0))
    shape("cube", (0, 0, 0.7), material(lambda tree: node(tree, "BsdfDiffuse", {
        "Color": node(tree, "TexImage", image=colors, interpolation="Closest")})), size=1.4)
    mesh = ball((2, 0, 0.8), material(painted)).data
    paint = mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    paint.data.foreach_set("color", [each for vertex in mesh.vertices for each in (*map(abs, vertex.co), 1)])
    mesh.color_attributes.render_color_index = 0


def bumps():
    def bumpy(height, distance, strength=1):
        return material(lambda tree: node(tree, "BsdfPrincipled", {"Base Color": WHITE, "Normal": node(
            tree, "Bump", {"Height": height(tree), "Distance": distance, "Strength": strength})}))

    start(eye=(0, -6, 4)).view_settings.view_transform = "Standard"
    lamp("SUN", 3, (5, -3, 3))
    u, v = grid(64, 64)
    tilts = np.stack([0.6 * np.sin(8 * math.pi * u), 0.6 * (v * 3 % 1), np.ones_like(u)], axis=2)
    normals = image("normals", tilts / np.linalg.norm(tilts, axis=2, keepdims=True) / 2 + 0.5, is_data=True)
    floor(material(lambda tree: node(tree, "BsdfDiffuse", {"Normal": node(tree, "NormalMap", {
        "Color": node(tree, "TexImage", image=normals)})})), 7)
    ball((-1.2, 0, 1), bumpy(lambda tree: node(tree, "TexNoise", {"Scale": 3, "Detail": 0}), 0.4, 0.7), 1)
    waves = image("waves", np.dstack([0.5 + 0.5 * np.sin(6 * math.pi * (u + v))] * 3), is_float=True, is_data=True)
    shape("plane", (1.3, 0, 1), bumpy(lambda tree: node(tree, "TexImage", image=waves), 0.06), rotation=(1, 0, 0))


def groups():
    start(sky=(0.4, 0.4, 0.4))
    sun()
    inner, given = group("ShaderNodeTree", {"Tint": "Color", "Scale": "Float"}, {"Surface": "Shader"})
    cells = node(inner, "TexVoronoi", {"Scale": given.outputs["Scale"]}).outputs["Color"]
    tinted = node(inner, "MixRGB", {0: 0.5, 1: cells, 2: given.outputs["Tint"]})
    muted = node(inner, "Invert", {"Color": node(inner, "NodeReroute", {0: tinted})}, mute=True)
    node(inner, "NodeGroupOutput", {0: node(inner, "BsdfDiffuse", {"Color": muted})})
    for x, color in ((-2, RED), (0, BLUE)):
        ball((x, 0, 0.8), material(lambda tree: node(tree, "Group", {"Tint": color, "Scale": 3}, node_tree=inner)))
    floor(material(lambda tree: node(tree, "BsdfDiffuse", {"Color": node(tree, "TexWave", {
        "Vector": node(tree, "NewGeometry"), "Scale": 0.3})})), 8)
    by_chance = material(lambda tree: node(tree, "BsdfDiffuse", {"Color": node(tree, "HueSaturation", {
        "Hue": node(tree, "ObjectInfo").outputs["Random"], "Color": RED})}))
    for z in (0.5, 1.5):
        shape("cube", (2, 0, z), by_chance, size=0.9)


def keyed():
    scene = start()
    scene.frame_start, scene.frame_end = 1001, 1024
    floor()
    item = shape("cube", (-2, 0, 0.5), principled(RED), size=0.8)
    key(assign(item.modifiers.new("Row", "ARRAY"), relative_offset_displace=(1.3, 0, 0.2)), "count", {1001: 1, 1020: 7})
    key(assign(item.modifiers.new("Twist", "SIMPLE_DEFORM")), "angle", {1001: 0, 1024: 4})
    assign(item.modifiers.new("Smooth", "SUBSURF"), levels=0, render_levels=2)
    key(lamp("AREA", 0, (2, -3, 4), size=2).data, "energy", {1001: 10, 1024: 900})
    paint = item.data.materials[0].node_tree.nodes["Principled BSDF"].inputs[0]
    key(paint, "default_value", {1001: (*RED, 1), 1012: (*GREEN, 1)})
    key(ball((0, -2, 0.5), radius=0.5), "hide_render", {1001: False, 1010: True})
    scene.timeline_markers.new("wide", frame=1001).camera = scene.camera
    scene.timeline_markers.new("side", frame=1010).camera = camera("Side", (4, -6, 2), (0, 0, 0.8))
    scene.frame_set(1012)


def instances():
    scene = start(sky=(0.4, 0.45, 0.5), eye=(0, -9, 5))
    sun()
    floor()
    cone = assign(shape("cone", (0, 0, -5), principled(GREEN), radius1=0.2, depth=0.8), hide_render=True)
    scatter(shape("plane", (-2, 0, 0.4)), cone, 6)
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(shape("monkey", (0, 0, 0.6), principled(RED), size=1.2))
    for x, mirror in ((1.4, 1), (2.8, -1)):
        assign(link("Copy", None, (x, 1, 0)), instance_type="COLLECTION", instance_collection=kit, scale=(mirror, 1, 1))
    emitter = assign(shape("plane", (2, -2, 0.2)), show_instancer_for_render=False)
    emitter.modifiers.new("Pebbles", "PARTICLE_SYSTEM")
    assign(emitter.particle_systems[0].settings, type="HAIR", count=20, render_type="OBJECT", particle_size=0.05,
           instance_object=shape("ico_sphere", (0, 0, -5), principled(BLUE)))
    scene.frame_set(1)


def curves_and_rigs():
    scene = start(sky=(0.4, 0.4, 0.4))
    sun()
    floor()
    bpy.ops.object.text_add(location=(-2.6, -1, 0.1), rotation=(1.3, 0, 0))
    assign(bpy.context.object.data, body="Farm", extrude=0.1).materials.append(principled(BLUE))
    bpy.ops.curve.primitive_bezier_circle_add(location=(-1.5, 1, 1.6), rotation=(1.2, 0, 0), radius=0.7)
    bpy.context.object.data.bevel_depth = 0.15
    bpy.ops.object.metaball_add(location=(0.3, 0, 0.6), radius=0.9)
    striped = material(lambda tree: node(tree, "BsdfDiffuse", {"Color": node(tree, "TexChecker", {"Color1": RED})}))
    arm = shape("cylinder", (1.8, 0, 1), striped, radius=0.4)
    arm.shape_key_add()
    swell = arm.shape_key_add()
    for point in swell.data:
        point.co.x *= 1 + (point.co.z < 0)
    key(swell, "value", {1: 0, 9: 1})
    bpy.ops.object.armature_add(location=(1.8, 0, 0))
    arm.modifiers.new("Rig", "ARMATURE").object = rig = bpy.context.object
    arm.vertex_groups.new(name="Bone").add([each.index for each in arm.data.vertices if each.co.z > 0], 1, "ADD")
    key(assign(rig.pose.bones[0], rotation_mode="XYZ"), "rotation_euler", {1: (0, 0, 0), 9: (0, 0, -0.6)})
    scene.frame_set(6)


def simulation():
    scene = start(sky=(0.4, 0.4, 0.4))
    sun()
    floor()
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    shape("cube", (-1.5, 0, 3), principled(RED), size=1, rotation=(0.3, 0.5, 0))
    bpy.ops.rigidbody.object_add()
    sheet = shape("grid", (1.3, 0, 2.4), principled(BLUE), x_subdivisions=5, y_subdivisions=5)
    sheet.vertex_groups.new(name="Pins").add(range(30, 36), 1, "ADD")
    sheet.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "Pins"
    scene.frame_current = 14


def lens():
    scene = start(sky=(0.3, 0.3, 0.3), eye=(0, -5, 1.5))
    assign(scene.render, resolution_x=64, resolution_y=96, pixel_aspect_x=1.3)
    sun()
    floor()
    cubes = [shape("cube", (index - 1, index * 2.5 - 2, 0.5), principled(color), size=1)
             for index, color in enumerate((RED, GREEN, BLUE))]
    assign(scene.camera.data, lens=40, shift_x=0.1, shift_y=-0.15, sensor_fit="VERTICAL")
    assign(scene.camera.data.dof, use_dof=True, aperture_fstop=0.1, focus_object=cubes[1])
    assign(scene.view_settings, exposure=0.7, gamma=0.9,
           look="High Contrast" if bpy.app.version < (4, 0) else "AgX - Punchy")


def orthographic():
    scene = start(sky=(0.5, 0.5, 0.5), eye=(5, -5, 4))
    assign(scene.camera.data, type="ORTHO", ortho_scale=6, shift_x=-0.1, clip_start=7.3)
    assign(scene.view_settings, view_transform="Standard", use_curve_mapping=True)
    scene.view_settings.curve_mapping.curves[3].points.new(0.3, 0.5)
    scene.view_settings.curve_mapping.update()
    sun(2)
    floor(size=5).scale.z = 0
    item = shape("cylinder", (0, 0, 1), principled(RED))
    item.data.materials.append(principled(BLUE))
    item.data.polygons.foreach_set("material_index", [index // 4 % 2 for index in range(len(item.data.polygons))])


def sky():
    scene = start(eye=(0, -7, 1.5), target=(0, 0, 1.5))
    tree = scene.world.node_tree
    made = node(tree, "TexSky", sun_elevation=0.6, sun_rotation=2.2, sun_size=0.05)
    tree.links.new(made.outputs[0], tree.nodes["Background"].inputs[0])
    tree.nodes["Background"].inputs[1].default_value = 0.06
    floor()
    ball((-1, 0, 1), principled(WHITE, Metallic=1, Roughness=0.1), 1)
    shape("cube", (1.5, 0, 0.7), principled(RED), size=1.4)


def room():
    scene = start(sky=(0, 0, 0), eye=(0, -2.8, 1.5), target=(0, 0, 1.2))
    scene.camera.data.lens, scene.view_settings.view_transform = 22, "Standard"
    shape("cube", (0, 0, 3), principled((0.8, 0.78, 0.7), Roughness=0.9), size=6)
    shape("plane", (0, 0, 5.9), bsdf("Emission", {"Strength": 4}), size=2)
    shape("cube", (-1, 1, 0.8), principled(RED), size=1.6)
    ball((1.2, 0.5, 0.8), principled(WHITE, Metallic=1, Roughness=0))


def visibility():
    scene = start(sky=(0.3, 0.3, 0.3))
    scene.render.film_transparent = True
    sun()
    floor(principled(WHITE, Metallic=0.5, Roughness=0.1), 7)
    ball((-2, 0, 0.8), principled(RED)).visible_camera = False
    ball((0, 0, 0.8), principled(GREEN)).visible_shadow = False
    ball((2, 0, 0.8), principled(BLUE)).visible_glossy = False
    shape("cube", (0.8, -1.5, 0.5), size=0.8).is_holdout = True


def shadow_catcher():
    start(sky=(0.3, 0.3, 0.3)).render.film_transparent = True
    sun()
    floor().is_shadow_catcher = True
    shape("monkey", (0, 0, 1), principled(RED))


def motion_blur():
    scene = start(sky=(0.5, 0.5, 0.5))
    assign(scene.render, use_motion_blur=True, motion_blur_shutter=1)
    sun()
    floor()
    key(ball((0, 0, 0), principled(RED), 0.5), "location", {1: (-3.5, 0, 0.5), 5: (0, 0, 0.5)})
    blade = assign(shape("cube", (0.3, 0, 1.5), principled(BLUE)), scale=(0.9, 0.1, 0.15))
    key(blade, "rotation_euler", {1: (0, 0, 0), 5: (0, 2.5, 0)})
    block = shape("cube", (2, 0, 0.4), principled(GREEN), size=0.8)
    block.shape_key_add()
    stretch = block.shape_key_add()
    for point in stretch.data:
        point.co.z += 2.5 * (point.co.z > 0)
    key(stretch, "value", {1: 0, 5: 1})
    key(scene.camera, "location", {1: (-0.2, -7, 3), 5: (0.2, -7, 3)})
    scene.frame_set(3)


def odd_images():
    """Tiles, a sequence, a box projection, packed channels, and an image linked straight to the output."""
    def saved(name, pixels):
        Path(name).write_bytes(image(name, pixels).packed_file.data)
        return str(Path(name).absolute())

    def showing(picture, vector=None, **values):
        return material(lambda tree: node(tree, "BsdfDiffuse", {"Color": node(tree, "TexImage", {
            "Vector": node(tree, "TexCoord").outputs[vector]} if vector else {}, image=picture, **values)}))

    def channels(tree):
        parts = node(tree, "SeparateColor", {0: node(tree, "TexImage", image=packed)}).outputs
        return node(tree, "BsdfPrincipled", {"Base Color": GOLD, "Metallic": parts[2], "Roughness": parts[0]})

    scene = start(sky=(0.5, 0.5, 0.5), eye=(0, -8, 4))
    sun()
    paths = [saved(f"tile.{1001 + index}.png", np.roll(quilt(), index, axis=2)) for index in range(3)]
    tiled, sequence, plain = (bpy.data.images.load(paths[0]) for _ in range(3))
    tiled.source, sequence.source, packed = "TILED", "SEQUENCE", image("packed", quilt(), is_data=True)
    if len(tiled.tiles) < 2:
        tiled.tiles.new(1002)
    for corner in floor(showing(tiled), 7).data.uv_layers[0].data:
        corner.uv.x *= 2
    playing = showing(sequence)
    assign(playing.node_tree.nodes["Image Texture"].image_user, frame_duration=3, frame_offset=1000)
    shape("plane", (-2, 1, 1), playing, rotation=(1.4, 0, 0))
    shape("plane", (2, 1, 1), material(lambda tree: node(tree, "TexImage", image=plain)), rotation=(1.4, 0, 0))
    shape("monkey", (0, 1, 1), showing(plain, "Generated", projection="BOX"))
    shape("cone", (-1, -1.5, 0.5), showing(plain, "Object"), depth=1, radius1=0.7)
    ball((1, -1.5, 0.6), material(channels), 0.6)
    scene.frame_set(2)


def odd_objects():
    """Points, instances that differ by chance, absorbing glass, auto-smoothing, and a world that the camera misses."""
    def tinted_by(tree, value):
        return node(tree, "BsdfDiffuse", {"Color": node(tree, "HueSaturation", {"Hue": value, "Color": RED})})

    scene = start(eye=(0, -8, 4))
    tree = scene.world.node_tree
    mix = node(tree, "MixShader", {0: node(tree, "LightPath"), 1: node(tree, "Background", {"Color": (0.6, 0.6, 0.6)}),
                                   2: node(tree, "Background", {"Color": BLUE})})
    tree.links.new(mix.outputs[0], tree.nodes["World Output"].inputs[0])
    sun()
    floor(size=7)
    nodes, given = group("GeometryNodeTree", {"Geometry": "Geometry"}, {"Geometry": "Geometry"})
    node(nodes, "NodeGroupOutput", {0: node(nodes, "GeometryNodeSetMaterial", {
        0: node(nodes, "GeometryNodeMeshToPoints", {0: given, "Radius": 0.25}), "Material": principled(GREEN)})})
    shape("cube", (-2.2, 1, 0.8), size=1).modifiers.new("Points", "NODES").node_group = nodes
    by_chance = material(lambda tree: tinted_by(tree, node(tree, "ObjectInfo").outputs["Random"]))
    scatter(shape("plane", (0, -1.5, 0.2)), shape("cube", (0, 0, -5), by_chance, size=0.4), 2)
    glass = bsdf("BsdfGlass", {"Color": (1, 1, 1)})
    glass.node_tree.links.new(node(glass.node_tree, "VolumeAbsorption", {"Color": GOLD, "Density": 2}).outputs[0],
                              glass.node_tree.get_output_node("CYCLES").inputs["Volume"])
    ball((0, 1, 0.85), glass)
    mesh = shape("cylinder", (2.2, 0.5, 1), principled(WHITE, Metallic=1, Roughness=0.3), True, radius=0.7).data
    if bpy.app.version < (4, 1):
        mesh.use_auto_smooth = True
    else:
        mesh.set_sharp_from_angle(angle=0.5)
