/* The node tree, walked without recursion, since a chain of bones may be of any length. */
#include "common/base/memory.h"
#include "common/import/gltf/reader.h"
#include "common/import/model/model.h"

#include <stdio.h>
#include <stdlib.h>

/* Nearer than this to its parent, a float holds a node's place to a millionth. */
#define NEAR_DISTANCE 16

/* The next of some siblings. */
struct level {
    const cJSON *link;
    uint32_t parent_index;
};

struct walk {
    struct gltf_reader *reader;
    struct level *levels; /* no more than the nodes, and one */
    uint32_t *order, count;
};

static struct rt_vec3 vector_of(const double values[3])
{
    return rt_vec3((float)values[0], (float)values[1], (float)values[2]);
}

static float rounding_of(double place)
{
    return fabs(place) > NEAR_DISTANCE ? (float)(place - (float)place) : 0;
}

static void read_transform(struct gltf *gltf, const cJSON *json, struct rt_node *node)
{
    double place[3] = {0}, rotation[4] = {0}, scale[3] = {1, 1, 1}, columns[16] = {0};
    if (gltf_get(json, "matrix")) {
        gltf_numbers(gltf, json, "matrix", columns, RT_COUNT_OF(columns));
        for (int entry = 0; entry < 12; entry++) {
            node->matrix.m[entry % 3][entry / 3] = (float)columns[entry / 3 * 4 + entry % 3];
            place[entry % 3] = columns[12 + entry % 3];
        }
    } else {
        gltf_numbers(gltf, json, "translation", place, RT_COUNT_OF(place));
        gltf_numbers(gltf, json, "rotation", rotation, RT_COUNT_OF(rotation));
        gltf_numbers(gltf, json, "scale", scale, RT_COUNT_OF(scale));
        node->translation = vector_of(place);
        node->scale = vector_of(scale);
        for (int part = 0; part < 4; part++) {
            node->rotation[part] = (float)rotation[part];
        }
    }
    node->nudge = rt_vec3(rounding_of(place[0]), rounding_of(place[1]), rounding_of(place[2]));
}

static void bind_node(struct gltf_reader *reader, uint32_t index)
{
    static const struct {
        const char *key;
        size_t offset;
    } PROPERTIES[] = {
        {"translation", offsetof(struct rt_node, translation)},
        {"rotation", offsetof(struct rt_node, rotation)},
        {"scale", offsetof(struct rt_node, scale)},
        {"extensions/KHR_node_visibility/visible", offsetof(struct rt_node, visibility)},
    };
    char owner[GLTF_POINTER_BYTES];
    snprintf(owner, sizeof owner, "/nodes/%u", index);
    for (size_t at = 0; at < RT_COUNT_OF(PROPERTIES); at++) {
        gltf_bind_field(&reader->bindings, owner, PROPERTIES[at].key,
                        rt_target_at(RT_DRIVES_NODE, reader->node_indices[index], PROPERTIES[at].offset));
    }
}

/* Returns the link to its first child. */
static const cJSON *add_node(struct walk *walk, uint32_t index, uint32_t parent_index)
{
    struct gltf_reader *reader = walk->reader;
    struct gltf *gltf = reader->gltf;
    const cJSON *json = gltf->nodes.items[index], *children = gltf_array(gltf, json, "children");
    if (reader->node_indices[index]) {
        gltf_fail(gltf, NULL, "nodes[%u] has two parents, or is its own ancestor", index);
    }
    struct rt_node node = rt_node_at_rest();
    node.parent_index = parent_index;
    node.name = gltf->animations.count ? rt_scene_add_name(reader->scene, gltf_name(json)) : 0;
    node.visibility = gltf_flag(gltf, gltf_extension(gltf, json, "KHR_node_visibility"), "visible", true);
    read_transform(gltf, json, &node);
    if (!gltf_spend_rows(gltf, json, reader->scene, RT_TABLE_NODES, 1)) {
        return NULL;
    }
    reader->node_indices[index] = rt_scene_add_node(reader->scene, &node);
    walk->order[walk->count++] = index;
    if (gltf->animations.count) {
        bind_node(reader, index);
    }
    return children ? children->child : NULL;
}

