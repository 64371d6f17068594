#include "common/scene/field_macros.h"

#define RECORD struct rt_settings
static const struct rt_field SETTINGS_FIELDS[] = {
    CHOICE(1, flags, "set of flags", 2 * RT_OFFSET_BY_GEOMETRY - 1),
    AMOUNT(2, ray_epsilon, "ray epsilon", 0),
    NUMBER(3, background, "background colour", 0),
    NUMBER(4, ambient, "ambient colour", 0),
    INDEX(5, background_texture, "background texture", RT_TABLE_TEXTURES, RT_NONE),
};
const struct rt_record_kind RT_SETTINGS_RECORD = KIND("settings", SETTINGS_FIELDS);
#undef RECORD

#define RECORD struct rt_object
static const struct rt_field OBJECT_FIELDS[] = {
    CHOICE(1, shape, "shape", RT_SHAPE_CYLINDER),
    CHOICE(2, flags, "set of flags", RT_OBJECT_FLAGS_ALL),
    INDEX(3, material_index, "material", RT_TABLE_MATERIALS, 0),
    WORDS(4, mesh_index, "mesh", 0),
    TRANSFORM(5, world_from_object, "transformation"),
    NUMBER(6, motion, "motion", 0),
    NUMBER(7, center, "centre", 0),
    NUMBER(8, axis, "axis or normal", 0),
    AMOUNT(9, radius, "radius", 0),
    AMOUNT(10, height, "height", 0),
    NAME(11),
    NODE(12, node_index, "node"),
    INDEX(13, deformer_index, "deformer", RT_TABLE_DEFORMERS, 0),
};
const struct rt_record_kind RT_OBJECT_RECORD = KIND("object", OBJECT_FIELDS);
#undef RECORD

#define RECORD struct rt_material
static const struct rt_field MATERIAL_FIELDS[] = {
    CHOICE(1, kind, "kind", RT_MATERIAL_LAYERED),
    CHOICE(2, brdf, "BRDF", RT_BRDF_TORRANCE_SPARROW),
    CHOICE(3, flags, "set of flags", RT_MATERIAL_FLAGS_ALL),
    NUMBER(4, ambient, "ambient colour", 0),
    NUMBER(5, diffuse, "diffuse colour", 0),
    NUMBER(6, specular, "specular colour", 0),
    NUMBER(7, mirror, "mirror colour", 0),
    NUMBER(8, transmission, "transmission colour", 0),
    NUMBER(9, absorption, "absorption", 0),
    NUMBER(10, emission, "emission", 0),
    NUMBER(11, exponent, "exponent", 1),
    NUMBER(12, refraction_index, "refraction index", 1),
    NUMBER(13, absorption_index, "absorption index", 0),
    NUMBER(14, roughness, "roughness", 0),
    NUMBER(15, metallic, "metallic share", 0),
    CHOICE(16, diffuse_mode, "diffuse mode", RT_DIFFUSE_MULTIPLY),
    CHOICE(17, normal_mode, "normal mode", RT_NORMAL_HEIGHT),
    NAME(18),
    CHOICE(19, alpha_mode, "alpha mode", RT_ALPHA_BLEND),
    SHARE(20, alpha, "alpha", 1),
    AMOUNT(21, alpha_cutoff, "alpha cutoff", 0.5),
    SHARE(22, layers.specular_weight, "specular weight", 1),
    AMOUNT(23, layers.specular_tint, "specular tint", 1),
    SHARE(24, layers.transmission, "transmission", 0),
    AMOUNT(25, layers.dispersion, "dispersion", 0),
    SHARE(26, layers.coat, "coat", 0),
    SHARE(27, layers.coat_roughness, "coat's roughness", 0),
    SHARE(28, layers.sheen, "sheen", 0),
    SHARE(29, layers.sheen_roughness, "sheen's roughness", 0),
    SHARE(30, layers.anisotropy, "anisotropy", 0),
    NUMBER(31, layers.anisotropy_rotation, "anisotropy's rotation", 0),
    SHARE(32, layers.iridescence, "iridescence", 0),
    RANGE(33, layers.film_index, "film's index", 1.3, 1, FLT_MAX),
    AMOUNT(34, layers.film_min_nm, "film's least thickness", 100),
    AMOUNT(35, layers.film_max_nm, "film's thickness", 400),
    SHARE(36, layers.translucency, "translucency", 0),
    SHARE(37, layers.translucency_tint, "translucency's tint", 1),
    SLOT(100, RT_SLOT_DIFFUSE, "diffuse"),
    SLOT(101, RT_SLOT_SPECULAR, "specular"),
    SLOT(102, RT_SLOT_UNLIT, "unlit"),
    SLOT(103, RT_SLOT_NORMAL, "normal"),
    SLOT(104, RT_SLOT_EMISSION, "emission"),
    SLOT(105, RT_SLOT_ROUGHNESS, "roughness"),
    SLOT(106, RT_SLOT_METALLIC, "metallic"),
    SLOT(107, RT_SLOT_ALPHA, "alpha"),
    SLOT(108, RT_SLOT_SPECULAR_WEIGHT, "specular weight"),
    SLOT(109, RT_SLOT_SPECULAR_TINT, "specular tint"),
    SLOT(110, RT_SLOT_TRANSMISSION, "transmission"),
    SLOT(111, RT_SLOT_COAT, "coat"),
    SLOT(112, RT_SLOT_COAT_ROUGHNESS, "coat roughness"),
    SLOT(113, RT_SLOT_COAT_NORMAL, "coat normal"),
    SLOT(114, RT_SLOT_SHEEN, "sheen"),
    SLOT(115, RT_SLOT_SHEEN_ROUGHNESS, "sheen roughness"),
    SLOT(116, RT_SLOT_ANISOTROPY, "anisotropy"),
    SLOT(117, RT_SLOT_IRIDESCENCE, "iridescence"),
    SLOT(118, RT_SLOT_FILM_THICKNESS, "film thickness"),
    SLOT(119, RT_SLOT_TRANSLUCENCY, "translucency"),
    SLOT(120, RT_SLOT_TRANSLUCENCY_TINT, "translucency tint"),
};
const struct rt_record_kind RT_MATERIAL_RECORD = KIND("material", MATERIAL_FIELDS);
#undef RECORD

