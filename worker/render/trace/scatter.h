/* worker/render/trace/scatter.h: hands the rays of packets to solo.h, and takes their hits back. */
#pragma once

#include "worker/render/trace/hits.h"

#define scatter_trace ISA_NAME(scatter_trace)

/* Improves the hits of the packets whose bits are set, by what lies below that link of the world's tree. */
void scatter_trace(const struct world *world, const struct ray_packet *rays, struct best_packet *hits, unsigned packets,
                   uint32_t first_link, enum query query);
