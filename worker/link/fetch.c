#include "worker/link/fetch.h"

#include "common/base/log.h"
#include "common/base/memory.h"

#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>

/* Enough to hide the round trip. What is not yet asked for can be dropped when its job is cancelled. */
enum { ASKED_COUNT_MAX = 64, ASKED_BYTES_MAX = 16 << 20 };

enum blob_state { BLOB_WAITING, BLOB_ASKED, BLOB_PRESENT, BLOB_FAILED };

/* Pinned for as long as it exists. */
struct blob {
    struct blob_ref ref;
    enum blob_state state;
    size_t user_count; /* fetches, and the asked queue */
    struct rt_error *failure;
    TAILQ_ENTRY(blob) queue_entry;
};

TAILQ_HEAD(blob_queue, blob);

struct fetch {
    struct fetcher *fetcher;
    size_t user_count;
    struct blob **blobs; /* the manifest first */
    size_t blob_count, present_count;
    bool is_listed;
    unsigned refetch_count; /* of the manifest */
    LIST_ENTRY(fetch) entry;
};

struct fetcher {
    struct cache *cache;
    void (*send)(void *context, const struct message *message);
    void *context;
    void *blobs; /* a tsearch tree */
    LIST_HEAD(, fetch) fetches;
    struct blob_queue waiting, asked;
    uint64_t asked_count, asked_bytes, received_bytes;
    uint64_t due_bytes; /* of the first asked blob, once its FILE has come */
    struct cache_download download;
};

struct fetcher *fetcher_new(struct cache *cache, void (*send)(void *context, const struct message *message),
                            void *context)
{
    struct fetcher *fetcher = rt_alloc(1, sizeof *fetcher);
    *fetcher = (struct fetcher){.cache = cache, .send = send, .context = context};
    TAILQ_INIT(&fetcher->waiting);
    TAILQ_INIT(&fetcher->asked);
    return fetcher;
}

static void ask_for_more(struct fetcher *fetcher)
{
    while (!TAILQ_EMPTY(&fetcher->waiting) && fetcher->asked_count < ASKED_COUNT_MAX &&
           fetcher->asked_bytes < ASKED_BYTES_MAX) {
        struct blob *blob = TAILQ_FIRST(&fetcher->waiting);
        TAILQ_REMOVE(&fetcher->waiting, blob, queue_entry);
        TAILQ_INSERT_TAIL(&fetcher->asked, blob, queue_entry);
        blob->state = BLOB_ASKED;
        blob->user_count++;
        fetcher->asked_count++;
        fetcher->asked_bytes += blob->ref.size;
        fetcher->send(fetcher->context, &(struct message){.kind = MESSAGE_GET_BLOB, .blob = blob->ref.hash});
    }
}

static void want(struct fetcher *fetcher, struct blob *blob)
{
    blob->state = BLOB_WAITING;
    TAILQ_INSERT_TAIL(&fetcher->waiting, blob, queue_entry);
}

static void look_in_cache(struct fetcher *fetcher, struct blob *blob)
{
    blob->state = BLOB_PRESENT;
    if (!cache_has(fetcher->cache, &blob->ref)) {
        want(fetcher, blob);
    }
}

static struct blob *blob_acquire(struct fetcher *fetcher, const struct blob_ref *ref)
{
    struct blob **known = tfind(ref, &fetcher->blobs, hash_compare);
    if (known) {
        (*known)->user_count++;
        return *known;
    }
    struct blob *blob = rt_alloc(1, sizeof *blob);
    *blob = (struct blob){.ref = *ref, .user_count = 1};
    tsearch(blob, &fetcher->blobs, hash_compare);
    cache_set_pinned(fetcher->cache, &ref->hash, true);
    look_in_cache(fetcher, blob);
    return blob;
}

static void blob_release(struct fetcher *fetcher, struct blob *blob)
{
    if (--blob->user_count) {
        return;
    }
    if (blob->state == BLOB_WAITING) {
        TAILQ_REMOVE(&fetcher->waiting, blob, queue_entry);
    }
    cache_set_pinned(fetcher->cache, &blob->ref.hash, false);
    tdelete(blob, &fetcher->blobs, hash_compare);
    free(blob->failure);
    free(blob);
}

static void blob_record_failure(struct blob *blob, const struct rt_error *failure)
{
    if (!blob->failure) {
        blob->failure = rt_alloc(1, sizeof *failure);
        *blob->failure = *failure;
    }
}

static void end_first_asked(struct fetcher *fetcher)
{
    struct blob *blob = TAILQ_FIRST(&fetcher->asked);
    TAILQ_REMOVE(&fetcher->asked, blob, queue_entry);
    fetcher->asked_count--;
    fetcher->asked_bytes -= blob->ref.size;
    blob->state = blob->failure ? BLOB_FAILED : BLOB_PRESENT;
    blob_release(fetcher, blob);
}

/* After a failure the rest of the file still arrives, and is dropped. */
static void store_chunk(struct fetcher *fetcher, struct blob *blob, struct byte_span chunk)
{
    struct rt_error failure;
    fetcher->received_bytes += chunk.size;
    fetcher->due_bytes -= chunk.size;
    if (!blob->failure &&
        (!cache_download_add(fetcher->cache, &fetcher->download, chunk.data, chunk.size, &failure) ||
         (!fetcher->due_bytes && !cache_download_finish(fetcher->cache, &fetcher->download, &failure)))) {
        blob_record_failure(blob, &failure);
    }
}

