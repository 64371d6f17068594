/* master/finish/film_queue.h: work that needs a whole film in memory, admitted in order under a budget of bytes.
 *
 * A film that is larger than the budget runs alone. Loop thread only. */
#pragma once

#include "common/base/list.h"
#include "common/base/pool.h"
#include "master/work_queue.h"

#include <stdint.h>

struct film_queue {
    struct work_queue *threads;
    unsigned thread_count, running_count;
    uint64_t budget_bytes, used_bytes;
    struct rt_list waiting;
    bool cancelling;
};

struct film_steps {
    void (*on_admitted)(void *context); /* may be NULL */
    /* On another thread. It has a pool if it started alone. */
    void (*work)(void *context, struct rt_pool *pool);
    /* If the master is stopping, this may be the only step. */
    void (*on_done)(void *context, bool ran);
};

void film_queue_init(struct film_queue *queue, uv_loop_t *loop, unsigned cpu_count, uint64_t budget_bytes);
void film_queue_release(struct film_queue *queue);
void film_queue_add(struct film_queue *queue, uint64_t bytes, const struct film_steps *steps, void *context);
/* And all that is added from here on. */
void film_queue_cancel_waiting(struct film_queue *queue);
