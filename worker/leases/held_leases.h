/* worker/leases/held_leases.h: the leases that a worker holds, from LEASE to LEASE_END.
 *
 * Each has its blobs fetched at once, and goes to the tracing process as soon as they are there, so that process finds
 * its next order waiting. Each gets exactly one LEASE_END, and no tile after it. Loop thread only. */
#pragma once

#include "worker/fetch/fetcher.h"
#include "worker/link/uplink.h"
#include "worker/tracer/tracer.h"

#include <sys/queue.h>

/* Set the first five fields, and call leases_init. */
struct held_leases {
    struct uplink *uplink;
    struct fetcher *fetcher;
    struct tracer *tracer;
    void (*on_count_changed)(void *context);
    void *context;

    TAILQ_HEAD(, held_lease) queue;
    size_t count;
    uint64_t last_serial, last_job_id;
};

/* For tracer_new, with the struct held_leases as the context. */
extern const struct tracer_events LEASES_TRACER_EVENTS;

void leases_init(struct held_leases *leases);
/* False if the master broke the protocol. */
bool leases_add(struct held_leases *leases, const struct message_lease *offer, struct rt_error *err);
void leases_revoke(struct held_leases *leases, uint64_t lease_id);
/* Call when a fetch may have moved on. */
void leases_advance(struct held_leases *leases);
void leases_return_all(struct held_leases *leases);
