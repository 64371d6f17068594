/* worker/render/trace/solo.h: rays with little in common, each on its own way through the tree.
 *
 * This code never uses more than eight lanes, so rays reach it as plain rows instead of packets. */
#pragma once

#include "worker/render/trace/accept.h"

struct ray_rows {
    _Alignas(64) float origin[3][GROUP_RAYS];
    float direction[3][GROUP_RAYS];
    float time[GROUP_RAYS], slack[GROUP_RAYS];
    int32_t passes[GROUP_RAYS];
    uint32_t seed[GROUP_RAYS];
    float rank[GROUP_RAYS], t[GROUP_RAYS], u[GROUP_RAYS], v[GROUP_RAYS]; /* these six as in hits.h */
    int32_t object[GROUP_RAYS], part[GROUP_RAYS];
    int32_t veiled[GROUP_RAYS]; /* -1 or 0; for QUERY_ANY_FILTERED */
    uint32_t count;             /* whole packets; a ray whose rank is not above 0 is idle */
    uint32_t first_link;        /* the world's root, or the one instance to trace */
};

#define solo_trace ISA_NAME(solo_trace)

/* Improves the rays' hits. */
void solo_trace(const struct world *world, struct ray_rows *rays, enum query query);
