/* proto/loop/work_queue.h: slow calls, made off the loop.
 *
 * Each kind of slow call has a queue of its own, so that a long encode never holds up the store. With one thread, a
 * queue starts and ends its tasks in the order in which they were added. Tasks keep the loop running. */
#pragma once

#include <uv.h>

struct work_queue;

struct work_queue *work_queue_new(uv_loop_t *loop, unsigned thread_count);
/* It must be empty. It is freed once the loop has run on. */
void work_queue_free(struct work_queue *queue);
/* Calls work on one of the queue's threads, and then on_done on the loop's. */
void work_queue_add(struct work_queue *queue, void (*work)(void *context), void (*on_done)(void *context),
                    void *context);
