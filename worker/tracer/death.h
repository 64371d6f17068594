/* worker/tracer/death.h: why the tracing process ended, and whether its job is to blame. */
#pragma once

#include "worker/tracer/process/orders.h"

/* Without progress. It is just short of the time after which the master would revoke the leases. */
enum { TRACER_STUCK_MS = 7000 };

struct tracer_ending {
    int64_t exit_status;
    int exit_signal;
    enum { NOT_STUCK, STUCK_IDLE, STUCK_BUSY } stuck; /* for which rtworker killed it */
};

struct tracer_death {
    uint64_t serial; /* of the order that was in hand, or 0 */
    /* What becomes of that order's lease. LEASE_UNABLE means that the process could not start, and goes for all. */
    enum lease_outcome outcome;
    struct rt_error reason;
};

struct tracer_death tracer_explain_death(const struct tracer_ending *ending, const struct tracer_shared *shared);
