/* worker/render/bvh/world.h: a scene's objects, arranged for tracing. */
#pragma once

#include "common/base/pool.h"
#include "common/scene/scene.h"
#include "worker/render/control.h"
#include "worker/render/isa.h"

/* Owns the BVHs of meshes, each for as long as a live world uses it. */
struct world_builder;
struct world;

/* Borrows the pool. The instruction set is resolved, and is the one whose kernel will trace the worlds. */
struct world_builder *world_builder_new(struct rt_pool *pool, enum render_isa isa);
void world_builder_free(struct world_builder *builder);

/* Borrows the validated scene. NULL if cancelled. */
struct world *world_new(struct world_builder *builder, const struct rt_scene *scene, struct render_control *control);
void world_free(struct world *world);

static inline bool material_is_solid(const struct rt_material *material)
{
    return material->kind == RT_MATERIAL_LAYERED &&
           (material->flags & (RT_LAYERS_SOLID | RT_LAYERS_UNLIT)) == RT_LAYERS_SOLID &&
           (material->layers.transmission > 0 || material->layers.translucency > 0);
}

/* A place on an object. */
struct surface_spot {
    uint32_t object_index;
    uint32_t part; /* with the next two, as in a hit */
    float u, v;
    struct rt_vec3 point; /* in the world; this and the time are given only if the object is no mesh */
    float time;
};

/* The chance that a ray meets the surface there. */
typedef float coverage_function(const void *context, const struct surface_spot *spot);

/* A world whose materials have alpha needs this before it is traced. */
void world_set_coverage(struct world *world, coverage_function *coverage_at, const void *context);
