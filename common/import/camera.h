/* common/import/camera.h: the parts of a camera that every format describes alike. */
#pragma once

#include "common/base/error.h"
#include "common/scene/camera.h"

/* Sets the view's axes and the up hint. Neither vector needs to be of unit length. */
bool rt_camera_aim(struct rt_camera *camera, struct rt_vec3 gaze, struct rt_vec3 up, bool is_left_handed,
                   struct rt_error *err);
/* Sets the size and the region. Takes the numbers as they were written, and checks them. */
bool rt_camera_set_size(struct rt_camera *camera, double width, double height, struct rt_error *err);
/* An image that is symmetric about the gaze, and reaches half_height up at distance 1. Needs the size. */
void rt_camera_set_window(struct rt_camera *camera, double half_height);

/* Colour, untouched: 255 is white. */
#define RT_OUTPUT_DEFAULT                                                                                              \
    ((struct rt_output){                                                                                               \
        .tonemap = {.kind = RT_TONE_BYTES, .key = 0.18F, .burn_percent = 1, .saturation = 1, .gamma = 2.2F}})

/* Sets the name, without any folder, and the format that goes with it. An extension that we cannot write gives way to
 * .png, and then *is_renamed is set. */
bool rt_output_set_name(struct rt_output *output, const char *name, bool *is_renamed, struct rt_error *err);
/* Fails unless the output's format has that depth. */
bool rt_output_set_bit_depth(struct rt_output *output, uint32_t bits, struct rt_error *err);
