#include "rtctl/frames/flags/outputs.h"

#include "common/base/file.h"
#include "common/import/camera.h"
#include "common/math/elementary.h"
#include "rtctl/files/destination.h"

#include <stdarg.h>
#include <string.h>

static const struct rt_tonemap DEFAULT_TONEMAP = {
    .kind = RT_TONE_PHOTOGRAPHIC, .key = 0.18F, .burn_percent = 1, .saturation = 1, .gamma = 2.2F};

int name_stem_length(const char *name)
{
    return (int)(rt_path_extension(name) - name);
}

/* The arguments may point into the old name. */
RT_PRINTF(3, 4) static bool set_name(struct rt_output *output, struct rt_error *err, const char *format, ...)
{
    char name[RT_NAME_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    memcpy(output->name, name, sizeof name);
    return length < RT_NAME_BYTES ||
           rt_fail(err, RT_LIMIT, "the image name '%.40s...' is over the limit of %d bytes", name, RT_NAME_BYTES - 1);
}

static const struct rt_output *find_color(const struct rt_camera *camera, bool in_float)
{
    for (const struct rt_output *output = camera->outputs; output < camera->outputs + camera->output_count; output++) {
        if (output->channel == RT_CHANNEL_COLOR && rt_format_has_floats(output->format) == in_float) {
            return output;
        }
    }
    return NULL;
}

/* Does nothing if the camera writes that channel under that name already. */
static bool add_output(struct rt_camera *camera, struct rt_output output, uint32_t format, struct rt_error *err)
{
    if (output.format != format &&
        !set_name(&output, err, "%.*s.%s", name_stem_length(output.name), output.name, format_names[format])) {
        return false;
    }
    output.multilayer = output.multilayer && format == RT_FORMAT_EXR;
    output.bit_depth = output.format == format ? output.bit_depth : 0;
    output.format = format;
    for (uint32_t index = 0; index < camera->output_count; index++) {
        if (camera->outputs[index].channel == output.channel && !strcmp(camera->outputs[index].name, output.name)) {
            return true;
        }
    }
    if (camera->output_count == RT_OUTPUTS_MAX) {
        return rt_fail(err, RT_LIMIT, "%s would be over the limit of %d files a camera", output.name, RT_OUTPUTS_MAX);
    }
    camera->outputs[camera->output_count++] = output;
    return true;
}

/* An 8-bit format keeps each tone-mapped picture. A float format needs only one file. */
static bool set_format(struct rt_camera *camera, uint32_t format, struct rt_error *err)
{
    const struct rt_camera before = *camera;
    const struct rt_output *alike = find_color(&before, rt_format_has_floats(format));
    const struct rt_output *first = alike ? alike : find_color(&before, !rt_format_has_floats(format));
    camera->output_count = 0;
    bool ok = true;
    for (const struct rt_output *output = before.outputs; ok && output < before.outputs + before.output_count;
         output++) {
        if (output->channel != RT_CHANNEL_COLOR) {
            ok = add_output(camera, *output, output->format, err);
        } else if (output == first || (!rt_format_has_floats(format) && !rt_format_has_floats(output->format))) {
            ok = add_output(camera, *output, format, err);
        }
    }
    return ok;
}

static void set_tone(struct rt_tonemap *tonemap, const struct output_options *options)
{
    if (options->tone_operator != FROM_SCENE && rt_tone_measures_frame(options->tone_operator) &&
        !rt_tone_measures_frame(tonemap->kind)) {
        struct rt_tonemap before = *tonemap;
        *tonemap = DEFAULT_TONEMAP;
        tonemap->exposure = before.exposure;
        tonemap->look_lut = before.look_lut;
        tonemap->gamma = before.kind == RT_TONE_LINEAR ? before.gamma : tonemap->gamma;
    }
    bool needs_light = options->srgb || options->tone_operator >= RT_TONE_AGX || options->lut_takes_light;
    if (needs_light && tonemap->kind == RT_TONE_BYTES) {
        tonemap->kind = RT_TONE_LINEAR;
        tonemap->exposure -= (float)(rt_ln(255) / rt_ln(2));
    }
    if (options->tone_operator != FROM_SCENE && tonemap->kind != RT_TONE_BYTES) {
        tonemap->gamma = tonemap->kind >= RT_TONE_AGX ? 0 : tonemap->gamma;
        tonemap->kind = (uint32_t)options->tone_operator;
        tonemap->view_lut = 0;
    }
    if (options->lut_takes_light) {
        tonemap->kind = RT_TONE_LUT;
        tonemap->view_lut = tonemap->look_lut;
        tonemap->look_lut = 0;
    }
    tonemap->gamma = options->srgb ? 0 : tonemap->gamma;
}

static bool override_colors(struct rt_camera *camera, const struct output_options *options, struct rt_error *err)
{
    bool holds_alpha = false;
    for (struct rt_output *output = camera->outputs; output < camera->outputs + camera->output_count; output++) {
        if (output->channel != RT_CHANNEL_COLOR) {
            continue;
        }
        if (!rt_format_has_floats(output->format)) {
            set_tone(&output->tonemap, options);
        }
        output->denoised = output->denoised || options->denoise;
        output->tonemap.exposure += (float)options->exposure;
        if (options->transparent && (output->format == RT_FORMAT_PNG || output->format == RT_FORMAT_EXR)) {
            output->transparent = holds_alpha = true;
        }
    }
    return !options->transparent || holds_alpha ||
           rt_fail(err, RT_INVALID,
                   "%s cannot hold alpha for --transparent or --shadow-catcher; add --format png or "
                   "--format exr",
                   camera->outputs[0].name);
}

static bool add_pass(struct rt_camera *camera, uint32_t channel, uint32_t format, struct rt_error *err)
{
    const char *main_name = camera->outputs[0].name;
    struct rt_output pass = {.format = format, .channel = channel, .tonemap = DEFAULT_TONEMAP};
    pass.tonemap.kind = RT_TONE_LINEAR;
    return set_name(&pass, err, "%.*s_%s.%s", name_stem_length(main_name), main_name, channel_names[channel],
                    format_names[format]) &&
           add_output(camera, pass, format, err);
}

/* Passes are float, for programs. Beside an 8-bit image depth is a picture, and float too only if other files are. */
static bool add_passes(struct rt_camera *camera, uint32_t passes, struct rt_error *err)
{
    const uint32_t depth = 1U << RT_CHANNEL_DEPTH;
    const struct rt_output *picture = find_color(camera, false), *linear = find_color(camera, true);
    uint32_t format = linear && linear->format == RT_FORMAT_PFM ? RT_FORMAT_PFM : RT_FORMAT_EXR;
    if (picture && passes & depth) {
        if (!add_pass(camera, RT_CHANNEL_DEPTH, picture->format, err)) {
            return false;
        }
        passes = passes == depth && !linear ? 0 : passes;
    }
    for (uint32_t channel = 0; channel < RT_CHANNEL_COUNT; channel++) {
        if (passes >> channel & 1 && !add_pass(camera, channel, format, err)) {
            return false;
        }
    }
    return true;
}

/* Of the formats that have that depth. It is a mistake only if no file has. */
static bool set_bit_depth(struct rt_camera *camera, uint32_t bits, struct rt_error *err)
{
    bool suits_some = false;
    for (uint32_t index = camera->output_count; index-- > 0;) {
        struct rt_output changed = camera->outputs[index];
        if (changed.channel == RT_CHANNEL_COLOR && rt_output_set_bit_depth(&changed, bits, err)) {
            camera->outputs[index] = changed;
            suits_some = true;
        }
    }
    return suits_some ||
           rt_fail(err, RT_INVALID, "--bit-depth %u does not suit %s: a PNG has 8 or 16 bits, and an EXR 16 or 32",
                   bits, camera->outputs[0].name);
}

static bool make_multilayer(struct rt_camera *camera, int format, struct rt_error *err)
{
    if (format != FROM_SCENE && format != RT_FORMAT_EXR) {
        return rt_fail(err, RT_INVALID, "--multilayer writes an EXR, not a %s; add --tonemap for a PNG beside it",
                       format_names[format]);
    }
    bool ok = set_format(camera, RT_FORMAT_EXR, err);
    for (uint32_t index = 0; index < camera->output_count; index++) {
        camera->outputs[index].multilayer = camera->outputs[index].channel == RT_CHANNEL_COLOR;
    }
    return ok;
}

/* Videos and previews show a float file as the picture that it has replaced would have looked. */
static void inherit_tone(struct rt_camera *camera, const struct rt_tonemap *tonemap)
{
    for (struct rt_output *output = camera->outputs; output < camera->outputs + camera->output_count; output++) {
        if (output->channel == RT_CHANNEL_COLOR) {
            float exposure = output->tonemap.exposure;
            output->tonemap = *tonemap;
            output->tonemap.exposure = exposure;
            output->tonemap.shown_exposure += tonemap->exposure - exposure;
        }
    }
}

bool outputs_override(struct rt_camera *camera, const struct output_options *options, struct rt_error *err)
{
    const struct rt_output *picture = find_color(camera, false);
    const struct rt_tonemap tonemap = picture ? picture->tonemap : DEFAULT_TONEMAP;
    if (options->multilayer ? !make_multilayer(camera, options->format, err)
                            : options->format != FROM_SCENE && !set_format(camera, (uint32_t)options->format, err)) {
        return false;
    }
    bool wants_picture = options->srgb || options->tone_operator != FROM_SCENE || options->lut;
    const struct rt_output *linear = find_color(camera, true);
    if (wants_picture && linear && !find_color(camera, false) && !add_output(camera, *linear, RT_FORMAT_PNG, err)) {
        return false;
    }
    if (picture && !find_color(camera, false)) {
        inherit_tone(camera, &tonemap);
    }
    return override_colors(camera, options, err) &&
           (!options->bit_depth || set_bit_depth(camera, options->bit_depth, err)) &&
           add_passes(camera, options->passes, err);
}

bool outputs_rename(struct rt_camera *camera, const char *stem, struct rt_error *err)
{
    const struct rt_output first = camera->outputs[0];
    size_t shared_length = (size_t)name_stem_length(first.name);
    for (struct rt_output *output = camera->outputs; output < camera->outputs + camera->output_count; output++) {
        bool shares = !strncmp(output->name, first.name, shared_length);
        if (!set_name(output, err, "%s%s%s", stem, shares ? "" : "_", output->name + (shares ? shared_length : 0))) {
            return false;
        }
    }
    return true;
}

bool outputs_add_suffix(struct rt_camera *camera, const char *suffix, struct rt_error *err)
{
    for (struct rt_output *output = camera->outputs; output < camera->outputs + camera->output_count; output++) {
        const char *name = output->name;
        if (!set_name(output, err, "%.*s_%s%s", name_stem_length(name), name, suffix, rt_path_extension(name))) {
            return false;
        }
    }
    return true;
}
