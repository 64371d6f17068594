/* worker/render/bvh/refit.h: a tree of the same shape round the same triangles, in another place. */
#pragma once

#include "common/scene/assets.h"
#include "worker/render/bvh/tree.h"

/* The model has pairs that were joined by index, and at least one. The mesh has the triangles of the model's. */
void tree_refit(struct tree *tree, const struct tree *model, const struct rt_mesh *mesh);
