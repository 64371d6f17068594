/* worker/render/kernel/surface/chart.h: where hits on one object lie in its textures, and how those are turned. */
#pragma once

#include "worker/render/kernel/surface/shape.h"
#include "worker/render/kernel/texture/texture.h"

/* The surface round the hits under one set of coordinates, in object space. On a sphere, place.point is in world space.
 */
struct chart {
    const struct object_hits *on;
    bool needs_edges;
    uint32_t uv_set; /* or RT_NONE before the first */
    struct texture_place place;
    /* These four are set only if the material needs edges. */
    struct vvec3 along_u, along_v; /* how the point moves with u and v */
    vfloat determinant;            /* of a triangle's edges in those coordinates */
    vmask has_tangents;
};

/* Unit, and square to the normal: where a map's red and green point. */
struct map_frame {
    struct vvec3 red, green;
    vmask is_known;
};

LANE_INLINE const struct rt_material *hits_material(const struct object_hits *on)
{
    return &on->scene->materials[on->object->material_index];
}

/* NULL for other shapes. */
LANE_INLINE const struct rt_mesh *hits_mesh(const struct object_hits *on)
{
    return on->object->shape == RT_SHAPE_MESH ? on->scene->meshes[on->object->mesh_index] : NULL;
}

/* The slot has one. */
LANE_INLINE const struct laid_texture *hits_texture(const struct object_hits *on, enum rt_texture_slot slot)
{
    return &on->stage->texturing.textures[hits_material(on)->textures[slot]];
}

#define chart_start ISA_NAME(chart_start)
#define chart_turn_to ISA_NAME(chart_turn_to)
#define chart_place ISA_NAME(chart_place)
#define chart_frame ISA_NAME(chart_frame)
#define chart_blend ISA_NAME(chart_blend)

void chart_start(struct chart *chart, const struct object_hits *on, bool needs_edges);
void chart_turn_to(struct chart *chart, uint32_t uv_set);
/* Turns the chart to the texture's set. */
struct texture_place chart_place(struct chart *chart, const struct laid_texture *texture);
/* From the mesh's stored tangents, or else from the chart's set as the texture turns it. The texture may be NULL. */
struct map_frame chart_frame(const struct chart *chart, const struct laid_texture *texture, struct vvec3 unit_normal);
/* Four floats of each vertex of the mesh, at the hits. */
struct quad_lanes chart_blend(const struct object_hits *on, float (*values)[4]);

LANE_INLINE struct texel chart_texel(struct chart *chart, const struct laid_texture *texture)
{
    struct texture_place place = chart_place(chart, texture);
    return texture_value(texture, &place);
}

LANE_INLINE struct vvec3 v3_across(struct vvec3 vector, struct vvec3 unit_normal)
{
    return v3_add_scaled(vector, unit_normal, -v3_dot(vector, unit_normal));
}
