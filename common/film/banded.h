/* common/film/banded.h: a frame's floats, of which only a band of rows may be in memory at a time. */
#pragma once

#include "common/scene/tile.h"

struct rt_banded {
    struct rt_rect rect;
    const struct rt_tile *band; /* as wide as the frame. Bands do not overlap */
    /* Refills the band so that it holds this row. It may use the pool, so no task calls it. */
    void (*move)(void *context, uint32_t row);
    void *context;
};

/* A frame that is all one band. */
static inline struct rt_banded rt_banded_of(const struct rt_tile *whole)
{
    return (struct rt_banded){.rect = whole->rect, .band = whole};
}

/* Has the band hold a row of the frame, and returns which of its own that is. */
static inline uint32_t rt_banded_reach(const struct rt_banded *frame, uint32_t row)
{
    if (frame->move && frame->rect.y + row - frame->band->rect.y >= frame->band->rect.height) {
        frame->move(frame->context, row);
    }
    return frame->rect.y + row - frame->band->rect.y;
}
