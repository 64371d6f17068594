#include "proto/bundle/packed_image.h"

#include "common/base/memory.h"
#include "common/scene/validate.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum {
    LEVEL = 1,
    WORTHWHILE_SHARE = 16, /* a band that shrinks by less than one part in so many stays as it is */
    ROUND_BANDS_PER_THREAD = 8,
};

#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED uint32_t bias_of(size_t sample_bytes)
{
    return sample_bytes == 4 ? 0x808080 : sample_bytes == 2 ? 0x80 : 0;
}

SPECIALISED void predict(uint8_t *restrict planes, const uint8_t *restrict texels, size_t count, size_t part_count,
                         size_t sample_bytes)
{
    uint32_t before[4] = {0};
    for (size_t at = 0; at < count; at++) {
        uint32_t steps[4];
#pragma GCC unroll 4
        for (size_t part = 0; part < part_count; part++) {
            uint32_t sample = 0;
            memcpy(&sample, texels + (at * part_count + part) * sample_bytes, sample_bytes);
            steps[part] = sample - before[part];
            before[part] = sample;
        }
#pragma GCC unroll 4
        for (size_t part = 0; part < part_count; part++) {
            uint32_t residual = steps[part] - (part % 2 ? 0 : steps[1]) + bias_of(sample_bytes);
#pragma GCC unroll 4
            for (size_t byte = 0; byte < sample_bytes; byte++) {
                planes[(part * sample_bytes + byte) * count + at] = (uint8_t)(residual >> 8 * byte);
            }
        }
    }
}

SPECIALISED void restore(uint8_t *restrict texels, const uint8_t *restrict planes, size_t count, size_t part_count,
                         size_t sample_bytes)
{
    uint32_t samples[4] = {0};
    for (size_t at = 0; at < count; at++) {
        uint32_t residuals[4];
#pragma GCC unroll 4
        for (size_t part = 0; part < part_count; part++) {
            residuals[part] = -bias_of(sample_bytes);
#pragma GCC unroll 4
            for (size_t byte = 0; byte < sample_bytes; byte++) {
                residuals[part] += (uint32_t)planes[(part * sample_bytes + byte) * count + at] << 8 * byte;
            }
        }
#pragma GCC unroll 4
        for (size_t part = 0; part < part_count; part++) {
            uint32_t sample = samples[part] += residuals[part] + (part % 2 ? 0 : residuals[1]);
            memcpy(texels + (at * part_count + part) * sample_bytes, &sample, sample_bytes);
        }
    }
}

/* Calls predict or restore with constants, so that their inner loops vanish. */
#define FOR_FORMAT(format, function, ...)                                                                              \
    ((format) == RT_TEXELS_RGBA8       ? function(__VA_ARGS__, 4, 1)                                                   \
     : (format) == RT_TEXELS_RGBA16    ? function(__VA_ARGS__, 4, 2)                                                   \
     : (format) == RT_TEXELS_RGB_FLOAT ? function(__VA_ARGS__, 3, 4)                                                   \
                                       : function(__VA_ARGS__, 4, 4))

/* A thread's own, made when it first takes a band. */
struct coder {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    uint8_t *planes;
};

struct bands {
    const struct rt_image *image;
    size_t count, texel_count, texel_bytes;
    struct coder *coders;
    unsigned coder_count;
};

static struct bands bands_of(const struct rt_image *image, const struct rt_pool *pool)
{
    size_t texel_count = (size_t)image->width * image->height;
    return (struct bands){.image = image,
                          .count = (texel_count + PACKED_BAND_TEXELS - 1) / PACKED_BAND_TEXELS,
                          .texel_count = texel_count,
                          .texel_bytes = rt_image_bytes(image) / texel_count,
                          .coders = rt_alloc(rt_pool_thread_count(pool), sizeof(struct coder)),
                          .coder_count = rt_pool_thread_count(pool)};
}

