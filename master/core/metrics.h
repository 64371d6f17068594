/* master/core/metrics.h: the numbers behind /metrics. */
#pragma once

#include "proto/messages/messages.h"

struct master_metrics {
    /* Counted since the master started. */
    uint64_t jobs_submitted, frames_done, tiles_done, pixels_done, rays;
    uint64_t tiles_requeued, tiles_duplicated, tile_mismatches, lease_failures;
    uint64_t workers_lost, workers_refused, store_failures;
    uint64_t tile_bytes_received, scene_bytes_sent, scene_bytes_shared, source_failures;
    /* As they stand. */
    uint64_t job_counts[JOB_STATE_COUNT];
    uint64_t worker_count, busy_worker_count, thread_count, client_count, open_frame_count;
    uint64_t started_unix_ms;
    bool store_failing;
};
