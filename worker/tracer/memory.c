#include "worker/tracer/memory.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "worker/tracer/protocol.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHARE_OF_LIMIT = 4, SHARE_OF_MACHINE = 8 };

static int statm_fd;
static uint64_t limit_bytes, tight_bytes;

static void on_out_of_memory(size_t wanted_bytes)
{
    (void)wanted_bytes;
    _exit(TRACER_EXIT_NO_MEMORY);
}

void tracer_memory_init(uint64_t bytes_max)
{
    rt_on_out_of_memory(on_out_of_memory);
    statm_fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    limit_bytes = bytes_max;
    tight_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / SHARE_OF_MACHINE;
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

void tracer_memory_check(void)
{
    if (limit_bytes && resident_bytes() > limit_bytes) {
        _exit(TRACER_EXIT_OVER_LIMIT);
    }
}

bool tracer_memory_is_tight(void)
{
    return resident_bytes() > tight_bytes;
}
