/* tests/unit/master/simulator/world.h: what the simulator's own files share. */
#pragma once

#include "common/base/list.h"
#include "master/scheduler/scheduler.h"
#include "master/sharing/planner.h"
#include "tests/unit/master/simulator/simulator.h"

struct world;

struct event {
    double at_ms;
    uint64_t serial;
    void (*happen)(struct world *world, const struct event *event);
    void *subject;
    uint64_t epoch; /* of the subject when the event was made; a stale event is ignored */
    uint64_t lease_id;
    uint32_t number;
    double amount, setup_ms, pose_ms;
};

struct sim_job;

struct sim_frame {
    struct sim_job *job;
    uint64_t scene_id, pose_id;
    bool *done; /* its tiles and then its patches; NULL until first opened */
    uint32_t done_count, last_tile_index, denoised_count;
    bool is_open, is_denoising, is_complete;
};

struct sim_job {
    const struct sim_job_spec *spec;
    struct sim_job_result *result;
    struct scheduled_job *scheduled;
    struct sim_frame *frames;
    size_t index;
    double mean_tile_ms;
    int64_t priority;
    uint64_t epoch;
    uint32_t complete_count, finished_count, pause_count;
    bool has_arrived, damage_due;
};

struct sim_lease {
    uint64_t id;
    struct sim_frame *frame;
    double arrival_ms, setup_ms, pose_ms, trace_ms;
    bool denoises;
    uint32_t tile_count, next;
    uint32_t tiles[];
};

struct sim_worker {
    const struct sim_worker_spec *spec;
    struct scheduled_worker *scheduled; /* NULL while not connected */
    uint64_t epoch, step_epoch, instance_id;
    enum worker_phase phase;
    struct rt_list leases;
    bool is_working;
    uint64_t work_count, scene_id, pose_id;
    struct sharer *sharer;
    const struct sim_worker *source; /* of its latest scene; NULL for the master */
    double *fetched_ms;              /* for each job, when its scene has come or will; 0 until it is sought */
    double heard_ms, last_arrival_ms, back_ms;
    uint32_t fault_counts[SIM_FAULT_KIND_COUNT];
};

/* Something that serves one request at a time. */
struct resource {
    double free_ms, busy_ms;
};

struct world {
    const struct sim_scenario *scenario;
    struct sim_result result;
    struct scheduler *scheduler;
    struct planner *planner;
    struct sim_worker *workers;
    struct sim_job *jobs;
    struct event *events; /* a heap */
    size_t event_count, event_capacity;
    uint64_t last_serial;
    double now_ms;
    struct resource uplink, downlink, sockets, loop, encoders;
    size_t awaited_job_count, held_frame_count;
    uint32_t hold_count, outage_count;
};

/* events.c */
void schedule(struct world *world, double delay_ms, struct event event);
bool take_next_event(struct world *world, struct event *out);
/* Returns how long from now the resource will have served this. */
double queue_for(const struct world *world, struct resource *resource, double duration_ms);
double transfer_ms(const struct world *world, double bytes);
void check(struct world *world, bool holds, const char *violation);
/* The scheduler's clock. */
uint64_t clock_ms(const struct world *world);

/* fetching.c */
planner_on_source fetching_note_source;
/* Begins the fetch if need be. At most 0 once the worker has the job's scene. */
double fetching_left_ms(struct world *world, struct sim_worker *worker, const struct sim_job *job);
void fetching_end(struct world *world, struct sim_worker *worker, const struct sim_job *job);

/* workers.c */
void worker_connect(struct world *world, struct sim_worker *worker);
void worker_disconnect(struct world *world, struct sim_worker *worker);
void worker_receive_lease(struct world *world, const struct action *grant);
void worker_receive_revoke(struct world *world, const struct action *revoke);
void worker_go_on(struct world *world, struct sim_worker *worker);

/* shell.c: the master's part */
void shell_dispatch(struct world *world);
void shell_update_job(struct world *world, struct sim_job *job);
void shell_on_tile(struct world *world, const struct event *event);
void shell_on_patch(struct world *world, const struct event *event);
void shell_on_lease_end(struct world *world, const struct event *event);
/* Its connection breaks without a word. */
void shell_lose_worker(struct world *world, struct sim_worker *worker);
void shell_on_heartbeat(struct world *world, const struct event *event);
void shell_lose_newest_tiles(struct sim_job *job);
