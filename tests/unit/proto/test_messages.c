/* The bytes here are released: a peer of protocol version 2 sends exactly these. */
#include "tests/unit/unit.h"

#include "proto/messages/messages.h"

#define BYTES(text) (text), sizeof(text) - 1

static void assert_travels_as(struct message message, const char *expected, size_t size)
{
    struct rt_buffer bytes = {0};
    struct rt_error err;
    for (int pass = 0; pass < 2; pass++) {
        rt_buffer_truncate(&bytes, 0);
        message_encode(&message, &bytes);
        assert_int_equal(bytes.size, size);
        assert_memory_equal(bytes.data, expected, size);
        assert_true(message_decode(&message, expected, size, &err));
    }
    rt_buffer_release(&bytes);
    for (size_t cut = 0; cut < size; cut++) {
        assert_false(message_decode(&message, expected, cut, &err));
        assert_int_equal(err.code, RT_PROTOCOL);
    }
}

static void messages_keep_their_bytes(void **state)
{
    (void)state;
    assert_travels_as((struct message){.kind = MESSAGE_HELLO, .hello = {2, ROLE_WORKER, 2, 8, "w", "avx2", 9, false}},
                      BYTES("\x99\x00\x02\x00\x02\x08\xa1w\xa4"
                            "avx2\x09\x00"));
    assert_travels_as((struct message){.kind = MESSAGE_WELCOME, .welcome = {"s", "r", false}},
                      BYTES("\x94\x02\xa1s\xa1r\x00"));
    assert_travels_as((struct message){.kind = MESSAGE_SHARE, .sharing.port = 7401}, BYTES("\x92\x1d\xcd\x1c\xe9"));
    assert_travels_as((struct message){.kind = MESSAGE_WARNING, .warning = "odd"}, BYTES("\x92\x19\xa3odd"));
    assert_travels_as((struct message){.kind = MESSAGE_BYE, .error = {RT_REFUSED, "no"}}, BYTES("\x93\x01\x07\xa2no"));
    assert_travels_as((struct message){.kind = MESSAGE_TILE, .tile = {5, 6, 7, 8, 300, {(const uint8_t *)"xy", 2}}},
                      BYTES("\x97\x08\x05\x06\x07\x08\xcd\x01\x2c\xc4\x02xy"));
    assert_travels_as((struct message){.kind = MESSAGE_REQUEST, .request = {REQUEST_PRIORITY, 3, "", -2, 0, 0, 0}},
                      BYTES("\x98\x13\x0b\x03\xa0\xfe\x00\x00\x00"));
}

static void later_fields_and_other_versions_can_be_read(void **state)
{
    (void)state;
    struct message message;
    struct rt_error err;
    assert_true(message_decode(&message, BYTES("\x93\x07\x05\xa3new"), &err));
    assert_int_equal(message.lease_id, 5);
    assert_true(message_decode(&message, BYTES("\x93\x00\x01\xa5other"), &err));
    assert_int_equal(message.hello.protocol_version, 1);
}

static void values_out_of_range_are_refused(void **state)
{
    (void)state;
    struct message message;
    struct rt_error err;
    assert_false(message_decode(&message, BYTES("\x91\x63"), &err));
    assert_false(message_decode(&message, BYTES("\x93\x0a\x09\x00"), &err));
    assert_false(message_decode(&message, BYTES("\x92\x0e\xc4\x01x"), &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_keep_their_bytes),
        cmocka_unit_test(later_fields_and_other_versions_can_be_read),
        cmocka_unit_test(values_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
