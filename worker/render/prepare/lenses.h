/* worker/render/prepare/lenses.h: ellipsoids round the glass and mirrors that scouts met with their first bounce. */
#pragma once

#include "worker/render/prepare/guide.h"

/* One for each of the objects that were met most often. Returns how many there are. */
uint32_t lenses_fit(struct lens lenses[LENSES_MAX], const struct trail *trails, uint32_t count);
