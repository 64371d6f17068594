/* A fetch goes in rounds: the disk thread surveys what the cache lacks, and that is downloaded. A round that brings the
 * manifest is followed by another. Surveys and writes keep their order, so a blob that a survey misses is either still
 * among the downloads or has not been asked for. */
#include "worker/fetch/fetcher.h"

#include "common/base/log.h"
#include "common/base/map.h"
#include "common/base/memory.h"

#include <stdlib.h>

/* Less than this comes sooner from the master than a peer could be found. A manifest is seldom all that is missing. */
enum { SHARED_BYTES_MIN = 1 << 20, SHARED_MANIFEST_BYTES_MIN = 64 << 10 };

/* The disk thread's while it is under way. */
struct cache_survey {
    struct blob_list missing;
    bool lacks_manifest;
    unsigned manifest_miss_count; /* in a row */
    enum fetch_state state;       /* pending, or bad */
    struct rt_error failure;
};

struct scene_fetch {
    struct fetcher *fetcher;
    struct blob_ref manifest;
    size_t user_count;
    atomic_bool is_released;
    bool is_surveying;
    struct cache_survey survey;
    struct blob_download **awaited;
    size_t awaited_count, stored_count;
};

struct fetcher {
    struct work_queue *disk;
    struct cache *cache;
    struct downloads *downloads;
    struct rt_map fetches; /* by their manifests' hashes */
    const struct download_events *events;
    void *context;
};

struct fetcher *fetcher_new(uv_loop_t *loop, struct cache *cache, const struct download_events *events, void *context)
{
    struct fetcher *fetcher = rt_alloc(1, sizeof *fetcher);
    *fetcher = (struct fetcher){.disk = work_queue_new(loop, 1), .cache = cache, .events = events, .context = context};
    fetcher->downloads = downloads_new(loop, fetcher->disk, cache, events, context);
    return fetcher;
}

void fetcher_free(struct fetcher *fetcher)
{
    work_queue_free(fetcher->disk);
    downloads_free(fetcher->downloads);
    rt_map_release(&fetcher->fetches);
    free(fetcher);
}

struct downloads *fetcher_downloads(const struct fetcher *fetcher)
{
    return fetcher->downloads;
}

static void note_missing_manifest(struct scene_fetch *fetch, bool was_there)
{
    struct cache_survey *survey = &fetch->survey;
    if (survey->manifest_miss_count++ > FETCH_RETRIES_MAX) {
        survey->state = FETCH_BAD_CACHE;
        return;
    }
    if (was_there) {
        rt_log_warning("%s; fetching it again", survey->failure.message);
    }
    survey->lacks_manifest = true;
    survey->missing = (struct blob_list){rt_alloc(1, sizeof fetch->manifest), 1};
    survey->missing.refs[0] = fetch->manifest;
}

static void keep_missing_blobs(struct scene_fetch *fetch)
{
    struct blob_list *blobs = &fetch->survey.missing;
    size_t missing_count = 0;
    for (size_t index = 0; index < blobs->count && !fetch->is_released; index++) {
        if (!cache_has(fetch->fetcher->cache, &blobs->refs[index])) {
            blobs->refs[missing_count++] = blobs->refs[index];
        }
    }
    blobs->count = missing_count;
}

static void survey_cache(void *context)
{
    struct scene_fetch *fetch = context;
    struct cache_survey *survey = &fetch->survey;
    struct cache *cache = fetch->fetcher->cache;
    if (!cache_pin_scene(cache, &fetch->manifest.hash, &survey->failure)) {
        survey->state = FETCH_BAD_CACHE;
    } else if (!cache_has(cache, &fetch->manifest)) {
        rt_fail(&survey->failure, RT_IO, "files vanish from the cache %s", cache_path(cache));
        note_missing_manifest(fetch, false);
    } else if (blob_file_list(cache_path(cache), &fetch->manifest, &survey->missing, &survey->failure)) {
        survey->manifest_miss_count = 0;
        keep_missing_blobs(fetch);
    } else if (survey->failure.code == RT_PROTOCOL) {
        survey->state = FETCH_BAD_SCENE;
    } else {
        note_missing_manifest(fetch, true);
    }
}

