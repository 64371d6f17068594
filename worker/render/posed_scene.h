/* worker/render/posed_scene.h: a scene made ready for one camera's moment and shutter after another.
 *
 * It holds one pose. Each is built before the last is freed, so what does not move keeps its BVH and its tables. */
#pragma once

#include "common/animation/posture.h"
#include "worker/render/render.h"

/* Set the first three fields, which are borrowed, and zero the rest. */
struct posed_scene {
    struct renderer *renderer;
    struct rt_pool *pool;
    const struct rt_scene *scene; /* validated; it need not be animated */

    struct render_scene *prepared; /* for the camera that was last shown, and no other */
    struct rt_scene *still;        /* NULL where the scene is one itself */
    struct rt_moment moment;
    float shutter_s;
    uint32_t step_count; /* of the open shutter */
    /* The last camera, since a worker shows the same one for every lease. */
    bool is_aimed;
    struct rt_camera given, aimed;
    struct rt_pan *pan;
};

/* Whether showing this camera would build nothing. */
bool posed_scene_is_ready(const struct posed_scene *posed, const struct rt_camera *camera);
/* Poses the scene for the camera's time and shutter, and aims a camera that follows a node. That unties it, so pass a
 * fresh copy each time. After a failure, which may be RT_CANCELLED, another camera can still be shown. The control may
 * be NULL. */
bool posed_scene_show(struct posed_scene *posed, struct rt_camera *camera, struct render_control *control,
                      struct rt_error *err);
void posed_scene_release(struct posed_scene *posed);
