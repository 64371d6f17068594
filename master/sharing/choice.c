/* Which peer is the best source for a seek. */
#include "master/sharing/state.h"

#include "common/base/memory.h"

static bool avoids(const struct sharer *sharer, const struct sharer *source, uint64_t now_ms)
{
    for (unsigned index = 0; index < AVOIDED_COUNT; index++) {
        if (sharer->avoided[index].id == source->traits.id && now_ms < sharer->avoided[index].until_ms) {
            return true;
        }
    }
    return false;
}

static bool can_serve(const struct sharer *source, const struct seek *seek, uint64_t now_ms)
{
    const struct sharer *sharer = seek->sharer;
    if (source == sharer || !blob_is_held(seek->blob, source->slot) || now_ms < source->shunned_until_ms ||
        (source->traits.is_local && !sharer->traits.is_local) || avoids(sharer, source, now_ms)) {
        return false;
    }
    const struct seek *its_own = seek_find(source, &seek->blob->ref);
    return !its_own || its_own->serial < seek->serial;
}

/* Less is better. Each line outweighs all below it. */
static uint64_t rank(const struct sharer *source, const struct sharer *sharer, uint64_t now_ms)
{
    uint64_t rank = now_ms < source->doubted_until_ms;
    rank = rank << 1 | (sharer->failure_count > 0 && !source->is_proven);
    rank = rank << 1 | source->is_lagging;
    rank = rank << 20 | (source->child_count < BRANCH_COUNT ? 0 : source->child_count);
    rank = rank << 20 | RT_MIN(source->depth, 0xfffff);
    return rank << 20 | source->child_count;
}

/* The longer a worker lags, the less it asks of its next source. */
static bool may_be_faster(const struct sharer *source, const struct seek *seek, uint64_t now_ms)
{
    unsigned lag_count = seek->sharer->lag_count;
    return source != seek->source && !source->is_lagging && source->child_count < BRANCH_COUNT + lag_count &&
           (now_ms >= source->doubted_until_ms || lag_count > 2);
}

static struct sharer *best_holder(const struct planner *planner, const struct seek *seek, bool must_be_faster,
                                  uint64_t now_ms)
{
    struct sharer *best = NULL;
    uint64_t best_rank = UINT64_MAX;
    for (size_t word = 0; word < seek->blob->word_count; word++) {
        for (uint64_t bits = seek->blob->holders[word]; bits; bits &= bits - 1) {
            struct sharer *source = planner->slots.items[word * 64 + (size_t)__builtin_ctzll(bits)];
            if (!source || (must_be_faster && !may_be_faster(source, seek, now_ms))) {
                continue;
            }
            uint64_t its_rank = rank(source, seek->sharer, now_ms);
            if (its_rank < best_rank && can_serve(source, seek, now_ms)) {
                best = source;
                best_rank = its_rank;
            }
        }
    }
    return best;
}

struct sharer *choose_source(const struct planner *planner, const struct seek *seek, uint64_t now_ms)
{
    struct sharer *parent = seek->sharer->parent;
    if (now_ms < seek->sharer->isolated_until_ms) {
        return NULL;
    }
    return parent && can_serve(parent, seek, now_ms) ? parent : best_holder(planner, seek, false, now_ms);
}

struct sharer *choose_faster_source(const struct planner *planner, const struct seek *seek, uint64_t now_ms)
{
    return best_holder(planner, seek, true, now_ms);
}
