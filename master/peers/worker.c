#include "master/peers/worker.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/frames/feed.h"
#include "master/frames/tiling.h"
#include "master/store/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Well past SCHEDULER_SILENCE_MS: a worker that only paused keeps its connection, and its results count. */
enum { SILENCE_LIMIT_MS = 30000 };
/* Beside the pixels of the largest tile that it has been leased. */
enum { FRAME_BYTES_MAX = 64 * 1024 };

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

static void note_in_its_jobs(struct worker *worker, enum rt_log_level level, const char *what, const char *detail)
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

/* The frame's job has not been removed. */
static void report_failure(struct worker *worker, struct lease_verdict verdict, const char *reason)
{
    struct master *master = worker->peer->master;
    const struct open_frame *frame = verdict.frame;
    struct job *job = frame->job;
    bool is_coarse = verdict.tile_index >= frame->layout.tile_count;
    struct rt_rect rect = layout_tile(&frame->layout, verdict.tile_index).rect;
    char *tile = is_coarse ? rt_format("coarse tile %" PRIu32, verdict.tile_index - frame->layout.tile_count)
                           : rt_format("tile %" PRIu32 " at %" PRIu32 ",%" PRIu32, verdict.tile_index, rect.x, rect.y);
    char *cause = rt_format("on worker %s: %s; in %s, %s", worker->hello.name, reason, frame_label(frame).text, tile);
    free(tile);
    master->metrics.lease_failures++;
    job_note(master, job, RT_LOG_WARNING, worker->hello.name, "a lease failed %s", cause);
    if (verdict.job_fails) {
        job_halt(master, job, JOB_FAILED, cause);
    }
    free(job->trouble);
    job->trouble = cause;
}

static void blame_loss(struct worker *worker)
{
    struct master *master = worker->peer->master;
    struct lease_verdict verdict = scheduler_blame_loss(master->scheduler, worker->scheduled, worker->hello.instance_id,
                                                        worker->phase, master_now_ms(master));
    if (verdict.job_fails) {
        report_failure(
            worker, verdict,
            "the job keeps taking its workers with it, most likely because they are killed for want of memory");
    }
}

static void on_leave(void *owner, const struct rt_error *reason)
{
    struct worker *worker = owner;
    struct master *master = worker->peer->master;
    bool is_loss = reason && (reason->code != RT_IO || scheduler_view_worker(worker->scheduled).owed_tile_count > 0);
    if (reason) {
        note_in_its_jobs(worker, is_loss ? RT_LOG_WARNING : RT_LOG_INFO,
                         is_loss ? "was lost, and its tiles go to others: " : "left: ", reason->message);
    }
    master->metrics.workers_lost += is_loss;
    if (worker->peer->was_cut_off) {
        blame_loss(worker);
    }
    for (size_t index = 0; index < worker->usages.count; index++) {
        save_usage(worker, worker->usages.items[index]);
    }
    scheduler_remove_worker(master->scheduler, worker->scheduled, master_now_ms(master));
    rt_list_remove(&master->workers, worker);
    rt_list_free_items(&worker->usages);
}

