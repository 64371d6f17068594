#include "rtctl/video/projection.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/film/developing.h"

#include <stdlib.h>

/* As where pictures are rendered, the brightest of a few frames counts, so that a fade stays a fade. */
enum { READINGS_MAX = 5 };

static bool follows_frame(const struct rt_output *look)
{
    return look && look->channel == RT_CHANNEL_COLOR && rt_tone_measures_frame(look->tonemap.kind) &&
           !(look->tonemap.fixed_log_average > 0);
}

static bool measure(struct rt_brightness *out, const struct reel_picture *picture,
                    const struct destination *destination, struct rt_error *err)
{
    char *path = destination_path(destination, picture->name);
    struct rt_buffer file = {0};
    bool ok = rt_read_file(&file, path, SIZE_MAX, err) &&
              (rt_measure_file(out, &file, picture->look, err) || rt_wrap(err, "%s", path));
    rt_buffer_release(&file);
    free(path);
    return ok;
}

bool projection_expose(struct reel *reel, const struct destination *destination, struct rt_error *err)
{
    struct rt_list pictures = {0};
    for (size_t index = 0; index < reel->count; index++) {
        if (follows_frame(reel->pictures[index].look)) {
            rt_list_append(&pictures, &reel->pictures[index]);
        }
    }
    struct rt_brightness brightest = {0}, reading;
    size_t reading_count = pictures.count > 1 ? RT_MIN(pictures.count, READINGS_MAX) : 0;
    bool ok = true;
    for (size_t step = 0; ok && step < reading_count; step++) {
        ok = measure(&reading, pictures.items[step * (pictures.count - 1) / (reading_count - 1)], destination, err);
        brightest = ok && reading.log_average > brightest.log_average ? reading : brightest;
    }
    for (size_t index = 0; index < pictures.count; index++) {
        struct rt_tonemap *tonemap = &((struct reel_picture *)pictures.items[index])->look->tonemap;
        tonemap->fixed_log_average = brightest.log_average;
        tonemap->fixed_white = brightest.white;
    }
    rt_list_release(&pictures);
    return ok;
}

bool projection_load(struct rt_picture *out, const struct reel_picture *picture, const struct destination *destination,
                     struct rt_error *err)
{
    static const struct rt_output BYTES = {.format = RT_FORMAT_PNG};
    const struct rt_output *look = picture->look ? picture->look : &BYTES;
    char *path = destination_path(destination, picture->name);
    struct rt_buffer file = {0};
    bool ok = rt_read_file(&file, path, SIZE_MAX, err) &&
              (rt_develop_file(out, &file, look, look, NULL, err) || rt_wrap(err, "%s", path));
    if (ok && (out->width != picture->width || out->height != picture->height)) {
        rt_fail(err, RT_INVALID, "%s is %ux%u, and not the %ux%u of the other frames", path, out->width, out->height,
                picture->width, picture->height);
        free(out->bytes);
        ok = false;
    }
    rt_buffer_release(&file);
    free(path);
    return ok;
}
