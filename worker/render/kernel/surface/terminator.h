/* worker/render/kernel/surface/terminator.h: where a ray starts that leaves a surface.
 *
 * A coarse mesh with smooth normals would shade itself in black facets along the edge of its shadow. So rays that graze
 * it start on the rounder shape that its normals stand for (Hanika, "Hacking the Shadow Terminator", 2021). */
#pragma once

#include "worker/render/kernel/surface/surface.h"

/* Rays whose cosine to the triangle is under this start higher, and all the way up once they point into it. */
#define GRAZING_COSINE 0.1F

#define terminator_bulge ISA_NAME(terminator_bulge)

/* From the hit to the rounder shape, where that lies on the given side of the triangle. For TRAIT_CURVED lanes. */
struct vvec3 terminator_bulge(const struct stage *stage, const struct hit_packet *hits, const vfloat *time,
                              const struct vvec3 *side, vmask lanes);

/* The lanes of `through` leave on the far side. Only those of `diffused` may start higher: the pictures in a mirror or
 * glass would break. */
LANE_INLINE struct vvec3 surface_start(const struct stage *stage, const struct surface_packet *surface,
                                       const struct hit_packet *hits, const vfloat *time, struct vvec3 direction,
                                       vmask through, vmask diffused)
{
    struct vvec3 start = v3_add(surface->position, v3_negate_where(through, surface->lift));
    if (!(stage->traits & TRAIT_CURVED)) {
        return start;
    }
    struct vvec3 side = v3_negate_where(through, surface->flat);
    vfloat rise = 1.0F - v3_dot(side, direction) * (1 / GRAZING_COSINE);
    /* Moving off a solid could put the ray inside the next one. */
    vmask grazes =
        diffused & vabove_zero(rise) & vieq(surface->traits & (TRAIT_CURVED | TRAIT_SOLID), visplat(TRAIT_CURVED));
    if (vany(grazes)) {
        start = v3_select(
            grazes, v3_add_scaled(start, terminator_bulge(stage, hits, time, &side, grazes), vmin(rise, vsplat(1))),
            start);
    }
    return start;
}
