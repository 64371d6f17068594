#include "master/api/cleanup.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/frames/upkeep.h"
#include "master/store/json.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SWEEP_INTERVAL_MAX_S = 600 };

struct removal {
    struct master *master;
    struct rt_buffer job_ids;
    uint64_t freed_bytes;
    bool ok;
    struct rt_error err;
    control_on_reply *on_reply; /* may be NULL */
    void *context;
};

static size_t job_count(const struct removal *removal)
{
    return removal->job_ids.size / sizeof(uint64_t);
}

static void sweep(void *context)
{
    struct removal *removal = context;
    removal->ok = store_sweep(removal->master->store, (const uint64_t *)removal->job_ids.data, job_count(removal),
                              &removal->freed_bytes, &removal->err);
}

static void empty_trash(void *context)
{
    struct removal *removal = context;
    removal->freed_bytes += store_empty_trash(removal->master->store);
}

static void on_trash_emptied(void *context)
{
    struct removal *removal = context;
    if (removal->ok && job_count(removal) > 0) {
        rt_log_info("jobs removed: %zu, bytes freed: %" PRIu64, job_count(removal), removal->freed_bytes);
    }
    if (removal->on_reply) {
        cJSON *reply = cJSON_CreateObject();
        json_add_count(reply, "jobs_removed", job_count(removal));
        json_add_count(reply, "bytes_freed", removal->freed_bytes);
        removal->on_reply(removal->context, removal->ok ? reply : NULL, &removal->err);
        cJSON_Delete(reply);
    }
    rt_buffer_release(&removal->job_ids);
    free(removal);
}

static void on_swept(void *context)
{
    struct removal *removal = context;
    struct master *master = removal->master;
    for (size_t index = job_count(removal); index-- > 0;) {
        struct job *job = job_find(master, ((const uint64_t *)removal->job_ids.data)[index]);
        job->being_removed = false;
        if (removal->ok) {
            frames_leave_job(job);
            job_forget(master, job);
        }
    }
    if (!removal->ok) {
        disk_watch_note(&master->disk, &removal->err);
    }
    work_queue_add(master->file_queue, empty_trash, on_trash_emptied, removal);
}

static struct removal *removal_new(struct master *master, control_on_reply *on_reply, void *context)
{
    struct removal *removal = rt_alloc(1, sizeof *removal);
    *removal = (struct removal){.master = master, .on_reply = on_reply, .context = context};
    return removal;
}

static void add_job(struct removal *removal, struct job *job)
{
    if (!job->being_removed) {
        job->being_removed = true;
        rt_buffer_append(&removal->job_ids, &job->record.id, sizeof job->record.id);
    }
}

void cleanup_remove_job(struct master *master, struct job *job, control_on_reply *on_reply, void *context)
{
    struct removal *removal = removal_new(master, on_reply, context);
    add_job(removal, job);
    work_queue_add(master->store_queue, sweep, on_swept, removal);
}

void cleanup_collect(struct master *master, int64_t age_s, control_on_reply *on_reply, void *context)
{
    struct removal *removal = removal_new(master, on_reply, context);
    int64_t now_ms = (int64_t)rt_unix_ms();
    for (size_t index = 0; age_s >= 0 && index < master->jobs.count; index++) {
        struct job *job = master->jobs.items[index];
        if (job_has_ended(job) && (now_ms - (int64_t)job->record.ended_ms) / 1000 >= age_s) {
            add_job(removal, job);
        }
    }
    work_queue_add(master->store_queue, sweep, on_swept, removal);
}

void cleanup_tick(struct master *master)
{
    int64_t retention_s = master->options.retention_s;
    uint64_t interval_ms = 1000 * RT_MIN(retention_s / 10, SWEEP_INTERVAL_MAX_S);
    if (retention_s >= 0 && master_now_ms(master) - master->swept_ms >= interval_ms) {
        master->swept_ms = master_now_ms(master);
        cleanup_collect(master, retention_s, NULL, NULL);
    }
}
