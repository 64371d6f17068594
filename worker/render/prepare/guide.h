/* worker/render/prepare/guide.h: what a few paths, sent ahead of a frame, have learnt of its light.
 *
 * It steers sampling, which changes no mean but under a cap on whole samples. It depends on the scene and the camera
 * alone, so every worker learns the same. A zeroed guide knows nothing. */
#pragma once

#include "common/math/transform.h"
#include "worker/render/prepare/sky_table.h"

#include <stdbool.h>
#include <stdint.h>

enum { BEACONS_MAX = 8, LENSES_MAX = 24 };

/* An ellipsoid round a place that much light comes from and no light sample finds: a patch of sun, or a window. */
struct beacon {
    struct rt_transform world_from_ball, ball_from_world;
    float volume;   /* over that of the unit ball */
    float radiance; /* in units that make a usual point's light from all beacons 1 */
};

/* An upright ellipsoid round glass or a mirror. Only bounces find the light that it throws on its surroundings. */
struct lens {
    struct rt_vec3 center, radii;
};

struct guide {
    struct beacon beacons[BEACONS_MAX];
    uint32_t beacon_count;
    float share_max; /* of bounces that aim at beacons */
    struct lens lenses[LENSES_MAX];
    uint32_t lens_count;
    /* By the facing in which a lens lies: how many second rays go there for each first bounce that does by chance. */
    float lens_appeals[FACING_OPEN];
    float usual_level; /* the frame's median brightness */
    float faint_level; /* light that adds less to a sample is lost in the noise of the frame's darker parts */
};

/* A rare bright ray counts as at most this many times the brightness around it. */
#define TRAIL_GAIN_MAX 40.0F

/* One ray of a scout's path. */
struct stride {
    struct rt_vec3 start; /* where it last bounced */
    struct rt_vec3 direction;
    float length;   /* infinite if it left the scene, unless by a pane */
    float density;  /* of its bounce; 0 if that was sharp */
    float matte;    /* the share of that bounce which a guide may take; 0 for a ray that goes on behind a pane */
    int32_t stance; /* there */
    float weight;   /* its path's */
    float gain;     /* the light that it finds, or that falls straight on what it hits, times that weight */
};

enum { TRAIL_STRIDES = 7 };

/* A path's first stride if it is a matte bounce, and all that follows. */
struct opening {
    uint32_t ray_count; /* 0 if there is none */
    float gain;
    bool meets_lens;
    uint32_t object_index; /* if so */
};

struct trail {
    struct stride strides[TRAIL_STRIDES]; /* those after the camera's ray */
    struct opening opening;
    uint32_t stride_count, ray_count;
    float total;      /* the whole path's light */
    float seen;       /* the part of it that the camera's ray gives */
    float last_matte; /* for the next stride */
};
