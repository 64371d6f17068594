#include "master/peers/worker.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/frames/frame.h"
#include "master/frames/tiling.h"
#include "master/peers/patch_feed.h"

#include <stdlib.h>
#include <string.h>

static size_t place_of_drained_name(const struct master *master, const char *name)
{
    size_t place = 0;
    while (place < master->drained_names.count && strcmp(master->drained_names.items[place], name) != 0) {
        place++;
    }
    return place;
}

static void set_draining(struct worker *worker, bool draining)
{
    worker->draining = draining;
    scheduler_set_draining(worker->peer->master->scheduler, worker->scheduled, draining);
}

static void save_usage(struct worker *worker, struct job_usage *usage)
{
    if (usage->changed) {
        store_note_usage(&worker->peer->master->journal.changes, usage->job_id, worker->hello.name, &usage->unsaved);
        *usage = (struct job_usage){.job_id = usage->job_id};
    }
}

struct worker *worker_add(struct peer *peer, const struct message_hello *hello)
{
    struct master *master = peer->master;
    struct worker *worker = rt_alloc(1, sizeof *worker);
    *worker = (struct worker){
        .peer = peer, .id = ++master->last_worker_id, .connected_unix_ms = rt_unix_ms(), .hello = *hello};
    worker->hello.thread_count = RT_MIN(hello->thread_count, RT_THREADS_MAX);
    worker->scheduled = scheduler_add_worker(master->scheduler, worker, worker->hello.thread_count, hello->can_denoise,
                                             master_now_ms(master));
    set_draining(worker, place_of_drained_name(master, hello->name) < master->drained_names.count);
    worker->transfer.peer = peer;
    rt_list_append(&master->workers, worker);
    if (hello->instance_id != 0) {
        rt_map_put(&master->workers_by_instance, &hello->instance_id, sizeof hello->instance_id, worker);
    }
    return worker;
}

void worker_remove(struct worker *worker)
{
    struct master *master = worker->peer->master;
    for (size_t index = 0; index < worker->usages.count; index++) {
        save_usage(worker, worker->usages.items[index]);
    }
    scheduler_remove_worker(master->scheduler, worker->scheduled, master_now_ms(master));
    rt_list_remove(&master->workers, worker);
    rt_map_remove(&master->workers_by_instance, &worker->hello.instance_id, sizeof worker->hello.instance_id);
    patch_feeds_release(&worker->patch_feeds);
    rt_list_free_items(&worker->usages);
}

void worker_note(struct worker *worker, enum rt_log_level level, const char *what, const char *detail)
{
    struct master *master = worker->peer->master;
    bool was_logged = false;
    for (size_t index = 0; index < worker->usages.count; index++) {
        struct job *job = job_find(master, ((struct job_usage *)worker->usages.items[index])->job_id);
        if (job && job->scheduled) {
            job_note(master, job, level, worker->hello.name, "worker %s %s%s", worker->hello.name, what, detail);
            was_logged = level != RT_LOG_INFO;
        }
    }
    if (!was_logged) {
        rt_log(level, "worker %s %s%s", worker->hello.name, what, detail);
    }
}

void worker_report_stall(struct worker *worker, const char *symptom)
{
    worker_note(worker, RT_LOG_WARNING, symptom, "; its tiles go to others");
}

static struct job_usage *find_usage(const struct worker *worker, uint64_t job_id)
{
    for (size_t index = worker->usages.count; index-- > 0;) {
        struct job_usage *usage = worker->usages.items[index];
        if (usage->job_id == job_id) {
            return usage;
        }
    }
    return NULL;
}

struct usage *worker_usage(struct worker *worker, uint64_t job_id)
{
    struct job_usage *usage = find_usage(worker, job_id);
    if (!usage) {
        usage = rt_alloc(1, sizeof *usage);
        usage->job_id = job_id;
        rt_list_append(&worker->usages, usage);
    }
    usage->changed = true;
    return &usage->unsaved;
}

static void expect_tiles_like(struct worker *worker, const struct open_frame *frame, uint32_t tile_index)
{
    worker->tile_bytes_max = RT_MAX(worker->tile_bytes_max, layout_tile_bytes(&frame->layout, tile_index));
    line_set_frame_limit(worker->peer->line, WORKER_MESSAGE_BYTES_MAX + worker->tile_bytes_max);
}

