#include "common/scene/lut.h"

#include <string.h>

size_t rt_lut_number_count(const struct rt_lut_header *header)
{
    size_t side = (size_t)header->cube_side;
    return RT_LUT_HEADER_NUMBERS + 3 * ((size_t)header->curve_size + side * side * side);
}

static bool part_is_valid(float size, float size_max, const struct rt_lut_domain *domain)
{
    bool rises =
        domain->low[0] < domain->high[0] && domain->low[1] < domain->high[1] && domain->low[2] < domain->high[2];
    return size == 0 || (size >= 2 && size <= size_max && size == floorf(size) && rises);
}

static bool run_is_valid(uint32_t lut, const float *numbers, size_t count)
{
    struct rt_lut_header header;
    if (!lut || (size_t)lut - 1 + RT_LUT_HEADER_NUMBERS > count) {
        return !lut;
    }
    memcpy(&header, numbers + lut - 1, sizeof header);
    return part_is_valid(header.curve_size, RT_LUT_CURVE_SIZE_MAX, &header.curve) &&
           part_is_valid(header.cube_side, RT_LUT_CUBE_SIDE_MAX, &header.cube) &&
           lut - 1 + rt_lut_number_count(&header) <= count;
}

bool rt_camera_uses_luts(const struct rt_camera *camera)
{
    for (uint32_t index = 0; index < camera->output_count; index++) {
        if (camera->outputs[index].tonemap.view_lut || camera->outputs[index].tonemap.look_lut) {
            return true;
        }
    }
    return false;
}

bool rt_camera_attach_luts(struct rt_camera *camera, const float *numbers, size_t count, struct rt_error *err)
{
    for (struct rt_output *output = camera->outputs; output < camera->outputs + camera->output_count; output++) {
        if (!run_is_valid(output->tonemap.view_lut, numbers, count) ||
            !run_is_valid(output->tonemap.look_lut, numbers, count)) {
            return rt_fail(err, RT_INVALID, "%s names a LUT that its scene does not hold", output->name);
        }
        output->lut_numbers = numbers;
    }
    return true;
}
