#include "common/codecs/encode.h"

#include "common/codecs/bands.h"
#include "common/film/pixels.h"

#include <libdeflate.h>
#include <stdlib.h>

enum { PNG_FILTER_SUB = 1 }; /* packs rendered pictures best, and trying all five on each row is far slower */

/* stb's hook takes no context. */
static _Thread_local struct {
    struct rt_pool *pool;
    size_t row_size;
} png;

static unsigned char *compress_rows(unsigned char *rows, int size, int *compressed_size, int quality)
{
    (void)quality;
    struct rt_buffer stream = {0};
    rt_compress_in_bands(rows, size, png.row_size, png.pool, &stream);
    *compressed_size = (int)stream.size;
    return stream.data;
}

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIW_MALLOC(size) rt_alloc_picture(size)
#define STBIW_REALLOC(block, size) rt_realloc(block, size, 1)
#define STBIW_FREE(block) free(block)
#define STBIW_ZLIB_COMPRESS compress_rows
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, size)
#include <stb/stb_image_write.h>

/* stb keeps the filter in a global, which is set before any thread can read it. */
__attribute__((constructor)) static void choose_png_filter(void)
{
    stbi_write_force_png_filter = PNG_FILTER_SUB;
}

static void append(void *buffer, void *data, int size)
{
    rt_buffer_append(buffer, data, size);
}

void rt_encode_picture_in_pool(const struct rt_picture *picture, enum rt_file_format format, struct rt_pool *pool,
                               struct rt_buffer *out)
{
    int width = (int)picture->width, height = (int)picture->height, components = (int)picture->component_count;
    if (format == RT_FORMAT_PNG) {
        png.pool = pool;
        png.row_size = 1 + (size_t)width * components;
        stbi_write_png_to_func(append, out, width, height, components, picture->bytes, 0);
    } else if (format == RT_FORMAT_BMP) {
        stbi_write_bmp_to_func(append, out, width, height, components, picture->bytes);
    } else {
        rt_buffer_printf(out, "P6\n%d %d\n255\n", width, height);
        rt_buffer_append(out, picture->bytes, (size_t)width * height * 3);
    }
}

void rt_encode_picture(const struct rt_picture *picture, enum rt_file_format format, struct rt_buffer *out)
{
    rt_encode_picture_in_pool(picture, format, NULL, out);
}

void rt_encode_hdr(const float *rgb, uint32_t width, uint32_t height, struct rt_buffer *out)
{
    stbi_write_hdr_to_func(append, out, (int)width, (int)height, 3, rgb);
}
