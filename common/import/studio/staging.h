/* common/import/studio/staging.h: the camera, light, floor and exposure that a model gets where it brings none.
 *
 * A stage first sees every model or pose that it will hold, and then dresses each alike, so that nothing jumps from
 * one frame to the next. It keeps a few numbers of each, and no geometry. */
#pragma once

#include "common/base/pool.h"
#include "common/scene/scene.h"

struct rt_stage;

enum rt_floor {
    RT_FLOOR_NONE,
    RT_FLOOR_USUAL, /* under a model that gets the lamps, and has no camera */
    RT_FLOOR_ALWAYS,
};

/* The upright is an axis of either sign, or zero for that of the path's format. */
struct rt_vec3 rt_stage_upright(const char *path, struct rt_vec3 upright);
struct rt_stage *rt_stage_new(const char *path, struct rt_vec3 upright, enum rt_floor floor);
void rt_stage_free(struct rt_stage *stage);
void rt_stage_survey(struct rt_stage *stage, const struct rt_scene *model);
/* The same for every pose that an animated model takes as these clips play. The pool may be NULL. */
bool rt_stage_survey_clips(struct rt_stage *stage, const struct rt_scene *model, uint32_t playing, struct rt_pool *pool,
                           struct rt_error *err);
/* Call once all have been surveyed. Names the model's images after the path, and validates it. A floor comes last among
 * its objects. */
bool rt_stage_dress(struct rt_stage *stage, struct rt_scene *model, const char *path, struct rt_error *err);

/* An endless one, just under the box. */
void stage_add_floor(struct rt_scene *scene, struct rt_box bounds, struct rt_vec3 upright);
/* A path-traced camera with no name or output yet. The field of view is the vertical one. */
bool stage_camera(struct rt_camera *out, struct rt_vec3 position, struct rt_vec3 gaze, struct rt_vec3 up,
                  float fov_degrees, double aspect, struct rt_error *err);
