/* worker/render/prepare/derived.h: data worked out from an asset, and shared by the prepared scenes that need it.
 *
 * An entry lasts while a scene holds it. The scene holds the asset too, so the address in the key stays its own. */
#pragma once

#include "common/base/map.h"

enum derived_kind { DERIVED_CURVE, DERIVED_PYRAMID, DERIVED_TANGENTS, DERIVED_SKY, DERIVED_BOUNDS, DERIVED_VOLUME };

struct derived_key {
    const void *asset;
    uint32_t kind; /* enum derived_kind */
    uint32_t variant;
    uint32_t curve;
    float normalizer;
};

/* A zeroed cache is empty, and so is one whose holders have all let go. */
struct derived_cache {
    struct rt_map entries;
};

struct derived_holder {
    struct derived_cache *cache;
    struct derived **entries;
    size_t count, capacity;
};

/* The place of the data, which is NULL for a new key: the caller then sets it to one block for free(). */
void **derived_hold(struct derived_holder *holder, struct derived_key key);
/* The same for any key whose size is not that of a derived_key. */
void **derived_hold_by(struct derived_holder *holder, const void *key, size_t key_bytes);
void derived_let_go(struct derived_holder *holder);
