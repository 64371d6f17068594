#include "master/store/spool.h"

#include "common/base/memory.h"
#include "common/scene/revision.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are written as they lie in memory");

#define MAGIC "RTSPOOL\n"

enum { SPOOL_FORMAT = 1, WRITE_BLOCKS_MAX = 256 };

struct record_head {
    uint32_t crc, tile_index, checksum, cost_us, name_bytes, pixel_bytes;
    char name[RT_NAME_BYTES]; /* only name_bytes of it are stored */
};

#define HEAD_BYTES offsetof(struct record_head, name)

/* The header or one record, in the tail. */
struct block {
    uint64_t offset;
    size_t size;
    unsigned reference_count;
    uint8_t bytes[];
};

void spool_init(struct spool *spool, char *path, uint64_t job_id, uint32_t frame_index, uint32_t tile_side)
{
    *spool = (struct spool){
        .path = path, .header = {MAGIC, SPOOL_FORMAT, RT_RENDERER_REVISION, job_id, frame_index, tile_side}, .fd = -1};
}

void spool_release(struct spool *spool)
{
    if (spool->path && spool->fd >= 0) {
        close(spool->fd);
    }
    spool_drop_tail(spool, spool->total_bytes);
    rt_list_release(&spool->tail);
    free(spool->path);
    *spool = (struct spool){0};
}

static uint32_t crc_of(const struct record_head *head)
{
    return libdeflate_crc32(0, (const char *)head + sizeof head->crc, HEAD_BYTES - sizeof head->crc + head->name_bytes);
}

static uint8_t *extend_tail(struct spool *spool, size_t size)
{
    struct block *block = rt_realloc(NULL, 1, sizeof *block + size);
    *block = (struct block){.offset = spool->total_bytes, .size = size, .reference_count = 1};
    spool->total_bytes += size;
    rt_list_append(&spool->tail, block);
    return block->bytes;
}

void spool_append(struct spool *spool, struct spool_record *record)
{
    if (spool->total_bytes == 0) {
        memcpy(extend_tail(spool, sizeof spool->header), &spool->header, sizeof spool->header);
    }
    struct record_head head = {.tile_index = record->tile_index,
                               .checksum = record->checksum,
                               .cost_us = record->cost_us,
                               .name_bytes = (uint32_t)strlen(record->worker_name),
                               .pixel_bytes = (uint32_t)record->pixels.size};
    memcpy(head.name, record->worker_name, head.name_bytes);
    head.crc = crc_of(&head);
    size_t head_bytes = HEAD_BYTES + head.name_bytes;
    record->offset = spool->total_bytes;
    uint8_t *bytes = extend_tail(spool, head_bytes + head.pixel_bytes);
    memcpy(bytes, &head, head_bytes);
    memcpy(bytes + head_bytes, record->pixels.data, head.pixel_bytes);
}

void spool_drop_tail(struct spool *spool, uint64_t file_bytes)
{
    size_t kept_count = 0;
    for (size_t index = 0; index < spool->tail.count; index++) {
        struct block *block = spool->tail.items[index];
        if (block->offset >= file_bytes) {
            spool->tail.items[kept_count++] = block;
        } else if (--block->reference_count == 0) {
            free(block);
        }
    }
    spool->tail.count = kept_count;
    spool->file_bytes = file_bytes;
}

struct spool spool_snapshot(const struct spool *spool)
{
    struct spool snapshot = *spool;
    snapshot.path = rt_strdup(spool->path);
    snapshot.tail = (struct rt_list){0};
    for (size_t index = 0; index < spool->tail.count; index++) {
        struct block *block = spool->tail.items[index];
        block->reference_count++;
        rt_list_append(&snapshot.tail, block);
    }
    return snapshot;
}

static bool write_blocks(int fd, const struct spool *snapshot)
{
    size_t first = 0;
    for (uint64_t offset = snapshot->file_bytes; offset < snapshot->total_bytes;) {
        struct iovec pieces[WRITE_BLOCKS_MAX];
        int count = 0;
        for (size_t index = first; index < snapshot->tail.count && count < WRITE_BLOCKS_MAX; index++) {
            struct block *block = snapshot->tail.items[index];
            size_t skipped = offset > block->offset ? offset - block->offset : 0;
            if (skipped < block->size) {
                pieces[count++] = (struct iovec){block->bytes + skipped, block->size - skipped};
            } else {
                first = index + 1;
            }
        }
        ssize_t written = TEMP_FAILURE_RETRY(pwritev(fd, pieces, count, (off_t)offset));
        if (written < 0) {
            return false;
        }
        offset += (uint64_t)written;
    }
    return true;
}

