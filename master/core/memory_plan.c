#include "master/core/memory_plan.h"

#include "common/base/memory.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define MIB(count) (UINT64_C(count) << 20)

/* At least two, so that one film can be encoded while another is synced. */
enum { FILM_THREADS_MIN = 2, FILM_THREADS_MAX = 32 };

struct memory_plan memory_plan_make(struct rt_usable_memory usable, uint64_t asked_bytes, unsigned cpu_count)
{
    uint64_t quarter = usable.bytes / 4, program_bytes = RT_MIN(quarter, MIB(16));
    uint64_t film_bytes_max = 3 * quarter - program_bytes;
    uint64_t budget = asked_bytes ? asked_bytes : RT_MIN(quarter, MIB(2048));
    uint64_t thread_count = RT_MIN(RT_MIN(cpu_count, FILM_THREADS_MAX), usable.bytes / MIB(128));
    return (struct memory_plan){.usable = usable,
                                .film_bytes_max = film_bytes_max,
                                .shared_film_bytes = RT_MIN(budget, film_bytes_max),
                                .tail_bytes = RT_MAX(RT_MIN(budget, quarter) / 4, MIB(1)),
                                .preview_bytes = RT_MIN(quarter / 8, MIB(64)),
                                .film_thread_count = (unsigned)RT_MAX(thread_count, FILM_THREADS_MIN)};
}

bool memory_plan_check_film(const struct memory_plan *plan, uint64_t bytes, struct rt_error *err)
{
    return bytes <= plan->film_bytes_max ||
           rt_fail(err, RT_LIMIT,
                   "it needs %" PRIu64 " MiB of the master's memory, over the %" PRIu64 " MiB that it can spare of %s "
                   "(%" PRIu64 " MiB)",
                   (bytes + MIB(1) - 1) >> 20, plan->film_bytes_max >> 20, plan->usable.source,
                   plan->usable.bytes >> 20);
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void memory_plan_apply(const struct memory_plan *plan)
{
    /* Tiles and small films come and go by the megabyte, and fresh pages cost more than filling them. */
    int kept_bytes = (int)RT_MIN(plan->usable.bytes / 32, MIB(64));
    mallopt(M_MMAP_THRESHOLD, kept_bytes / 2);
    mallopt(M_TRIM_THRESHOLD, kept_bytes);
    /* These limits count addresses, of which each thread would reserve 64 MiB for an arena and 8 MiB for a stack. */
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) {
        mallopt(M_ARENA_MAX, 1);
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, MIB(1));
        pthread_setattr_default_np(&attributes);
        pthread_attr_destroy(&attributes);
    }
}

static bool can_map(size_t bytes)
{
    void *untouched = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return untouched != MAP_FAILED && munmap(untouched, bytes) == 0;
}

bool memory_plan_can_map(const struct memory_plan *plan, uint64_t bytes)
{
    size_t wanted_bytes = bytes + RT_MIN(plan->usable.bytes / 16, MIB(64));
    return can_map(wanted_bytes) || (malloc_trim(0) && can_map(wanted_bytes));
}
