#include "worker/leases/denoisings.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/denoise/noisy_patch.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { HELD_MAX = 16 };

enum denoising_stage { GATHERING, FILTERING, SENDING };

struct denoising {
    struct denoisings *owner;
    uint64_t lease_id, job_id;
    enum denoising_stage stage;
    uint32_t channels, tile_side;
    struct rt_tile_block tiles, pieces;
    uint32_t gathered_count, sent_count;
    atomic_bool has_ended; /* while it was being filtered, and so could not be freed */

    /* The queue's, while it is being filtered. */
    struct rt_noisy_patch patch;
    uint64_t cpu_ns, wall_ns;
    bool ok;
    struct rt_error err;
};

void denoisings_init(struct denoisings *denoisings, uv_loop_t *loop)
{
    denoisings->queue = work_queue_new(loop, 1);
    denoisings->codec = tile_codec_new();
}

void denoisings_release(struct denoisings *denoisings)
{
    work_queue_free(denoisings->queue);
    tile_codec_free(denoisings->codec);
    rt_list_release(&denoisings->held);
}

static void denoising_free(struct denoising *denoising)
{
    rt_noisy_patch_release(&denoising->patch);
    free(denoising);
}

static void end(struct denoising *denoising, enum lease_outcome outcome)
{
    struct denoisings *owner = denoising->owner;
    struct message message = {.kind = MESSAGE_LEASE_END,
                              .lease_end = {.lease_id = denoising->lease_id, .outcome = outcome}};
    if (outcome != LEASE_DONE && outcome != LEASE_RETURNED) {
        rt_log_warning("job %" PRIu64 ": %s", denoising->job_id, denoising->err.message);
        snprintf(message.lease_end.reason, sizeof message.lease_end.reason, "%s", denoising->err.message);
    }
    uplink_send(owner->uplink, &message);
    rt_list_remove(&owner->held, denoising);
    denoising->has_ended = true;
    if (denoising->stage != FILTERING) {
        denoising_free(denoising);
    }
    owner->on_count_changed(owner->context);
}

static void end_in_failure(struct denoising *denoising)
{
    enum rt_code code = denoising->err.code;
    end(denoising, code == RT_CANCELLED                    ? LEASE_RETURNED
                   : code == RT_NO_MEMORY                  ? LEASE_OUT_OF_MEMORY
                   : code == RT_NOT_FOUND || code == RT_IO ? LEASE_UNABLE
                                                           : LEASE_CRASHED);
}

static void send_pieces(struct denoising *denoising)
{
    struct denoisings *owner = denoising->owner;
    float *values = rt_alloc_bulk(RT_PIECE_VALUES_MAX, sizeof *values);
    struct rt_buffer pixels = {0};
    while (denoising->sent_count < denoising->pieces.count && !uplink_is_congested(owner->uplink)) {
        uint32_t piece_index = rt_tile_block_index(denoising->pieces, denoising->sent_count++);
        struct rt_tile piece = rt_noisy_patch_piece(&denoising->patch, piece_index, values);
        rt_buffer_truncate(&pixels, 0);
        tile_encode(owner->codec, &piece, !uplink_is_local(owner->uplink), &pixels);
        uplink_send(owner->uplink, &(struct message){.kind = MESSAGE_PIECE,
                                                     .tile = {.lease_id = denoising->lease_id,
                                                              .tile_index = piece_index,
                                                              .checksum = tile_checksum(&piece),
                                                              .thread_ns = denoising->wall_ns * owner->thread_count,
                                                              .pixels = {pixels.data, pixels.size}}});
    }
    rt_buffer_release(&pixels);
    free(values);
    if (denoising->sent_count == denoising->pieces.count) {
        end(denoising, LEASE_DONE);
    }
}

void denoisings_go_on(struct denoisings *denoisings)
{
    for (size_t index = denoisings->held.count; index-- > 0;) {
        struct denoising *denoising = denoisings->held.items[index];
        if (denoising->stage == SENDING) {
            send_pieces(denoising);
        }
    }
}

/* One layer of the network can take longer than the master waits, so CPU time is what shows progress. */
static bool on_progress(void *context, double share, uint64_t cpu_ns)
{
    (void)share;
    struct denoising *denoising = context;
    denoising->owner->work_count += cpu_ns != denoising->cpu_ns;
    denoising->cpu_ns = cpu_ns;
    return !denoising->has_ended;
}

static void filter(void *context)
{
    struct denoising *denoising = context;
    struct rt_denoiser_run run = {denoising->owner->thread_count, on_progress, denoising};
    uint64_t start_ns = rt_now_ns();
    denoising->ok = !denoising->has_ended && rt_noisy_patch_denoise(&denoising->patch, &run, &denoising->err);
    denoising->wall_ns = rt_now_ns() - start_ns;
}

