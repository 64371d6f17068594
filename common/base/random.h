/* common/base/random.h: unpredictable numbers from the kernel, for keys, names and jitter. Never for a pixel. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

/* At most 256 bytes, which no kernel since 3.17 can refuse. */
static inline void rt_random_bytes(void *out, size_t size)
{
    if (getentropy(out, size) != 0) {
        abort();
    }
}

static inline uint64_t rt_random_u64(void)
{
    uint64_t value;
    rt_random_bytes(&value, sizeof value);
    return value;
}

/* From half the pause to all of it, so that those who failed together do not try again together. */
static inline unsigned rt_jitter(unsigned pause)
{
    return pause - (unsigned)(rt_random_u64() % (pause / 2 + 1));
}
