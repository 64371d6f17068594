#include "master/core/journal.h"

#include "common/base/memory.h"

#include <stdlib.h>

struct waiter {
    journal_on_written *on_written;
    void *context;
};

struct batch {
    struct journal *journal;
    struct journal taken;
    bool ok;
    struct rt_error err;
};

static void start_batch(struct journal *journal);

static void apply_batch(void *context)
{
    struct batch *batch = context;
    batch->ok = batch->taken.changes.count == 0 ||
                store_apply(batch->taken.store, &batch->taken.changes, batch->taken.synced, &batch->err);
}

static void put_back(struct journal *journal, struct journal *taken)
{
    for (size_t index = 0; index < journal->changes.count; index++) {
        rt_list_append(&taken->changes, journal->changes.items[index]);
    }
    rt_list_release(&journal->changes);
    journal->changes = taken->changes;
    journal->synced |= taken->synced;
    taken->changes = (struct rt_list){0};
}

static void on_batch_applied(void *context)
{
    struct batch *batch = context;
    struct journal *journal = batch->journal;
    journal->failing = !batch->ok;
    if (batch->ok) {
        journal->last_written_batch = batch->taken.batch;
    } else {
        put_back(journal, &batch->taken);
        disk_watch_note(journal->disk, &batch->err);
    }
    for (size_t index = 0; index < batch->taken.waiters.count; index++) {
        const struct waiter *waiter = batch->taken.waiters.items[index];
        if (waiter->on_written) {
            waiter->on_written(waiter->context, batch->ok ? NULL : &batch->err);
        }
    }
    journal_release(&batch->taken);
    free(batch);
    journal->writing = false;
    if (journal->waiters.count > 0) {
        start_batch(journal);
    }
}

static void start_batch(struct journal *journal)
{
    struct batch *batch = rt_alloc(1, sizeof *batch);
    *batch = (struct batch){.journal = journal, .taken = *journal};
    journal->changes = journal->waiters = (struct rt_list){0};
    journal->synced = false;
    journal->writing = true;
    journal->batch++;
    work_queue_add(journal->store_queue, apply_batch, on_batch_applied, batch);
}

void journal_write(struct journal *journal, enum rt_durability durability, journal_on_written *on_written,
                   void *context)
{
    struct waiter *waiter = rt_alloc(1, sizeof *waiter);
    *waiter = (struct waiter){on_written, context};
    rt_list_append(&journal->waiters, waiter);
    journal->synced |= durability == RT_WRITE_SYNCED;
    if (!journal->writing) {
        start_batch(journal);
    }
}

void journal_release(struct journal *journal)
{
    rt_list_free_items(&journal->changes);
    rt_list_free_items(&journal->waiters);
}
