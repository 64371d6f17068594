/* worker/render/kernel/integrator/tally.h: counts a pixel's samples by Cryptomatte id, and ranks them. */
#pragma once

#include "common/scene/matte.h"
#include "common/scene/tile.h"

#include <string.h>

/* Ids that come after this many are left out: each would cover too little to be ranked. */
enum { TALLY_IDS_MAX = 32, ID_CACHE_SIZE = 64 };

struct tally {
    uint32_t id_count;
    struct tally_entry {
        uint32_t id, sample_count;
    } entries[TALLY_IDS_MAX];
};

/* Saves hashing a name for each sample. It starts zeroed, and holds for one scene. */
struct id_cache {
    struct cached_ids {
        uint32_t object_number; /* counted from 1 */
        uint32_t by_kind[RT_MATTE_KIND_COUNT];
    } entries[ID_CACHE_SIZE];
};

static inline const uint32_t *ids_of_object(struct id_cache *cache, const struct rt_scene *scene, uint32_t number)
{
    struct cached_ids *ids = &cache->entries[number % ID_CACHE_SIZE];
    if (ids->object_number != number) {
        uint32_t material_index = scene->objects[number - 1].material_index;
        *ids = (struct cached_ids){number,
                                   {rt_matte_id(rt_matte_name(scene, RT_MATTE_OBJECT, number - 1).text),
                                    rt_matte_id(rt_matte_name(scene, RT_MATTE_MATERIAL, material_index).text)}};
    }
    return ids->by_kind;
}

/* Keeps the entries in falling order of their counts. */
static inline void tally_add(struct tally *tally, uint32_t id)
{
    uint32_t at = 0;
    while (at < tally->id_count && tally->entries[at].id != id) {
        at++;
    }
    if (at == TALLY_IDS_MAX) {
        return;
    }
    struct tally_entry entry = {id, at < tally->id_count ? tally->entries[at].sample_count + 1 : 1};
    tally->id_count += at == tally->id_count;
    for (; at > 0 && tally->entries[at - 1].sample_count < entry.sample_count; at--) {
        tally->entries[at] = tally->entries[at - 1];
    }
    tally->entries[at] = entry;
}

/* `out` is the pixel in the first of the matte's planes. */
static inline void tally_write(const struct tally *tally, uint32_t sample_count, float *out, size_t plane_size)
{
    for (size_t rank = 0; rank < RT_MATTE_RANKS; rank++) {
        struct tally_entry entry = rank < tally->id_count ? tally->entries[rank] : (struct tally_entry){0};
        memcpy(&out[2 * rank * plane_size], &entry.id, sizeof entry.id);
        out[(2 * rank + 1) * plane_size] = (float)entry.sample_count / (float)sample_count;
    }
}
