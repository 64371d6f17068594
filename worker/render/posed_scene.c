#include "worker/render/posed_scene.h"

#include "common/animation/pose.h"
#include "common/base/memory.h"

#include <stdlib.h>

static struct rt_moment moment_of(const struct rt_camera *camera)
{
    return camera->playing == RT_PLAY_NOTHING ? RT_STORED_POSE : (struct rt_moment){camera->playing, camera->time_s};
}

bool posed_scene_is_ready(const struct posed_scene *posed, const struct rt_camera *camera)
{
    struct rt_moment moment = moment_of(camera);
    return posed->prepared &&
           (!posed->still || (posed->moment.playing == moment.playing && posed->moment.time_s == moment.time_s));
}

void posed_scene_release(struct posed_scene *posed)
{
    if (posed->prepared) {
        render_scene_free(posed->prepared);
    }
    if (posed->still) {
        rt_scene_release(posed->still);
    }
    free(posed->still);
    posed->prepared = NULL;
    posed->still = NULL;
}

static bool aim(const struct rt_scene *scene, struct rt_camera *camera, struct rt_error *err)
{
    struct rt_posture posture;
    rt_posture_init(&posture, scene, moment_of(camera));
    bool ok = rt_posture_aim(&posture, camera, err);
    rt_posture_release(&posture);
    return ok;
}

static bool prepare(struct posed_scene *next, struct render_control *control, struct rt_error *err)
{
    if (rt_scene_is_animated(next->scene)) {
        next->still = rt_alloc(1, sizeof *next->still);
        /* The scene may have a camera for every frame, and each pose would aim them all. */
        struct rt_scene without_cameras = *next->scene;
        without_cameras.camera_count = 0;
        if (!rt_pose(next->still, &without_cameras, next->moment, next->pool, err)) {
            return false;
        }
    }
    next->prepared = render_scene_new(next->renderer, next->still ? next->still : next->scene, control);
    return next->prepared || rt_fail(err, RT_CANCELLED, "the scene's preparation was cancelled");
}

bool posed_scene_show(struct posed_scene *posed, struct rt_camera *camera, struct render_control *control,
                      struct rt_error *err)
{
    if (camera->node_index && !aim(posed->scene, camera, err)) {
        return false;
    }
    if (posed_scene_is_ready(posed, camera)) {
        return true;
    }
    struct posed_scene next = {posed->renderer, posed->pool, posed->scene, .moment = moment_of(camera)};
    if (!prepare(&next, control, err)) {
        posed_scene_release(&next);
        return false;
    }
    posed_scene_release(posed);
    *posed = next;
    return true;
}
