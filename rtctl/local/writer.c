#include "rtctl/local/writer.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "rtctl/terminal/text.h"

#include <stdlib.h>

static bool write_output(struct writer *writer, uint32_t index, struct rt_pool *pool)
{
    const struct rt_camera *frame = &writer->frame;
    char *path = destination_path(writer->destination, frame->outputs[index].name);
    bool ok = rt_film_write(writer->film, index, path, &(struct rt_film_writing){.pool = pool}, &writer->error);
    if (ok) {
        pthread_mutex_lock(&writer->progress_lock);
        progress_clear(writer->progress);
        rt_log_info("wrote %s (%ux%u, %u sample%s, %s)", path, frame->region.width, frame->region.height,
                    frame->sampling.count, plural(frame->sampling.count),
                    duration_text((double)(rt_now_ns() - writer->start_ns) / 1e9).text);
        pthread_mutex_unlock(&writer->progress_lock);
    }
    free(path);
    return ok;
}

static void write_film(struct writer *writer, struct rt_pool *pool)
{
    for (uint32_t index = 0; !writer->failed && index < writer->frame.output_count; index++) {
        writer->failed = !write_output(writer, index, pool);
    }
    rt_film_free(writer->film);
}

static void *write_aside(void *writer)
{
    write_film(writer, NULL);
    return NULL;
}

bool writer_finish(struct writer *writer, struct rt_error *err)
{
    if (writer->busy) {
        pthread_join(writer->thread, NULL);
    }
    writer->busy = false;
    if (writer->failed) {
        *err = writer->error;
    }
    return !writer->failed;
}

bool writer_write(struct writer *writer, struct rt_film *film, const struct rt_camera *frame, uint64_t start_ns,
                  struct rt_pool *pool, struct rt_error *err)
{
    if (!writer_finish(writer, err)) {
        rt_film_free(film);
        return false;
    }
    writer->film = film;
    writer->frame = *frame;
    writer->start_ns = start_ns;
    writer->busy = !pool && pthread_create(&writer->thread, NULL, write_aside, writer) == 0;
    if (writer->busy) {
        return true;
    }
    write_film(writer, pool);
    return writer_finish(writer, err);
}
