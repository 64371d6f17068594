#include "rtctl/farm/job.h"

#include "common/base/memory.h"

#include <inttypes.h>
#include <string.h>

bool job_has_ended(const cJSON *job)
{
    return json_text_is(job, "state", "done") || json_text_is(job, "state", "failed") ||
           json_text_is(job, "state", "cancelled");
}

bool job_is_sound(const cJSON *job, struct rt_error *err)
{
    uint64_t id = json_count(job, "id");
    if (json_text_is(job, "state", "failed")) {
        return rt_fail(err, RT_INVALID,
                       "job %" PRIu64 " failed: %s (see 'rtctl logs %" PRIu64 "'; 'rtctl retry %" PRIu64
                       "' restarts it)",
                       id, json_text(job, "error"), id, id);
    }
    return !json_text_is(job, "state", "cancelled") || rt_fail(err, RT_CANCELLED, "job %" PRIu64 " was cancelled", id);
}

bool job_fail_swapped(uint64_t job_id, struct rt_error *err)
{
    return rt_fail(err, RT_NOT_FOUND,
                   "job %" PRIu64 " is now another job: the master was restarted on an empty or different --state",
                   job_id);
}

enum color color_of_state(const char *state)
{
    static const struct {
        const char *state;
        enum color color;
    } colors[] = {
        {"done", COLOR_GREEN},      {"running", COLOR_CYAN},   {"busy", COLOR_CYAN},      {"paused", COLOR_YELLOW},
        {"draining", COLOR_YELLOW}, {"drained", COLOR_YELLOW}, {"warning", COLOR_YELLOW}, {"failed", COLOR_RED},
        {"stalled", COLOR_RED},     {"error", COLOR_RED},      {"cancelled", COLOR_DIM},
    };
    for (size_t index = 0; index < RT_COUNT_OF(colors); index++) {
        if (strcmp(colors[index].state, state) == 0) {
            return colors[index].color;
        }
    }
    return COLOR_NONE;
}
