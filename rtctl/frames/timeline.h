/* rtctl/frames/timeline.h: which frames a camera makes of a scene, and the moment of each. */
#pragma once

#include "common/scene/scene.h"
#include "rtctl/frames/flags/options.h"

struct timeline {
    uint32_t playing; /* RT_PLAY_NOTHING for the stored pose */
    bool runs;        /* time follows the frame's number; otherwise it stands at time_s */
    bool loops;
    bool is_numbered; /* the camera makes the frames first to last, and not one still */
    uint32_t first, last, number_at_zero;
    double fps, time_s, shutter_s, length_s;
};

/* Whether some frame may show the scene in another pose than the stored one. */
bool timeline_moves_scene(const struct time_options *options, const struct rt_scene *scene);
bool timeline_init(struct timeline *out, const struct frame_options *options, const struct rt_scene *scene,
                   const struct rt_camera *camera, struct rt_error *err);
double timeline_time_s(const struct timeline *timeline, uint32_t number);
/* False for a camera with a range of frames that --time lies outside of. */
bool timeline_shows_camera(const struct time_options *options, const struct rt_camera *camera);
/* Gives the camera its moment, and the view that it has then if it follows a node. */
bool timeline_place(const struct timeline *timeline, const struct rt_scene *scene, double time_s,
                    struct rt_camera *camera, struct rt_error *err);
/* Call once the flags have had their way with the view. A frame goes on following its node only if the shutter is open
 * and the node gives it this very view. */
void timeline_settle(const struct rt_scene *scene, struct rt_camera *frame);