static void on_filtered(void *context)
{
    struct denoising *denoising = context;
    denoising->stage = SENDING;
    if (denoising->has_ended) {
        denoising_free(denoising);
    } else if (denoising->ok) {
        send_pieces(denoising);
    } else {
        end_in_failure(denoising);
    }
}

static bool check_memory(const struct denoisings *denoisings, struct rt_rect surroundings, struct rt_error *err)
{
    uint64_t bytes = rt_denoiser_bytes(surroundings.width, surroundings.height), limit = denoisings->memory_bytes_max;
    return limit == 0 || bytes <= limit ||
           rt_fail(err, RT_NO_MEMORY,
                   "denoising needs %" PRIu64 " MiB, over this worker's --max-memory of %" PRIu64 " MiB", bytes >> 20,
                   limit >> 20);
}

static bool lay_out(struct denoising *denoising, const struct message_denoise *offer)
{
    struct rt_error *err = &denoising->err;
    struct rt_camera camera;
    if (!camera_decode(&camera, offer->camera.data, offer->camera.size, err)) {
        return false;
    }
    if (!rt_camera_denoised_channels(&camera) || offer->tile_side == 0 ||
        offer->patch_index >= rt_tile_count(camera.region, RT_PATCH_SIDE)) {
        return rt_fail(err, RT_PROTOCOL, "the lease names a patch that its frame does not have");
    }
    struct rt_rect surroundings = rt_patch_surroundings(camera.region, offer->patch_index);
    denoising->channels = rt_camera_channels(&camera);
    denoising->tile_side = offer->tile_side;
    denoising->tiles = rt_tiles_touching(camera.region, offer->tile_side, surroundings);
    denoising->pieces = rt_patch_pieces(camera.region, offer->patch_index);
    return check_memory(denoising->owner, surroundings, err) &&
           rt_noisy_patch_init(&denoising->patch, &camera, offer->patch_index, err);
}

bool denoisings_add(struct denoisings *denoisings, const struct message_denoise *offer, struct rt_error *err)
{
    if (denoisings->held.count == HELD_MAX) {
        return rt_fail(err, RT_PROTOCOL, "it sent more than %d denoising leases at once", HELD_MAX);
    }
    struct denoising *denoising = rt_alloc(1, sizeof *denoising);
    *denoising = (struct denoising){.owner = denoisings, .lease_id = offer->lease_id, .job_id = offer->job_id};
    rt_list_append(&denoisings->held, denoising);
    denoisings->on_count_changed(denoisings->context);
    if (!lay_out(denoising, offer)) {
        end_in_failure(denoising);
    }
    return true;
}

static struct denoising *find(const struct denoisings *denoisings, uint64_t lease_id)
{
    for (size_t index = 0; index < denoisings->held.count; index++) {
        struct denoising *denoising = denoisings->held.items[index];
        if (denoising->lease_id == lease_id) {
            return denoising;
        }
    }
    return NULL;
}

bool denoisings_take_tile(struct denoisings *denoisings, const struct message_tile *message, struct rt_error *err)
{
    struct denoising *denoising = find(denoisings, message->lease_id);
    if (!denoising) {
        return true;
    }
    if (denoising->stage != GATHERING ||
        message->tile_index != rt_tile_block_index(denoising->tiles, denoising->gathered_count)) {
        return rt_fail(err, RT_PROTOCOL, "it sent a noisy tile out of turn");
    }
    struct rt_tile tile = {.rect = rt_tile_rect(denoising->patch.region, denoising->tile_side, message->tile_index),
                           .channels = denoising->channels};
    if (!tile_decode(denoisings->codec, message->pixels.data, message->pixels.size, &tile, err)) {
        return false;
    }
    if (tile_checksum(&tile) != message->checksum) {
        return rt_fail(err, RT_PROTOCOL, "it sent a noisy tile that does not match its checksum");
    }
    rt_noisy_patch_add(&denoising->patch, &tile);
    denoisings->work_count++;
    if (++denoising->gathered_count == denoising->tiles.count) {
        denoising->stage = FILTERING;
        work_queue_add(denoisings->queue, filter, on_filtered, denoising);
    }
    return true;
}

void denoisings_revoke(struct denoisings *denoisings, uint64_t lease_id)
{
    struct denoising *denoising = find(denoisings, lease_id);
    if (denoising) {
        end(denoising, LEASE_RETURNED);
    }
}

void denoisings_return_all(struct denoisings *denoisings)
{
    for (size_t index = denoisings->held.count; index-- > 0;) {
        end(denoisings->held.items[index], LEASE_RETURNED);
    }
}
