/* worker/render/kernel/bsdf/records.h: the answers that a material of either kind gives. */
#pragma once

#include "worker/render/kernel/surface/surface.h"

/* How a sampled ray leaves its surface. */
enum lobe {
    LOBE_DIFFUSE = 1 << 0,
    LOBE_THROUGH = 1 << 1,  /* on the other side */
    LOBE_SHARP = 1 << 2,    /* in a way that no light sample could: it has no density */
    LOBE_STRAIGHT = 1 << 3, /* through a pane, which shadow rays cross too */
};

/* Which rays an integrator asks for. */
enum bounce_style {
    BOUNCE_EVEN,      /* one ray, which the course's materials spread evenly over the hemisphere */
    BOUNCE_BY_COSINE, /* one ray, which favours the normal */
    BOUNCE_FORKED,    /* a reflection and a refraction, and nothing diffuse */
};

struct bsdf_value {
    struct vvec3 value;  /* the BSDF times the light's cosine */
    vfloat density;      /* with which a sample goes that way */
    struct vvec3 forked; /* under BOUNCE_FORKED, the part of the value that its rays carry too */
};

struct bsdf_sample {
    struct vvec3 direction;
    struct vvec3 weight; /* value over density; black in lanes that have no ray */
    vfloat density;
    vint lobe;   /* enum lobe bits */
    vint medium; /* for path_packet.medium */
};

struct bsdf_fork {
    struct bsdf_sample reflected, refracted;
};

LANE_INLINE struct bsdf_sample bsdf_no_sample(struct vvec3 direction)
{
    return (struct bsdf_sample){direction, v3_zero(), vsplat(0), visplat(LOBE_SHARP), visplat(-1)};
}

LANE_INLINE struct bsdf_sample bsdf_sample_select(vmask mask, const struct bsdf_sample *a, const struct bsdf_sample *b)
{
    return (struct bsdf_sample){v3_select(mask, a->direction, b->direction), v3_select(mask, a->weight, b->weight),
                                vselect(mask, a->density, b->density), viselect(mask, a->lobe, b->lobe),
                                viselect(mask, a->medium, b->medium)};
}
