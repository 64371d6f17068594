/* common/animation/shutter.h: a still's motion while the shutter is open, as keys.
 *
 * Places, turns, skins, morphs and lenses move. What is shown, what step tracks drive, and the looks of materials,
 * lamps and the sky stay as they are when the shutter opens, so a swap or a cut never shows twice. Pure, as posing is.
 */
#pragma once

#include "common/animation/posture.h"
#include "common/base/pool.h"

/* Sets the sweep of a still that rt_pose made of that scene at that moment, and gives the steps that it took. */
bool rt_shutter_sweep(struct rt_scene *still, const struct rt_scene *scene, struct rt_moment moment, double shutter_s,
                      struct rt_pool *pool, uint32_t *step_count, struct rt_error *err);

/* Aims the camera as rt_posture_aim does, and gives its views over its shutter for free(), or NULL if they are all the
 * same. The steps are those of the scene's sweep, and 0 if that has none. */
bool rt_shutter_aim(const struct rt_scene *scene, struct rt_camera *camera, uint32_t step_count, struct rt_pan **pan,
                    struct rt_error *err);
