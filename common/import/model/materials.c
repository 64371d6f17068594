#include "common/import/model/materials.h"

#include "common/base/memory.h"
#include "common/import/model/assimp.h"
#include "common/import/model/files.h"
#include "common/math/elementary.h"

#include <assimp/ObjMaterial.h>
#include <string.h>

#define SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"

/* The height of an MTL bump map's white over its black, as a share of the image's width on the surface. */
#define BUMP_HEIGHT 0.004
/* What the two faces of a pane reflect, seen from the front. */
#define PANE_REFLECTANCE 0.08F

enum { GL_NEAREST = 9728, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648, GL_REPEAT = 10497 };

enum map { MAP_COLOR, MAP_EMISSION, MAP_NORMAL, MAP_METAL_ROUGHNESS, MAP_BUMP, MAP_OPACITY, MAP_COUNT };

static const enum aiTextureType assimp_types[MAP_COUNT] = {aiTextureType_DIFFUSE, aiTextureType_EMISSIVE,
                                                           aiTextureType_NORMALS, aiTextureType_UNKNOWN,
                                                           aiTextureType_HEIGHT,  aiTextureType_OPACITY};

/* NULL outside glTF, and for the material that assimp gives to parts that have none. */
static const cJSON *json_of(const struct model_reader *reader, const struct aiMaterial *source)
{
    struct aiString name = assimp_text(source, AI_MATKEY_NAME);
    return gltf_named(&reader->gltf.materials, name.data);
}

static const cJSON *texture_info(const cJSON *json, enum map map)
{
    const cJSON *pbr = gltf_get(json, "pbrMetallicRoughness"), *glossy = gltf_extension(json, SPECULAR_GLOSSINESS);
    const cJSON *infos[MAP_COUNT] = {glossy ? gltf_get(glossy, "diffuseTexture") : gltf_get(pbr, "baseColorTexture"),
                                     gltf_get(json, "emissiveTexture"), gltf_get(json, "normalTexture"),
                                     gltf_get(pbr, "metallicRoughnessTexture")};
    return infos[map];
}

void materials_prepare(struct model_reader *reader)
{
    for (unsigned index = 0; index < reader->source->mNumMaterials; index++) {
        for (enum map map = 0; map < MAP_COUNT; map++) {
            struct aiString name =
                assimp_text(reader->source->mMaterials[index], AI_MATKEY_TEXTURE(assimp_types[map], 0));
            if (name.length) {
                model_want_image(reader, name.data);
            }
        }
    }
    model_load_images(reader);
}

static struct uv_mapping mapping_of(const cJSON *info)
{
    const cJSON *transform = gltf_extension(info, "KHR_texture_transform");
    double degrees = fmod(gltf_number(transform, "rotation", 0) * (180 / RT_PI), 360);
    double sine = rt_sin_degrees(degrees), cosine = rt_cos_degrees(degrees);
    double u_scale = gltf_element(transform, "scale", 0, 1), v_scale = gltf_element(transform, "scale", 1, 1);
    double set = gltf_number(transform, "texCoord", gltf_number(info, "texCoord", 0));
    return (struct uv_mapping){
        set >= 0 && set < AI_MAX_NUMBER_OF_TEXTURECOORDS ? (unsigned)set : 0,
        {{(float)(cosine * u_scale), (float)(sine * v_scale), (float)gltf_element(transform, "offset", 0, 0)},
         {(float)(-sine * u_scale), (float)(cosine * v_scale), (float)gltf_element(transform, "offset", 1, 0)}}};
}

struct uv_mapping materials_uv_mapping(struct model_reader *reader, const struct aiMaterial *source)
{
    const cJSON *json = json_of(reader, source), *first = NULL;
    for (enum map map = 0; map < MAP_COUNT; map++) {
        const cJSON *info = texture_info(json, map);
        first = first ? first : info;
        if (info && (mapping_of(info).set != mapping_of(first).set ||
                     cJSON_Compare(gltf_get(info, "extensions"), gltf_get(first, "extensions"), true) !=
                         (gltf_get(info, "extensions") || gltf_get(first, "extensions")))) {
            model_warn(reader,
                       "a material's textures must share coordinates and transform; its first texture's are used");
        }
    }
    return mapping_of(first);
}

