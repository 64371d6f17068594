#include "rtctl/video/reel.h"

#include "common/base/map.h"
#include "common/base/memory.h"
#include "rtctl/files/destination.h"

#include <stdlib.h>

void reel_add_image(struct reel *reel, struct reel_picture image, bool is_color)
{
    image.merit = 2 * is_color + !rt_format_has_floats((enum rt_file_format)format_of_name(image.name));
    if (!reel->count || reel->pictures[reel->count - 1].frame_index != image.frame_index) {
        reel->pictures = rt_grow(reel->pictures, &reel->capacity, reel->count + 1, sizeof *reel->pictures);
        reel->pictures[reel->count++] = (struct reel_picture){.merit = -1};
    }
    struct reel_picture *best = &reel->pictures[reel->count - 1];
    if (image.merit > best->merit) {
        free(best->name);
        *best = image;
        best->name = rt_strdup(image.name);
    }
}

void reel_add_frame(struct reel *reel, const struct rt_camera *frame)
{
    struct reel_picture image = {NULL, reel->count, frame->number, frame->region.width, frame->region.height, 0};
    for (const struct rt_output *output = frame->outputs; output < frame->outputs + frame->output_count; output++) {
        image.name = (char *)output->name;
        reel_add_image(reel, image, output->channel == RT_CHANNEL_COLOR);
    }
    reel->fps = reel->fps > 0 ? reel->fps : frame->frame_rate;
}

static int by_number(const void *a_item, const void *b_item)
{
    const struct reel_picture *a = a_item, *b = b_item;
    return (a->number > b->number) - (a->number < b->number);
}

bool reel_arrange(struct reel *reel, struct rt_error *err)
{
    struct rt_map numbers = {0};
    for (size_t index = 0; index < reel->count; index++) {
        rt_map_entry(&numbers, &reel->pictures[index].number, sizeof(uint32_t));
    }
    if (reel->count && numbers.count == reel->count) {
        qsort(reel->pictures, reel->count, sizeof *reel->pictures, by_number);
    }
    rt_map_release(&numbers);
    for (size_t index = 1; index < reel->count; index++) {
        const struct reel_picture *first = reel->pictures, *other = first + index;
        if (other->width != first->width || other->height != first->height) {
            return rt_fail(err, RT_INVALID,
                           "a video's frames have one size, but %s is %ux%u and %s is %ux%u; see --camera and "
                           "--resolution",
                           first->name, first->width, first->height, other->name, other->width, other->height);
        }
    }
    return true;
}

void reel_release(struct reel *reel)
{
    for (size_t index = 0; index < reel->count; index++) {
        free(reel->pictures[index].name);
    }
    free(reel->pictures);
    *reel = (struct reel){0};
}
