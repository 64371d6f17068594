/* worker/render/control.h: how another thread or process stops long work, and sees that it moves. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Lock-free, so it may lie in shared memory. Work polls and advances it many times a second. */
struct render_control {
    atomic_bool cancelled;
    _Atomic uint64_t work_count;
};

/* Counts one step of work, and says whether to go on. */
static inline bool render_control_step(struct render_control *control)
{
    if (!control) {
        return true;
    }
    atomic_fetch_add_explicit(&control->work_count, 1, memory_order_relaxed);
    return !atomic_load_explicit(&control->cancelled, memory_order_relaxed);
}
