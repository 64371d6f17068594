/* worker/render/kernel/surface/relief.h: normals bent by maps of normals or of heights. */
#pragma once

#include "worker/render/kernel/surface/chart.h"

#define relief_bend ISA_NAME(relief_bend)

/* Sets the chart's lanes of `normal`, in world space and of any length, where the texture gives one. */
void relief_bend(struct chart *chart, const struct laid_texture *texture, enum rt_normal_mode mode,
                 struct vvec3 object_normal, struct vvec3 *normal);
