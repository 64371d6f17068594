#include "common/import/obj/looks.h"

#include "common/base/memory.h"
#include "common/import/model/model.h"
#include "common/import/model/parts.h"
#include "common/math/elementary.h"
#include "common/scene/parking.h"

#include <float.h>

/* The height of a bump map's white over its black, as a share of the image's width on the surface. */
#define BUMP_HEIGHT 0.004
#define USUAL_DIFFUSE 0.6F
/* No dielectric is denser. A larger Ni is some other number. */
#define INDEX_MAX 4

static struct rt_vec3 grey(float value)
{
    return rt_vec3(value, value, value);
}

static float largest(struct rt_vec3 color)
{
    return fmaxf(color.x, fmaxf(color.y, color.z));
}

/* NaN gives 0. */
static float unit_range(float value)
{
    return fminf(fmaxf(value, 0), 1);
}

static float given_or(float value, float fallback)
{
    return isnan(value) ? fallback : value;
}

static struct rt_vec3 color_of(const struct mtl_material *written, enum mtl_color kind, float fallback)
{
    struct rt_vec3 color = written->colors[kind];
    return isnan(color.x) ? grey(fallback) : rt_vec3(unit_range(color.x), unit_range(color.y), unit_range(color.z));
}

/* At full brightness. Black gives white. */
static struct rt_vec3 hue_of(struct rt_vec3 color)
{
    float top = largest(color);
    return top > 0 ? rt_vec3(color.x / top, color.y / top, color.z / top) : grey(1);
}

static void read_reflection(struct rt_material *material, const struct mtl_material *written)
{
    const float *numbers = written->numbers;
    float model = given_or(numbers[MTL_ILLUM], 2);
    bool is_blender = written->dialect == MTL_BLENDER;
    bool is_mirror = model == 3 || model == 5 || model == 8 || (is_blender && model == 6);
    struct rt_vec3 diffuse = color_of(written, MTL_KD, USUAL_DIFFUSE), specular = color_of(written, MTL_KS, 0.5F);
    /* Blender writes the degree of metalness as Ka, and its metals keep their Kd. */
    float metallic = is_mirror && is_blender ? color_of(written, MTL_KA, 1).x : (float)is_mirror;
    material->metallic = unit_range(given_or(numbers[MTL_PM], metallic));
    material->diffuse = is_mirror && !is_blender && rt_luminance(diffuse) < 0.1F ? specular : diffuse;
    /* The inverse of how Blender writes roughness as an exponent. */
    material->roughness = unit_range(given_or(numbers[MTL_PR], 1 - sqrtf(unit_range(numbers[MTL_NS] / 1000))));
    material->refraction_index = numbers[MTL_NI] > 1 && numbers[MTL_NI] <= INDEX_MAX ? numbers[MTL_NI] : 1.5F;
    /* A Ks of a half is an ordinary highlight, as in Blender. Models 0 and 1 have none. */
    material->layers.specular_weight = model < 2 ? 0 : unit_range(2 * largest(specular));
    material->layers.specular_tint = hue_of(specular);
}

static void read_layers(struct rt_material *material, const struct mtl_material *written)
{
    const float *numbers = written->numbers;
    struct rt_layers *layers = &material->layers;
    layers->coat = unit_range(numbers[MTL_PC]);
    layers->coat_roughness = layers->coat > 0 || written->maps[MTL_MAP_PC] ? unit_range(numbers[MTL_PCR]) : 0;
    layers->sheen = grey(unit_range(numbers[MTL_PS]));
    layers->sheen_roughness = layers->sheen.x > 0 || written->maps[MTL_MAP_PS] ? 0.5F : 0;
    layers->anisotropy = unit_range(numbers[MTL_ANISO]);
    layers->anisotropy_rotation = (float)(2 * RT_PI) * unit_range(numbers[MTL_ANISOR]);
    struct rt_vec3 glow = written->colors[MTL_KE];
    material->emission = rt_vec3(fmaxf(glow.x, 0), fmaxf(glow.y, 0), fmaxf(glow.z, 0));
}

/* Programs disagree on whether Tf is what glass passes or what it stops, so only its hue is used. */
static void make_glass(struct rt_material *material, const struct mtl_material *written)
{
    material->layers.transmission = material->layers.specular_weight = 1;
    material->layers.specular_tint = grey(1);
    material->diffuse = hue_of(color_of(written, MTL_TF, 1));
    material->roughness = unit_range(written->numbers[MTL_PR]);
    material->metallic = 0;
}