static void bands_release(struct bands *bands)
{
    for (unsigned index = 0; index < bands->coder_count; index++) {
        ZSTD_freeCCtx(bands->coders[index].compressor);
        ZSTD_freeDCtx(bands->coders[index].decompressor);
        free(bands->coders[index].planes);
    }
    free(bands->coders);
}

static size_t band_bytes(const struct bands *bands, size_t index)
{
    return RT_MIN(bands->texel_count - index * PACKED_BAND_TEXELS, PACKED_BAND_TEXELS) * bands->texel_bytes;
}

static uint8_t *band_texels(const struct bands *bands, size_t index)
{
    return (uint8_t *)bands->image->texels + index * band_bytes(bands, 0);
}

static struct coder *coder_of(const struct bands *bands, unsigned thread_index, bool compresses)
{
    struct coder *coder = &bands->coders[thread_index];
    if (!coder->planes) {
        /* Not aligned: glibc cannot reuse a freed aligned block for the next, so the heap would grow with each image.
         */
        coder->planes = rt_realloc(NULL, band_bytes(bands, 0), 1);
        coder->compressor = compresses ? ZSTD_createCCtx() : NULL;
        coder->decompressor = compresses ? NULL : ZSTD_createDCtx();
        if (!coder->compressor && !coder->decompressor) {
            rt_out_of_memory(sizeof *coder);
        }
    }
    return coder;
}

/* A round is as many bands as keep the threads busy. Each goes into a slot of its full size. */
struct packing {
    struct bands bands;
    size_t first;
    uint8_t *slots;
    uint32_t *sizes;
};

static void pack_band(void *context, size_t slot_index, unsigned thread_index)
{
    const struct packing *packing = context;
    const struct bands *bands = &packing->bands;
    const struct coder *coder = coder_of(bands, thread_index, true);
    size_t index = packing->first + slot_index, raw_size = band_bytes(bands, index);
    uint8_t *slot = packing->slots + slot_index * band_bytes(bands, 0);
    FOR_FORMAT(bands->image->format, predict, coder->planes, band_texels(bands, index), raw_size / bands->texel_bytes);
    size_t room = raw_size - 1 - raw_size / WORTHWHILE_SHARE;
    size_t size = ZSTD_compressCCtx(coder->compressor, slot, room, coder->planes, raw_size, LEVEL);
    if (ZSTD_isError(size)) {
        size = raw_size;
        memcpy(slot, band_texels(bands, index), size);
    }
    packing->sizes[index] = (uint32_t)size;
}

void packed_image_encode(const struct rt_image *image, struct rt_pool *pool, struct rt_buffer *out)
{
    struct packing packing = {.bands = bands_of(image, pool)};
    size_t count = packing.bands.count, slot_bytes = band_bytes(&packing.bands, 0);
    size_t round_count = RT_MIN((size_t)packing.bands.coder_count * ROUND_BANDS_PER_THREAD, count);
    packing.slots = rt_alloc_bulk(round_count, slot_bytes);
    packing.sizes = rt_alloc(count, sizeof *packing.sizes);
    struct rt_image_header header = {image->width, image->height, image->format | PACKED_IMAGE};
    rt_buffer_append(out, &header, sizeof header);
    size_t sizes_offset = out->size;
    rt_buffer_extend(out, count * sizeof *packing.sizes);
    for (; packing.first < count; packing.first += round_count) {
        size_t slot_count = RT_MIN(round_count, count - packing.first);
        rt_pool_for(pool, slot_count, pack_band, &packing);
        for (size_t slot = 0; slot < slot_count; slot++) {
            rt_buffer_append(out, packing.slots + slot * slot_bytes, packing.sizes[packing.first + slot]);
        }
    }
    memcpy(out->data + sizes_offset, packing.sizes, count * sizeof *packing.sizes);
    free(packing.sizes);
    free(packing.slots);
    bands_release(&packing.bands);
}

bool packed_image_is_next(const struct rt_bytes *bytes)
{
    struct rt_image_header header = {0};
    memcpy(&header, bytes->data, RT_MIN(bytes->size, sizeof header));
    return bytes->size >= sizeof header && header.format & PACKED_IMAGE;
}

