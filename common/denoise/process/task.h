/* common/denoise/process/task.h: the memory that a program shares with the denoiser's process. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

enum { DENOISE_SCRATCH_MB_MAX = 512 }; /* the library cuts its work to fit */

struct denoise_pixel {
    float color[3], albedo[3], normal[3], shadow; /* what the library sees */
    float cover, caught;                          /* the shares of rays that meet a subject, and a shadow catcher */
};

/* It is the process's standard input. The process exits with 0 once the pixels are filtered in place. */
struct denoise_task {
    uint32_t width, height; /* 0 only tries the library */
    uint32_t thread_count;
    bool has_shadows;
    _Atomic float done_share;
    struct rt_error error;
    struct denoise_pixel pixels[];
};
