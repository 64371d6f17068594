#include "common/base/memory.h"
#include "proto/net/switchboard.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { CALLER_COUNT = 24, THREAD_COUNT = 3, CHUNK_BYTES = 100000, CHUNKS_MAX = 1000 };

static const struct key KEY = {{1, 2, 3}}, OTHER_KEY = {{1, 2, 4}};
static const uint8_t CHUNK[CHUNK_BYTES];

struct end {
    struct connection *connection; /* a caller's */
    struct line *line;             /* or the switchboard's */
    bool opened, closed, echoes, pauses;
    size_t frame_count, drain_count;
    struct rt_buffer received;
    struct rt_error reason;
};

struct office {
    uv_loop_t loop;
    struct switchboard *switchboard;
    struct end callers[CALLER_COUNT], answerers[CALLER_COUNT];
    size_t line_count;
    bool echoes;
    struct rt_error refusal;
};

#define RUN_UNTIL(office, condition)                                                                                   \
    while (!(condition)) {                                                                                             \
        uv_run(&(office)->loop, UV_RUN_ONCE);                                                                          \
    }

static void send_on_line(struct line *line, const void *data, size_t size)
{
    struct rt_buffer frame = {0};
    rt_buffer_append(&frame, data, size);
    line_send(line, &frame);
}

static void on_frame(void *context, const uint8_t *data, size_t size)
{
    struct end *end = context;
    end->frame_count++;
    rt_buffer_append(&end->received, data, size);
    if (end->echoes) {
        send_on_line(end->line, data, size);
    }
    if (end->pauses) {
        line_set_paused(end->line, true);
    }
}

static void on_drain(void *context)
{
    ((struct end *)context)->drain_count++;
}

static void on_close(void *context, const struct rt_error *reason)
{
    struct end *end = context;
    end->connection = NULL;
    end->line = NULL;
    end->closed = true;
    end->reason = reason ? *reason : (struct rt_error){0};
}

static void on_line(void *context, struct line *line, const struct rt_error *refusal)
{
    static const struct line_events events = {on_frame, on_drain, on_close};
    struct office *office = context;
    struct end *end = &office->answerers[office->line_count++];
    assert_null(refusal);
    *end = (struct end){.line = line, .opened = true, .echoes = office->echoes};
    line_attend(line, &events, end);
}

static void on_refused(void *context, const char *peer, const struct rt_error *reason)
{
    assert_contains(peer, "127.0.0.1:");
    ((struct office *)context)->refusal = *reason;
}

static const struct switchboard_events EVENTS = {on_line, on_refused};

static void on_caller_open(struct connection *connection)
{
    ((struct end *)connection_context(connection))->opened = true;
}

static void on_caller_frame(struct connection *connection, const uint8_t *data, size_t size)
{
    on_frame(connection_context(connection), data, size);
}

static void on_caller_close(struct connection *connection, const struct rt_error *reason)
{
    on_close(connection_context(connection), reason);
}

static void call(struct office *office, struct end *caller, const struct key *key)
{
    static const struct connection_events events = {on_caller_open, on_caller_frame, NULL, on_caller_close};
    struct address address = switchboard_address(office->switchboard);
    caller->connection = connection_dial(&office->loop, &address, key, &events, caller);
}

static struct end *answer_one(struct office *office)
{
    call(office, office->callers, &KEY);
    RUN_UNTIL(office, office->callers->opened && office->line_count == 1);
    return office->answerers;
}

