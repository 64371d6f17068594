#include "master/status/metrics.h"

#include "common/base/buffer.h"
#include "common/base/memory.h"

#include <inttypes.h>
#include <string.h>

struct metric {
    const char *name; /* a counter if it ends in _total, or else a gauge */
    uint64_t value;
    const char *help;
};

static void describe(struct rt_buffer *text, const char *name, const char *help)
{
    const char *type = strstr(name, "_total") ? "counter" : "gauge";
    rt_buffer_printf(text, "# HELP rtfarm_%s %s\n# TYPE rtfarm_%s %s\n", name, help, name, type);
}

static void write_plain_metrics(struct rt_buffer *text, const struct master_metrics *now)
{
    const struct metric metrics[] = {
        {"start_time_seconds", now->started_unix_ms / 1000, "When the master started, in Unix time."},
        {"workers", now->worker_count, "Connected workers."},
        {"workers_busy", now->busy_worker_count, "Workers that hold a lease."},
        {"worker_threads", now->thread_count, "Threads of all connected workers."},
        {"clients", now->client_count, "Connected rtctl clients."},
        {"frames_open", now->open_frame_count, "Frames in progress."},
        {"store_failing", now->store_failing, "1 while writes to the state folder fail."},
        {"jobs_submitted_total", now->jobs_submitted, "Jobs accepted."},
        {"frames_done_total", now->frames_done, "Frames finished."},
        {"tiles_done_total", now->tiles_done, "Tiles stored."},
        {"pixels_done_total", now->pixels_done, "Pixels of the stored tiles."},
        {"rays_total", now->rays, "Rays traced."},
        {"tiles_requeued_total", now->tiles_requeued, "Tiles that went back to the queue undone."},
        {"tiles_duplicated_total", now->tiles_duplicated, "Results for tiles that were already stored."},
        {"tile_mismatches_total", now->tile_mismatches, "Such results that differed from the stored one."},
        {"lease_failures_total", now->lease_failures, "Leases that a worker could not finish."},
        {"workers_lost_total", now->workers_lost, "Workers whose connection ended or fell silent."},
        {"workers_refused_total", now->workers_refused, "Workers that were turned away."},
        {"store_failures_total", now->store_failures, "Failed writes to the state folder."},
        {"tile_received_bytes_total", now->tile_bytes_received, "Bytes of tiles received."},
        {"scene_sent_bytes_total", now->scene_bytes_sent, "Bytes of scenes that the master sent to workers."},
        {"scene_shared_bytes_total", now->scene_bytes_shared, "Bytes of scenes that workers got from each other."},
        {"share_failures_total", now->source_failures, "Times that a worker could not get a blob from another."},
    };
    for (const struct metric *metric = metrics; metric < metrics + RT_COUNT_OF(metrics); metric++) {
        describe(text, metric->name, metric->help);
        rt_buffer_printf(text, "rtfarm_%s %" PRIu64 "\n", metric->name, metric->value);
    }
}

void metrics_serve(struct exchange *exchange)
{
    struct master_metrics now = control_metrics(exchange->server->master);
    struct rt_buffer text = {0};
    describe(&text, "build_info", "The master's version, as a label.");
    rt_buffer_printf(&text, "rtfarm_build_info{version=\"%s\"} 1\n", RTFARM_VERSION);
    describe(&text, "jobs", "Jobs in each state.");
    for (enum job_state state = 0; state < JOB_STATE_COUNT; state++) {
        rt_buffer_printf(&text, "rtfarm_jobs{state=\"%s\"} %" PRIu64 "\n", job_state_name(state),
                         now.job_counts[state]);
    }
    write_plain_metrics(&text, &now);
    exchange_answer_bytes(exchange, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", text.data, text.size);
    rt_buffer_release(&text);
}
