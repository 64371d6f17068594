/* TIFF, through libtiff. Grey and RGB samples keep their precision; the library turns the other kinds into bytes. */
#include "common/base/memory.h"
#include "common/codecs/decoder.h"

#include <endian.h>
#include <libdeflate.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

/* How far a strip or tile may be larger than the texels of the whole picture. */
enum { BLOCK_SPARE_BYTES = 64 << 20 };

struct reader {
    struct rt_decoding *decoding;
    TIFF *tiff;
    uint64_t position;
    bool has_failed;
    uint16_t bits, sample_format, sample_count, photometric, planar, orientation;
    uint16_t color_count, used_count; /* of samples: 1 or 3, and that with alpha */
};

static tmsize_t on_read(thandle_t handle, void *out, tmsize_t wanted)
{
    struct reader *reader = handle;
    size_t start = RT_MIN(reader->position, reader->decoding->size);
    size_t size = RT_MIN((size_t)wanted, reader->decoding->size - start);
    memcpy(out, reader->decoding->data + start, size);
    reader->position += size;
    return (tmsize_t)size;
}

static toff_t on_size(thandle_t handle)
{
    return ((struct reader *)handle)->decoding->size;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int from)
{
    struct reader *reader = handle;
    reader->position = offset + (from == SEEK_CUR ? reader->position : from == SEEK_END ? on_size(handle) : 0);
    return reader->position;
}

static int on_close(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* The first failure is the cause of the others. */
static bool fail(struct reader *reader, const char *cause)
{
    if (!reader->has_failed) {
        rt_fail(reader->decoding->err, RT_INVALID, "the TIFF image is damaged, cut off or of an unusual kind: %s",
                cause);
    }
    reader->has_failed = true;
    return false;
}

RT_PRINTF(4, 0) static int on_error(TIFF *tiff, void *context, const char *place, const char *format, va_list arguments)
{
    (void)tiff;
    (void)place;
    char cause[256];
    vsnprintf(cause, sizeof cause, format, arguments);
    cause[strcspn(cause, "\n")] = 0;
    fail(context, cause);
    return true;
}

/* Most are about tags of other programs, but the JPEG and PackBits codecs only warn of damage. */
RT_PRINTF(4, 0)
static int on_warning(TIFF *tiff, void *context, const char *place, const char *format, va_list arguments)
{
    bool is_damage = place && (strcmp(place, "JPEGLib") == 0 || strcmp(place, "PackBitsDecode") == 0);
    return !is_damage || on_error(tiff, context, place, format, arguments);
}

/* A binary float of that many bits, of which fraction_bits follow the exponent. */
static float short_float(uint32_t value, int bits, int fraction_bits)
{
    int exponent_max = (1 << (bits - 1 - fraction_bits)) - 1, exponent = (int)(value >> fraction_bits) & exponent_max;
    uint32_t fraction = value & ((1U << fraction_bits) - 1);
    float size = exponent == exponent_max ? (fraction ? NAN : INFINITY)
                                          : ldexpf((float)(fraction | (uint32_t)(exponent > 0) << fraction_bits),
                                                   RT_MAX(exponent, 1) - exponent_max / 2 - fraction_bits);
    return value >> (bits - 1) ? -size : size;
}

static void store_sample(const struct reader *reader, const uint8_t *from, size_t index)
{
    union {
        uint16_t u16;
        uint32_t u32;
        float f32;
        double f64;
    } sample = {.f64 = 0};
    memcpy(&sample, from, reader->bits / 8);
    bool is_negative = reader->photometric == PHOTOMETRIC_MINISWHITE && index % 4 < 3;
    void *texels = reader->decoding->texels;
    if (reader->sample_format == SAMPLEFORMAT_IEEEFP) {
        float value = reader->bits == 16   ? short_float(sample.u16, 16, 10)
                      : reader->bits == 24 ? short_float(sample.u32 >> (BYTE_ORDER == BIG_ENDIAN ? 8 : 0), 24, 16)
                      : reader->bits == 32 ? sample.f32
                                           : (float)sample.f64;
        ((float *)texels)[index] = is_negative ? 1 - value : value;
    } else if (reader->bits == 8) {
        ((uint8_t *)texels)[index] = is_negative ? UINT8_MAX - *from : *from;
    } else {
        uint16_t value = reader->bits == 16 ? sample.u16 : (uint16_t)(sample.u32 >> 16);
        ((uint16_t *)texels)[index] = is_negative ? UINT16_MAX - value : value;
    }
}

static void store_opaque(const struct rt_decoding *decoding, size_t index)
{
    if (decoding->layout == RT_RGBA_FLOATS) {
        ((float *)decoding->texels)[index] = 1;
    } else if (decoding->layout == RT_RGBA_BYTES) {
        ((uint8_t *)decoding->texels)[index] = UINT8_MAX;
    } else {
        ((uint16_t *)decoding->texels)[index] = UINT16_MAX;
    }
}

/* A strip or a tile, which holds all samples of its pixels or those of one plane. */
struct block {
    uint32_t left, top, width, height;
    uint16_t plane;
    uint8_t *bytes;
};

static void store_pixel(const struct reader *reader, const struct block *block, const uint8_t *from, size_t pixel)
{
    bool is_planar = reader->planar == PLANARCONFIG_SEPARATE;
    for (uint16_t part = 0; part < 4; part++) {
        uint16_t sample = part == 3 ? reader->color_count : reader->color_count == 3 ? part : 0;
        if (sample == reader->used_count) {
            store_opaque(reader->decoding, 4 * pixel + part);
        } else if (!is_planar || sample == block->plane) {
            store_sample(reader, from + (is_planar ? 0 : sample * reader->bits / 8), 4 * pixel + part);
        }
    }
}

static bool read_block(struct reader *reader, const struct block *block, tmsize_t size)
{
    TIFF *tiff = reader->tiff;
    uint32_t width = reader->decoding->width, height = reader->decoding->height;
    size_t pixel_bytes =
        (size_t)reader->bits / 8 * (reader->planar == PLANARCONFIG_SEPARATE ? 1 : reader->sample_count);
    size_t rows = RT_MIN(block->height, height - block->top), columns = RT_MIN(block->width, width - block->left);
    tmsize_t got = TIFFIsTiled(tiff) ? TIFFReadTile(tiff, block->bytes, block->left, block->top, 0, block->plane)
                                     : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, block->top, block->plane),
                                                            block->bytes, size);
    if (reader->has_failed || got < 0 || (size_t)got < rows * block->width * pixel_bytes) {
        return fail(reader, "pixels are missing");
    }
    bool is_mirrored = reader->orientation == ORIENTATION_TOPRIGHT || reader->orientation == ORIENTATION_BOTRIGHT;
    bool runs_upward = reader->orientation == ORIENTATION_BOTLEFT || reader->orientation == ORIENTATION_BOTRIGHT;
    for (size_t row = 0; row < rows; row++) {
        size_t y = runs_upward ? height - 1 - block->top - row : block->top + row;
        for (size_t column = 0; column < columns; column++) {
            size_t x = is_mirrored ? width - 1 - block->left - column : block->left + column;
            store_pixel(reader, block, block->bytes + (row * block->width + column) * pixel_bytes, y * width + x);
        }
    }
    return true;
}

