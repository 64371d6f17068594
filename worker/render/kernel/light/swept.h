/* worker/render/kernel/light/swept.h: sources that move by keys, as a copy for each lane's time. */
#pragma once

#include "worker/render/kernel/light/picks.h"

struct swept_sources {
    struct source copies[LANES];
    const struct source *each[LANES];
};

#define swept_sources_move ISA_NAME(swept_sources_move)
#define swept_picks_of ISA_NAME(swept_picks_of)

/* Points each lane whose source has keys at a copy. */
void swept_sources_move(struct swept_sources *sources, const vfloat *time);
/* Picks that borrow `room`. */
struct picks swept_picks_of(struct swept_sources *room, const struct source *source, const vfloat *time);
