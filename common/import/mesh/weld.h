/* common/import/mesh/weld.h: which of a mesh's corners lie at one point. */
#pragma once

#include "common/import/mesh/faces.h"

/* For each corner, the index of one position that stands for all that are equal to its own, or that lie a rounding
 * error from it across an open edge. The caller frees the result. */
uint32_t *rt_weld_corners(const struct rt_faces *faces);
