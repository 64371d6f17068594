/* common/import/text/number.h: numbers in text, the same in any locale.
 *
 * A number is an optional sign, digits with an optional point, and an optional exponent. It comes as a double that
 * converts to the nearest float, and that is exact for a whole number. A word that is no number gives NaN, and "nan"
 * and "inf" give infinity. Every text ends in a 0 byte, at or after the end that is passed. */
#pragma once

#include "common/base/pool.h"

#include <float.h>
#include <math.h>

static inline bool rt_is_blank(char letter)
{
    return (unsigned char)letter <= ' ';
}

static inline bool rt_fits_float(double value)
{
    return fabsf((float)value) <= FLT_MAX;
}

static inline bool rt_is_whole_within(double value, double min, double max)
{
    return value >= min && value <= max && value == (double)(long long)value;
}

/* Both stop at a 0 byte. */
const char *rt_skip_blanks(const char *text);
const char *rt_word_end(const char *word);

/* Reads the word that starts at *at, and moves *at past it. */
double rt_number_read(const char **at);

/* Says why the word is not a number that fits a float. Returns false. */
bool rt_fail_number(struct rt_error *err, const char *word);
/* How much of a word a message shows, for "%.*s". */
int rt_shown_length(const char *word);

/* The words of a long text as numbers. It parses a few chunks ahead, on all threads, in bounded memory. */
struct rt_number_stream {
    const double *next, *last; /* what is left of the current chunk */
    const char *text, *end;    /* not yet in a chunk */
    struct rt_pool *pool;
    struct rt_number_chunk *chunks;
    size_t chunk_index, chunk_count, chunk_capacity;
};

void rt_number_stream_init(struct rt_number_stream *stream, const char *text, const char *end, struct rt_pool *pool);
void rt_number_stream_release(struct rt_number_stream *stream);
bool rt_number_stream_refill(struct rt_number_stream *stream);
/* Where the latest number is written. Slow: for messages. */
const char *rt_number_stream_word(const struct rt_number_stream *stream);

/* False at the end of the text. */
static inline bool rt_number_stream_next(struct rt_number_stream *stream, double *value)
{
    if (stream->next == stream->last && !rt_number_stream_refill(stream)) {
        return false;
    }
    *value = *stream->next++;
    return true;
}
