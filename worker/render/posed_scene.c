#include "worker/render/posed_scene.h"

#include "common/animation/pose.h"
#include "common/animation/shutter.h"
#include "common/base/memory.h"
#include "worker/render/renderer.h"

#include <stdlib.h>
#include <string.h>

static struct rt_moment moment_of(const struct rt_camera *camera)
{
    return camera->playing == RT_PLAY_NOTHING ? RT_STORED_POSE : (struct rt_moment){camera->playing, camera->time_s};
}

static float shutter_of(const struct rt_camera *camera)
{
    return camera->playing == RT_PLAY_NOTHING ? 0 : camera->shutter_s;
}

bool posed_scene_is_ready(const struct posed_scene *posed, const struct rt_camera *camera)
{
    struct rt_moment moment = moment_of(camera);
    return posed->prepared &&
           (!posed->still || (posed->moment.playing == moment.playing && posed->moment.time_s == moment.time_s &&
                              posed->shutter_s == shutter_of(camera)));
}

void posed_scene_release(struct posed_scene *posed)
{
    free(posed->pan);
    posed->pan = NULL;
    posed->is_aimed = false;
    render_scene_free(posed->prepared);
    if (posed->still) {
        rt_scene_release(posed->still);
    }
    free(posed->still);
    posed->prepared = NULL;
    posed->still = NULL;
}

static bool pose(struct posed_scene *next, struct rt_error *err)
{
    /* The scene may have a camera for every frame, and each pose would aim them all. */
    struct rt_scene scene = *next->scene;
    scene.camera_count = 0;
    next->still = rt_alloc(1, sizeof *next->still);
    return rt_pose(next->still, &scene, next->moment, next->pool, err) &&
           (next->shutter_s == 0 ||
            rt_shutter_sweep(next->still, &scene, next->moment, next->shutter_s, next->pool, &next->step_count, err));
}

static bool are_same_items(const void *a, uint32_t a_count, const void *b, uint32_t b_count, size_t item_bytes)
{
    return a_count == b_count && (a_count == 0 || memcmp(a, b, a_count * item_bytes) == 0);
}

/* As two poses are in which only the camera has moved. */
static bool are_same_stills(const struct rt_scene *a, const struct rt_scene *b)
{
    return !rt_scene_is_swept(a) && !rt_scene_is_swept(b) &&
           are_same_items(a->meshes, a->mesh_count, b->meshes, b->mesh_count, sizeof(void *)) &&
           are_same_items(a->objects, a->object_count, b->objects, b->object_count, sizeof *a->objects) &&
           are_same_items(a->lights, a->light_count, b->lights, b->light_count, sizeof *a->lights) &&
           are_same_items(a->materials, a->material_count, b->materials, b->material_count, sizeof *a->materials) &&
           are_same_items(a->textures, a->texture_count, b->textures, b->texture_count, sizeof *a->textures);
}

static bool move_on(struct posed_scene *posed, const struct rt_camera *camera, struct render_control *control,
                    struct rt_error *err)
{
    struct posed_scene next = {posed->renderer, posed->pool, posed->scene, .moment = moment_of(camera),
                               .shutter_s = shutter_of(camera)};
    bool ok = !rt_scene_is_animated(next.scene) || pose(&next, err);
    if (ok && next.still && posed->still && are_same_stills(next.still, posed->still)) {
        struct rt_scene *spare = next.still;
        next.still = posed->still;
        next.prepared = posed->prepared;
        posed->still = spare;
        posed->prepared = NULL;
    } else if (ok) {
        next.prepared = render_scene_new(next.renderer, next.still ? next.still : next.scene, control);
        ok = next.prepared || rt_fail(err, RT_CANCELLED, "the scene's preparation was cancelled");
    }
    if (ok) {
        struct posed_scene last = *posed;
        *posed = next;
        next = last;
    }
    posed_scene_release(&next);
    return ok;
}

static bool aim(struct posed_scene *posed, struct rt_camera *camera, struct rt_error *err)
{
    if (!posed->is_aimed || !are_same_items(&posed->given, 1, camera, 1, sizeof *camera)) {
        struct rt_pan *last = posed->pan;
        posed->given = posed->aimed = *camera;
        posed->is_aimed = rt_shutter_aim(posed->scene, &posed->aimed, posed->step_count, &posed->pan, err);
        posed->prepared->stage.pan = posed->pan;
        free(last);
    }
    *camera = posed->aimed;
    return posed->is_aimed;
}

bool posed_scene_show(struct posed_scene *posed, struct rt_camera *camera, struct render_control *control,
                      struct rt_error *err)
{
    bool had_none = !posed->prepared;
    bool ok = (posed_scene_is_ready(posed, camera) || move_on(posed, camera, control, err)) && aim(posed, camera, err);
    if (!ok && had_none) {
        posed_scene_release(posed);
    }
    return ok;
}
