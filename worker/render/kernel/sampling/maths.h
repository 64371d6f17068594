/* worker/render/kernel/sampling/maths.h: elementary functions and small geometry over lanes.
 *
 * All are built from exactly rounded operations, so they have the same bits on every CPU. They are good to a few
 * parts in a million.
 *
 * The kernel's rule for same bits: code may skip work when no lane needs it, but a lane's result never depends on
 * whether the work was skipped. */
#pragma once

#include "common/math/transform.h"
#include "worker/render/lanes/vector.h"

#define PI 3.14159265F

LANE_INLINE vfloat vclamp(vfloat x, float low, float high)
{
    return vmin(vmax(x, vsplat(low)), vsplat(high));
}

/* max(x, 0), and 0 for NaN. */
LANE_INLINE vfloat vpositive(vfloat x)
{
    return vmax(x, vsplat(0));
}

LANE_INLINE vfloat vmix(vfloat from, vfloat to, vfloat share)
{
    return from + (to - from) * share;
}

LANE_INLINE vmask vabove_zero(vfloat x)
{
    return vgt(x, vsplat(0));
}

LANE_INLINE vfloat vonly(vmask mask, vfloat x)
{
    return vselect(mask, x, vsplat(0));
}

LANE_INLINE vfloat vnegate_where(vmask mask, vfloat x)
{
    return vselect(mask, -x, x);
}

LANE_INLINE vmask vmask_if(bool condition)
{
    return vmask_of(condition ? ALL_LANES : 0);
}

LANE_INLINE vmask vhas_bits(vint flags, int32_t bits)
{
    return vnot(vieq(flags & bits, visplat(0)));
}

LANE_INLINE vint viclamp(vint x, int32_t low, int32_t high)
{
    x = viselect(vilt(x, visplat(low)), visplat(low), x);
    return viselect(vilt(visplat(high), x), visplat(high), x);
}

LANE_INLINE vint vigather(const int32_t *base, vint index)
{
    return (vint)vgather(base, index);
}

/* Takes from `rest` the lanes that share its first lane's key, for a loop over the distinct keys of a packet. */
LANE_INLINE vmask take_alike(unsigned *rest, vmask among, const vint *keys, int32_t *key)
{
    *key = ((const int32_t *)keys)[__builtin_ctz(*rest)];
    vmask alike = among & vieq(*keys, visplat(*key));
    *rest &= ~vbits(alike);
    return alike;
}

/* 0 below 2^-80, which keeps slow denormal numbers out of what follows. */
LANE_INLINE vfloat vexp2(vfloat x)
{
    vfloat bounded = vclamp(x, -80, 126), whole = vfloor(bounded + 0.5F), f = bounded - whole, f2 = f * f;
    vfloat series =
        (1.0F + 0.69314718F * f) + f2 * ((0.24022107F + 0.05550411F * f) + f2 * (0.00967604F + 0.00133336F * f));
    return vonly(vgt(x, vsplat(-80)), series * (vfloat)((vtruncate(whole) + 127) << 23));
}

/* x > 0. With the mantissa m between the roots of 1/2 and 2, ln m = 2 atanh((m - 1) / (m + 1)). */
LANE_INLINE vfloat vlog2(vfloat x)
{
    vint exponent = (vint)((vuint)x - 0x3f3504f3) >> 23;
    vfloat m = (vfloat)((vuint)x - ((vuint)exponent << 23)), z = (m - 1.0F) / (m + 1.0F), z2 = z * z;
    return vfloat_of(exponent) + z * ((2.88539008F + 0.96179669F * z2) + z2 * z2 * (0.57707802F + 0.41219858F * z2));
}

/* base >= 0. 0 to the power 0 is 1. */
LANE_INLINE vfloat vpow(vfloat base, vfloat exponent)
{
    return vexp2(exponent * vselect(vabove_zero(base), vlog2(base), vsplat(-1e30F)));
}

LANE_INLINE vfloat vexp(vfloat x)
{
    return vexp2(x * 1.44269504F);
}

struct angle {
    vfloat sin, cos;
};

/* For at most a few whole turns either way. */
LANE_INLINE struct angle angle_of_turns(vfloat turns)
{
    vfloat quarters = vfloor(turns * 4.0F + 0.5F), x = (turns - quarters * 0.25F) * (2 * PI), x2 = x * x;
    vfloat sin = x + x * x2 * (-1.0F / 6 + x2 * (1.0F / 120 + x2 * (-1.0F / 5040)));
    vfloat cos = 1.0F + x2 * (-0.5F + x2 * (1.0F / 24 + x2 * (-1.0F / 720 + x2 * (1.0F / 40320))));
    vuint quadrant = (vuint)vtruncate(quarters);
    vmask odd = vhas_bits((vint)quadrant, 1);
    return (struct angle){
        (vfloat)((vuint)vselect(odd, cos, sin) ^ (quadrant & 2) << 30),
        (vfloat)((vuint)vselect(odd, sin, cos) ^ ((quadrant + 1) & 2) << 30),
    };
}

