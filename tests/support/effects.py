"""Scenes that use every feature of the renderer at once, at a size that renders in a moment."""

import random
import struct

from . import scenes

WIDTH, HEIGHT = 211, 77  # Odd, and wider than the largest tile of the tests.


def write_assets(folder):
    noise = random.Random(1)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "colors.ppm").write_bytes(b"P6 48 48 255\n" + noise.randbytes(48 * 48 * 3))
    normals = bytes(value for _ in range(64) for value in (noise.randint(90, 160), noise.randint(90, 160), 240))
    (folder / "normals.ppm").write_bytes(b"P6 8 8 255\n" + normals)
    sky = b"".join(struct.pack("4B", noise.randint(99, 255), 150, 200, 136 if texel == 5 else 128)
                   for texel in range(24))
    (folder / "sky.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 6\n" + sky)
    scenes.write_terrain_ply(folder / "terrain.ply", 24)


def textures():
    def image(name, mode, number=1, **more):
        return {"_id": name, "_type": "image", "ImageId": str(number), "DecalMode": mode, **more}

    return {
        "Images": {"Image": [{"_id": str(number), "_data": name}
                             for number, name in enumerate(["colors.ppm", "normals.ppm", "sky.hdr"], 1)]},
        "TextureMap": [
            image("nearest", "replace_kd"),
            image("bilinear", "blend_kd", Interpolation="bilinear", Wrap="mirror", _degamma="sRGB"),
            image("normals", "replace_normal", 2, Interpolation="bilinear"),
            image("bumps", "bump_normal", BumpFactor=0.02),
            image("shine", "replace_ks"),
            image("metal", "metal_roughness"),
            {"_id": "marble", "_type": "perlin", "DecalMode": "replace_kd", "NoiseScale": 4, "NumOctaves": 3},
            {"_id": "dents", "_type": "perlin", "DecalMode": "bump_normal", "NoiseScale": 6, "BumpFactor": 0.1},
            {"_id": "checks", "_type": "checkerboard", "DecalMode": "multiply_kd", "Scale": 1, "Offset": 0.01,
             "BlackColor": [0.3, 0.3, 0.3]}]}


def materials():
    lit = {"AmbientReflectance": [0.3, 0.3, 0.3], "DiffuseReflectance": [0.7, 0.5, 0.4],
           "SpecularReflectance": [0.3, 0.3, 0.3], "PhongExponent": 30}
    shiny = {"MirrorReflectance": [0.8, 0.8, 0.7]}
    return [{"_id": str(number), **material} for number, material in enumerate([
        lit,
        lit | {"Textures": "nearest normals"},
        lit | {"Textures": "bilinear bumps shine", "_BRDF": "phong"},
        lit | {"Textures": "marble dents", "_BRDF": "modified"},
        lit | {"_BRDF": "facets", "RefractionIndex": 1.4, "AbsorptionIndex": 2},
        shiny | {"_type": "mirror", "Roughness": 0.2},
        shiny | {"_type": "conductor", "RefractionIndex": 0.37, "AbsorptionIndex": 2.8},
        {"_type": "dielectric", "RefractionIndex": 1.5, "AbsorptionCoefficient": [0.6, 0.1, 0.2]},
        {"_type": "dielectric", "RefractionIndex": 1.3, "_fresnel": "schlick", "Roughness": 0.1},
        shiny | {"_type": "weighted", "Transmittance": [0.3, 0.4, 0.5], "RefractionIndex": 1.2},
        lit | {"_type": "ggx", "Metallic": 0.9, "Roughness": 0.6, "Textures": "metal"},
    ])]


def objects():
    return {
        "Plane": {"Material": "0", "Textures": "checks", "Point": [0, 0, 0], "Normal": [0, 1, 0]},
        "Sphere": [{"Material": str(number), "Center": [1.3 * number - 7.15, 0.9, 1.5], "Radius": 0.6,
                    "MotionBlur": [0, 0.4 * (number % 3 == 0), 0]} for number in range(1, 11)],
        "Mesh": {"_id": "ground", "Material": "3", "_shadingMode": "smooth", "Faces": {"_plyFile": "terrain.ply"}},
        "MeshInstance": {"_id": "wall", "_baseMeshId": "ground", "Material": "6", "Transformations": "s1 r1 t1",
                         "MotionBlur": [0.5, 0, 0]},
        "Triangle": {"Material": "4", "Vertices": [-7, 1, -2, -4, 1, -2, -5, 4, -2],
                     "Normals": [-1, 0, 2, 1, 0, 2, 0, 1, 2]},
        "Quad": {"Material": "1", "Corner": [4, 1.5, -2], "EdgeA": [3, 0, 0], "EdgeB": [0, 2, 0]},
        "Prism": {"Material": "7", "Corner": [-3, 0.5, 3], "EdgeA": [1, 0, 0.2], "EdgeB": [0, 0.5, 0],
                  "EdgeC": [0, 0, 0.7]},
        "Cylinder": {"Material": "2", "Center": [2, 0.7, 3.2], "Axis": [1, 0.2, 0], "Radius": 0.3, "Height": 1.5},
    }


