#include "common/codecs/encode.h"

#include "common/base/memory.h"
#include "common/codecs/bands.h"

#include <endian.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb/stb_image_write.h>

enum { PNG_FILTER_SUB = 1 }; /* packs rendered pictures best, and trying all five on each row is far slower */
enum { PNG_RGB = 2, PNG_RGBA = 6, PNG_PERCEPTUAL = 0, PNG_SRGB_GAMMA = 45455, PNG_STRIP_BYTES = 2 << 20 };
enum {
    BMP_SIZE_OFFSET = 2,
    BMP_FILE_HEADER_BYTES = 14,
    BMP_INFO_BYTES = 40,
    BMP_V4_INFO_BYTES = 108,
    BMP_BITFIELDS = 3,
    HDR_SIZE_DIGITS = 12
};

void *rt_alloc_picture(size_t bytes)
{
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    if (bytes < HUGE_PAGE_BYTES / 4) {
        return rt_alloc_bulk(bytes, 1);
    }
    return rt_alloc_bulk((bytes + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES, HUGE_PAGE_BYTES);
}

/* Takes the text. */
static void append_text(struct rt_sink *sink, char *text)
{
    rt_sink_append(sink, text, strlen(text));
    free(text);
}

static void append_from_stb(void *sink, void *data, int size)
{
    rt_sink_append(sink, data, size);
}

static void append_comment(struct rt_sink *sink, const struct rt_stamp *stamp)
{
    if (stamp) {
        append_text(sink, rt_format(RT_STAMP_COMMENT "%s\n", rt_stamp_hex(stamp).text));
    }
}

static void append_chunk(struct rt_sink *sink, const char type[4], const void *data, size_t size)
{
    uint32_t length = htobe32(size), sum = htobe32(libdeflate_crc32(libdeflate_crc32(0, type, 4), data, size));
    rt_sink_append(sink, &length, sizeof length);
    rt_sink_append(sink, type, 4);
    rt_sink_append(sink, data, size);
    rt_sink_append(sink, &sum, sizeof sum);
}

struct filtering {
    size_t sample_bytes, pixel_bytes;
    size_t row_size; /* a row starts with its filter */
    const uint8_t *from;
    uint8_t *to;
};

static void filter_row(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    const struct filtering *run = context;
    size_t size = run->row_size - 1, step = run->pixel_bytes;
    const uint8_t *restrict from = run->from + index * size;
    uint8_t *restrict to = run->to + index * run->row_size;
    *to++ = PNG_FILTER_SUB;
    memcpy(to, from, step);
    for (size_t at = step; at < size; at++) {
        to[at] = from[at] - from[at - step];
    }
    for (size_t at = 0; run->sample_bytes == 2 && at < size; at += 2) {
        uint16_t sample;
        memcpy(&sample, to + at, sizeof sample);
        sample = htobe16(sample);
        memcpy(to + at, &sample, sizeof sample);
    }
}

static void append_png_pixels(const struct rt_picture_rows *picture, size_t sample_bytes, struct rt_pool *pool,
                              struct rt_sink *sink)
{
    size_t pixel_bytes = picture->component_count * sample_bytes, row_size = 1 + picture->width * pixel_bytes;
    uint32_t row_count = RT_MIN(RT_MAX(PNG_STRIP_BYTES / row_size, 1), picture->height);
    uint8_t *strip = rt_alloc_picture(row_count * row_size);
    struct rt_bands *bands = rt_bands_new(row_size, pool);
    struct rt_buffer stream = {0};
    for (uint32_t top = 0; top < picture->height; top += row_count) {
        uint32_t count = RT_MIN(row_count, picture->height - top);
        for (uint32_t row = 0, run_count = 0; row < count; row += run_count) {
            struct filtering run = {sample_bytes, pixel_bytes, row_size,
                                    picture->rows_at(picture->context, top + row, &run_count), strip + row * row_size};
            rt_pool_for(pool, RT_MIN(run_count, count - row), filter_row, &run);
        }
        rt_bands_compress(bands, strip, count * row_size, top + count == picture->height, &stream);
        append_chunk(sink, "IDAT", stream.data, stream.size);
        rt_buffer_truncate(&stream, 0);
    }
    rt_buffer_release(&stream);
    rt_bands_free(bands);
    free(strip);
}

static void write_png(const struct rt_picture_rows *picture, size_t sample_bytes, bool is_srgb,
                      const struct rt_stamp *stamp, struct rt_pool *pool, struct rt_sink *sink)
{
    uint8_t header[13] = {[8] = 8 * sample_bytes, picture->component_count == 4 ? PNG_RGBA : PNG_RGB};
    memcpy(header, (uint32_t[]){htobe32(picture->width), htobe32(picture->height)}, 8);
    rt_sink_append(sink, "\x89PNG\r\n\x1a\n", 8);
    append_chunk(sink, "IHDR", header, sizeof header);
    if (is_srgb) {
        /* The second is the standard's stand-in, for readers that lack the first. */
        append_chunk(sink, "sRGB", &(uint8_t){PNG_PERCEPTUAL}, 1);
        append_chunk(sink, "gAMA", &(uint32_t){htobe32(PNG_SRGB_GAMMA)}, 4);
    }
    if (stamp) {
        char text[sizeof RT_STAMP_NAME + sizeof(struct rt_stamp_text)];
        int size = snprintf(text, sizeof text, RT_STAMP_NAME "%c%s", 0, rt_stamp_hex(stamp).text);
        append_chunk(sink, "tEXt", text, size);
    }
    append_png_pixels(picture, sample_bytes, pool, sink);
    append_chunk(sink, "IEND", "", 0);
}

/* Most readers take alpha only from a version 4 header with bit masks. */
static void append_bmp_header(const struct rt_picture_rows *picture, struct rt_sink *sink)
{
    bool has_alpha = picture->component_count == 4;
    uint32_t info_bytes = has_alpha ? BMP_V4_INFO_BYTES : BMP_INFO_BYTES;
    uint32_t words[(BMP_FILE_HEADER_BYTES + BMP_V4_INFO_BYTES) / 4] = {
        [2] = BMP_FILE_HEADER_BYTES + info_bytes,
        info_bytes,
        picture->width,
        picture->height,
        1 | 8 * picture->component_count << 16, /* one plane, and the bits of a pixel */
        has_alpha ? BMP_BITFIELDS : 0,
        [13] = 0xff0000,
        0xff00,
        0xff,
        0xff000000};
    for (size_t index = 0; index < RT_COUNT_OF(words); index++) {
        words[index] = htole32(words[index]);
    }
    rt_sink_append(sink, "BM", 2);
    rt_sink_append(sink, words, BMP_FILE_HEADER_BYTES - 2 + info_bytes);
}

/* Rows run upward, are padded to whole words, and have blue first. */
static void write_bmp(const struct rt_picture_rows *picture, const struct rt_stamp *stamp, struct rt_sink *sink)
{
    uint64_t start = sink->size;
    append_bmp_header(picture, sink);
    size_t row_size = (size_t)picture->width * picture->component_count, padded_size = (row_size + 3) / 4 * 4;
    uint8_t *row = rt_alloc(padded_size, 1);
    for (uint32_t y = picture->height, count; y-- > 0;) {
        const uint8_t *from = picture->rows_at(picture->context, y, &count);
        memcpy(row, from, row_size);
        for (size_t at = 0; at < row_size; at += picture->component_count) {
            row[at] = from[at + 2];
            row[at + 2] = from[at];
        }
        rt_sink_append(sink, row, padded_size);
    }
    free(row);
    append_comment(sink, stamp);
    uint32_t size = htole32(sink->size - start);
    rt_sink_write(sink, start + BMP_SIZE_OFFSET, &size, sizeof size);
}

void rt_write_picture(const struct rt_picture_rows *picture, const struct rt_output *output,
                      const struct rt_stamp *stamp, struct rt_pool *pool, struct rt_sink *sink)
{
    if (output->format == RT_FORMAT_PNG) {
        bool holds_colors = output->channel == RT_CHANNEL_COLOR || output->channel == RT_CHANNEL_ALBEDO;
        write_png(picture, output->bit_depth == 16 ? 2 : 1, holds_colors, stamp, pool, sink);
    } else if (output->format == RT_FORMAT_BMP) {
        write_bmp(picture, stamp, sink);
    } else {
        rt_sink_append(sink, "P6\n", 3);
        append_comment(sink, stamp);
        append_text(sink, rt_format("%u %u\n255\n", picture->width, picture->height));
        for (uint32_t y = 0, count = 0; y < picture->height; y += count) {
            const uint8_t *rows = picture->rows_at(picture->context, y, &count);
            rt_sink_append(sink, rows, (size_t)picture->width * count * 3);
        }
    }
}

struct whole_picture {
    const struct rt_picture *picture;
    size_t sample_bytes;
};

static const uint8_t *whole_rows_at(void *context, uint32_t y, uint32_t *count)
{
    const struct whole_picture *whole = context;
    *count = whole->picture->height - y;
    return whole->picture->bytes + whole->sample_bytes * whole->picture->component_count * whole->picture->width * y;
}

static void encode_whole(struct whole_picture whole, enum rt_file_format format, struct rt_buffer *out)
{
    const struct rt_picture *picture = whole.picture;
    struct rt_picture_rows rows = {picture->width, picture->height, picture->component_count, whole_rows_at, &whole};
    struct rt_sink sink = rt_buffer_sink(out);
    if (format == RT_FORMAT_PNG) {
        write_png(&rows, whole.sample_bytes, false, NULL, NULL, &sink);
    } else {
        rt_write_picture(&rows, &(struct rt_output){.format = format}, NULL, NULL, &sink);
    }
}

void rt_encode_picture(const struct rt_picture *picture, enum rt_file_format format, struct rt_buffer *out)
{
    encode_whole((struct whole_picture){picture, 1}, format, out);
}

void rt_encode_deep_png(const struct rt_picture *picture, struct rt_buffer *out)
{
    encode_whole((struct whole_picture){picture, sizeof(uint16_t)}, RT_FORMAT_PNG, out);
}

void rt_write_hdr(const struct rt_float_rows *rows, struct rt_sink *sink)
{
    uint64_t start = sink->size;
    append_text(sink, rt_strdup("#?RADIANCE\n"));
    if (rows->stamp) {
        append_text(sink, rt_format(RT_STAMP_COMMENT "%s %0*d\n", rt_stamp_hex(rows->stamp).text, HDR_SIZE_DIGITS, 0));
    }
    uint64_t comment_end = sink->size - 1;
    append_text(sink, rt_format("FORMAT=32-bit_rle_rgbe\n\n-Y %u +X %u\n", rows->height, rows->width));
    float *row = rt_alloc(rows->width, 3 * sizeof *row);
    uint8_t *scratch = rt_alloc(rows->width, 4);
    stbi__write_context writer = {0};
    stbi__start_write_callbacks(&writer, append_from_stb, sink);
    for (uint32_t y = 0; y < rows->height; y++) {
        rows->fill_row(rows->context, y, row);
        stbiw__write_hdr_scanline(&writer, (int)rows->width, 3, scratch, row);
    }
    free(scratch);
    free(row);
    if (rows->stamp) {
        char *size = rt_format("%0*" PRIu64, HDR_SIZE_DIGITS, sink->size - start);
        rt_sink_write(sink, comment_end - HDR_SIZE_DIGITS, size, HDR_SIZE_DIGITS);
        free(size);
    }
}

/* Rows run upward, and a negative scale marks little-endian. */
void rt_write_pfm(const struct rt_float_rows *rows, struct rt_sink *sink)
{
    append_text(sink, rt_format("P%c\n%u %u\n%s%s\n", rows->component_count == 3 ? 'F' : 'f', rows->width, rows->height,
                                rows->stamp ? RT_STAMP_PFM_SCALE : "-1.0",
                                rows->stamp ? rt_stamp_decimal(rows->stamp).text : ""));
    size_t count = (size_t)rows->width * rows->component_count;
    float *row = rt_alloc(count, sizeof *row);
    for (uint32_t y = rows->height; y-- > 0;) {
        rows->fill_row(rows->context, y, row);
        rt_sink_append(sink, row, count * sizeof *row);
    }
    free(row);
}
