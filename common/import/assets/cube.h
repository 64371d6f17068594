/* common/import/assets/cube.h: colour look-up tables in the .cube format, as Adobe, Resolve and OpenColorIO write it:
 * a 1D table, a 3D table, or a 1D shaper and then a 3D table. */
#pragma once

#include "common/import/source.h"

/* Each adds a run to the scene's LUT numbers, and gives the value for a tonemap's view_lut or look_lut. */

/* text[size] is 0, and the text is overwritten. */
bool rt_cube_read(struct rt_scene *scene, char *text, size_t size, uint32_t *lut, struct rt_error *err);
/* Finds the file as common/import/assets/path.h says. Errors start with its path. */
bool rt_cube_load(struct rt_scene *scene, const struct rt_source *source, const char *name, uint32_t *lut,
                  struct rt_error *err);
