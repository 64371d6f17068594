/* libdeflate makes only whole streams, so each band is compressed as one and they are spliced, much as pigz does.
 *
 * A band is small enough to come out as a single deflate block (RFC 1951). Its "final" bit is cleared, and an empty
 * stored block follows it, which brings the stream back to a byte boundary for the next. */
#include "common/codecs/bands.h"

#include "common/base/memory.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEVEL = 1, /* 2 takes a quarter longer on rendered pictures, to save a twentieth */
    BAND_BYTES_MAX = 32768,
    BLOCK_FINAL = 0x01,
    BLOCK_TYPE = 0x06,
    TOP_THREE_BITS = 0xe0,
};

struct coder {
    struct libdeflate_compressor *compressor;
    struct libdeflate_decompressor *decompressor;
    uint8_t block[2 * BAND_BYTES_MAX], check[BAND_BYTES_MAX];
};

struct rt_bands {
    struct rt_pool *pool;
    uint32_t sum; /* Adler-32 of the rows so far */
    bool has_begun;
    const uint8_t *rows;
    size_t size, band_size;
    struct coder **coders;    /* one for each thread, made when it first takes a band */
    struct rt_buffer *blocks; /* empty for a band that repeats the one before, as plain backgrounds do */
};

static struct coder *coder_new(void)
{
    struct coder *coder = rt_alloc_bulk(1, sizeof *coder);
    coder->compressor = libdeflate_alloc_compressor(LEVEL);
    coder->decompressor = libdeflate_alloc_decompressor();
    if (!coder->compressor || !coder->decompressor) {
        rt_out_of_memory(sizeof *coder);
    }
    return coder;
}

static void coder_free(struct coder *coder)
{
    if (coder) {
        libdeflate_free_compressor(coder->compressor);
        libdeflate_free_decompressor(coder->decompressor);
        free(coder);
    }
}

/* Whether the zeros that pad the block's last byte have room for the three bits that open a stored block. The library
 * does not say where a block ends, but only padding can be changed without breaking its end-of-block code. */
static bool has_three_spare_bits(struct coder *coder, size_t block_size, size_t band_size)
{
    uint8_t *last = &coder->block[block_size - 1];
    if (*last & TOP_THREE_BITS) {
        return false;
    }
    *last ^= TOP_THREE_BITS;
    bool intact = libdeflate_deflate_decompress(coder->decompressor, coder->block, block_size, coder->check, band_size,
                                                NULL) == LIBDEFLATE_SUCCESS;
    *last ^= TOP_THREE_BITS;
    return intact;
}

static void append_blocks(struct coder *coder, const uint8_t *band, size_t size, struct rt_buffer *out)
{
    size_t block_size = libdeflate_deflate_compress(coder->compressor, band, size, coder->block, sizeof coder->block);
    if (!(coder->block[0] & BLOCK_FINAL)) { /* several blocks, which the library does not promise to avoid */
        append_blocks(coder, band, size / 2, out);
        append_blocks(coder, band + size / 2, size - size / 2, out);
        return;
    }
    if (coder->block[0] & BLOCK_TYPE) { /* not a stored block, which would end on a byte already */
        static const uint8_t empty_block[] = {0, 0, 0, 0xff, 0xff};
        size_t skipped = has_three_spare_bits(coder, block_size, size);
        memcpy(coder->block + block_size, empty_block + skipped, sizeof empty_block - skipped);
        block_size += sizeof empty_block - skipped;
    }
    coder->block[0] ^= BLOCK_FINAL;
    rt_buffer_append(out, coder->block, block_size);
}

static void compress_band(void *context, size_t index, unsigned thread_index)
{
    struct rt_bands *bands = context;
    const uint8_t *band = bands->rows + index * bands->band_size;
    size_t size = RT_MIN(bands->band_size, bands->size - index * bands->band_size);
    if (index && size == bands->band_size && memcmp(band, band - size, size) == 0) {
        return;
    }
    if (!bands->coders[thread_index]) {
        bands->coders[thread_index] = coder_new();
    }
    append_blocks(bands->coders[thread_index], band, size, &bands->blocks[index]);
}

struct rt_bands *rt_bands_new(size_t row_size, struct rt_pool *pool)
{
    struct rt_bands *bands = rt_alloc(1, sizeof *bands);
    bands->pool = pool;
    bands->sum = 1;
    bands->band_size = BAND_BYTES_MAX - (row_size < BAND_BYTES_MAX ? BAND_BYTES_MAX % row_size : 0);
    bands->coders = rt_alloc(rt_pool_thread_count(pool), sizeof *bands->coders);
    return bands;
}

void rt_bands_free(struct rt_bands *bands)
{
    for (unsigned index = 0; index < rt_pool_thread_count(bands->pool); index++) {
        coder_free(bands->coders[index]);
    }
    free(bands->coders);
    free(bands);
}

void rt_bands_compress(struct rt_bands *bands, const uint8_t *rows, size_t size, bool is_last, struct rt_buffer *out)
{
    size_t count = (size + bands->band_size - 1) / bands->band_size;
    bands->rows = rows;
    bands->size = size;
    bands->blocks = rt_alloc(count, sizeof *bands->blocks);
    rt_pool_for(bands->pool, count, compress_band, bands);

    if (!bands->has_begun) {
        rt_buffer_append(out, "\x78\x01", 2); /* deflate with a 32 KiB window */
    }
    bands->has_begun = true;
    struct rt_buffer latest = {0};
    for (size_t index = 0; index < count; index++) {
        if (bands->blocks[index].size) {
            rt_buffer_release(&latest);
            latest = bands->blocks[index];
        }
        rt_buffer_append(out, latest.data, latest.size);
    }
    rt_buffer_release(&latest);
    free(bands->blocks);

    uint32_t sum = bands->sum = libdeflate_adler32(bands->sum, rows, size);
    if (is_last) {
        const uint8_t ending[] = {BLOCK_FINAL, 0, 0, 0xff, 0xff, sum >> 24, sum >> 16, sum >> 8, sum};
        rt_buffer_append(out, ending, sizeof ending);
    }
}
