/* Materials. The tables serve both reading a property and binding it for tracks. */
#include "common/base/memory.h"
#include "common/import/gltf/reader.h"

#include <float.h>
#include <stdio.h>

/* Properties lie in the material itself, in its pbrMetallicRoughness, or in one of its extensions. */
enum group {
    OWN,
    METAL,
    GLOSSY,
    ANISOTROPY,
    COAT,
    DISPERSION,
    IOR,
    IRIDESCENCE,
    SHEEN,
    SPECULAR,
    STRENGTH,
    TRANSLUCENCY,
    TRANSMISSION,
    VOLUME,
    GROUP_COUNT
};

static const char *const EXTENSIONS[GROUP_COUNT] = {
    [GLOSSY] = "KHR_materials_pbrSpecularGlossiness",
    [ANISOTROPY] = "KHR_materials_anisotropy",
    [COAT] = "KHR_materials_clearcoat",
    [DISPERSION] = "KHR_materials_dispersion",
    [IOR] = "KHR_materials_ior",
    [IRIDESCENCE] = "KHR_materials_iridescence",
    [SHEEN] = "KHR_materials_sheen",
    [SPECULAR] = "KHR_materials_specular",
    [STRENGTH] = "KHR_materials_emissive_strength",
    [TRANSLUCENCY] = "KHR_materials_diffuse_transmission",
    [TRANSMISSION] = "KHR_materials_transmission",
    [VOLUME] = "KHR_materials_volume",
};

#define AT(member) offsetof(struct rt_material, member)

/* Where one is absent, the material's default is glTF's. Values are brought into range. */
static const struct factor {
    enum group group;
    const char *key;
    size_t offset;
    double min, max;
} FACTORS[] = {
    {OWN, "alphaCutoff", AT(alpha_cutoff), 0, FLT_MAX},
    {METAL, "metallicFactor", AT(metallic), 0, 1},
    {METAL, "roughnessFactor", AT(roughness), 0, 1},
    {GLOSSY, "glossinessFactor", AT(roughness), 0, 1},
    {GLOSSY, "specularFactor", AT(layers.specular_tint), 0, 1},
    {ANISOTROPY, "anisotropyStrength", AT(layers.anisotropy), 0, 1},
    {ANISOTROPY, "anisotropyRotation", AT(layers.anisotropy_rotation), -FLT_MAX, FLT_MAX},
    {COAT, "clearcoatFactor", AT(layers.coat), 0, 1},
    {COAT, "clearcoatRoughnessFactor", AT(layers.coat_roughness), 0, 1},
    {DISPERSION, "dispersion", AT(layers.dispersion), 0, FLT_MAX},
    {IOR, "ior", AT(refraction_index), 0, FLT_MAX},
    {IRIDESCENCE, "iridescenceFactor", AT(layers.iridescence), 0, 1},
    {IRIDESCENCE, "iridescenceIor", AT(layers.film_index), 1, FLT_MAX},
    {IRIDESCENCE, "iridescenceThicknessMinimum", AT(layers.film_min_nm), 0, FLT_MAX},
    {IRIDESCENCE, "iridescenceThicknessMaximum", AT(layers.film_max_nm), 0, FLT_MAX},
    {SHEEN, "sheenColorFactor", AT(layers.sheen), 0, 1},
    {SHEEN, "sheenRoughnessFactor", AT(layers.sheen_roughness), 0, 1},
    {SPECULAR, "specularFactor", AT(layers.specular_weight), 0, 1},
    {SPECULAR, "specularColorFactor", AT(layers.specular_tint), 0, FLT_MAX},
    {TRANSLUCENCY, "diffuseTransmissionFactor", AT(layers.translucency), 0, 1},
    {TRANSLUCENCY, "diffuseTransmissionColorFactor", AT(layers.translucency_tint), 0, 1},
    {TRANSMISSION, "transmissionFactor", AT(layers.transmission), 0, 1},
};

