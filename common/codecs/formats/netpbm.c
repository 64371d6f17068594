/* P1 to P3 are bits, greys and colours as text, P4 to P6 the same as bytes, P7 is PAM, and Pf and PF hold floats. */
#include "common/base/memory.h"
#include "common/codecs/decoding.h"

#include <ctype.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 80 };

struct reader {
    struct rt_decoding *decoding;
    const uint8_t *at, *end;
    char kind; /* what follows the P */
    uint64_t width, height, depth, white;
    bool is_big_endian; /* of floats */
};

static void skip_blanks(struct reader *reader)
{
    for (bool in_comment = false; reader->at < reader->end; reader->at++) {
        in_comment = *reader->at == '#' || (in_comment && *reader->at != '\n' && *reader->at != '\r');
        if (!in_comment && !isspace(*reader->at)) {
            break;
        }
    }
}

static bool read_word(struct reader *reader, char word[WORD_BYTES], size_t length_max)
{
    skip_blanks(reader);
    size_t length = 0;
    while (length < length_max && reader->at < reader->end && !isspace(*reader->at) && *reader->at != '#') {
        word[length++] = (char)*reader->at++;
    }
    word[length] = 0;
    return length || rt_fail(reader->decoding->err, RT_INVALID, RT_IMAGE_CUT_OFF);
}

static bool read_whole(struct reader *reader, uint64_t *out, size_t digits_max)
{
    char word[WORD_BYTES], *end;
    if (!read_word(reader, word, digits_max)) {
        return false;
    }
    *out = strtoull(word, &end, 10);
    return (isdigit((unsigned char)word[0]) && !*end) ||
           rt_fail(reader->decoding->err, RT_INVALID, "the image is damaged: \"%.20s\" is not a whole number", word);
}

static bool read_pam_header(struct reader *reader)
{
    char word[WORD_BYTES];
    while (read_word(reader, word, WORD_BYTES - 1)) {
        uint64_t *value = strcmp(word, "WIDTH") == 0    ? &reader->width
                          : strcmp(word, "HEIGHT") == 0 ? &reader->height
                          : strcmp(word, "DEPTH") == 0  ? &reader->depth
                          : strcmp(word, "MAXVAL") == 0 ? &reader->white
                                                        : NULL;
        if (value ? !read_whole(reader, value, WORD_BYTES - 1) : strcmp(word, "ENDHDR") == 0) {
            return !value;
        }
    }
    return false;
}

static bool has_floats(const struct reader *reader)
{
    return reader->kind == 'f' || reader->kind == 'F';
}

static bool read_header(struct reader *reader)
{
    if (reader->kind == '7') {
        return read_pam_header(reader);
    }
    reader->depth = strchr("36F", reader->kind) ? 3 : 1;
    reader->white = 1;
    if (!read_whole(reader, &reader->width, WORD_BYTES - 1) || !read_whole(reader, &reader->height, WORD_BYTES - 1)) {
        return false;
    }
    if (has_floats(reader)) {
        char scale[WORD_BYTES];
        bool ok = read_word(reader, scale, WORD_BYTES - 1);
        reader->is_big_endian = scale[0] != '-';
        return ok;
    }
    return reader->kind == '1' || reader->kind == '4' || read_whole(reader, &reader->white, WORD_BYTES - 1);
}

/* One blank ends the header. It is CR LF only if the size says so, since the data may start with a line feed. */
static bool find_data(struct reader *reader)
{
    uint64_t sample_bytes = has_floats(reader) ? sizeof(float) : reader->white > UINT8_MAX ? 2 : 1;
    uint64_t row_bytes = reader->kind == '4' ? (reader->width + 7) / 8 : reader->width * reader->depth * sample_bytes;
    uint64_t size = row_bytes * reader->height, left = (uint64_t)(reader->end - reader->at);
    if (left <= size) {
        return rt_fail(reader->decoding->err, RT_INVALID, RT_IMAGE_CUT_OFF);
    }
    reader->at += left == size + 2 && reader->at[0] == '\r' && reader->at[1] == '\n' ? 2 : 1;
    return true;
}

