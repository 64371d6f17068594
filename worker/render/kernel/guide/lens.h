/* worker/render/kernel/guide/lens.h: directions from a surface towards a guide's lenses.
 *
 * Each lens lies in a window of bearings and heights round the normal, in which directions are drawn by their cosine.
 * So they are the bounces of a matte surface that would have gone there. */
#pragma once

#include "worker/render/kernel/sampling/random.h"
#include "worker/render/prepare/guide.h"

struct lens_window {
    vfloat x, y;       /* its middle bearing in the frame, unit */
    vfloat turns;      /* how far it extends to each side */
    struct angle edge; /* the same */
    vfloat low, high;  /* the squared cosines to the normal between which it lies */
    vfloat appeal;     /* the guide's, for that way */
};

struct lens_view {
    struct basis frame;
    struct lens_window windows[LENSES_MAX];
    uint32_t count;
    vfloat total; /* of their shares of all bounces, times their appeal */
};

#define lenses_view ISA_NAME(lenses_view)
#define lenses_draw ISA_NAME(lenses_draw)
#define lenses_density ISA_NAME(lenses_density)

/* The normal is unit. */
void lenses_view(struct lens_view *view, const struct guide *guide, const struct vvec3 *position,
                 const struct vvec3 *normal);
/* These two are for lanes whose total is above 0. Directions are unit. */
struct vvec3 lenses_draw(const struct lens_view *view, const struct draw *draw);
vfloat lenses_density(const struct lens_view *view, const struct vvec3 *direction);
