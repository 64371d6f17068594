#include "proto/loop/work_queue.h"

#include "common/base/memory.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREAD_STACK_BYTES = 8 << 20 };

struct task {
    struct task *next;
    void (*work)(void *context);
    void (*on_done)(void *context);
    void *context;
};

struct task_line {
    struct task *first, *last;
};

struct work_queue {
    uv_async_t finished_signal;
    size_t pending_count; /* loop thread only */
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    struct task_line waiting, finished;
    bool closing;
    unsigned thread_count;
    pthread_t threads[];
};

static void push(struct task_line *line, struct task *task)
{
    task->next = NULL;
    *(line->first ? &line->last->next : &line->first) = task;
    line->last = task;
}

static void *serve(void *context)
{
    struct work_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        struct task *task = queue->waiting.first;
        if (!task) {
            pthread_cond_wait(&queue->has_work, &queue->lock);
            continue;
        }
        queue->waiting.first = task->next;
        pthread_mutex_unlock(&queue->lock);
        task->work(task->context);
        pthread_mutex_lock(&queue->lock);
        push(&queue->finished, task);
        pthread_mutex_unlock(&queue->lock);
        uv_async_send(&queue->finished_signal);
        pthread_mutex_lock(&queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static void on_finished(uv_async_t *signal)
{
    struct work_queue *queue = signal->data;
    pthread_mutex_lock(&queue->lock);
    struct task *next = queue->finished.first;
    queue->finished.first = NULL;
    pthread_mutex_unlock(&queue->lock);
    while (next) {
        struct task *task = next;
        next = task->next;
        task->on_done(task->context);
        free(task);
        queue->pending_count--;
    }
    if (queue->pending_count == 0) {
        uv_unref((uv_handle_t *)signal);
    }
}

struct work_queue *work_queue_new(uv_loop_t *loop, unsigned thread_count)
{
    struct work_queue *queue = rt_alloc(1, sizeof *queue + thread_count * sizeof(pthread_t));
    queue->thread_count = thread_count;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_work, NULL);
    uv_async_init(loop, &queue->finished_signal, on_finished);
    queue->finished_signal.data = queue;
    uv_unref((uv_handle_t *)&queue->finished_signal);
    for (unsigned index = 0; index < thread_count; index++) {
        if (pthread_create(&queue->threads[index], NULL, serve, queue) != 0) {
            rt_out_of_memory(THREAD_STACK_BYTES);
        }
    }
    return queue;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void work_queue_free(struct work_queue *queue)
{
    assert(queue->pending_count == 0);
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_broadcast(&queue->has_work);
    pthread_mutex_unlock(&queue->lock);
    for (unsigned index = 0; index < queue->thread_count; index++) {
        pthread_join(queue->threads[index], NULL);
    }
    pthread_cond_destroy(&queue->has_work);
    pthread_mutex_destroy(&queue->lock);
    uv_close((uv_handle_t *)&queue->finished_signal, on_closed);
}

void work_queue_add(struct work_queue *queue, void (*work)(void *context), void (*on_done)(void *context),
                    void *context)
{
    struct task *task = rt_alloc(1, sizeof *task);
    *task = (struct task){.work = work, .on_done = on_done, .context = context};
    queue->pending_count++;
    uv_ref((uv_handle_t *)&queue->finished_signal);
    pthread_mutex_lock(&queue->lock);
    push(&queue->waiting, task);
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->has_work);
}
