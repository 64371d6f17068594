/* Radiance pictures, as in "The RADIANCE File Formats" by Greg Ward. */
#include "common/base/memory.h"
#include "common/codecs/decoding.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A run of 127 pixels takes two bytes in each of four planes. */
enum { PIXELS_PER_BYTE_MAX = 16, LINE_BYTES = 128, RUN_FLAG = 128 };

struct reader {
    struct rt_decoding *decoding;
    const uint8_t *at, *end;
    double divisors[3]; /* what the header says that the stored values have been multiplied by */
    size_t line_count, line_length;
    ptrdiff_t first, line_step, pixel_step; /* in texels */
};

static bool fail_cut_off(const struct reader *reader)
{
    return rt_fail(reader->decoding->err, RT_INVALID, RT_IMAGE_CUT_OFF);
}

static bool fail_run(const struct reader *reader)
{
    return rt_fail(reader->decoding->err, RT_INVALID, "the image is damaged: a run of pixels does not fit its row");
}

static bool read_text_line(struct reader *reader, char line[LINE_BYTES])
{
    const uint8_t *stop = memchr(reader->at, '\n', (size_t)(reader->end - reader->at));
    if (!stop) {
        return fail_cut_off(reader);
    }
    snprintf(line, LINE_BYTES, "%.*s", (int)RT_MIN(stop - reader->at, LINE_BYTES), (const char *)reader->at);
    line[strcspn(line, "\r")] = 0;
    reader->at = stop + 1;
    return true;
}

static const char *value_of(const char *line, const char *key)
{
    return strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
}

static void read_variable(struct reader *reader, const char *line)
{
    static const double SRGB_FROM_XYZ[3][3] = {
        {3.2404542, -1.5371385, -0.4985314}, {-0.9692660, 1.8760108, 0.0415560}, {0.0556434, -0.2040259, 1.0572252}};
    const char *exposure = value_of(line, "EXPOSURE="), *correction = value_of(line, "COLORCORR=");
    for (int part = 0; (exposure || correction) && part < 3; part++) {
        char *end;
        double factor = strtod(exposure ? exposure : correction, &end);
        correction = end;
        /* Some programs write 0 for none. */
        reader->divisors[part] *= factor > 0 ? factor : 1;
    }
    if (value_of(line, "FORMAT=") && strstr(line, "xyze")) {
        reader->decoding->has_primaries = true;
        memcpy(reader->decoding->srgb_from_stored, SRGB_FROM_XYZ, sizeof SRGB_FROM_XYZ);
    }
}

struct axis {
    char sign, name;
    uint64_t count;
};

static struct axis read_axis(const char **at)
{
    const char *word = *at + strspn(*at, " \t");
    if ((word[0] != '-' && word[0] != '+') || !word[1]) {
        return (struct axis){0};
    }
    char *end;
    struct axis axis = {word[0], word[1], strtoull(word + 2, &end, 10)};
    *at = end;
    return axis;
}

/* Such as "-Y 512 +X 1024": the first axis counts the lines, and y points up. */
static bool read_resolution(struct reader *reader, const char *line)
{
    struct rt_decoding *decoding = reader->decoding;
    struct axis outer = read_axis(&line), inner = read_axis(&line);
    bool is_upright = outer.name == 'Y';
    struct axis x = is_upright ? inner : outer, y = is_upright ? outer : inner;
    if (x.name != 'X' || y.name != 'Y') {
        return rt_fail(decoding->err, RT_INVALID, "the image is damaged: no size such as -Y 2 +X 4 follows its header");
    }
    if (!decoding->allocate(decoding, x.count, y.count, RT_RGB_FLOATS, PIXELS_PER_BYTE_MAX)) {
        return false;
    }
    ptrdiff_t width = decoding->width, height = decoding->height;
    ptrdiff_t x_step = x.sign == '+' ? 1 : -1, y_step = y.sign == '-' ? width : -width;
    reader->first = (x_step < 0 ? width - 1 : 0) + (y_step < 0 ? (height - 1) * width : 0);
    reader->line_step = is_upright ? y_step : x_step;
    reader->pixel_step = is_upright ? x_step : y_step;
    reader->line_count = outer.count;
    reader->line_length = inner.count;
    return true;
}