/* No sync: what a power cut takes is found by the checksums, and rendered again. */
bool spool_write_tail(const struct spool *snapshot, struct rt_error *err)
{
    int fd = open(snapshot->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    bool ok = (fd >= 0 && write_blocks(fd, snapshot)) || rt_fail_errno(err, "%s", snapshot->path);
    if (fd >= 0 && close(fd) != 0 && ok) {
        ok = rt_fail_errno(err, "%s", snapshot->path);
    }
    return ok;
}

/* A file that is gone is no error: its records then read as damaged. */
bool spool_open(struct spool *snapshot, struct rt_error *err)
{
    if (snapshot->file_bytes == 0) {
        return true;
    }
    snapshot->fd = open(snapshot->path, O_RDONLY | O_CLOEXEC);
    return snapshot->fd >= 0 || errno == ENOENT || rt_fail_errno(err, "%s", snapshot->path);
}

/* The head holds size valid bytes from that offset. Sets all but the pixels' address. */
static bool parse_head(const struct record_head *head, ssize_t size, uint64_t offset, uint64_t end,
                       struct spool_record *out)
{
    if (size < (ssize_t)HEAD_BYTES || head->name_bytes >= RT_NAME_BYTES || head->name_bytes > size - HEAD_BYTES ||
        head->crc != crc_of(head)) {
        return false;
    }
    *out = (struct spool_record){.tile_index = head->tile_index,
                                 .checksum = head->checksum,
                                 .cost_us = head->cost_us,
                                 .pixels.size = head->pixel_bytes,
                                 .offset = offset,
                                 .next_offset = offset + HEAD_BYTES + head->name_bytes + head->pixel_bytes};
    memcpy(out->worker_name, head->name, head->name_bytes);
    return out->next_offset <= end;
}

static bool read_head(int fd, uint64_t offset, uint64_t end, struct spool_record *out)
{
    struct record_head head;
    return parse_head(&head, pread(fd, &head, sizeof head, (off_t)offset), offset, end, out);
}

static int compare_offset(const void *offset, const void *block)
{
    uint64_t wanted = *(const uint64_t *)offset, found = (*(struct block *const *)block)->offset;
    return (wanted > found) - (wanted < found);
}

static bool read_from_tail(const struct spool *snapshot, uint64_t offset, struct spool_record *out)
{
    void **place = bsearch(&offset, snapshot->tail.items, snapshot->tail.count, sizeof *place, compare_offset);
    if (!place) {
        return false;
    }
    const struct block *block = *place;
    struct record_head head;
    size_t size = RT_MIN(block->size, sizeof head);
    memcpy(&head, block->bytes, size);
    if (!parse_head(&head, (ssize_t)size, offset, snapshot->total_bytes, out)) {
        return false;
    }
    out->pixels.data = block->bytes + block->size - out->pixels.size;
    return true;
}

bool spool_read(const struct spool *snapshot, uint64_t offset, struct rt_buffer *scratch, struct spool_record *out)
{
    if (offset >= snapshot->file_bytes) {
        return snapshot->tail.count > 0 && read_from_tail(snapshot, offset, out);
    }
    if (!read_head(snapshot->fd, offset, snapshot->file_bytes, out)) {
        return false;
    }
    size_t size = out->pixels.size;
    rt_buffer_truncate(scratch, 0);
    uint8_t *pixels = rt_buffer_extend(scratch, size);
    out->pixels.data = pixels;
    return pread(snapshot->fd, pixels, size, (off_t)(out->next_offset - size)) == (ssize_t)size;
}

bool spool_is_at(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        return false;
    }
    char start[sizeof MAGIC - 1];
    ssize_t size = pread(fd, start, sizeof start, 0);
    close(fd);
    return size >= 0 && memcmp(start, MAGIC, (size_t)size) == 0;
}

bool spool_recover(struct spool *spool, void (*on_record)(void *context, const struct spool_record *record),
                   void *context, bool *was_of_other_revision, struct rt_error *err)
{
    int fd = open(spool->path, O_RDWR | O_CLOEXEC);
    if (fd < 0) {
        return errno == ENOENT || rt_fail_errno(err, "%s", spool->path);
    }
    struct stat status;
    struct spool_header header;
    uint64_t valid_bytes = 0;
    if (fstat(fd, &status) == 0 && pread(fd, &header, sizeof header, 0) == sizeof header) {
        *was_of_other_revision = memcmp(header.magic, spool->header.magic, sizeof header.magic) == 0 &&
                                 header.renderer_revision != RT_RENDERER_REVISION;
        valid_bytes = memcmp(&header, &spool->header, sizeof header) == 0 ? sizeof header : 0;
    }
    struct spool_record record;
    while (valid_bytes > 0 && read_head(fd, valid_bytes, (uint64_t)status.st_size, &record)) {
        on_record(context, &record);
        valid_bytes = record.next_offset;
    }
    spool->file_bytes = spool->total_bytes = valid_bytes;
    bool ok = ftruncate(fd, (off_t)valid_bytes) == 0 || rt_fail_errno(err, "%s", spool->path);
    close(fd);
    return ok;
}
