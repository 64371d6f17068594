/* common/animation/deform.h: meshes bent by their morphs and joints. */
#pragma once

#include "common/animation/posture.h"
#include "common/base/pool.h"

struct rt_deformation {
    uint32_t deformer_index, mesh_index; /* a pair that one of the scene's objects has */
    struct rt_mesh *posed;               /* the result: the scene's own mesh if nothing bends it */
};

/* Gives each a reference to its posed mesh, even after a failure, which is a vertex that is not finite. */
bool rt_deform(const struct rt_posture *posture, struct rt_deformation *deformations, size_t count,
               struct rt_pool *pool, struct rt_error *err);
