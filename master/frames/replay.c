#include "master/frames/replay.h"

#include "common/base/index.h"
#include "common/base/memory.h"
#include "master/frames/tiling.h"

#include <stdlib.h>

uint32_t layout_frame_number(const struct rt_camera *camera, uint32_t frame_index)
{
    return camera->number == RT_NONE ? frame_index + 1 : camera->number;
}

struct rt_tile layout_tile(const struct frame_layout *layout, uint32_t tile_index)
{
    if (tile_index >= layout_first_piece(layout)) {
        return (struct rt_tile){
            .rect = rt_tile_rect(layout->camera.region, RT_PIECE_SIDE, tile_index - layout_first_piece(layout)),
            .channels = rt_camera_denoised_channels(&layout->camera)};
    }
    struct rt_rect rect =
        tile_index < layout->tile_count
            ? rt_tile_rect(layout->camera.region, layout->tile_side, tile_index)
            : rt_tile_rect(layout->coarse_camera.region, TILING_COARSE_SIDE, tile_index - layout->tile_count);
    return (struct rt_tile){.rect = rect, .channels = rt_camera_channels(&layout->camera)};
}

size_t layout_tile_bytes(const struct frame_layout *layout, uint32_t tile_index)
{
    struct rt_tile tile = layout_tile(layout, tile_index);
    return rt_tile_value_count(tile.rect, tile.channels) * sizeof(float);
}

void layout_file_record(const struct frame_layout *layout, struct spool_record record, struct tile_table *tiles,
                        struct tile_table *pieces)
{
    if (record.tile_index < tiles->count) {
        tile_table_set(tiles, &record);
    } else if (record.tile_index - layout_first_piece(layout) < pieces->count) {
        record.tile_index -= layout_first_piece(layout);
        tile_table_set(pieces, &record);
    }
}

bool replay_decode(struct tile_codec *codec, const struct frame_layout *layout, uint32_t tile_index, uint32_t checksum,
                   struct byte_span pixels, struct rt_tile *out, struct rt_error *err)
{
    *out = layout_tile(layout, tile_index);
    return tile_decode(codec, pixels.data, pixels.size, out, err) &&
           (tile_checksum(out) == checksum || rt_fail(err, RT_PROTOCOL, "a tile that does not match its checksum"));
}

struct reader {
    struct tile_codec *codec;
    struct rt_buffer scratch;
    uint32_t damaged_count;
};

static bool decode_record(struct reader *reader, const struct frame_layout *layout, const struct spool_record *record,
                          struct rt_tile *out)
{
    struct rt_error ignored;
    reader->codec = reader->codec ? reader->codec : tile_codec_new();
    return replay_decode(reader->codec, layout, record->tile_index, record->checksum, record->pixels, out, &ignored);
}

static void reader_release(struct reader *reader)
{
    if (reader->codec) {
        tile_codec_free(reader->codec);
    }
    rt_buffer_release(&reader->scratch);
}

struct film_replay {
    const struct spool *spool;
    const struct frame_layout *layout;
    struct tile_entry *entries;
    struct rt_film *film;
    struct rt_preview *preview;
    uint32_t first_index, count;
    void (*add)(struct rt_film *film, const struct rt_tile *tile);
    struct reader *readers; /* one for each thread */
};

static void replay_tile(void *context, size_t index, unsigned thread_index)
{
    struct film_replay *replay = context;
    struct tile_entry *entry = &replay->entries[index];
    struct reader *reader = &replay->readers[thread_index];
    struct spool_record record;
    struct rt_tile tile;
    if (entry->offset == 0) {
        return;
    }
    if (!spool_read(replay->spool, entry->offset, &reader->scratch, &record) ||
        record.tile_index != replay->first_index + index || !decode_record(reader, replay->layout, &record, &tile)) {
        entry->offset = 0;
        reader->damaged_count++;
        return;
    }
    replay->add(replay->film, &tile);
    if (replay->preview) {
        rt_preview_add(replay->preview, &tile);
    }
}

uint64_t replay_bytes(const struct rt_camera *camera, uint32_t tile_side, unsigned thread_count)
{
    /* A tile is held as it is stored, as it is decompressed and as floats; the table has a copy, and the scheduler's.
     */
    enum { TILE_COPY_COUNT = 3, TABLE_COPY_COUNT = 3 };
    uint64_t tile_count = rt_tile_count(camera->region, tile_side);
    uint64_t tile_bytes =
        rt_tile_value_count(rt_tile_rect(camera->region, tile_side, 0), rt_camera_channels(camera)) * sizeof(float);
    uint64_t piece_bytes =
        rt_tile_value_count(rt_tile_rect(camera->region, RT_PIECE_SIDE, 0), rt_camera_denoised_channels(camera)) *
        sizeof(float);
    return rt_film_bytes(camera) +
           TILE_COPY_COUNT * RT_MAX(tile_bytes, piece_bytes) * RT_MIN(thread_count, tile_count) +
           TABLE_COPY_COUNT * tile_count * sizeof(struct tile_entry);
}

static uint32_t run_replay(struct film_replay replay, struct rt_pool *pool)
{
    unsigned thread_count = rt_pool_thread_count(pool);
    replay.readers = rt_alloc(thread_count, sizeof(struct reader));
    rt_pool_for(pool, replay.count, replay_tile, &replay);
    uint32_t damaged_count = 0;
    for (unsigned index = 0; index < thread_count; index++) {
        damaged_count += replay.readers[index].damaged_count;
        reader_release(&replay.readers[index]);
    }
    free(replay.readers);
    return damaged_count;
}

struct rt_film *layout_new_film(const struct frame_layout *layout)
{
    struct rt_film *film = rt_film_new(&layout->camera);
    rt_film_take_manifests(film, rt_manifests_copy(&layout->manifests));
    return film;
}

uint32_t replay_to_film(const struct spool *spool, const struct frame_layout *layout, struct tile_entry *entries,
                        struct rt_film *film, struct rt_preview *preview, struct rt_pool *pool)
{
    return run_replay(
        (struct film_replay){spool, layout, entries, film, preview, 0, layout->tile_count, rt_film_add, NULL}, pool);
}

uint32_t replay_pieces_to_film(const struct spool *spool, const struct frame_layout *layout, struct tile_entry *entries,
                               struct rt_film *film, struct rt_preview *preview, struct rt_pool *pool)
{
    return run_replay((struct film_replay){spool, layout, entries, film, preview, layout_first_piece(layout),
                                           layout->piece_count, rt_film_add_denoised, NULL},
                      pool);
}

void replay_to_preview(const struct spool *spool, const struct frame_layout *layout, uint64_t offset,
                       struct rt_preview *preview)
{
    struct reader reader = {0};
    struct spool_record record;
    for (; offset < spool->total_bytes && spool_read(spool, offset, &reader.scratch, &record);
         offset = record.next_offset) {
        struct rt_tile tile;
        if (record.tile_index >= layout_first_piece(layout) || !decode_record(&reader, layout, &record, &tile)) {
            continue;
        }
        if (record.tile_index < layout->tile_count) {
            rt_preview_add(preview, &tile);
        } else {
            rt_preview_add_coarse(preview, &tile, layout->coarse_camera.width, layout->coarse_camera.height);
        }
    }
    reader_release(&reader);
}