#define RECORD struct rt_texture
static const struct rt_field TEXTURE_FIELDS[] = {
    CHOICE(1, kind, "kind", RT_TEXTURE_CHECKERBOARD),
    WORDS(2, image_index, "image", 0),
    CHOICE(3, filter, "filter", RT_FILTER_MIPMAP),
    CHOICE(4, wrap, "wrap", RT_WRAP_MIRROR),
    NUMBER(5, normalizer, "normalizer", 0),
    CHOICE(6, curve, "curve", RT_CURVE_SRGB),
    NUMBER(7, strength, "strength", 0),
    NUMBER(8, scale, "scale", 0),
    COUNT(9, octave_count, "octaves", 0, RT_OCTAVES_MAX),
    WORDS(10, noise_is_absolute, "noise conversion", 0),
    NUMBER(11, checker_offset, "offset", 0),
    NUMBER(12, black, "black colour", 0),
    NUMBER(13, white, "white colour", 0),
    CHOICE(14, wrap_v, "wrap along v", RT_WRAP_MIRROR),
    CHOICE(15, part, "part", RT_PART_LUMINANCE),
    CHOICE(16, uv_set, "set of coordinates", RT_UV_SETS_MAX - 1),
    CHOICE(17, is_transformed, "transform switch", 1),
    NUMBER(18, uv_scale, "coordinates' scale", 0),
    NUMBER(19, uv_rotation, "coordinates' rotation", 0),
    NUMBER(20, uv_offset, "coordinates' offset", 0),
    CHOICE(21, udim_tile, "UDIM tile", 9999),
    INDEX(22, next_tile, "next tile", RT_TABLE_TEXTURES, 0),
};
const struct rt_record_kind RT_TEXTURE_RECORD = KIND("texture", TEXTURE_FIELDS);
#undef RECORD

#define RECORD struct rt_light
static const struct rt_field LIGHT_FIELDS[] = {
    CHOICE(1, kind, "kind", RT_LIGHT_KIND_COUNT - 1),
    NUMBER(2, color, "colour", 0),
    NUMBER(3, position, "position", 0),
    NUMBER(4, motion, "motion", 0),
    NUMBER(5, direction, "direction", 0),
    AMOUNT(6, side, "size", 0),
    NUMBER(7, cos_inner, "inner angle", 0),
    NUMBER(8, cos_outer, "outer angle", 0),
    WORDS(9, falloff_power, "fall-off power", 1),
    WORDS(10, image_index, "image", RT_NONE),
    CHOICE(11, mapping, "mapping", RT_MAPPING_PROBE),
    CHOICE(12, flags, "set of flags", 2 * RT_LIGHT_NO_SHADOW - 1),
    AMOUNT(13, height, "height", 0),
    AMOUNT(14, radius, "radius", 0),
    RANGE(15, angle, "angle", 0, 0, 3.1416),
    AMOUNT(16, range, "range", 0),
    NUMBER(17, across, "x axis", 0),
    NUMBER(18, zenith, "zenith", 0),
    NODE(19, node_index, "node"),
    RANGE(20, spread, "spread", 0, 0, 3.1416),
};
const struct rt_record_kind RT_LIGHT_RECORD = KIND("light", LIGHT_FIELDS);
#undef RECORD