static bool read_samples(struct reader *reader, tmsize_t block_bytes)
{
    const struct rt_decoding *decoding = reader->decoding;
    struct block block = {.width = decoding->width};
    if (TIFFIsTiled(reader->tiff)) {
        TIFFGetField(reader->tiff, TIFFTAG_TILEWIDTH, &block.width);
        TIFFGetField(reader->tiff, TIFFTAG_TILELENGTH, &block.height);
    } else {
        TIFFGetFieldDefaulted(reader->tiff, TIFFTAG_ROWSPERSTRIP, &block.height);
        block.height = RT_MIN(block.height, decoding->height);
    }
    block.bytes = malloc((size_t)block_bytes);
    bool ok =
        (block.bytes && block.width && block.height) || fail(reader, "its strips or tiles are too large or empty");
    uint16_t plane_count = reader->planar == PLANARCONFIG_SEPARATE ? reader->used_count : 1;
    for (block.plane = 0; ok && block.plane < plane_count; block.plane++) {
        for (block.top = 0; ok && block.top < decoding->height; block.top += block.height) {
            for (block.left = 0; ok && block.left < decoding->width; block.left += block.width) {
                ok = read_block(reader, &block, block_bytes);
            }
        }
    }
    free(block.bytes);
    return ok;
}

static bool read_as_bytes(struct reader *reader)
{
    struct rt_decoding *decoding = reader->decoding;
    uint32_t *words = decoding->texels;
    if (!TIFFReadRGBAImageOriented(reader->tiff, decoding->width, decoding->height, words, ORIENTATION_TOPLEFT, true) ||
        reader->has_failed) {
        return fail(reader, "pixels are missing");
    }
    for (size_t pixel = 0; pixel < (size_t)decoding->width * decoding->height; pixel++) {
        words[pixel] = htole32(words[pixel]);
    }
    decoding->is_premultiplied = true;
    return true;
}

