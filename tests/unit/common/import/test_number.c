#include "common/base/buffer.h"
#include "common/base/memory.h"
#include "common/import/text/number.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

static double read_one(const char *text)
{
    double value = rt_number_read(&text);
    assert_true(rt_is_blank(*text));
    return value;
}

static void every_spelling_is_read(void **state)
{
    (void)state;
    static const char *const HALVES[] = {
        "0.5", ".5", "+.5", "5e-1", "5.E-1", "0.05e+1", "000.500", "5e-0001", "0.50000000000000000000000000"};
    for (size_t index = 0; index < RT_COUNT_OF(HALVES); index++) {
        assert_near(read_one(HALVES[index]), 0.5, 0);
    }
    assert_near(read_one("1."), 1, 0);
    assert_near(read_one("-16777217"), -16777217, 0);
    assert_near(read_one("1.6777217e7"), 16777217, 0);
    assert_true(signbit(read_one("-0")));
}

static void other_words_are_told_apart(void **state)
{
    (void)state;
    static const char *const WORDS[] = {"", "-", ".", "e5", "1e", "1e+", "1,5", "1.2.3", "0x10", "1f", "--1", "n/a"};
    for (size_t index = 0; index < RT_COUNT_OF(WORDS); index++) {
        assert_true(isnan(read_one(WORDS[index])));
    }
    assert_true(isinf(read_one("NaN")) && isinf(read_one("-inf")) && isinf(read_one("1e999")));
    assert_false(rt_fits_float(read_one("3.5e38")));
}

/* Half are within a few digits of the middle of two floats, where a careless parser rounds the wrong way. */
static void append_hard_number(struct rt_buffer *text, unsigned short seed[3])
{
    float value = (float)ldexp(erand48(seed) - 0.5, (int)(nrand48(seed) % 200) - 130);
    double written = nrand48(seed) % 2 ? value : ((double)value + nextafterf(value, INFINITY)) / 2;
    int digits = (int)(nrand48(seed) % 22);
    rt_buffer_printf(text, nrand48(seed) % 2 ? "%.*e" : "%.*f", digits, written);
    rt_buffer_printf(text, "%s", nrand48(seed) % 8 ? " " : "\r\n\t");
}

static void a_stream_gives_the_nearest_floats_on_any_threads(void **state)
{
    (void)state;
    enum { COUNT = 100000 };
    struct rt_buffer text = {0};
    unsigned short seed[3] = {1, 2, 3};
    for (int index = 0; index < COUNT; index++) {
        append_hard_number(&text, seed);
    }
    for (unsigned thread_count = 1; thread_count <= 3; thread_count += 2) {
        struct rt_error err;
        struct rt_pool *pool = rt_pool_new(thread_count, &err);
        char *at = (char *)text.data;
        struct rt_number_stream stream;
        rt_number_stream_init(&stream, at, at + text.size, pool);
        int count = 0;
        for (double value; rt_number_stream_next(&stream, &value); count++) {
            /* Under a sanitizer, strtof measures the whole text that it is given. */
            char word[64];
            at += rt_skip_blanks(at) - at;
            snprintf(word, sizeof word, "%.*s", (int)(rt_word_end(at) - at), at);
            assert_near((float)value, strtof(word, NULL), 0);
            if (count % 1000 == 0) {
                assert_ptr_equal(rt_number_stream_word(&stream), at);
            }
            at += strlen(word);
        }
        assert_int_equal(count, COUNT);
        rt_number_stream_release(&stream);
        rt_pool_free(pool);
    }
    rt_buffer_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_is_read),
        cmocka_unit_test(other_words_are_told_apart),
        cmocka_unit_test(a_stream_gives_the_nearest_floats_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
