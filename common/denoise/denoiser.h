/* common/denoise/denoiser.h: Open Image Denoise, in a process of its own for each task. Any thread; calls block. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

#define RT_DENOISER_ADVICE "run `deploy/install-packages denoiser`, or name libOpenImageDenoise.so.2 in RTFARM_OIDN"

struct rt_denoiser_run {
    unsigned thread_count;
    /* If set, is called about 20 times a second, with the CPU time so far. False stops the work. */
    bool (*on_progress)(void *context, double share, uint64_t cpu_ns);
    void *context;
};

/* Whether this machine can denoise. The error says why not, and how to get the library. */
bool rt_denoiser_check(struct rt_error *err);
/* About the most memory that a task of this size takes, in both processes. */
uint64_t rt_denoiser_bytes(uint32_t width, uint32_t height);

struct denoise_task;

/* Zeroed pixels that the process can map. */
struct rt_denoiser_memory {
    struct denoise_task *task;
    int fd;
};

bool rt_denoiser_memory_init(struct rt_denoiser_memory *memory, uint32_t width, uint32_t height, struct rt_error *err);
void rt_denoiser_memory_release(struct rt_denoiser_memory *memory);
/* Fails with RT_NOT_FOUND where the denoiser cannot start, RT_CANCELLED, RT_NO_MEMORY or RT_INVALID. */
bool rt_denoiser_filter(const struct rt_denoiser_memory *memory, const struct rt_denoiser_run *run,
                        struct rt_error *err);
