/* worker/config.h: what the command line decides. */
#pragma once

#include "common/scene/limits.h"
#include "proto/net/address.h"
#include "proto/net/key.h"
#include "worker/render/isa.h"

#include <limits.h>

/* Plain data, since the tracing process gets a copy. */
struct tracer_config {
    unsigned thread_count;
    enum render_isa isa;       /* resolved */
    uint64_t memory_bytes_max; /* 0 for no limit */
    char cache_folder[PATH_MAX];
};

struct worker_config {
    struct address master;
    const struct key *key; /* may be NULL */
    char name[RT_NAME_BYTES];
    uint64_t cache_bytes_max;
    uint64_t idle_ms_max; /* 0 for no limit */
    struct tracer_config tracer;
};