/* Its rows run upward. */
static void read_floats(struct reader *reader)
{
    for (size_t row = reader->height; row-- > 0;) {
        float *out = (float *)reader->decoding->texels + 3 * row * reader->width;
        for (size_t index = 0; index < 3 * reader->width; index++) {
            uint32_t bits;
            memcpy(&bits, reader->at + (reader->depth == 3 ? index : index / 3) * sizeof bits, sizeof bits);
            bits = reader->is_big_endian ? be32toh(bits) : le32toh(bits);
            memcpy(&out[index], &bits, sizeof bits);
        }
        reader->at += reader->width * reader->depth * sizeof(float);
    }
}

static bool read_sample(struct reader *reader, size_t x, uint64_t *out)
{
    if (reader->kind == '4') {
        *out = *reader->at >> (7 - x % 8) & 1;
        reader->at += x % 8 == 7 || x + 1 == reader->width;
    } else if (reader->kind > '4') {
        *out = *reader->at++;
        *out = reader->white > UINT8_MAX ? *out << 8 | *reader->at++ : *out;
    } else if (!read_whole(reader, out, reader->kind == '1' ? 1 : WORD_BYTES - 1)) {
        return false;
    }
    if (*out > reader->white) {
        return rt_fail(reader->decoding->err, RT_INVALID, "the image is damaged: it holds %llu, but its maxval is %llu",
                       (unsigned long long)*out, (unsigned long long)reader->white);
    }
    /* A set bit is ink. */
    *out = reader->kind == '1' || reader->kind == '4' ? !*out : *out;
    return true;
}

static bool read_integers(struct reader *reader)
{
    /* By depth, the sample that gives each of red, green, blue and alpha. The fifth is always white. */
    static const uint8_t SOURCES[][4] = {[1] = {0, 0, 0, 4}, {0, 0, 0, 1}, {0, 1, 2, 4}, {0, 1, 2, 3}};
    bool is_deep = reader->white > UINT8_MAX;
    uint32_t white = (uint32_t)reader->white, full = is_deep ? UINT16_MAX : UINT8_MAX;
    uint64_t samples[5] = {[4] = white};
    for (size_t pixel = 0, x = 0; pixel < reader->width * reader->height; pixel++) {
        for (size_t index = 0; index < reader->depth; index++) {
            if (!read_sample(reader, x, &samples[index])) {
                return false;
            }
        }
        for (size_t part = 0; part < 4; part++) {
            uint32_t value = (uint32_t)samples[SOURCES[reader->depth][part]];
            value = white == full ? value : (value * full + white / 2) / white;
            if (is_deep) {
                ((uint16_t *)reader->decoding->texels)[4 * pixel + part] = (uint16_t)value;
            } else {
                ((uint8_t *)reader->decoding->texels)[4 * pixel + part] = (uint8_t)value;
            }
        }
        x = x + 1 == reader->width ? 0 : x + 1;
    }
    return true;
}

bool rt_is_netpbm(const uint8_t *data, size_t size)
{
    return size >= 2 && data[0] == 'P' && data[1] && strchr("1234567fF", data[1]);
}

bool rt_decode_netpbm(struct rt_decoding *decoding)
{
    struct reader reader = {.decoding = decoding,
                            .at = decoding->data + 2,
                            .end = decoding->data + decoding->size,
                            .kind = (char)decoding->data[1]};
    if (!read_header(&reader)) {
        return false;
    }
    if (reader.white < 1 || reader.white > UINT16_MAX || reader.depth < 1 || reader.depth > 4) {
        return rt_fail(decoding->err, RT_INVALID,
                       "the image has a maxval of %llu and %llu channels, where 1 to 65535 and 1 to 4 are expected",
                       (unsigned long long)reader.white, (unsigned long long)reader.depth);
    }
    enum rt_texel_layout layout = has_floats(&reader)        ? RT_RGB_FLOATS
                                  : reader.white > UINT8_MAX ? RT_RGBA_SHORTS
                                                             : RT_RGBA_BYTES;
    if (!decoding->allocate(decoding, reader.width, reader.height, layout, 8) ||
        (reader.kind > '3' && !find_data(&reader))) {
        return false;
    }
    if (has_floats(&reader)) {
        read_floats(&reader);
        return true;
    }
    return read_integers(&reader);
}
