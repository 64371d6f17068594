/* JPEG, through libjpeg-turbo, whose accurate integer transform gives the same bytes on every CPU. */
#include "common/codecs/decoder.h"

#include <setjmp.h>
#include <stdio.h>

/* These need stdio.h first, and each other in this order. */
#include <jpeglib.h>

#include <jerror.h>

/* Each scan of a progressive file costs a pass over the picture. Encoders write about ten. */
enum { SCANS_MAX = 200, STRAY_BYTES_MAX = 4 };

struct reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    struct rt_decoding *decoding;
    jmp_buf way_out;
};

static void on_error(j_common_ptr common)
{
    struct reader *reader = common->client_data;
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    if (common->err->msg_code == JWRN_JPEG_EOF) {
        rt_fail(reader->decoding->err, RT_INVALID, RT_IMAGE_CUT_OFF);
    } else {
        rt_fail(reader->decoding->err, RT_INVALID, "the JPEG image is damaged or of an unusual kind: %s", message);
    }
    longjmp(reader->way_out, 1);
}

/* Cameras pad a scan with zeros or a few stray bytes. Any more left over means that it was decoded out of step. */
static bool skipped_only_padding(const struct reader *reader)
{
    size_t count = (size_t)reader->errors.msg_parm.i[0];
    if (reader->jpeg.input_scan_number == 0 || count <= STRAY_BYTES_MAX) {
        return true;
    }
    size_t position = reader->decoding->size - reader->jpeg.src->bytes_in_buffer;
    for (; count > STRAY_BYTES_MAX && position > 0; count--) {
        if (reader->decoding->data[--position]) {
            return false;
        }
    }
    return true;
}

/* The library only warns of damage, and goes on with grey. */
static void on_message(j_common_ptr common, int level)
{
    int code = common->err->msg_code;
    bool is_harmless = level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                       code == JWRN_NOT_SEQUENTIAL ||
                       (code == JWRN_EXTRANEOUS_DATA && skipped_only_padding(common->client_data));
    if (!is_harmless) {
        on_error(common);
    }
}

static void on_progress(j_common_ptr common)
{
    struct reader *reader = common->client_data;
    if (reader->jpeg.input_scan_number > SCANS_MAX) {
        rt_fail(reader->decoding->err, RT_LIMIT, "the JPEG image is over the limit of %d scans", SCANS_MAX);
        longjmp(reader->way_out, 1);
    }
}

/* Files hold inks inverted, as Photoshop writes them. */
static void convert_inks(uint8_t *row, size_t width)
{
    for (uint8_t *pixel = row; pixel < row + 4 * width; pixel += 4) {
        for (int part = 0; part < 3; part++) {
            pixel[part] = (uint8_t)((pixel[part] * pixel[3] + UINT8_MAX / 2) / UINT8_MAX);
        }
        pixel[3] = UINT8_MAX;
    }
}

static bool read_image(struct reader *reader)
{
    struct jpeg_decompress_struct *jpeg = &reader->jpeg;
    struct rt_decoding *decoding = reader->decoding;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &reader->progress;
    jpeg_mem_src(jpeg, decoding->data, decoding->size);
    jpeg_read_header(jpeg, TRUE);
    if (!decoding->allocate(decoding, jpeg->image_width, jpeg->image_height, RT_RGBA_BYTES, 0)) {
        return false;
    }
    bool has_inks = jpeg->out_color_space == JCS_CMYK;
    jpeg->out_color_space = has_inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg->dct_method = JDCT_ISLOW;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < decoding->height) {
        uint8_t *row = (uint8_t *)decoding->texels + 4 * (size_t)jpeg->output_scanline * decoding->width;
        jpeg_read_scanlines(jpeg, &row, 1);
        convert_inks(row, has_inks ? decoding->width : 0);
    }
    jpeg_finish_decompress(jpeg);
    return true;
}

static bool try_reading(struct reader *reader)
{
    if (setjmp(reader->way_out)) {
        return false;
    }
    return read_image(reader);
}

static bool decode(struct rt_decoding *decoding)
{
    struct reader reader = {.progress.progress_monitor = on_progress, .decoding = decoding};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.jpeg.client_data = &reader;
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    bool ok = try_reading(&reader);
    jpeg_destroy_decompress(&reader.jpeg);
    return ok;
}

const struct rt_decoder_module rt_module = {decode};