struct word {
    uint32_t bits;
};

#define RECORD struct word
static const struct rt_field WORD_FIELDS[] = {WORDS(1, bits, "bits", 0)};
static const struct rt_record_kind WORD_RECORD = KIND("word", WORD_FIELDS);
#undef RECORD

#define RECORD struct rt_camera
static const struct rt_field CAMERA_FIELDS[] = {
    NUMBER(1, view.position, "position", 0),
    NUMBER(2, view.motion, "motion", 0),
    NUMBER(3, view.right, "right", 0),
    NUMBER(4, view.up, "up", 0),
    NUMBER(5, view.forward, "gaze", 0),
    NUMBER(6, view.x_left, "image rectangle", 0),
    NUMBER(7, view.x_right, "image rectangle", 0),
    NUMBER(8, view.y_bottom, "image rectangle", 0),
    NUMBER(9, view.y_top, "image rectangle", 0),
    AMOUNT(10, view.lens_side, "aperture", 0),
    AMOUNT(11, view.focus_distance, "focus distance", 0),
    WORDS(12, view.focus_along_ray, "focus surface", 0),
    NUMBER(13, up_hint, "up vector", 0),
    COUNT(14, width, "pixels a side", 1, RT_IMAGE_SIDE_MAX),
    COUNT(15, height, "pixels a side", 1, RT_IMAGE_SIDE_MAX),
    WORDS(16, region, "region", 0),
    COUNT(17, sampling.count, "samples", 1, RT_SAMPLES_MAX),
    WORDS(18, sampling.seed, "seed", 0),
    CHOICE(19, sampling.pattern, "sample pattern", RT_PATTERN_RANDOM),
    WORDS(20, sampling.grid_side, "grid side", 0),
    CHOICE(21, sampling.shutter, "shutter", RT_SHUTTER_ROLLING),
    AMOUNT(22, sampling.value_max, "sample cap", 0),
    AMOUNT(23, sampling.noise_target, "noise target", 0),
    CHOICE(24, transport.integrator, "integrator", RT_INTEGRATOR_PATH),
    COUNT(25, transport.depth_max, "bounces", 0, RT_DEPTH_MAX),
    CHOICE(26, transport.path_options, "set of path options", 2 * RT_PATH_LIMITS - 1),
    COUNT(27, transport.roulette_depth, "bounces", 0, RT_DEPTH_MAX),
    COUNT(28, transport.splitting, "split rays", 1, RT_SPLITTING_MAX),
    WORDS(29, number, "frame number", RT_NONE),
    CHOICE(30, view.is_orthographic, "projection", 1),
    AMOUNT(31, view.clip_near, "near clipping distance", 0),
    AMOUNT(32, view.clip_far, "far clipping distance", 0),
    CHOICE(33, view.lens_is_round, "aperture's shape", 1),
    WORDS(34, node_index, "node", 0),
    WORDS(35, playing, "choice of clips", 0),
    NUMBER(36, time_s, "time", 0),
    AMOUNT(37, shutter_s, "shutter time", 0),
    CHOICE(38, sampling.filter, "pixel filter", RT_PIXEL_BLACKMAN_HARRIS),
    RANGE(39, sampling.filter_width, "filter width", 0, 0, 100),
    COUNT(60, transport.diffuse_max, "diffuse bounces", 0, RT_DEPTH_MAX),
    COUNT(61, transport.glossy_max, "glossy bounces", 0, RT_DEPTH_MAX),
    COUNT(62, transport.transmission_max, "transmission bounces", 0, RT_DEPTH_MAX),
    AMOUNT(63, transport.direct_clamp, "direct light's cap", 0),
    AMOUNT(64, transport.indirect_clamp, "indirect light's cap", 0),
    AMOUNT(65, transport.glossy_blur, "glossy blur", 0),
    RANGE(66, frame_rate, "frame rate", 0, 0, RT_FRAME_RATE_MAX),
    CHOICE(67, range.first, "first frame", RT_FRAME_NUMBER_MAX),
    COUNT(68, range.count, "frames", 0, RT_FRAME_NUMBER_MAX),
    CHOICE(69, range.number_at_zero, "frame at time 0", RT_FRAME_NUMBER_MAX),
    NUMBER(80, orbit_degrees, "turn while the shutter is open", 0),
    NUMBER(81, orbit_pivot, "pivot", 0),
    CHOICE(82, is_draft, "draft", 1),
};
const struct rt_record_kind RT_CAMERA_RECORD = KIND("camera", CAMERA_FIELDS);
#undef RECORD