/* Returns whether it is glass. */
static bool read_glass(struct rt_material *material, const struct mtl_material *written)
{
    float model = written->numbers[MTL_ILLUM];
    struct rt_vec3 filter = color_of(written, MTL_TF, 1);
    if (written->dialect == MTL_BLENDER && (!isnan(written->numbers[MTL_PR]) || written->maps[MTL_MAP_PR])) {
        /* With its PBR keys it writes the degree of transmission as Tf. */
        material->layers.transmission = color_of(written, MTL_TF, 0).x;
        material->flags |= material->layers.transmission > 0 ? RT_LAYERS_SOLID : 0;
        return false;
    }
    if ((model == 7 || (model == 6 && written->dialect != MTL_BLENDER)) && written->numbers[MTL_NI] > 1) {
        material->flags |= RT_LAYERS_SOLID;
    } else if ((model != 4 && model != 6 && model != 7 && model != 9) ||
               (filter.x == filter.y && filter.y == filter.z)) {
        return false;
    }
    make_glass(material, written);
    return true;
}

static void read_opacity(struct rt_material *material, const struct mtl_material *written,
                         const struct rt_source *source)
{
    const float *numbers = written->numbers;
    /* Maya writes every material as model 4, with its opacity as Tf. */
    float filter = numbers[MTL_ILLUM] == 4 && isnan(numbers[MTL_PR]) ? color_of(written, MTL_TF, 1).x : 1;
    float opacity = unit_range(given_or(numbers[MTL_D], given_or(1 - numbers[MTL_TR], filter > 0 ? filter : 1)));
    if (opacity == 0 && !written->maps[MTL_MAP_D]) {
        /* MeshLab long wrote Tr 1 for an opaque surface, and others d 0. */
        rt_model_warn(source, "\"Tr 1\" or \"d 0\" would make a material invisible, so it is taken as opaque");
    }
    material->alpha = opacity > 0 ? opacity : 1;
    material->alpha_mode = material->alpha < 1 ? RT_ALPHA_BLEND : RT_ALPHA_OPAQUE;
}

static uint32_t want_image(struct rt_scene *scene, struct rt_images *images, const struct mtl_material *written,
                           const struct mtl_map *map)
{
    return rt_images_want(
        images, scene,
        (struct rt_image_request){.name = map->name, .second_folder = written->folder, .place = map->place});
}

void looks_want_images(struct rt_scene *scene, struct rt_images *images, const struct mtl_material *written)
{
    for (int kind = 0; kind < MTL_MAP_COUNT; kind++) {
        if (written->maps[kind]) {
            want_image(scene, images, written, written->maps[kind]);
        }
    }
}

/* The map that fills the slot, or NULL. Blender writes its roughness and metalness maps as map_Ns and map_refl. */
static const struct mtl_map *map_for(const struct mtl_material *written, enum rt_texture_slot slot)
{
    static const struct {
        enum rt_texture_slot slot;
        enum mtl_map_kind kind;
    } CHOICES[] = {
        {RT_SLOT_DIFFUSE, MTL_MAP_KD},         {RT_SLOT_SPECULAR_TINT, MTL_MAP_KS},
        {RT_SLOT_EMISSION, MTL_MAP_KE},        {RT_SLOT_ROUGHNESS, MTL_MAP_PR},
        {RT_SLOT_ROUGHNESS, MTL_MAP_NS},       {RT_SLOT_METALLIC, MTL_MAP_PM},
        {RT_SLOT_METALLIC, MTL_MAP_REFL},      {RT_SLOT_ALPHA, MTL_MAP_D},
        {RT_SLOT_SHEEN, MTL_MAP_PS},           {RT_SLOT_COAT, MTL_MAP_PC},
        {RT_SLOT_COAT_ROUGHNESS, MTL_MAP_PCR}, {RT_SLOT_NORMAL, MTL_MAP_NORM},
        {RT_SLOT_NORMAL, MTL_MAP_BUMP},
    };
    for (size_t index = 0; index < RT_COUNT_OF(CHOICES); index++) {
        enum mtl_map_kind kind = CHOICES[index].kind;
        bool is_surroundings = kind == MTL_MAP_REFL && written->dialect == MTL_3DS_MAX;
        if (CHOICES[index].slot == slot && written->maps[kind] && !is_surroundings) {
            return written->maps[kind];
        }
    }
    return NULL;
}

