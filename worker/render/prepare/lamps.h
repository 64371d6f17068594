/* worker/render/prepare/lamps.h: a scene's lamps as sources, and a tree of those that rays can see. */
#pragma once

#include "common/scene/light.h"
#include "worker/render/prepare/source.h"

/* Any light but the environment. */
struct source source_of_lamp(const struct rt_light *light);
/* A sun is sketched as a lamp far outside the scene's bounds, which matter to no other. */
struct glimmer lamp_glimmer(const struct source *lamp, struct rt_box bounds);

/* Nodes lie in depth-first order, so a ray that meets a box goes on to the next node. */
struct lamp_node {
    struct rt_box box;
    uint32_t source_index; /* of a leaf; else RT_NONE */
    uint32_t after;        /* the node that follows all below this one */
};

struct lamp_tree {
    struct lamp_node *nodes;
    uint32_t node_count;
};

struct lamp_tree lamp_tree_of(const struct source *sources, uint32_t source_count);

static inline double color_brightness(struct rt_vec3 color)
{
    return rt_luminance(rt_vec3(fabsf(color.x), fabsf(color.y), fabsf(color.z)));
}
