#include "master/jobs/job.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/store/json.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NOTES_MAX = 20000,
    UNSAVED_TIME_MAX_MS = 5000, /* of a running job that gets no tiles */
};

/* The time left is judged from the last several seconds, or from this many tiles if they take longer. */
#define RATE_MEMORY 0.9
#define RATE_TILES_MIN 100.0

/* Where the job is, or would be. */
static size_t place_of(const struct master *master, uint64_t id)
{
    size_t low = 0, high = master->jobs.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct job *job = master->jobs.items[middle];
        if (job->record.id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct job *job_add(struct master *master, struct job_record record)
{
    struct job *job = rt_alloc(1, sizeof *job);
    job->record = record;
    job->taken = record.state == JOB_DONE ? NULL : rt_alloc(record.frame_count / 8 + 1, 1);
    rt_list_insert(&master->jobs, place_of(master, record.id), job);
    master->metrics.job_counts[record.state]++;
    return job;
}

struct job *job_find(const struct master *master, uint64_t id)
{
    size_t place = place_of(master, id);
    struct job *job = place < master->jobs.count ? master->jobs.items[place] : NULL;
    return job && job->record.id == id ? job : NULL;
}

struct job *job_find_or_fail(const struct master *master, uint64_t id, struct rt_error *err)
{
    struct job *job = job_find(master, id);
    if (!job) {
        rt_fail(err, RT_NOT_FOUND, "there is no job %" PRIu64, id);
    }
    return job;
}

void job_forget(struct master *master, struct job *job)
{
    assert(!job->scheduled && job->frames.count == 0);
    master->metrics.job_counts[job->record.state]--;
    rt_list_remove_at(&master->jobs, place_of(master, job->record.id));
    rt_list_release(&job->frames);
    free(job->record.name);
    free(job->record.error);
    free(job->trouble);
    free(job->taken);
    free(job);
}

bool job_has_ended(const struct job *job)
{
    return job->record.state == JOB_DONE || job->record.state == JOB_FAILED || job->record.state == JOB_CANCELLED;
}

uint64_t job_running_ms(const struct job *job)
{
    return job->record.running_ms + (job->timed_ms ? rt_now_ms() - job->timed_ms : 0);
}

/* Brings the record's running time up to date. */
static void set_clock_running(struct job *job, bool running)
{
    uint64_t now_ms = rt_now_ms();
    job->unsaved |= job->timed_ms != 0;
    job->record.running_ms += job->timed_ms ? now_ms - job->timed_ms : 0;
    job->timed_ms = running ? now_ms : 0;
}

static void save(struct master *master, struct job *job)
{
    set_clock_running(job, job->scheduled && job->record.state == JOB_RUNNING);
    store_note_job(&master->journal.changes, &job->record);
    job->unsaved = false;
}

static void enter_state(struct master *master, struct job *job, enum job_state state, const char *cause)
{
    master->metrics.job_counts[job->record.state]--;
    master->metrics.job_counts[state]++;
    job->record.state = state;
    job->record.ended_ms = job_has_ended(job) ? rt_unix_ms() : 0;
    free(job->record.error);
    job->record.error = cause ? rt_strdup(cause) : NULL;
    if (cause) {
        json_mend_text(job->record.error);
    }
    save(master, job);
    master->events.on_job_changed(master, job);
}

static bool is_taken(const struct job *job, uint32_t frame_index)
{
    return job->taken[frame_index / 8] >> frame_index % 8 & 1;
}

void job_take_frame(struct job *job, uint32_t frame_index)
{
    assert(frame_index < job->record.frame_count);
    job->taken[frame_index / 8] |= 1U << frame_index % 8;
}

uint32_t job_take_next_frame(struct job *job)
{
    while (is_taken(job, job->next_frame_index)) {
        job->next_frame_index++;
    }
    job_take_frame(job, job->next_frame_index);
    return job->next_frame_index;
}

void job_untake_frame(struct job *job, uint32_t frame_index)
{
    job->taken[frame_index / 8] &= ~(1U << frame_index % 8);
    job->next_frame_index = RT_MIN(job->next_frame_index, frame_index);
}

void job_unschedule(struct master *master, struct job *job)
{
    if (!job->scheduled) {
        return;
    }
    scheduler_remove_job(master->scheduler, job->scheduled, master_now_ms(master));
    job->scheduled = NULL;
    set_clock_running(job, false);
    job->owed_frame_count = 0;
    job->recent_tiles = job->recent_ms = 0;
    free(job->trouble);
    job->trouble = NULL;
    master->events.on_job_unscheduled(job);
}

static void finish(struct master *master, struct job *job)
{
    job_unschedule(master, job);
    free(job->taken);
    job->taken = NULL;
    enter_state(master, job, JOB_DONE, NULL);
    master->journal.synced = true;
    job_log(master, job, RT_LOG_INFO, "done in %.3f s", (double)job->record.running_ms / 1e3);
}

void job_go(struct master *master, struct job *job)
{
    const struct job_record *record = &job->record;
    if (record->frames_done == record->frame_count) {
        finish(master, job);
        return;
    }
    job->scheduled = scheduler_add_job(master->scheduler, job, record->id, record->priority,
                                       record->frame_count - record->frames_done - job->complete_count);
    enum job_state state = record->started_ms ? JOB_RUNNING : JOB_QUEUED;
    set_clock_running(job, state == JOB_RUNNING);
    if (state != record->state) {
        enter_state(master, job, state, NULL);
    }
}

void job_halt(struct master *master, struct job *job, enum job_state state, const char *cause)
{
    job_unschedule(master, job);
    enter_state(master, job, state, cause);
    job_log(master, job, cause ? RT_LOG_ERROR : RT_LOG_INFO, "%s%s%s", job_state_name(state), cause ? ": " : "",
            cause ? cause : "");
    journal_write(&master->journal, RT_WRITE_SYNCED, NULL, NULL);
}

bool job_check_priority(int64_t priority, struct rt_error *err)
{
    return (priority >= -MESSAGE_PRIORITY_MAX && priority <= MESSAGE_PRIORITY_MAX) ||
           rt_fail(err, RT_INVALID, "a priority is from %d to %d, not %" PRId64, -MESSAGE_PRIORITY_MAX,
                   MESSAGE_PRIORITY_MAX, priority);
}

void job_set_priority(struct master *master, struct job *job, int64_t priority)
{
    job->record.priority = priority;
    if (job->scheduled) {
        scheduler_set_priority(master->scheduler, job->scheduled, priority);
    }
    save(master, job);
    job_log(master, job, RT_LOG_INFO, "priority set to %" PRId64, priority);
}

void job_note_lease(struct master *master, struct job *job)
{
    job->leased_ms = master_now_ms(master);
    if (job->record.state == JOB_QUEUED) {
        job->record.started_ms = rt_unix_ms();
        enter_state(master, job, JOB_RUNNING, NULL);
        job_log(master, job, RT_LOG_INFO, "started");
    }
}

void job_finish_frame(struct master *master, struct job *job, uint32_t image_count)
{
    job->complete_count--;
    job->record.frames_done++;
    job->record.images_done += image_count;
    job->unsaved = true;
    if (job->record.frames_done == job->record.frame_count && !job_has_ended(job)) {
        finish(master, job);
    } else {
        master->events.on_job_changed(master, job);
    }
}

static void add_event(struct master *master, const struct job *job, enum rt_log_level level, const char *worker_name,
                      char *message)
{
    static const char *const level_names[] = {"info", "warning", "error"};
    json_mend_text(message);
    store_note_event(&master->journal.changes, job->record.id, level_names[level], worker_name, message);
}

void job_log(struct master *master, struct job *job, enum rt_log_level level, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    add_event(master, job, level, NULL, message);
    rt_log(level, "job %" PRIu64 ": %s", job->record.id, message);
}

void job_note(struct master *master, struct job *job, enum rt_log_level level, const char *worker_name,
              const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (level != RT_LOG_INFO) {
        rt_log(level, "job %" PRIu64 ": %s", job->record.id, message);
    }
    uint32_t count_max = NOTES_MAX + job->record.frame_count;
    if (job->logged_note_count < count_max) {
        add_event(master, job, level, worker_name, message);
        if (++job->logged_note_count == count_max) {
            job_log(master, job, RT_LOG_WARNING, "this log is full: from here on it takes only changes of state");
        }
    }
}

void jobs_resume_after_start(struct master *master)
{
    for (size_t index = 0; index < master->jobs.count; index++) {
        struct job *job = master->jobs.items[index];
        if (job->record.state == JOB_RUNNING) {
            job_log(master, job, RT_LOG_INFO, "goes on after a restart of the master");
        }
        if (job->record.state == JOB_RUNNING || job->record.state == JOB_QUEUED) {
            job_go(master, job);
        }
    }
}

void jobs_measure(struct master *master, uint64_t elapsed_ms)
{
    for (size_t index = 0; index < master->jobs.count; index++) {
        struct job *job = master->jobs.items[index];
        if (job->record.state != JOB_RUNNING) {
            continue;
        }
        uint64_t age_ms = job_running_ms(job);
        double memory = job->recent_tiles > RATE_TILES_MIN ? RATE_MEMORY : 1;
        job->recent_tiles = job->recent_tiles * memory + (double)job->fresh_tile_count;
        job->recent_ms = job->recent_tiles > 0 ? job->recent_ms * memory + (double)RT_MIN(elapsed_ms, age_ms) : 0;
        job->fresh_tile_count = 0;
    }
}

void jobs_checkpoint(struct master *master)
{
    for (size_t index = 0; index < master->jobs.count; index++) {
        struct job *job = master->jobs.items[index];
        if (job->unsaved || job_running_ms(job) - job->record.running_ms >= UNSAVED_TIME_MAX_MS) {
            save(master, job);
        }
    }
}

void jobs_free_all(struct master *master)
{
    while (master->jobs.count > 0) {
        job_forget(master, master->jobs.items[master->jobs.count - 1]);
    }
    rt_list_release(&master->jobs);
}
