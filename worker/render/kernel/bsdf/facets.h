/* worker/render/kernel/bsdf/facets.h: GGX microfacets with height-correlated masking, for one bounce and no Fresnel
 * term. Directions are in the surface's frame, whose z is the normal, and point away from it. */
#pragma once

#include "worker/render/kernel/bsdf/fresnel.h"
#include "worker/render/kernel/sampling/random.h"

/* Sharper lobes than this are lost in float's rounding. */
#define ALPHA_MIN 0.001F
#define COSINE_MIN 0.001F

/* The facets as seen from one direction. */
struct facets {
    struct vvec3 view;
    vfloat alpha_x, alpha_y;
    vfloat view_masking;
};

/* The facets that send the view towards a light. */
struct glint {
    vfloat value;   /* the BSDF times the light's cosine */
    vfloat density; /* of the light, when visible facets are drawn */
    vfloat cosine;  /* between the view and those facets */
};

LANE_INLINE vfloat alpha_of(vfloat roughness)
{
    return vclamp(roughness * roughness, ALPHA_MIN, 1);
}

/* The cosine times (1 + 2 lambda), in Smith's terms. */
LANE_INLINE vfloat facets_masking(const struct facets *facets, struct vvec3 direction)
{
    return v3_length((struct vvec3){direction.x * facets->alpha_x, direction.y * facets->alpha_y, direction.z});
}

LANE_INLINE struct facets facets_seen_from(struct vvec3 view, vfloat alpha_x, vfloat alpha_y)
{
    struct facets facets = {{view.x, view.y, vmax(view.z, vsplat(COSINE_MIN))}, alpha_x, alpha_y, vsplat(0)};
    facets.view_masking = facets_masking(&facets, facets.view);
    return facets;
}

/* The distribution at a normal of any length, whose square is given. */
LANE_INLINE vfloat facets_towards(const struct facets *facets, struct vvec3 normal, vfloat square)
{
    vfloat area = facets->alpha_x * facets->alpha_y;
    struct vvec3 stretched = {normal.x * facets->alpha_y, normal.y * facets->alpha_x, normal.z * area};
    vfloat peak = area * square / v3_dot(stretched, stretched);
    return area * peak * peak * (1 / PI);
}

/* A facet normal that the view sees, drawn from a spherical cap (Dupuy and Benyoub 2023). */
LANE_INLINE struct vvec3 facets_draw(const struct facets *facets, struct draw draw)
{
    struct vvec3 view = facets->view;
    struct vvec3 stretched = v3_scale((struct vvec3){view.x * facets->alpha_x, view.y * facets->alpha_y, view.z},
                                      1.0F / facets->view_masking);
    struct vvec3 half = v3_add(cap_direction(draw, 1.0F + stretched.z), stretched);
    return v3_unit((struct vvec3){half.x * facets->alpha_x, half.y * facets->alpha_y, half.z});
}

LANE_INLINE struct vvec3 mirrored_by(struct vvec3 view, struct vvec3 facet)
{
    return v3_reflect(v3_negate(view), facet);
}

/* Here and below, eta is the far side's index over the near side's. */
LANE_INLINE struct vvec3 refracted_by(struct vvec3 view, struct vvec3 facet, vfloat eta)
{
    vfloat inverse = 1.0F / eta, cosine = v3_dot(view, facet);
    return v3_add_scaled(v3_scale(view, -inverse), facet, inverse * cosine - refracted_cosine(inverse, cosine));
}

/* For a light above the surface. */
LANE_INLINE struct glint facets_reflect(const struct facets *facets, struct vvec3 light)
{
    struct vvec3 sum = v3_add(facets->view, light);
    vfloat square = v3_dot(sum, sum), half_share = 0.5F * facets_towards(facets, sum, square),
           cos_view = facets->view.z;
    return (struct glint){
        half_share * light.z / (light.z * facets->view_masking + cos_view * facets_masking(facets, light)),
        half_share / (cos_view + facets->view_masking),
        0.5F * vsqrt(square),
    };
}

/* For a light below it (Walter et al. 2007). The facets that the more slanted ray sees are taken to be open to the
 * other too, which is exact as eta nears 1. */
LANE_INLINE struct glint facets_refract(const struct facets *facets, struct vvec3 light, vfloat eta)
{
    struct vvec3 sum = v3_add_scaled(facets->view, light, eta);
    vfloat square = v3_dot(sum, sum);
    struct vvec3 facet = v3_scale(sum, vflip_sign(1.0F / vsqrt(square), sum.z));
    vfloat cos_in = v3_dot(facets->view, facet), cos_out = -v3_dot(light, facet), cos_view = facets->view.z;
    vfloat view_open = 2.0F * cos_view / (cos_view + facets->view_masking);
    vfloat light_open = -2.0F * light.z / (facets_masking(facets, light) - light.z);
    vfloat unmasked = facets_towards(facets, facet, vsplat(1)) * cos_in * cos_out * eta * eta / (square * cos_view);
    unmasked = vonly(vabove_zero(cos_in) & vabove_zero(cos_out), unmasked);
    return (struct glint){unmasked * vmin(view_open, light_open), unmasked * view_open, vclamp(cos_in, 0, 1)};
}
