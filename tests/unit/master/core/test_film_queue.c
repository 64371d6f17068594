#include "tests/unit/unit.h"

#include "common/base/memory.h"
#include "master/core/film_queue.h"

struct film {
    uint64_t bytes, *used_bytes, used_with_it;
    bool ended, ran, waited;
    enum rt_code refusal;
};

static void on_admitted(void *context)
{
    struct film *film = context;
    film->used_with_it = *film->used_bytes += film->bytes;
}

static void do_nothing(void *context, struct rt_pool *pool)
{
    (void)context, (void)pool;
}

static void on_done(void *context, const struct rt_error *refusal)
{
    bool ran = !refusal;
    struct film *film = context;
    *film->used_bytes -= ran ? film->bytes : 0;
    film->ended = true;
    film->ran = ran;
    film->refusal = refusal ? refusal->code : 0;
}

static void run(struct film *films, size_t count, bool cancel, uint64_t aside_bytes)
{
    static const struct film_steps steps = {on_admitted, do_nothing, on_done};
    static uint64_t used_bytes;
    uv_loop_t loop;
    uv_loop_init(&loop);
    struct film_queue queue;
    struct memory_plan plan = {
        .usable = {2000, "a test"}, .film_bytes_max = 1000, .shared_film_bytes = 100, .film_thread_count = 8};
    film_queue_init(&queue, &loop, &plan);
    film_queue_set_aside(&queue, aside_bytes);
    for (size_t index = 0; index < count; index++) {
        films[index].used_bytes = &used_bytes;
        film_queue_add(&queue, films[index].bytes, &steps, &films[index]);
    }
    if (cancel) {
        film_queue_cancel_waiting(&queue);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    for (size_t index = 0; index < count; index++) {
        films[index].waited = !films[index].ended;
    }
    film_queue_give_back(&queue, aside_bytes);
    uv_run(&loop, UV_RUN_DEFAULT);
    film_queue_release(&queue);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&loop), 0);
}

static void films_share_the_budget_and_a_larger_one_runs_alone(void **state)
{
    (void)state;
    struct film films[] = {{.bytes = 40}, {.bytes = 40}, {.bytes = 40}, {.bytes = 500}, {.bytes = 10}};
    run(films, RT_COUNT_OF(films), false, 0);
    assert_int_equal(films[1].used_with_it, 80);
    assert_in_range(films[2].used_with_it, 40, 80);
    assert_int_equal(films[3].used_with_it, 500);
    assert_int_equal(films[4].used_with_it, 10);
}

static void stopping_ends_the_waiting_and_finishes_the_running(void **state)
{
    (void)state;
    struct film films[] = {{.bytes = 90}, {.bytes = 90}};
    run(films, RT_COUNT_OF(films), true, 0);
    assert_true(films[0].ended && films[0].ran);
    assert_true(films[1].ended && films[1].refusal == RT_CANCELLED);
}

static void a_film_that_can_never_fit_is_refused_and_holds_up_no_other(void **state)
{
    (void)state;
    struct film films[] = {{.bytes = 10}, {.bytes = 1001}, {.bytes = 1000}};
    run(films, RT_COUNT_OF(films), false, 0);
    assert_int_equal(films[1].refusal, RT_LIMIT);
    assert_true(films[0].ran && films[2].ran);
}

static void a_film_waits_for_room_that_is_set_aside(void **state)
{
    (void)state;
    struct film films[] = {{.bytes = 400}, {.bytes = 401}};
    run(films, RT_COUNT_OF(films), false, 600);
    assert_true(films[0].ran && !films[0].waited);
    assert_true(films[1].ran && films[1].waited);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(films_share_the_budget_and_a_larger_one_runs_alone),
        cmocka_unit_test(stopping_ends_the_waiting_and_finishes_the_running),
        cmocka_unit_test(a_film_that_can_never_fit_is_refused_and_holds_up_no_other),
        cmocka_unit_test(a_film_waits_for_room_that_is_set_aside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
