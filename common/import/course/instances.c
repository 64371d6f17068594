/* Mesh, LightMesh and MeshInstance. */
#include "common/import/course/course.h"

#include "common/base/memory.h"

#include <stdlib.h>

enum node_state { NODE_WAITING, NODE_ON_CHAIN, NODE_PLACED };

/* A Mesh or MeshInstance, which an instance can have as its base. */
struct node {
    const struct element *element;
    struct course_pose placement;
    enum node_state state;
    uint32_t base_index, dependent_index; /* its neighbours on the chain that is being followed */
};

static struct course_pose read_mesh(struct course *course, const struct element *element, bool is_light)
{
    struct course_pose placement = placement_start(RT_SHAPE_MESH, RT_OBJECT_CULL_BACK);
    placement_read(course, element, is_light, &placement);
    placement.object.mesh_index = meshes_read(course, element);
    placement_add(course, element, &placement);
    return placement;
}

static void place_instance(struct course *course, struct node *node, const struct node *base)
{
    node->placement = base->placement;
    if (read_flag(&course->reading, element_find(node->element, "_resetTransform"), false)) {
        node->placement.object.world_from_object = RT_IDENTITY;
    }
    placement_read(course, node->element, false, &node->placement);
    node->state = NODE_PLACED;
}

/* Walks down to a base that is placed and back up, without recursion: a chain can be a million long. */
static void place_chain(struct course *course, struct node *nodes, const struct ids *ids, uint32_t first)
{
    struct reading *reading = &course->reading;
    uint32_t at = first, dependent = RT_NONE;
    for (; nodes[at].state != NODE_PLACED; dependent = at, at = nodes[at].base_index) {
        const struct element *base_id = need(reading, nodes[at].element, "_baseMeshId");
        nodes[at].base_index = read_reference(reading, base_id, ids);
        nodes[at].dependent_index = dependent;
        nodes[at].state = NODE_ON_CHAIN;
        if (!reading->has_failed && nodes[nodes[at].base_index].state == NODE_ON_CHAIN) {
            reading_fail(reading, base_id, "\"%.40s\" leads back to this instance: instances may not form a cycle",
                         base_id->text);
        }
        if (reading->has_failed) {
            return;
        }
    }
    for (at = dependent; at != RT_NONE; at = nodes[at].dependent_index) {
        place_instance(course, &nodes[at], &nodes[nodes[at].base_index]);
    }
}

void mesh_objects_read(struct course *course, const struct element *objects)
{
    struct reading *reading = &course->reading;
    struct node *nodes =
        rt_alloc_bulk(element_count(objects, "Mesh") + element_count(objects, "MeshInstance"), sizeof *nodes);
    struct ids ids = {.kind = "Mesh or MeshInstance"};
    uint32_t count = 0;
    FOR_EACH_CHILD(element, objects, "Mesh") {
        nodes[count] = (struct node){element, read_mesh(course, element, false), NODE_PLACED, RT_NONE, RT_NONE};
        ids_add(&ids, element, count++);
    }
    FOR_EACH_CHILD(element, objects, "LightMesh") {
        read_mesh(course, element, true);
    }
    uint32_t first_instance = count;
    FOR_EACH_CHILD(element, objects, "MeshInstance") {
        nodes[count] = (struct node){.element = element, .state = NODE_WAITING};
        ids_add(&ids, element, count++);
    }
    for (uint32_t index = first_instance; index < count && !reading->has_failed; index++) {
        place_chain(course, nodes, &ids, index);
        placement_add(course, nodes[index].element, &nodes[index].placement);
    }
    ids_release(&ids);
    free(nodes);
}
