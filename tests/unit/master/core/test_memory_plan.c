#include "tests/unit/unit.h"

#include "master/core/memory_plan.h"

#define MIB(count) (UINT64_C(count) << 20)

static void the_shares_never_add_up_to_more_than_there_is(void **state)
{
    (void)state;
    for (uint64_t bytes = MIB(32); bytes <= MIB(1048576); bytes += bytes / 2) {
        for (uint64_t asked_bytes = 0; asked_bytes <= 4 * bytes; asked_bytes += bytes / 2) {
            struct memory_plan plan = memory_plan_make((struct rt_usable_memory){bytes, ""}, asked_bytes, 256);
            assert_in_range(plan.film_bytes_max, bytes / 2 - 4, bytes);
            assert_in_range(plan.shared_film_bytes, 1, plan.film_bytes_max);
            /* Tails may reach twice their share while the disk refuses them. */
            assert_in_range(plan.film_bytes_max + 2 * plan.tail_bytes + plan.preview_bytes, 0, bytes);
        }
    }
}

static void little_memory_means_few_threads(void **state)
{
    (void)state;
    assert_int_equal(memory_plan_make((struct rt_usable_memory){MIB(512), ""}, 0, 64).film_thread_count, 4);
    assert_int_equal(memory_plan_make((struct rt_usable_memory){MIB(65536), ""}, 0, 1).film_thread_count, 2);
}

static void a_refusal_names_the_limit(void **state)
{
    (void)state;
    struct memory_plan plan = memory_plan_make((struct rt_usable_memory){MIB(400), "ulimit -v"}, 0, 2);
    struct rt_error err;
    assert_true(memory_plan_check_film(&plan, MIB(284), &err));
    assert_false(memory_plan_check_film(&plan, MIB(284) + 1, &err));
    assert_string_equal(err.message, "it needs 285 MiB of the master's memory, over the 284 MiB that it can spare of "
                                     "ulimit -v (400 MiB)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shares_never_add_up_to_more_than_there_is),
        cmocka_unit_test(little_memory_means_few_threads),
        cmocka_unit_test(a_refusal_names_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
