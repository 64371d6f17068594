/* master/frames/luts.h: the colour look-up tables with which a frame is developed. */
#pragma once

#include "master/core/state.h"
#include "proto/bundle/bundle.h"

/* Shared by counted reference among the frames that have the same tables. */
struct lut_set;

/* Lends the camera the tables of its scene, which last until *held is dropped. That is NULL if it uses none.
 * On the store's queue. */
bool luts_attach(struct master *master, const struct blob_ref *scene, struct rt_camera *camera, struct lut_set **held,
                 struct rt_error *err);
/* Any thread. NULL is harmless. */
void luts_drop(struct lut_set *set);
