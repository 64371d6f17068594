#include "master/peers/patch_feed.h"

#include "common/base/memory.h"
#include "master/frames/feed.h"

#include <stdlib.h>

enum { BATCH_BYTES = 1 << 20 };

enum batch_outcome { BATCH_READ, BATCH_DAMAGED, BATCH_DISK_TROUBLE };

struct patch_feed {
    struct rt_list *feeds; /* NULL once stopped */
    struct peer *peer;
    struct open_frame *frame;
    uint64_t lease_id;
    struct rt_tile_block tiles;
    uint64_t *offsets; /* of their records */
    bool in_task;

    /* The task's, while there is one. */
    struct spool snapshot;
    uint32_t read_count;
    struct rt_buffer messages, pixels; /* struct message_tile with no address of its pixels, and those in a row */
    enum batch_outcome outcome;
    struct rt_error err;
};

static void feed_free(struct patch_feed *feed)
{
    frame_end_reading(feed->frame, &feed->snapshot);
    rt_buffer_release(&feed->messages);
    rt_buffer_release(&feed->pixels);
    free(feed->offsets);
    free(feed);
}

static void stop(struct patch_feed *feed)
{
    rt_list_remove(feed->feeds, feed);
    feed->feeds = NULL;
    if (!feed->in_task) {
        feed_free(feed);
    }
}

/* Checked here, where damage can be told from the worker's own fault, and mended. */
static bool read_tile(struct patch_feed *feed, struct tile_codec *codec, struct rt_buffer *scratch)
{
    uint32_t tile_index = rt_tile_block_index(feed->tiles, feed->read_count);
    struct spool_record record;
    struct rt_tile tile;
    if (!spool_read(&feed->snapshot, feed->offsets[feed->read_count++], scratch, &record) ||
        record.tile_index != tile_index ||
        !replay_decode(codec, &feed->frame->layout, tile_index, record.checksum, record.pixels, &tile, &feed->err)) {
        return false;
    }
    struct message_tile message = {feed->lease_id, tile_index, record.checksum, .pixels.size = record.pixels.size};
    rt_buffer_append(&feed->messages, &message, sizeof message);
    rt_buffer_append(&feed->pixels, record.pixels.data, record.pixels.size);
    return true;
}

static void read_batch(void *context)
{
    struct patch_feed *feed = context;
    if (feed->read_count == 0 && !spool_open(&feed->snapshot, &feed->err)) {
        feed->outcome = BATCH_DISK_TROUBLE;
        return;
    }
    rt_buffer_truncate(&feed->messages, 0);
    rt_buffer_truncate(&feed->pixels, 0);
    struct tile_codec *codec = tile_codec_new();
    struct rt_buffer scratch = {0};
    while (feed->outcome == BATCH_READ && feed->read_count < feed->tiles.count &&
           feed->pixels.size + feed->messages.size < BATCH_BYTES) {
        feed->outcome = read_tile(feed, codec, &scratch) ? BATCH_READ : BATCH_DAMAGED;
    }
    rt_buffer_release(&scratch);
    tile_codec_free(codec);
}

static void send_batch(const struct patch_feed *feed)
{
    const struct message_tile *tiles = (const struct message_tile *)feed->messages.data;
    struct message message = {.kind = MESSAGE_TILE};
    for (size_t index = 0, offset = 0; index < feed->messages.size / sizeof *tiles; index++) {
        message.tile = tiles[index];
        message.tile.pixels.data = feed->pixels.data + offset;
        offset += message.tile.pixels.size;
        peer_send(feed->peer, &message);
    }
}

static void go_on(struct patch_feed *feed);

static void on_batch_read(void *context)
{
    struct patch_feed *feed = context;
    if (feed->feeds && feed->outcome == BATCH_READ) {
        send_batch(feed);
    } else if (feed->feeds && feed->outcome == BATCH_DAMAGED) {
        feed_give_up_denoising(feed->frame);
    } else if (feed->feeds) {
        /* The lease then stands still, and is revoked and granted again. */
        disk_watch_note(&feed->frame->master->disk, &feed->err);
    }
    feed->in_task = false;
    if (!feed->feeds) {
        feed_free(feed);
    } else if (feed->outcome != BATCH_READ || feed->read_count == feed->tiles.count) {
        stop(feed);
    } else {
        go_on(feed);
    }
}

static void go_on(struct patch_feed *feed)
{
    if (!feed->in_task && !peer_is_congested(feed->peer)) {
        feed->in_task = true;
        work_queue_add(feed->frame->master->file_queue, read_batch, on_batch_read, feed);
    }
}

void patch_feed_start(struct rt_list *feeds, struct peer *peer, struct open_frame *frame, uint64_t lease_id,
                      uint32_t patch_index)
{
    struct rt_rect region = frame->layout.camera.region;
    struct rt_tile_block tiles =
        rt_tiles_touching(region, frame->layout.tile_side, rt_patch_surroundings(region, patch_index));
    struct patch_feed *feed = rt_alloc(1, sizeof *feed);
    *feed = (struct patch_feed){feeds,
                                peer,
                                frame,
                                lease_id,
                                tiles,
                                .offsets = rt_alloc(tiles.count, sizeof(uint64_t)),
                                .snapshot = frame_begin_reading(frame)};
    for (uint32_t place = 0; place < tiles.count; place++) {
        feed->offsets[place] = frame->tiles.entries[rt_tile_block_index(tiles, place)].offset;
    }
    rt_list_append(feeds, feed);
    go_on(feed);
}

void patch_feeds_go_on(struct rt_list *feeds)
{
    for (size_t index = 0; index < feeds->count; index++) {
        go_on(feeds->items[index]);
    }
}

void patch_feed_stop(struct rt_list *feeds, uint64_t lease_id)
{
    for (size_t index = feeds->count; index-- > 0;) {
        struct patch_feed *feed = feeds->items[index];
        if (feed->lease_id == lease_id) {
            stop(feed);
        }
    }
}

void patch_feeds_release(struct rt_list *feeds)
{
    while (feeds->count > 0) {
        stop(feeds->items[feeds->count - 1]);
    }
    rt_list_release(feeds);
}
