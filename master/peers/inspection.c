#include "master/peers/inspection.h"

#include "common/base/memory.h"

#include <stdlib.h>

struct inspection {
    struct worker *worker;
    struct open_frame *frame;
    struct message_tile tile;
    struct rt_buffer pixels;
    tile_taker *take;
    bool passed;
    struct rt_error err;
};

static void decode(void *context)
{
    struct inspection *inspection = context;
    const struct message_tile *tile = &inspection->tile;
    struct rt_tile decoded;
    struct tile_codec *codec = tile_codec_new();
    inspection->passed = replay_decode(codec, &inspection->frame->layout, tile->tile_index, tile->checksum,
                                       tile->pixels, &decoded, &inspection->err);
    tile_codec_free(codec);
}

static void on_decoded(void *context)
{
    struct inspection *inspection = context;
    struct worker *worker = inspection->worker;
    struct peer *peer = worker->peer;
    worker->trusted = inspection->passed;
    if (!inspection->passed) {
        peer_dismiss(peer, &inspection->err);
    } else if (!peer->dismissed) {
        inspection->take(worker, inspection->frame, inspection->tile);
        peer_set_paused(peer, false);
    }
    frame_drop(inspection->frame);
    peer_drop(peer);
    rt_buffer_release(&inspection->pixels);
    free(inspection);
}

bool inspection_admit(struct worker *worker, struct open_frame *frame, struct message_tile tile, tile_taker *take,
                      struct rt_error *err)
{
    if (tile.pixels.size > 1 + layout_tile_bytes(&frame->layout, tile.tile_index)) {
        return rt_fail(err, RT_PROTOCOL, "a tile with more bytes than its pixels can need");
    }
    if (worker->trusted && !frame->suspect) {
        take(worker, frame, tile);
        return true;
    }
    struct inspection *inspection = rt_alloc(1, sizeof *inspection);
    *inspection = (struct inspection){.worker = worker, .frame = frame_hold(frame), .tile = tile, .take = take};
    rt_buffer_append(&inspection->pixels, tile.pixels.data, tile.pixels.size);
    inspection->tile.pixels.data = inspection->pixels.data;
    peer_set_paused(peer_hold(worker->peer), true);
    work_queue_add(frame->master->check_queue, decode, on_decoded, inspection);
    return true;
}
