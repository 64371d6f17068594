/* worker/render/lanes/vector.h: a point, direction or colour in every lane. */
#pragma once

#include "common/math/vector.h"
#include "worker/render/lanes/lanes.h"

struct vvec3 {
    vfloat x, y, z;
};

LANE_INLINE struct vvec3 v3_splat(struct rt_vec3 a)
{
    return (struct vvec3){vsplat(a.x), vsplat(a.y), vsplat(a.z)};
}

LANE_INLINE struct vvec3 v3_all(vfloat a)
{
    return (struct vvec3){a, a, a};
}

LANE_INLINE struct vvec3 v3_add(struct vvec3 a, struct vvec3 b)
{
    return (struct vvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANE_INLINE struct vvec3 v3_sub(struct vvec3 a, struct vvec3 b)
{
    return (struct vvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANE_INLINE struct vvec3 v3_mul(struct vvec3 a, struct vvec3 b)
{
    return (struct vvec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

LANE_INLINE struct vvec3 v3_scale(struct vvec3 a, vfloat factor)
{
    return (struct vvec3){a.x * factor, a.y * factor, a.z * factor};
}

LANE_INLINE struct vvec3 v3_negate(struct vvec3 a)
{
    return (struct vvec3){-a.x, -a.y, -a.z};
}

LANE_INLINE struct vvec3 v3_add_scaled(struct vvec3 a, struct vvec3 b, vfloat factor)
{
    return v3_add(a, v3_scale(b, factor));
}

LANE_INLINE vfloat v3_dot(struct vvec3 a, struct vvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANE_INLINE struct vvec3 v3_cross(struct vvec3 a, struct vvec3 b)
{
    return (struct vvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

LANE_INLINE struct vvec3 v3_unit(struct vvec3 a)
{
    return v3_scale(a, 1.0F / vsqrt(v3_dot(a, a)));
}

LANE_INLINE vfloat v3_largest(struct vvec3 a)
{
    return vmax(vmax(a.x, a.y), a.z);
}

LANE_INLINE struct vvec3 v3_abs(struct vvec3 a)
{
    return (struct vvec3){vabs(a.x), vabs(a.y), vabs(a.z)};
}

LANE_INLINE struct vvec3 v3_select(vmask mask, struct vvec3 a, struct vvec3 b)
{
    return (struct vvec3){vselect(mask, a.x, b.x), vselect(mask, a.y, b.y), vselect(mask, a.z, b.z)};
}