/* Occlusion and thickness maps stand in for what a path tracer finds by itself. */
static const struct map {
    enum group group;
    const char *key;
    enum rt_texture_slot slot;
    bool is_color;
} MAPS[] = {
    {METAL, "baseColorTexture", RT_SLOT_DIFFUSE, true},
    {METAL, "baseColorTexture", RT_SLOT_ALPHA, true},
    {METAL, "metallicRoughnessTexture", RT_SLOT_ROUGHNESS, false},
    {METAL, "metallicRoughnessTexture", RT_SLOT_METALLIC, false},
    {GLOSSY, "diffuseTexture", RT_SLOT_DIFFUSE, true},
    {GLOSSY, "diffuseTexture", RT_SLOT_ALPHA, true},
    {GLOSSY, "specularGlossinessTexture", RT_SLOT_SPECULAR_TINT, true},
    {GLOSSY, "specularGlossinessTexture", RT_SLOT_ROUGHNESS, false},
    {OWN, "normalTexture", RT_SLOT_NORMAL, false},
    {OWN, "emissiveTexture", RT_SLOT_EMISSION, true},
    {ANISOTROPY, "anisotropyTexture", RT_SLOT_ANISOTROPY, false},
    {COAT, "clearcoatTexture", RT_SLOT_COAT, false},
    {COAT, "clearcoatRoughnessTexture", RT_SLOT_COAT_ROUGHNESS, false},
    {COAT, "clearcoatNormalTexture", RT_SLOT_COAT_NORMAL, false},
    {IRIDESCENCE, "iridescenceTexture", RT_SLOT_IRIDESCENCE, false},
    {IRIDESCENCE, "iridescenceThicknessTexture", RT_SLOT_FILM_THICKNESS, false},
    {SHEEN, "sheenColorTexture", RT_SLOT_SHEEN, true},
    {SHEEN, "sheenRoughnessTexture", RT_SLOT_SHEEN_ROUGHNESS, false},
    {SPECULAR, "specularTexture", RT_SLOT_SPECULAR_WEIGHT, false},
    {SPECULAR, "specularColorTexture", RT_SLOT_SPECULAR_TINT, true},
    {TRANSLUCENCY, "diffuseTransmissionTexture", RT_SLOT_TRANSLUCENCY, false},
    {TRANSLUCENCY, "diffuseTransmissionColorTexture", RT_SLOT_TRANSLUCENCY_TINT, true},
    {TRANSMISSION, "transmissionTexture", RT_SLOT_TRANSMISSION, false},
};

struct conversion {
    struct gltf_reader *reader;
    struct gltf_look *look;
    struct rt_material material;
    const cJSON *groups[GROUP_COUNT];
    bool is_used[GROUP_COUNT];
    char pointers[GROUP_COUNT][GLTF_POINTER_BYTES];
};

static struct rt_target target_of(const struct conversion *conversion, size_t offset)
{
    return rt_target_at(RT_DRIVES_MATERIAL, conversion->look->material_index, offset);
}

static void find_groups(struct conversion *conversion, uint32_t index)
{
    struct gltf *gltf = conversion->reader->gltf;
    const cJSON *json = conversion->groups[OWN] = gltf->materials.items[index];
    conversion->groups[METAL] = gltf_object(gltf, json, "pbrMetallicRoughness");
    snprintf(conversion->pointers[OWN], GLTF_POINTER_BYTES, "/materials/%u", index);
    snprintf(conversion->pointers[METAL], GLTF_POINTER_BYTES, "/materials/%u/pbrMetallicRoughness", index);
    for (enum group group = GLOSSY; group < GROUP_COUNT; group++) {
        conversion->groups[group] = gltf_extension(gltf, json, EXTENSIONS[group]);
        snprintf(conversion->pointers[group], GLTF_POINTER_BYTES, "/materials/%u/extensions/%s", index,
                 EXTENSIONS[group]);
    }
    bool is_glossy = conversion->groups[GLOSSY];
    for (enum group group = 0; group < GROUP_COUNT; group++) {
        bool is_of_metal_model = group == METAL || group == IOR || group == SPECULAR;
        conversion->is_used[group] = is_glossy ? !is_of_metal_model : group != GLOSSY;
    }
}

static void read_factor(struct conversion *conversion, const struct factor *factor)
{
    struct gltf *gltf = conversion->reader->gltf;
    const cJSON *group = conversion->groups[factor->group];
    struct rt_target target = target_of(conversion, factor->offset);
    size_t count = rt_target_field(target)->word_count;
    float *field = (float *)((char *)&conversion->material + factor->offset);
    double values[3] = {0};
    if (count == 1) {
        values[0] = gltf_number(gltf, group, factor->key, 0);
    } else {
        gltf_numbers(gltf, group, factor->key, values, count);
    }
    for (size_t part = 0; gltf_get(group, factor->key) && part < count; part++) {
        field[part] = (float)fmin(fmax(values[part], factor->min), factor->max);
    }
    gltf_bind_field(&conversion->reader->bindings, conversion->pointers[factor->group], factor->key, target);
}

