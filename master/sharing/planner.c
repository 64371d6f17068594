/* Who has what, and who waits for whom. */
#include "master/sharing/state.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Past this, the blobs that were sought longest ago are forgotten, which costs the master one more copy of each. */
enum { BLOB_COUNT_MAX = 1 << 16 };

struct planner *planner_new(planner_on_source *on_source)
{
    struct planner *planner = rt_alloc(1, sizeof *planner);
    planner->on_source = on_source;
    TAILQ_INIT(&planner->idle);
    return planner;
}

static void forget_idle_blobs(struct planner *planner, size_t kept_count)
{
    for (struct shared_blob *blob = TAILQ_FIRST(&planner->idle), *next; blob && planner->blobs.count > kept_count;
         blob = next) {
        next = TAILQ_NEXT(blob, of_idle);
        TAILQ_REMOVE(&planner->idle, blob, of_idle);
        rt_map_remove(&planner->blobs, &blob->ref, sizeof blob->ref);
        free(blob->holders);
        free(blob);
    }
}

void planner_free(struct planner *planner)
{
    forget_idle_blobs(planner, 0);
    rt_map_release(&planner->blobs);
    rt_list_release(&planner->slots);
    free(planner->slot_is_stale);
    free(planner);
}

void blob_set_held(struct shared_blob *blob, uint32_t slot, bool is_held)
{
    size_t word = slot / 64;
    uint64_t bit = UINT64_C(1) << (slot % 64);
    if (is_held && word >= blob->word_count) {
        blob->holders = rt_realloc(blob->holders, word + 1, sizeof *blob->holders);
        memset(blob->holders + blob->word_count, 0, (word + 1 - blob->word_count) * sizeof *blob->holders);
        blob->word_count = word + 1;
    }
    if (word < blob->word_count) {
        blob->holders[word] = is_held ? blob->holders[word] | bit : blob->holders[word] & ~bit;
    }
}

/* For many leavers at once, since it visits every blob. */
static void clean_stale_slots(struct planner *planner)
{
    uint64_t *stale = rt_alloc(planner->slots.count / 64 + 1, sizeof *stale);
    for (size_t slot = 0; slot < planner->slots.count; slot++) {
        stale[slot / 64] |= (uint64_t)planner->slot_is_stale[slot] << (slot % 64);
        planner->slot_is_stale[slot] = false;
    }
    size_t cursor = 0;
    for (struct shared_blob *blob; (blob = rt_map_next(&planner->blobs, &cursor));) {
        for (size_t word = 0; word < blob->word_count; word++) {
            blob->holders[word] &= ~stale[word];
        }
    }
    free(stale);
    planner->stale_slot_count = planner->first_free_slot = 0;
}

struct sharer *planner_add(struct planner *planner, struct sharer_traits traits)
{
    if (planner->stale_slot_count > 64 + planner->slots.count / 2) {
        clean_stale_slots(planner);
    }
    size_t slot = planner->first_free_slot;
    while (slot < planner->slots.count && (planner->slots.items[slot] || planner->slot_is_stale[slot])) {
        slot++;
    }
    if (slot == planner->slots.count) {
        rt_list_append(&planner->slots, NULL);
        planner->slot_is_stale = rt_grow(planner->slot_is_stale, &planner->slot_capacity, slot + 1, 1);
        planner->slot_is_stale[slot] = false;
    }
    planner->first_free_slot = slot + 1;
    struct sharer *sharer = rt_alloc(1, sizeof *sharer);
    *sharer = (struct sharer){.traits = traits, .slot = (uint32_t)slot};
    TAILQ_INIT(&sharer->seeks);
    TAILQ_INIT(&sharer->served);
    planner->slots.items[slot] = sharer;
    return sharer;
}

static void set_parent(struct sharer *sharer, struct sharer *parent)
{
    if (sharer->parent) {
        sharer->parent->child_count--;
    }
    sharer->parent = parent;
    if (parent) {
        parent->child_count++;
    }
}

static void leave_source(struct seek *seek)
{
    if (seek->source) {
        TAILQ_REMOVE(&seek->source->served, seek, of_source);
    }
}

void seek_assign(struct planner *planner, struct seek *seek, struct sharer *source)
{
    struct sharer *sharer = seek->sharer;
    if (source || (seek->source && seek->source == sharer->parent)) {
        set_parent(sharer, source);
    }
    leave_source(seek);
    seek->source = source;
    if (source) {
        TAILQ_INSERT_TAIL(&source->served, seek, of_source);
    } else {
        seek->blob->root_count++;
    }
    sharer->depth = source && seek_find(source, &seek->blob->ref) ? source->depth + 1 : 1;
    planner->on_source(sharer->traits.owner, &seek->blob->ref, source ? source->traits.owner : NULL);
}

