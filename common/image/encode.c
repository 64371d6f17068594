#include "common/image/encode.h"

#include "common/image/pixels.h"

#include <libdeflate.h>
#include <stdlib.h>

/* On rendered pictures the Sub filter packs best, and level 2 takes a quarter longer to save a twentieth. */
enum { PNG_FILTER_SUB = 1, DEFLATE_LEVEL = 1 };

static unsigned char *compress_rows(unsigned char *rows, int size, int *compressed_size, int quality)
{
    (void)quality;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (!compressor) {
        rt_out_of_memory(0);
    }
    size_t bound = libdeflate_zlib_compress_bound(compressor, size);
    unsigned char *compressed = rt_realloc(NULL, bound, 1);
    *compressed_size = (int)libdeflate_zlib_compress(compressor, rows, size, compressed, bound);
    libdeflate_free_compressor(compressor);
    return compressed;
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

void rt_encode_picture(const struct rt_picture *picture, enum rt_file_format format, struct rt_buffer *out)
{
    int width = (int)picture->width, height = (int)picture->height, components = (int)picture->component_count;
    if (format == RT_FORMAT_PNG) {
        stbi_write_png_to_func(append, out, width, height, components, picture->bytes, 0);
    } else if (format == RT_FORMAT_BMP) {
        stbi_write_bmp_to_func(append, out, width, height, components, picture->bytes);
    } else {
        rt_buffer_printf(out, "P6\n%d %d\n255\n", width, height);
        rt_buffer_append(out, picture->bytes, (size_t)width * height * 3);
    }
}

void rt_encode_hdr(const float *rgb, uint32_t width, uint32_t height, struct rt_buffer *out)
{
    stbi_write_hdr_to_func(append, out, (int)width, (int)height, 3, rgb);
}
