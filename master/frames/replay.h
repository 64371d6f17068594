/* master/frames/replay.h: from a spool's records back to pixels. Any thread.
 *
 * Tiles are not decoded as they arrive, so a frame in progress costs no film: this is where they are checked. */
#pragma once

#include "common/denoise/patches.h"
#include "common/film/film.h"
#include "common/film/preview.h"
#include "master/frames/tile_table.h"
#include "proto/messages/tile_codec.h"

/* Tiles of the coarse pass are numbered after the frame's own, and denoised pieces after those. */
struct frame_layout {
    struct rt_camera camera, coarse_camera;
    uint32_t tile_side, tile_count, coarse_count, piece_count;
    struct rt_manifests manifests; /* if the camera has a multilayer file */
};

static inline uint32_t layout_first_piece(const struct frame_layout *layout)
{
    return layout->tile_count + layout->coarse_count;
}

/* As users know it. A camera of format 1 has none, so its position stands in. */
uint32_t layout_frame_number(const struct rt_camera *camera, uint32_t frame_index);
/* The rectangle and channels of a tile, with no values. */
struct rt_tile layout_tile(const struct frame_layout *layout, uint32_t tile_index);
/* Of its floats. The first tile of a pass is the largest. */
size_t layout_tile_bytes(const struct frame_layout *layout, uint32_t tile_index);
/* The values lie in the codec. */
bool replay_decode(struct tile_codec *codec, const struct frame_layout *layout, uint32_t tile_index, uint32_t checksum,
                   struct rt_bytes pixels, struct rt_tile *out, struct rt_error *err);

/* The peak memory of a frame's way from its spool to its files: its band, its tile tables and each thread's tile. */
uint64_t replay_bytes(const struct rt_camera *camera, uint32_t tile_side, unsigned thread_count);

struct replay_plan {
    const struct spool *spool; /* an open snapshot */
    const struct frame_layout *layout;
    struct tile_entry *tiles, *pieces; /* the offset of each that is damaged becomes 0. The pieces may be NULL */
    struct rt_preview *preview;        /* may be NULL; is whole once a file has been written */
    struct rt_pool *pool;
};

/* A film that reads the tiles that are done as its files need them. */
struct replay;

/* Borrows all that the plan points to. */
struct replay *replay_new(struct replay_plan plan);
void replay_free(struct replay *replay);
struct rt_film *replay_film(const struct replay *replay);
/* Reads every tile and piece, for its damage alone. */
void replay_check(struct replay *replay);
bool replay_met_damage(const struct replay *replay);

/* Enters a record of the spool in the table to which it belongs, if any. */
void layout_file_record(const struct frame_layout *layout, struct spool_record record, struct tile_table *tiles,
                        struct tile_table *pieces);
/* Adds the records from this offset on, less damaged and denoised ones. */
void replay_to_preview(const struct spool *spool, const struct frame_layout *layout, uint64_t offset,
                       struct rt_preview *preview);
