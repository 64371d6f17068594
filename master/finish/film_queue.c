#include "master/finish/film_queue.h"

#include "common/base/memory.h"

#include <stdlib.h>

enum { THREAD_COUNT_MAX = 32 };

struct film_task {
    struct film_queue *queue;
    uint64_t bytes;
    const struct film_steps *steps;
    void *context;
    unsigned thread_count;
};

void film_queue_init(struct film_queue *queue, uv_loop_t *loop, unsigned cpu_count, uint64_t budget_bytes)
{
    /* At least two, so that one film can be encoded while another is synced. */
    unsigned thread_count = RT_MAX(RT_MIN(cpu_count, THREAD_COUNT_MAX), 2);
    *queue = (struct film_queue){
        .threads = work_queue_new(loop, thread_count), .thread_count = thread_count, .budget_bytes = budget_bytes};
}

void film_queue_release(struct film_queue *queue)
{
    work_queue_free(queue->threads);
    rt_list_release(&queue->waiting);
}

static void run(void *context)
{
    struct film_task *task = context;
    /* Without a pool the work is only slower. */
    struct rt_error ignored;
    struct rt_pool *pool = task->thread_count > 1 ? rt_pool_new(task->thread_count, &ignored) : NULL;
    task->steps->work(task->context, pool);
    rt_pool_free(pool);
}

static void admit(struct film_queue *queue);

static void on_ran(void *context)
{
    struct film_task *task = context;
    struct film_queue *queue = task->queue;
    queue->running_count--;
    queue->used_bytes -= task->bytes;
    task->steps->on_done(task->context, true);
    free(task);
    admit(queue);
}

static bool has_room(const struct film_queue *queue, const struct film_task *task)
{
    return queue->running_count == 0 ||
           (queue->running_count < queue->thread_count && queue->used_bytes + task->bytes <= queue->budget_bytes);
}

static void admit(struct film_queue *queue)
{
    while (queue->waiting.count > 0 && (queue->cancelling || has_room(queue, queue->waiting.items[0]))) {
        struct film_task *task = queue->waiting.items[0];
        rt_list_remove_at(&queue->waiting, 0);
        if (queue->cancelling) {
            task->steps->on_done(task->context, false);
            free(task);
            continue;
        }
        task->thread_count = queue->running_count++ == 0 ? queue->thread_count : 1;
        queue->used_bytes += task->bytes;
        if (task->steps->on_admitted) {
            task->steps->on_admitted(task->context);
        }
        work_queue_add(queue->threads, run, on_ran, task);
    }
}

void film_queue_add(struct film_queue *queue, uint64_t bytes, const struct film_steps *steps, void *context)
{
    struct film_task *task = rt_alloc(1, sizeof *task);
    *task = (struct film_task){.queue = queue, .bytes = bytes, .steps = steps, .context = context};
    rt_list_append(&queue->waiting, task);
    admit(queue);
}

void film_queue_cancel_waiting(struct film_queue *queue)
{
    queue->cancelling = true;
    admit(queue);
}
