/* Sources that fail or are slow. Either end of a link may be at fault, so one worker's word condemns nobody. */
#include "master/sharing/state.h"

#include "common/base/memory.h"

enum {
    GRUDGE_MS = 5 * 60 * 1000,
    FAILURE_COUNT_MAX = 3, /* in a row, after which a worker is thought to reach no peer */
    ROOT_COUNT_MAX = 2,    /* that mere slowness may cost the master */
    REVIEW_MS = 4000,      /* over which a worker's rate is measured */
    DOUBLING_COUNT_MAX = 3,
    STARVED_MS = 60000, /* without a byte, after which the master serves whatever it costs */
    /* A worker lags below this share of the best rate, within these bounds. */
    LAG_DIVISOR = 8,
    LAG_BYTES_PER_S_MIN = 1 << 20,
    LAG_BYTES_PER_S_MAX = 16 << 20,
    BEST_RATE_MS = 15000,
};

static void avoid(struct sharer *sharer, const struct sharer *source, uint64_t now_ms)
{
    sharer->avoided[sharer->avoided_count++ % AVOIDED_COUNT] =
        (struct avoided_source){source->traits.id, now_ms + GRUDGE_MS};
}

static void accuse(struct sharer *sharer, struct sharer *source, uint64_t now_ms)
{
    if (now_ms < source->doubted_until_ms && source->accuser_id != sharer->traits.id) {
        source->shunned_until_ms = now_ms + GRUDGE_MS;
    }
    source->accuser_id = sharer->traits.id;
    source->doubted_until_ms = now_ms + GRUDGE_MS;
    if (++sharer->failure_count >= FAILURE_COUNT_MAX) {
        sharer->isolated_until_ms = now_ms + GRUDGE_MS;
    }
}

static void note_lack(struct sharer *sharer, struct shared_blob *lacked, const struct sharer *source)
{
    blob_set_held(lacked, source->slot, false);
    if (++sharer->lack_count < LACK_COUNT_MAX) {
        return;
    }
    for (const struct seek *seek = TAILQ_FIRST(&sharer->seeks); seek; seek = TAILQ_NEXT(seek, of_sharer)) {
        seek->blob->word_count = 0;
        for (const struct seek *other = TAILQ_FIRST(&seek->blob->seeks); other; other = TAILQ_NEXT(other, of_blob)) {
            blob_set_held(seek->blob, other->sharer->slot, other->sharer->traits.serves);
        }
    }
}

void planner_source_failed(struct planner *planner, struct sharer *sharer, uint64_t source_id,
                           const struct blob_ref *lacked, uint64_t now_ms)
{
    struct seek *seek = TAILQ_FIRST(&sharer->seeks);
    while (seek && !(seek->source && seek->source->traits.id == source_id)) {
        seek = TAILQ_NEXT(seek, of_sharer);
    }
    if (!seek) {
        return;
    }
    struct sharer *source = seek->source;
    avoid(sharer, source, now_ms);
    if (!lacked) {
        accuse(sharer, source, now_ms);
    } else if (seek_find(sharer, lacked)) {
        note_lack(sharer, seek_find(sharer, lacked)->blob, source);
    }
    for (; seek; seek = TAILQ_NEXT(seek, of_sharer)) {
        if (seek->source == source) {
            seek_assign(planner, seek, choose_source(planner, seek, now_ms));
        }
    }
    sharer->reviewed_bytes = sharer->received_bytes;
    sharer->reviewed_ms = now_ms;
}

/* A slow root cannot be told from a slow master but by trying. The oldest seek tries, since all others can follow it.
 */
static bool may_become_root(const struct seek *seek)
{
    const struct seek *oldest = TAILQ_FIRST(&seek->blob->seeks);
    while (!oldest->source) {
        oldest = TAILQ_NEXT(oldest, of_blob);
    }
    return oldest == seek && seek->blob->root_count < ROOT_COUNT_MAX;
}