#define RECORD struct rt_output
static const struct rt_field OUTPUT_FIELDS[] = {
    CHOICE(1, format, "file format", RT_FORMAT_PFM),
    CHOICE(2, channel, "channel", RT_CHANNEL_ID),
    WORDS(3, transparent, "transparency", 0),
    CHOICE(25, multilayer, "choice of layers", 1),
    CHOICE(4, tonemap.kind, "tone operator", RT_TONE_LUT),
    NUMBER(5, tonemap.exposure, "exposure", 0),
    AMOUNT(6, tonemap.key, "key value", 0),
    RANGE(7, tonemap.burn_percent, "burn percentage", 0, 0, 100),
    AMOUNT(8, tonemap.saturation, "saturation", 0),
    AMOUNT(9, tonemap.gamma, "gamma", 0),
    AMOUNT(10, tonemap.fixed_log_average, "log average", 0),
    AMOUNT(11, tonemap.fixed_white, "white", 0),
    WORDS(12, fingerprint, "fingerprint", 0),
    CHOICE(13, bit_depth, "bit depth", 16),
    CHOICE(14, tonemap.view_lut, "LUT", RT_LUT_NUMBERS_MAX),
    CHOICE(15, tonemap.look_lut, "LUT", RT_LUT_NUMBERS_MAX),
    NUMBER(16, tonemap.shown_exposure, "exposure", 0),
    CHOICE(20, denoised, "denoising", 1),
};
const struct rt_record_kind RT_OUTPUT_RECORD = KIND("output", OUTPUT_FIELDS);
#undef RECORD

#define TABLE(tag, name, record, count_max, array, stem)                                                               \
    {                                                                                                                  \
        tag, count_max, name, &(record), offsetof(struct rt_scene, array), offsetof(struct rt_scene, stem##_count),    \
            offsetof(struct rt_scene, stem##_capacity)                                                                 \
    }

/* Tags 1 to 9 are the bundle's own. */
const struct rt_table_kind RT_TABLES[RT_TABLE_COUNT] = {
    [RT_TABLE_OBJECTS] = TABLE(10, "objects", RT_OBJECT_RECORD, RT_OBJECTS_MAX, objects, object),
    [RT_TABLE_MATERIALS] = TABLE(11, "materials", RT_MATERIAL_RECORD, RT_MATERIALS_MAX, materials, material),
    [RT_TABLE_TEXTURES] = TABLE(12, "textures", RT_TEXTURE_RECORD, RT_TEXTURES_MAX, textures, texture),
    [RT_TABLE_LIGHTS] = TABLE(13, "lights", RT_LIGHT_RECORD, RT_LIGHTS_MAX, lights, light),
    [RT_TABLE_NAMES] = TABLE(14, "words of names", WORD_RECORD, RT_NAME_WORDS_MAX, name_words, name_word),
    [RT_TABLE_LUTS] = TABLE(30, "numbers of LUTs", RT_NUMBER_RECORD, RT_LUT_NUMBERS_MAX, lut_numbers, lut_number),
    [RT_TABLE_NODES] = TABLE(15, "nodes", RT_NODE_RECORD, RT_NODES_MAX, animation.nodes, animation.node),
    [RT_TABLE_DEFORMERS] =
        TABLE(16, "deformers", RT_DEFORMER_RECORD, RT_OBJECTS_MAX, animation.deformers, animation.deformer),
    [RT_TABLE_MORPHS] = TABLE(17, "morphs", RT_MORPH_RECORD, RT_TRACKS_MAX, animation.morphs, animation.morph),
    [RT_TABLE_DELTAS] =
        TABLE(18, "morph deltas", RT_DELTA_RECORD, RT_ANIMATION_ROWS_MAX, animation.deltas, animation.delta),
    [RT_TABLE_WEIGHTS] =
        TABLE(19, "morph weights", RT_NUMBER_RECORD, RT_TRACKS_MAX, animation.weights, animation.weight),
    [RT_TABLE_JOINTS] = TABLE(20, "joints", RT_JOINT_RECORD, RT_NODES_MAX, animation.joints, animation.joint),
    [RT_TABLE_INFLUENCES] = TABLE(21, "joints' weights", RT_INFLUENCE_RECORD, RT_ANIMATION_ROWS_MAX,
                                  animation.influences, animation.influence),
    [RT_TABLE_FORMULAS] =
        TABLE(22, "formulas", RT_FORMULA_RECORD, RT_TRACKS_MAX, animation.formulas, animation.formula),
    [RT_TABLE_CLIPS] = TABLE(23, "clips", RT_CLIP_RECORD, RT_CLIPS_MAX, animation.clips, animation.clip),
    [RT_TABLE_TRACKS] = TABLE(24, "tracks", RT_TRACK_RECORD, RT_TRACKS_MAX, animation.tracks, animation.track),
    [RT_TABLE_NUMBERS] =
        TABLE(25, "numbers of keys", RT_NUMBER_RECORD, RT_ANIMATION_ROWS_MAX, animation.numbers, animation.number),
};
