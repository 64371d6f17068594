/* rtctl/local/writer.h: from a finished film to its files, if need be while the next frame is traced. */
#pragma once

#include "common/film/film.h"
#include "rtctl/files/destination.h"
#include "rtctl/terminal/progress.h"

#include <pthread.h>

/* Set the first three fields and zero the rest. Others may touch the progress only while they hold the lock. */
struct writer {
    const struct destination *destination;
    struct progress *progress;
    pthread_mutex_t progress_lock;
    struct rt_film *film;
    struct rt_camera frame;
    uint64_t start_ns;
    pthread_t thread;
    bool busy, failed;
    struct rt_error error;
};

/* Takes the film, whose frame was begun at start_ns. With a pool, the files are written on it before this returns;
 * with NULL, on a thread of their own. Fails if they, or those of the last call, could not be written. */
bool writer_write(struct writer *writer, struct rt_film *film, const struct rt_camera *frame, uint64_t start_ns,
                  struct rt_pool *pool, struct rt_error *err);
/* Waits for the files in hand. */
bool writer_finish(struct writer *writer, struct rt_error *err);
