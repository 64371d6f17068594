/* Workers with nothing to do take copies of the leases that will end last. The first result counts. */
#include "master/scheduler/state.h"

#include "common/base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { RIVALS_MAX = 2 };

/* A copy is made only if it should win by this much. */
#define WIN_FACTOR 1.2
#define WIN_MARGIN_MS 100.0
#define UNMEASURED_TILE_MS 1000.0

struct straggler {
    struct lease *lease;
    double left_ms;
};

struct stragglers {
    struct straggler *items;
    size_t count, capacity;
};

static int latest_first(const void *a, const void *b)
{
    const struct straggler *first = a, *second = b;
    if (first->left_ms != second->left_ms) {
        return first->left_ms > second->left_ms ? -1 : 1;
    }
    return first->lease->id < second->lease->id ? -1 : 1;
}

static int fastest_first(const void *a, const void *b)
{
    const struct scheduled_worker *first = *(void *const *)a, *second = *(void *const *)b;
    if (cost_pace(first) != cost_pace(second)) {
        return cost_pace(first) < cost_pace(second) ? -1 : 1;
    }
    return first->id < second->id ? -1 : 1;
}

static void add_stragglers(struct stragglers *out, const struct scheduled_worker *worker, uint64_t now_ms)
{
    double elapsed_ms = (double)(now_ms - worker->started_ms), left_ms = -1;
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        struct lease *lease = worker->leases[slot];
        if (!lease->live) {
            continue;
        }
        /* A lease that is later than foreseen is taken to need as long again. */
        double lease_ms = cost_lease_ms(worker, lease);
        left_ms = left_ms >= 0 ? left_ms + lease_ms : lease_ms > elapsed_ms ? lease_ms - elapsed_ms : elapsed_ms;
        /* Patches take seconds as a rule, so the first is no straggler for being slow. */
        bool is_known = !lease->frame->denoises || costs_of(lease->job, lease->frame)->measured_count > 0;
        if (lease->kind == LEASE_PLAIN && is_known && lease->rival_count < RIVALS_MAX &&
            lease_undone_count(lease) > 0) {
            out->items = rt_grow(out->items, &out->capacity, out->count + 1, sizeof *out->items);
            out->items[out->count++] = (struct straggler){lease, left_ms};
        }
    }
}

static bool would_win(const struct scheduled_worker *worker, struct straggler straggler)
{
    const struct lease *lease = straggler.lease;
    const struct scheduled_job *job = lease->job;
    double tile_ms =
        costs_of(job, lease->frame)->measured_count ? cost_tile_ms(worker, job, lease->frame) : UNMEASURED_TILE_MS;
    double setup_ms = cost_switch_ms(worker, lease->frame);
    double own_ms = WIN_FACTOR * (setup_ms + tile_ms * lease_undone_count(lease)) + WIN_MARGIN_MS;
    return straggler.left_ms > own_ms * (1 + 2 * lease->rival_count);
}

static void copy_lease(struct scheduler *scheduler, struct scheduled_worker *worker, struct lease *lease,
                       uint64_t now_ms)
{
    /* From the far end, so that the two meet halfway. */
    uint32_t tiles[MESSAGE_LEASE_TILES_MAX], count = 0;
    for (uint32_t index = lease->tile_count; index-- > lease->delivered_count;) {
        if (!lease->frame->tiles[lease->tiles[index]].done) {
            tiles[count++] = lease->tiles[index];
        }
    }
    lease->rival_count++;
    scheduler->counts.tiles_raced += count;
    lease_grant(scheduler, worker, lease->frame, LEASE_RACING, tiles, count, now_ms);
}

static bool may_copy(const struct scheduled_worker *worker, const struct lease *lease)
{
    return !blame_bars(lease->job, worker) && (worker->can_denoise || !lease->frame->denoises);
}

static void pair_up(struct scheduler *scheduler, struct rt_list *idle, const struct stragglers *stragglers,
                    uint64_t now_ms)
{
    for (size_t index = 0; index < stragglers->count; index++) {
        struct straggler straggler = stragglers->items[index];
        size_t place = 0;
        while (place < idle->count && !may_copy(idle->items[place], straggler.lease)) {
            place++;
        }
        if (place < idle->count && would_win(idle->items[place], straggler)) {
            copy_lease(scheduler, idle->items[place], straggler.lease, now_ms);
            rt_list_remove_at(idle, place);
        }
    }
}

void race_last_leases(struct scheduler *scheduler, uint64_t now_ms)
{
    struct rt_list idle = {0};
    struct stragglers stragglers = {0};
    struct scheduled_worker *worker = TAILQ_FIRST(&scheduler->waking.idle.workers);
    for (; worker; worker = TAILQ_NEXT(worker, line_entry)) {
        if (worker_is_available(worker)) {
            rt_list_append(&idle, worker);
        }
    }
    for (size_t index = 0; idle.count > 0 && index < scheduler->workers.count; index++) {
        add_stragglers(&stragglers, scheduler->workers.items[index], now_ms);
    }
    if (idle.count > 0 && stragglers.count > 0) {
        qsort(idle.items, idle.count, sizeof *idle.items, fastest_first);
        qsort(stragglers.items, stragglers.count, sizeof *stragglers.items, latest_first);
        pair_up(scheduler, &idle, &stragglers, now_ms);
    }
    free(stragglers.items);
    rt_list_release(&idle);
}
