/* worker/render/trace/convoy.h: a group of rays that walks a tree together, on one stack. */
#pragma once

#include "worker/render/trace/hits.h"

/* In a world of no more items, even scattered rays meet mostly the same ones. */
enum { SMALL_WORLD_ITEMS = 48 };

#define convoy_trace ISA_NAME(convoy_trace)

/* Improves the hits of the packets whose bits are set, each of which has a live ray. False, with nothing done, if the
 * rays differ so much that they are faster alone. */
bool convoy_trace(const struct world *world, const struct ray_packet *rays, struct best_packet *hits, unsigned packets,
                  enum ray_spread spread, enum query query);
