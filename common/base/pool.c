#include "common/base/pool.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Waking a sleeping core takes longer than the gaps between the steps of a short frame, so threads poll first. */
enum { POLL_NS = 200000 };

struct member {
    struct rt_pool *pool;
    pthread_t thread;
    unsigned index;
};

struct rt_pool {
    pthread_mutex_t mutex;
    pthread_cond_t started, ended;
    atomic_uint round;      /* changed under the mutex */
    atomic_uint busy_count; /* members inside the round, changed under the mutex */
    bool open, closing;     /* a member that wakes after the round has closed stays out of it */
    void (*task)(void *context, size_t index, unsigned thread_index);
    void *context;
    size_t count;
    atomic_size_t next_index;
    unsigned thread_count;
    struct member members[];
};

static void take_tasks(struct rt_pool *pool, unsigned thread_index)
{
    for (size_t index; (index = atomic_fetch_add(&pool->next_index, 1)) < pool->count;) {
        pool->task(pool->context, index, thread_index);
    }
}

static void poll_until_equal(atomic_uint *value, unsigned wanted)
{
    for (uint64_t start_ns = rt_now_ns(); *value != wanted && rt_now_ns() - start_ns < POLL_NS;) {
        sched_yield();
    }
}

static void *serve(void *argument)
{
    struct member *member = argument;
    struct rt_pool *pool = member->pool;
    for (unsigned seen_round = 0;;) {
        poll_until_equal(&pool->round, seen_round + 1);
        pthread_mutex_lock(&pool->mutex);
        while (pool->round == seen_round) {
            pthread_cond_wait(&pool->started, &pool->mutex);
        }
        seen_round = pool->round;
        bool closing = pool->closing;
        if (pool->open) {
            pool->busy_count++;
            pthread_mutex_unlock(&pool->mutex);
            take_tasks(pool, member->index);
            pthread_mutex_lock(&pool->mutex);
            if (--pool->busy_count == 0) {
                pthread_cond_signal(&pool->ended);
            }
        }
        pthread_mutex_unlock(&pool->mutex);
        if (closing) {
            return NULL;
        }
    }
}

struct rt_pool *rt_pool_new(unsigned thread_count, struct rt_error *err)
{
    struct rt_pool *pool = rt_alloc(1, sizeof *pool + thread_count * sizeof pool->members[0]);
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->started, NULL);
    pthread_cond_init(&pool->ended, NULL);
    for (pool->thread_count = 1; pool->thread_count < thread_count; pool->thread_count++) {
        struct member *member = &pool->members[pool->thread_count];
        *member = (struct member){.pool = pool, .index = pool->thread_count};
        errno = pthread_create(&member->thread, NULL, serve, member);
        if (errno) {
            rt_fail_errno(err, "cannot start thread %u of %u", pool->thread_count + 1, thread_count);
            rt_pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

static void start_round(struct rt_pool *pool, bool closing)
{
    pthread_mutex_lock(&pool->mutex);
    pool->closing = closing;
    pool->open = !closing;
    pool->round++;
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_broadcast(&pool->started);
}

void rt_pool_free(struct rt_pool *pool)
{
    if (!pool) {
        return;
    }
    start_round(pool, true);
    for (unsigned index = 1; index < pool->thread_count; index++) {
        pthread_join(pool->members[index].thread, NULL);
    }
    pthread_cond_destroy(&pool->ended);
    pthread_cond_destroy(&pool->started);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}

unsigned rt_pool_thread_count(const struct rt_pool *pool)
{
    return pool ? pool->thread_count : 1;
}

void rt_pool_for(struct rt_pool *pool, size_t count, void (*task)(void *context, size_t index, unsigned thread_index),
                 void *context)
{
    if (rt_pool_thread_count(pool) == 1 || count <= 1) {
        for (size_t index = 0; index < count; index++) {
            task(context, index, 0);
        }
        return;
    }
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->next_index = 0;
    start_round(pool, false);
    take_tasks(pool, 0);
    poll_until_equal(&pool->busy_count, 0);
    pthread_mutex_lock(&pool->mutex);
    pool->open = false;
    while (pool->busy_count) {
        pthread_cond_wait(&pool->ended, &pool->mutex);
    }
    pthread_mutex_unlock(&pool->mutex);
}
