/* worker/render/kernel/light/choose.h: chooses a source from the light tree by what it may give a point. */
#pragma once

#include "worker/render/kernel/light/stance.h"
#include "worker/render/kernel/sampling/random.h"
#include "worker/render/prepare/light_tree.h"

struct lit_point {
    const struct vvec3 *position;
    const vint *stance, *gleam; /* with no gleam, the surface is matte */
};

#define light_tree_choose ISA_NAME(light_tree_choose)
#define light_tree_chance ISA_NAME(light_tree_chance)
#define light_tree_estimate ISA_NAME(light_tree_estimate)

/* The tree has a root. Every source in it has some chance, since the sketches may be wrong. */
void light_tree_choose(const struct light_tree *tree, struct lit_point point, const vuint *bits, vmask lanes,
                       struct choice *source);
/* Of the sources at these branches. 1 for a lone source, and in the other lanes. */
vfloat light_tree_chance(const struct light_tree *tree, struct lit_point point, const vint *branches, vmask lanes);
/* About the irradiance from a lone source or the root, if nothing were in the way. */
vfloat light_tree_estimate(const struct light_tree *tree, uint32_t branch, struct lit_point point);
