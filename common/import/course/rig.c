/* Nodes, skins and morphs, and the keys that tie objects to them. */
#include "common/import/course/course.h"

#include "common/base/memory.h"
#include "common/import/course/animation_words.h"
#include "common/import/text/number.h"

#include <stdlib.h>
#include <string.h>

static const char *const PART_NAMES[RIG_PART_COUNT] = {"Skin", "SkinWeights", "Morphs", "MorphWeights"};

bool rig_has_room(struct course *course, const struct element *at, enum rt_table table, uint64_t count)
{
    struct rt_error cause;
    return !course->reading.has_failed && (rt_table_check_room(course->scene, table, count, &cause) ||
                                           reading_fail_with(&course->reading, at, &cause));
}

uint32_t rig_node_of(struct course *course, const struct element *id)
{
    uint32_t index = read_reference(&course->reading, id, &course->rig.node_ids);
    return index == RT_NONE ? 0 : index;
}

static void read_node(struct course *course, const struct element *element)
{
    struct reading *reading = &course->reading;
    struct rt_node node = rt_node_at_rest();
    const struct element *scale = element_find(element, "Scale");
    double rotation[4] = {0};
    read_numbers(reading, element_find(element, "Rotation"), rotation, RT_COUNT_OF(rotation));
    for (size_t part = 0; part < RT_COUNT_OF(rotation); part++) {
        node.rotation[part] = (float)rotation[part];
    }
    node.name = name_of(course, element);
    node.parent_index = rig_node_of(course, element_find(element, "Parent"));
    node.nudge = read_vector(reading, element_find(element, "Nudge"));
    node.matrix = transforms_of(course, element);
    node.translation = read_vector(reading, element_find(element, "Translation"));
    node.scale = scale ? read_vector(reading, scale) : node.scale;
    node.visibility = !read_flag(reading, element_find(element, "_hidden"), false);
    if (rig_has_room(course, element, RT_TABLE_NODES, 2)) {
        ids_add(&course->rig.node_ids, element, rt_scene_add_node(course->scene, &node));
    }
}

static struct rig_span read_skin(struct course *course, const struct element *element)
{
    enum { MATRIX_WIDTH = 12 };
    struct reading *reading = &course->reading;
    const struct element *nodes = need(reading, element, "Nodes"), *binds = element_find(element, "InverseBinds");
    struct number_list matrices = read_float_list(reading, &course->rig.files, binds);
    struct rig_span span = {.first = course->scene->animation.joint_count};
    for (const char *id = nodes ? nodes->text : ""; *id && rig_has_room(course, nodes, RT_TABLE_JOINTS, 1);
         id = rt_skip_blanks(rt_word_end(id))) {
        struct rt_joint joint = {ids_find(reading, &course->rig.node_ids, nodes, id, (size_t)(rt_word_end(id) - id)),
                                 RT_IDENTITY};
        if (span.count < matrices.count / MATRIX_WIDTH) {
            memcpy(joint.node_from_mesh.m, matrices.floats + span.count * MATRIX_WIDTH, sizeof joint.node_from_mesh.m);
        }
        rt_table_append(course->scene, RT_TABLE_JOINTS, &joint, 1);
        span.count++;
    }
    if (binds) {
        check_list_count(reading, binds, matrices, (uint64_t)span.count * MATRIX_WIDTH,
                         "three rows of four for each node");
    }
    return span;
}

/* Weights that add up to 1 keep their bits, so a written scene reads back the same. */
static void normalize(struct rt_influence *influences, uint32_t count)
{
    double sum = 0;
    for (uint32_t index = 0; index < count; index++) {
        sum += influences[index].weight;
    }
    for (uint32_t index = 0; index < count; index++) {
        float weight = influences[index].weight;
        influences[index].weight = fabs(sum - 1) < 1e-5 ? RT_MIN(weight, 1)
                                   : sum > 0            ? (float)(weight / sum)
                                                        : (float)!index;
    }
}