static void leave_slow_source(struct planner *planner, struct seek *first, uint64_t now_ms)
{
    struct sharer *sharer = first->sharer, *slow = first->source;
    struct sharer *faster = choose_faster_source(planner, first, now_ms);
    bool is_starved = now_ms - sharer->fed_ms >= STARVED_MS;
    if (!faster && !is_starved && !may_become_root(first)) {
        return;
    }
    /* A source that lags may only be passing on what it gets. */
    if (!slow->is_lagging) {
        slow->doubted_until_ms = now_ms + GRUDGE_MS;
    }
    if (!faster) {
        avoid(sharer, slow, now_ms);
    }
    /* One whose own link is slow must not spend its time changing sources. */
    sharer->settled_until_ms = now_ms + ((uint64_t)REVIEW_MS << RT_MIN(sharer->move_count / 2, DOUBLING_COUNT_MAX));
    sharer->move_count++;
    seek_assign(planner, first, faster);
    for (struct seek *seek = TAILQ_NEXT(first, of_sharer); seek; seek = TAILQ_NEXT(seek, of_sharer)) {
        struct sharer *source = seek->source == slow ? choose_source(planner, seek, now_ms) : slow;
        if (source != slow && (source || is_starved || may_become_root(seek))) {
            seek_assign(planner, seek, source);
        }
    }
    /* So that the slow source's other children may follow at once. */
    sharer->is_lagging = faster != NULL;
}

/* All below a slow spot lag, and it is enough that those next to it move. */
static bool is_next_to_slow_spot(const struct seek *seek)
{
    const struct sharer *source = seek->source;
    const struct seek *its_own = seek_find(source, &seek->blob->ref);
    return !source->is_lagging || !its_own || !its_own->source || (source->move_count && seek->sharer->lag_count > 1) ||
           seek->sharer->lag_count > 2;
}

static uint64_t rate_since(uint64_t bytes, uint64_t then_ms, uint64_t now_ms)
{
    return bytes * 1000 / RT_MAX(now_ms - then_ms, 1);
}

static bool lags(const struct planner *planner, uint64_t bytes_per_s)
{
    uint64_t share = RT_MIN(planner->best_bytes_per_s / LAG_DIVISOR, LAG_BYTES_PER_S_MAX);
    return bytes_per_s < RT_MAX(share, LAG_BYTES_PER_S_MIN);
}

static void review(struct planner *planner, struct seek *first, uint64_t now_ms)
{
    struct sharer *sharer = first->sharer;
    uint64_t bytes_per_s = rate_since(sharer->received_bytes - sharer->reviewed_bytes, sharer->reviewed_ms, now_ms);
    sharer->reviewed_bytes = sharer->received_bytes;
    sharer->reviewed_ms = now_ms;
    if (!sharer->traits.is_local &&
        (bytes_per_s >= planner->best_bytes_per_s || now_ms - planner->best_ms > BEST_RATE_MS)) {
        planner->best_bytes_per_s = bytes_per_s;
        planner->best_ms = now_ms;
    }
    if (!sharer->is_lagging || !lags(planner, bytes_per_s)) {
        sharer->lag_count = sharer->move_count = 0;
        return;
    }
    sharer->lag_count++;
    if (first->source && now_ms >= sharer->settled_until_ms && is_next_to_slow_spot(first)) {
        leave_slow_source(planner, first, now_ms);
    }
}

void planner_progress(struct planner *planner, struct sharer *sharer, uint64_t received_bytes, uint64_t now_ms)
{
    struct seek *first = TAILQ_FIRST(&sharer->seeks);
    uint64_t bytes = received_bytes - sharer->received_bytes;
    sharer->received_bytes = received_bytes;
    if (!first) {
        return;
    }
    if (bytes && first->source) {
        first->source->is_proven = true;
        sharer->failure_count = sharer->lack_count = 0;
    }
    sharer->fed_ms = bytes ? now_ms : sharer->fed_ms;
    sharer->is_lagging = lags(planner, rate_since(bytes, sharer->reported_ms, now_ms));
    sharer->reported_ms = now_ms;
    if (now_ms - sharer->reviewed_ms >= REVIEW_MS) {
        review(planner, first, now_ms);
    }
}