LANE_INLINE vfloat vatan2(vfloat y, vfloat x)
{
    vfloat low = vmin(vabs(x), vabs(y)), high = vmax(vmax(vabs(x), vabs(y)), vsplat(1e-37F));
    vmask past_sixteenth = vgt(low, high * 0.41421356F);
    vfloat z = vselect(past_sixteenth, low - high, low) / vselect(past_sixteenth, low + high, high), z2 = z * z;
    vfloat tail = 1.0F / 9 + z2 * (-1.0F / 11 + z2 * (1.0F / 13));
    vfloat angle = z + z * z2 * (-1.0F / 3 + z2 * (0.2F + z2 * (-1.0F / 7 + z2 * tail)));
    angle += vonly(past_sixteenth, vsplat(PI / 4));
    angle = vselect(vgt(vabs(y), vabs(x)), PI / 2 - angle, angle);
    angle = vselect(vlt(x, vsplat(0)), PI - angle, angle);
    return vnegate_where(vlt(y, vsplat(0)), angle);
}

LANE_INLINE struct vvec3 v3_zero(void)
{
    return v3_all(vsplat(0));
}

LANE_INLINE struct vvec3 v3_only(vmask mask, struct vvec3 a)
{
    return v3_select(mask, a, v3_zero());
}

LANE_INLINE struct vvec3 v3_negate_where(vmask mask, struct vvec3 a)
{
    return v3_select(mask, v3_negate(a), a);
}

LANE_INLINE struct vvec3 v3_clamp(struct vvec3 a, float low, float high)
{
    return (struct vvec3){vclamp(a.x, low, high), vclamp(a.y, low, high), vclamp(a.z, low, high)};
}

LANE_INLINE struct vvec3 v3_mix(struct vvec3 from, struct vvec3 to, vfloat share)
{
    return v3_add_scaled(from, v3_sub(to, from), share);
}

LANE_INLINE vfloat v3_magnitude(struct vvec3 a)
{
    return v3_largest(v3_abs(a));
}

LANE_INLINE vfloat v3_length(struct vvec3 a)
{
    return vsqrt(v3_dot(a, a));
}

/* For vectors of any size, such as a tiny triangle's cross product, whose square would leave float's range. */
LANE_INLINE struct vvec3 v3_unit_of_any(struct vvec3 a)
{
    return v3_unit(v3_scale(a, (vfloat)(0x7f000000 - ((vuint)v3_magnitude(a) & 0x7f800000))));
}

LANE_INLINE struct vvec3 v3_reflect(struct vvec3 direction, struct vvec3 normal)
{
    return v3_add_scaled(direction, normal, -2.0F * v3_dot(direction, normal));
}

LANE_INLINE struct vvec3 v3_combine(struct vvec3 a, vfloat s, struct vvec3 b, vfloat t, struct vvec3 c, vfloat u)
{
    return v3_add_scaled(v3_add_scaled(v3_scale(a, s), b, t), c, u);
}

LANE_INLINE struct vvec3 transform_vector(const struct rt_transform *transform, struct vvec3 a)
{
    const float(*m)[4] = transform->m;
    return (struct vvec3){m[0][0] * a.x + m[0][1] * a.y + m[0][2] * a.z, m[1][0] * a.x + m[1][1] * a.y + m[1][2] * a.z,
                          m[2][0] * a.x + m[2][1] * a.y + m[2][2] * a.z};
}

LANE_INLINE struct vvec3 transform_point(const struct rt_transform *transform, struct vvec3 a)
{
    const float(*m)[4] = transform->m;
    return v3_add(transform_vector(transform, a), v3_splat(rt_vec3(m[0][3], m[1][3], m[2][3])));
}

/* Takes the inverse of the map that moves the points. */
LANE_INLINE struct vvec3 transform_normal(const struct rt_transform *inverse, struct vvec3 a)
{
    const float(*m)[4] = inverse->m;
    return (struct vvec3){m[0][0] * a.x + m[1][0] * a.y + m[2][0] * a.z, m[0][1] * a.x + m[1][1] * a.y + m[2][1] * a.z,
                          m[0][2] * a.x + m[1][2] * a.y + m[2][2] * a.z};
}

struct basis {
    struct vvec3 u, v, w;
};

/* The scene format's frame about a unit vector. It decides how the square of a rough reflection is turned. */
LANE_INLINE struct basis frame_of_format(struct vvec3 w)
{
    struct vvec3 size = v3_abs(w);
    vfloat zero = vsplat(0);
    vmask x_least = vle(size.x, size.y) & vle(size.x, size.z), y_least = vle(size.y, size.z);
    struct vvec3 u = v3_select(y_least, (struct vvec3){-w.z, zero, w.x}, (struct vvec3){-w.y, w.x, zero});
    u = v3_unit(v3_select(x_least, (struct vvec3){zero, -w.z, w.y}, u));
    return (struct basis){u, v3_cross(w, u), w};
}

/* A cheaper frame, for when its turn does not matter (Duff et al. 2017). */
LANE_INLINE struct basis frame_about(struct vvec3 w)
{
    vfloat sign = vnegate_where(vlt(w.z, vsplat(0)), vsplat(1)), a = -1.0F / (sign + w.z), b = w.x * w.y * a;
    return (struct basis){{1.0F + sign * w.x * w.x * a, sign * b, -sign * w.x}, {b, sign + w.y * w.y * a, -w.y}, w};
}

LANE_INLINE struct vvec3 basis_to_world(const struct basis *frame, struct vvec3 local)
{
    return v3_combine(frame->u, local.x, frame->v, local.y, frame->w, local.z);
}

LANE_INLINE struct vvec3 frame_to_local(const struct basis *frame, struct vvec3 world)
{
    return (struct vvec3){v3_dot(world, frame->u), v3_dot(world, frame->v), v3_dot(world, frame->w)};
}
