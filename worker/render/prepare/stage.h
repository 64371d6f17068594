/* worker/render/prepare/stage.h: a scene with everything that the kernel looks up. Read-only while tracing. */
#pragma once

#include "common/scene/scene.h"
#include "worker/render/bvh/world.h"
#include "worker/render/prepare/albedos.h"
#include "worker/render/prepare/lighting.h"
#include "worker/render/prepare/solids.h"
#include "worker/render/prepare/traits.h"

struct object_space {
    struct rt_transform object_from_world;
    float stretch;                  /* about the most by which the object's transform lengthens anything */
    float volume_scale;             /* the size of its determinant */
    int32_t traits;                 /* enum surface_trait bits */
    const struct rt_flight *flight; /* if not NULL, it stands in for both transforms */
    const struct rt_bend *bend;     /* and this for the positions and normals of its mesh */
    bool transformed, moves;
    bool mapped; /* has textures, vertex colours or a grain */
};

struct stage {
    const struct rt_scene *scene;
    struct world *world;
    struct object_space *placements; /* by object */
    bool moves;                      /* some object or light does */
    int32_t traits;                  /* of all objects together */
    const struct rt_pan *pan;        /* of the camera that is rendered; NULL if its view stays */
    struct solids solids;
    struct texturing texturing;
    struct lighting lighting;
    const struct albedos *albedos; /* if any material needs it */
};

/* Sets all but world and albedos. False if cancelled; release the stage either way. */
bool stage_init(struct stage *stage, const struct rt_scene *scene, struct derived_cache *cache, struct rt_pool *pool,
                struct render_control *control);
void stage_release(struct stage *stage);
