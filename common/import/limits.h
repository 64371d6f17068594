/* common/import/limits.h: the most that a file may hold. The scene's own limits are in common/scene/limits.h. */
#pragma once

#include <stddef.h>

#define RT_SCENE_FILE_BYTES_MAX ((size_t)2000 * 1000 * 1000)
#define RT_MODEL_FILE_BYTES_MAX ((size_t)4 << 30)
#define RT_PLY_FILE_BYTES_MAX ((size_t)16000 * 1000 * 1000)

enum {
    RT_NESTING_MAX = 32,
    RT_PLY_HEADER_BYTES_MAX = 1 << 20,
};
