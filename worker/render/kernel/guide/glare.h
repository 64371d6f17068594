/* worker/render/kernel/guide/glare.h: from which ways glass is likely to throw bright light. */
#pragma once

#include "worker/render/lanes/lanes.h"
#include "worker/render/prepare/guide.h"
#include "worker/render/prepare/lighting.h"

#define glare_measure ISA_NAME(glare_measure)

/* By facing, about the root mean square of the light that comes that way through glass, in any unit. It is even
 * unless a sky's image is the only light. */
void glare_measure(float glare[FACING_OPEN], const struct lighting *lighting);
