/* master/peers/worker.h: the workers that are connected, and what each is given. Loop thread only. */
#pragma once

#include "common/base/log.h"
#include "master/peers/transfer.h"

/* Beside the pixels of the largest tile that it has been leased. */
enum { WORKER_MESSAGE_BYTES_MAX = 64 * 1024 };

struct job_usage {
    uint64_t job_id;
    struct usage unsaved;
    bool changed;
};

struct worker {
    struct peer *peer;
    struct transfer transfer;
    struct worker_sharing *sharing; /* NULL unless it shares blobs */
    struct rt_list patch_feeds;
    struct scheduled_worker *scheduled;
    uint64_t id, connected_unix_ms;
    struct message_hello hello;
    enum worker_phase phase;
    bool draining;
    bool trusted; /* a tile of its has been decoded, so the rest can wait for assembly */
    uint64_t tiles_done, ray_count;
    size_t tile_bytes_max;
    uint64_t measured_ray_count;
    double rays_per_s;
    struct rt_list usages; /* for the unfinished jobs that it has had leases of */
};

/* To the master's list and the scheduler. */
struct worker *worker_add(struct peer *peer, const struct message_hello *hello);
/* From both. The caller frees it. */
void worker_remove(struct worker *worker);
/* Its part in that job, to add to. */
struct usage *worker_usage(struct worker *worker, uint64_t job_id);
/* "worker NAME", what and detail: to the logs of the jobs that it works on, or else to the master's. */
void worker_note(struct worker *worker, enum rt_log_level level, const char *what, const char *detail);

/* The scheduler's actions. */
void worker_send_lease(struct worker *worker, const struct action *grant);
void worker_send_revoke(struct worker *worker, uint64_t lease_id);
void worker_report_stall(struct worker *worker, const char *symptom);

/* A name stays drained over reconnections and restarts. Fails if no worker has it. */
bool workers_set_drained(struct master *master, const char *name, bool drained, struct rt_error *err);
void workers_measure(struct master *master, uint64_t elapsed_ms);
void workers_checkpoint(struct master *master);
