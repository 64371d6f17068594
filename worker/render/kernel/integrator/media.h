/* worker/render/kernel/integrator/media.h: what rays travel through between surfaces.
 *
 * A path lists the layered solids that it is in, and the first of them fills the space (Schmidt and Budge, "Simple
 * Nested Dielectrics in Ray Traced Images", 2002). The course's glass is one material, which knows nothing of these. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

#define media_absorb ISA_NAME(media_absorb)
#define media_left_after ISA_NAME(media_left_after)
#define media_find_boundaries ISA_NAME(media_find_boundaries)

/* Takes from the weights of the packet's paths what is absorbed on the way to their hits. */
void media_absorb(struct group *group, int packet);
/* The light that is left after that length in each lane's solid, which may be NO_SOLID. */
struct vvec3 media_left_after(const struct solids *solids, const vint *solid, const vfloat *length);
/* Fills the packet's boundary. At the face of a solid, makes the surface's index the far side's over the near side's,
 * or takes its light away if the face is buried. */
void media_find_boundaries(struct group *group, int packet);