static void begin_file(struct fetcher *fetcher, struct blob *blob, uint64_t size)
{
    struct rt_error failure;
    fetcher->due_bytes = size;
    if (size != blob->ref.size || !size) {
        rt_fail(&failure, RT_PROTOCOL, "the master's copy of blob %.12s is missing or cut short",
                hash_to_text(&blob->ref.hash).text);
        blob_record_failure(blob, &failure);
    } else if (!cache_download_begin(fetcher->cache, &fetcher->download, &blob->ref, &failure)) {
        blob_record_failure(blob, &failure);
    }
}

bool fetcher_receive(struct fetcher *fetcher, const struct message *message, struct rt_error *err)
{
    struct blob *blob = TAILQ_FIRST(&fetcher->asked);
    bool is_file = message->kind == MESSAGE_FILE;
    if (message->kind == MESSAGE_CHUNK) {
        if (!fetcher->due_bytes || message->chunk.size > fetcher->due_bytes) {
            return rt_fail(err, RT_PROTOCOL, "the master sent more of a blob than it announced");
        }
        store_chunk(fetcher, blob, message->chunk);
    } else if (!blob || fetcher->due_bytes ||
               !hash_equal(is_file ? &message->file.hash : &message->blob, &blob->ref.hash)) {
        return rt_fail(err, RT_PROTOCOL, "the master sent a blob out of turn");
    } else {
        begin_file(fetcher, blob, is_file ? message->file.size : 0);
    }
    if (!fetcher->due_bytes) {
        end_first_asked(fetcher);
        ask_for_more(fetcher);
    }
    return true;
}

void fetcher_reset(struct fetcher *fetcher)
{
    cache_download_abandon(&fetcher->download);
    fetcher->due_bytes = 0;
    while (fetcher->asked_count) {
        end_first_asked(fetcher);
    }
}

void fetcher_free(struct fetcher *fetcher)
{
    if (fetcher) {
        fetcher_reset(fetcher);
        free(fetcher);
    }
}

uint64_t fetcher_bytes_received(const struct fetcher *fetcher)
{
    return fetcher->received_bytes;
}

struct fetch *fetch_acquire(struct fetcher *fetcher, const struct blob_ref *manifest)
{
    struct fetch *fetch = LIST_FIRST(&fetcher->fetches);
    while (fetch && !hash_equal(&fetch->blobs[0]->ref.hash, &manifest->hash)) {
        fetch = LIST_NEXT(fetch, entry);
    }
    if (!fetch) {
        fetch = rt_alloc(1, sizeof *fetch);
        *fetch = (struct fetch){.fetcher = fetcher, .blobs = rt_alloc(1, sizeof(void *)), .blob_count = 1};
        fetch->blobs[0] = blob_acquire(fetcher, manifest);
        LIST_INSERT_HEAD(&fetcher->fetches, fetch, entry);
    }
    fetch->user_count++;
    return fetch;
}

void fetch_release(struct fetch *fetch)
{
    if (!fetch || --fetch->user_count) {
        return;
    }
    for (size_t index = 0; index < fetch->blob_count; index++) {
        blob_release(fetch->fetcher, fetch->blobs[index]);
    }
    cache_trim(fetch->fetcher->cache);
    LIST_REMOVE(fetch, entry);
    free(fetch->blobs);
    free(fetch);
}

void fetch_recheck(struct fetch *fetch)
{
    fetch->present_count = 0;
    for (size_t index = 0; index < fetch->blob_count; index++) {
        if (fetch->blobs[index]->state == BLOB_PRESENT) {
            look_in_cache(fetch->fetcher, fetch->blobs[index]);
        }
    }
}

static bool list_blobs(struct fetch *fetch, const struct rt_buffer *manifest, struct rt_error *err)
{
    struct blob_ref *refs = NULL;
    size_t count = 0;
    fetch->is_listed = bundle_list_blobs(manifest->data, manifest->size, &refs, &count, err);
    fetch->blobs = rt_realloc(fetch->blobs, 1 + count, sizeof(void *));
    for (size_t index = 0; index < count; index++) {
        fetch->blobs[fetch->blob_count++] = blob_acquire(fetch->fetcher, &refs[index]);
    }
    free(refs);
    return fetch->is_listed;
}

static enum fetch_state read_manifest(struct fetch *fetch, struct rt_error *err)
{
    struct rt_buffer manifest = {0};
    enum fetch_state state = FETCH_PENDING;
    if (cache_read(cache_folder(fetch->fetcher->cache), &fetch->blobs[0]->ref, NULL, &manifest, err)) {
        state = list_blobs(fetch, &manifest, err) ? FETCH_PENDING : FETCH_BAD_SCENE;
    } else if (++fetch->refetch_count > FETCH_RETRIES_MAX) {
        state = FETCH_BAD_CACHE;
    } else {
        rt_log_warning("%s; fetching it again", err->message);
        want(fetch->fetcher, fetch->blobs[0]);
        fetch->present_count = 0;
    }
    rt_buffer_release(&manifest);
    return state;
}

enum fetch_state fetch_advance(struct fetch *fetch, struct rt_error *err)
{
    if (!fetch->is_listed && fetch->blobs[0]->state == BLOB_PRESENT) {
        enum fetch_state state = read_manifest(fetch, err);
        if (state != FETCH_PENDING) {
            return state;
        }
    }
    while (fetch->present_count < fetch->blob_count && fetch->blobs[fetch->present_count]->state == BLOB_PRESENT) {
        fetch->present_count++;
    }
    if (fetch->present_count == fetch->blob_count) {
        return FETCH_READY;
    }
    const struct blob *next = fetch->blobs[fetch->present_count];
    if (next->state == BLOB_FAILED) {
        *err = *next->failure;
        return err->code == RT_PROTOCOL ? FETCH_BAD_SCENE : FETCH_BAD_CACHE;
    }
    ask_for_more(fetch->fetcher);
    return FETCH_PENDING;
}
