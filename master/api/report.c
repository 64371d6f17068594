#include "master/api/report.h"

#include "common/base/memory.h"
#include "common/denoise/denoiser.h"
#include "common/scene/revision.h"
#include "master/frames/frame.h"
#include "master/peers/worker.h"
#include "master/store/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Longer than the wait between turns of jobs that share the farm. */
enum { PASSED_OVER_MS = 3000 };

static bool has_usable_worker(const struct master *master, bool denoises)
{
    for (size_t index = 0; index < master->workers.count; index++) {
        const struct worker *worker = master->workers.items[index];
        if (!worker->draining && !scheduler_view_worker(worker->scheduled).stalled &&
            (worker->hello.can_denoise || !denoises)) {
            return true;
        }
    }
    return false;
}

static const char *disk_trouble_text(const struct master *master)
{
    return master->disk.trouble_ms == 0 ? NULL : master->disk.trouble.message;
}

/* NULL if the job is not waiting. */
static char *reason_for_waiting(const struct master *master, const struct job *job)
{
    /* Said at once, and while its tiles are traced, so that nobody finds it out only at the end. */
    if (job->scheduled && job->record.denoises && has_usable_worker(master, false) &&
        !has_usable_worker(master, true)) {
        return rt_strdup("waiting for a worker with Open Image Denoise; on its machine, " RT_DENOISER_ADVICE
                         ", and start rtworker again");
    }
    if (!job->scheduled || scheduler_job_worker_count(job->scheduled) > 0) {
        return NULL;
    }
    if (disk_trouble_text(master)) {
        return rt_format("waiting for the master's disk: %s", disk_trouble_text(master));
    }
    if (job->record.tiles_done == job->record.tile_count && job->complete_count > 0) {
        return NULL;
    }
    if (master->workers.count == 0) {
        return rt_format("waiting for a worker; start one with: rtworker --master %s%s%s", master->address.text,
                         master->options.key ? " --key-file FILE" : "",
                         job->record.denoises ? "; for it to denoise, first " RT_DENOISER_ADVICE : "");
    }
    if (!has_usable_worker(master, false)) {
        return rt_strdup("waiting for a worker; all that are connected are drained or stalled");
    }
    if (job->trouble) {
        return rt_format("waiting for a worker that can render it; it failed %s", job->trouble);
    }
    uint64_t active_count = master->metrics.job_counts[JOB_QUEUED] + master->metrics.job_counts[JOB_RUNNING];
    bool is_passed_over = active_count > 1 && master_now_ms(master) - job->leased_ms > PASSED_OVER_MS;
    return is_passed_over ? rt_strdup("waiting for its turn behind other jobs") : NULL;
}

static cJSON *time_left(const struct job *job)
{
    const struct job_record *record = &job->record;
    if (record->state == JOB_DONE) {
        return cJSON_CreateNumber(0);
    }
    double tiles = job->recent_tiles, elapsed_ms = job->recent_ms;
    uint64_t age_ms = job_running_ms(job);
    if (tiles == 0 && age_ms < 2000) {
        tiles = (double)job->fresh_tile_count;
        elapsed_ms = (double)age_ms;
    }
    if (record->state != JOB_RUNNING || tiles < 1) {
        return cJSON_CreateNull();
    }
    return cJSON_CreateNumber(round((double)(record->tile_count - record->tiles_done) / tiles * elapsed_ms / 100) / 10);
}

cJSON *report_job(const struct master *master, const struct job *job)
{
    const struct job_record *record = &job->record;
    char *waiting = reason_for_waiting(master, job);
    cJSON *json = cJSON_CreateObject();
    json_add_count(json, "id", record->id);
    json_add_text(json, "name", record->name);
    json_add_text(json, "state", job_state_name(record->state));
    cJSON_AddNumberToObject(json, "progress", (double)record->tiles_done / (double)record->tile_count);
    cJSON_AddItemToObject(json, "eta_s", waiting ? cJSON_CreateNull() : time_left(job));
    json_add_text(json, "error", record->error);
    json_add_text(json, "waiting", waiting);
    cJSON_AddNumberToObject(json, "priority", (double)record->priority);
    json_add_time(json, "submitted_at", record->submitted_ms);
    json_add_time(json, "started_at", record->started_ms);
    json_add_time(json, "ended_at", record->ended_ms);
    json_add_seconds(json, "elapsed_s", job_running_ms(job) * 1000000);
    json_add_count(json, "frame_count", record->frame_count);
    json_add_count(json, "frames_done", record->frames_done);
    json_add_count(json, "first_frame_number", record->first_frame_number);
    json_add_count(json, "last_frame_number", record->last_frame_number);
    cJSON_AddItemToObject(json, "fps",
                          record->frame_rate_uhz ? cJSON_CreateNumber((double)record->frame_rate_uhz / 1e6)
                                                 : cJSON_CreateNull());
    cJSON_AddBoolToObject(json, "draft", record->is_draft);
    json_add_count(json, "image_count", record->image_count);
    json_add_count(json, "images_done", record->images_done);
    json_add_count(json, "tile_count", record->tile_count);
    json_add_count(json, "tiles_done", record->tiles_done);
    json_add_count(json, "rays", record->ray_count);
    json_add_count(json, "worker_count", job->scheduled ? scheduler_job_worker_count(job->scheduled) : 0);
    json_add_count(json, "warning_count", record->warning_count);
    cJSON_AddArrayToObject(json, "warnings");
    cJSON_AddArrayToObject(json, "images");
    free(waiting);
    return json;
}

