/* common/scene/view.h: where a camera stands, and its lens. */
#pragma once

#include "common/math/vector.h"

#include <stdint.h>

struct rt_view {
    struct rt_vec3 position, motion;        /* at time t the eye is at position + t * motion */
    struct rt_vec3 right, up, forward;      /* orthonormal, of either handedness */
    float x_left, x_right, y_bottom, y_top; /* the image rectangle at distance 1; off centre, it is a lens shift */
    uint32_t is_orthographic;               /* rays run along `forward`, from that rectangle laid through the eye */
    float clip_near, clip_far;              /* camera rays see only these depths along the gaze; a far of 0 is none */
    float lens_side;                        /* of a square lens, or the diameter of a round one; 0 for a pinhole */
    uint32_t lens_is_round;
    float focus_distance;
    uint32_t focus_along_ray; /* the sharp surface is a sphere round the eye, not a plane */
};

/* Sets `right` and `up` from `forward` and a unit upright. False if those two are parallel. */
bool rt_view_set_upright(struct rt_view *view, struct rt_vec3 upright, bool is_left_handed);
/* Counter-clockwise about an axis through the pivot. */
void rt_view_turn(struct rt_view *view, struct rt_vec3 pivot, struct rt_vec3 axis, double degrees);
