/* PNG, through libpng. Texels are as stored: glTF forbids applying a file's gamma or colour profile. */
#include "common/codecs/decoder.h"

#include <endian.h>
#include <png.h>
#include <string.h>

/* Deflate packs 1,032 bytes into one, and a byte holds up to 8 pixels. */
enum { PIXELS_PER_BYTE_MAX = 1032 * 8 };

struct reader {
    struct rt_decoding *decoding;
    size_t position;
};

static void on_error(png_structp png, const char *message)
{
    const struct rt_decoding *decoding = png_get_error_ptr(png);
    rt_fail(decoding->err, RT_INVALID, "the PNG image is damaged: %s", message);
    png_longjmp(png, 1);
}

/* These are about chunks that hold no pixels. */
static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void on_read(png_structp png, png_bytep out, size_t size)
{
    struct reader *reader = png_get_io_ptr(png);
    if (size > reader->decoding->size - reader->position) {
        rt_fail(reader->decoding->err, RT_INVALID, RT_IMAGE_CUT_OFF);
        png_longjmp(png, 1);
    }
    memcpy(out, reader->decoding->data + reader->position, size);
    reader->position += size;
}

static bool read_image(struct rt_decoding *decoding, png_structp png, png_infop info)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    bool is_deep = png_get_bit_depth(png, info) == 16;
    if (!decoding->allocate(decoding, png_get_image_width(png, info), png_get_image_height(png, info),
                            is_deep ? RT_RGBA_SHORTS : RT_RGBA_BYTES, PIXELS_PER_BYTE_MAX)) {
        return false;
    }
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    if (BYTE_ORDER == LITTLE_ENDIAN) {
        png_set_swap(png);
    }
    int pass_count = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = png_get_rowbytes(png, info);
    for (int pass = 0; pass < pass_count; pass++) {
        for (size_t row = 0; row < decoding->height; row++) {
            png_read_row(png, (png_bytep)decoding->texels + row * row_bytes, NULL);
        }
    }
    png_read_end(png, NULL);
    return true;
}

static bool try_reading(struct rt_decoding *decoding, png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    return read_image(decoding, png, info);
}

static bool decode(struct rt_decoding *decoding)
{
    struct reader reader = {decoding, 0};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoding, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &reader, on_read);
    bool ok = info ? try_reading(decoding, png, info) : rt_fail(decoding->err, RT_NO_MEMORY, "libpng cannot start");
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

const struct rt_decoder_module rt_module = {decode};