static float share_of(double value)
{
    return (float)fmin(fmax(value, 0), 1);
}

static void read_base_color(struct conversion *conversion)
{
    enum group group = conversion->is_used[GLOSSY] ? GLOSSY : METAL;
    const char *key = group == GLOSSY ? "diffuseFactor" : "baseColorFactor", *owner = conversion->pointers[group];
    double color[4] = {1, 1, 1, 1};
    gltf_numbers(conversion->reader->gltf, conversion->groups[group], key, color, RT_COUNT_OF(color));
    conversion->material.diffuse = rt_vec3(share_of(color[0]), share_of(color[1]), share_of(color[2]));
    conversion->material.alpha = share_of(color[3]);
    struct gltf_bindings *bindings = &conversion->reader->bindings;
    gltf_bind(bindings, owner, key, (struct gltf_binding){.target = target_of(conversion, AT(diffuse)), .width = 4});
    gltf_bind(bindings, owner, key,
              (struct gltf_binding){.target = target_of(conversion, AT(alpha)), .first_part = 3, .width = 4});
}

static void read_emission(struct conversion *conversion)
{
    struct gltf_reader *reader = conversion->reader;
    struct rt_formula formula = {
        RT_FORMULA_PRODUCT, target_of(conversion, AT(emission)),
        gltf_color(reader->gltf, conversion->groups[OWN], "emissiveFactor", 0),
        (float)fmax(gltf_number(reader->gltf, conversion->groups[STRENGTH], "emissiveStrength", 1), 0)};
    gltf_apply_formula(&reader->bindings, reader->scene, &conversion->material, conversion->pointers[OWN],
                       "emissiveFactor", "extensions/KHR_materials_emissive_strength/emissiveStrength", formula);
}

static void read_volume(struct conversion *conversion)
{
    struct gltf_reader *reader = conversion->reader;
    struct rt_material *material = &conversion->material;
    const cJSON *volume = conversion->groups[VOLUME];
    struct rt_formula formula = {RT_FORMULA_ABSORPTION, target_of(conversion, AT(absorption)),
                                 gltf_color(reader->gltf, volume, "attenuationColor", 1),
                                 (float)fmax(gltf_number(reader->gltf, volume, "attenuationDistance", 0), 0)};
    gltf_apply_formula(&reader->bindings, reader->scene, material, conversion->pointers[VOLUME], "attenuationColor",
                       "attenuationDistance", formula);
    bool is_thick = gltf_number(reader->gltf, volume, "thicknessFactor", 0) > 0 ||
                    gltf_is_driven(&reader->bindings, conversion->pointers[VOLUME], "thicknessFactor");
    bool lets_light_in =
        material->layers.transmission > 0 || material->layers.translucency > 0 ||
        gltf_is_driven(&reader->bindings, conversion->pointers[TRANSMISSION], "transmissionFactor") ||
        gltf_is_driven(&reader->bindings, conversion->pointers[TRANSLUCENCY], "diffuseTransmissionFactor");
    material->flags |= is_thick && lets_light_in ? RT_LAYERS_SOLID : 0;
}

static void read_map(struct conversion *conversion, const struct map *map)
{
    struct rt_material *material = &conversion->material;
    const cJSON *info = gltf_object(conversion->reader->gltf, conversion->groups[map->group], map->key);
    bool is_seen = map->slot == RT_SLOT_ALPHA ? material->alpha_mode != RT_ALPHA_OPAQUE
                                              : map->slot == RT_SLOT_DIFFUSE || !(material->flags & RT_LAYERS_UNLIT);
    if (info && is_seen) {
        char pointer[GLTF_POINTER_BYTES];
        snprintf(pointer, sizeof pointer, "%s/%s", conversion->pointers[map->group], map->key);
        bool is_glossiness = map->group == GLOSSY && map->slot == RT_SLOT_ROUGHNESS;
        struct gltf_texture_use use = {info,      pointer,       conversion->look->material_index,
                                       map->slot, map->is_color, is_glossiness ? RT_PART_ALPHA : RT_PART_OF_SLOT};
        material->textures[map->slot] = gltf_add_texture(conversion->reader, &use, conversion->look);
    }
}

