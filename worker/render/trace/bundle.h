/* worker/render/trace/bundle.h: a group of rays that walks a tree together, on one stack. */
#pragma once

#include "worker/render/trace/hits.h"

#define bundle_trace ISA_NAME(bundle_trace)

/* Improves the hits of the packets whose bits are set. Each of those has an active lane. */
void bundle_trace(const struct world *world, const struct ray_packet *rays, struct hit_packet *hits, unsigned packets,
                  enum query query);
