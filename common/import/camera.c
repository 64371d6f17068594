#include "common/import/camera.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/mesh/mesh.h"

#include <stdio.h>
#include <string.h>

bool rt_camera_aim(struct rt_camera *camera, struct rt_vec3 gaze, struct rt_vec3 up, bool is_left_handed,
                   struct rt_error *err)
{
    if (rt_is_zero(gaze) || !rt_is_finite(gaze)) {
        return rt_fail(err, RT_INVALID, "the view direction is %g %g %g, which points nowhere", gaze.x, gaze.y, gaze.z);
    }
    camera->view.forward = rt_keep_unit(gaze);
    camera->up_hint = rt_keep_unit(up);
    return rt_view_set_upright(&camera->view, camera->up_hint, is_left_handed) ||
           rt_fail(err, RT_INVALID, "the up vector %g %g %g is zero or parallel to the view direction %g %g %g", up.x,
                   up.y, up.z, gaze.x, gaze.y, gaze.z);
}

bool rt_camera_set_size(struct rt_camera *camera, double width, double height, struct rt_error *err)
{
    if (width < 1 || height < 1 || width != floor(width) || height != floor(height)) {
        return rt_fail(err, RT_INVALID, "the size %.15g x %.15g is not two whole numbers of 1 or more", width, height);
    }
    if (RT_MAX(width, height) > RT_IMAGE_SIDE_MAX || width * height > RT_IMAGE_PIXELS_MAX) {
        return rt_fail(err, RT_LIMIT, "the size %.15g x %.15g is over the limit of %d pixels a side and %d in all",
                       width, height, RT_IMAGE_SIDE_MAX, RT_IMAGE_PIXELS_MAX);
    }
    camera->width = (uint32_t)width;
    camera->height = (uint32_t)height;
    camera->region = (struct rt_rect){0, 0, camera->width, camera->height};
    return true;
}

void rt_camera_set_window(struct rt_camera *camera, double half_height)
{
    struct rt_view *view = &camera->view;
    view->y_top = (float)half_height;
    view->y_bottom = -view->y_top;
    view->x_right = (float)(half_height * camera->width / camera->height);
    view->x_left = -view->x_right;
}

bool rt_output_set_name(struct rt_output *output, const char *name, bool *is_renamed, struct rt_error *err)
{
    static const char *const EXTENSIONS[] = {
        [RT_FORMAT_PNG] = ".png", [RT_FORMAT_BMP] = ".bmp", [RT_FORMAT_PPM] = ".ppm",
        [RT_FORMAT_EXR] = ".exr", [RT_FORMAT_HDR] = ".hdr", [RT_FORMAT_PFM] = ".pfm"};
    const char *part = rt_path_last_part(name), *extension = rt_path_extension(part);
    if (part[strspn(part, ".")] == 0) {
        return rt_fail(err, RT_INVALID, "\"%.100s\" names a folder, not an image file", name);
    }
    for (const char *at = part; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\x7f') {
            return rt_fail(err, RT_INVALID, "the image name \"%.100s\" holds a control character", name);
        }
    }
    uint32_t format = 0;
    while (format < RT_COUNT_OF(EXTENSIONS) && strcasecmp(extension, EXTENSIONS[format]) != 0) {
        format++;
    }
    *is_renamed = format == RT_COUNT_OF(EXTENSIONS);
    output->format = *is_renamed ? RT_FORMAT_PNG : format;
    /* What follows the dot of "frame.0012" is part of the name. */
    bool is_numbered = *is_renamed && *extension && strchr("0123456789", extension[1]);
    int stem_length = (int)(is_numbered ? strlen(part) : (size_t)(extension - part));
    memset(output->name, 0, sizeof output->name);
    int length =
        snprintf(output->name, sizeof output->name, "%.*s%s", stem_length, part, *is_renamed ? ".png" : extension);
    return length < RT_NAME_BYTES ||
           rt_fail(err, RT_LIMIT, "the image name \"%.40s...\" is over the limit of %d bytes", part, RT_NAME_BYTES - 1);
}

bool rt_output_set_bit_depth(struct rt_output *output, uint32_t bits, struct rt_error *err)
{
    bool has_16 = output->format == RT_FORMAT_PNG || output->format == RT_FORMAT_EXR;
    output->bit_depth = has_16 && bits == 16 ? 16 : 0;
    return output->bit_depth || bits == (rt_format_has_floats(output->format) ? 32 : 8) ||
           rt_fail(err, RT_INVALID, "%s cannot have %u bits: a PNG has 8 or 16, and an EXR 16 or 32", output->name,
                   bits);
}
