#include "common/import/text/number.h"

#include "common/base/memory.h"

#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_POWER_MAX = 22, /* of ten, in a double */
    DIGITS_MAX = 19,      /* that a uint64_t holds */
    SHOWN_LETTERS_MAX = 40,
    CHUNK_BYTES = 16 << 10,
    CHUNKS_PER_THREAD = 4,
};

struct rt_number_chunk {
    const char *text, *end;
    double *values;
    size_t count;
};

const char *rt_skip_blanks(const char *text)
{
    while (*text && rt_is_blank(*text)) {
        text++;
    }
    return text;
}

const char *rt_word_end(const char *word)
{
    while (!rt_is_blank(*word)) {
        word++;
    }
    return word;
}

static inline const char *read_digits(const char *at, uint64_t *number)
{
    uint64_t sum = *number;
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++) {
        sum = sum * 10 + digit;
    }
    *number = sum;
    return at;
}

/* The same, eight digits at a time while that many bytes are left before limit (Lemire, "Number parsing at a gigabyte
 * per second", 2021). */
static inline const char *read_many_digits(const char *at, const char *limit, uint64_t *number)
{
    static const uint32_t POWERS[9] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const uint64_t EACH_BYTE = 0x0101010101010101;
    while (limit - at >= 8) {
        uint64_t bytes;
        memcpy(&bytes, at, sizeof bytes);
        uint64_t digits = le64toh(bytes) ^ '0' * EACH_BYTE;
        uint64_t others = (digits | (digits + (0x80 - 10) * EACH_BYTE)) & 0x80 * EACH_BYTE;
        int count = others ? __builtin_ctzll(others) / 8 : 8;
        digits = count ? digits << (64 - 8 * count) : 0;
        uint64_t pairs = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
        uint64_t fours = (pairs * 100 + (pairs >> 16)) & 0x0000ffff0000ffff;
        *number = *number * POWERS[count] + (uint32_t)(fours * 10000 + (fours >> 32));
        if (others) {
            return at + count;
        }
        at += 8;
    }
    return read_digits(at, number);
}

static int64_t count_leading_zeros(const char *digits)
{
    size_t length = strspn(digits, "0.");
    return (int64_t)length - (memchr(digits, '.', length) != NULL);
}

/* The programs never leave the "C" locale, so strtod takes a point. */
static double read_rare_word(const char *word, const char **end)
{
    *end = rt_word_end(word);
    char *stop;
    double value = strtod(word, &stop);
    if (stop != *end || stop == word || memchr(word, 'x', *end - word) || memchr(word, 'X', *end - word)) {
        return NAN;
    }
    if (!isfinite(value)) {
        return INFINITY;
    }
    float nearest = strtof(word, NULL);
    return (float)value == nearest ? value : nextafter(value, nearest);
}

/* The quick product is within three units of the last place, which matters only this near the middle of two floats. */
static inline bool rounds_to_nearest_float(double value)
{
    enum { DROPPED_BITS = 0x1fffffff, MIDDLE = 0x10000000, MARGIN = 4 };
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits & DROPPED_BITS) - (MIDDLE - MARGIN) > 2 * MARGIN;
}