void worker_report_stall(struct worker *worker, const char *symptom)
{
    note_in_its_jobs(worker, RT_LOG_WARNING, symptom, "; its tiles go to others");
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

/* To add to. */
static struct usage *usage_of(struct worker *worker, uint64_t job_id)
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

void worker_send_lease(struct worker *worker, const struct action *grant)
{
    struct master *master = worker->peer->master;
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
    worker->tile_bytes_max =
        RT_MAX(worker->tile_bytes_max, layout_tile_bytes(&frame->layout, is_coarse ? frame->layout.tile_count : 0));
    connection_set_frame_limit(worker->peer->connection, FRAME_BYTES_MAX + worker->tile_bytes_max);
    peer_send(worker->peer, &message);
    job_note_lease(master, frame->job);
    if (!find_usage(worker, frame->job_id)) {
        usage_of(worker, frame->job_id);
        job_note(master, frame->job, RT_LOG_INFO, worker->hello.name, "worker %s began", worker->hello.name);
    }
}

void worker_send_revoke(struct worker *worker, uint64_t lease_id)
{
    peer_send(worker->peer, &(struct message){.kind = MESSAGE_REVOKE, .lease_id = lease_id});
}

static bool check_pixels(struct worker *worker, const struct open_frame *frame, const struct message_tile *tile,
                         struct rt_error *err)
{
    if (tile->pixels.size > 1 + layout_tile_bytes(&frame->layout, tile->tile_index)) {
        return rt_fail(err, RT_PROTOCOL, "a tile with more bytes than its pixels can need");
    }
    if (worker->trusted && !frame->suspect) {
        return true;
    }
    struct rt_tile decoded;
    struct tile_codec *codec = tile_codec_new();
    worker->trusted =
        replay_decode(codec, &frame->layout, tile->tile_index, tile->checksum, tile->pixels, &decoded, err);
    tile_codec_free(codec);
    return worker->trusted;
}

static void count_tile(struct worker *worker, struct open_frame *frame, const struct message_tile *tile)
{
    struct master_metrics *metrics = &worker->peer->master->metrics;
    struct rt_rect rect = layout_tile(&frame->layout, tile->tile_index).rect;
    struct usage *usage = usage_of(worker, frame->job_id);
    usage->tile_count++;
    usage->ray_count += tile->ray_count;
    usage->thread_ns += tile->thread_ns;
    worker->tiles_done++;
    worker->ray_count += tile->ray_count;
    metrics->tiles_done++;
    metrics->pixels_done += (uint64_t)rect.width * rect.height;
    metrics->rays += tile->ray_count;
    frame->job->record.ray_count += tile->ray_count;
    frame->job->unsaved = true;
}

static void compare_with_first(struct worker *worker, const struct open_frame *frame, const struct message_tile *tile)
{
    struct master *master = worker->peer->master;
    master->metrics.tiles_duplicated++;
    if (frame->tiles.entries[tile->tile_index].checksum == tile->checksum || !frame->job) {
        return;
    }
    master->metrics.tile_mismatches++;
    job_note(master, frame->job, RT_LOG_WARNING, worker->hello.name,
             "workers %s and %s gave differing results for tile %" PRIu32 " of %s; the first is kept",
             tile_table_worker_name(&frame->tiles, tile->tile_index), worker->hello.name, tile->tile_index,
             frame_label(frame).text);
}

static bool receive_tile(struct worker *worker, struct message_tile tile, struct rt_error *err)
{
    struct master *master = worker->peer->master;
    master->metrics.tile_bytes_received += tile.pixels.size;
    struct open_frame *frame = scheduler_find_owed_tile(worker->scheduled, tile.lease_id, &tile.tile_index);
    if (!frame) {
        return rt_fail(err, RT_PROTOCOL, "a tile that no lease asked for");
    }
    if (!check_pixels(worker, frame, &tile, err)) {
        return false;
    }
    /* The disk is full. The lease ends without this tile, which is then leased again. */
    if (master->tail_bytes > 2 * master->options.memory.tail_bytes && master->disk.trouble_ms != 0) {
        return true;
    }
    enum tile_verdict verdict = scheduler_tile(master->scheduler, worker->scheduled, &tile, master_now_ms(master));
    if (verdict == TILE_DUPLICATE) {
        compare_with_first(worker, frame, &tile);
    } else if (verdict != TILE_UNWANTED) {
        frame_add_tile(frame, worker->hello.name, &tile);
    }
    if (verdict == TILE_NEW || verdict == TILE_LAST) {
        count_tile(worker, frame, &tile);
    }
    if (verdict == TILE_LAST) {
        feed_complete_frame(frame);
    }
    return true;
}

static bool receive_lease_end(struct worker *worker, const struct message_lease_end *end, struct rt_error *err)
{
    struct master *master = worker->peer->master;
    struct lease_verdict verdict =
        scheduler_lease_end(master->scheduler, worker->scheduled, end, master_now_ms(master));
    if (!verdict.frame) {
        return rt_fail(err, RT_PROTOCOL, "the end of a lease that it does not hold");
    }
    const struct open_frame *frame = verdict.frame;
    struct message_stages *stages = &usage_of(worker, frame->job_id)->stages;
    stages->fetch_ns += end->stages.fetch_ns;
    stages->load_ns += end->stages.load_ns;
    stages->build_ns += end->stages.build_ns;
    stages->trace_ns += end->stages.trace_ns;
    if (frame->job && end->outcome == LEASE_DONE) {
        free(frame->job->trouble);
        frame->job->trouble = NULL;
    } else if (frame->job && end->outcome != LEASE_RETURNED) {
        report_failure(worker, verdict, end->reason);
    }
    return true;
}

static bool on_message(void *owner, const struct message *message, struct rt_error *err)
{
    struct worker *worker = owner;
    struct master *master = worker->peer->master;
    switch (message->kind) {
    case MESSAGE_TILE:
        return receive_tile(worker, message->tile, err);
    case MESSAGE_LEASE_END:
        return receive_lease_end(worker, &message->lease_end, err);
    case MESSAGE_HEARTBEAT:
        worker->phase = message->heartbeat.phase;
        scheduler_heartbeat(master->scheduler, worker->scheduled, message->heartbeat.work_count, master_now_ms(master));
        return true;
    case MESSAGE_GET_BLOB:
        return transfer_want_blob(&worker->transfer, &message->blob, err);
    case MESSAGE_PING:
        return true;
    case MESSAGE_BYE:
        return rt_fail(err, RT_IO, "%s", message->error.message);
    default:
        return peer_fail_unexpected(message, err);
    }
}

static void on_drain(void *owner)
{
    transfer_go_on(&((struct worker *)owner)->transfer);
}

static void on_free(void *owner)
{
    transfer_release(&((struct worker *)owner)->transfer);
    free(owner);
}

static const struct peer_events worker_events = {on_message, on_drain, on_leave, on_free, .logs_leaving = true};

static void dismiss_earlier_connection(struct master *master, const struct message_hello *hello)
{
    for (size_t index = 0; hello->instance_id != 0 && index < master->workers.count; index++) {
        struct worker *other = master->workers.items[index];
        if (other->hello.instance_id == hello->instance_id) {
            struct rt_error reason;
            rt_fail(&reason, RT_IO, "it has connected again");
            peer_dismiss(other->peer, &reason);
            return;
        }
    }
}

void worker_join(struct peer *peer, const struct message_hello *hello)
{
    struct master *master = peer->master;
    dismiss_earlier_connection(master, hello);
    scheduler_forgive_loss(master->scheduler, hello->instance_id);
    struct worker *worker = rt_alloc(1, sizeof *worker);
    *worker = (struct worker){
        .peer = peer, .id = ++master->last_worker_id, .connected_unix_ms = rt_unix_ms(), .hello = *hello};
    worker->hello.thread_count = RT_MIN(hello->thread_count, RT_THREADS_MAX);
    worker->scheduled =
        scheduler_add_worker(master->scheduler, worker, worker->hello.thread_count, master_now_ms(master));
    set_draining(worker, place_of_drained_name(master, hello->name) < master->drained_names.count);
    worker->transfer.peer = peer;
    peer->events = &worker_events;
    peer->owner = worker;
    rt_list_append(&master->workers, worker);
    connection_set_frame_limit(peer->connection, FRAME_BYTES_MAX);
    connection_set_silence_limit(peer->connection, SILENCE_LIMIT_MS);
    rt_log_info("worker %s joined from %s (threads: %" PRIu32 ", %s)%s", hello->name, connection_peer(peer->connection),
                worker->hello.thread_count, hello->isa, worker->draining ? "; it is drained" : "");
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