static bool read_header(struct reader *reader)
{
    char line[LINE_BYTES] = "";
    do {
        if (!read_text_line(reader, line)) {
            return false;
        }
        read_variable(reader, line);
    } while (line[0]);
    return read_text_line(reader, line) && read_resolution(reader, line);
}

static bool read_plane(struct reader *reader, uint8_t (*pixels)[4], int part)
{
    for (size_t x = 0; x < reader->line_length;) {
        if (reader->end - reader->at < 2) {
            return fail_cut_off(reader);
        }
        bool is_run = *reader->at > RUN_FLAG;
        size_t count = *reader->at++ - (is_run ? RUN_FLAG : 0), size = is_run ? 1 : count;
        if (!count || count > reader->line_length - x) {
            return fail_run(reader);
        }
        if (size > (size_t)(reader->end - reader->at)) {
            return fail_cut_off(reader);
        }
        for (size_t index = 0; index < count; index++) {
            pixels[x++][part] = reader->at[is_run ? 0 : index];
        }
        reader->at += size;
    }
    return true;
}

/* Whole pixels, where 1 1 1 n repeats the one before. Each such mark in a row is a higher digit of the count. */
static bool read_plain_line(struct reader *reader, uint8_t (*pixels)[4])
{
    unsigned shift = 0;
    for (size_t x = 0; x < reader->line_length; reader->at += 4) {
        if (reader->end - reader->at < 4) {
            return fail_cut_off(reader);
        }
        if (!x || memcmp(reader->at, "\1\1\1", 3) != 0) {
            memcpy(pixels[x++], reader->at, 4);
            shift = 0;
            continue;
        }
        size_t count = (size_t)reader->at[3] << shift;
        if (shift > 24 || count > reader->line_length - x) {
            return fail_run(reader);
        }
        for (shift += 8; count; count--, x++) {
            memcpy(pixels[x], pixels[x - 1], 4);
        }
    }
    return true;
}

static bool read_line(struct reader *reader, uint8_t (*pixels)[4])
{
    const uint8_t *mark = reader->at;
    if (reader->line_length < 8 || reader->line_length > INT16_MAX || reader->end - mark < 4 || mark[0] != 2 ||
        mark[1] != 2 || mark[2] >= RUN_FLAG) {
        return read_plain_line(reader, pixels);
    }
    reader->at += 4;
    bool ok = (size_t)(mark[2] << 8 | mark[3]) == reader->line_length || fail_run(reader);
    for (int part = 0; ok && part < 4; part++) {
        ok = read_plane(reader, pixels, part);
    }
    return ok;
}

bool rt_decode_radiance(struct rt_decoding *decoding)
{
    struct reader reader = {
        .decoding = decoding, .at = decoding->data, .end = decoding->data + decoding->size, .divisors = {1, 1, 1}};
    if (!read_header(&reader)) {
        return false;
    }
    double scales[256][3] = {{0}};
    for (int exponent = 1; exponent < 256; exponent++) {
        for (int part = 0; part < 3; part++) {
            scales[exponent][part] = ldexp(1, exponent - 136) / reader.divisors[part];
        }
    }
    uint8_t(*pixels)[4] = rt_alloc(reader.line_length, sizeof *pixels);
    float(*texels)[3] = decoding->texels;
    size_t line = 0;
    for (; line < reader.line_count && read_line(&reader, pixels); line++) {
        ptrdiff_t place = reader.first + (ptrdiff_t)line * reader.line_step;
        for (size_t x = 0; x < reader.line_length; x++, place += reader.pixel_step) {
            for (int part = 0; part < 3; part++) {
                texels[place][part] = (float)(pixels[x][part] * scales[pixels[x][3]][part]);
            }
        }
    }
    free(pixels);
    return line == reader.line_count;
}
