/* When a job that kills renderers has had enough tries.
 *
 * A worker on which a job has failed three times is barred from it. The job fails once no worker is left to try, so one
 * faulty or small machine cannot fail it. A crash that bars several workers is the scene's, however many are left.
 * If those that were left go away or turn out useless, the barred ones get another try: only a try can fail a job. */
#include "master/scheduler/state.h"

#include "common/base/memory.h"

enum { STRIKES_MAX = 3, CRASH_BARRED_MAX = 8, PARDON_MS = 15000 };

static struct strikes *find_strikes(const struct scheduled_job *job, const struct scheduled_worker *worker)
{
    for (size_t index = 0; index < job->strike_count; index++) {
        if (job->strikes[index].worker_id == worker->id) {
            return &job->strikes[index];
        }
    }
    return NULL;
}

bool blame_bars(const struct scheduled_job *job, const struct scheduled_worker *worker)
{
    const struct strikes *strikes = find_strikes(job, worker);
    return strikes && strikes->count >= STRIKES_MAX;
}

static bool any_worker_may_try(const struct scheduler *scheduler, const struct scheduled_job *job)
{
    for (size_t index = 0; index < scheduler->workers.count; index++) {
        const struct scheduled_worker *worker = scheduler->workers.items[index];
        if (!worker->draining && !worker->stalled && !worker->fruitless && !blame_bars(job, worker)) {
            return true;
        }
    }
    return false;
}

bool blame_job(const struct scheduler *scheduler, struct scheduled_job *job, const struct scheduled_worker *worker,
               enum lease_outcome outcome)
{
    struct strikes *strikes = find_strikes(job, worker);
    if (!strikes) {
        job->strikes = rt_grow(job->strikes, &job->strike_capacity, job->strike_count + 1, sizeof *strikes);
        strikes = &job->strikes[job->strike_count++];
        *strikes = (struct strikes){.worker_id = worker->id};
    }
    if (++strikes->count != STRIKES_MAX) {
        return false;
    }
    job->crash_barred_count += outcome == LEASE_CRASHED;
    return job->crash_barred_count >= CRASH_BARRED_MAX || !any_worker_may_try(scheduler, job);
}

void blame_review(struct scheduler *scheduler, struct scheduled_job *job, uint64_t now_ms)
{
    if (job->strike_count == 0 || any_worker_may_try(scheduler, job)) {
        job->hopeful_ms = now_ms;
    } else if (now_ms - job->hopeful_ms >= PARDON_MS) {
        for (size_t index = 0; index < job->strike_count; index++) {
            job->strikes[index].count = RT_MIN(job->strikes[index].count, STRIKES_MAX - 1);
        }
        job->hopeful_ms = now_ms;
        job->crash_barred_count = 0;
        scheduler->wake_all = true;
    }
}