struct unpacking {
    struct bands bands;
    struct rt_bytes *stored; /* of each band */
    atomic_bool is_damaged;
};

static bool take_bytes(struct rt_bytes *bytes, size_t size, struct rt_bytes *out, struct rt_error *err)
{
    *out = (struct rt_bytes){bytes->data, RT_MIN(size, bytes->size)};
    *bytes = (struct rt_bytes){bytes->data + out->size, bytes->size - out->size};
    return out->size == size || rt_fail(err, RT_PROTOCOL, "an image is cut short");
}

static bool find_bands(struct unpacking *unpacking, struct rt_bytes *bytes, struct rt_error *err)
{
    struct rt_bytes sizes;
    bool ok = take_bytes(bytes, unpacking->bands.count * sizeof(uint32_t), &sizes, err);
    for (size_t index = 0; ok && index < unpacking->bands.count; index++) {
        uint32_t size;
        memcpy(&size, sizes.data + index * sizeof size, sizeof size);
        struct rt_bytes *band = &unpacking->stored[index];
        size_t raw_size = band_bytes(&unpacking->bands, index);
        ok = take_bytes(bytes, size, band, err) &&
             (size == raw_size || (size < raw_size && ZSTD_getFrameContentSize(band->data, size) == raw_size) ||
              rt_fail(err, RT_PROTOCOL, "a band of an image is not of the size that its header gives"));
    }
    return ok;
}

static void unpack_band(void *context, size_t index, unsigned thread_index)
{
    struct unpacking *unpacking = context;
    const struct bands *bands = &unpacking->bands;
    struct rt_bytes band = unpacking->stored[index];
    size_t raw_size = band_bytes(bands, index);
    if (band.size == raw_size) {
        memcpy(band_texels(bands, index), band.data, raw_size);
        return;
    }
    const struct coder *coder = coder_of(bands, thread_index, false);
    if (ZSTD_decompressDCtx(coder->decompressor, coder->planes, raw_size, band.data, band.size) != raw_size) {
        unpacking->is_damaged = true;
        return;
    }
    FOR_FORMAT(bands->image->format, restore, band_texels(bands, index), coder->planes, raw_size / bands->texel_bytes);
}

struct rt_image *packed_image_take(struct rt_bytes *bytes, struct rt_pool *pool, struct rt_error *err)
{
    struct rt_image_header header;
    memcpy(&header, bytes->data, sizeof header);
    *bytes = (struct rt_bytes){bytes->data + sizeof header, bytes->size - sizeof header};
    uint64_t texel_count = (uint64_t)header.width * header.height;
    if ((header.format ^ PACKED_IMAGE) > RT_TEXELS_RGBA_FLOAT) {
        rt_fail(err, RT_PROTOCOL, "an image has a texel format that this release does not know");
        return NULL;
    }
    if (texel_count == 0 || texel_count > RT_TEXTURE_PIXELS_MAX) {
        rt_fail(err, RT_LIMIT, "an image is %ux%u, and may have from 1 to %d pixels", header.width, header.height,
                RT_TEXTURE_PIXELS_MAX);
        return NULL;
    }
    struct rt_image *image = rt_image_new();
    image->width = header.width;
    image->height = header.height;
    image->format = header.format ^ PACKED_IMAGE;
    struct unpacking unpacking = {.bands = bands_of(image, pool)};
    unpacking.stored = rt_alloc(unpacking.bands.count, sizeof *unpacking.stored);
    bool ok = find_bands(&unpacking, bytes, err);
    if (ok) {
        image->texels = rt_alloc_bulk(rt_image_bytes(image), 1);
        rt_pool_for(pool, unpacking.bands.count, unpack_band, &unpacking);
        ok = unpacking.is_damaged ? rt_fail(err, RT_PROTOCOL, "a band of an image is damaged")
                                  : rt_image_validate(image, err);
    }
    free(unpacking.stored);
    bands_release(&unpacking.bands);
    if (!ok) {
        rt_image_drop(image);
        return NULL;
    }
    return image;
}
