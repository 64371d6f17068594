#include "common/base/memory.h"
#include "common/export/parts.h"
#include "common/scene/records.h"

/* The format keeps a BRDF apart from its material. Here each has its own, under the material's id. */
static bool has_brdf(const struct rt_material *material)
{
    return material->brdf != RT_BRDF_BLINN_PHONG && material->kind != RT_MATERIAL_LAYERED;
}

static void export_brdfs(struct layout *json, const struct rt_scene *scene)
{
    static const char *const names[] = {[RT_BRDF_PHONG] = "OriginalPhong",
                                        [RT_BRDF_MODIFIED_BLINN_PHONG] = "ModifiedBlinnPhong",
                                        [RT_BRDF_MODIFIED_PHONG] = "ModifiedPhong",
                                        [RT_BRDF_TORRANCE_SPARROW] = "TorranceSparrow"};
    layout_open(json, "BRDFs", LAYOUT_BLOCK);
    for (uint32_t brdf = RT_BRDF_PHONG; brdf < RT_COUNT_OF(names); brdf++) {
        layout_open(json, names[brdf], LAYOUT_LIST);
        for (uint32_t index = 0; index < scene->material_count; index++) {
            const struct rt_material *material = &scene->materials[index];
            if (has_brdf(material) && material->brdf == brdf) {
                layout_open(json, NULL, LAYOUT_RECORD);
                export_id(json, "_id", index);
                layout_flag(json, "_normalized", material->flags & RT_BRDF_NORMALIZED);
                layout_flag(json, "_kdfresnel", material->flags & RT_BRDF_DIFFUSE_FRESNEL);
                layout_float(json, "Exponent", material->exponent);
                layout_close(json);
            }
        }
        layout_close(json);
    }
    layout_close(json);
}

static void export_maps(struct layout *json, const struct rt_material *material)
{
    layout_open(json, "Maps", LAYOUT_RECORD);
    for (const struct texture_use *use = TEXTURE_USES; use->word; use++) {
        uint32_t mode = use->slot == RT_SLOT_DIFFUSE  ? material->diffuse_mode
                        : use->slot == RT_SLOT_NORMAL ? material->normal_mode
                                                      : 0;
        if (material->textures[use->slot] != RT_NONE && mode == use->mode) {
            export_id(json, use->word, material->textures[use->slot]);
        }
    }
    layout_close(json);
}

static void export_layers(struct layout *json, const struct rt_material *material)
{
    for (const struct flag_key *key = LAYER_FLAGS; key->name; key++) {
        layout_flag(json, key->name, material->flags & key->bit);
    }
    for (const struct layer_key *key = LAYER_KEYS; key->name; key++) {
        const struct rt_field *field = rt_record_field(&RT_MATERIAL_RECORD, key->tag);
        if (!rt_field_is_default(field, material)) {
            layout_floats(json, key->name, (const float *)((const char *)material + field->offset), field->word_count);
        }
    }
    layout_angle_unless_zero(json, "AnisotropyRotation", material->layers.anisotropy_rotation);
}

static void export_alpha(struct layout *json, const struct rt_material *material)
{
    if (material->alpha_mode != RT_ALPHA_OPAQUE || material->alpha < 1 ||
        material->textures[RT_SLOT_ALPHA] != RT_NONE) {
        layout_text(json, "_alphaMode", ALPHA_MODES[material->alpha_mode]);
    }
    layout_float_unless(json, "Alpha", material->alpha, 1);
    layout_float_unless(json, "AlphaCutoff", material->alpha_cutoff, rt_material_black().alpha_cutoff);
}

static void export_material(struct layout *json, const struct rt_scene *scene, uint32_t index)
{
    const struct rt_material *material = &scene->materials[index];
    bool is_layered = material->kind == RT_MATERIAL_LAYERED;
    struct rt_material usual = is_layered ? rt_material_layered() : rt_material_black();
    static const char *const kinds[] = {[RT_MATERIAL_MIRROR] = "mirror",
                                        [RT_MATERIAL_CONDUCTOR] = "conductor",
                                        [RT_MATERIAL_DIELECTRIC] = "dielectric",
                                        [RT_MATERIAL_WEIGHTED] = "weighted",
                                        [RT_MATERIAL_LAYERED] = "layered"};
    static const char *const fresnels[] = {"exact", "schlick"};
    export_id(json, "_id", index);
    export_name(json, scene, material->name);
    layout_choice(json, "_type", material->kind, kinds);
    layout_choice(json, "_fresnel", (material->flags & RT_FRESNEL_SCHLICK) != 0, fresnels);
    if (has_brdf(material)) {
        export_id(json, "_BRDF", index);
    } else {
        layout_float_unless(json, "PhongExponent", material->exponent, 1);
    }
    layout_vector_unless_zero(json, "AmbientReflectance", material->ambient);
    layout_vector(json, "DiffuseReflectance", material->diffuse);
    layout_vector_unless_zero(json, "SpecularReflectance", material->specular);
    layout_vector_unless_zero(json, "MirrorReflectance", material->mirror);
    layout_vector_unless_zero(json, "Transmittance", material->transmission);
    layout_vector_unless_zero(json, "AbsorptionCoefficient", material->absorption);
    layout_vector_unless_zero(json, "Emission", material->emission);
    layout_float_unless(json, "Roughness", material->roughness, usual.roughness);
    layout_float_unless(json, "Metallic", material->metallic, 0);
    layout_float_unless(json, "RefractionIndex", material->refraction_index, usual.refraction_index);
    layout_float_unless(json, "AbsorptionIndex", material->absorption_index, 0);
    if (is_layered) {
        export_layers(json, material);
    }
    export_alpha(json, material);
    export_maps(json, material);
}

void export_materials(struct layout *json, const struct rt_scene *scene)
{
    export_brdfs(json, scene);
    layout_open(json, "Materials", LAYOUT_BLOCK);
    layout_open(json, "Material", LAYOUT_LIST);
    for (uint32_t index = 0; index < scene->material_count; index++) {
        layout_open(json, NULL, LAYOUT_RECORD);
        export_material(json, scene, index);
        layout_close(json);
    }
    layout_close(json);
    layout_close(json);
}
