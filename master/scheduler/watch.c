/* Time passing: workers that fall silent or make no progress, and leases that are overdue. */
#include "master/scheduler/state.h"

#include "common/base/memory.h"

#include <math.h>

enum {
    OWN_SLEEP_MS = 2000,
    STUCK_REST_MS = 1000, /* doubled each time in a row */
    STUCK_COUNT_MAX = 6,
    DOUBT_COUNT_MAX = 16,
    FRUITLESS_MS = 20 * 60 * 1000, /* longer than any scene takes to load */
};

#define OVERDUE_FACTOR 4.0
#define OVERDUE_MARGIN_MS 5000.0
#define OVERDUE_UNMEASURED_MS 30000.0

void scheduler_heartbeat(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t work_count,
                         uint64_t now_ms)
{
    worker->heard_ms = now_ms;
    if (work_count != worker->work_count) {
        worker->work_count = work_count;
        worker->moved_ms = now_ms;
    }
    if (worker->stalled && (worker->lease_count == 0 || worker->moved_ms == now_ms)) {
        worker->stalled = false;
        wake_worker(scheduler, worker);
    }
}

static void stall(struct scheduler *scheduler, struct scheduled_worker *worker, enum action_kind report,
                  uint64_t now_ms)
{
    worker->stalled = true;
    if (report == ACTION_REPORT_STUCK) {
        worker->fruitless = true;
        worker->stuck_count = RT_MIN(worker->stuck_count + 1, STUCK_COUNT_MAX);
        worker->rest_until_ms = now_ms + ((uint64_t)STUCK_REST_MS << worker->stuck_count);
    }
    push_action(scheduler, (struct action){.kind = report, .worker = worker->owner});
    worker_revoke_all(scheduler, worker, now_ms);
}

/* Doubles each time that a tile has been doubted, so that one which is merely very long is not copied everywhere. */
static double allowance_ms(const struct scheduled_worker *worker, const struct lease *lease)
{
    const struct tile_costs *costs = costs_of(lease->job, lease->frame);
    double longest_ms = fmax(cost_lease_ms(worker, lease), costs->thread_ms_max * cost_pace(worker));
    double allowed_ms = OVERDUE_FACTOR * longest_ms + (costs->measured_count ? 0 : OVERDUE_UNMEASURED_MS);
    return ldexp(allowed_ms + OVERDUE_MARGIN_MS, lease->frame->tiles[lease->tiles[lease->tile_count - 1]].doubt_count);
}

/* On a busy farm nobody is idle to race, so an overdue lease's tiles go back in line at their job's priority. */
static void doubt(struct scheduler *scheduler, struct lease *lease)
{
    for (uint32_t index = lease->delivered_count; index < lease->tile_count; index++) {
        struct tile_state *tile = &lease->frame->tiles[lease->tiles[index]];
        tile->doubt_count = RT_MIN(tile->doubt_count + 1, DOUBT_COUNT_MAX);
    }
    scheduler->counts.tiles_raced += lease_let_go(scheduler, lease);
}

static void review_leases(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t now_ms)
{
    for (uint32_t slot = 0; slot < worker->lease_count; slot++) {
        struct lease *lease = worker->leases[slot];
        worker->fruitless |= lease->live && lease->delivered_count == 0 && now_ms - lease->granted_ms > FRUITLESS_MS;
        if (!lease->live || lease->kind == LEASE_COARSE || lease->delivered_count == lease->tile_count) {
            continue;
        }
        bool is_last_done = lease->frame->tiles[lease->tiles[lease->tile_count - 1]].done;
        if (is_last_done && lease_undone_count(lease) == 0) {
            lease_revoke(scheduler, worker, lease, now_ms);
        } else if (lease->holding && (double)(now_ms - lease->granted_ms) > allowance_ms(worker, lease)) {
            worker->fruitless |=
                costs_of(lease->job, lease->frame)->measured_count > 0 || lease->frame->free_count == 0;
            if (lease->frame->free_count == 0) {
                doubt(scheduler, lease);
            }
        }
    }
}

static void review_worker(struct scheduler *scheduler, struct scheduled_worker *worker, uint64_t now_ms)
{
    if (worker->rest_until_ms != 0 && now_ms >= worker->rest_until_ms) {
        worker->rest_until_ms = 0;
        wake_worker(scheduler, worker);
    }
    if (worker->stalled) {
        return;
    }
    if (now_ms - worker->heard_ms >= SCHEDULER_SILENCE_MS) {
        stall(scheduler, worker, ACTION_REPORT_SILENT, now_ms);
    } else if (worker->live_count > 0 && now_ms - worker->moved_ms >= SCHEDULER_STUCK_MS) {
        stall(scheduler, worker, ACTION_REPORT_STUCK, now_ms);
    } else {
        review_leases(scheduler, worker, now_ms);
    }
}

static void review_job(struct scheduler *scheduler, struct scheduled_job *job, uint64_t now_ms)
{
    if (job_awaits_first_frame(job) && ++job->opening_tick_count == FIRST_FRAME_TICKS_MAX) {
        scheduler->has_new_work = true;
    }
    blame_review(scheduler, job, now_ms);
}

void scheduler_tick(struct scheduler *scheduler, uint64_t now_ms)
{
    bool slept = now_ms - scheduler->ticked_ms > OWN_SLEEP_MS;
    scheduler->ticked_ms = now_ms;
    for (size_t index = 0; index < scheduler->workers.count; index++) {
        struct scheduled_worker *worker = scheduler->workers.items[index];
        if (slept) {
            worker->heard_ms = worker->moved_ms = now_ms;
        } else {
            review_worker(scheduler, worker, now_ms);
        }
    }
    for (size_t index = 0; index < active_job_count(scheduler); index++) {
        review_job(scheduler, scheduler->jobs.items[index], now_ms);
    }
    if (!scheduler->held && !scheduler->has_new_work) {
        race_last_leases(scheduler, now_ms);
        displace_for_small_job(scheduler, now_ms);
    }
    wake_those_left_out(scheduler);
}
