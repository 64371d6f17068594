#include "common/base/buffer.h"
#include "common/base/memory.h"
#include "proto/net/connection.h"
#include "proto/net/framing.h"
#include "tests/unit/unit.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const struct key KEY = {{1, 2, 3}}, OTHER_KEY = {{1, 2, 4}};

struct side {
    struct connection *connection;
    bool opened, closed, pause_on_frame;
    size_t frame_count, drain_count;
    struct rt_buffer received;
    struct rt_error reason;
};

struct pair {
    uv_loop_t loop;
    struct listener *listener;
    struct side client, server;
};

static void on_open(struct connection *connection)
{
    struct side *side = connection_context(connection);
    side->connection = connection;
    side->opened = true;
}

static void on_frame(struct connection *connection, const uint8_t *data, size_t size)
{
    struct side *side = connection_context(connection);
    side->frame_count++;
    rt_buffer_append(&side->received, data, size);
    connection_set_paused(connection, side->pause_on_frame);
}

static void on_drain(struct connection *connection)
{
    ((struct side *)connection_context(connection))->drain_count++;
}

static void on_close(struct connection *connection, const struct rt_error *reason)
{
    struct side *side = connection_context(connection);
    side->connection = NULL;
    side->closed = true;
    side->reason = reason ? *reason : (struct rt_error){0};
}

static const struct connection_events EVENTS = {on_open, on_frame, on_drain, on_close};

#define RUN_UNTIL(pair, condition)                                                                                     \
    while (!(condition)) {                                                                                             \
        uv_run(&(pair)->loop, UV_RUN_ONCE);                                                                            \
    }

static void dial(struct pair *pair, const char *host, const struct key *client_key, const struct key *server_key)
{
    struct address address = {.host = "127.0.0.1"};
    pair->listener =
        listener_new(&pair->loop, &address, server_key, false, &EVENTS, &pair->server, &pair->server.reason);
    assert_non_null(pair->listener);
    address = listener_address(pair->listener);
    snprintf(address.host, sizeof address.host, "%s", host);
    pair->client.connection = connection_dial(&pair->loop, &address, client_key, &EVENTS, &pair->client);
}

static void open_pair(struct pair *pair, const struct key *key)
{
    dial(pair, "127.0.0.1", key, key);
    RUN_UNTIL(pair, pair->client.opened && pair->server.opened);
}

static void exchange_and_close(struct pair *pair, const struct key *key)
{
    open_pair(pair, key);
    static const size_t sizes[] = {0, 1, 16380, 16384, 70000, 5 << 20, 3};
    struct rt_buffer sent = {0};
    for (size_t index = 0; index < RT_COUNT_OF(sizes); index++) {
        uint8_t *frame = rt_buffer_extend(&sent, sizes[index]);
        for (size_t at = 0; at < sizes[index]; at++) {
            frame[at] = (uint8_t)(index + at % 251);
        }
        connection_send(pair->client.connection, frame, sizes[index]);
    }
    RUN_UNTIL(pair, pair->server.frame_count == RT_COUNT_OF(sizes));
    assert_int_equal(pair->server.received.size, sent.size);
    assert_true(memcmp(pair->server.received.data, sent.data, sent.size) == 0);
    rt_buffer_release(&sent);

    connection_send(pair->server.connection, "last ", 5);
    connection_send(pair->server.connection, "words", 5);
    connection_close(pair->server.connection);
    RUN_UNTIL(pair, pair->client.closed && pair->server.closed);
    assert_string_equal(pair->client.received.data, "last words");
    assert_int_equal(pair->server.reason.code, 0);
    assert_int_equal(pair->client.reason.code, RT_IO);
}

static void plain_frames_arrive_whole_and_before_the_close(void **state)
{
    exchange_and_close(*state, NULL);
}

static void encrypted_frames_arrive_whole_and_before_the_close(void **state)
{
    exchange_and_close(*state, &KEY);
}