static void add_subtrees(struct walk *walk, const cJSON *first_link, uint32_t parent_index)
{
    struct gltf *gltf = walk->reader->gltf;
    walk->levels[0] = (struct level){first_link, parent_index};
    for (size_t depth = 1; depth;) {
        struct level *level = &walk->levels[depth - 1];
        uint32_t index = gltf_index(gltf, level->link, &gltf->nodes);
        if (!level->link || index == RT_NONE) {
            depth--;
            continue;
        }
        level->link = level->link->next;
        const cJSON *child = add_node(walk, index, level->parent_index);
        if (child) {
            walk->levels[depth++] = (struct level){child, walk->reader->node_indices[index]};
        }
    }
}

/* Exporters may leave a skeleton out of the scene. Nothing that hangs on these nodes is drawn. */
static void add_other_trees(struct walk *walk, uint32_t root_index)
{
    struct gltf *gltf = walk->reader->gltf;
    bool *has_parent = rt_alloc(gltf->nodes.count, sizeof *has_parent);
    for (uint32_t index = 0; index < gltf->nodes.count; index++) {
        const cJSON *children = gltf_array(gltf, gltf->nodes.items[index], "children"), *link = NULL;
        cJSON_ArrayForEach(link, children) {
            uint32_t child = gltf_index(gltf, link, &gltf->nodes);
            if (child != RT_NONE) {
                has_parent[child] = true;
            }
        }
    }
    for (uint32_t index = 0; index < gltf->nodes.count && !gltf->has_failed; index++) {
        if (!has_parent[index] && !walk->reader->node_indices[index]) {
            const cJSON *child = add_node(walk, index, root_index);
            add_subtrees(walk, child, walk->reader->node_indices[index]);
        }
    }
    free(has_parent);
}

static bool lacks_joints(const struct gltf_reader *reader)
{
    for (uint32_t index = 0; index < reader->scene->animation.joint_count; index++) {
        if (!reader->node_indices[reader->scene->animation.joints[index].node_index]) {
            return true;
        }
    }
    return false;
}

static const cJSON *main_scene_nodes(struct gltf *gltf)
{
    uint32_t index = gltf_whole(gltf, gltf_get(gltf->root, "scene"));
    if (index >= gltf->scenes.count) {
        gltf_fail(gltf, NULL, "there is no scenes[%u] to render", index);
        return NULL;
    }
    if (gltf->scenes.count > 1) {
        rt_model_warn(gltf->source, "of its %u scenes, only scenes[%u] is rendered", gltf->scenes.count, index);
    }
    return gltf_array(gltf, gltf->scenes.items[index], "nodes");
}

void gltf_add_tree(struct gltf_reader *reader, uint32_t root_index)
{
    struct gltf *gltf = reader->gltf;
    struct walk walk = {reader, rt_alloc(gltf->nodes.count + 1, sizeof *walk.levels),
                        rt_alloc(gltf->nodes.count, sizeof *walk.order), 0};
    const cJSON *roots = main_scene_nodes(gltf);
    add_subtrees(&walk, roots ? roots->child : NULL, root_index);
    uint64_t object_count = 0;
    for (uint32_t at = 0; at < walk.count && !gltf->has_failed; at++) {
        object_count += gltf_count_objects(reader, walk.order[at]);
        if (!gltf->has_failed && !rt_model_check_object_room(reader->scene, object_count, gltf->err)) {
            gltf_blame(gltf, gltf->nodes.items[walk.order[at]]);
        }
    }
    for (uint32_t at = 0; at < walk.count && !gltf->has_failed; at++) {
        gltf_add_views(reader, walk.order[at]);
        gltf_add_objects(reader, walk.order[at]);
    }
    if (!gltf->has_failed && lacks_joints(reader)) {
        add_other_trees(&walk, root_index);
    }
    if (!gltf->has_failed) {
        gltf_tie_joints(reader);
    }
    free(walk.levels);
    free(walk.order);
}
