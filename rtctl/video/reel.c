#include "rtctl/video/reel.h"

#include "common/base/map.h"
#include "common/base/memory.h"
#include "common/film/developing.h"
#include "rtctl/files/destination.h"

#include <stdlib.h>
#include <string.h>

bool reel_picture_has_floats(const struct reel_picture *picture)
{
    return rt_format_has_floats((enum rt_file_format)format_of_name(picture->name));
}

/* Frame after frame has the same LUTs, so they share a copy. */
void reel_set_look(struct reel *reel, struct reel_picture *picture, const struct rt_output *output)
{
    size_t count = rt_output_lut_number_count(output);
    if (count && (count != reel->last_lut_count ||
                  memcmp(reel->luts.items[reel->luts.count - 1], output->lut_numbers, count * sizeof(float)) != 0)) {
        rt_list_append(&reel->luts, rt_copy(output->lut_numbers, count, sizeof(float)));
        reel->last_lut_count = count;
    }
    picture->look = rt_copy(output, 1, sizeof *output);
    picture->look->lut_numbers = count ? reel->luts.items[reel->luts.count - 1] : NULL;
}

void reel_add_image(struct reel *reel, struct reel_picture image, bool is_color)
{
    image.merit = 2 * is_color + !reel_picture_has_floats(&image);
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
    struct reel_picture image = {.frame_index = reel->count,
                                 .number = frame->number,
                                 .width = frame->region.width,
                                 .height = frame->region.height};
    for (const struct rt_output *output = frame->outputs; output < frame->outputs + frame->output_count; output++) {
        image.name = (char *)output->name;
        reel_add_image(reel, image, output->channel == RT_CHANNEL_COLOR);
    }
    struct reel_picture *best = &reel->pictures[reel->count - 1];
    for (const struct rt_output *output = frame->outputs; output < frame->outputs + frame->output_count; output++) {
        if (rt_format_has_floats(output->format) && !best->look && strcmp(output->name, best->name) == 0) {
            reel_set_look(reel, best, output);
        }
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
        free(reel->pictures[index].look);
    }
    free(reel->pictures);
    rt_list_free_items(&reel->luts);
    *reel = (struct reel){0};
}
