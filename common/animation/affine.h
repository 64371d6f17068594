/* common/animation/affine.h: transforms in double, so that a long chain or a far place loses nothing on the way. */
#pragma once

#include "common/scene/animation.h"

/* Laid out as struct rt_transform is. */
struct rt_affine {
    double m[3][4];
};

struct rt_affine rt_affine_of(const struct rt_transform *transform);
/* parent_from_node */
struct rt_affine rt_affine_of_node(const struct rt_node *node);
/* The map that applies inner first. */
struct rt_affine rt_affine_compose(const struct rt_affine *outer, const struct rt_affine *inner);
/* False if the result is not finite. */
bool rt_affine_round(struct rt_transform *out, const struct rt_affine *affine);
/* A map that flattens space into a plane has no inverse, so this gives it a thickness too small to see.
 * False if it leaves only a line or a point. */
bool rt_affine_thicken(struct rt_affine *affine);
