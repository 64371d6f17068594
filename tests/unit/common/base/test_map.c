#include "common/base/map.h"
#include "tests/unit/unit.h"

static void a_map_agrees_with_an_array_through_seeded_puts_and_removals(void **state)
{
    (void)state;
    enum { KEY_COUNT = 500 };
    bool is_there[KEY_COUNT] = {0};
    struct rt_map map = {0};
    for (uint32_t step = 0, seed = 1; step < 50000; step++) {
        seed = seed * 1664525 + 1013904223;
        uint32_t key = (seed >> 8) % KEY_COUNT;
        assert_ptr_equal(rt_map_get(&map, &key, sizeof key), is_there[key] ? &is_there[key] : NULL);
        if (seed >> 31) {
            rt_map_put(&map, &key, sizeof key, &is_there[key]);
        } else {
            assert_int_equal(rt_map_remove(&map, &key, sizeof key), is_there[key]);
        }
        is_there[key] = seed >> 31;
    }
    size_t cursor = 0, seen_count = 0;
    for (bool *value; (value = rt_map_next(&map, &cursor)); seen_count++) {
        assert_true(*value);
        *value = false;
    }
    assert_int_equal(seen_count, map.count);
    assert_null(memchr(is_there, true, sizeof is_there));
    rt_map_release(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_map_agrees_with_an_array_through_seeded_puts_and_removals)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
