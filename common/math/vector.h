/* common/math/vector.h: points, directions and colours, and boxes round points. */
#pragma once

#include <math.h>
#include <stdbool.h>

struct rt_vec3 {
    float x, y, z;
};

struct rt_box {
    struct rt_vec3 lo, hi;
};

#define RT_BOX_EMPTY ((struct rt_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline struct rt_vec3 rt_vec3(float x, float y, float z)
{
    return (struct rt_vec3){x, y, z};
}

static inline struct rt_vec3 rt_add(struct rt_vec3 a, struct rt_vec3 b)
{
    return rt_vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline struct rt_vec3 rt_sub(struct rt_vec3 a, struct rt_vec3 b)
{
    return rt_vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline struct rt_vec3 rt_scale(struct rt_vec3 a, float factor)
{
    return rt_vec3(a.x * factor, a.y * factor, a.z * factor);
}

static inline float rt_dot(struct rt_vec3 a, struct rt_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct rt_vec3 rt_cross(struct rt_vec3 a, struct rt_vec3 b)
{
    return rt_vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* In double, since the squares of a tiny or huge vector leave float's range. */
static inline double rt_length(struct rt_vec3 a)
{
    return sqrt((double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z);
}

/* The zero vector stays zero. */
static inline struct rt_vec3 rt_unit(struct rt_vec3 a)
{
    double length = rt_length(a), factor = length > 0 ? 1 / length : 0;
    return rt_vec3((float)(a.x * factor), (float)(a.y * factor), (float)(a.z * factor));
}

static inline bool rt_is_zero(struct rt_vec3 a)
{
    return a.x == 0 && a.y == 0 && a.z == 0;
}

static inline bool rt_is_finite(struct rt_vec3 a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline float rt_luminance(struct rt_vec3 color)
{
    return rt_dot(color, rt_vec3(0.2126F, 0.7152F, 0.0722F));
}

static inline struct rt_box rt_box_join(struct rt_box a, struct rt_box b)
{
    return (struct rt_box){
        {a.lo.x < b.lo.x ? a.lo.x : b.lo.x, a.lo.y < b.lo.y ? a.lo.y : b.lo.y, a.lo.z < b.lo.z ? a.lo.z : b.lo.z},
        {a.hi.x > b.hi.x ? a.hi.x : b.hi.x, a.hi.y > b.hi.y ? a.hi.y : b.hi.y, a.hi.z > b.hi.z ? a.hi.z : b.hi.z},
    };
}

static inline struct rt_box rt_box_with(struct rt_box box, struct rt_vec3 point)
{
    return rt_box_join(box, (struct rt_box){point, point});
}