static void read_properties(struct conversion *conversion)
{
    struct rt_material *material = &conversion->material;
    if (conversion->is_used[GLOSSY]) {
        material->flags |= RT_LAYERS_GLOSSINESS;
        material->refraction_index = 0;
    } else {
        material->metallic = 1;
    }
    read_base_color(conversion);
    for (size_t index = 0; index < RT_COUNT_OF(FACTORS); index++) {
        if (conversion->is_used[FACTORS[index].group]) {
            read_factor(conversion, &FACTORS[index]);
        }
    }
    if (material->refraction_index > 0) {
        material->refraction_index = fmaxf(material->refraction_index, 1);
    }
    if (!(material->flags & RT_LAYERS_UNLIT)) {
        read_emission(conversion);
        read_volume(conversion);
    }
    for (size_t index = 0; index < RT_COUNT_OF(MAPS); index++) {
        if (conversion->is_used[MAPS[index].group]) {
            read_map(conversion, &MAPS[index]);
        }
    }
}

static struct rt_material convert(struct gltf_reader *reader, uint32_t index, bool is_bare_line, struct gltf_look *look)
{
    static const char *const ALPHA_MODES[] = {
        [RT_ALPHA_OPAQUE] = "OPAQUE", [RT_ALPHA_MASK] = "MASK", [RT_ALPHA_BLEND] = "BLEND", NULL};
    struct gltf *gltf = reader->gltf;
    const cJSON *json = gltf->materials.items[index];
    struct conversion conversion = {.reader = reader, .look = look, .material = rt_material_layered()};
    struct rt_material *material = &conversion.material;
    material->name = rt_scene_add_name(reader->scene, gltf_name(json));
    material->alpha_mode = gltf_choice(gltf, json, "alphaMode", ALPHA_MODES);
    material->flags |= is_bare_line || gltf_extension(gltf, json, "KHR_materials_unlit") ? RT_LAYERS_UNLIT : 0;
    find_groups(&conversion, index);
    read_properties(&conversion);
    if (is_bare_line) {
        material->diffuse = rt_add(material->diffuse, gltf_color(gltf, json, "emissiveFactor", 0));
    }
    /* Rays must meet a solid's far side from within, whatever the file says of its sides. */
    look->object_flags = material->flags & RT_LAYERS_SOLID             ? 0
                         : gltf_flag(gltf, json, "doubleSided", false) ? RT_OBJECT_TWO_SIDED
                                                                       : RT_OBJECT_SINGLE_SIDED;
    return *material;
}

/* glTF's own default is a rough white metal, which shows little of a shape. */
static struct rt_material plain_plastic(bool has_colors)
{
    struct rt_material material = rt_material_layered();
    material.diffuse = rt_scale(material.diffuse, has_colors ? 1 : 0.7F);
    material.roughness = 0.45F;
    return material;
}

const struct gltf_look *gltf_look_of(struct gltf_reader *reader, const cJSON *link, bool is_bare_line, bool has_colors)
{
    struct gltf *gltf = reader->gltf;
    uint32_t index = gltf_index(gltf, link, &gltf->materials);
    struct gltf_look *look = index == RT_NONE
                                 ? &reader->looks[2 * ((size_t)gltf->materials.count + has_colors) + is_bare_line]
                                 : &reader->looks[2 * (size_t)index + is_bare_line];
    if (!look->is_read && gltf_spend_rows(gltf, link, reader->scene, RT_TABLE_MATERIALS, 1)) {
        *look = (struct gltf_look){true, reader->scene->material_count, RT_OBJECT_TWO_SIDED, {0}};
        for (size_t set = 0; set < RT_UV_SETS_MAX; set++) {
            look->uv_sources[set] = RT_NONE;
        }
        struct rt_material material =
            index == RT_NONE ? plain_plastic(has_colors) : convert(reader, index, is_bare_line, look);
        material.flags |= is_bare_line ? RT_LAYERS_UNLIT : 0;
        rt_scene_add_material(reader->scene, &material);
    }
    return look;
}
