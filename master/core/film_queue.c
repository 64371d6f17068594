#include "master/core/film_queue.h"

#include "common/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

struct film_task {
    struct film_queue *queue;
    uint64_t bytes;
    const struct film_steps *steps;
    void *context;
    unsigned thread_count;
};

void film_queue_init(struct film_queue *queue, uv_loop_t *loop, const struct memory_plan *plan)
{
    *queue = (struct film_queue){.threads = work_queue_new(loop, plan->film_thread_count), .plan = *plan};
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
    task->steps->on_done(task->context, NULL);
    free(task);
    admit(queue);
}

static bool fits_beside_others(const struct film_queue *queue, const struct film_task *task)
{
    uint64_t total_bytes = queue->used_bytes + task->bytes;
    return queue->running_count < queue->plan.film_thread_count && total_bytes <= queue->plan.shared_film_bytes &&
           memory_plan_can_map(&queue->plan, total_bytes);
}

static bool fits_alone(const struct film_queue *queue, const struct film_task *task, struct rt_error *err)
{
    return memory_plan_check_film(&queue->plan, task->bytes, err) &&
           (memory_plan_can_map(&queue->plan, task->bytes) ||
            rt_fail(err, RT_LIMIT, "it needs %" PRIu64 " MiB of the master's memory, more than is left of %s",
                    (task->bytes >> 20) + 1, queue->plan.usable.source));
}

static bool must_wait(const struct film_queue *queue, const struct film_task *task)
{
    uint64_t wanted_bytes = queue->used_bytes + queue->aside_bytes + task->bytes;
    return (queue->aside_bytes > 0 && wanted_bytes > queue->plan.film_bytes_max) ||
           (queue->running_count > 0 && !fits_beside_others(queue, task));
}

static void start(struct film_queue *queue, struct film_task *task)
{
    task->thread_count = queue->running_count++ == 0 ? queue->plan.film_thread_count : 1;
    queue->used_bytes += task->bytes;
    if (task->steps->on_admitted) {
        task->steps->on_admitted(task->context);
    }
    work_queue_add(queue->threads, run, on_ran, task);
}

static void admit(struct film_queue *queue)
{
    while (queue->waiting.count > 0) {
        struct film_task *task = queue->waiting.items[0];
        if (!queue->cancelling && must_wait(queue, task)) {
            return;
        }
        rt_list_remove_at(&queue->waiting, 0);
        struct rt_error refusal;
        if (queue->cancelling ? rt_fail(&refusal, RT_CANCELLED, "the master is stopping")
                              : queue->running_count > 0 || fits_alone(queue, task, &refusal)) {
            start(queue, task);
        } else {
            task->steps->on_done(task->context, &refusal);
            free(task);
        }
    }
}

void film_queue_add(struct film_queue *queue, uint64_t bytes, const struct film_steps *steps, void *context)
{
    struct film_task *task = rt_alloc(1, sizeof *task);
    *task = (struct film_task){.queue = queue, .bytes = bytes, .steps = steps, .context = context};
    rt_list_append(&queue->waiting, task);
    admit(queue);
}

void film_queue_set_aside(struct film_queue *queue, uint64_t bytes)
{
    queue->aside_bytes += bytes;
}

void film_queue_give_back(struct film_queue *queue, uint64_t bytes)
{
    queue->aside_bytes -= bytes;
    admit(queue);
}

void film_queue_cancel_waiting(struct film_queue *queue)
{
    queue->cancelling = true;
    admit(queue);
}
