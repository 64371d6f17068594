#include "master/uploads/readings.h"

#include "common/base/memory.h"
#include "master/jobs/job.h"
#include "master/uploads/reading.h"

#include <stdlib.h>
#include <string.h>

enum { KEEP_MS = 60000, READINGS_MAX = 16 };

struct waiter {
    readings_on_outcome *on_outcome;
    void *context;
    uint64_t until_ms;
};

struct entry {
    struct reading reading; /* first, so that its callback finds the entry */
    enum { LOOKING_UP, WAITING, RUNNING, ENDED } state;
    uint64_t ended_ms;
    struct rt_list waiters; /* oldest first */
};

static void forget(struct uploads *uploads, struct entry *entry)
{
    rt_list_remove(&uploads->readings, entry);
    reading_release(&entry->reading);
    rt_list_release(&entry->waiters);
    free(entry);
}

static void tell(struct entry *entry, size_t index, struct reading_outcome outcome)
{
    struct waiter *waiter = entry->waiters.items[index];
    rt_list_remove_at(&entry->waiters, index);
    waiter->on_outcome(waiter->context, outcome);
    free(waiter);
}

static struct reading_outcome outcome_of(const struct reading *reading)
{
    struct reading_outcome outcome = {READING_FAILED, reading->job_id, reading->link.found, &reading->err};
    if (reading->ok) {
        outcome.kind = reading->was_made_before ? READING_FOUND_JOB
                       : reading->job_id        ? READING_MADE_JOB
                                                : READING_CHECKED;
    }
    return outcome;
}

/* A job needs no keeping, since its token finds it. */
static void deliver(struct uploads *uploads, struct entry *entry)
{
    bool is_spent = entry->waiters.count > 0 || entry->reading.job_id;
    while (entry->waiters.count) {
        tell(entry, 0, outcome_of(&entry->reading));
        entry->reading.was_made_before = entry->reading.job_id != 0;
    }
    if (is_spent) {
        forget(uploads, entry);
    }
}

static void end(struct uploads *uploads, struct entry *entry)
{
    entry->state = ENDED;
    entry->ended_ms = master_now_ms(uploads->master);
    deliver(uploads, entry);
}

static void start_waiting_ones(struct uploads *uploads)
{
    size_t running_count = 0;
    for (size_t index = 0; index < uploads->readings.count; index++) {
        running_count += ((const struct entry *)uploads->readings.items[index])->state == RUNNING;
    }
    for (size_t index = 0; index < uploads->readings.count && running_count < UPLOAD_READERS_MAX; index++) {
        struct entry *entry = uploads->readings.items[index];
        if (entry->state == WAITING) {
            entry->state = RUNNING;
            running_count++;
            reading_run(&entry->reading);
        }
    }
}

static void on_step(struct reading *reading)
{
    struct entry *entry = (struct entry *)reading;
    struct uploads *uploads = reading->uploads;
    if (entry->state == LOOKING_UP && reading->ok && !reading->was_made_before) {
        entry->state = WAITING;
    } else {
        end(uploads, entry);
    }
    start_waiting_ones(uploads);
}

static struct entry *find(const struct uploads *uploads, const char *token)
{
    for (size_t index = 0; index < uploads->readings.count; index++) {
        struct entry *entry = uploads->readings.items[index];
        if (strcmp(entry->reading.order.submit.token, token) == 0) {
            return entry;
        }
    }
    return NULL;
}

/* Takes the order's content. */
static struct entry *add(struct uploads *uploads, struct order *order, struct rt_error *err)
{
    if (uploads->readings.count == READINGS_MAX) {
        rt_fail(err, RT_IO, "the master is reading too many uploads; try again");
        return NULL;
    }
    if (!job_check_priority(order->submit.priority, err)) {
        return NULL;
    }
    struct entry *entry = rt_alloc(1, sizeof *entry);
    entry->reading = (struct reading){.uploads = uploads, .order = *order, .on_step = on_step};
    *order = (struct order){0};
    rt_list_append(&uploads->readings, entry);
    reading_look_up(&entry->reading);
    return entry;
}

void readings_order(struct uploads *uploads, const struct rt_buffer *body, bool only_checks, uint64_t wait_s,
                    readings_on_outcome *on_outcome, void *context)
{
    struct order order;
    struct rt_error err;
    struct entry *entry = NULL;
    if (order_parse(&order, body, only_checks, &err) &&
        (order.kind != ORDER_AGAIN || job_find_or_fail(uploads->master, order.job_id, &err))) {
        entry = find(uploads, order.submit.token);
        entry = entry ? entry : add(uploads, &order, &err);
    }
    order_release(&order);
    if (!entry) {
        on_outcome(context, (struct reading_outcome){READING_FAILED, .err = &err});
        return;
    }
    struct waiter *waiter = rt_alloc(1, sizeof *waiter);
    *waiter = (struct waiter){on_outcome, context, master_now_ms(uploads->master) + 1000 * wait_s};
    rt_list_append(&entry->waiters, waiter);
    if (entry->state == ENDED) {
        deliver(uploads, entry);
    }
}

void readings_tick(struct uploads *uploads)
{
    uint64_t now_ms = master_now_ms(uploads->master);
    for (size_t index = uploads->readings.count; index-- > 0;) {
        struct entry *entry = uploads->readings.items[index];
        for (size_t at = entry->waiters.count; at-- > 0;) {
            if (now_ms >= ((const struct waiter *)entry->waiters.items[at])->until_ms) {
                tell(entry, at, (struct reading_outcome){.kind = READING_GOES_ON});
            }
        }
        if (entry->state == ENDED && now_ms - entry->ended_ms >= KEEP_MS) {
            forget(uploads, entry);
        }
    }
}

void readings_stop(struct uploads *uploads)
{
    for (size_t index = 0; index < uploads->readings.count; index++) {
        reading_stop(&((struct entry *)uploads->readings.items[index])->reading);
    }
}

void readings_free_all(struct uploads *uploads)
{
    while (uploads->readings.count) {
        forget(uploads, uploads->readings.items[0]);
    }
    rt_list_release(&uploads->readings);
}
