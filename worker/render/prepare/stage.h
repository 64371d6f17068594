/* worker/render/prepare/stage.h: a scene with everything that the kernel looks up. Read-only while tracing. */
#pragma once

#include "common/scene/scene.h"
#include "worker/render/bvh/world.h"
#include "worker/render/prepare/albedos.h"
#include "worker/render/prepare/environment.h"
#include "worker/render/prepare/solids.h"
#include "worker/render/prepare/traits.h"

struct object_space {
    struct rt_transform object_from_world;
    float stretch;         /* about the most by which the object's transform lengthens anything */
    float volume_scale;    /* the size of its determinant */
    uint32_t source_index; /* if the object is sampled as a light; else RT_NONE */
    int32_t traits;        /* enum surface_trait bits */
    bool transformed, moves;
    bool mapped; /* has textures, vertex colours or a grain */
};

/* A light other than the environment, or an object that glows. */
struct source {
    const struct rt_light *light; /* NULL for an object */
    struct rt_vec3 edges[2];      /* of an area light */
    uint32_t object_index;
    const struct distribution *triangles; /* a glowing mesh's, by area */
};

struct stage {
    const struct rt_scene *scene;
    struct world *world;
    struct object_space *placements; /* by object */
    bool moves;                      /* some object or light does */
    bool has_mipmaps;
    int32_t traits; /* of all objects together */
    struct solids solids;

    struct source *sources;
    uint32_t source_count;
    struct distribution sources_by_power;
    struct distribution *mesh_areas; /* by mesh; filled for those that glow */
    struct environment environment;
    const struct albedos *albedos; /* if any material needs it */
};

/* Sets all but world and albedos. False if cancelled; release the stage either way. */
bool stage_init(struct stage *stage, const struct rt_scene *scene, struct render_control *control);
void stage_release(struct stage *stage);
