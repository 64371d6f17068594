/* What a tile will take on a worker: the job's mean thread time for its samples, at that worker's pace. */
#include "master/scheduler/state.h"

#include <math.h>

#define JOB_MEMORY 0.9995 /* the weight that old measurements keep with each tile */
#define WORKER_MEMORY 0.9 /* and with each lease */
#define PACE_PRIOR_MS 20.0

/* Short leases keep turns fair and losses small; each costs the master a message, so they lengthen with the farm. */
#define TARGET_BASE_MS 40.0
#define TARGET_PER_WORKER_MS 0.25
#define TARGET_MAX_MS 1500.0

static double milliseconds(uint64_t ns)
{
    return (double)ns * 1e-6;
}

void cost_note_tile(struct scheduled_job *job, const struct scheduled_frame *frame, uint64_t thread_ns)
{
    double thread_ms = fmax(milliseconds(thread_ns), 1e-3);
    struct tile_costs *costs = &job->costs[frame->denoises];
    costs->thread_ms = costs->thread_ms * JOB_MEMORY + thread_ms;
    costs->samples = costs->samples * JOB_MEMORY + frame->plan.tile_samples;
    costs->thread_ms_max = fmax(costs->thread_ms_max, thread_ms);
    costs->measured_count++;
}

const struct tile_costs *costs_of(const struct scheduled_job *job, const struct scheduled_frame *frame)
{
    return &job->costs[frame->denoises];
}

static double tile_thread_ms(const struct scheduled_job *job, const struct scheduled_frame *frame)
{
    const struct tile_costs *costs = costs_of(job, frame);
    return costs->measured_count > 0 ? costs->thread_ms / costs->samples * frame->plan.tile_samples : 0;
}

static void note_time(double *estimate_ms, double measured_ms)
{
    *estimate_ms = *estimate_ms > 0 ? (*estimate_ms + measured_ms) / 2 : measured_ms;
}

double cost_switch_ms(const struct scheduled_worker *worker, const struct scheduled_frame *frame)
{
    if (frame->denoises) {
        return 0;
    }
    if (worker->scene_id != frame->plan.scene_id) {
        return frame->job->setup_ms;
    }
    return worker->pose_id != frame->plan.pose_id ? frame->job->pose_ms : 0;
}

void cost_note_lease(struct scheduled_worker *worker, const struct lease *lease, const struct message_stages *stages,
                     uint64_t now_ms)
{
    struct scheduled_job *job = lease->job;
    double setup_ms = milliseconds(stages->fetch_ns) + milliseconds(stages->load_ns) + milliseconds(stages->build_ns);
    double trace_ms = milliseconds(stages->trace_ns), pose_ms = milliseconds(stages->pose_ns);
    if (lease->changes_scene) {
        note_time(&job->setup_ms, setup_ms + pose_ms);
    } else if (lease->changes_pose) {
        note_time(&job->pose_ms, fmax(pose_ms, 1e-3));
    }
    if (lease->kind == LEASE_COARSE || lease->frame->denoises) {
        return;
    }
    worker->spent_ms = worker->spent_ms * WORKER_MEMORY + trace_ms;
    worker->due_ms = worker->due_ms * WORKER_MEMORY + tile_thread_ms(job, lease->frame) * lease->tile_count;
    /* Time between two ends that the worker does not account for, it spent waiting for this lease. */
    double gap_ms = (double)(now_ms - worker->started_ms) - setup_ms - pose_ms - trace_ms;
    worker->idle_gap_ms = fmin(fmax(worker->idle_gap_ms * 0.98 + gap_ms / 2, 0), TARGET_MAX_MS);
}

double cost_pace(const struct scheduled_worker *worker)
{
    return (worker->spent_ms + PACE_PRIOR_MS) / (worker->due_ms + PACE_PRIOR_MS * worker->thread_count);
}

double cost_tile_ms(const struct scheduled_worker *worker, const struct scheduled_job *job,
                    const struct scheduled_frame *frame)
{
    return tile_thread_ms(job, frame) * cost_pace(worker);
}

double cost_lease_ms(const struct scheduled_worker *worker, const struct lease *lease)
{
    uint32_t left_count = lease->kind == LEASE_COARSE ? 0 : lease->tile_count - lease->delivered_count;
    double switch_ms = lease->changes_scene ? lease->job->setup_ms : lease->changes_pose ? lease->job->pose_ms : 0;
    return (lease->delivered_count == 0 ? switch_ms : 0) + left_count * cost_tile_ms(worker, lease->job, lease->frame);
}

double cost_lease_target_ms(const struct scheduler *scheduler, const struct scheduled_worker *worker)
{
    double target_ms = TARGET_BASE_MS + TARGET_PER_WORKER_MS * (double)scheduler->workers.count + worker->idle_gap_ms;
    return fmin(target_ms, TARGET_MAX_MS);
}
