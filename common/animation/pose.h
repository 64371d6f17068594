/* common/animation/pose.h: from an animated scene to the still that it is at one moment.
 *
 * Pure: the same bits on any CPU and any number of threads. The scene's tables must have passed
 * common/scene/validate.h, and the still's then do too. */
#pragma once

#include "common/animation/posture.h"
#include "common/base/pool.h"

/* Whether the scene must be posed before it is measured or rendered. */
bool rt_scene_is_animated(const struct rt_scene *scene);

/* The still shares every image, and every mesh that nothing bends. It leaves out the objects and lights that are hidden
 * or scaled to nothing, and the meshes that only those used; the rest keep their order. Its cameras are the scene's,
 * at this moment whatever their own times. */
bool rt_pose(struct rt_scene *out, const struct rt_scene *scene, struct rt_moment moment, struct rt_pool *pool,
             struct rt_error *err);
/* Replaces the scene with that still, unless it fails. */
bool rt_pose_in_place(struct rt_scene *scene, struct rt_moment moment, struct rt_pool *pool, struct rt_error *err);

/* A reader's last step, which validates the tables. Poses for good all that no clip can change, so that a scene with no
 * track becomes a still, as does any whose clips are not kept. A camera that moves keeps its node, and gets its stored
 * pose as its view. */
bool rt_pose_settle(struct rt_scene *scene, bool keeps_clips, struct rt_pool *pool, struct rt_error *err);
