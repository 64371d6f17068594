/* worker/tracer/tracer.h: rtworker's hold on its tracing process: starts it, feeds it, watches it, and explains its
 * death.
 *
 * Loop thread only. Events come from the loop, never from inside these calls. */
#pragma once

#include "worker/tracer/death.h"

#include <uv.h>

struct tracer;

struct tracer_events {
    /* An encoded TILE message, borrowed. */
    void (*on_tile)(void *context, uint64_t serial, struct rt_bytes message);
    void (*on_end)(void *context, uint64_t serial, const struct trace_end *end);
    /* Every order that has not ended is void. The next order starts another process. */
    void (*on_death)(void *context, const struct tracer_death *death);
};

/* Starts the process at once, so that the first lease does not wait for it. Borrows the events. */
struct tracer *tracer_new(uv_loop_t *loop, const struct tracer_config *config, const struct tracer_events *events,
                          void *context, struct rt_error *err);
/* No event follows. The process ends within a second, and the tracer is then freed. */
void tracer_close(struct tracer *tracer);

void tracer_order(struct tracer *tracer, const struct trace_order *order);
/* Its end still comes, and tiles may. */
void tracer_cancel(struct tracer *tracer, uint64_t serial);
/* The brake: while paused, little is read, and the process soon waits. */
void tracer_set_paused(struct tracer *tracer, bool paused);

bool tracer_holds_scene(const struct tracer *tracer, const struct hash *manifest);
enum worker_phase tracer_phase(const struct tracer *tracer);
/* Changes whenever the process gets on with its work. */
uint64_t tracer_work_count(const struct tracer *tracer);
