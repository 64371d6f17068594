/* worker/render/kernel/integrator/trails.h: notes where the paths of scouts go, and what they find. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

#define trails_note ISA_NAME(trails_note)

/* Call at the end of a step, if the group has trails. */
void trails_note(const struct group *group, int packet);
