/* master/core/film_queue.h: work that needs a whole film in memory, admitted in order under a budget of bytes.
 *
 * A film that is larger than the budget runs alone, and one that would not fit even then is refused. Loop thread only.
 */
#pragma once

#include "common/base/list.h"
#include "common/base/pool.h"
#include "master/core/memory_plan.h"
#include "proto/loop/work_queue.h"

#include <stdint.h>

struct film_queue {
    struct work_queue *threads;
    struct memory_plan plan;
    unsigned running_count;
    uint64_t used_bytes, aside_bytes;
    struct rt_list waiting;
    bool cancelling;
};

struct film_steps {
    void (*on_admitted)(void *context); /* may be NULL */
    /* On another thread. It has a pool if it started alone. */
    void (*work)(void *context, struct rt_pool *pool);
    /* After a refusal this is the only step, and may come at once. That is RT_LIMIT for want of memory, or RT_CANCELLED
     * if the master is stopping. */
    void (*on_done)(void *context, const struct rt_error *refusal);
};

void film_queue_init(struct film_queue *queue, uv_loop_t *loop, const struct memory_plan *plan);
void film_queue_release(struct film_queue *queue);
void film_queue_add(struct film_queue *queue, uint64_t bytes, const struct film_steps *steps, void *context);
/* For a picture that stays in memory while a peer reads it. Films that need its room wait until it is given back. */
void film_queue_set_aside(struct film_queue *queue, uint64_t bytes);
void film_queue_give_back(struct film_queue *queue, uint64_t bytes);
/* And all that is added from here on. */
void film_queue_cancel_waiting(struct film_queue *queue);
