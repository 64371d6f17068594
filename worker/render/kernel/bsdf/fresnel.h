/* worker/render/kernel/bsdf/fresnel.h: the share of light that a smooth boundary reflects, by the cosine of incidence.
 */
#pragma once

#include "worker/render/kernel/sampling/maths.h"

/* How far Schlick's approximation has gone from its head-on value towards 1. */
LANE_INLINE vfloat schlick_ramp(vfloat cosine)
{
    vfloat rest = vpositive(1.0F - cosine), square = rest * rest;
    return square * square * rest;
}

LANE_INLINE vfloat fresnel_schlick(vfloat head_on, vfloat cosine)
{
    return head_on + (1.0F - head_on) * schlick_ramp(cosine);
}

LANE_INLINE vfloat fresnel_conductor(vfloat n, vfloat k, vfloat cosine)
{
    vfloat a = n * n + k * k, cross = 2.0F * n * cosine, square = cosine * cosine;
    return 0.5F *
           ((a - cross + square) / (a + cross + square) + (a * square - cross + 1.0F) / (a * square + cross + 1.0F));
}

/* The head-on reflectance between two media whose indices have this ratio, either way up. */
LANE_INLINE vfloat fresnel_head_on(vfloat eta)
{
    vfloat root = (eta - 1.0F) / (eta + 1.0F);
    return root * root;
}

/* Snell's law: 0 past the critical angle. eta is the near side's index over the far side's. */
LANE_INLINE vfloat refracted_cosine(vfloat eta, vfloat cos_in)
{
    return vsqrt(vpositive(1.0F - eta * eta * (1.0F - cos_in * cos_in)));
}

/* eta is the near side's index over the far side's. */
LANE_INLINE vfloat fresnel_dielectric(vfloat eta, vfloat cos_in, vfloat cos_out)
{
    vfloat parallel = (cos_in - eta * cos_out) / (cos_in + eta * cos_out);
    vfloat perpendicular = (eta * cos_in - cos_out) / (eta * cos_in + cos_out);
    return 0.5F * (parallel * parallel + perpendicular * perpendicular);
}
