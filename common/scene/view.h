/* common/scene/view.h: where a camera stands, and its lens. */
#pragma once

#include "common/math/vector.h"

#include <stdint.h>

struct rt_view {
    struct rt_vec3 position, motion;        /* at time t the eye is at position + t * motion */
    struct rt_vec3 right, up, forward;      /* orthonormal, of either handedness */
    float x_left, x_right, y_bottom, y_top; /* the image rectangle at distance 1 */
    float lens_side;                        /* of a square lens; 0 for a pinhole */
    float focus_distance;
    uint32_t focus_along_ray; /* the sharp surface is a sphere round the eye, not a plane */
};
