/* master/store/spool.h: a frame's finished tiles, as they arrived, until its images are on disk.
 *
 * A spool is a file and a tail in memory that has not been written yet; an offset counts through both. A frame that is
 * finished within a second never has a file. The file, with numbers little-endian:
 *
 *     header  "RTSPOOL\n", u32 format (1), u32 renderer revision, u64 job id, u32 frame index, u32 tile side
 *     record  u32 CRC-32 of the rest up to the pixels, u32 tile index, u32 tile_checksum, u32 cost in microseconds,
 *             u32 length of the name, u32 length of the pixels, the worker's name, the pixels from tile_encode
 *
 * A file with any other header counts as empty. It ends before the first record that is cut off or fails its CRC. A
 * later record of a tile replaces an earlier one. Pixels are checked against tile_checksum when they are decoded.
 * Coarse tiles are numbered after the frame's own, and denoised pieces after those.
 *
 * A tile is appended within a second, and never synced: a power cut may cost tiles, but gives no wrong pixel. The spool
 * is deleted once the frame's images are synced and recorded. */
#pragma once

#include "common/base/list.h"
#include "proto/messages/messages.h"

struct spool_header {
    char magic[8];
    uint32_t format, renderer_revision;
    uint64_t job_id;
    uint32_t frame_index, tile_side;
};

struct spool {
    char *path;
    struct spool_header header;
    uint64_t file_bytes, total_bytes;
    struct rt_list tail;
    int fd; /* of a snapshot that is open for reading, or -1 */
};

struct spool_record {
    uint32_t tile_index, checksum, cost_us;
    char worker_name[RT_NAME_BYTES];
    struct rt_bytes pixels;
    uint64_t offset, next_offset;
};

enum { SPOOL_FIRST_OFFSET = sizeof(struct spool_header) };

/* Takes the path. Touches no file. */
void spool_init(struct spool *spool, char *path, uint64_t job_id, uint32_t frame_index, uint32_t tile_side);
void spool_release(struct spool *spool);
/* Blocks. Whether a master wrote this file, or began to. */
bool spool_is_at(const char *path);
/* Blocks. Reports each record of the file, without its pixels, and cuts off what is not valid. */
bool spool_recover(struct spool *spool, void (*on_record)(void *context, const struct spool_record *record),
                   void *context, bool *was_of_other_revision, struct rt_error *err);
/* Adds to the tail, and sets the record's offset. */
void spool_append(struct spool *spool, struct spool_record *record);
/* Frees the tail up to this offset, which the file now reaches. */
void spool_drop_tail(struct spool *spool, uint64_t file_bytes);

/* A copy that shares the tail, for other threads. Make and release it on the thread that owns the spool. */
struct spool spool_snapshot(const struct spool *spool);
/* These take a snapshot, and block. */
bool spool_write_tail(const struct spool *snapshot, struct rt_error *err);
bool spool_open(struct spool *snapshot, struct rt_error *err);
/* Any number of threads at once, after spool_open. False if the record is damaged. The pixels may lie in scratch. */
bool spool_read(const struct spool *snapshot, uint64_t offset, struct rt_buffer *scratch, struct spool_record *out);
