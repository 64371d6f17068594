#include "worker/fetch/downloads.h"

#include "common/base/map.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* Enough to hide the round trip. What is not yet asked for can be dropped when its job is cancelled. */
enum { ASKED_COUNT_MAX = 64, ASKED_BYTES_MAX = 16 << 20 };
enum { BACKLOG_BYTES_MAX = 4 << 20 };

enum download_state { DOWNLOAD_WAITING, DOWNLOAD_UNDER_WAY, DOWNLOAD_ENDED };

struct blob_download {
    struct downloads *downloads;
    struct blob_ref ref;
    enum download_state state;
    size_t user_count;        /* with one more from when it is asked for until its last piece is written */
    struct rt_error *failure; /* the disk thread's from its first piece to its last */
    TAILQ_ENTRY(blob_download) entry;
};

TAILQ_HEAD(download_queue, blob_download);

struct downloads {
    struct work_queue *disk;
    struct cache *cache;
    const struct download_events *events;
    void *context;
    struct rt_map unended; /* by blob_ref */
    struct download_queue waiting, asked;
    uint64_t asked_count, asked_bytes, backlog_bytes;
    uint64_t due_bytes; /* of the first asked blob, once its FILE has come */
};

/* One without bytes ends its blob unfinished. */
struct blob_piece {
    struct blob_download *download;
    bool is_last;
    size_t size;
    uint8_t bytes[];
};

struct downloads *downloads_new(struct work_queue *disk, struct cache *cache, const struct download_events *events,
                                void *context)
{
    struct downloads *downloads = rt_alloc(1, sizeof *downloads);
    *downloads = (struct downloads){.disk = disk, .cache = cache, .events = events, .context = context};
    TAILQ_INIT(&downloads->waiting);
    TAILQ_INIT(&downloads->asked);
    return downloads;
}

void downloads_free(struct downloads *downloads)
{
    rt_map_release(&downloads->unended);
    free(downloads);
}

static void ask_for_more(struct downloads *downloads)
{
    while (!TAILQ_EMPTY(&downloads->waiting) && downloads->asked_count < ASKED_COUNT_MAX &&
           downloads->asked_bytes < ASKED_BYTES_MAX) {
        struct blob_download *download = TAILQ_FIRST(&downloads->waiting);
        TAILQ_REMOVE(&downloads->waiting, download, entry);
        TAILQ_INSERT_TAIL(&downloads->asked, download, entry);
        download->state = DOWNLOAD_UNDER_WAY;
        download->user_count++;
        downloads->asked_count++;
        downloads->asked_bytes += download->ref.size;
        downloads->events->on_request(downloads->context, &download->ref.hash);
    }
}

struct blob_download *download_acquire(struct downloads *downloads, const struct blob_ref *ref)
{
    struct blob_download *download = rt_map_get(&downloads->unended, ref, sizeof *ref);
    if (!download) {
        download = rt_alloc(1, sizeof *download);
        *download = (struct blob_download){.downloads = downloads, .ref = *ref};
        rt_map_put(&downloads->unended, ref, sizeof *ref, download);
        TAILQ_INSERT_TAIL(&downloads->waiting, download, entry);
    }
    download->user_count++;
    ask_for_more(downloads);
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
    if (!piece->size) {
        cache_abandon_write(cache);
    } else if (!download->failure && !cache_write(cache, &download->ref, piece->bytes, piece->size, &failure)) {
        keep_failure(download, &failure);
    }
}

static void report_backlog(const struct downloads *downloads)
{
    downloads->events->on_backlog(downloads->context, downloads->backlog_bytes > BACKLOG_BYTES_MAX);
}

static void on_piece_written(void *context)
{
    struct blob_piece *piece = context;
    struct downloads *downloads = piece->download->downloads;
    downloads->backlog_bytes -= sizeof *piece + piece->size;
    report_backlog(downloads);
    if (piece->is_last) {
        mark_ended(piece->download);
        download_release(piece->download);
        downloads->events->on_progress(downloads->context);
    }
    free(piece);
}

/* Of the first asked blob, which its last piece takes out of the queue. */
static void pass_on_piece(struct downloads *downloads, struct byte_span bytes)
{
    struct blob_download *download = TAILQ_FIRST(&downloads->asked);
    struct blob_piece *piece = rt_realloc(NULL, 1, sizeof *piece + bytes.size);
    *piece = (struct blob_piece){.download = download, .is_last = !downloads->due_bytes, .size = bytes.size};
    if (bytes.size) {
        memcpy(piece->bytes, bytes.data, bytes.size);
    }
    if (piece->is_last) {
        TAILQ_REMOVE(&downloads->asked, download, entry);
        downloads->asked_count--;
        downloads->asked_bytes -= download->ref.size;
    }
    downloads->backlog_bytes += sizeof *piece + bytes.size;
    work_queue_add(downloads->disk, write_piece, on_piece_written, piece);
    report_backlog(downloads);
    ask_for_more(downloads);
}

static void begin_file(struct downloads *downloads, struct blob_download *download, uint64_t size)
{
    downloads->due_bytes = size;
    if (size != download->ref.size || !size) {
        struct rt_error failure;
        rt_fail(&failure, RT_PROTOCOL, "the master's copy of blob %.12s is missing or cut short",
                hash_to_text(&download->ref.hash).text);
        keep_failure(download, &failure);
    }
    if (!size) {
        pass_on_piece(downloads, (struct byte_span){0});
    }
}

bool downloads_receive(struct downloads *downloads, const struct message *message, struct rt_error *err)
{
    if (message->kind == MESSAGE_CHUNK) {
        if (!downloads->due_bytes || message->chunk.size > downloads->due_bytes) {
            return rt_fail(err, RT_PROTOCOL, "the master sent more of a blob than it announced");
        }
        if (message->chunk.size) {
            downloads->due_bytes -= message->chunk.size;
            pass_on_piece(downloads, message->chunk);
        }
        return true;
    }
    struct blob_download *download = TAILQ_FIRST(&downloads->asked);
    bool is_file = message->kind == MESSAGE_FILE;
    if (!download || downloads->due_bytes ||
        !hash_equal(is_file ? &message->file.hash : &message->blob, &download->ref.hash)) {
        return rt_fail(err, RT_PROTOCOL, "the master sent a blob out of turn");
    }
    begin_file(downloads, download, is_file ? message->file.size : 0);
    return true;
}

void downloads_reset(struct downloads *downloads)
{
    downloads->due_bytes = 0;
    while (downloads->asked_count) {
        /* At once, so that the next connection's scenes do not wait for it. */
        mark_ended(TAILQ_FIRST(&downloads->asked));
        pass_on_piece(downloads, (struct byte_span){0});
    }
}
