/* master/core/journal.h: the master's changes on their way to the store.
 *
 * Memory changes first, and the change is noted in the journal. It reaches the store within a second, in order, in a
 * transaction with its neighbours. What the disk refuses stays in the journal and is tried again. Loop thread only. */
#pragma once

#include "common/base/file.h"
#include "master/core/disk_watch.h"
#include "master/store/store.h"
#include "proto/loop/work_queue.h"

struct journal {
    struct store *store;
    struct work_queue *store_queue;
    struct disk_watch *disk;
    struct rt_list changes; /* for the store_note functions */
    struct rt_list waiters;
    bool synced, writing, failing;
    uint64_t batch, last_written_batch; /* the changes above will be part of the first; they count from 1 */
};

/* The error is NULL on success. */
typedef void journal_on_written(void *context, const struct rt_error *err);

/* Writes what has been noted so far, without delay. The callback may be NULL, and runs after this returns. */
void journal_write(struct journal *journal, enum rt_durability durability, journal_on_written *on_written,
                   void *context);
void journal_release(struct journal *journal);
