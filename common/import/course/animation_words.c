#include "common/import/course/animation_words.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <strings.h>

const char *const TARGET_KEYS[] = {[RT_DRIVES_NODE] = "Node",       [RT_DRIVES_MORPH_WEIGHT] = "MorphWeights",
                                   [RT_DRIVES_FORMULA] = "Formula", [RT_DRIVES_MATERIAL] = "Material",
                                   [RT_DRIVES_TEXTURE] = "MapOf",   [RT_DRIVES_LIGHT] = "LightAt",
                                   [RT_DRIVES_CAMERA] = "CameraAt", NULL};

const char *const FORMULA_TYPES[] = {
    [RT_FORMULA_PRODUCT] = "product",      [RT_FORMULA_ABSORPTION] = "absorption",  [RT_FORMULA_COSINE] = "cosine",
    [RT_FORMULA_VIEW_ANGLE] = "viewAngle", [RT_FORMULA_VIEW_HEIGHT] = "viewHeight", NULL};

const char *const INTERPOLATIONS[] = {
    [RT_INTERPOLATE_STEP] = "step", [RT_INTERPOLATE_LINEAR] = "linear", [RT_INTERPOLATE_CUBIC] = "cubic", NULL};

const char *const MORPHED_ARRAYS[RT_VERTEX_ARRAY_COUNT + 1] = {"VertexData",    "NormalData",
                                                               "TexCoordData",  "ColorData",
                                                               "TangentData",   "TintData",
                                                               "TexCoordData1", "TexCoordData2",
                                                               "TexCoordData3", "TexCoordData4",
                                                               "TexCoordData5", "TexCoordData6",
                                                               "TexCoordData7", NULL};

#define NODE(member) RT_DRIVES_NODE, offsetof(struct rt_node, member)
#define FORMULA(member) RT_DRIVES_FORMULA, offsetof(struct rt_formula, member)
#define MATERIAL(member) RT_DRIVES_MATERIAL, offsetof(struct rt_material, member)
#define TEXTURE(member) RT_DRIVES_TEXTURE, offsetof(struct rt_texture, member)
#define LIGHT(member) RT_DRIVES_LIGHT, offsetof(struct rt_light, member)
#define VIEW(member) RT_DRIVES_CAMERA, offsetof(struct rt_camera, view.member)

/* Keys hold the scene's own numbers, so a word differs from its record's key where the unit does. */
static const struct property {
    const char *word;
    enum rt_target_kind kind;
    size_t offset;
} PROPERTIES[] = {
    {"Translation", NODE(translation)},
    {"Rotation", NODE(rotation)},
    {"Scale", NODE(scale)},
    {"Visibility", NODE(visibility)},
    {"Color", FORMULA(color)},
    {"Amount", FORMULA(amount)},
    {"DiffuseReflectance", MATERIAL(diffuse)},
    {"SpecularReflectance", MATERIAL(specular)},
    {"MirrorReflectance", MATERIAL(mirror)},
    {"Emission", MATERIAL(emission)},
    {"AbsorptionCoefficient", MATERIAL(absorption)},
    {"RefractionIndex", MATERIAL(refraction_index)},
    {"Roughness", MATERIAL(roughness)},
    {"Metallic", MATERIAL(metallic)},
    {"Alpha", MATERIAL(alpha)},
    {"AlphaCutoff", MATERIAL(alpha_cutoff)},
    {"SpecularWeight", MATERIAL(layers.specular_weight)},
    {"SpecularTint", MATERIAL(layers.specular_tint)},
    {"Transmission", MATERIAL(layers.transmission)},
    {"Dispersion", MATERIAL(layers.dispersion)},
    {"Coat", MATERIAL(layers.coat)},
    {"CoatRoughness", MATERIAL(layers.coat_roughness)},
    {"Sheen", MATERIAL(layers.sheen)},
    {"SheenRoughness", MATERIAL(layers.sheen_roughness)},
    {"Anisotropy", MATERIAL(layers.anisotropy)},
    {"AnisotropyRadians", MATERIAL(layers.anisotropy_rotation)},
    {"Iridescence", MATERIAL(layers.iridescence)},
    {"FilmIndex", MATERIAL(layers.film_index)},
    {"FilmThicknessMin", MATERIAL(layers.film_min_nm)},
    {"FilmThickness", MATERIAL(layers.film_max_nm)},
    {"Translucency", MATERIAL(layers.translucency)},
    {"TranslucencyTint", MATERIAL(layers.translucency_tint)},
    {"Strength", TEXTURE(strength)},
    {"UvScale", TEXTURE(uv_scale)},
    {"UvRadians", TEXTURE(uv_rotation)},
    {"UvOffset", TEXTURE(uv_offset)},
    {"Intensity", LIGHT(color)},
    {"Radiance", LIGHT(color)},
    {"Range", LIGHT(range)},
    {"Radius", LIGHT(radius)},
    {"Width", LIGHT(side)},
    {"Height", LIGHT(height)},
    {"AngleRadians", LIGHT(angle)},
    {"InnerCosine", LIGHT(cos_inner)},
    {"OuterCosine", LIGHT(cos_outer)},
    {"Top", VIEW(y_top)},
    {"Bottom", VIEW(y_bottom)},
    {"Left", VIEW(x_left)},
    {"Right", VIEW(x_right)},
    {"ClipNear", VIEW(clip_near)},
    {"ClipFar", VIEW(clip_far)},
    {"ApertureSize", VIEW(lens_side)},
    {"FocusDistance", VIEW(focus_distance)},
};

static uint32_t tag_of(const struct property *property)
{
    return rt_target_at(property->kind, 0, property->offset).tag;
}

const char *property_word(struct rt_target target)
{
    for (const struct property *property = PROPERTIES; property < PROPERTIES + RT_COUNT_OF(PROPERTIES); property++) {
        if (property->kind == target.kind && tag_of(property) == target.tag) {
            return property->word;
        }
    }
    return NULL;
}

uint32_t property_tag(enum rt_target_kind kind, const char *text)
{
    for (const struct property *property = PROPERTIES; property < PROPERTIES + RT_COUNT_OF(PROPERTIES); property++) {
        if (property->kind == kind && strcasecmp(property->word, text) == 0) {
            return tag_of(property);
        }
    }
    char *end;
    unsigned long tag = strtoul(text, &end, 10);
    return !*end && tag <= UINT16_MAX && rt_target_field((struct rt_target){kind, 0, (uint32_t)tag}) ? (uint32_t)tag
                                                                                                     : 0;
}

void property_list(enum rt_target_kind kind, struct rt_buffer *out)
{
    for (const struct property *property = PROPERTIES; property < PROPERTIES + RT_COUNT_OF(PROPERTIES); property++) {
        if (property->kind == kind) {
            rt_buffer_printf(out, "%s%s", out->size ? ", " : "", property->word);
        }
    }
}