static const char *worker_state(const struct worker *worker, struct worker_view view)
{
    if (view.stalled) {
        return "stalled";
    }
    if (worker->draining) {
        return view.frame ? "draining" : "drained";
    }
    return view.frame ? "busy" : "idle";
}

static void report_worker(const struct worker *worker, cJSON *json)
{
    struct worker_view view = scheduler_view_worker(worker->scheduled);
    const struct open_frame *frame = view.frame;
    json_add_count(json, "id", worker->id);
    json_add_text(json, "name", worker->hello.name);
    json_add_text(json, "address", line_peer(worker->peer->line));
    json_add_text(json, "state", worker_state(worker, view));
    json_add_text(json, "phase", worker_phase_name(frame ? worker->phase : PHASE_IDLE));
    json_add_count(json, "threads", worker->hello.thread_count);
    json_add_text(json, "isa", worker->hello.isa);
    cJSON_AddBoolToObject(json, "can_denoise", worker->hello.can_denoise != 0);
    cJSON_AddItemToObjectCS(json, "job", frame ? json_count(frame->job_id) : cJSON_CreateNull());
    cJSON_AddItemToObjectCS(json, "frame", frame ? json_count(frame->index) : cJSON_CreateNull());
    cJSON_AddItemToObjectCS(json, "frame_number", frame ? json_count(frame->number) : cJSON_CreateNull());
    json_add_count(json, "tiles_done", worker->tiles_done);
    json_add_count(json, "rays", worker->ray_count);
    json_add_count(json, "rays_per_s", (uint64_t)fmin(worker->rays_per_s, 1e18));
    json_add_count(json, "scene_bytes_received", worker->transfer.blob_bytes);
    json_add_time(json, "connected_at", worker->connected_unix_ms);
}

cJSON *report_workers(const struct master *master, const char *name)
{
    cJSON *json = cJSON_CreateArray();
    for (size_t index = 0; index < master->workers.count; index++) {
        const struct worker *worker = master->workers.items[index];
        if (!name || strcmp(worker->hello.name, name) == 0) {
            report_worker(worker, json_append_object(json));
        }
    }
    return json;
}

struct master_metrics report_metrics(const struct master *master)
{
    struct master_metrics metrics = master->metrics;
    metrics.tiles_requeued = scheduler_counts(master->scheduler).tiles_requeued;
    metrics.worker_count = master->workers.count;
    metrics.client_count = master->clients.count;
    metrics.open_frame_count = master->frames.count;
    metrics.store_failures = master->disk.failure_count;
    metrics.store_failing = master->disk.trouble_ms != 0;
    for (size_t index = 0; index < master->workers.count; index++) {
        const struct worker *worker = master->workers.items[index];
        metrics.thread_count += worker->hello.thread_count;
        metrics.busy_worker_count += scheduler_view_worker(worker->scheduled).frame != NULL;
    }
    return metrics;
}

cJSON *report_farm(const struct master *master)
{
    struct master_metrics metrics = report_metrics(master);
    double rays_per_s = 0;
    for (size_t index = 0; index < master->workers.count; index++) {
        rays_per_s += ((const struct worker *)master->workers.items[index])->rays_per_s;
    }
    cJSON *json = cJSON_CreateObject();
    json_add_text(json, "version", RTFARM_VERSION);
    json_add_count(json, "renderer_revision", RT_RENDERER_REVISION);
    json_add_text(json, "state_id", master->identity.state_id);
    json_add_text(json, "run_id", master->identity.run_id);
    json_add_text(json, "address", master->address.text);
    cJSON_AddBoolToObject(json, "keyed", master->options.key != NULL);
    json_add_time(json, "started_at", metrics.started_unix_ms);
    json_add_text(json, "store_error", disk_trouble_text(master));
    json_add_count(json, "worker_count", metrics.worker_count);
    json_add_count(json, "thread_count", metrics.thread_count);
    json_add_count(json, "rays_per_s", (uint64_t)fmin(rays_per_s, 1e18));
    cJSON *jobs = cJSON_AddObjectToObject(json, "jobs");
    for (enum job_state state = 0; state < JOB_STATE_COUNT; state++) {
        json_add_count(jobs, job_state_name(state), metrics.job_counts[state]);
    }
    return json;
}
