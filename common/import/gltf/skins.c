/* Skins, and the weights that tie vertices to their joints. */
#include "common/base/memory.h"
#include "common/import/gltf/primitive.h"

#include <stdio.h>
#include <stdlib.h>

enum { SET_WIDTH = 4 };

/* JOINTS_n and WEIGHTS_n */
struct weight_set {
    struct gltf_accessor joints, weights;
};

struct weight_sets {
    struct weight_set *items;
    size_t count, capacity;
};

static bool open_next_set(struct gltf_primitive *primitive, struct weight_sets *sets)
{
    char joints[32], weights[32];
    snprintf(joints, sizeof joints, "JOINTS_%zu", sets->count);
    snprintf(weights, sizeof weights, "WEIGHTS_%zu", sets->count);
    struct weight_set set;
    if (!gltf_attribute_open(primitive, joints, SET_WIDTH, SET_WIDTH, &set.joints) ||
        !gltf_need(primitive->gltf, primitive->attributes, weights) ||
        !gltf_attribute_open(primitive, weights, SET_WIDTH, SET_WIDTH, &set.weights)) {
        return false;
    }
    set.joints.is_normalized = false;
    sets->items = rt_grow(sets->items, &sets->capacity, sets->count + 1, sizeof set);
    sets->items[sets->count++] = set;
    return true;
}

/* Those with a weight, scaled to add up to 1. A vertex that has none follows its first joint. Returns their count. */
static uint32_t gather(const struct weight_sets *sets, uint32_t vertex, struct rt_influence *out)
{
    uint32_t count = 0;
    double sum = 0;
    for (size_t at = 0; at < sets->count * SET_WIDTH; at++) {
        const struct weight_set *set = &sets->items[at / SET_WIDTH];
        float weight = gltf_float_at(&set->weights, vertex, at % SET_WIDTH);
        bool counts = weight > 0 && isfinite(weight);
        if (counts || !at) {
            float joint = gltf_float_at(&set->joints, vertex, at % SET_WIDTH);
            out[count] = (struct rt_influence){joint >= 0 && joint < RT_NODES_MAX ? (uint32_t)joint : RT_NODES_MAX,
                                               counts ? weight : 1};
            count += counts;
            sum += counts ? weight : 0;
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        out[index].weight = (float)(out[index].weight / sum);
    }
    return RT_MAX(count, 1);
}

static void add_influences(struct gltf_primitive *primitive, const struct weight_sets *sets, struct rt_scene *scene,
                           struct gltf_shape *shape)
{
    struct gltf_picks picks = primitive->picks;
    struct rt_influence *own = rt_alloc(sets->count * SET_WIDTH, sizeof *own);
    uint32_t most = 0;
    for (uint32_t pick = 0; pick < picks.count; pick++) {
        uint32_t count = gather(sets, gltf_pick(picks, pick), own);
        most = RT_MAX(most, count);
    }
    if (gltf_spend_rows(primitive->gltf, primitive->json, scene, RT_TABLE_INFLUENCES, (uint64_t)picks.count * most)) {
        shape->first_influence = scene->animation.influence_count;
        shape->influences_per_vertex = most;
        struct rt_influence *out = rt_table_extend(scene, RT_TABLE_INFLUENCES, (size_t)picks.count * most);
        for (uint32_t pick = 0; pick < picks.count; pick++) {
            uint32_t count = gather(sets, gltf_pick(picks, pick), own);
            for (uint32_t index = 0; index < most; index++, out++) {
                *out = index < count ? own[index] : (struct rt_influence){0, 0};
                shape->joints_needed = RT_MAX(shape->joints_needed, out->joint + 1);
            }
        }
    }
    free(own);
}

void gltf_read_influences(struct gltf_primitive *primitive, struct rt_scene *scene, struct gltf_shape *shape)
{
    struct weight_sets sets = {0};
    while (open_next_set(primitive, &sets)) {
        gltf_spend(primitive->gltf, primitive->json, (uint64_t)primitive->picks.count * SET_WIDTH);
    }
    if (sets.count && !primitive->gltf->has_failed) {
        add_influences(primitive, &sets, scene, shape);
    }
    free(sets.items);
}

static struct rt_transform matrix_at(const struct gltf_accessor *matrices, uint32_t index)
{
    struct rt_transform matrix;
    for (int entry = 0; entry < 12; entry++) {
        matrix.m[entry % 3][entry / 3] = gltf_float_at(matrices, index, entry / 3 * 4 + entry % 3);
    }
    return matrix;
}

static struct gltf_skin read_skin(struct gltf_reader *reader, const cJSON *json)
{
    struct gltf *gltf = reader->gltf;
    const cJSON *links = gltf_array(gltf, json, "joints"), *binds = gltf_get(json, "inverseBindMatrices"), *link = NULL;
    struct gltf_skin skin = {reader->scene->animation.joint_count, (uint32_t)cJSON_GetArraySize(links)};
    struct gltf_accessor matrices = {0};
    if (!skin.joint_count) {
        gltf_fail(gltf, json, "has no joints");
    } else if (binds && gltf_accessor_open(gltf, binds, 16, 16, &matrices) && matrices.count < skin.joint_count) {
        gltf_fail(gltf, binds, "has %u matrices for %u joints", matrices.count, skin.joint_count);
    }
    if (!gltf_spend_rows(gltf, json, reader->scene, RT_TABLE_JOINTS, skin.joint_count)) {
        return (struct gltf_skin){0};
    }
    uint32_t index = 0;
    cJSON_ArrayForEach(link, links) {
        struct rt_joint joint = {gltf_index(gltf, link, &gltf->nodes),
                                 binds ? matrix_at(&matrices, index++) : RT_IDENTITY};
        rt_table_append(reader->scene, RT_TABLE_JOINTS, &joint, 1);
    }
    return skin;
}

struct gltf_skin gltf_skin_of(struct gltf_reader *reader, const cJSON *link)
{
    uint32_t index = gltf_index(reader->gltf, link, &reader->gltf->skins);
    if (index == RT_NONE) {
        return (struct gltf_skin){0};
    }
    if (!reader->skins[index].joint_count) {
        reader->skins[index] = read_skin(reader, reader->gltf->skins.items[index]);
    }
    return reader->skins[index];
}

void gltf_tie_joints(struct gltf_reader *reader)
{
    for (uint32_t index = 0; index < reader->scene->animation.joint_count; index++) {
        uint32_t *node = &reader->scene->animation.joints[index].node_index;
        if (!reader->node_indices[*node]) {
            gltf_fail(reader->gltf, reader->gltf->nodes.items[*node], "is a joint that lies under its own descendant");
        }
        *node = reader->node_indices[*node];
    }
}
