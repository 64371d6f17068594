/* worker/render/kernel/guide/learn_lenses.h: makes a guide's lenses from scouts' trails. */
#pragma once

#include "worker/render/lanes/lanes.h"
#include "worker/render/prepare/guide.h"
#include "worker/render/prepare/lighting.h"

#define guide_learn_lenses ISA_NAME(guide_learn_lenses)

/* Takes trails as guide_learn does. The guide gets lenses only if they cause much of the variance. */
void guide_learn_lenses(struct guide *guide, const struct lighting *lighting, const struct trail *trails,
                        uint32_t count);
