/* worker/render/trace/walker_lists.h: the walkers, sorted by the kind of step that each takes next. For solo.c. */
#pragma once

#include "worker/render/trace/walkers.h"

/* Added to the id of a walker that is in a bent mesh. */
enum { ID_BENT = 1 };

/* A step replaces a walker's link by its next. */
struct walker_list {
    _Alignas(32) uint32_t ids[WALKERS_MAX + LANES];
    uint32_t links[WALKERS_MAX + LANES];
};

enum step { STEP_NODE, STEP_PAIRS, STEP_LEAVE, STEP_OTHER, STEP_COUNT };

struct round {
    struct walker_list lists[STEP_COUNT];
    size_t counts[STEP_COUNT];
};

struct idlers {
    uint32_t ids[WALKERS_MAX + LANES];
    size_t count;
};

/* The counts are apart from the round, so that they stay in registers. */
struct sorter {
    struct round *round;
    struct idlers *idlers;
    size_t counts[STEP_COUNT], idle_count;
    bool is_plain; /* the world has only baked triangles */
};

LANE_INLINE void sorter_put(struct sorter *sorter, enum step step, unsigned lanes, vuint ids, vuint links)
{
    struct walker_list *list = &sorter->round->lists[step];
    vstore(&list->ids[sorter->counts[step]], vcompress(lanes, (vfloat)ids));
    vstore(&list->links[sorter->counts[step]], vcompress(lanes, (vfloat)links));
    sorter->counts[step] += vcount(lanes);
}

LANE_INLINE void sorter_add(struct sorter *sorter, unsigned lanes, vuint ids, vuint links)
{
    unsigned finished = lanes & vbits(vieq((vint)links, visplat((int32_t)LINK_FINISH)));
    vstore(&sorter->idlers->ids[sorter->idle_count], vcompress(finished, (vfloat)ids));
    sorter->idle_count += vcount(finished);
    lanes &= ~finished;
    if (!sorter->is_plain) {
        unsigned leave = lanes & vbits(vieq((vint)links, visplat((int32_t)LINK_LEAVE_INSTANCE)));
        unsigned other = lanes & ~leave & vsign_bits((vfloat)(links << 30 | ids << 31));
        sorter_put(sorter, STEP_LEAVE, leave, ids & ~(uint32_t)ID_BENT, links);
        sorter_put(sorter, STEP_OTHER, other, ids, links);
        lanes &= ~(leave | other);
    }
    unsigned pairs = vsign_bits((vfloat)(links << 31));
    sorter_put(sorter, STEP_PAIRS, lanes & pairs, ids, links);
    sorter_put(sorter, STEP_NODE, lanes & ~pairs, ids, links);
}

LANE_INLINE void sorter_add_list(struct sorter *sorter, const struct walker_list *list, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        unsigned lanes = vbits(vilt(vlane_index(), visplat((int32_t)(count - first))));
        sorter_add(sorter, lanes, (vuint)vload(&list->ids[first]), (vuint)vload(&list->links[first]));
    }
}