static void send_denoising(struct worker *worker, const struct action *grant)
{
    struct open_frame *frame = grant->frame;
    expect_tiles_like(worker, frame, layout_first_piece(&frame->layout));
    peer_send(worker->peer,
              &(struct message){.kind = MESSAGE_DENOISE,
                                .denoise = {.lease_id = grant->lease_id,
                                            .job_id = frame->job_id,
                                            .camera = {frame->encoded_camera.data, frame->encoded_camera.size},
                                            .tile_side = frame->layout.tile_side,
                                            .patch_index = grant->tiles[0]}});
    patch_feed_start(&worker->patch_feeds, worker->peer, frame, grant->lease_id, grant->tiles[0]);
}

static void send_tracing(struct worker *worker, const struct action *grant)
{
    const struct open_frame *frame = grant->frame;
    bool is_coarse = grant->tiles[0] >= frame->layout.tile_count;
    const struct rt_buffer *camera = is_coarse ? &frame->encoded_coarse_camera : &frame->encoded_camera;
    struct message message = {.kind = MESSAGE_LEASE,
                              .lease = {.lease_id = grant->lease_id,
                                        .job_id = frame->job_id,
                                        .scene = frame->scene,
                                        .camera = {camera->data, camera->size},
                                        .tile_side = is_coarse ? TILING_COARSE_SIDE : frame->layout.tile_side,
                                        .tile_count = grant->tile_count}};
    for (uint32_t index = 0; index < grant->tile_count; index++) {
        message.lease.tile_indices[index] = grant->tiles[index] - (is_coarse ? frame->layout.tile_count : 0);
    }
    expect_tiles_like(worker, frame, is_coarse ? frame->layout.tile_count : 0);
    peer_send(worker->peer, &message);
}

void worker_send_lease(struct worker *worker, const struct action *grant)
{
    struct master *master = worker->peer->master;
    const struct open_frame *frame = grant->frame;
    (grant->denoises ? send_denoising : send_tracing)(worker, grant);
    job_note_lease(master, frame->job);
    if (!find_usage(worker, frame->job_id)) {
        worker_usage(worker, frame->job_id);
        job_note(master, frame->job, RT_LOG_INFO, worker->hello.name, "worker %s began", worker->hello.name);
    }
}

void worker_send_revoke(struct worker *worker, uint64_t lease_id)
{
    patch_feed_stop(&worker->patch_feeds, lease_id);
    peer_send(worker->peer, &(struct message){.kind = MESSAGE_REVOKE, .lease_id = lease_id});
}

bool workers_set_drained(struct master *master, const char *name, bool drained, struct rt_error *err)
{
    size_t place = place_of_drained_name(master, name);
    bool was_drained = place < master->drained_names.count, is_known = was_drained;
    for (size_t index = 0; index < master->workers.count; index++) {
        struct worker *worker = master->workers.items[index];
        if (strcmp(worker->hello.name, name) == 0) {
            set_draining(worker, drained);
            is_known = true;
        }
    }
    if (!is_known || drained == was_drained) {
        return is_known || rt_fail(err, RT_NOT_FOUND, "there is no worker named '%s'", name);
    }
    if (drained) {
        rt_list_append(&master->drained_names, rt_strdup(name));
    } else {
        free(master->drained_names.items[place]);
        rt_list_remove_at(&master->drained_names, place);
    }
    store_note_drained(&master->journal.changes, name, drained);
    rt_log_info("worker %s is %s", name, drained ? "drained" : "no longer drained");
    return true;
}

void workers_measure(struct master *master, uint64_t elapsed_ms)
{
    for (size_t index = 0; index < master->workers.count; index++) {
        struct worker *worker = master->workers.items[index];
        double rate = (double)(worker->ray_count - worker->measured_ray_count) * 1e3 / (double)elapsed_ms;
        bool is_busy = scheduler_view_worker(worker->scheduled).frame != NULL;
        worker->rays_per_s = is_busy && worker->rays_per_s > 0 ? (worker->rays_per_s + rate) / 2 : rate;
        worker->measured_ray_count = worker->ray_count;
    }
}

void workers_checkpoint(struct master *master)
{
    for (size_t index = 0; index < master->workers.count; index++) {
        struct worker *worker = master->workers.items[index];
        for (size_t place = worker->usages.count; place-- > 0;) {
            struct job_usage *usage = worker->usages.items[place];
            const struct job *job = job_find(master, usage->job_id);
            save_usage(worker, usage);
            if (!job || !job->scheduled) {
                free(usage);
                rt_list_remove_at(&worker->usages, place);
            }
        }
    }
}
