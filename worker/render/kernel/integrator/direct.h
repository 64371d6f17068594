/* worker/render/kernel/integrator/direct.h: light that comes to a hit straight from a light. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

#define direct_add_light ISA_NAME(direct_add_light)

/* Samples the lights, traces their shadow rays and adds what arrives to the group's radiance. */
void direct_add_light(struct group *group);
