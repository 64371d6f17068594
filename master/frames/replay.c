#include "master/frames/replay.h"

#include "common/base/index.h"
#include "common/base/memory.h"
#include "master/frames/tiling.h"

#include <stdatomic.h>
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
                   struct rt_bytes pixels, struct rt_tile *out, struct rt_error *err)
{
    *out = layout_tile(layout, tile_index);
    return tile_decode(codec, pixels.data, pixels.size, out, err) &&
           (tile_checksum(out) == checksum || rt_fail(err, RT_PROTOCOL, "a tile that does not match its checksum"));
}

struct reader {
    struct tile_codec *codec;
    struct rt_buffer scratch;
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

struct replay {
    struct replay_plan plan;
    struct rt_film *film;
    struct reader *readers; /* one for each thread */
    uint64_t filled_row_count;
    atomic_bool met_damage;
};

/* Some of the tiles, or of the pieces. */
struct run {
    struct replay *replay;
    struct tile_entry *entries;
    uint32_t record_base, side, first;
    void (*add)(struct rt_film *film, const struct rt_tile *tile);
    struct rt_film *film;
    struct rt_preview *preview;
};

static void replay_tile(void *context, size_t place, unsigned thread_index)
{
    const struct run *run = context;
    const struct replay_plan *plan = &run->replay->plan;
    size_t index = run->first + place;
    struct tile_entry *entry = &run->entries[index];
    struct reader *reader = &run->replay->readers[thread_index];
    struct spool_record record;
    struct rt_tile tile;
    if (entry->offset == 0) {
        return;
    }
    if (!spool_read(plan->spool, entry->offset, &reader->scratch, &record) ||
        record.tile_index != run->record_base + index || !decode_record(reader, plan->layout, &record, &tile)) {
        entry->offset = 0;
        run->replay->met_damage = true;
        return;
    }
    if (run->film) {
        run->add(run->film, &tile);
    }
    if (run->preview) {
        rt_preview_add(run->preview, &tile);
    }
}

static void replay_rows(struct run run, uint32_t top, uint32_t height)
{
    uint32_t column_count = (run.replay->plan.layout->camera.region.width + run.side - 1) / run.side;
    run.first = top / run.side * column_count;
    uint32_t end = (top + height + run.side - 1) / run.side * column_count;
    rt_pool_for(run.replay->plan.pool, end - run.first, replay_tile, &run);
}

static bool fill_rows(void *context, struct rt_film *film, uint32_t top, uint32_t height)
{
    struct replay *replay = context;
    const struct replay_plan *plan = &replay->plan;
    const struct frame_layout *layout = plan->layout;
    /* The first pass over the frame is enough for the preview. */
    struct rt_preview *preview = replay->filled_row_count < layout->camera.region.height ? plan->preview : NULL;
    replay->filled_row_count += height;
    replay_rows((struct run){replay, plan->tiles, 0, layout->tile_side, 0, rt_film_add, film, preview}, top, height);
    if (plan->pieces && layout->piece_count) {
        replay_rows((struct run){replay, plan->pieces, layout_first_piece(layout), RT_PIECE_SIDE, 0,
                                 rt_film_add_denoised, film,
                                 rt_preview_main(&layout->camera)->denoised ? preview : NULL},
                    top, height);
    }
    return !replay->met_damage;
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
    return rt_film_banded_bytes(camera, rt_film_band_height(camera, tile_side)) +
           TILE_COPY_COUNT * RT_MAX(tile_bytes, piece_bytes) * RT_MIN(thread_count, tile_count) +
           TABLE_COPY_COUNT * tile_count * sizeof(struct tile_entry);
}

static bool are_all_done(const struct tile_entry *entries, uint32_t count)
{
    uint32_t index = 0;
    while (index < count && entries[index].offset != 0) {
        index++;
    }
    return index == count;
}

struct replay *replay_new(struct replay_plan plan)
{
    const struct frame_layout *layout = plan.layout;
    struct replay *replay = rt_alloc(1, sizeof *replay);
    replay->plan = plan;
    replay->readers = rt_alloc(rt_pool_thread_count(plan.pool), sizeof *replay->readers);
    struct rt_film_source source = {.band_height = rt_film_band_height(&layout->camera, layout->tile_side),
                                    .has_all_tiles = are_all_done(plan.tiles, layout->tile_count),
                                    .has_all_denoised = plan.pieces && are_all_done(plan.pieces, layout->piece_count),
                                    .fill = fill_rows,
                                    .context = replay};
    replay->film = rt_film_new_banded(&layout->camera, source);
    rt_film_take_manifests(replay->film, rt_manifests_copy(&layout->manifests));
    return replay;
}

void replay_free(struct replay *replay)
{
    for (unsigned index = 0; index < rt_pool_thread_count(replay->plan.pool); index++) {
        reader_release(&replay->readers[index]);
    }
    rt_film_free(replay->film);
    free(replay->readers);
    free(replay);
}

struct rt_film *replay_film(const struct replay *replay)
{
    return replay->film;
}

void replay_check(struct replay *replay)
{
    fill_rows(replay, NULL, 0, replay->plan.layout->camera.region.height);
}

bool replay_met_damage(const struct replay *replay)
{
    return replay->met_damage;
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