static void assert_both_refuse(struct pair *pair, const char *client_cause, const char *server_cause)
{
    RUN_UNTIL(pair, pair->client.closed && pair->server.closed);
    assert_false(pair->client.opened || pair->server.opened);
    assert_int_equal(pair->client.reason.code, RT_REFUSED);
    assert_int_equal(pair->server.reason.code, RT_REFUSED);
    assert_contains(pair->client.reason.message, client_cause);
    assert_contains(pair->server.reason.message, server_cause);
}

static void both_sides_name_a_wrong_key(void **state)
{
    dial(*state, "127.0.0.1", &OTHER_KEY, &KEY);
    assert_both_refuse(*state, "wrong key", "wrong key");
}

static void both_sides_name_a_missing_key(void **state)
{
    dial(*state, "127.0.0.1", NULL, &KEY);
    assert_both_refuse(*state, "requires a key", "has no key");
}

static void a_dialler_with_a_key_never_falls_back_to_plain(void **state)
{
    dial(*state, "127.0.0.1", &KEY, NULL);
    assert_both_refuse(*state, "master has no key", "without --key-file");
}

static void a_name_is_resolved(void **state)
{
    struct pair *pair = *state;
    dial(pair, "localhost", NULL, NULL);
    RUN_UNTIL(pair, pair->client.opened || pair->client.closed);
    assert_true(pair->client.opened && connection_peer_is_loopback(pair->client.connection));
}

static void a_dial_can_be_closed_at_any_stage(void **state)
{
    struct pair *pair = *state;
    for (int turn_count = 0; turn_count < 12; turn_count++) {
        pair->client = (struct side){0};
        dial(pair, turn_count % 2 ? "localhost" : "127.0.0.1", &KEY, &KEY);
        for (int turn = 0; turn < turn_count / 2; turn++) {
            uv_run(&pair->loop, UV_RUN_NOWAIT);
        }
        connection_close(pair->client.connection);
        listener_free(pair->listener);
        pair->listener = NULL;
        uv_run(&pair->loop, UV_RUN_DEFAULT);
        assert_true(pair->client.closed);
        assert_int_equal(pair->client.reason.code, 0);
    }
}

static void a_paused_reader_holds_the_writer_back(void **state)
{
    struct pair *pair = *state;
    open_pair(pair, &KEY);
    connection_set_paused(pair->server.connection, true);
    static const uint8_t chunk[100000];
    size_t sent_count = 0;
    for (int still_turn_count = 0; still_turn_count < 100; still_turn_count++) {
        for (; !connection_is_congested(pair->client.connection); still_turn_count = 0) {
            connection_send(pair->client.connection, chunk, sizeof chunk);
            assert_true(++sent_count < 1000);
        }
        uv_run(&pair->loop, UV_RUN_NOWAIT);
    }
    assert_int_equal(pair->server.frame_count, 0);
    size_t drain_count = pair->client.drain_count;
    connection_set_paused(pair->server.connection, false);
    RUN_UNTIL(pair, pair->server.frame_count == sent_count && pair->client.drain_count > drain_count);
    assert_false(connection_is_congested(pair->client.connection));
}

static void frames_held_by_a_pause_come_before_the_end_of_the_stream(void **state)
{
    struct pair *pair = *state;
    open_pair(pair, NULL);
    pair->server.pause_on_frame = true;
    for (int index = 0; index < 5; index++) {
        connection_send(pair->client.connection, &"abcde"[index], 1);
    }
    connection_close(pair->client.connection);
    for (size_t count = 1; count <= 5; count++) {
        RUN_UNTIL(pair, pair->server.frame_count >= count || pair->server.closed);
        assert_int_equal(pair->server.frame_count, count);
        connection_set_paused(pair->server.connection, false);
    }
    RUN_UNTIL(pair, pair->server.closed);
    assert_string_equal(pair->server.received.data, "abcde");
}

