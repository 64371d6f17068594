/* common/scene/sweep.h: how the parts of a still move while the shutter is open. Made by posing, and never stored.
 *
 * Each kind has step_count + 1 keys, evenly spaced from time 0 to time 1, and moves straight from one to the next.
 * Key 0 is the still's own. */
#pragma once

#include "common/math/transform.h"
#include "common/scene/assets.h"
#include "common/scene/light.h"
#include "common/scene/view.h"

struct rt_flight {
    uint32_t step_count;
    struct rt_transform keys[]; /* world_from_object; finite, but all after the first may lack an inverse */
};

/* Only positions and normals are read from the later keys. */
struct rt_bend {
    uint32_t step_count;
    struct rt_mesh *keys[]; /* held, and all with the same triangles */
};

struct rt_lamp_flight {
    uint32_t step_count;
    struct rt_light keys[]; /* that differ only in place and direction */
};

struct rt_pan {
    uint32_t step_count;
    struct rt_view keys[];
};

/* By the still's object, mesh and light. An entry is NULL for one that stays, and an array is NULL if all do. */
struct rt_sweep {
    struct rt_flight **flights;
    struct rt_bend **bends;
    struct rt_lamp_flight **lamp_flights;
};
