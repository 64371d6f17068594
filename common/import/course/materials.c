#include "common/import/course/course.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

#include <stdlib.h>

struct brdf {
    uint32_t kind, flags;
    float exponent;
};

struct brdfs {
    struct ids ids;
    struct brdf *items;
    size_t count, capacity;
};

static void read_brdfs(struct reading *reading, const struct element *table, struct brdfs *brdfs)
{
    static const char *const NAMES[] = {
        [RT_BRDF_BLINN_PHONG] = "OriginalBlinnPhong",          [RT_BRDF_PHONG] = "OriginalPhong",
        [RT_BRDF_MODIFIED_BLINN_PHONG] = "ModifiedBlinnPhong", [RT_BRDF_MODIFIED_PHONG] = "ModifiedPhong",
        [RT_BRDF_TORRANCE_SPARROW] = "TorranceSparrow",
    };
    for (uint32_t kind = 0; kind < RT_COUNT_OF(NAMES); kind++) {
        FOR_EACH_CHILD(element, table, NAMES[kind]) {
            struct brdf brdf = {kind, 0, read_amount(reading, need(reading, element, "Exponent"), 1)};
            if (read_flag(reading, element_find(element, "_normalized"), false) &&
                (kind == RT_BRDF_MODIFIED_BLINN_PHONG || kind == RT_BRDF_MODIFIED_PHONG)) {
                brdf.flags |= RT_BRDF_NORMALIZED;
            }
            if (read_flag(reading, element_find(element, "_kdfresnel"), false) && kind == RT_BRDF_TORRANCE_SPARROW) {
                brdf.flags |= RT_BRDF_DIFFUSE_FRESNEL;
            }
            brdfs->items = rt_grow(brdfs->items, &brdfs->capacity, brdfs->count + 1, sizeof brdf);
            brdfs->items[brdfs->count] = brdf;
            ids_add(&brdfs->ids, element, (uint32_t)brdfs->count++);
        }
    }
}

/* Whether this is an XML file from before materials had types. */
static bool is_old_dialect(const struct course *course, const struct element *table)
{
    const struct reading *reading = &course->reading;
    bool is_old =
        course->is_xml && element_find(course->root, "MaxRecursionDepth") && !element_find(course->root, "Textures");
    FOR_EACH_CHILD(camera, element_find(course->root, "Cameras"), "Camera") {
        is_old = is_old && !element_find(camera, "Renderer");
    }
    FOR_EACH_CHILD(material, is_old ? table : NULL, "Material") {
        is_old = is_old && !element_find(material, "_type");
    }
    return is_old;
}

static float absorption_of(float transparency)
{
    return (float)-rt_ln(RT_MAX(transparency, 1e-30F));
}

static void give_old_type(struct rt_material *material, struct rt_vec3 transparency)
{
    if (!rt_is_zero(transparency)) {
        material->kind = RT_MATERIAL_DIELECTRIC;
        material->absorption =
            rt_vec3(absorption_of(transparency.x), absorption_of(transparency.y), absorption_of(transparency.z));
    } else if (!rt_is_zero(material->mirror)) {
        material->kind = RT_MATERIAL_MIRROR;
    }
}

static struct rt_vec3 read_reflectance(struct reading *reading, const struct element *element, bool has_gamma)
{
    struct rt_vec3 color = read_vector(reading, element);
    return has_gamma ? rt_vec3((float)rt_pow(color.x, 2.2), (float)rt_pow(color.y, 2.2), (float)rt_pow(color.z, 2.2))
                     : color;
}