static struct shared_blob *blob_to_seek(struct planner *planner, const struct blob_ref *ref)
{
    struct shared_blob *blob = rt_map_get(&planner->blobs, ref, sizeof *ref);
    if (!blob) {
        forget_idle_blobs(planner, BLOB_COUNT_MAX - 1);
        blob = rt_alloc(1, sizeof *blob);
        blob->ref = *ref;
        TAILQ_INIT(&blob->seeks);
        rt_map_put(&planner->blobs, ref, sizeof *ref, blob);
    } else if (TAILQ_EMPTY(&blob->seeks)) {
        TAILQ_REMOVE(&planner->idle, blob, of_idle);
        blob->root_count = 0;
    }
    return blob;
}

bool planner_seek(struct planner *planner, struct sharer *sharer, const struct blob_ref *blob, uint64_t now_ms)
{
    if (sharer->seeks_by_blob.count == MESSAGE_SEEKS_MAX || seek_find(sharer, blob)) {
        return false;
    }
    if (TAILQ_EMPTY(&sharer->seeks)) {
        sharer->reviewed_bytes = sharer->received_bytes;
        sharer->reviewed_ms = sharer->reported_ms = sharer->fed_ms = now_ms;
    }
    struct seek *seek = rt_alloc(1, sizeof *seek);
    *seek = (struct seek){.sharer = sharer, .blob = blob_to_seek(planner, blob), .serial = ++planner->last_serial};
    if (sharer->lack_count >= LACK_COUNT_MAX && TAILQ_EMPTY(&seek->blob->seeks)) {
        seek->blob->word_count = 0;
    }
    TAILQ_INSERT_TAIL(&sharer->seeks, seek, of_sharer);
    TAILQ_INSERT_TAIL(&seek->blob->seeks, seek, of_blob);
    rt_map_put(&sharer->seeks_by_blob, blob, sizeof *blob, seek);
    blob_set_held(seek->blob, sharer->slot, sharer->traits.serves);
    seek_assign(planner, seek, choose_source(planner, seek, now_ms));
    return true;
}

static void seek_free(struct planner *planner, struct seek *seek)
{
    struct sharer *sharer = seek->sharer;
    struct shared_blob *blob = seek->blob;
    leave_source(seek);
    TAILQ_REMOVE(&sharer->seeks, seek, of_sharer);
    TAILQ_REMOVE(&blob->seeks, seek, of_blob);
    rt_map_remove(&sharer->seeks_by_blob, &blob->ref, sizeof blob->ref);
    free(seek);
    if (TAILQ_EMPTY(&blob->seeks)) {
        TAILQ_INSERT_TAIL(&planner->idle, blob, of_idle);
    }
    if (TAILQ_EMPTY(&sharer->seeks)) {
        set_parent(sharer, NULL);
        sharer->depth = 0;
        sharer->is_lagging = false;
        sharer->lag_count = sharer->move_count = sharer->lack_count = 0;
    }
}

/* Of one blob, or of all with NULL. The source must be one that is not chosen again. */
static void send_elsewhere(struct planner *planner, struct sharer *source, const struct shared_blob *blob,
                           uint64_t now_ms)
{
    for (struct seek *seek = TAILQ_FIRST(&source->served), *next; seek; seek = next) {
        next = TAILQ_NEXT(seek, of_source);
        if (!blob || seek->blob == blob) {
            seek_assign(planner, seek, choose_source(planner, seek, now_ms));
        }
    }
}

void planner_end_seek(struct planner *planner, struct sharer *sharer, const struct blob_ref *blob, bool has_blob,
                      uint64_t now_ms)
{
    struct seek *seek = seek_find(sharer, blob);
    if (!seek) {
        return;
    }
    if (!has_blob) {
        blob_set_held(seek->blob, sharer->slot, false);
        send_elsewhere(planner, sharer, seek->blob, now_ms);
    } else if (seek->source) {
        seek->source->is_proven = true;
        sharer->failure_count = sharer->lack_count = 0;
    }
    seek_free(planner, seek);
}

void planner_remove(struct planner *planner, struct sharer *sharer, uint64_t now_ms)
{
    for (struct seek *seek = TAILQ_FIRST(&sharer->seeks), *next; seek; seek = next) {
        next = TAILQ_NEXT(seek, of_sharer);
        seek_free(planner, seek);
    }
    planner->slots.items[sharer->slot] = NULL;
    planner->slot_is_stale[sharer->slot] = true;
    planner->stale_slot_count++;
    for (size_t slot = 0; sharer->child_count > 0; slot++) {
        struct sharer *other = planner->slots.items[slot];
        if (other && other->parent == sharer) {
            set_parent(other, NULL);
        }
    }
    send_elsewhere(planner, sharer, NULL, now_ms);
    rt_map_release(&sharer->seeks_by_blob);
    free(sharer);
}
