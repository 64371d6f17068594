#include "common/import/course/words.h"

#include <strings.h>

const struct texture_use TEXTURE_USES[] = {
    {"replace_kd", RT_SLOT_DIFFUSE, RT_DIFFUSE_REPLACE},
    {"blend_kd", RT_SLOT_DIFFUSE, RT_DIFFUSE_BLEND},
    {"multiply_kd", RT_SLOT_DIFFUSE, RT_DIFFUSE_MULTIPLY},
    {"replace_ks", RT_SLOT_SPECULAR, 0},
    {"replace_all", RT_SLOT_UNLIT, 0},
    {"replace_normal", RT_SLOT_NORMAL, RT_NORMAL_MAP_GREEN_DOWN},
    {"replace_normal_green_up", RT_SLOT_NORMAL, RT_NORMAL_MAP_GREEN_UP},
    {"bump_normal", RT_SLOT_NORMAL, RT_NORMAL_BUMP},
    {"height", RT_SLOT_NORMAL, RT_NORMAL_HEIGHT},
    {"multiply_emission", RT_SLOT_EMISSION, 0},
    {"roughness", RT_SLOT_ROUGHNESS, 0},
    {"metallic", RT_SLOT_METALLIC, 0},
    {"alpha", RT_SLOT_ALPHA, 0},
    {"specular_weight", RT_SLOT_SPECULAR_WEIGHT, 0},
    {"specular_tint", RT_SLOT_SPECULAR_TINT, 0},
    {"transmission", RT_SLOT_TRANSMISSION, 0},
    {"coat", RT_SLOT_COAT, 0},
    {"coat_roughness", RT_SLOT_COAT_ROUGHNESS, 0},
    {"coat_normal", RT_SLOT_COAT_NORMAL, 0},
    {"sheen", RT_SLOT_SHEEN, 0},
    {"sheen_roughness", RT_SLOT_SHEEN_ROUGHNESS, 0},
    {"anisotropy", RT_SLOT_ANISOTROPY, 0},
    {"iridescence", RT_SLOT_IRIDESCENCE, 0},
    {"film_thickness", RT_SLOT_FILM_THICKNESS, 0},
    {"translucency", RT_SLOT_TRANSLUCENCY, 0},
    {"translucency_tint", RT_SLOT_TRANSLUCENCY_TINT, 0},
    {0},
};

const struct layer_key LAYER_KEYS[] = {
    {"SpecularWeight", 22},
    {"SpecularTint", 23},
    {"Transmission", 24},
    {"Dispersion", 25},
    {"Coat", 26},
    {"CoatRoughness", 27},
    {"Sheen", 28},
    {"SheenRoughness", 29},
    {"Anisotropy", 30},
    {"Iridescence", 32},
    {"FilmIndex", 33},
    {"FilmThicknessMin", 34},
    {"FilmThickness", 35},
    {"Translucency", 36},
    {"TranslucencyTint", 37},
    {0},
};

const struct flag_key LAYER_FLAGS[] = {
    {"_solid", RT_LAYERS_SOLID},
    {"_unlit", RT_LAYERS_UNLIT},
    {"_glossiness", RT_LAYERS_GLOSSINESS},
    {"_burley", RT_LAYERS_BURLEY},
    {"_singleScatter", RT_LAYERS_SINGLE_SCATTER},
    {0},
};

const struct flag_key OBJECT_FLAGS[] = {
    {"_cullBackFaces", RT_OBJECT_CULL_BACK},
    {"_twoSided", RT_OBJECT_TWO_SIDED},
    {"_thin", RT_OBJECT_THIN},
    {"_singleSided", RT_OBJECT_SINGLE_SIDED},
    {"_hiddenFromCamera", RT_OBJECT_NO_CAMERA},
    {"_hiddenFromShadows", RT_OBJECT_NO_SHADOW},
    {"_hiddenFromDiffuse", RT_OBJECT_NO_DIFFUSE},
    {"_hiddenFromGlossy", RT_OBJECT_NO_GLOSSY},
    {"_hiddenFromTransmission", RT_OBJECT_NO_TRANSMISSION},
    {"_shadowCatcher", RT_OBJECT_SHADOW_CATCHER},
    {"_holdout", RT_OBJECT_HOLDOUT},
    {0},
};

const char *const ALPHA_MODES[] = {
    [RT_ALPHA_OPAQUE] = "opaque", [RT_ALPHA_MASK] = "mask", [RT_ALPHA_BLEND] = "blend", NULL};

const char *const TEXTURE_WRAPS[] = {[RT_WRAP_COURSE] = "course",
                                     [RT_WRAP_REPEAT] = "repeat",
                                     [RT_WRAP_CLAMP] = "clamp",
                                     [RT_WRAP_MIRROR] = "mirror",
                                     NULL};

const char *const TEXTURE_PARTS[] = {[RT_PART_OF_SLOT] = "usual",
                                     [RT_PART_RED] = "red",
                                     [RT_PART_GREEN] = "green",
                                     [RT_PART_BLUE] = "blue",
                                     [RT_PART_ALPHA] = "alpha",
                                     [RT_PART_LUMINANCE] = "luminance",
                                     NULL};

const char *const LIGHT_ELEMENTS[] = {
    [RT_LIGHT_POINT] = "PointLight",
    [RT_LIGHT_SPOT] = "SpotLight",
    [RT_LIGHT_DIRECTIONAL] = "DirectionalLight",
    [RT_LIGHT_AREA] = "AreaLight",
    [RT_LIGHT_ENVIRONMENT] = "SphericalDirectionalLight",
    [RT_LIGHT_RECTANGLE] = "RectangleLight",
    [RT_LIGHT_DISC] = "DiscLight",
    NULL,
};

const struct texture_use *texture_use_of(const char *word)
{
    const struct texture_use *use = TEXTURE_USES;
    while (use->word && strcasecmp(use->word, word) != 0) {
        use++;
    }
    return use->word ? use : NULL;
}
