/* rtctl/frames/shot.h: one of a scene's cameras under the flags, from which each of its frames follows.
 *
 * All that frames share is settled without regard to which are picked, so each is the same alone or in any range. */
#pragma once

#include "rtctl/frames/timeline.h"
#include "rtctl/local/renderer.h"

struct shot {
    const struct rt_scene *scene;
    const struct frame_options *options;
    struct timeline timeline;
    struct rt_camera given;
    struct rt_camera camera; /* at time 0, with the flags applied. Its outputs are those of every frame */
    struct rt_scene opening; /* an animated scene at time 0, if a flag has to find the subject in it */
    struct rt_vec3 pivot;    /* of an orbit */
};

/* Borrows the scene and the options, and fills in the timeline. Release it only after a success. */
bool shot_init(struct shot *shot, const struct rt_camera *camera, const struct rt_scene *scene,
               const struct frame_options *options, struct rt_error *err);
/* Fills in the rest. */
bool shot_prepare(struct shot *shot, const struct local_renderer *renderer, struct rt_error *err);
/* Gives a tone operator one exposure for a whole clip or orbit. A plain still keeps its own. */
bool shot_expose(struct shot *shot, const struct local_renderer *renderer, struct rt_error *err);
bool shot_frame(const struct shot *shot, uint32_t number, struct rt_camera *out, struct rt_error *err);
void shot_release(struct shot *shot);