static void read_sampler(struct model_reader *reader, const cJSON *info, struct rt_texture *texture)
{
    const cJSON *source = gltf_at(&reader->gltf.textures, gltf_get(info, "index"));
    const cJSON *sampler = gltf_at(&reader->gltf.samplers, gltf_get(source, "sampler"));
    double wrap = gltf_number(sampler, "wrapS", GL_REPEAT);
    if (wrap != gltf_number(sampler, "wrapT", GL_REPEAT)) {
        model_warn(reader, "a texture cannot wrap differently across and down; it repeats both ways");
    } else if (wrap != GL_REPEAT) {
        texture->wrap = wrap == GL_MIRRORED_REPEAT ? RT_WRAP_MIRROR : RT_WRAP_CLAMP;
    }
    texture->filter = gltf_number(sampler, "magFilter", 0) == GL_NEAREST ? RT_FILTER_NEAREST : RT_FILTER_BILINEAR;
}

/* RT_NONE if the material has no such map, or its image could not be read. */
static uint32_t add_texture(struct model_reader *reader, const struct aiMaterial *source, enum map map)
{
    struct aiString name = assimp_text(source, AI_MATKEY_TEXTURE(assimp_types[map], 0));
    uint32_t image_index = name.length ? model_use_image(reader, name.data) : RT_NONE;
    if (image_index == RT_NONE) {
        return RT_NONE;
    }
    bool is_bytes = reader->scene->images[image_index]->format == RT_TEXELS_RGBA8;
    const cJSON *info = texture_info(json_of(reader, source), map);
    struct rt_texture texture = {
        .image_index = image_index,
        .wrap = RT_WRAP_REPEAT,
        .normalizer = is_bytes ? 255 : 1,
        .curve = is_bytes && (map == MAP_COLOR || map == MAP_EMISSION) ? RT_CURVE_SRGB : RT_CURVE_LINEAR,
        .strength = (float)gltf_number(info, "scale", 1),
        .scale = 1,
        .octave_count = 1,
    };
    read_sampler(reader, info, &texture);
    texture.wrap_v = texture.wrap;
    return rt_scene_add_texture(reader->scene, &texture);
}

struct cutout materials_cutout(struct model_reader *reader, const struct aiMaterial *source)
{
    const cJSON *json = json_of(reader, source);
    bool is_blended = strcmp(gltf_text(json, "alphaMode"), "BLEND") == 0;
    bool is_masked = strcmp(gltf_text(json, "alphaMode"), "MASK") == 0;
    enum map map = is_blended || is_masked ? MAP_COLOR : MAP_OPACITY;
    struct aiString name = assimp_text(source, AI_MATKEY_TEXTURE(assimp_types[map], 0));
    struct rt_texture texture = {.wrap = RT_WRAP_REPEAT};
    read_sampler(reader, texture_info(json, map), &texture);
    struct cutout cutout = {name.length ? model_see_image(reader, name.data) : NULL, texture.wrap, 3, 254.5F};
    if (is_blended && cutout_has_holes(&cutout)) {
        model_warn(reader, "blending by a texture's alpha is not supported; surfaces are cut where it is under a half");
    }
    /* MTL's map_d is an alpha channel if the image has one, and its grey otherwise. */
    cutout.channel = json || cutout_has_holes(&cutout) ? 3 : 0;
    double factor = gltf_element(gltf_get(json, "pbrMetallicRoughness"), "baseColorFactor", 3, 1);
    cutout.threshold = (float)(254.5 * (is_masked ? gltf_number(json, "alphaCutoff", 0.5) / fmax(factor, 1e-3) : 0.5));
    return cutout_has_holes(&cutout) ? cutout : (struct cutout){0};
}

static float unit_range(double value)
{
    return (float)fmin(fmax(value, 0), 1);
}

