/* worker/render/trace/walker_nodes.h: a walker's step at a node, with the children in the lanes. For solo.c. */
#pragma once

#include "worker/render/trace/walker_lists.h"

/* The distances at which the ray enters some children, and which of those it meets. */
LANE_INLINE vmask meet_children(const struct walker *walker, const float *bounds, vfloat *distances)
{
    const struct space *space = &walker->space;
    vfloat enter[3], leave[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        size_t near = space->near_faces[axis], far = space->far_faces[axis];
        vfloat inverse = vsplat(space->inverse[axis]);
        enter[axis] = vfast_madd(vload((const char *)bounds + near), inverse, vsplat(space->enter[axis]));
        leave[axis] = vfast_madd(vload((const char *)bounds + far), inverse, vsplat(space->leave[axis]));
    }
    *distances = vmax(vmax(enter[0], vsplat(0)), vmax(enter[1], enter[2]));
    return vle(*distances, vmin(vmin(leave[0], vsplat(walker->rank)), vmin(leave[1], leave[2])));
}

struct meeting {
    vfloat distances[NODE_WIDTH / LANES];
    struct walker *walker;
    const struct node *node;
    unsigned children; /* a bit for each that the ray meets */
    float nearest;     /* its last bits are that child's index */
};

LANE_INLINE struct meeting meet_node(struct walker *walker, const struct node *node)
{
    struct meeting meeting = {.walker = walker, .node = node};
    vfloat least = vsplat(INFINITY);
#pragma GCC unroll 2
    for (int child = 0; child < NODE_WIDTH; child += LANES) {
        vfloat distances;
        vmask meets = meet_children(walker, &node->bounds[0][0][child], &distances);
        meeting.distances[child / LANES] = distances;
        meeting.children |= vbits(meets) << child;
        /* Doubling keeps a distance of 0 from becoming a denormal. */
        vuint keys = ((vuint)distances & -(uint32_t)NODE_WIDTH) + (vuint)(vlane_index() + child + (1 << 23));
        distances = vselect(meets, (vfloat)keys, vsplat(INFINITY));
        if (child > 0) {
            distances = vmin(distances, least);
        }
        least = distances;
    }
    meeting.nearest = vleast(least);
    return meeting;
}

/* Returns the nearest child that the ray meets, and stacks the others as they come. A query for any hit gains too
 * little from the order, and takes the last. */
LANE_INLINE uint32_t descend(struct walkers *walkers, const struct meeting *meeting, enum query query)
{
    const uint32_t *links = meeting->node->children;
    unsigned first =
        wants_closest(query) ? word_at(&meeting->nearest, 0) % NODE_WIDTH : 31U - __builtin_clz(meeting->children | 1);
    unsigned others = wants_closest(query) ? meeting->children & ~(1U << first) : meeting->children;
    size_t top = meeting->walker->top, missed = meeting->children == 0;
    uint32_t next = links[first] ^ ((links[first] ^ walkers->stack_links[top - 1]) & -(uint32_t)missed);
#pragma GCC unroll 2
    for (int child = 0; child < NODE_WIDTH; child += LANES) {
        unsigned bits = LANES < NODE_WIDTH ? others >> child & ALL_LANES : others;
        vstore(&walkers->stack_links[top], vcompress(bits, vload(links + child)));
        if (wants_closest(query)) {
            vstore(&walkers->stack_distances[top], vcompress(bits, meeting->distances[child / LANES]));
        }
        top += vcount(bits);
    }
    meeting->walker->top = top - (wants_closest(query) ? missed : 1);
    return next;
}

LANE_INLINE struct meeting meet_listed_node(struct walkers *walkers, const struct walker_list *list, size_t index)
{
    struct walker *walker = walker_at(walkers, list->ids[index]);
    return meet_node(walker, node_at(walker->space.nodes, list->links[index]));
}

/* A step is one long chain. Meeting the next walker's node before this one descends keeps the processor in work. */
LANE_INLINE void step_at_nodes(struct walkers *walkers, struct walker_list *list, size_t count, enum query query)
{
    if (!count) {
        return;
    }
    struct meeting meeting = meet_listed_node(walkers, list, 0);
    for (size_t index = 1; index < count; index++) {
        struct meeting next = meet_listed_node(walkers, list, index);
        list->links[index - 1] = descend(walkers, &meeting, query);
        meeting = next;
    }
    list->links[count - 1] = descend(walkers, &meeting, query);
}
