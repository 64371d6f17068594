/* tests/unit/master/simulator/simulator.h: the real scheduler in a simulated farm.
 *
 * Time is a number and nothing is random, so a scenario replays exactly. Messages keep their order, as over TCP, and
 * queue for the master's link, its socket threads and its loop. Every run checks that each tile is new exactly once,
 * that no lease is of a tile that is done, of a job that is halted or to a worker that is drained, that only a whole
 * frame is denoised, and by a worker that can, and that every frame is released. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sim_worker_spec {
    double speed; /* 1 takes a tile's listed time */
    double latency_ms, join_ms;
    bool is_small;   /* it runs out of memory on large jobs */
    bool is_cramped; /* its cache has no room for a bulky job, which it finds out in that job's setup time */
    bool is_fragile; /* loading a heavy job kills it whole, and it is back after restart_ms */
    bool can_denoise;
    double restart_ms;
};

struct sim_job_spec {
    double arrival_ms;
    int64_t priority;
    uint32_t frame_count, tile_count, coarse_count;
    const float *tile_ms; /* for each tile of a frame */
    double tile_bytes;
    double scene_bytes;   /* fetched once by each worker, from the source that the real planner names */
    double setup_ms;      /* for each change of scene */
    double pose_ms;       /* if above 0, each frame is another moment, and a change to it takes this long */
    uint32_t patch_count; /* of each frame, which is denoised if it has any */
    double patch_ms;
    double encode_ms;     /* of each frame, on one core */
    double first_open_ms; /* by which its first frame opens later than the others */
    bool frames_share_scene;
    bool is_large, is_poisoned; /* the last tile of a poisoned job crashes every renderer */
    bool is_bulky, is_heavy;
    bool crashes_denoiser;
    bool never_opens;   /* its spool cannot be read */
    bool is_background; /* the run does not wait for it */
};

enum sim_fault_kind {
    SIM_KILL,   /* of a worker, which comes back after the duration */
    SIM_CUT,    /* of its connection, which the same process dials again */
    SIM_FREEZE, /* or a half-open link */
    SIM_SLOW,
    SIM_STUCK,   /* heartbeats, and nothing else */
    SIM_PRETEND, /* likewise, but its work count moves */
    SIM_UNABLE,
    SIM_DRAIN,
    SIM_PAUSE, /* of a job; also stands for cancel and retry */
    SIM_RAISE_PRIORITY,
    SIM_DAMAGE,  /* its next frame to be denoised or assembled turns out to lack a tile */
    SIM_RESTART, /* of the master, which loses its newest tiles */
    SIM_HOLD,
    SIM_FAULT_KIND_COUNT,
};

struct sim_fault {
    enum sim_fault_kind kind;
    double start_ms, duration_ms; /* the duration may be infinite */
    size_t target;
};

struct sim_master_spec {
    double bytes_per_ms;                      /* each way, of its link and each worker's; 0 for no limit */
    double tile_ms, message_ms;               /* on its loop */
    double socket_tile_ms, socket_message_ms; /* divided by the count of socket threads */
    unsigned core_count;                      /* that encode; at least 1 */
};

struct sim_scenario {
    struct sim_master_spec master;
    const struct sim_worker_spec *workers;
    const struct sim_job_spec *jobs;
    const struct sim_fault *faults;
    size_t worker_count, job_count, fault_count;
    double deadline_ms;
};

struct sim_job_result {
    double ended_ms;       /* 0 if it did not end */
    double work_ms;        /* the listed time of its tiles that were new */
    double first_frame_ms; /* when that had all its tiles and patches */
    bool failed;
    uint32_t failure_count, setup_count, pose_count;
    uint32_t traced_frame_count, patch_count; /* of results that were new */
    uint32_t kill_count;                      /* of whole workers */
};

struct sim_result {
    const char *violation; /* the first, or NULL */
    double ended_ms;
    struct sim_job_result *jobs; /* the caller frees them */
    uint64_t tiles_requeued, tiles_raced, lease_count;
    /* How long each of the master's resources was busy. */
    double uplink_ms, downlink_ms, sockets_ms, loop_ms, encode_ms;
};

struct sim_result simulate(const struct sim_scenario *scenario);