static float within_floats(double value)
{
    return (float)fmin(fmax(value, -FLT_MAX), FLT_MAX);
}

static struct rt_texture texture_of(const struct mtl_map *map, enum rt_texture_slot slot, uint32_t image_index)
{
    bool is_color = slot == RT_SLOT_DIFFUSE || slot == RT_SLOT_EMISSION || slot == RT_SLOT_SPECULAR_TINT;
    struct rt_texture texture = rt_model_texture(image_index, is_color ? RT_CURVE_SRGB : RT_CURVE_LINEAR);
    texture.wrap = texture.wrap_v = map->is_clamped ? RT_WRAP_CLAMP : RT_WRAP_REPEAT;
    if (!is_color && slot != RT_SLOT_SHEEN && slot != RT_SLOT_NORMAL) {
        texture.part = map->part == RT_PART_OF_SLOT ? RT_PART_LUMINANCE : map->part;
    }
    texture.is_transformed = map->scale[0] != 1 || map->scale[1] != 1 || map->offset[0] != 0 || map->offset[1] != 0;
    if (texture.is_transformed) {
        texture.uv_scale[0] = map->scale[0];
        texture.uv_scale[1] = map->scale[1];
        /* OBJ's v runs up the image, and ours down. */
        texture.uv_offset[0] = map->offset[0];
        texture.uv_offset[1] = within_floats(1.0 - map->scale[1] - map->offset[1]);
    }
    return texture;
}

uint32_t looks_add(struct rt_scene *scene, struct rt_images *images, const struct mtl_material *written,
                   const struct rt_source *source)
{
    struct rt_material material = rt_material_layered();
    material.name = rt_scene_add_name(scene, written->name);
    read_reflection(&material, written);
    read_layers(&material, written);
    if (!read_glass(&material, written)) {
        read_opacity(&material, written, source);
    }
    for (enum rt_texture_slot slot = 0; slot < RT_SLOT_COUNT; slot++) {
        const struct mtl_map *map = map_for(written, slot);
        if (map) {
            struct rt_texture texture = texture_of(map, slot, want_image(scene, images, written, map));
            material.textures[slot] = rt_scene_add_texture(scene, &texture);
        }
    }
    return rt_scene_add_material(scene, &material);
}

/* From 0 to 1. */
static float texel_part(const struct rt_image *image, size_t pixel, size_t part)
{
    if (image->format == RT_TEXELS_RGBA8) {
        return (float)((const uint8_t *)image->texels)[4 * pixel + part] / UINT8_MAX;
    }
    if (image->format == RT_TEXELS_RGBA16) {
        return (float)((const uint16_t *)image->texels)[4 * pixel + part] / UINT16_MAX;
    }
    size_t stride = image->format == RT_TEXELS_RGB_FLOAT ? 3 : 4;
    return part < stride ? ((const float *)image->texels)[stride * pixel + part] : 1;
}

static bool has_alpha(const struct rt_image *image)
{
    size_t pixel = 0, count = (size_t)image->width * image->height;
    while (pixel < count && texel_part(image, pixel, 3) == 1) {
        pixel++;
    }
    rt_image_rest(image);
    return pixel < count;
}

/* MTL has no agreed keyword for a normal map, and Blender writes one as a bump map. Its flat colour gives it away. */
static bool is_normal_map(const struct rt_image *image)
{
    enum { SAMPLES_MAX = 4096 };
    size_t count = (size_t)image->width * image->height, sample_count = RT_MIN(count, SAMPLES_MAX);
    double blue_excess = 0;
    for (uint64_t sample = 0; sample < sample_count; sample++) {
        size_t pixel = sample * 2654435761U % count;
        blue_excess += texel_part(image, pixel, 2) - (texel_part(image, pixel, 0) + texel_part(image, pixel, 1)) / 2;
    }
    rt_image_rest(image);
    return blue_excess > 0.2 * (double)sample_count;
}

