/* worker/render/kernel/bsdf/sheen.h: the fibres of cloth, as KHR_materials_sheen has them from Estevez and Kulla,
 * "Production Friendly Microfacet Sheen BRDF", 2017. Directions are in the surface's frame. */
#pragma once

#include "worker/render/kernel/sampling/maths.h"

/* The range for which the fit of the shadowing holds. */
#define SHEEN_ROUGHNESS_MIN 0.07F

LANE_INLINE vfloat sheen_fit(vfloat alpha, vfloat x)
{
    vfloat smooth = (1.0F - alpha) * (1.0F - alpha);
    vfloat a = 21.5473F + 3.7772F * smooth, b = 3.82987F - 0.50552F * smooth, c = 0.19823F - 0.03022F * smooth;
    return a / (1.0F + b * vpow(x, c)) + (0.70367F * smooth - 1.97760F) * x - (4.32054F + 0.53913F * smooth);
}

/* Smith's lambda. */
LANE_INLINE vfloat sheen_shadowing(vfloat alpha, vfloat cosine)
{
    vfloat fit = sheen_fit(alpha, vpositive(vmin(cosine, 1.0F - cosine)));
    return vexp(vselect(vlt(cosine, vsplat(0.5F)), fit, 2.0F * sheen_fit(alpha, vsplat(0.5F)) - fit));
}

/* The BRDF of white fibres times the light's cosine. The shadowing is the sum of the view's and the light's. */
LANE_INLINE vfloat sheen_reflect(vfloat alpha, struct vvec3 view, struct vvec3 light, vfloat shadowing)
{
    struct vvec3 sum = v3_add(view, light);
    vfloat across = sum.x * sum.x + sum.y * sum.y, power = 1.0F / alpha;
    vfloat fibres = (2.0F + power) * vpow(across / (across + sum.z * sum.z), 0.5F * power);
    return fibres / ((1.0F + shadowing) * view.z * (8 * PI));
}