static void each_caller_gets_its_own_frames_back_in_order(void **state)
{
    static const size_t sizes[] = {0, 1, 16384, 300000, 3};
    struct office *office = *state;
    struct rt_buffer sent[CALLER_COUNT] = {0};
    office->echoes = true;
    for (size_t number = 0; number < CALLER_COUNT; number++) {
        call(office, &office->callers[number], &KEY);
    }
    for (size_t number = 0; number < CALLER_COUNT; number++) {
        RUN_UNTIL(office, office->callers[number].opened);
        for (size_t index = 0; index < RT_COUNT_OF(sizes); index++) {
            uint8_t *frame = rt_buffer_extend(&sent[number], sizes[index]);
            for (size_t at = 0; at < sizes[index]; at++) {
                frame[at] = (uint8_t)(number + index + at % 251);
            }
            connection_send(office->callers[number].connection, frame, sizes[index]);
        }
    }
    for (size_t number = 0; number < CALLER_COUNT; number++) {
        const struct end *caller = &office->callers[number];
        RUN_UNTIL(office, caller->frame_count == RT_COUNT_OF(sizes));
        assert_int_equal(caller->received.size, sent[number].size);
        assert_true(memcmp(caller->received.data, sent[number].data, sent[number].size) == 0);
        rt_buffer_release(&sent[number]);
    }
}

static void last_words_arrive_before_the_close(void **state)
{
    struct office *office = *state;
    struct end *answerer = answer_one(office);
    send_on_line(answerer->line, "bye", 3);
    line_close(answerer->line);
    RUN_UNTIL(office, answerer->closed && office->callers->closed);
    assert_string_equal(office->callers->received.data, "bye");
    assert_int_equal(answerer->reason.code, 0);
}

static void a_wrong_key_is_reported_and_gets_no_line(void **state)
{
    struct office *office = *state;
    call(office, office->callers, &OTHER_KEY);
    RUN_UNTIL(office, office->refusal.code != 0);
    assert_contains(office->refusal.message, "wrong key");
    assert_int_equal(office->line_count, 0);
}

static void frames_held_by_a_pause_come_before_the_end_of_the_stream(void **state)
{
    struct office *office = *state;
    struct end *answerer = answer_one(office);
    answerer->pauses = true;
    for (int index = 0; index < 5; index++) {
        connection_send(office->callers->connection, &"abcde"[index], 1);
    }
    connection_close(office->callers->connection);
    for (size_t count = 1; count <= 5; count++) {
        RUN_UNTIL(office, answerer->frame_count >= count || answerer->closed);
        assert_int_equal(answerer->frame_count, count);
        line_set_paused(answerer->line, false);
    }
    RUN_UNTIL(office, answerer->closed);
    assert_string_equal(answerer->received.data, "abcde");
}

/* As after a hello, which a larger frame may follow at once. */
static void a_frame_limit_applies_when_the_frame_is_taken(void **state)
{
    struct office *office = *state;
    struct end *answerer = answer_one(office);
    answerer->pauses = true;
    line_set_frame_limit(answerer->line, 2);
    connection_send(office->callers->connection, "hi", 2);
    connection_send(office->callers->connection, "fits", 4);
    connection_send(office->callers->connection, "large", 5);
    RUN_UNTIL(office, answerer->frame_count == 1);
    answerer->pauses = false;
    line_set_frame_limit(answerer->line, 4);
    line_set_paused(answerer->line, false);
    RUN_UNTIL(office, answerer->closed);
    assert_string_equal(answerer->received.data, "hifits");
    assert_contains(answerer->reason.message, "frame length limit");
}

/* Returns once the loop has turned many times with no room to send more. */
static size_t fill(struct office *office, const struct end *sender)
{
    size_t sent_count = 0;
    for (int still_turn_count = 0; still_turn_count < 2000; still_turn_count++) {
        while (sender->line ? !line_is_congested(sender->line) : !connection_is_congested(sender->connection)) {
            if (sender->line) {
                send_on_line(sender->line, CHUNK, sizeof CHUNK);
            } else {
                connection_send(sender->connection, CHUNK, sizeof CHUNK);
            }
            still_turn_count = 0;
            assert_true(++sent_count < CHUNKS_MAX);
        }
        uv_run(&office->loop, UV_RUN_NOWAIT);
    }
    return sent_count;
}

static void a_paused_line_holds_the_caller_back(void **state)
{
    struct office *office = *state;
    struct end *answerer = answer_one(office);
    line_set_paused(answerer->line, true);
    size_t sent_count = fill(office, office->callers);
    assert_int_equal(answerer->frame_count, 0);
    line_set_paused(answerer->line, false);
    RUN_UNTIL(office, answerer->frame_count == sent_count);
}

