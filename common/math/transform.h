/* common/math/transform.h: affine maps. Name one by both spaces, as in world_from_object. */
#pragma once

#include "common/math/vector.h"

/* Row by row; the last column is the translation. */
struct rt_transform {
    float m[3][4];
};

#define RT_IDENTITY ((struct rt_transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

struct rt_transform rt_translation(struct rt_vec3 offset);
struct rt_transform rt_scaling(struct rt_vec3 factors);
/* Counter-clockwise about an axis of any length through the origin. Exact at multiples of 90 degrees. */
struct rt_transform rt_rotation(double degrees, struct rt_vec3 axis);
/* The map that applies inner first. */
struct rt_transform rt_compose(const struct rt_transform *outer, const struct rt_transform *inner);
double rt_determinant(const struct rt_transform *transform);
/* False if the map flattens space, so that it has no finite inverse. */
bool rt_invert(struct rt_transform *out, const struct rt_transform *transform);
bool rt_is_identity(const struct rt_transform *transform);
struct rt_box rt_transform_box(const struct rt_transform *transform, struct rt_box box);

static inline struct rt_vec3 rt_transform_vector(const struct rt_transform *transform, struct rt_vec3 v)
{
    const float(*m)[4] = transform->m;
    return rt_vec3(m[0][0] * v.x + m[0][1] * v.y + m[0][2] * v.z, m[1][0] * v.x + m[1][1] * v.y + m[1][2] * v.z,
                   m[2][0] * v.x + m[2][1] * v.y + m[2][2] * v.z);
}

static inline struct rt_vec3 rt_transform_point(const struct rt_transform *transform, struct rt_vec3 p)
{
    const float(*m)[4] = transform->m;
    return rt_add(rt_transform_vector(transform, p), rt_vec3(m[0][3], m[1][3], m[2][3]));
}

/* Takes the inverse of the map that moves the points. The result is not of unit length. */
static inline struct rt_vec3 rt_transform_normal(const struct rt_transform *inverse, struct rt_vec3 n)
{
    const float(*m)[4] = inverse->m;
    return rt_vec3(m[0][0] * n.x + m[1][0] * n.y + m[2][0] * n.z, m[0][1] * n.x + m[1][1] * n.y + m[2][1] * n.z,
                   m[0][2] * n.x + m[1][2] * n.y + m[2][2] * n.z);
}
