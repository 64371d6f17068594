/* The fields of the records of animation, and those that tracks can drive. */
#include "common/scene/field_macros.h"

#include <assert.h>

#define TARGET(first)                                                                                                  \
    CHOICE(first, target.kind, "kind of target", RT_DRIVES_KIND_COUNT - 1),                                            \
        WORDS((first) + 1, target.index, "target", 0), WORDS((first) + 2, target.tag, "field", 0)

#define RECORD struct rt_node
static const struct rt_field NODE_FIELDS[] = {
    NODE(1, parent_index, "parent"),
    NAME(2),
    NUMBER(3, nudge, "nudge", 0),
    TRANSFORM(4, matrix, "matrix"),
    NUMBER(5, translation, "translation", 0),
    NUMBER(6, rotation, "rotation", 0),
    NUMBER(7, scale, "scale", 1),
    SHARE(8, visibility, "visibility", 1),
};
const struct rt_record_kind RT_NODE_RECORD = KIND("node", NODE_FIELDS);
#undef RECORD

#define RECORD struct rt_deformer
static const struct rt_field DEFORMER_FIELDS[] = {
    WORDS(1, first_morph, "first morph", 0),         COUNT(2, morph_count, "morphs of one mesh", 0, RT_MORPHS_MAX),
    WORDS(3, first_weight, "first morph weight", 0), WORDS(4, weight_count, "morph weights", 0),
    WORDS(5, first_joint, "first joint", 0),         WORDS(6, joint_count, "joints", 0),
    WORDS(7, first_influence, "first weight", 0),    WORDS(8, influences_per_vertex, "weights of a vertex", 0),
};
const struct rt_record_kind RT_DEFORMER_RECORD = KIND("deformer", DEFORMER_FIELDS);
#undef RECORD

#define RECORD struct rt_morph
static const struct rt_field MORPH_FIELDS[] = {
    WORDS(1, weight, "weight", 0),
    CHOICE(2, array, "array", RT_VERTEX_ARRAY_COUNT - 1),
    WORDS(3, first_delta, "first delta", 0),
    WORDS(4, delta_count, "deltas", 0),
};
const struct rt_record_kind RT_MORPH_RECORD = KIND("morph", MORPH_FIELDS);
#undef RECORD

#define RECORD struct rt_delta
static const struct rt_field DELTA_FIELDS[] = {
    WORDS(1, vertex, "vertex", 0),     NUMBER(2, change[0], "change", 0), NUMBER(3, change[1], "change", 0),
    NUMBER(4, change[2], "change", 0), NUMBER(5, change[3], "change", 0),
};
const struct rt_record_kind RT_DELTA_RECORD = KIND("morph delta", DELTA_FIELDS);
#undef RECORD

#define RECORD struct rt_joint
static const struct rt_field JOINT_FIELDS[] = {
    NODE(1, node_index, "node"),
    TRANSFORM(2, node_from_mesh, "inverse bind matrix"),
};
const struct rt_record_kind RT_JOINT_RECORD = KIND("joint", JOINT_FIELDS);
#undef RECORD

#define RECORD struct rt_influence
static const struct rt_field INFLUENCE_FIELDS[] = {WORDS(1, joint, "joint", 0), SHARE(2, weight, "weight", 0)};
const struct rt_record_kind RT_INFLUENCE_RECORD = KIND("joint's weight", INFLUENCE_FIELDS);
#undef RECORD

#define RECORD struct rt_formula
static const struct rt_field FORMULA_FIELDS[] = {
    CHOICE(1, kind, "kind", RT_FORMULA_VIEW_HEIGHT),
    TARGET(2),
    AMOUNT(5, color, "colour", 1),
    AMOUNT(6, amount, "amount", 1),
};
const struct rt_record_kind RT_FORMULA_RECORD = KIND("formula", FORMULA_FIELDS);
#undef RECORD

#define RECORD struct rt_clip
static const struct rt_field CLIP_FIELDS[] = {
    WORDS(1, first_track, "first track", 0),
    WORDS(2, track_count, "tracks", 0),
    NAME(3),
    AMOUNT(4, length_s, "length", 0),
};
const struct rt_record_kind RT_CLIP_RECORD = KIND("clip", CLIP_FIELDS);
#undef RECORD

#define RECORD struct rt_track
static const struct rt_field TRACK_FIELDS[] = {
    TARGET(1),
    CHOICE(4, interpolation, "interpolation", RT_INTERPOLATE_CUBIC),
    COUNT(5, key_count, "keys", 1, RT_ANIMATION_ROWS_MAX),
    WORDS(6, first_time, "first time", 0),
    WORDS(7, first_value, "first value", 0),
};
const struct rt_record_kind RT_TRACK_RECORD = KIND("track", TRACK_FIELDS);
#undef RECORD

struct number {
    float value;
};

#define RECORD struct number
static const struct rt_field NUMBER_FIELDS[] = {NUMBER(1, value, "value", 0)};
const struct rt_record_kind RT_NUMBER_RECORD = KIND("number", NUMBER_FIELDS);
#undef RECORD

static const struct rt_record_kind *const DRIVEN_RECORDS[RT_DRIVES_KIND_COUNT] = {
    [RT_DRIVES_NODE] = &RT_NODE_RECORD,       [RT_DRIVES_MORPH_WEIGHT] = &RT_NUMBER_RECORD,
    [RT_DRIVES_FORMULA] = &RT_FORMULA_RECORD, [RT_DRIVES_MATERIAL] = &RT_MATERIAL_RECORD,
    [RT_DRIVES_TEXTURE] = &RT_TEXTURE_RECORD, [RT_DRIVES_LIGHT] = &RT_LIGHT_RECORD,
    [RT_DRIVES_CAMERA] = &RT_CAMERA_RECORD,
};

struct rt_node rt_node_at_rest(void)
{
    struct rt_node node;
    rt_record_set_defaults(&RT_NODE_RECORD, &node);
    return node;
}

struct rt_target rt_target_at(enum rt_target_kind kind, uint32_t index, size_t offset)
{
    const struct rt_record_kind *record = DRIVEN_RECORDS[kind];
    const struct rt_field *field = record->fields;
    while (field->offset != offset) {
        field++;
        assert(field < record->fields + record->field_count);
    }
    return (struct rt_target){kind, index, field->tag};
}

const struct rt_field *rt_target_field(struct rt_target target)
{
    const struct rt_field *field = rt_record_field(DRIVEN_RECORDS[target.kind], target.tag);
    if (!field || field->type != RT_FIELD_FLOAT || field->word_count > RT_TARGET_WIDTH_MAX) {
        return NULL;
    }
    /* Of a camera, only the view: the master reads the rest without posing it. */
    bool is_in_view = field->offset - offsetof(struct rt_camera, view) < sizeof(struct rt_view);
    return target.kind != RT_DRIVES_CAMERA || is_in_view ? field : NULL;
}

uint64_t rt_track_value_count(const struct rt_track *track)
{
    uint64_t values_per_key = track->interpolation == RT_INTERPOLATE_CUBIC ? 3 : 1;
    return values_per_key * track->key_count * rt_target_field(track->target)->word_count;
}