/* The length on the mesh of one unit of the map's coordinates. */
static double map_length(const struct rt_mesh *mesh, const struct mtl_map *map)
{
    double length = 0, uv_sum = 0;
    for (uint32_t index = 0; mesh->uvs[0] && index < mesh->triangle_count; index++) {
        uint32_t a = mesh->triangles[index][0], b = mesh->triangles[index][1];
        length += rt_length(rt_sub(mesh->positions[a], mesh->positions[b]));
        uv_sum += rt_length(rt_vec3((mesh->uvs[0][a][0] - mesh->uvs[0][b][0]) * map->scale[0],
                                    (mesh->uvs[0][a][1] - mesh->uvs[0][b][1]) * map->scale[1], 0));
    }
    return uv_sum > 0 ? length / uv_sum : 0;
}

static void set_tiles(struct rt_scene *scene, uint32_t index, enum rt_texture_part part, float strength)
{
    do {
        scene->textures[index].part = part;
        scene->textures[index].strength = strength;
        index = scene->textures[index].next_tile;
    } while (index);
}

static void finish_relief(struct rt_scene *scene, struct rt_material *material, const struct mtl_material *written,
                          const struct rt_mesh *mesh)
{
    uint32_t index = material->textures[RT_SLOT_NORMAL];
    const struct mtl_map *map = map_for(written, RT_SLOT_NORMAL);
    if (written->maps[MTL_MAP_NORM] || is_normal_map(scene->images[scene->textures[index].image_index])) {
        set_tiles(scene, index, RT_PART_OF_SLOT, map->bump_factor);
        return;
    }
    material->normal_mode = RT_NORMAL_HEIGHT;
    set_tiles(scene, index, map->part == RT_PART_OF_SLOT ? RT_PART_LUMINANCE : map->part,
              within_floats(BUMP_HEIGHT * map_length(mesh, map) * map->bump_factor * map->gain));
}

/* Exporters write any value beside a map, black too, and mean the map. */
static void give_way_to_map(struct rt_material *material, enum rt_texture_slot slot, float gain)
{
    struct rt_layers *layers = &material->layers;
    float *numbers[RT_SLOT_COUNT] = {[RT_SLOT_ROUGHNESS] = &material->roughness,
                                     [RT_SLOT_METALLIC] = &material->metallic,
                                     [RT_SLOT_SPECULAR_TINT] = &layers->specular_weight,
                                     [RT_SLOT_COAT] = &layers->coat,
                                     [RT_SLOT_COAT_ROUGHNESS] = &layers->coat_roughness};
    if (numbers[slot]) {
        *numbers[slot] = unit_range(gain);
    }
    if (slot == RT_SLOT_DIFFUSE || slot == RT_SLOT_SHEEN) {
        *(slot == RT_SLOT_DIFFUSE ? &material->diffuse : &layers->sheen) = grey(unit_range(gain));
    } else if (slot == RT_SLOT_EMISSION) {
        material->emission = grey(within_floats(fmax(largest(material->emission), 1) * fmax(gain, 0)));
    }
}

void looks_finish(struct rt_scene *scene, struct rt_material *material, const struct mtl_material *written,
                  const struct rt_mesh *mesh)
{
    const uint32_t *textures = material->textures;
    for (enum rt_texture_slot slot = 0; slot < RT_SLOT_COUNT; slot++) {
        if (textures[slot] != RT_NONE) {
            give_way_to_map(material, slot, map_for(written, slot)->gain);
        }
    }
    if (textures[RT_SLOT_ROUGHNESS] != RT_NONE && !written->maps[MTL_MAP_PR] && written->dialect == MTL_3DS_MAX) {
        material->flags |= RT_LAYERS_GLOSSINESS;
    }
    if (textures[RT_SLOT_ALPHA] != RT_NONE) {
        material->alpha_mode = RT_ALPHA_BLEND;
        const struct rt_image *image = scene->images[scene->textures[textures[RT_SLOT_ALPHA]].image_index];
        if (written->maps[MTL_MAP_D]->part == RT_PART_OF_SLOT && has_alpha(image)) {
            set_tiles(scene, textures[RT_SLOT_ALPHA], RT_PART_OF_SLOT, 1);
        }
    }
    if (textures[RT_SLOT_NORMAL] != RT_NONE) {
        finish_relief(scene, material, written, mesh);
    }
}
