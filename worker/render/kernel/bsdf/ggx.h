/* worker/render/kernel/bsdf/ggx.h: the metallic-roughness material.
 *
 * A GGX lobe with height-correlated masking, scaled up for the light that bounces more than once among its facets
 * (Turquin 2019), over a diffuse base that gets what the lobe does not reflect. A white one keeps all its energy. */
#pragma once

#include "worker/render/kernel/bsdf/fresnel.h"
#include "worker/render/kernel/surface/surface.h"

/* The material as seen from one direction. */
struct ggx {
    struct vvec3 head_on; /* reflectance of a facet */
    struct vvec3 boost;   /* for repeated bounces */
    struct vvec3 diffuse; /* over pi */
    vfloat alpha, cos_view;
    vfloat view_masking;
    vfloat lobe_chance; /* with which a bounce follows the lobe rather than the base */
};

struct reflection {
    struct vvec3 value; /* the BRDF times the light's cosine */
    vfloat density;     /* with which a bounce goes that way */
};

#define ggx_init ISA_NAME(ggx_init)
#define ggx_reflect ISA_NAME(ggx_reflect)
#define ggx_bounce ISA_NAME(ggx_bounce)
#define ggx_fill_table ISA_NAME(ggx_fill_table)

void ggx_init(struct ggx *ggx, const struct ggx_table *table, const struct finish *finish, vfloat cos_view);
/* The view and light point away from the surface, and cos_light > 0. */
struct reflection ggx_reflect(const struct ggx *ggx, const struct vvec3 *normal, const struct vvec3 *view,
                              const struct vvec3 *light, vfloat cos_light);
/* In the frame whose z is the normal. The direction may point below the surface. */
struct vvec3 ggx_bounce(const struct ggx *ggx, struct vvec3 view, struct draw draw);
void ggx_fill_table(struct ggx_table *table);
