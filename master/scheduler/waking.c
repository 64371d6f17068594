/* Which workers are offered work, and when.
 *
 * A worker that has been offered work and holds all that it should is in no line: the end of a lease wakes it. One that
 * could take more waits in a line. When there may be new work, those lines are called a batch at a time, for as long as
 * each batch takes some. So new work costs what it grants, not the size of the farm. Workers differ in what they can
 * take, so the next tick calls all of those that were left out. */
#include "master/scheduler/state.h"

#include "common/base/memory.h"

enum { BATCH_COUNT = 32 };

void waking_init(struct waking *waking)
{
    TAILQ_INIT(&waking->hungry.workers);
    TAILQ_INIT(&waking->idle.workers);
    TAILQ_INIT(&waking->with_room.workers);
}

void worker_leave_line(struct scheduled_worker *worker)
{
    if (worker->line) {
        TAILQ_REMOVE(&worker->line->workers, worker, line_entry);
        worker->line->count--;
        worker->line = NULL;
    }
}

static void join_line(struct worker_line *line, struct scheduled_worker *worker)
{
    if (worker->line != line) {
        worker_leave_line(worker);
        TAILQ_INSERT_TAIL(&line->workers, worker, line_entry);
        line->count++;
        worker->line = line;
    }
}

void wake_worker(struct scheduler *scheduler, struct scheduled_worker *worker)
{
    join_line(&scheduler->waking.hungry, worker);
}

void worker_await_work(struct scheduler *scheduler, struct scheduled_worker *worker)
{
    if (!worker->line) {
        join_line(worker->live_count == 0 ? &scheduler->waking.idle : &scheduler->waking.with_room, worker);
    }
}

static void wake_holders(struct scheduler *scheduler, const struct scheduled_job *job)
{
    for (struct lease *lease = TAILQ_FIRST(&job->leases); lease; lease = TAILQ_NEXT(lease, job_entry)) {
        wake_worker(scheduler, lease->worker);
    }
}

/* Those with a lease that a job of higher priority may take them from. */
static void wake_outranked(struct scheduler *scheduler)
{
    int64_t top_priority = INT64_MIN;
    for (size_t index = 0; index < scheduler->jobs.count; index++) {
        const struct scheduled_job *job = scheduler->jobs.items[index];
        if (job->priority < top_priority) {
            wake_holders(scheduler, job);
        } else if (top_priority == INT64_MIN && job_may_have_work(job, true)) {
            top_priority = job->priority;
        }
    }
}

static bool has_one_priority(const struct rt_list *jobs)
{
    return jobs->count == 0 || ((const struct scheduled_job *)jobs->items[0])->priority ==
                                   ((const struct scheduled_job *)jobs->items[jobs->count - 1])->priority;
}

/* Returns how many more the batch has room for. */
static size_t call_line(struct scheduler *scheduler, struct worker_line *line, size_t room)
{
    line->uncalled_count = RT_MIN(line->uncalled_count, line->count);
    for (; line->uncalled_count > 0 && room > 0; line->uncalled_count--, room--) {
        wake_worker(scheduler, TAILQ_FIRST(&line->workers));
    }
    return room;
}

/* Idle workers come first, so that no lease is revoked for work that one of them could take. */
static void call_batch(struct scheduler *scheduler)
{
    struct waking *waking = &scheduler->waking;
    size_t room = call_line(scheduler, &waking->idle, waking->calls_all ? SIZE_MAX : BATCH_COUNT);
    call_line(scheduler, &waking->with_room, room);
    waking->calls_all = false;
    waking->id_at_call = scheduler->last_id;
    waking->is_unfinished = waking->idle.uncalled_count + waking->with_room.uncalled_count > 0;
    if (!waking->is_unfinished && !has_one_priority(&scheduler->jobs)) {
        wake_outranked(scheduler);
    }
}

struct scheduled_worker *take_hungry_worker(struct scheduler *scheduler)
{
    struct waking *waking = &scheduler->waking;
    if (scheduler->has_new_work) {
        scheduler->has_new_work = false;
        waking->idle.uncalled_count = waking->idle.count;
        waking->with_room.uncalled_count = waking->with_room.count;
        call_batch(scheduler);
    } else if (waking->is_unfinished && waking->hungry.count == 0 && waking->id_at_call != scheduler->last_id) {
        call_batch(scheduler);
    }
    struct scheduled_worker *worker = TAILQ_FIRST(&waking->hungry.workers);
    if (worker) {
        worker_leave_line(worker);
    }
    return worker;
}

void wake_those_left_out(struct scheduler *scheduler)
{
    scheduler->waking.calls_all = scheduler->waking.is_unfinished;
    scheduler->has_new_work |= scheduler->waking.is_unfinished;
}