def base(camera):
    return {
        "Cameras": {"Camera": [{"Position": [0, 3.5, 11], "GazePoint": [0, 1.3, 0], "Up": [0, 1, 0], "FovY": 30,
                                "ImageResolution": [WIDTH, HEIGHT], "ApertureSize": 0.1, "FocusDistance": 10,
                                **camera}]},
        "BRDFs": {"OriginalPhong": {"_id": "phong", "Exponent": 20},
                  "ModifiedBlinnPhong": {"_id": "modified", "Exponent": 50, "_normalized": True},
                  "TorranceSparrow": {"_id": "facets", "Exponent": 40, "_kdfresnel": True}},
        "Transformations": {"Scaling": {"_id": "1", "_data": [-0.7, 1, 0.4]},
                            "Rotation": {"_id": "1", "_data": [80, 1, 0, 0]},
                            "Translation": {"_id": "1", "_data": [0, 2, -3]}},
        "Textures": textures(), "Materials": {"Material": materials()}, "Objects": objects()}


def passes(stem):
    """Float files show differences that bytes would round away."""
    return [{"ImageName": f"{stem}_{channel}.exr", "Channel": channel}
            for channel in ("color", "depth", "normal", "albedo", "id")]


def write_whitted(folder):
    scene = base({"ImageName": "whitted.png", "NumSamples": 3, "Output": passes("whitted")})
    first = scene["Cameras"]["Camera"][0] | {"ImageResolution": [53, 19], "Output": None}
    scene["Cameras"]["Camera"] += [
        first | {"ImageName": "warp.bmp", "SamplePattern": "grid", "NumSamples": 4, "Shutter": "rolling"},
        first | {"ImageName": "cutout.png", "SamplePattern": "random", "Transparent": True, "MotionBlur": [0.2, 0, 0]}]
    scene["Textures"]["TextureMap"].append(
        {"_id": "backdrop", "_type": "image", "ImageId": "1", "DecalMode": "replace_background"})
    scene["Lights"] = {
        "AmbientLight": [40, 40, 50],
        "PointLight": {"Position": [5, 7, 8], "Intensity": [9000, 8000, 7000], "MotionBlur": [1, 0, 0]},
        "SpotLight": {"Position": [-4, 6, 5], "Direction": [0.2, -1, -0.5], "Intensity": [6000, 4000, 2000],
                      "FalloffAngle": 20, "CoverageAngle": 50},
        "DirectionalLight": {"Direction": [1, -2, -1], "Radiance": [40, 50, 70]},
        "AreaLight": {"Position": [0, 8, 3], "Normal": [0, -1, 0], "Size": 3, "Radiance": [400, 400, 400]}}
    write_assets(folder)
    return scenes.write(folder / "whitted.json", {"Scene": scene})


def write_path_traced(folder):
    scene = base({"ImageName": "paths.png", "ImageResolution": [WIDTH, 31], "FovY": 13, "NumSamples": 40,
                  "Renderer": "PathTracing", "MaxRecursionDepth": 3, "MinRecursionDepth": 1, "SampleClamp": 30,
                  "RendererParams": "ImportanceSampling NextEventEstimation MIS_BALANCE RussianRoulette",
                  "Tonemap": {"TMO": "ACES", "Gamma": "sRGB"}, "Output": passes("paths")})
    scene["Lights"] = {"SphericalDirectionalLight": {"ImageId": "3", "Radiance": [0.2, 0.2, 0.2]},
                       "PointLight": {"Position": [5, 7, 8], "Intensity": [90, 80, 70]}}
    scene["Objects"]["LightSphere"] = {"Center": [-2, 3, 3], "Radius": 0.4, "Radiance": [30, 20, 10]}
    scene["Objects"]["LightMesh"] = {"Radiance": [4, 6, 9], "VertexData": "1 4 1  3 4 1  2 4 3", "Faces": "1 2 3"}
    write_assets(folder)
    return scenes.write(folder / "paths.json", {"Scene": scene})


def write_caustics(folder):
    """Clear and frosted balls on a floor under a sunny sky. A frame with scouts sends second rays to them."""
    glass = {"_type": "layered", "DiffuseReflectance": [1, 1, 1], "Transmission": 1, "_solid": True}
    folder.mkdir(parents=True, exist_ok=True)
    sky = b"".join(struct.pack("4B", 200, 180, 150, 135 if texel == 9 * 64 + 20 else 125) for texel in range(32 * 64))
    (folder / "sky.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n" + sky)
    return scenes.write(folder / "caustics.json", {"Scene": {
        "Cameras": {"Camera": {
            "ImageName": "caustics.png", "ImageResolution": [128, 96], "Position": [0, 7, 3], "GazePoint": [0, 0, 0],
            "Up": [0, 1, 0], "FovY": 30, "Renderer": "PathTracing", "Tonemap": {"TMO": "Linear", "Gamma": "sRGB"},
            "RendererParams": "ImportanceSampling NextEventEstimation MIS_BALANCE RussianRoulette"}},
        "Lights": {"SphericalDirectionalLight": {"ImageId": "sky"}},
        "Textures": {"Images": {"Image": {"_id": "sky", "_data": "sky.hdr"}}},
        "Materials": {"Material": [
            {"_id": "floor", "_type": "layered", "DiffuseReflectance": [0.4, 0.3, 0.2], "Roughness": 0.6},
            {"_id": "0", **glass, "Roughness": 0}, {"_id": "1", **glass, "Roughness": 0.2}]},
        "Objects": {"Plane": {"Material": "floor", "Point": [0, 0, 0], "Normal": [0, 1, 0]},
                    "Sphere": [{"Material": str(index % 2), "Center": [1.5 * index - 3, 0.5, index % 3 - 1],
                                "Radius": 0.3} for index in range(5)]}}})
