/* The files that a camera writes: its ImageName, one for each Tonemap, and the same again for each Output. */
#include "common/import/course/course.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/film/tone.h"
#include "common/import/assets/cube.h"
#include "common/import/camera.h"

#include <stdlib.h>
#include <string.h>

static const float STOPS_MAX = 64;

static void set_name(struct reading *reading, const struct element *at, const char *name, struct rt_output *output)
{
    struct rt_error cause;
    bool is_renamed;
    if (!rt_output_set_name(output, name, &is_renamed, &cause)) {
        reading_fail_with(reading, at, &cause);
    } else if (is_renamed) {
        reading_warn(reading, at, "\"%.80s\" does not end in .png, .bmp, .ppm, .exr, .hdr or .pfm, so %.80s is written",
                     name, output->name);
    }
}

static void add_output(struct reading *reading, const struct element *at, const struct rt_output *output,
                       struct rt_camera *camera)
{
    if (reading_within_limit(reading, at, camera->output_count + 1, RT_OUTPUTS_MAX, "images of one camera")) {
        camera->outputs[camera->output_count++] = *output;
    }
}

static void read_tonemap(struct reading *reading, const struct element *element, struct rt_tonemap *tonemap)
{
    static const char *const OPERATORS[] = {"Photographic", "Filmic", "ACES", "Linear", "AgX", "Neutral", "LUT", NULL};
    static const enum rt_tone_operator KINDS[] = {RT_TONE_PHOTOGRAPHIC, RT_TONE_FILMIC,  RT_TONE_ACES, RT_TONE_LINEAR,
                                                  RT_TONE_AGX,          RT_TONE_NEUTRAL, RT_TONE_LUT};
    if (!element->child) {
        reading_fail(reading, element, "is \"%.40s\", but needs keys such as TMO", element->text);
    }
    tonemap->kind = KINDS[read_choice(reading, element_find(element, "TMO"), OPERATORS)];
    const struct element *options = element_find(element, "TMOOptions"), *gamma = element_find(element, "Gamma");
    double values[2];
    if (read_numbers(reading, options, values, 2)) {
        tonemap->key = (float)values[0];
        tonemap->burn_percent = (float)values[1];
        if (values[0] < 0 || values[1] < 0 || values[1] > 100) {
            reading_fail(reading, options, "\"%.80s\" is not a key of 0 or more and a percentage", options->text);
        }
    }
    bool is_srgb = gamma && strcasecmp(gamma->text, "sRGB") == 0;
    tonemap->gamma = is_srgb ? 0 : read_within(reading, gamma, tonemap->gamma, 0.01F, 100);
    tonemap->saturation = read_amount(reading, element_find(element, "Saturation"), 1);
    tonemap->exposure =
        read_within(reading, element_find(element, "Exposure"), tonemap->exposure, -STOPS_MAX, STOPS_MAX);
    tonemap->fixed_log_average = read_amount(reading, element_find(element, "LogAverage"), 0);
    tonemap->fixed_white = read_amount(
        reading, tonemap->fixed_log_average > 0 ? need(reading, element, "White") : element_find(element, "White"), 0);
}

static uint32_t read_lut(struct course *course, const struct element *file)
{
    uint32_t lut = 0;
    struct rt_error cause;
    if (file && !course->reading.has_failed &&
        !rt_cube_load(course->scene, course->reading.source, file->text, &lut, &cause)) {
        reading_fail_with(&course->reading, file, &cause);
    }
    return lut;
}

static void read_bit_depth(struct reading *reading, const struct element *element, struct rt_output *output)
{
    struct rt_error cause;
    if (element && !rt_output_set_bit_depth(output, (uint32_t)read_whole(reading, element, 8, 8, 32), &cause)) {
        reading_fail_with(reading, element, &cause);
    }
}

static void add_tone_mapped(struct course *course, const struct element *element, struct rt_output output,
                            struct rt_camera *camera)
{
    struct reading *reading = &course->reading;
    read_tonemap(reading, element, &output.tonemap);
    output.tonemap.view_lut = output.tonemap.kind == RT_TONE_LUT ? read_lut(course, need(reading, element, "File")) : 0;
    output.tonemap.look_lut = read_lut(course, element_find(element, "Look"));
    output.multilayer = false;
    const struct element *ending = element_find(element, "Extension");
    if (ending || rt_format_has_floats(output.format)) {
        int stem_length = (int)(rt_path_extension(output.name) - output.name);
        char *name = rt_format("%.*s%s", stem_length, output.name, ending ? ending->text : ".png");
        uint32_t format = output.format;
        set_name(reading, element, name, &output);
        output.bit_depth = output.format == format ? output.bit_depth : 0;
        free(name);
    }
    add_output(reading, element, &output, camera);
}

static void read_files(struct course *course, const struct element *element, struct rt_camera *camera)
{
    static const char *const CHANNELS[] = {"color", "depth", "normal", "albedo", "id", NULL};
    static const enum rt_channel KINDS[] = {RT_CHANNEL_COLOR, RT_CHANNEL_DEPTH, RT_CHANNEL_NORMAL, RT_CHANNEL_ALBEDO,
                                            RT_CHANNEL_ID};
    struct reading *reading = &course->reading;
    struct rt_output output = RT_OUTPUT_DEFAULT;
    const struct element *name = need(reading, element, "ImageName");
    if (name) {
        set_name(reading, name, name->text, &output);
    }
    output.channel = KINDS[read_choice(reading, element_find(element, "Channel"), CHANNELS)];
    const struct element *layers = element_find(element, "Multilayer");
    output.multilayer = read_flag(reading, layers, false);
    if (output.multilayer && (output.format != RT_FORMAT_EXR || output.channel != RT_CHANNEL_COLOR)) {
        reading_fail(reading, layers, "needs an ImageName that ends in .exr, and no Channel but color");
    }
    read_bit_depth(reading, element_find(element, "BitDepth"), &output);
    output.transparent = read_flag(reading, element_find(element, "Transparent"), false);
    output.denoised = read_flag(reading, element_find(element, "Denoise"), false);
    output.tonemap.exposure = read_within(reading, element_find(element, "Exposure"), 0, -STOPS_MAX, STOPS_MAX);
    if (rt_format_has_floats(output.format) || !element_find(element, "Tonemap")) {
        add_output(reading, element, &output, camera);
    }
    FOR_EACH_CHILD(tonemap, element, "Tonemap") {
        add_tone_mapped(course, tonemap, output, camera);
    }
}

void outputs_read(struct course *course, const struct element *element, struct rt_camera *camera)
{
    struct reading *reading = &course->reading;
    if (element_find(element, "ImageName") || !element_find(element, "Output")) {
        read_files(course, element, camera);
    }
    FOR_EACH_CHILD(output, element, "Output") {
        read_files(course, output, camera);
    }
}