static struct rt_material matte(struct rt_vec3 color, float roughness)
{
    struct rt_material material = rt_material_black();
    material.kind = RT_MATERIAL_LAYERED;
    material.diffuse = rt_vec3(unit_range(color.x), unit_range(color.y), unit_range(color.z));
    material.roughness = roughness;
    material.refraction_index = 1.5F;
    material.diffuse_mode = RT_DIFFUSE_MULTIPLY;
    material.normal_mode = RT_NORMAL_MAP_GREEN_UP;
    return material;
}

struct rt_material materials_plain(const struct rt_mesh *mesh)
{
    return matte(model_grey(mesh->colors ? 1 : 0.7F), 0.45F);
}

/* A surface with no thickness, which passes a share of the light straight on. */
static void make_see_through(struct rt_material *material, struct rt_vec3 passed, float opacity, float reflectance)
{
    material->kind = RT_MATERIAL_WEIGHTED;
    material->brdf = RT_BRDF_MODIFIED_BLINN_PHONG;
    material->flags = RT_BRDF_NORMALIZED;
    material->refraction_index = 1;
    material->transmission = rt_scale(passed, 1 - reflectance);
    material->mirror = model_grey(reflectance);
    material->diffuse = rt_scale(material->diffuse, opacity * (1 - reflectance));
    material->roughness = material->metallic = 0;
    material->textures[RT_SLOT_ROUGHNESS] = material->textures[RT_SLOT_METALLIC] = RT_NONE;
}

/* The absorption that leaves this colour after that distance. */
static struct rt_vec3 absorption(struct rt_vec3 color, double distance)
{
    struct rt_vec3 logs = {(float)rt_ln(fmax(unit_range(color.x), 1e-3)), (float)rt_ln(fmax(unit_range(color.y), 1e-3)),
                           (float)rt_ln(fmax(unit_range(color.z), 1e-3))};
    return distance > 1e-30 ? rt_scale(logs, (float)(-1 / distance)) : model_grey(0);
}

static void make_glass(struct rt_material *material, struct rt_vec3 absorbed)
{
    material->kind = RT_MATERIAL_DIELECTRIC;
    material->absorption = absorbed;
    material->diffuse = model_grey(0);
    /* glTF squares its roughness to give a slope, and the dielectric's is twice the largest slope. */
    material->roughness = 2 * material->roughness * material->roughness;
    material->metallic = 0;
    material->textures[RT_SLOT_DIFFUSE] = material->textures[RT_SLOT_ROUGHNESS] = material->textures[RT_SLOT_METALLIC] =
        RT_NONE;
}

static void make_unlit(struct model_reader *reader, struct rt_material *material)
{
    struct rt_texture even = {.kind = RT_TEXTURE_CHECKERBOARD,
                              .image_index = RT_NONE,
                              .normalizer = 1,
                              .scale = 1,
                              .octave_count = 1,
                              .black = material->diffuse,
                              .white = material->diffuse};
    uint32_t image = material->textures[RT_SLOT_DIFFUSE];
    *material = matte(material->diffuse, 1);
    material->textures[RT_SLOT_UNLIT] = image != RT_NONE ? image : rt_scene_add_texture(reader->scene, &even);
}

static void read_gltf_transparency(struct model_reader *reader, const cJSON *json, float alpha,
                                   const struct wearer *wearer, struct rt_material *material)
{
    const cJSON *volume = gltf_extension(json, "KHR_materials_volume");
    const cJSON *transmission = gltf_extension(json, "KHR_materials_transmission");
    float passed = unit_range(gltf_number(transmission, "transmissionFactor", 0)) * (1 - material->metallic);
    if (gltf_get(transmission, "transmissionTexture")) {
        model_warn(reader, "transmissionTexture is not supported, and is ignored");
    }
    if (passed > 0.5F && gltf_number(volume, "thicknessFactor", 0) > 0) {
        make_glass(material, rt_add(absorption(material->diffuse, wearer->thickness),
                                    absorption(gltf_color(volume, "attenuationColor", 1),
                                               gltf_number(volume, "attenuationDistance", INFINITY))));
    } else if (passed > 0) {
        make_see_through(material, rt_scale(material->diffuse, passed), 1 - passed, PANE_REFLECTANCE);
    } else if (alpha < 1 && strcmp(gltf_text(json, "alphaMode"), "BLEND") == 0) {
        make_see_through(material, model_grey(1 - alpha), alpha, 0);
    }
}