static struct rig_span read_skin_weights(struct course *course, const struct element *element)
{
    struct reading *reading = &course->reading;
    const struct element *joint_list = need(reading, element, "Joints"),
                         *weight_list = need(reading, element, "Weights");
    struct number_list joints = read_whole_list(reading, &course->rig.files, joint_list);
    struct number_list weights = read_float_list(reading, &course->rig.files, weight_list);
    struct rig_span span = {.first = course->scene->animation.influence_count, .count = (uint32_t)joints.count};
    span.per_vertex = (uint32_t)read_whole(reading, need(reading, element, "PerVertex"), 1, 1, RT_NODES_MAX);
    span.vertices_needed = span.count / span.per_vertex;
    if (!check_list_count(reading, weight_list, weights, joints.count, "one for each of its Joints") ||
        !check_list_count(reading, joint_list, joints, (uint64_t)span.vertices_needed * span.per_vertex,
                          "PerVertex for each vertex") ||
        !rig_has_room(course, element, RT_TABLE_INFLUENCES, joints.count) || !span.count) {
        return span;
    }
    struct rt_influence *influences = rt_table_extend(course->scene, RT_TABLE_INFLUENCES, span.count);
    for (uint32_t index = 0; index < span.count; index++) {
        influences[index] =
            (struct rt_influence){RT_MIN(joints.wholes[index], RT_NODES_MAX), fmaxf(weights.floats[index], 0)};
        span.others_needed = RT_MAX(span.others_needed, influences[index].joint + 1);
    }
    for (size_t vertex = 0; vertex < span.vertices_needed; vertex++) {
        normalize(influences + vertex * span.per_vertex, span.per_vertex);
    }
    return span;
}

static void read_morph(struct course *course, const struct element *element, struct rig_span *span)
{
    struct reading *reading = &course->reading;
    const struct element *vertex_list = element_find(element, "Vertices"),
                         *change_list = need(reading, element, "Changes");
    struct number_list vertices = read_whole_list(reading, &course->rig.files, vertex_list);
    struct number_list changes = read_float_list(reading, &course->rig.files, change_list);
    struct rt_morph morph = {
        (uint32_t)read_whole(reading, element_find(element, "Weight"), span->count, 0, RT_TRACKS_MAX),
        read_choice(reading, element_find(element, "Array"), MORPHED_ARRAYS), course->scene->animation.delta_count, 0};
    size_t width = RT_VERTEX_ARRAYS[morph.array].item_bytes / sizeof(float);
    size_t count = vertex_list ? vertices.count : changes.count / width;
    if (!check_list_count(reading, change_list, changes, count * width, "a whole value for each vertex") ||
        !rig_has_room(course, element, RT_TABLE_DELTAS, count) || !rig_has_room(course, element, RT_TABLE_MORPHS, 1)) {
        return;
    }
    for (uint32_t least = 0; morph.delta_count < count; morph.delta_count++) {
        struct rt_delta delta = {.vertex = vertex_list ? vertices.wholes[morph.delta_count] : morph.delta_count};
        if (delta.vertex < least || delta.vertex >= RT_VERTICES_MAX) {
            reading_fail(reading, vertex_list, "vertex %u is too high, or does not come after the one before it",
                         delta.vertex);
            return;
        }
        memcpy(delta.change, changes.floats + morph.delta_count * width, width * sizeof(float));
        rt_table_append(course->scene, RT_TABLE_DELTAS, &delta, 1);
        least = delta.vertex + 1;
        span->vertices_needed = RT_MAX(span->vertices_needed, least);
    }
    rt_table_append(course->scene, RT_TABLE_MORPHS, &morph, 1);
    span->others_needed = RT_MAX(span->others_needed, morph.weight + 1);
    span->count++;
}

static struct rig_span read_morphs(struct course *course, const struct element *element)
{
    const struct reading *reading = &course->reading;
    struct rig_span span = {.first = course->scene->animation.morph_count};
    FOR_EACH_CHILD(morph, element, "Morph") {
        read_morph(course, morph, &span);
    }
    return span;
}

static struct rig_span read_morph_weights(struct course *course, const struct element *element)
{
    struct number_list weights =
        read_float_list(&course->reading, &course->rig.files, need(&course->reading, element, "Weights"));
    size_t count = rig_has_room(course, element, RT_TABLE_WEIGHTS, weights.count) ? weights.count : 0;
    return (struct rig_span){.first = rt_table_append(course->scene, RT_TABLE_WEIGHTS, weights.floats, count),
                             .count = (uint32_t)count};
}

