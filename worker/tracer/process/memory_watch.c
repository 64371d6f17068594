#include "worker/tracer/process/memory_watch.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/usable_memory.h"
#include "worker/tracer/process/orders.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHARE_OF_LIMIT = 4, SHARE_OF_USABLE = 8 };
/* Many threads that touch fresh huge pages take about this much. */
enum { GROWTH_BYTES_PER_MS = 16 << 20, CHECK_MS_MAX = 20 };

static int statm_fd;
static uint64_t limit_bytes, tight_bytes;

static void on_out_of_memory(size_t wanted_bytes)
{
    (void)wanted_bytes;
    _exit(TRACER_EXIT_NO_MEMORY);
}

void memory_watch_init(uint64_t bytes_max)
{
    rt_on_out_of_memory(on_out_of_memory);
    statm_fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    limit_bytes = bytes_max;
    tight_bytes = rt_usable_memory().bytes / SHARE_OF_USABLE;
    tight_bytes = bytes_max ? RT_MIN(tight_bytes, bytes_max / SHARE_OF_LIMIT) : tight_bytes;
    int score_fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (score_fd >= 0) {
        rt_write_all(score_fd, "1000", 4);
        close(score_fd);
    }
}

static uint64_t resident_bytes(void)
{
    char text[128] = {0};
    const char *second_field = pread(statm_fd, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    return second_field ? strtoull(second_field, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

int memory_watch_check(void)
{
    if (!limit_bytes) {
        return CHECK_MS_MAX;
    }
    uint64_t used_bytes = resident_bytes();
    if (used_bytes > limit_bytes) {
        _exit(TRACER_EXIT_OVER_LIMIT);
    }
    return (int)RT_MIN(1 + (limit_bytes - used_bytes) / GROWTH_BYTES_PER_MS, CHECK_MS_MAX);
}

bool memory_watch_is_tight(void)
{
    return resident_bytes() > tight_bytes;
}
