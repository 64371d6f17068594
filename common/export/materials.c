#include "common/base/memory.h"
#include "common/export/parts.h"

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

static void export_texture_list(struct layout *json, const struct rt_material *material)
{
    struct rt_buffer ids = {0};
    for (int slot = 0; slot < RT_SLOT_COUNT; slot++) {
        if (material->textures[slot] != RT_NONE) {
            rt_buffer_printf(&ids, ids.size ? " %u" : "%u", material->textures[slot] + 1);
        }
    }
    if (ids.size) {
        layout_text(json, "Textures", (const char *)ids.data);
    }
    rt_buffer_release(&ids);
}

static void export_material(struct layout *json, const struct rt_material *material, uint32_t index)
{
    static const char *const kinds[] = {[RT_MATERIAL_MIRROR] = "mirror",
                                        [RT_MATERIAL_CONDUCTOR] = "conductor",
                                        [RT_MATERIAL_DIELECTRIC] = "dielectric",
                                        [RT_MATERIAL_WEIGHTED] = "weighted",
                                        [RT_MATERIAL_LAYERED] = "ggx"};
    static const char *const fresnels[] = {"exact", "schlick"};
    export_id(json, "_id", index);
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
    layout_float_unless(json, "Roughness", material->roughness, 0);
    layout_float_unless(json, "Metallic", material->metallic, 0);
    layout_float_unless(json, "RefractionIndex", material->refraction_index, 1);
    layout_float_unless(json, "AbsorptionIndex", material->absorption_index, 0);
    export_texture_list(json, material);
}

void export_materials(struct layout *json, const struct rt_scene *scene)
{
    export_brdfs(json, scene);
    layout_open(json, "Materials", LAYOUT_BLOCK);
    layout_open(json, "Material", LAYOUT_LIST);
    for (uint32_t index = 0; index < scene->material_count; index++) {
        layout_open(json, NULL, LAYOUT_RECORD);
        export_material(json, &scene->materials[index], index);
        layout_close(json);
    }
    layout_close(json);
    layout_close(json);
}
