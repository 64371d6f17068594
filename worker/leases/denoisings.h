/* worker/leases/denoisings.h: the denoising leases that a worker holds, from DENOISE to LEASE_END.
 *
 * Each gathers its noisy tiles, has the denoiser's process filter them, and sends its pieces no faster than the master
 * reads. The tracing process has no part in it. Loop thread only. */
#pragma once

#include "common/base/list.h"
#include "proto/loop/work_queue.h"
#include "proto/messages/tile_codec.h"
#include "worker/link/uplink.h"

/* Set the first five fields, and call denoisings_init. */
struct denoisings {
    struct uplink *uplink;
    unsigned thread_count;
    uint64_t memory_bytes_max; /* 0 for no limit */
    void (*on_count_changed)(void *context);
    void *context;

    struct rt_list held;
    _Atomic uint64_t work_count; /* changes while any of them moves */
    struct work_queue *queue;
    struct tile_codec *codec;
};

void denoisings_init(struct denoisings *denoisings, uv_loop_t *loop);
/* Once all have ended, and the loop has run out. */
void denoisings_release(struct denoisings *denoisings);
/* These two are false if the master broke the protocol. */
bool denoisings_add(struct denoisings *denoisings, const struct message_denoise *offer, struct rt_error *err);
bool denoisings_take_tile(struct denoisings *denoisings, const struct message_tile *tile, struct rt_error *err);
void denoisings_revoke(struct denoisings *denoisings, uint64_t lease_id);
/* The uplink has room again. */
void denoisings_go_on(struct denoisings *denoisings);
void denoisings_return_all(struct denoisings *denoisings);
