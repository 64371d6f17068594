/* master/uploads/readings.h: the orders in hand, and who waits for each. Loop thread only.
 *
 * A repeated request joins the reading of the first. Nobody waits long: a caller is told to ask again, and an outcome
 * that finds nobody waiting is kept for a while. */
#pragma once

#include "master/uploads/state.h"

/* Proxies give up on a silent request after half a minute or so. */
enum { READINGS_WAIT_S_MAX = 20 };

struct reading_outcome {
    enum { READING_GOES_ON, READING_MADE_JOB, READING_FOUND_JOB, READING_CHECKED, READING_FAILED } kind;
    uint64_t job_id;
    const cJSON *found;         /* what the reader told; may be NULL */
    const struct rt_error *err; /* of a failure, with the codes of upload_on_reply */
};

/* Called exactly once, perhaps before the call returns. */
typedef void readings_on_outcome(void *context, struct reading_outcome outcome);

void readings_order(struct uploads *uploads, const struct rt_buffer *body, bool only_checks, uint64_t wait_s,
                    readings_on_outcome *on_outcome, void *context);
void readings_tick(struct uploads *uploads);
void readings_stop(struct uploads *uploads);
/* Once the loop has ended. */
void readings_free_all(struct uploads *uploads);
