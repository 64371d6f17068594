#include "master/peers/results.h"

#include "common/base/memory.h"
#include "master/frames/feed.h"
#include "master/peers/inspection.h"

#include <inttypes.h>
#include <stdlib.h>

static void count_tile(struct worker *worker, struct open_frame *frame, const struct message_tile *tile)
{
    struct master_metrics *metrics = &worker->peer->master->metrics;
    struct rt_rect rect = layout_tile(&frame->layout, tile->tile_index).rect;
    struct usage *usage = worker_usage(worker, frame->job_id);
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

/* The disk is full. A lease then ends without its result, which is leased again. */
static bool has_no_room(const struct master *master)
{
    return master->tail_bytes > 2 * master->options.memory.tail_bytes && master->disk.trouble_ms != 0;
}

static void take_tile(struct worker *worker, struct open_frame *frame, struct message_tile tile)
{
    struct master *master = worker->peer->master;
    if (has_no_room(master)) {
        return;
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
}

bool results_take_tile(struct worker *worker, struct message_tile tile, struct rt_error *err)
{
    worker->peer->master->metrics.tile_bytes_received += tile.pixels.size;
    struct open_frame *frame = scheduler_find_owed_tile(worker->scheduled, tile.lease_id, &tile.tile_index);
    return frame ? inspection_admit(worker, frame, tile, take_tile, err)
                 : rt_fail(err, RT_PROTOCOL, "a tile that no lease asked for");
}

static void deliver_patch(struct worker *worker, struct open_frame *frame, struct message_tile patch)
{
    struct master *master = worker->peer->master;
    enum tile_verdict verdict = scheduler_tile(master->scheduler, worker->scheduled, &patch, master_now_ms(master));
    if (verdict == TILE_NEW || verdict == TILE_LAST) {
        worker_usage(worker, frame->job_id)->thread_ns += patch.thread_ns;
    }
    if (verdict == TILE_LAST) {
        feed_complete_frame(frame);
    }
}

/* The first copy of each piece is kept. Two workers' may differ in their last bits, which no eye can find. */
static void take_piece(struct worker *worker, struct open_frame *frame, struct message_tile piece)
{
    struct master *master = worker->peer->master;
    uint32_t patch_index = 0, piece_index = piece.tile_index - layout_first_piece(&frame->layout);
    scheduler_find_owed_patch(worker->scheduled, piece.lease_id, &patch_index);
    struct rt_tile_block pieces = rt_patch_pieces(frame->layout.camera.region, patch_index);
    if (frame->stage == FRAME_DENOISING && frame->pieces.entries[piece_index].offset == 0 && !has_no_room(master)) {
        frame_add_tile(frame, worker->hello.name, &piece);
    }
    if (piece_index == rt_tile_block_index(pieces, pieces.count - 1) && frame_has_patch(frame, patch_index)) {
        piece.tile_index = patch_index;
        deliver_patch(worker, frame, piece);
    }
}

bool results_take_piece(struct worker *worker, struct message_tile piece, struct rt_error *err)
{
    worker->peer->master->metrics.tile_bytes_received += piece.pixels.size;
    uint32_t patch_index = 0;
    struct open_frame *frame = scheduler_find_owed_patch(worker->scheduled, piece.lease_id, &patch_index);
    if (!frame || !rt_tile_block_holds(rt_patch_pieces(frame->layout.camera.region, patch_index), piece.tile_index)) {
        return rt_fail(err, RT_PROTOCOL, "a piece that no lease asked for");
    }
    piece.tile_index += layout_first_piece(&frame->layout);
    return inspection_admit(worker, frame, piece, take_piece, err);
}

/* The caller frees it. */
static char *describe_work(const struct frame_layout *layout, struct lease_verdict verdict)
{
    if (!verdict.denoises && verdict.tile_index >= layout->tile_count) {
        return rt_format("coarse tile %" PRIu32, verdict.tile_index - layout->tile_count);
    }
    struct rt_rect rect =
        rt_tile_rect(layout->camera.region, verdict.denoises ? RT_PATCH_SIDE : layout->tile_side, verdict.tile_index);
    return rt_format("%s %" PRIu32 " at %" PRIu32 ",%" PRIu32, verdict.denoises ? "denoising patch" : "tile",
                     verdict.tile_index, rect.x, rect.y);
}

/* The frame's job has not been removed. */
static void report_failure(struct worker *worker, struct lease_verdict verdict, const char *reason)
{
    struct master *master = worker->peer->master;
    const struct open_frame *frame = verdict.frame;
    struct job *job = frame->job;
    char *tile = describe_work(&frame->layout, verdict);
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

void results_blame_loss(struct worker *worker)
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

bool results_take_lease_end(struct worker *worker, const struct message_lease_end *end, struct rt_error *err)
{
    struct master *master = worker->peer->master;
    struct lease_verdict verdict =
        scheduler_lease_end(master->scheduler, worker->scheduled, end, master_now_ms(master));
    if (!verdict.frame) {
        return rt_fail(err, RT_PROTOCOL, "the end of a lease that it does not hold");
    }
    const struct open_frame *frame = verdict.frame;
    struct message_stages *stages = &worker_usage(worker, frame->job_id)->stages;
    stages->fetch_ns += end->stages.fetch_ns;
    stages->load_ns += end->stages.load_ns;
    stages->build_ns += end->stages.build_ns + end->stages.pose_ns;
    stages->trace_ns += end->stages.trace_ns;
    if (frame->job && end->outcome == LEASE_DONE) {
        free(frame->job->trouble);
        frame->job->trouble = NULL;
    } else if (frame->job && end->outcome != LEASE_RETURNED) {
        report_failure(worker, verdict, end->reason);
    }
    return true;
}
