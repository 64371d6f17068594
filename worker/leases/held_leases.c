#include "worker/leases/held_leases.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/scene/tile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEASE_COUNT_MAX = 4096 };

struct held_lease {
    struct trace_order order; /* its serial is 0 unless the tracing process has it */
    uint64_t job_id, arrived_ns;
    struct scene_fetch *fetch; /* NULL while the tracing process is thought to hold the scene */
    unsigned refetch_count, sent_count;
    struct message_stages stages;
    TAILQ_ENTRY(held_lease) entry;
};

void leases_init(struct held_leases *leases)
{
    TAILQ_INIT(&leases->queue);
}

/* The reason is NULL where nothing went wrong. */
static void end_lease(struct held_leases *leases, struct held_lease *lease, enum lease_outcome outcome,
                      const struct rt_error *reason)
{
    struct message message = {
        .kind = MESSAGE_LEASE_END,
        .lease_end = {.lease_id = lease->order.lease_id, .outcome = outcome, .stages = lease->stages}};
    if (reason) {
        rt_log_warning("job %" PRIu64 ": %s", lease->job_id, reason->message);
        snprintf(message.lease_end.reason, sizeof message.lease_end.reason, "%s", reason->message);
    }
    uplink_send(leases->uplink, &message);
    if (lease->order.serial) {
        tracer_cancel(leases->tracer, lease->order.serial);
    }
    TAILQ_REMOVE(&leases->queue, lease, entry);
    leases->count--;
    fetch_release(lease->fetch);
    free(lease);
    leases->on_count_changed(leases->context);
}

static void advance(struct held_leases *leases, struct held_lease *lease)
{
    if (!lease->fetch && !tracer_holds_scene(leases->tracer, &lease->order.scene.hash)) {
        lease->fetch = fetch_acquire(leases->fetcher, &lease->order.scene);
    }
    struct rt_error reason;
    enum fetch_state state = lease->fetch ? fetch_advance(lease->fetch, &reason) : FETCH_READY;
    if (state == FETCH_READY) {
        lease->stages.fetch_ns = rt_now_ns() - lease->arrived_ns;
        lease->order.serial = ++leases->last_serial;
        tracer_order(leases->tracer, &lease->order);
    } else if (state != FETCH_PENDING) {
        end_lease(leases, lease, state == FETCH_BAD_SCENE ? LEASE_CRASHED : LEASE_UNABLE, &reason);
    }
}

void leases_advance(struct held_leases *leases)
{
    for (struct held_lease *lease = TAILQ_FIRST(&leases->queue), *next; lease; lease = next) {
        next = TAILQ_NEXT(lease, entry);
        if (!lease->order.serial) {
            advance(leases, lease);
        }
    }
}

static bool check_tiles(const struct trace_order *order, struct rt_error *err)
{
    bool ok = order->tile_side >= 1 && order->tile_side <= RT_TILE_SIDE_MAX;
    for (uint32_t index = 0; ok && index < order->tile_count; index++) {
        ok = order->tile_indices[index] < rt_tile_count(order->camera.region, order->tile_side);
    }
    return ok || rt_fail(err, RT_PROTOCOL, "the lease names tiles that its frame does not have");
}

bool leases_add(struct held_leases *leases, const struct message_lease *offer, struct rt_error *err)
{
    if (leases->count == LEASE_COUNT_MAX) {
        return rt_fail(err, RT_PROTOCOL, "it sent more than %d leases at once", LEASE_COUNT_MAX);
    }
    struct held_lease *lease = rt_alloc(1, sizeof *lease);
    *lease = (struct held_lease){.job_id = offer->job_id,
                                 .arrived_ns = rt_now_ns(),
                                 .order = {.use_zstd = !uplink_is_local(leases->uplink),
                                           .lease_id = offer->lease_id,
                                           .scene = offer->scene,
                                           .tile_side = offer->tile_side,
                                           .tile_count = offer->tile_count}};
    memcpy(lease->order.tile_indices, offer->tile_indices, offer->tile_count * sizeof offer->tile_indices[0]);
    TAILQ_INSERT_TAIL(&leases->queue, lease, entry);
    leases->count++;
    leases->on_count_changed(leases->context);
    /* Jobs take turns lease by lease, so only one that is newer than all before it is worth a line. */
    if (offer->job_id > leases->last_job_id) {
        leases->last_job_id = offer->job_id;
        rt_log_info("working on job %" PRIu64, offer->job_id);
    }
    struct rt_error reason;
    if (camera_decode(&lease->order.camera, offer->camera.data, offer->camera.size, &reason) &&
        check_tiles(&lease->order, &reason)) {
        advance(leases, lease);
    } else {
        end_lease(leases, lease, LEASE_CRASHED, &reason);
    }
    return true;
}

