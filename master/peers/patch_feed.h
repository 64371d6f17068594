/* master/peers/patch_feed.h: a denoising lease's noisy tiles, from the spool to the worker, no faster than it reads.
 * Loop thread only. */
#pragma once

#include "master/frames/frame.h"
#include "master/peers/peer.h"

/* The feeds are a list that belongs to the peer's worker. */
void patch_feed_start(struct rt_list *feeds, struct peer *peer, struct open_frame *frame, uint64_t lease_id,
                      uint32_t patch_index);
/* The connection has room again. */
void patch_feeds_go_on(struct rt_list *feeds);
/* Harmless if the lease has no feed. */
void patch_feed_stop(struct rt_list *feeds, uint64_t lease_id);
void patch_feeds_release(struct rt_list *feeds);
