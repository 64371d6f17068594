/* common/codecs/exr_source.h: an EXR file to be written, as the program and the exr module both see it. */
#pragma once

#include "common/base/sink.h"
#include "common/codecs/decoder.h"

struct rt_exr_channel {
    const char *name; /* such as "R" or "diffuse.R" */
    bool is_half;     /* then a value too large for it becomes the largest */
};

struct rt_exr_attribute {
    const char *name, *text;
};

struct rt_exr_source {
    uint32_t width, height; /* of the pixels that are stored: the data window */
    /* Where those lie in a larger picture, the display window. All 0 if they are the whole of it. */
    uint32_t left, top, full_width, full_height;
    const struct rt_exr_channel *channels; /* in any order */
    uint32_t channel_count;
    const struct rt_exr_attribute *attributes;
    uint32_t attribute_count;
    /* Gives width values of one channel. y counts from the top of the data window, and never goes back. */
    void (*fill_row)(void *context, uint32_t channel_index, uint32_t y, float *out);
    void *context;
};

struct rt_exr_module {
    struct rt_decoder_module decoder;
    bool (*write)(const struct rt_exr_source *source, struct rt_sink *sink, struct rt_error *err);
};
