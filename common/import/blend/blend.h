/* common/import/blend/blend.h: a .blend file, which the user's Blender exports as a JSON scene for each frame.
 *
 * Errors name the file. The scenes lie in a temporary folder, which goes when they are freed or the process ends. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"

#include <stdint.h>

/* Zeroed, it asks for the scene's current frame. The texts are borrowed, and may be NULL. */
struct rt_blend_request {
    bool animate, has_time, has_shutter, allow_missing;
    const char *frames; /* as in --frames */
    const char *camera;
    double time_s, shutter;
    uint32_t picture_side; /* the longer one, if it is not the scene's */
    double picture_scale;  /* or its share of the scene's */
};

struct rt_blend_frame {
    uint32_t number;
    char *scene_path;
};

struct rt_blend {
    char *path;
    struct rt_blend_frame *frames; /* at least one */
    size_t frame_count;
    struct rt_list inputs; /* paths of the images and libraries that it uses */
    struct rt_scratch *scratch;
};

bool rt_is_blend_path(const char *path);
struct rt_blend *rt_blend_export(const char *path, const struct rt_blend_request *request, struct rt_error *err);
void rt_blend_free(struct rt_blend *blend);