void leases_revoke(struct held_leases *leases, uint64_t lease_id)
{
    struct held_lease *lease = TAILQ_FIRST(&leases->queue);
    while (lease && lease->order.lease_id != lease_id) {
        lease = TAILQ_NEXT(lease, entry);
    }
    if (lease) {
        end_lease(leases, lease, LEASE_RETURNED, NULL);
    }
}

static void end_all(struct held_leases *leases, enum lease_outcome outcome, const struct rt_error *reason)
{
    for (struct held_lease *lease = TAILQ_FIRST(&leases->queue), *next; lease; lease = next) {
        next = TAILQ_NEXT(lease, entry);
        end_lease(leases, lease, outcome, reason);
    }
}

void leases_return_all(struct held_leases *leases)
{
    end_all(leases, LEASE_RETURNED, NULL);
    leases->last_job_id = 0;
}

/* NULL for an order whose lease has ended. */
static struct held_lease *find_ordered(struct held_leases *leases, uint64_t serial)
{
    struct held_lease *lease = serial ? TAILQ_FIRST(&leases->queue) : NULL;
    while (lease && lease->order.serial != serial) {
        lease = TAILQ_NEXT(lease, entry);
    }
    return lease;
}

static void on_tile(void *context, uint64_t serial, struct rt_bytes message)
{
    struct held_leases *leases = context;
    struct held_lease *lease = find_ordered(leases, serial);
    if (lease) {
        uplink_send_tile(leases->uplink, message, ++lease->sent_count == lease->order.tile_count);
        if (uplink_is_congested(leases->uplink)) {
            tracer_set_paused(leases->tracer, true);
        }
    }
}

static void fetch_again(struct held_leases *leases, struct held_lease *lease, const struct rt_error *reason)
{
    if (++lease->refetch_count > FETCH_RETRIES_MAX) {
        end_lease(leases, lease, LEASE_UNABLE, reason);
        return;
    }
    if (lease->fetch) {
        rt_log_warning("%s; fetching it again", reason->message);
    } else {
        lease->fetch = fetch_acquire(leases->fetcher, &lease->order.scene);
    }
    fetch_recheck(lease->fetch);
    advance(leases, lease);
}

static void on_end(void *context, uint64_t serial, const struct trace_end *end)
{
    struct held_leases *leases = context;
    struct held_lease *lease = find_ordered(leases, serial);
    if (!lease) {
        return;
    }
    lease->order.serial = 0;
    uint64_t fetch_ns = lease->stages.fetch_ns;
    lease->stages = end->stages;
    lease->stages.fetch_ns = fetch_ns;
    switch (end->outcome) {
    case TRACE_DONE:
    case TRACE_CANCELLED:
        end_lease(leases, lease, end->outcome == TRACE_DONE ? LEASE_DONE : LEASE_RETURNED, NULL);
        break;
    case TRACE_LACKS_BLOB:
        fetch_again(leases, lease, &end->error);
        break;
    case TRACE_BAD_SCENE:
        end_lease(leases, lease, LEASE_CRASHED, &end->error);
        break;
    }
}

/* Only the order in hand can have sent tiles, so the others simply go to the next process. */
static void on_death(void *context, const struct tracer_death *death)
{
    struct held_leases *leases = context;
    struct held_lease *in_hand = find_ordered(leases, death->serial);
    for (struct held_lease *lease = TAILQ_FIRST(&leases->queue); lease; lease = TAILQ_NEXT(lease, entry)) {
        lease->order.serial = 0;
    }
    if (in_hand) {
        end_lease(leases, in_hand, death->outcome, &death->reason);
    } else if (death->outcome == LEASE_UNABLE && leases->count) {
        end_all(leases, LEASE_UNABLE, &death->reason);
    } else {
        rt_log_warning("%s", death->reason.message);
    }
    leases_advance(leases);
}

const struct tracer_events LEASES_TRACER_EVENTS = {on_tile, on_end, on_death};
