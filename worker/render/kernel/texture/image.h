/* worker/render/kernel/texture/image.h: filters an image. Any lane may hold any coordinates. */
#pragma once

#include "worker/render/kernel/sampling/maths.h"
#include "worker/render/prepare/texels.h"

struct texel {
    struct vvec3 color;
    vfloat alpha;
};

struct image_slope {
    vfloat along_u, along_v;
};

#define image_filter ISA_NAME(image_filter)
#define image_step_slope ISA_NAME(image_step_slope)

/* Undivided, and unspecified outside the lanes. The footprint is a width in texels of the whole image. */
struct texel image_filter(const struct texel_map *map, vfloat u, vfloat v, vfloat footprint, vmask lanes);
/* The change in the mean channel from the texel under a place to the next. */
struct image_slope image_step_slope(const struct texel_map *map, vfloat u, vfloat v, vmask lanes);
