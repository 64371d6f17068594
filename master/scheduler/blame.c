/* When a job that kills renderers has had enough tries.
 *
 * A worker on which a job has failed three times is barred from it. The job fails once no worker is left to try, so one
 * faulty or small machine cannot fail it. A crash that bars several workers is the scene's, however many are left.
 * Of a denoising, only workers that can denoise count as left.
 * If those that were left go away or turn out useless, the barred ones get another try: only a try can fail a job.
 *
 * A worker that is unable to take a job, as when its cache has no room for the scene, is excused from it for a while.
 * That is no try, and leaves it free for other jobs. However many there are, it retries them in turn, and in no more
 * than a share of its time. */
#include "master/scheduler/state.h"

#include "common/base/memory.h"

enum { STRIKES_MAX = 3, CRASH_BARRED_MAX = 8, PARDON_MS = 15000 };
enum { EXCUSE_MS = 1000 /* doubled each time in a row */, UNABLE_COUNT_MAX = 6, RETRY_SPACING_FACTOR = 8 };

static struct strikes *find_strikes(const struct scheduled_job *job, const struct scheduled_worker *worker)
{
    uint32_t index =
        job->strike_count > 0 ? rt_map_find(&job->strike_indices, &worker->id, sizeof worker->id) : RT_NONE;
    return index == RT_NONE ? NULL : &job->strikes[index];
}

static struct strikes *find_or_add_strikes(struct scheduled_job *job, const struct scheduled_worker *worker)
{
    struct strikes *strikes = find_strikes(job, worker);
    if (!strikes) {
        job->strikes = rt_grow(job->strikes, &job->strike_capacity, job->strike_count + 1, sizeof *strikes);
        *rt_map_entry(&job->strike_indices, &worker->id, sizeof worker->id) = (uint32_t)job->strike_count;
        strikes = &job->strikes[job->strike_count++];
        *strikes = (struct strikes){0};
    }
    return strikes;
}

bool blame_bars(const struct scheduled_job *job, const struct scheduled_worker *worker)
{
    const struct strikes *strikes = find_strikes(job, worker);
    return strikes && (strikes->count >= STRIKES_MAX || strikes->excused_until_ms != 0);
}

bool blame_doubts(const struct scheduled_job *job, const struct scheduled_worker *worker)
{
    const struct strikes *strikes = find_strikes(job, worker);
    return strikes && strikes->unable_count > 0;
}

bool blame_may_try(const struct scheduled_job *job, const struct scheduled_worker *worker, bool denoises)
{
    const struct strikes *strikes = find_strikes(job, worker);
    bool is_hopeless = strikes && (strikes->count >= STRIKES_MAX || strikes->unable_count > 0);
    return !worker->draining && !worker->stalled && !worker->fruitless && !is_hopeless &&
           (worker->can_denoise || !denoises);
}

static bool any_worker_may_try(const struct scheduler *scheduler, const struct scheduled_job *job, bool denoises)
{
    for (size_t index = 0; index < scheduler->workers.count; index++) {
        if (blame_may_try(job, scheduler->workers.items[index], denoises)) {
            return true;
        }
    }
    return false;
}

bool blame_job(const struct scheduler *scheduler, struct scheduled_job *job, const struct scheduled_worker *worker,
               bool denoises, enum lease_outcome outcome)
{
    if (++find_or_add_strikes(job, worker)->count != STRIKES_MAX) {
        return false;
    }
    job->crash_barred_count += outcome == LEASE_CRASHED;
    return job->crash_barred_count >= CRASH_BARRED_MAX || !any_worker_may_try(scheduler, job, denoises);
}

void blame_excuse(struct scheduled_job *job, struct scheduled_worker *worker, uint64_t wasted_ms, uint64_t now_ms)
{
    struct strikes *strikes = find_or_add_strikes(job, worker);
    if (strikes->excused_until_ms == 0) {
        strikes->unable_count = RT_MIN(strikes->unable_count + 1, UNABLE_COUNT_MAX);
        worker->next_retry_ms = RT_MAX(worker->next_retry_ms, now_ms) + RETRY_SPACING_FACTOR * wasted_ms;
        strikes->excused_until_ms =
            RT_MAX(worker->next_retry_ms, now_ms + ((uint64_t)EXCUSE_MS << strikes->unable_count));
    }
}

void blame_note_success(struct scheduled_job *job, const struct scheduled_worker *worker)
{
    struct strikes *strikes = find_strikes(job, worker);
    if (strikes) {
        strikes->unable_count = 0;
    }
}

/* Where no worker can denoise, another try would only bring back those that its tracing has barred. */
static bool needs_denoiser(const struct scheduler *scheduler, const struct scheduled_job *job)
{
    bool found = false;
    for (size_t index = 0; job->denoisings.count > 0 && index < scheduler->workers.count; index++) {
        found |= ((const struct scheduled_worker *)scheduler->workers.items[index])->can_denoise;
    }
    return found;
}

void blame_review(struct scheduler *scheduler, struct scheduled_job *job, uint64_t now_ms)
{
    for (size_t index = 0; index < job->strike_count; index++) {
        struct strikes *strikes = &job->strikes[index];
        if (strikes->excused_until_ms != 0 && now_ms >= strikes->excused_until_ms) {
            strikes->excused_until_ms = 0;
            scheduler->has_new_work = true;
        }
    }
    if (job->strike_count == 0 || any_worker_may_try(scheduler, job, needs_denoiser(scheduler, job))) {
        job->hopeful_ms = now_ms;
    } else if (now_ms - job->hopeful_ms >= PARDON_MS) {
        for (size_t index = 0; index < job->strike_count; index++) {
            job->strikes[index].count = RT_MIN(job->strikes[index].count, STRIKES_MAX - 1);
        }
        job->hopeful_ms = now_ms;
        job->crash_barred_count = 0;
        scheduler->has_new_work = true;
    }
}
