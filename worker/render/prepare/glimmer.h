/* worker/render/prepare/glimmer.h: a rough sketch of something that shines, by which lights are grouped and chosen.
 *
 * Its intensity is taken to fall linearly with the cosine to its axis, and to reach 0 at its edge. */
#pragma once

#include "common/math/transform.h"

#include <stdint.h>

struct glimmer {
    double flux;           /* over pi */
    struct rt_box box;     /* holds all of it */
    struct rt_vec3 center; /* of its light */
    float spread;          /* the root mean square distance of its light from there */
    struct rt_vec3 axis;
    float cos_edge; /* -1 if it shines all round */
    uint32_t index; /* for the caller */
};

/* One that fills the box and shines all round. */
struct glimmer glimmer_in_box(struct rt_box box, double flux);
struct glimmer glimmer_moved(const struct glimmer *glimmer, const struct rt_transform *transform);
/* Takes at least one. */
struct glimmer glimmers_joined(const struct glimmer *glimmers, uint32_t count);
/* Sorts two or more into two groups that are small for their light, and returns the size of the first. */
uint32_t glimmers_split(struct glimmer *glimmers, uint32_t count);

static inline double box_diagonal(struct rt_box box)
{
    return rt_length(rt_sub(box.hi, box.lo));
}
