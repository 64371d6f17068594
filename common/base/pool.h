/* common/base/pool.h: a fixed team of threads for work that fills every core.
 *
 * The caller works as thread 0, so a pool of one starts no thread, and NULL is such a pool.
 * One call at a time, and never from inside a task. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>

enum { RT_THREADS_MAX = 1024 };

struct rt_pool;

struct rt_pool *rt_pool_new(unsigned thread_count, struct rt_error *err);
void rt_pool_free(struct rt_pool *pool);
unsigned rt_pool_thread_count(const struct rt_pool *pool);
/* Calls the task for each index below count, handed out in rising order, and returns when all have ended. */
void rt_pool_for(struct rt_pool *pool, size_t count, void (*task)(void *context, size_t index, unsigned thread_index),
                 void *context);