/* Clinger's fast path, "How to read floating point numbers accurately" (1990). */
static inline __attribute__((always_inline)) double read_word(const char *word, const char *limit, const char **end)
{
    static const double POWERS[EXACT_POWER_MAX + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    static const double SIGNS[2] = {1, -1};
    bool negative = *word == '-';
    const char *first = word + (negative | (*word == '+'));
    uint64_t mantissa = 0;
    const char *at = read_digits(first, &mantissa);
    int64_t digit_count = at - first, exponent = 0;
    if (rt_is_blank(*at) && digit_count > 0 && digit_count <= DBL_DIG) {
        *end = at;
        return (double)(int64_t)mantissa * SIGNS[negative];
    }
    if (*at == '.') {
        const char *fraction = at + 1;
        at = read_many_digits(fraction, limit, &mantissa);
        digit_count += at - fraction;
        exponent = fraction - at;
    }
    if (*at == 'e' || *at == 'E') {
        const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
        uint64_t written = 0;
        const char *stop = read_digits(digits, &written);
        if (stop > digits && stop - digits <= 3) {
            exponent += at[1] == '-' ? -(int64_t)written : (int64_t)written;
            at = stop;
        }
    }
    bool fits = digit_count < DIGITS_MAX || digit_count - count_leading_zeros(first) < DIGITS_MAX;
    if (rt_is_blank(*at) && digit_count > 0 && fits && exponent >= FLT_MIN_10_EXP && exponent <= EXACT_POWER_MAX) {
        double value = (double)(int64_t)mantissa;
        if (exponent < -EXACT_POWER_MAX) {
            value /= POWERS[EXACT_POWER_MAX];
            exponent += EXACT_POWER_MAX;
        }
        value = exponent < 0 ? value / POWERS[-exponent] : value * POWERS[exponent];
        if (rounds_to_nearest_float(value)) {
            *end = at;
            return value * SIGNS[negative];
        }
    }
    return read_rare_word(word, end);
}

double rt_number_read(const char **at)
{
    return read_word(*at, *at, at);
}

int rt_shown_length(const char *word)
{
    return (int)RT_MIN(rt_word_end(word) - word, SHOWN_LETTERS_MAX);
}

bool rt_fail_number(struct rt_error *err, const char *word)
{
    const char *end = word, *fault = "is not a number";
    if (!isnan(rt_number_read(&end))) {
        fault = strpbrk(word, "0123456789") == word + strspn(word, "+-.") ? "is too large" : "is not a finite number";
    } else if (memchr(word, ',', end - word)) {
        fault = "has a comma: write decimals with a point, and put blanks between numbers";
    }
    for (const char *at = word; at < end; at++) {
        if ((unsigned char)*at > '\x7f') {
            fault = "is not a number: it is not plain ASCII, so look for a no-break space or a typographic minus";
        }
    }
    return rt_fail(err, RT_INVALID, "\"%.*s\" %s", rt_shown_length(word), word, fault);
}

void rt_number_stream_init(struct rt_number_stream *stream, const char *text, const char *end, struct rt_pool *pool)
{
    size_t size = (size_t)(end - text), thread_count = rt_pool_thread_count(pool);
    size_t capacity = thread_count == 1 ? 1 : RT_MIN(thread_count * CHUNKS_PER_THREAD, size / CHUNK_BYTES + 1);
    /* A number and its blank take two bytes or more. */
    size_t values_max = RT_MIN(size, CHUNK_BYTES) / 2 + 1;
    *stream = (struct rt_number_stream){.text = text, .end = end, .pool = pool, .chunk_capacity = capacity};
    stream->chunks = rt_realloc(NULL, capacity, sizeof *stream->chunks + values_max * sizeof(double));
    for (size_t index = 0; index < capacity; index++) {
        stream->chunks[index].values = (double *)(stream->chunks + capacity) + index * values_max;
    }
}

void rt_number_stream_release(struct rt_number_stream *stream)
{
    free(stream->chunks);
    *stream = (struct rt_number_stream){0};
}

static void parse_chunk(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    struct rt_number_chunk *chunk = (struct rt_number_chunk *)context + index;
    double *value = chunk->values;
    for (const char *at = chunk->text, *end = chunk->end; at < end; at++) {
        if (!rt_is_blank(*at)) {
            *value++ = read_word(at, end, &at);
        }
    }
    chunk->count = (size_t)(value - chunk->values);
}

static void parse_ahead(struct rt_number_stream *stream)
{
    stream->chunk_index = stream->chunk_count = 0;
    while (stream->chunk_count < stream->chunk_capacity && stream->text < stream->end) {
        struct rt_number_chunk *chunk = &stream->chunks[stream->chunk_count++];
        chunk->text = stream->text;
        chunk->end = stream->end - stream->text > CHUNK_BYTES ? rt_word_end(stream->text + CHUNK_BYTES) : stream->end;
        stream->text = chunk->end;
    }
    rt_pool_for(stream->pool, stream->chunk_count, parse_chunk, stream->chunks);
}

bool rt_number_stream_refill(struct rt_number_stream *stream)
{
    while (stream->next == stream->last) {
        if (stream->chunk_index + 1 < stream->chunk_count) {
            stream->chunk_index++;
        } else if (stream->text < stream->end) {
            parse_ahead(stream);
        } else {
            return false;
        }
        stream->next = stream->chunks[stream->chunk_index].values;
        stream->last = stream->next + stream->chunks[stream->chunk_index].count;
    }
    return true;
}

const char *rt_number_stream_word(const struct rt_number_stream *stream)
{
    const struct rt_number_chunk *chunk = &stream->chunks[stream->chunk_index];
    const char *word = chunk->text;
    for (const double *value = chunk->values + 1;; value++, word = rt_word_end(word)) {
        while (rt_is_blank(*word)) {
            word++;
        }
        if (value == stream->next) {
            return word;
        }
    }
}
