/* worker/render/kernel/guide/learn.h: makes a guide's beacons from scouts' trails. */
#pragma once

#include "worker/render/lanes/lanes.h"
#include "worker/render/prepare/guide.h"
#include "worker/render/prepare/lighting.h"

#define guide_learn ISA_NAME(guide_learn)

/* Takes trails whose gains and weights are relative to the brightness round their pixels. The guide gets beacons only
 * if those from half of the trails would have lowered the variance of the other half. */
void guide_learn(struct guide *guide, const struct lighting *lighting, const struct trail *trails, uint32_t count);
