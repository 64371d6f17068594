/* worker/render/bvh/build.h: from items to a tree. */
#pragma once

#include "common/base/pool.h"
#include "worker/render/bvh/item.h"
#include "worker/render/control.h"

enum { DESCRIPTION_WORDS_MAX = 22 };

struct build_request {
    /* Writes the words that come before ITEM_CODE, `stride` floats apart. For an instance the stride is 1, and the
     * words are any that only a copy of it shares. */
    void (*describe)(const void *context, const struct item *item, float *words, size_t stride);
    const void *context;
    struct rt_pool *pool; /* may be NULL */
    struct render_control *control;
};

/* Makes room for items, which the caller writes and counts in item_count. */
struct item *tree_init(struct tree *tree, size_t item_count_max);
/* False if cancelled. Exact copies of an unfiltered item, which could never win a tie, may be left out. */
bool tree_build(struct tree *tree, const struct build_request *request);
void tree_release(struct tree *tree);