static bool is_worth_sharing(const struct cache_survey *survey)
{
    uint64_t bytes = 0;
    for (size_t index = 0; index < survey->missing.count; index++) {
        bytes += survey->missing.refs[index].size;
    }
    return bytes >= (survey->lacks_manifest ? SHARED_MANIFEST_BYTES_MIN : SHARED_BYTES_MIN);
}

static void on_surveyed(void *context)
{
    struct scene_fetch *fetch = context;
    const struct fetcher *fetcher = fetch->fetcher;
    struct blob_list missing = fetch->survey.missing;
    fetch->is_surveying = false;
    if (!fetch->is_released) {
        bool may_share = is_worth_sharing(&fetch->survey);
        fetch->awaited = rt_alloc(missing.count, sizeof(void *));
        for (size_t index = 0; index < missing.count; index++) {
            fetch->awaited[fetch->awaited_count++] =
                download_acquire(fetcher->downloads, &missing.refs[index], may_share);
        }
        fetcher->events->on_progress(fetcher->context);
    }
    free(missing.refs);
}

static void stop_awaiting(struct scene_fetch *fetch)
{
    for (size_t index = 0; index < fetch->awaited_count; index++) {
        download_release(fetch->awaited[index]);
    }
    free(fetch->awaited);
    fetch->awaited = NULL;
    fetch->awaited_count = fetch->stored_count = 0;
}

static void start_round(struct scene_fetch *fetch)
{
    stop_awaiting(fetch);
    fetch->is_surveying = true;
    fetch->survey = (struct cache_survey){.manifest_miss_count = fetch->survey.manifest_miss_count};
    work_queue_add(fetch->fetcher->disk, survey_cache, on_surveyed, fetch);
}

struct scene_fetch *fetch_acquire(struct fetcher *fetcher, const struct blob_ref *manifest)
{
    struct scene_fetch *fetch = rt_map_get(&fetcher->fetches, &manifest->hash, HASH_BYTES);
    if (!fetch) {
        fetch = rt_alloc(1, sizeof *fetch);
        fetch->fetcher = fetcher;
        fetch->manifest = *manifest;
        rt_map_put(&fetcher->fetches, &manifest->hash, HASH_BYTES, fetch);
        start_round(fetch);
    }
    fetch->user_count++;
    return fetch;
}

static void unpin(void *context)
{
    const struct scene_fetch *fetch = context;
    cache_unpin_scene(fetch->fetcher->cache, &fetch->manifest.hash);
}

void fetch_release(struct scene_fetch *fetch)
{
    if (!fetch || --fetch->user_count) {
        return;
    }
    fetch->is_released = true;
    stop_awaiting(fetch);
    rt_map_remove(&fetch->fetcher->fetches, &fetch->manifest.hash, HASH_BYTES);
    work_queue_add(fetch->fetcher->disk, unpin, free, fetch);
}

void fetch_recheck(struct scene_fetch *fetch)
{
    if (!fetch->is_surveying && fetch->stored_count == fetch->awaited_count) {
        start_round(fetch);
    }
}

enum fetch_state fetch_advance(struct scene_fetch *fetch, struct rt_error *err)
{
    if (fetch->is_surveying) {
        return FETCH_PENDING;
    }
    if (fetch->survey.state != FETCH_PENDING) {
        *err = fetch->survey.failure;
        return fetch->survey.state;
    }
    for (; fetch->stored_count < fetch->awaited_count; fetch->stored_count++) {
        const struct blob_download *next = fetch->awaited[fetch->stored_count];
        if (!download_has_ended(next)) {
            return FETCH_PENDING;
        }
        if (download_failure(next)) {
            *err = *download_failure(next);
            return err->code == RT_PROTOCOL ? FETCH_BAD_SCENE : FETCH_BAD_CACHE;
        }
    }
    if (fetch->survey.lacks_manifest) {
        start_round(fetch);
        return FETCH_PENDING;
    }
    return FETCH_READY;
}
