/* common/scene/lut.h: colour look-up tables, as runs of a scene's LUT numbers.
 *
 * A run is this header, the curve's entries and the cube's, at three numbers each. In the cube, red runs fastest. */
#pragma once

#include "common/base/error.h"
#include "common/scene/camera.h"

#include <stddef.h>

/* The inputs that the first and the last entry stand for, in each channel. */
struct rt_lut_domain {
    float low[3], high[3];
};

struct rt_lut_header {
    float curve_size, cube_side; /* whole numbers; 0 for a part that it lacks. The curve comes first */
    struct rt_lut_domain curve, cube;
};

enum { RT_LUT_HEADER_NUMBERS = sizeof(struct rt_lut_header) / sizeof(float) };

/* With the header's own. */
size_t rt_lut_number_count(const struct rt_lut_header *header);
bool rt_camera_uses_luts(const struct rt_camera *camera);
/* Checks the runs that the camera's outputs name, and lends them the numbers, without which no film can be made. */
bool rt_camera_attach_luts(struct rt_camera *camera, const float *numbers, size_t count, struct rt_error *err);
