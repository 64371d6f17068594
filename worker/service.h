/* worker/service.h: rtworker from start to end.
 *
 * Calls run down this list: service, leases/, then link/, fetch/ and tracer/, then sharing/, cache/ and render/. */
#pragma once

#include "worker/link/uplink.h"
#include "worker/tracer/tracer.h"

struct service_config {
    struct uplink_config uplink;
    struct tracer_config tracer; /* which names the cache's folder */
    bool is_cache_named;         /* by the user */
    uint64_t cache_bytes_max;
    bool shares;
    uint16_t share_port;  /* 0 for any */
    uint64_t idle_ms_max; /* 0 for no limit */
};

/* Returns true after a signal or the idle limit, and false if it cannot start or is refused. */
bool service_run(const struct service_config *config, struct rt_error *err);
