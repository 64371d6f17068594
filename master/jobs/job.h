/* master/jobs/job.h: jobs and their states. Every job has a summary in memory; its frames stay in the store until
 * needed.
 *
 * A job is in the scheduler exactly while it is queued or running. Loop thread only. */
#pragma once

#include "common/base/log.h"
#include "master/core/state.h"

struct job {
    struct job_record record;
    struct scheduled_job *scheduled;
    uint64_t timed_ms; /* up to when the record's running_ms is counted; 0 unless it runs */
    bool unsaved, being_removed;

    uint8_t *taken;             /* a bit for each frame that is finished, complete, or in the scheduler's hands */
    uint32_t next_frame_index;  /* all before it are taken */
    uint32_t owed_frame_count;  /* that the scheduler has asked for, and that wait for assembly to catch up */
    uint32_t complete_count;    /* frames that have all their tiles, and no images yet */
    struct rt_list frames;      /* those in memory */
    uint32_t logged_note_count; /* since the master started */
    char *trouble;              /* the latest reason that a worker gave for handing back a lease, or NULL */

    uint64_t leased_ms;             /* when it last got a lease */
    uint64_t fresh_tile_count;      /* since the last measurement */
    double recent_tiles, recent_ms; /* for the time left */
};

/* Takes the record. The job is not scheduled yet. */
struct job *job_add(struct master *master, struct job_record record);
/* NULL if there is none. */
struct job *job_find(const struct master *master, uint64_t id);
struct job *job_find_or_fail(const struct master *master, uint64_t id, struct rt_error *err);
/* Only from memory, once it has no frames there. */
void job_forget(struct master *master, struct job *job);
bool job_has_ended(const struct job *job);
/* Leaves out the time for which it was queued, paused, failed or cancelled, or the master was down. */
uint64_t job_running_ms(const struct job *job);

/* Makes it queued or running, or done if it has no frame left. */
void job_go(struct master *master, struct job *job);
/* To paused, failed or cancelled. Only a failure has a cause. */
void job_halt(struct master *master, struct job *job, enum job_state state, const char *cause);
bool job_check_priority(int64_t priority, struct rt_error *err);
void job_set_priority(struct master *master, struct job *job, int64_t priority);
void job_note_lease(struct master *master, struct job *job);
/* Leaves its state as it is. */
void job_unschedule(struct master *master, struct job *job);

void job_take_frame(struct job *job, uint32_t frame_index);
/* The first that is not taken, of which there must be one. */
uint32_t job_take_next_frame(struct job *job);
void job_untake_frame(struct job *job, uint32_t frame_index);
/* A complete frame's images are durable. */
void job_finish_frame(struct master *master, struct job *job, uint32_t image_count);

/* To the master's log and the job's. */
void job_log(struct master *master, struct job *job, enum rt_log_level level, const char *format, ...) RT_PRINTF(4, 5);
/* For what may happen many times: the job's log takes a bounded number, and the master's only warnings. */
void job_note(struct master *master, struct job *job, enum rt_log_level level, const char *worker_name,
              const char *format, ...) RT_PRINTF(5, 6);

void jobs_resume_after_start(struct master *master);
void jobs_measure(struct master *master, uint64_t elapsed_ms);
void jobs_checkpoint(struct master *master);
void jobs_free_all(struct master *master);
