/* worker/render/prepare/source.h: a lamp or a glowing object, in rows of four words that lanes can gather. */
#pragma once

#include "common/scene/sweep.h"
#include "worker/render/prepare/glow.h"

enum source_trait {
    /* Each source has one of these shapes. */
    SOURCE_POINT = 1 << 0,
    SOURCE_SUN = 1 << 1,
    SOURCE_BALL = 1 << 2,
    SOURCE_FLAT = 1 << 3,
    SOURCE_MESH = 1 << 4,
    SOURCE_ELLIPSOID = 1 << 5, /* a glowing sphere that is no plain ball */

    SOURCE_SQUARE = 1 << 6, /* a point that wanders over the course's square */
    SOURCE_ROUND = 1 << 7,  /* a disc, or a sun with an angle */
    SOURCE_SPOT = 1 << 8,
    SOURCE_SMOOTH_EDGE = 1 << 9,
    SOURCE_SQUARED_EDGE = 1 << 10,
    SOURCE_TWICE_SQUARED_EDGE = 1 << 11,
    SOURCE_RANGED = 1 << 12,
    SOURCE_MOVES = 1 << 13,
    SOURCE_OBJECT = 1 << 14,
    SOURCE_TRANSFORMED = 1 << 15,
    SOURCE_MIRRORED = 1 << 16,
    SOURCE_TWO_SIDED = 1 << 17,
    SOURCE_VARIES = 1 << 18,   /* by a texture or by alpha */
    SOURCE_NARROWED = 1 << 19, /* a flat lamp with a spread */
    SOURCE_UNBLOCKED = 1 << 20,
    SOURCE_SWEPT = 1 << 21, /* has keys or a bend */
    SOURCE_SIDED = 1 << 22, /* a closed mesh, whose triangles are chosen by the side that they are seen from */
};

struct source {
    _Alignas(16) struct rt_vec3 color; /* a point's intensity, a sharp sun's irradiance, or else radiance */
    int32_t traits;                    /* enum source_trait bits */
    struct rt_vec3 position;
    float size; /* a ball's radius, a square's area, the tangent of half a spread, or 1 - the cosine of half a sun's
                   angle */
    struct rt_vec3 motion;
    float inverse_range;
    union {
        struct {
            struct rt_vec3 direction;
            float cos_outer;
            struct rt_vec3 across; /* unit, but a square's whole edge; and so is `along` */
            union {
                float half_width;
                float ramp_scale; /* of a spot */
            };
            struct rt_vec3 along;
            float half_height;
        };
        struct rt_transform world_from_object; /* of a mesh */
    };
    struct rt_transform sides_from_world; /* takes what is far enough to see just one side out of the unit ball */
    uint32_t object_index;
    uint32_t branch_index; /* in the light tree, unless its parts stand for it there */
    uint32_t first_part;   /* the source of the glow's first part, or RT_NONE */
    uint32_t step_count;
    struct source *keys; /* itself at each key of a flight, or NULL */
    const struct rt_bend *bend;
    const struct rt_mesh *mesh;
    const struct mesh_glow *glow;
    const struct glow_part *part; /* of the glow; perhaps the whole */
};

/* Rays that are no shadow rays see such a lamp. */
static inline bool source_is_visible_lamp(const struct source *source)
{
    return source->traits & (SOURCE_BALL | SOURCE_FLAT | SOURCE_ROUND) && !(source->traits & SOURCE_OBJECT);
}

static inline bool source_has_extent(const struct source *source)
{
    return !(source->traits & (SOURCE_POINT | SOURCE_SUN)) || source->traits & (SOURCE_SQUARE | SOURCE_ROUND);
}
