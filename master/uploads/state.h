/* master/uploads/state.h: what the files of this folder share. It belongs to the loop. */
#pragma once

#include "common/base/map.h"
#include "master/core/state.h"

/* Uploads in use are never dropped to make room. */
enum { UPLOAD_IN_USE_MS = 10 * 60 * 1000, UPLOAD_READERS_MAX = 2 };

struct upload_options {
    uint64_t disk_bytes;   /* of all uploads; 0 for a master that takes none */
    uint64_t memory_bytes; /* of each reader */
    uint64_t timeout_s;    /* of each reader */
    uint64_t retention_s;  /* of an upload that nothing uses */
};

struct uploads {
    struct master *master;
    struct upload_options options;
    char *rtctl_path;
    struct rt_error refusal; /* why this master takes no uploads; its code is 0 if it does */
    struct work_queue *disk_queue, *reader_queue;
    struct rt_map writing;   /* the contents of which a piece is being written, by hash */
    struct rt_list readings; /* oldest first */
    uv_timer_t ticker;
    uint64_t swept_ms;
    bool sweeping;
};

/* Called exactly once, also when the master stops. Both are borrowed. The error is NULL on success; a failure may have
 * a reply too, with fields that help. RT_NO_MEMORY means that the disk has no room. */
typedef void upload_on_reply(void *context, const cJSON *reply, const struct rt_error *err);
