/* worker/fetch/download_state.h: what downloads.c, which queues blobs and writes them, shares with sources.c, which
 * asks for them.
 *
 * The cache takes one blob at a time, so the blobs under way arrive strictly in order. Requests run ahead only as far
 * as their source stays the same. */
#pragma once

#include "common/base/map.h"
#include "worker/fetch/downloads.h"
#include "worker/sharing/source_link.h"

#include <sys/queue.h>

enum download_state { DOWNLOAD_WAITING, DOWNLOAD_UNDER_WAY, DOWNLOAD_ENDED };

#define SOURCE_MASTER UINT64_C(0)
#define SOURCE_UNKNOWN UINT64_MAX

struct blob_download {
    struct downloads *downloads;
    struct blob_ref ref;
    enum download_state state;
    size_t user_count;        /* with one more from when it is under way until its last piece is written */
    struct rt_error *failure; /* the disk thread's from its first piece to its last */
    bool may_share, is_sought, is_requested, is_cut_short;
    uint64_t source_id, received_bytes;
    char source_address[MESSAGE_ADDRESS_BYTES];
    struct rt_buffer digests;
    TAILQ_ENTRY(blob_download) entry;
};

TAILQ_HEAD(download_queue, blob_download);

struct downloads {
    uv_loop_t *loop;
    struct work_queue *disk;
    struct cache *cache;
    const struct download_events *events;
    void *context;
    struct rt_map unended; /* by blob_ref */
    struct download_queue waiting, under_way;
    uint64_t under_way_count, under_way_bytes, backlog_bytes;
    uint64_t unwritten_count; /* of blobs that are under way or wait for the disk */
    uint64_t due_bytes;       /* of the first blob under way, once its FILE has come */

    bool is_sharing;
    struct share_access access;
    struct share_port *port;  /* may be NULL even then */
    struct source_link *link; /* may be NULL */
    uint64_t link_id, received_bytes, peer_bytes, wait_count;
    char link_address[MESSAGE_ADDRESS_BYTES];
};

/* These take what comes of the first blob under way. */
void downloads_begin_file(struct downloads *downloads, uint64_t size);
void downloads_take_chunk(struct downloads *downloads, struct rt_bytes chunk);

void sources_begin(struct blob_download *download);
/* Sends every request whose turn has come. */
void sources_request(struct downloads *downloads);
/* Its last piece is written. */
void sources_end(struct blob_download *download);
void sources_reset(struct downloads *downloads);