void rig_read(struct course *course)
{
    static struct rig_span (*const READERS[RIG_PART_COUNT])(struct course *, const struct element *) = {
        read_skin, read_skin_weights, read_morphs, read_morph_weights};
    const struct reading *reading = &course->reading;
    struct rig *rig = &course->rig;
    const struct element *animation = element_find(course->root, "Animation");
    rig->node_ids.kind = "earlier Node";
    FOR_EACH_CHILD(element, animation, "Node") {
        read_node(course, element);
    }
    rig->node_ids.kind = "Node";
    for (enum rig_part part = 0; part < RIG_PART_COUNT; part++) {
        rig->part_ids[part].kind = PART_NAMES[part];
        FOR_EACH_CHILD(element, animation, PART_NAMES[part]) {
            rig->spans = rt_grow(rig->spans, &rig->span_capacity, rig->span_count + 1, sizeof *rig->spans);
            rig->spans[rig->span_count] = READERS[part](course, element);
            ids_add(&rig->part_ids[part], element, (uint32_t)rig->span_count++);
        }
    }
}

bool rig_deforms(const struct element *object)
{
    return element_find(object, PART_NAMES[RIG_SKIN_WEIGHTS]) || element_find(object, PART_NAMES[RIG_MORPHS]);
}

struct rig_span rig_part_of(struct course *course, const struct element *owner, enum rig_part part)
{
    uint32_t index =
        read_reference(&course->reading, element_find(owner, PART_NAMES[part]), &course->rig.part_ids[part]);
    return index == RT_NONE ? (struct rig_span){0} : course->rig.spans[index];
}

uint32_t rig_deformer_of(struct course *course, const struct element *element, const struct rt_mesh *mesh)
{
    struct reading *reading = &course->reading;
    struct rig_span skin = rig_part_of(course, element, RIG_SKIN),
                    ties = rig_part_of(course, element, RIG_SKIN_WEIGHTS);
    struct rig_span morphs = rig_part_of(course, element, RIG_MORPHS);
    struct rig_span weights = rig_part_of(course, element, RIG_MORPH_WEIGHTS);
    if (!skin.count && !ties.count && !morphs.count) {
        return 0;
    }
    if (skin.count && ties.vertices_needed != mesh->vertex_count) {
        reading_fail(reading, element, "has %u vertices, but SkinWeights for %u", mesh->vertex_count,
                     ties.vertices_needed);
    } else if (ties.others_needed > skin.count) {
        reading_fail(reading, element, "its SkinWeights need a Skin of %u nodes, not %u", ties.others_needed,
                     skin.count);
    } else if (morphs.vertices_needed > mesh->vertex_count) {
        reading_fail(reading, element, "has %u vertices, but Morphs for %u", mesh->vertex_count,
                     morphs.vertices_needed);
    } else if (morphs.others_needed > weights.count) {
        reading_fail(reading, element, "its Morphs need %u MorphWeights, not %u", morphs.others_needed, weights.count);
    }
    struct rt_deformer deformer = {morphs.first, morphs.count, weights.first, weights.count,
                                   skin.first,   skin.count,   ties.first,    ties.per_vertex};
    uint32_t *index = rt_map_entry(&course->rig.deformer_indices, &deformer, sizeof deformer);
    return *index = *index == RT_NONE ? rt_scene_add_deformer(course->scene, &deformer) : *index;
}

void rig_release(struct rig *rig)
{
    number_files_release(&rig->files);
    ids_release(&rig->node_ids);
    ids_release(&rig->formula_ids);
    for (enum rig_part part = 0; part < RIG_PART_COUNT; part++) {
        ids_release(&rig->part_ids[part]);
    }
    rt_map_release(&rig->deformer_indices);
    rt_map_release(&rig->clip_indices);
    rt_map_release(&rig->number_indices);
    free(rig->spans);
    free(rig->tracks);
    free(rig->maps);
}
