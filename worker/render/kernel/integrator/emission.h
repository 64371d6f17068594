/* worker/render/kernel/integrator/emission.h: the light that a ray finds by itself, in the sky or on what it hits.
 *
 * If the surface that the ray bounced off has also sampled that light, the two share it. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

#define emission_of_misses ISA_NAME(emission_of_misses)
#define emission_of_lamps ISA_NAME(emission_of_lamps)
#define emission_of_hits ISA_NAME(emission_of_hits)

/* Both are black outside the given lanes. A camera ray that misses finds only the environment. */
struct vvec3 emission_of_misses(const struct rules *rules, const struct path_packet *paths, vmask misses);
struct vvec3 emission_of_hits(const struct group *group, int packet, vmask glows);
/* Of the lamps with a size that the rays cross on their way. */
struct vvec3 emission_of_lamps(const struct group *group, int packet);