static struct rt_material read_material(struct course *course, const struct element *element)
{
    enum { KIND_GGX = RT_MATERIAL_LAYERED + 1 };
    struct reading *reading = &course->reading;
    static const char *const KINDS[] = {
        [RT_MATERIAL_PLAIN] = "plain",
        [RT_MATERIAL_MIRROR] = "mirror",
        [RT_MATERIAL_CONDUCTOR] = "conductor",
        [RT_MATERIAL_DIELECTRIC] = "dielectric",
        [RT_MATERIAL_WEIGHTED] = "weighted",
        [RT_MATERIAL_LAYERED] = "layered",
        [KIND_GGX] = "ggx",
        NULL,
    };
    static const char *const FRESNELS[] = {"exact", "schlick", NULL};
    struct rt_material material = rt_material_black();
    material.kind = read_choice(reading, element_find(element, "_type"), KINDS);
    material.flags = read_choice(reading, element_find(element, "_fresnel"), FRESNELS) ? RT_FRESNEL_SCHLICK : 0;
    bool has_gamma = read_flag(reading, element_find(element, "_degamma"), false);
    material.ambient = read_reflectance(reading, element_find(element, "AmbientReflectance"), has_gamma);
    material.diffuse = read_reflectance(reading, element_find(element, "DiffuseReflectance"), has_gamma);
    material.specular = read_reflectance(reading, element_find(element, "SpecularReflectance"), has_gamma);
    material.mirror = read_vector(reading, element_find(element, "MirrorReflectance"));
    material.transmission = read_vector(reading, element_find(element, "Transmittance"));
    material.absorption = read_vector(reading, element_find(element, "AbsorptionCoefficient"));
    material.emission = read_vector(reading, element_find(element, "Emission"));
    material.exponent = read_amount(reading, element_find(element, "PhongExponent"), 1);
    material.absorption_index = read_amount(reading, element_find(element, "AbsorptionIndex"), 0);
    material.roughness = read_amount(reading, element_find(element, "Roughness"), 0);
    material.metallic = read_within(reading, element_find(element, "Metallic"), 0, 0, 1);
    material.refraction_index = read_amount(reading, element_find(element, "RefractionIndex"), 1);
    material.name = name_of(course, element);
    material.alpha = read_within(reading, element_find(element, "Alpha"), 1, 0, 1);
    material.alpha_cutoff = read_amount(reading, element_find(element, "AlphaCutoff"), material.alpha_cutoff);
    const struct element *alpha_mode = element_find(element, "_alphaMode");
    bool has_alpha = material.alpha < 1 || element_find(element_find(element, "Maps"), "alpha");
    material.alpha_mode = !alpha_mode && has_alpha ? RT_ALPHA_BLEND : read_choice(reading, alpha_mode, ALPHA_MODES);
    if (material.kind == RT_MATERIAL_LAYERED) {
        course->has_layered = true;
        layers_read(reading, element, &material);
    } else if (material.kind == KIND_GGX) {
        material.kind = RT_MATERIAL_LAYERED;
        material.refraction_index = rt_material_layered().refraction_index;
    }
    return material;
}

void materials_read(struct course *course)
{
    struct reading *reading = &course->reading;
    const struct element *table = element_find(course->root, "Materials");
    reading_within_limit(reading, table, element_count(table, "Material"), RT_MATERIALS_MAX, "materials");
    struct brdfs brdfs = {.ids.kind = "BRDF"};
    read_brdfs(reading, element_find(course->root, "BRDFs"), &brdfs);
    bool is_old = is_old_dialect(course, table);
    course->material_ids.kind = "Material";
    FOR_EACH_CHILD(element, table, "Material") {
        struct rt_material material = read_material(course, element);
        struct rt_vec3 transparency = read_vector(reading, element_find(element, "Transparency"));
        if (is_old) {
            give_old_type(&material, transparency);
        }
        /* Files give an index of 0 to mean none, and refraction divides by it. A metal's formula takes it as it is. */
        bool refracts = material.kind == RT_MATERIAL_DIELECTRIC || material.kind == RT_MATERIAL_WEIGHTED;
        if (refracts && material.refraction_index == 0) {
            material.refraction_index = 1;
        }
        uint32_t brdf_index = read_reference(reading, element_find(element, "_BRDF"), &brdfs.ids);
        if (brdf_index < brdfs.count) {
            material.brdf = brdfs.items[brdf_index].kind;
            material.flags |= brdfs.items[brdf_index].flags;
            material.exponent = brdfs.items[brdf_index].exponent;
        }
        textures_apply(course, element_find(element, "Textures"), &material);
        textures_apply_maps(course, element_find(element, "Maps"), &material);
        ids_add(&course->material_ids, element, rt_scene_add_material(course->scene, &material));
    }
    ids_release(&brdfs.ids);
    free(brdfs.items);
}

uint32_t materials_derive(struct course *course, const struct rt_material *material)
{
    uint32_t *index = rt_map_entry(&course->derived_materials, material, sizeof *material);
    if (*index == RT_NONE) {
        *index = rt_scene_add_material(course->scene, material);
    }
    return *index;
}
