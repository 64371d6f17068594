/* worker/render/kernel/surface/surface.h: the place that a ray hit, and its material there. */
#pragma once

#include "worker/render/kernel/integrator/path.h"
#include "worker/render/prepare/stage.h"
#include "worker/render/trace/trace.h"

/* What the material and its textures say. */
struct finish {
    struct vvec3 diffuse, specular;
    vfloat exponent, roughness, metallic;
};

/* Lanes outside `hit` are unspecified. */
struct surface_packet {
    struct vvec3 position;
    struct vvec3 normal; /* for shading: unit, and turned to the ray's side where the material or object says so */
    struct vvec3 lift;   /* reflected and shadow rays start at position + lift, refracted ones at position - lift */
    struct vvec3 glow;   /* emission or an unlit colour */
    struct vvec3 ambient;
    struct finish finish;
    vint material;
    vint traits; /* enum surface_trait bits */
    vmask hit;
    vmask leaving; /* the ray is on its way out of a solid */
    vmask lit;     /* light falls here */
};

LANE_INLINE vmask surface_has(const struct surface_packet *surface, int32_t any_of_traits)
{
    return surface->hit & vhas_bits(surface->traits, any_of_traits);
}

#define surface_find ISA_NAME(surface_find)

/* Fills the packets whose bit is set. Their `hit` is set already, and has a lane. */
void surface_find(const struct stage *stage, const struct path_packet *paths, const struct hit_packet *hits,
                  unsigned packets, struct surface_packet *surfaces);
