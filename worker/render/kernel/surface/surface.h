/* worker/render/kernel/surface/surface.h: the place that a ray hit, and its material there. */
#pragma once

#include "worker/render/kernel/path/path.h"
#include "worker/render/prepare/stage.h"
#include "worker/render/trace/trace.h"

/* What the material and its textures say. */
struct finish {
    struct vvec3 diffuse, specular;
    vfloat exponent, roughness, metallic;
};

/* The rest of a layered material. A value holds only in lanes that have the trait named beside it. */
struct layers {
    vfloat index;           /* TRAIT_LAYERED */
    vfloat specular_weight; /* TRAIT_TINTED */
    struct vvec3 specular_tint;
    vfloat transmission;         /* TRAIT_TRANSMITS */
    vfloat coat, coat_roughness; /* TRAIT_COAT */
    struct vvec3 coat_normal;
    struct vvec3 sheen; /* TRAIT_SHEEN */
    vfloat sheen_roughness;
    vfloat anisotropy;    /* TRAIT_ANISOTROPIC */
    struct vvec3 tangent; /* along which highlights stretch; of any length, and 0 for any direction */
    vfloat iridescence, film_index, film_nm; /* TRAIT_FILM */
    vfloat translucency;                     /* TRAIT_TRANSLUCENT */
    struct vvec3 translucency_tint;
};

/* Lanes outside `hit` are unspecified. */
struct surface_packet {
    struct vvec3 position;
    struct vvec3 normal; /* for shading: unit, and turned to the ray's side where the material or object says so */
    struct vvec3 flat;   /* the true normal, on the ray's side; for TRAIT_LAYERED */
    struct vvec3 lift;   /* reflected and shadow rays start at position + lift, refracted ones at position - lift */
    struct vvec3 glow;   /* emission or an unlit colour */
    struct vvec3 ambient;
    vfloat footprint; /* the width of the path's cone here, if a texture has levels */
    struct finish finish;
    vint material;
    vint traits; /* enum surface_trait bits */
    vmask hit;
    vmask leaving; /* the ray meets the back of glass, or of a layered surface */
    vmask lit;     /* light falls here */
    struct layers layers;
};

LANE_INLINE vmask surface_has(const struct surface_packet *surface, int32_t any_of_traits)
{
    return surface->hit & vhas_bits(surface->traits, any_of_traits);
}

#define surface_find ISA_NAME(surface_find)
#define surface_prefetch ISA_NAME(surface_prefetch)

/* Scattered hits each wait for a triangle and then for its vertices. Asking for all ahead lets the waits overlap. */
void surface_prefetch(const struct stage *stage, const struct hit_packet *hits, int packet_count);
/* Fills the packets whose bit is set. Their `hit` is set already, and has a lane. */
void surface_find(const struct stage *stage, const struct path_packet *paths, const struct hit_packet *hits,
                  unsigned packets, struct surface_packet *surfaces);
