/* master/master.h: the master as a whole: the I/O round the scheduler, on one loop that never blocks.
 *
 * Events go to the scheduler as they come. Its actions are carried out once in each turn of the loop, before it sleeps.
 * Other threads touch only what a task hands them, and the store. */
#pragma once

#include "master/api/control.h"
#include "master/finish/film_queue.h"
#include "master/jobs/journal.h"
#include "master/scheduler/scheduler.h"
#include "master/store/store.h"
#include "master/work_queue.h"
#include "proto/net/connection.h"

enum {
    MASTER_RETRY_MS = 1000, /* after the disk has refused something */
    MASTER_CHECKED_BLOB_COUNT = 256,
};

struct master_options {
    const char *state_folder;
    const struct key *key; /* may be NULL */
    struct address listen;
    bool insecure;
    uint64_t machine_bytes; /* a frame whose film needs more is refused */
    uint64_t memory_bytes;  /* for films, and a part of it for tiles that are not on disk yet */
    int64_t retention_s;    /* how long ended jobs are kept; -1 for ever */
    uint64_t client_timeout_ms;
};

struct checked_blob {
    struct hash hash;
    uint64_t checked_ms;
};

struct master {
    uv_loop_t *loop;
    struct master_options options;
    struct store *store;
    struct message_welcome identity;
    struct scheduler *scheduler;
    struct journal journal;
    struct film_queue films;
    struct work_queue *store_queue, *spool_queue, *view_queue; /* one thread each */
    struct work_queue *file_queue;
    struct listener *listener;
    struct peer *stranger;       /* stands for every connection that has not finished its handshake */
    struct address_text address; /* as others should dial it */
    uv_timer_t ticker;
    uv_prepare_t dispatcher;
    uint64_t checkpoint_ms, swept_ms;
    bool stopping, sweep_due;

    struct rt_list jobs;   /* by id */
    struct rt_list frames; /* all that are in memory */
    struct rt_list peers, workers, clients;
    struct rt_list drained_names;
    size_t peer_count_max;
    uint64_t last_worker_id, last_upload_serial;
    uint64_t tail_bytes, preview_bytes;
    struct checked_blob checked_blobs[MASTER_CHECKED_BLOB_COUNT]; /* large ones that lately matched their hashes */

    struct rt_error disk_trouble; /* the first of the present spell */
    uint64_t disk_trouble_ms;     /* 0 unless the disk is refusing writes */
    uint64_t refusal_second, refusal_count;
    struct control_metrics metrics; /* those that are counted as things happen */
};

/* Opens the store and the farm port. Borrows what the options point to. */
struct master *master_start(uv_loop_t *loop, const struct master_options *options, struct rt_error *err);
/* Closes the port and every connection. The loop ends once what is in hand is on disk. */
void master_stop(struct master *master);
/* After the loop has ended; it runs the loop a little more. */
void master_free(struct master *master);

uint64_t master_now_ms(const struct master *master);
/* Reports a failed write, or read, that will be tried again. */
void master_note_disk_trouble(struct master *master, const struct rt_error *err);
/* Notes the progress and statistics that have gathered in memory in the journal. */
void master_checkpoint(struct master *master);
/* How much of its memory may be tiles that are not on disk yet. */
uint64_t master_tail_budget(const struct master *master);
/* With this machine's name in place of a wildcard. */
struct address_text master_dialable_address(struct address listening);
