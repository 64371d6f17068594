#include "worker/render/prepare/stage.h"

#include "common/base/memory.h"

#include <stdlib.h>

enum { OBJECTS_PER_STEP = 4096 };

static float stretch_of(const struct rt_transform *transform)
{
    float stretch = 0;
    for (int row = 0; row < 3; row++) {
        const float *m = transform->m[row];
        stretch = RT_MAX(stretch, fabsf(m[0]) + fabsf(m[1]) + fabsf(m[2]));
    }
    return stretch;
}

static struct object_space place(const struct stage *stage, const struct rt_object *object)
{
    const struct rt_scene *scene = stage->scene;
    struct object_space placement = {
        .object_from_world = RT_IDENTITY,
        .stretch = 1,
        .volume_scale = 1,
        .flight = rt_scene_flight(scene, object),
        .bend = rt_scene_bend(scene, object),
        .transformed = !rt_is_identity(&object->world_from_object),
        .moves = !rt_is_zero(object->motion),
        .traits = traits_of(scene, object),
    };
    const struct rt_mesh *mesh = object->shape == RT_SHAPE_MESH ? scene->meshes[object->mesh_index] : NULL;
    placement.mapped = stage->texturing.uses[object->material_index] || (mesh && (mesh->colors || mesh->tints));
    if (placement.transformed) {
        rt_invert(&placement.object_from_world, &object->world_from_object);
        placement.volume_scale = (float)fabs(rt_determinant(&object->world_from_object));
        placement.stretch = stretch_of(&object->world_from_object);
    }
    for (uint32_t key = 1; placement.flight && key <= placement.flight->step_count; key++) {
        placement.stretch = fmaxf(placement.stretch, stretch_of(&placement.flight->keys[key]));
    }
    return placement;
}

bool stage_init(struct stage *stage, const struct rt_scene *scene, struct derived_cache *cache, struct rt_pool *pool,
                struct render_control *control)
{
    *stage = (struct stage){
        .scene = scene,
        .placements = rt_alloc_bulk(scene->object_count, sizeof *stage->placements),
    };
    solids_init(&stage->solids, scene, cache);
    bool going = texturing_init(&stage->texturing, scene, cache, pool, control) &&
                 lighting_init(&stage->lighting, scene, &stage->texturing, control);
    stage->moves = stage->lighting.moves;
    for (uint32_t index = 0; going && index < scene->object_count; index++) {
        struct object_space *placement = &stage->placements[index];
        *placement = place(stage, &scene->objects[index]);
        stage->moves |= placement->moves;
        stage->traits |= placement->traits;
        going = index % OBJECTS_PER_STEP != 0 || render_control_step(control);
    }
    return going;
}

void stage_release(struct stage *stage)
{
    lighting_release(&stage->lighting);
    texturing_release(&stage->texturing);
    solids_release(&stage->solids);
    free(stage->placements);
    *stage = (struct stage){0};
}