static void a_frame_over_the_limit_closes_the_connection(void **state)
{
    struct pair *pair = *state;
    open_pair(pair, NULL);
    connection_set_frame_limit(pair->server.connection, 4);
    connection_send(pair->client.connection, "fits", 4);
    connection_send(pair->client.connection, "large", 5);
    RUN_UNTIL(pair, pair->server.closed);
    assert_string_equal(pair->server.received.data, "fits");
    assert_contains(pair->server.reason.message, "frame length limit");
}

/* A write is over once the loop has turned, so what is queued then is being held. */
static size_t held_bytes(struct pair *pair)
{
    uv_run(&pair->loop, UV_RUN_NOWAIT);
    return connection_queued_bytes(pair->client.connection);
}

static void a_series_shares_writes_but_a_lone_frame_and_a_plain_one_do_not_wait(void **state)
{
    struct pair *pair = *state;
    open_pair(pair, &KEY);
    struct connection *client = pair->client.connection;
    RUN_UNTIL(pair, connection_queued_bytes(client) == 0);
    connection_send_batched(client, "a", 1, false);
    assert_int_equal(held_bytes(pair), 0);

    connection_send_batched(client, "b", 1, true);
    connection_send_batched(client, "c", 1, false);
    assert_int_equal(connection_queued_bytes(client), 2 * (FRAMING_HEADER_BYTES + 1));
    connection_send(client, "d", 1);
    assert_int_equal(held_bytes(pair), 0);

    connection_send_batched(client, "e", 1, true);
    RUN_UNTIL(pair, pair->server.frame_count == 5);
    assert_string_equal(pair->server.received.data, "abcde");
}

static void silence_closes_the_connection(void **state)
{
    struct pair *pair = *state;
    open_pair(pair, NULL);
    connection_set_silence_limit(pair->client.connection, 1);
    RUN_UNTIL(pair, pair->client.closed);
    assert_contains(pair->client.reason.message, "silent");
}

static void a_port_in_use_is_named(void **state)
{
    struct pair *pair = *state;
    open_pair(pair, NULL);
    struct address taken = listener_address(pair->listener);
    struct rt_error err;
    assert_null(listener_new(&pair->loop, &taken, NULL, false, &EVENTS, NULL, &err));
    assert_contains(err.message, address_to_text(&taken).text);
    assert_contains(err.message, "in use");
}

static int set_up(void **state)
{
    struct pair *pair = *state = rt_alloc(1, sizeof *pair);
    return uv_loop_init(&pair->loop);
}

static int tear_down(void **state)
{
    struct pair *pair = *state;
    listener_free(pair->listener);
    struct side *sides[] = {&pair->client, &pair->server};
    for (size_t index = 0; index < RT_COUNT_OF(sides); index++) {
        if (sides[index]->connection) {
            connection_abort(sides[index]->connection, NULL);
        }
        rt_buffer_release(&sides[index]->received);
    }
    uv_run(&pair->loop, UV_RUN_DEFAULT);
    int status = uv_loop_close(&pair->loop);
    free(pair);
    return status;
}

#define PAIR_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    alarm(120); /* A condition that never comes must not hang the suite. */
    const struct CMUnitTest tests[] = {
        PAIR_TEST(plain_frames_arrive_whole_and_before_the_close),
        PAIR_TEST(encrypted_frames_arrive_whole_and_before_the_close),
        PAIR_TEST(both_sides_name_a_wrong_key),
        PAIR_TEST(both_sides_name_a_missing_key),
        PAIR_TEST(a_dialler_with_a_key_never_falls_back_to_plain),
        PAIR_TEST(a_name_is_resolved),
        PAIR_TEST(a_dial_can_be_closed_at_any_stage),
        PAIR_TEST(a_paused_reader_holds_the_writer_back),
        PAIR_TEST(frames_held_by_a_pause_come_before_the_end_of_the_stream),
        PAIR_TEST(a_frame_over_the_limit_closes_the_connection),
        PAIR_TEST(a_series_shares_writes_but_a_lone_frame_and_a_plain_one_do_not_wait),
        PAIR_TEST(silence_closes_the_connection),
        PAIR_TEST(a_port_in_use_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