/* libtiff stops inflating when a block is full, so it would take damage for pixels without seeing the checksum. */
static bool checksums_hold(const struct reader *reader, size_t block_bytes)
{
    uint16_t compression = 0, fill_order = 0;
    TIFFGetFieldDefaulted(reader->tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFGetFieldDefaulted(reader->tiff, TIFFTAG_FILLORDER, &fill_order);
    if ((compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE) ||
        fill_order != FILLORDER_MSB2LSB) {
        return true;
    }
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    void *block = malloc(block_bytes);
    bool ok = inflater && block;
    uint32_t count = TIFFIsTiled(reader->tiff) ? TIFFNumberOfTiles(reader->tiff) : TIFFNumberOfStrips(reader->tiff);
    for (uint32_t index = 0; ok && index < count; index++) {
        size_t start = RT_MIN(TIFFGetStrileOffset(reader->tiff, index), reader->decoding->size);
        ok = libdeflate_zlib_decompress(inflater, reader->decoding->data + start, reader->decoding->size - start, block,
                                        block_bytes, &(size_t){0}) == LIBDEFLATE_SUCCESS;
    }
    free(block);
    libdeflate_free_decompressor(inflater);
    return ok;
}

static void read_tags(struct reader *reader)
{
    TIFF *tiff = reader->tiff;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &reader->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &reader->sample_format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &reader->sample_count);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &reader->planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &reader->orientation);
    reader->photometric = reader->sample_count >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &reader->photometric);
    reader->color_count = reader->photometric == PHOTOMETRIC_RGB ? 3 : 1;
    reader->used_count = RT_MIN(reader->sample_count, reader->color_count + 1);
    uint16_t extra_count = 0, *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    reader->decoding->is_premultiplied = extra_count && extras[0] == EXTRASAMPLE_ASSOCALPHA;
}

static bool read_image(struct reader *reader)
{
    struct rt_decoding *decoding = reader->decoding;
    read_tags(reader);
    bool is_float = reader->sample_format == SAMPLEFORMAT_IEEEFP;
    if (reader->sample_format == SAMPLEFORMAT_INT) {
        return fail(reader, "its samples are signed integers");
    }
    if (reader->photometric == PHOTOMETRIC_SEPARATED && reader->bits != 8) {
        return rt_fail(decoding->err, RT_INVALID,
                       "a CMYK TIFF of %u bits cannot be read; save it as RGB, or with 8 bits", reader->bits);
    }
    bool is_plain = reader->photometric <= PHOTOMETRIC_RGB && reader->sample_count >= reader->color_count &&
                    (reader->bits == 16 || reader->bits == 32 ||
                     (is_float ? reader->bits == 24 || reader->bits == 64 : reader->bits == 8));
    uint32_t width = 0, height = 0;
    TIFFGetField(reader->tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(reader->tiff, TIFFTAG_IMAGELENGTH, &height);
    enum rt_texel_layout layout = !is_plain || reader->bits == 8 ? RT_RGBA_BYTES
                                  : is_float                     ? RT_RGBA_FLOATS
                                                                 : RT_RGBA_SHORTS;
    if (!decoding->allocate(decoding, width, height, layout, 0)) {
        return false;
    }
    tmsize_t block_bytes = TIFFIsTiled(reader->tiff) ? TIFFTileSize(reader->tiff) : TIFFStripSize(reader->tiff);
    if (block_bytes <= 0 || (uint64_t)block_bytes > 4 * sizeof(double) * width * height + BLOCK_SPARE_BYTES) {
        return fail(reader, "its strips or tiles are too large or empty");
    }
    if (!checksums_hold(reader, (size_t)block_bytes)) {
        return fail(reader, "its compressed pixels fail their checksum");
    }
    return is_plain ? read_samples(reader, block_bytes) : read_as_bytes(reader);
}

static bool decode(struct rt_decoding *decoding)
{
    struct reader reader = {.decoding = decoding};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) {
        return rt_fail(decoding->err, RT_NO_MEMORY, "libtiff cannot start");
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, &reader);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, &reader);
    /* A file that is only read is never written to. */
    reader.tiff =
        TIFFClientOpenExt("image", "rm", &reader, on_read, on_read, on_seek, on_close, on_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!reader.tiff) {
        return fail(&reader, "it has no directory");
    }
    /* The library has got over any faulty tag that it reported while opening. */
    reader.has_failed = false;
    bool ok = read_image(&reader);
    TIFFClose(reader.tiff);
    return ok;
}

const struct rt_decoder_module rt_module = {decode};
