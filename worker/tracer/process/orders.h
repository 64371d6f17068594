/* worker/tracer/process/orders.h: between rtworker and its tracing process, which is the same program run again.
 *
 * Orders go down a socket as whole structs. Reports come back as frames (proto/net/framing.h): a struct trace_report,
 * then an encoded TILE message or a struct trace_end. Each order that is not a cancellation gets one end, after its
 * tiles. Shared memory holds what must be known even of a process that is stuck or dead. */
#pragma once

#include "proto/messages/messages.h"
#include "worker/render/control.h"
#include "worker/render/isa.h"

#include <limits.h>
#include <string.h>

#define TRACER_ARGUMENT "--tracer"
enum { TRACER_SOCKET_FD = 3, TRACER_SHARED_FD = 4, TRACER_SCENES_MAX = 4 };

struct tracer_config {
    unsigned thread_count;
    enum render_isa isa;       /* resolved */
    uint64_t memory_bytes_max; /* 0 for no limit */
    char memory_origin[64];    /* follows the limit in messages */
    char cache_folder[PATH_MAX];
};

struct trace_order {
    uint64_t serial; /* rises from 1. Unlike a lease's id, it does not repeat when the master restarts */
    bool is_cancellation, use_zstd;
    uint64_t lease_id;
    struct blob_ref scene;
    struct rt_camera camera;
    uint32_t tile_side, tile_count;
    uint32_t tile_indices[MESSAGE_LEASE_TILES_MAX];
};

struct trace_report {
    uint64_t serial;
    uint64_t is_end;
};

enum trace_outcome {
    TRACE_DONE,
    TRACE_CANCELLED,
    TRACE_LACKS_BLOB, /* a file of the cache was gone or damaged; no tile was traced */
    TRACE_BAD_SCENE,
};

struct trace_end {
    enum trace_outcome outcome;
    struct message_stages stages;
    struct rt_error error; /* of the last two outcomes */
};

enum tracer_exit { TRACER_EXIT_OVER_LIMIT = 70, TRACER_EXIT_NO_MEMORY };

/* Written by the tracing process, except for the first two fields. */
struct tracer_shared {
    struct tracer_config config;
    uint64_t frugal_until_ms; /* it holds one scene at a time until then */
    struct render_control control;
    _Atomic uint64_t serial; /* of the order in hand, or 0 */
    atomic_uint phase;       /* enum worker_phase */
    atomic_bool has_started, holds_other_scenes;
    _Atomic uint64_t scene_tags[TRACER_SCENES_MAX]; /* of the scenes that need no blob; a hint */
    struct rt_error start_error;
};

static inline uint64_t tracer_scene_tag(const struct hash *manifest)
{
    uint64_t tag;
    memcpy(&tag, manifest->bytes, sizeof tag);
    return tag | 1;
}

/* The tracing process's main function. */
int tracer_main(void);