/* Only a metal reflects much more than 4%, and its specular colour is then its colour. */
static struct rt_material from_specular_glossiness(struct model_reader *reader, const cJSON *glossy)
{
    struct rt_vec3 diffuse = gltf_color(glossy, "diffuseFactor", 1), specular = gltf_color(glossy, "specularFactor", 1);
    if (gltf_get(glossy, "specularGlossinessTexture")) {
        model_warn(reader, "specularGlossinessTexture is not supported; such materials are a plain plastic");
        return matte(diffuse, 0.5F);
    }
    bool is_metal = rt_luminance(specular) > rt_luminance(diffuse) && rt_luminance(specular) > 0.2F;
    struct rt_material material =
        matte(is_metal ? specular : diffuse, 1 - unit_range(gltf_number(glossy, "glossinessFactor", 1)));
    material.metallic = is_metal;
    return material;
}

static struct rt_material from_gltf(struct model_reader *reader, const struct aiMaterial *source, const cJSON *json,
                                    const struct wearer *wearer)
{
    const cJSON *pbr = gltf_get(json, "pbrMetallicRoughness"), *glossy = gltf_extension(json, SPECULAR_GLOSSINESS);
    struct rt_material material =
        matte(gltf_color(pbr, "baseColorFactor", 1), unit_range(gltf_number(pbr, "roughnessFactor", 1)));
    material.metallic = unit_range(gltf_number(pbr, "metallicFactor", 1));
    if (glossy) {
        material = from_specular_glossiness(reader, glossy);
    }
    material.textures[RT_SLOT_DIFFUSE] = add_texture(reader, source, MAP_COLOR);
    if (gltf_extension(json, "KHR_materials_unlit")) {
        make_unlit(reader, &material);
        return material;
    }
    double strength = gltf_number(gltf_extension(json, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    material.emission = rt_scale(gltf_color(json, "emissiveFactor", 0), fmaxf((float)strength, 0));
    material.refraction_index = fmaxf((float)gltf_number(gltf_extension(json, "KHR_materials_ior"), "ior", 1.5), 1);
    material.textures[RT_SLOT_EMISSION] = add_texture(reader, source, MAP_EMISSION);
    material.textures[RT_SLOT_NORMAL] = add_texture(reader, source, MAP_NORMAL);
    material.textures[RT_SLOT_ROUGHNESS] = material.textures[RT_SLOT_METALLIC] =
        add_texture(reader, source, MAP_METAL_ROUGHNESS);
    double alpha = glossy ? gltf_element(glossy, "diffuseFactor", 3, 1) : gltf_element(pbr, "baseColorFactor", 3, 1);
    read_gltf_transparency(reader, json, unit_range(alpha), wearer, &material);
    return material;
}

/* MTL has no agreed keyword for a normal map, and Blender writes one as a bump map. Its flat colour gives it away. */
static bool is_normal_map(const struct rt_image *image)
{
    size_t count = image->format == RT_TEXELS_RGBA8 ? (size_t)image->width * image->height : 0;
    const uint8_t(*texels)[4] = image->texels;
    int64_t blue_excess = 0;
    for (size_t index = 0; index < count; index++) {
        blue_excess += 2 * texels[index][2] - texels[index][0] - texels[index][1];
    }
    return blue_excess > 100 * (int64_t)count;
}

/* The length on the mesh of one unit of texture coordinates. */
static double uv_length(const struct rt_mesh *mesh)
{
    double length = 0, uv_sum = 0;
    for (uint32_t index = 0; mesh->uvs[0] && index < mesh->triangle_count; index++) {
        uint32_t a = mesh->triangles[index][0], b = mesh->triangles[index][1];
        length += rt_length(rt_sub(mesh->positions[a], mesh->positions[b]));
        uv_sum +=
            rt_length(rt_vec3(mesh->uvs[0][a][0] - mesh->uvs[0][b][0], mesh->uvs[0][a][1] - mesh->uvs[0][b][1], 0));
    }
    return uv_sum > 0 ? length / uv_sum : 0;
}

static void read_mtl_relief(struct model_reader *reader, const struct aiMaterial *source, const struct rt_mesh *mesh,
                            struct rt_material *material)
{
    uint32_t index = add_texture(reader, source, MAP_NORMAL);
    if (index == RT_NONE && (index = add_texture(reader, source, MAP_BUMP)) != RT_NONE) {
        struct rt_texture *texture = &reader->scene->textures[index];
        const struct rt_image *image = reader->scene->images[texture->image_index];
        texture->strength = assimp_number(source, AI_MATKEY_OBJ_BUMPMULT_HEIGHT(0), 1);
        if (!is_normal_map(image)) {
            material->normal_mode = RT_NORMAL_BUMP;
            texture->strength *= (float)(BUMP_HEIGHT * uv_length(mesh) * image->width / texture->normalizer);
        }
    }
    material->textures[RT_SLOT_NORMAL] = index;
}

static struct rt_material from_mtl(struct model_reader *reader, const struct aiMaterial *source,
                                   const struct wearer *wearer)
{
    struct rt_vec3 diffuse = assimp_color(source, AI_MATKEY_COLOR_DIFFUSE, model_grey(0));
    struct rt_vec3 specular = assimp_color(source, AI_MATKEY_COLOR_SPECULAR, model_grey(0));
    float illumination = assimp_number(source, AI_MATKEY_OBJ_ILLUM, 2);
    bool is_mirror = illumination == 3 || illumination == 5 || illumination == 8;
    /* The inverse of how Blender writes roughness as an exponent. */
    float roughness = 1 - sqrtf(unit_range(assimp_number(source, AI_MATKEY_SHININESS, 0) / 1000));
    struct rt_material material = matte(is_mirror && rt_luminance(diffuse) < 0.1F ? specular : diffuse,
                                        unit_range(assimp_number(source, AI_MATKEY_ROUGHNESS_FACTOR, roughness)));
    material.metallic = unit_range(assimp_number(source, AI_MATKEY_METALLIC_FACTOR, is_mirror));
    material.emission = assimp_color(source, AI_MATKEY_COLOR_EMISSIVE, model_grey(0));
    /* Exporters write any Kd or Ke beside a map, black too, and mean the map. */
    if ((material.textures[RT_SLOT_DIFFUSE] = add_texture(reader, source, MAP_COLOR)) != RT_NONE) {
        material.diffuse = model_grey(1);
    }
    if ((material.textures[RT_SLOT_EMISSION] = add_texture(reader, source, MAP_EMISSION)) != RT_NONE) {
        material.emission = model_grey(fmaxf(model_largest(material.emission), 1));
    }
    read_mtl_relief(reader, source, wearer->mesh, &material);
    float opacity = unit_range(assimp_number(source, AI_MATKEY_OPACITY, 1));
    float refraction_index = assimp_number(source, AI_MATKEY_REFRACTI, 1);
    if ((illumination == 6 || illumination == 7) && refraction_index > 1) {
        material.refraction_index = refraction_index;
        material.roughness = unit_range(assimp_number(source, AI_MATKEY_ROUGHNESS_FACTOR, 0));
        make_glass(&material, model_grey(0));
    } else if (opacity == 0) {
        /* MeshLab long wrote Tr 1 for an opaque surface, and others d 0. */
        model_warn(reader, "\"Tr 1\" or \"d 0\" would make a material invisible, so it is taken as opaque");
    } else if (opacity < 1) {
        make_see_through(&material, model_grey(1 - opacity), opacity, 0);
    }
    return material;
}

struct rt_material materials_convert(struct model_reader *reader, const struct aiMaterial *source,
                                     const struct wearer *wearer)
{
    const cJSON *json = json_of(reader, source);
    if (json) {
        return from_gltf(reader, source, json, wearer);
    }
    struct aiString name = assimp_text(source, AI_MATKEY_NAME);
    if (rt_map_find(&reader->material_names, name.data, name.length) != RT_NONE) {
        return from_mtl(reader, source, wearer);
    }
    if (reader->library_path && strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) != 0) {
        model_warn(reader, "usemtl %.100s: no library defines it; it is plain grey", name.data);
    }
    return materials_plain(wearer->mesh);
}
