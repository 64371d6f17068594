#include "common/base/file.h"
#include "proto/net/key.h"
#include "tests/unit/scratch.h"
#include "tests/unit/unit.h"

#include <sys/stat.h>

#define DIGITS "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
#define LINE "rtfarm-key-v1:" DIGITS

static bool load_text(struct key *key, const char *text, size_t size, struct rt_error *err)
{
    assert_true(rt_write_file("key", text, size, RT_WRITE_FAST, err));
    assert_int_equal(chmod("key", 0600), 0);
    return key_load(key, "key", err);
}

static void keys_are_private_random_and_never_replaced(void **state)
{
    (void)state;
    struct key first, second, again;
    struct rt_error err;
    mode_t mask = umask(0);
    assert_true(key_generate("a", &err) && key_generate("b", &err));
    umask(mask);
    struct stat status;
    assert_int_equal(stat("a", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_true(key_load(&first, "a", &err) && key_load(&second, "b", &err));
    assert_memory_not_equal(&first, &second, sizeof first);
    assert_false(key_generate("a", &err));
    assert_contains(err.message, "exists");
    assert_true(key_load(&again, "a", &err));
    assert_memory_equal(&first, &again, sizeof first);
}

static void a_key_survives_editors_and_mail(void **state)
{
    (void)state;
    static const char *const texts[] = {
        LINE,
        LINE "\r\n",
        "\xef\xbb\xbf" LINE "\n",
        "\n\r\n \t" LINE " \t\n\n",
        "# the lab's farm\r" LINE "\r",
        "RTFARM-KEY-V1:000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F",
    };
    for (size_t index = 0; index < RT_COUNT_OF(texts); index++) {
        struct key key;
        assert_true(load_text(&key, texts[index], strlen(texts[index]), &(struct rt_error){0}));
        for (int byte = 0; byte < KEY_BYTES; byte++) {
            assert_int_equal(key.secret[byte], byte);
        }
    }
}

static void a_bad_key_is_explained_and_never_quoted(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "holds no key"},
        {DIGITS, "not an rtfarm key"},
        {LINE "0", "damaged"},
        {"rtfarm-key-v1:000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1g", "damaged"},
        {"rtfarm-key-v2:" DIGITS, "upgrade"},
        {LINE "\n" LINE, "one key"},
    };
    struct key key;
    struct rt_error err;
    for (size_t index = 0; index < RT_COUNT_OF(cases); index++) {
        assert_false(load_text(&key, cases[index][0], strlen(cases[index][0]), &err));
        assert_contains(err.message, cases[index][1]);
        assert_null(strstr(err.message, "0a0b"));
    }
    assert_false(load_text(&key, "\xff\xfer\0t\0", 6, &err));
    assert_contains(err.message, "UTF-16");
}

/* Bookmarked login links and Prometheus configurations depend on this value. */
static void the_token_is_a_fixed_function_of_the_key(void **state)
{
    (void)state;
    struct key key;
    assert_true(load_text(&key, LINE, strlen(LINE), &(struct rt_error){0}));
    char token[KEY_TOKEN_BYTES];
    key_token(&key, token);
    assert_string_equal(token, "345b45116a6d784dc1fd5ec0d37514aa44582cfc8a9a774083d3ebf9125919a5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(keys_are_private_random_and_never_replaced),
        scratch_unit_test(a_key_survives_editors_and_mail),
        scratch_unit_test(a_bad_key_is_explained_and_never_quoted),
        scratch_unit_test(the_token_is_a_fixed_function_of_the_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
