#include "worker/fetch/download_state.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Enough to hide the round trip. What is not yet under way can be dropped when its job is cancelled. */
enum { UNDER_WAY_COUNT_MAX = 64, UNDER_WAY_BYTES_MAX = 16 << 20 };
enum { BACKLOG_BYTES_MAX = 4 << 20 };

/* One without bytes ends its blob unfinished. */
struct blob_piece {
    struct blob_download *download;
    bool is_last, is_cut_short;
    size_t size;
    uint8_t bytes[];
};

struct downloads *downloads_new(uv_loop_t *loop, struct work_queue *disk, struct cache *cache,
                                const struct download_events *events, void *context)
{
    struct downloads *downloads = rt_alloc(1, sizeof *downloads);
    *downloads = (struct downloads){.loop = loop, .disk = disk, .cache = cache, .events = events, .context = context};
    TAILQ_INIT(&downloads->waiting);
    TAILQ_INIT(&downloads->under_way);
    return downloads;
}

void downloads_free(struct downloads *downloads)
{
    rt_map_release(&downloads->unended);
    free(downloads);
}

static void start_more(struct downloads *downloads)
{
    while (!TAILQ_EMPTY(&downloads->waiting) && downloads->under_way_count < UNDER_WAY_COUNT_MAX &&
           downloads->under_way_bytes < UNDER_WAY_BYTES_MAX && downloads->unwritten_count < MESSAGE_SEEKS_MAX) {
        struct blob_download *download = TAILQ_FIRST(&downloads->waiting);
        TAILQ_REMOVE(&downloads->waiting, download, entry);
        TAILQ_INSERT_TAIL(&downloads->under_way, download, entry);
        download->state = DOWNLOAD_UNDER_WAY;
        download->user_count++;
        downloads->unwritten_count++;
        downloads->under_way_count++;
        downloads->under_way_bytes += download->ref.size;
        sources_begin(download);
    }
    sources_request(downloads);
}

struct blob_download *download_acquire(struct downloads *downloads, const struct blob_ref *ref, bool may_share)
{
    struct blob_download *download = rt_map_get(&downloads->unended, ref, sizeof *ref);
    if (!download) {
        download = rt_alloc(1, sizeof *download);
        *download = (struct blob_download){.downloads = downloads, .ref = *ref, .may_share = may_share};
        rt_map_put(&downloads->unended, ref, sizeof *ref, download);
        TAILQ_INSERT_TAIL(&downloads->waiting, download, entry);
    }
    download->user_count++;
    if (downloads->under_way_count < UNDER_WAY_COUNT_MAX) {
        start_more(downloads);
    }
    return download;
}

static void mark_ended(struct blob_download *download)
{
    if (download->state != DOWNLOAD_ENDED) {
        rt_map_remove(&download->downloads->unended, &download->ref, sizeof download->ref);
        download->state = DOWNLOAD_ENDED;
    }
}

void download_release(struct blob_download *download)
{
    if (--download->user_count) {
        return;
    }
    if (download->state == DOWNLOAD_WAITING) {
        TAILQ_REMOVE(&download->downloads->waiting, download, entry);
    }
    mark_ended(download);
    rt_buffer_release(&download->digests);
    free(download->failure);
    free(download);
}

bool download_has_ended(const struct blob_download *download)
{
    return download->state == DOWNLOAD_ENDED;
}

const struct rt_error *download_failure(const struct blob_download *download)
{
    return download->failure;
}

static void keep_failure(struct blob_download *download, const struct rt_error *failure)
{
    download->failure = rt_alloc(1, sizeof *failure);
    *download->failure = *failure;
}

/* After a failure the rest of the file still arrives, and is dropped. */
static void write_piece(void *context)
{
    struct blob_piece *piece = context;
    struct blob_download *download = piece->download;
    struct cache *cache = download->downloads->cache;
    struct rt_error failure;
    if (piece->is_cut_short && !download->failure) {
        rt_fail(&failure, RT_PROTOCOL, "the master's copy of blob %.12s is missing or cut short",
                hash_to_text(&download->ref.hash).text);
        keep_failure(download, &failure);
    }
    if (!piece->size || piece->is_cut_short) {
        cache_abandon_write(cache);
    } else if (!download->failure && !cache_write(cache, &download->ref, piece->bytes, piece->size, &failure)) {
        keep_failure(download, &failure);
    }
}

static void report_backlog(const struct downloads *downloads)
{
    bool is_behind = downloads->backlog_bytes > BACKLOG_BYTES_MAX;
    source_link_set_paused(downloads->link, is_behind);
    downloads->events->on_backlog(downloads->context, is_behind);
}

static void on_piece_written(void *context)
{
    struct blob_piece *piece = context;
    struct downloads *downloads = piece->download->downloads;
    downloads->backlog_bytes -= sizeof *piece + piece->size;
    report_backlog(downloads);
    if (piece->is_last) {
        sources_end(piece->download);
        mark_ended(piece->download);
        download_release(piece->download);
        downloads->unwritten_count--;
        start_more(downloads);
        downloads->events->on_progress(downloads->context);
    }
    free(piece);
}

/* Of the first blob under way, which its last piece takes out of the queue. */
static void pass_on_piece(struct downloads *downloads, struct rt_bytes bytes)
{
    struct blob_download *download = TAILQ_FIRST(&downloads->under_way);
    struct blob_piece *piece = rt_realloc(NULL, 1, sizeof *piece + bytes.size);
    *piece = (struct blob_piece){.download = download,
                                 .is_last = !downloads->due_bytes,
                                 .is_cut_short = download->is_cut_short,
                                 .size = bytes.size};
    if (bytes.size) {
        memcpy(piece->bytes, bytes.data, bytes.size);
    }
    uint64_t left_bytes = download->ref.size - download->received_bytes;
    uint64_t settled_bytes = piece->is_last ? left_bytes : RT_MIN(bytes.size, left_bytes);
    download->received_bytes += settled_bytes;
    downloads->under_way_bytes -= settled_bytes;
    if (piece->is_last) {
        TAILQ_REMOVE(&downloads->under_way, download, entry);
        downloads->under_way_count--;
    }
    downloads->backlog_bytes += sizeof *piece + bytes.size;
    work_queue_add(downloads->disk, write_piece, on_piece_written, piece);
    if (download->is_sought) {
        share_port_offer(downloads->port, &download->ref, download->received_bytes);
    }
    report_backlog(downloads);
}

void downloads_take_chunk(struct downloads *downloads, struct rt_bytes chunk)
{
    downloads->due_bytes -= chunk.size;
    downloads->received_bytes += chunk.size;
    pass_on_piece(downloads, chunk);
    start_more(downloads);
}

void downloads_begin_file(struct downloads *downloads, uint64_t size)
{
    struct blob_download *download = TAILQ_FIRST(&downloads->under_way);
    downloads->due_bytes = size - RT_MIN(size, download->received_bytes);
    download->is_cut_short = size != download->ref.size || !size;
    if (!downloads->due_bytes) {
        downloads_take_chunk(downloads, (struct rt_bytes){0});
    }
}

void downloads_reset(struct downloads *downloads)
{
    sources_reset(downloads);
    downloads->due_bytes = 0;
    while (downloads->under_way_count) {
        /* At once, so that the next connection's scenes do not wait for it. */
        mark_ended(TAILQ_FIRST(&downloads->under_way));
        pass_on_piece(downloads, (struct rt_bytes){0});
    }
}