static void a_paused_caller_congests_the_line_until_it_reads(void **state)
{
    struct office *office = *state;
    struct end *answerer = answer_one(office);
    connection_set_paused(office->callers->connection, true);
    size_t sent_count = fill(office, answerer), drain_count = answerer->drain_count;
    connection_set_paused(office->callers->connection, false);
    RUN_UNTIL(office, office->callers->frame_count == sent_count && !line_is_congested(answerer->line));
    assert_true(answerer->drain_count > drain_count);
}

static void a_line_that_waits_for_a_drain_closes_when_its_caller_goes(void **state)
{
    struct office *office = *state;
    struct end *answerer = answer_one(office);
    connection_set_paused(office->callers->connection, true);
    line_set_paused(answerer->line, true);
    fill(office, answerer);
    connection_abort(office->callers->connection, NULL);
    while (!answerer->closed) {
        send_on_line(answerer->line, CHUNK, line_is_congested(answerer->line) ? 0 : sizeof CHUNK);
        uv_run(&office->loop, UV_RUN_ONCE);
    }
    assert_int_equal(answerer->reason.code, RT_IO);
}

static void a_stop_ends_calls_at_any_stage(void **state)
{
    struct office *office = *state;
    for (size_t number = 0; number < CALLER_COUNT; number++) {
        call(office, &office->callers[number], &KEY);
        uv_run(&office->loop, UV_RUN_ONCE);
    }
    switchboard_stop(office->switchboard);
    size_t line_count = office->line_count;
    for (size_t number = 0; number < line_count; number++) {
        line_close(office->answerers[number].line);
    }
    uv_run(&office->loop, UV_RUN_DEFAULT);
    assert_int_equal(office->line_count, line_count);
    for (size_t number = 0; number < CALLER_COUNT; number++) {
        assert_true(office->callers[number].closed);
    }
}

static int set_up(void **state)
{
    struct office *office = *state = rt_alloc(1, sizeof *office);
    uv_loop_init(&office->loop);
    struct switchboard_options options = {.address = {.host = "127.0.0.1"}, .key = &KEY, .thread_count = THREAD_COUNT};
    office->switchboard = switchboard_new(&office->loop, &options, &EVENTS, office, &office->refusal);
    return office->switchboard ? 0 : -1;
}

static int tear_down(void **state)
{
    struct office *office = *state;
    switchboard_stop(office->switchboard);
    for (size_t number = 0; number < CALLER_COUNT; number++) {
        if (office->callers[number].connection) {
            connection_abort(office->callers[number].connection, NULL);
        }
        if (office->answerers[number].line) {
            line_close(office->answerers[number].line);
        }
        rt_buffer_release(&office->callers[number].received);
        rt_buffer_release(&office->answerers[number].received);
    }
    uv_run(&office->loop, UV_RUN_DEFAULT);
    switchboard_free(office->switchboard);
    uv_run(&office->loop, UV_RUN_DEFAULT);
    int status = uv_loop_close(&office->loop);
    free(office);
    return status;
}

#define OFFICE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    alarm(120); /* A condition that never comes must not hang the suite. */
    const struct CMUnitTest tests[] = {
        OFFICE_TEST(each_caller_gets_its_own_frames_back_in_order),
        OFFICE_TEST(last_words_arrive_before_the_close),
        OFFICE_TEST(a_wrong_key_is_reported_and_gets_no_line),
        OFFICE_TEST(frames_held_by_a_pause_come_before_the_end_of_the_stream),
        OFFICE_TEST(a_frame_limit_applies_when_the_frame_is_taken),
        OFFICE_TEST(a_paused_line_holds_the_caller_back),
        OFFICE_TEST(a_paused_caller_congests_the_line_until_it_reads),
        OFFICE_TEST(a_line_that_waits_for_a_drain_closes_when_its_caller_goes),
        OFFICE_TEST(a_stop_ends_calls_at_any_stage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
