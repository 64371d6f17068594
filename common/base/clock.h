/* common/base/clock.h: a steady clock for durations, and the calendar's for what people read. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t rt_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t rt_now_ns(void)
{
    return rt_clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t rt_now_ms(void)
{
    return rt_now_ns() / 1000000;
}

static inline uint64_t rt_unix_ms(void)
{
    return rt_clock_ns(CLOCK_REALTIME) / 1000000;
}
