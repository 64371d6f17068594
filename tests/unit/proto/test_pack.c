#include "proto/encoding/pack.h"
#include "proto/net/framing.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static void assert_refused(const void *data, size_t size, const char *cause)
{
    struct unpacker unpacker;
    struct rt_error err;
    assert_int_equal(unpack_begin(&unpacker, data, size).left_count, 0);
    assert_false(unpack_end(&unpacker, &err));
    assert_int_equal(err.code, RT_PROTOCOL);
    assert_contains(err.message, cause);
}

static struct rt_buffer every_kind_of_value(void)
{
    struct rt_buffer out = {0};
    static const uint8_t bulk[70000] = {1, 2, 3};
    struct hash hash = hash_of("abc", 3);
    pack_list(&out, 8);
    pack_uint(&out, UINT64_MAX);
    pack_int(&out, INT64_MIN);
    pack_int(&out, 300);
    pack_bool(&out, true);
    pack_text(&out, "a text that is too long for the shortest form");
    pack_hash(&out, &hash);
    pack_list(&out, 17);
    for (int index = 0; index < 17; index++) {
        pack_int(&out, -index * 1000);
    }
    pack_bytes(&out, bulk, sizeof bulk);
    return out;
}

static void values_come_back_as_they_went_in(void **state)
{
    (void)state;
    struct rt_buffer bytes = every_kind_of_value();
    struct unpacker unpacker;
    struct unpack_list fields = unpack_begin(&unpacker, bytes.data, bytes.size);
    assert_true(unpack_uint(&fields, UINT64_MAX) == UINT64_MAX);
    assert_true(unpack_int(&fields, INT64_MIN, 0) == INT64_MIN);
    assert_int_equal(unpack_int(&fields, -300, 300), 300);
    assert_true(unpack_bool(&fields));
    char text[46];
    unpack_text(&fields, text, sizeof text);
    assert_string_equal(text, "a text that is too long for the shortest form");
    struct hash hash = unpack_hash(&fields);
    assert_string_equal(hash_to_text(&hash).text, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    struct unpack_list partly_read = unpack_list(&fields);
    assert_int_equal(unpack_int(&partly_read, 0, 0), 0);
    assert_int_equal(unpack_bytes(&fields).size, 70000);
    assert_true(unpack_end(&unpacker, &(struct rt_error){0}));
    rt_buffer_release(&bytes);
}

static void a_document_cut_anywhere_is_refused(void **state)
{
    (void)state;
    struct rt_buffer bytes = every_kind_of_value();
    for (size_t size = 0; size < 200; size++) {
        assert_refused(bytes.data, size, "cut short");
    }
    assert_refused(bytes.data, bytes.size - 1, "cut short");
    assert_refused(bytes.data, bytes.size + 1, "follow its end");
    rt_buffer_release(&bytes);
}

static void hostile_shapes_are_refused_before_any_allocation(void **state)
{
    (void)state;
    assert_refused("\xdd\x7f\xff\xff\xff", 5, "cut short");
    assert_refused("\x91\x81\x01\x01", 4, "does not use");
    assert_refused("\x05", 1, "wrong type");
    uint8_t nested[100];
    memset(nested, 0x91, sizeof nested);
    nested[99] = 0;
    assert_refused(nested, sizeof nested, "nested too deeply");
    struct rt_buffer many = {0};
    pack_list(&many, UNPACK_VALUES_MAX);
    memset(rt_buffer_extend(&many, UNPACK_VALUES_MAX), 0, UNPACK_VALUES_MAX);
    assert_refused(many.data, many.size, "too many");
    rt_buffer_release(&many);
}

static void the_first_error_sticks_and_later_reads_give_zero(void **state)
{
    (void)state;
    struct unpacker unpacker;
    struct unpack_list fields = unpack_begin(&unpacker, "\x93\xcf\xff\xff\xff\xff\xff\xff\xff\xff\x07\xa1x", 13);
    assert_int_equal(unpack_int(&fields, -5, 5), 0); /* 2^64 - 1 is not -1 */
    assert_int_equal(fields.left_count, 0);
    assert_int_equal(unpack_uint(&fields, 9), 0);
    char text[4] = "old";
    unpack_text(&fields, text, sizeof text);
    assert_string_equal(text, "");
    struct rt_error err;
    assert_false(unpack_end(&unpacker, &err));
    assert_contains(err.message, "out of range");
}

static void text_must_fit_and_hold_no_zero(void **state)
{
    (void)state;
    const char *documents[] = {"\x91\xa3xyz", "\x91\xa2x\0"}, *causes[] = {"too long", "zero byte"};
    for (size_t index = 0; index < 2; index++) {
        struct unpacker unpacker;
        struct unpack_list fields = unpack_begin(&unpacker, documents[index], 5 - index);
        char text[3];
        unpack_text(&fields, text, sizeof text);
        struct rt_error err;
        assert_false(unpack_end(&unpacker, &err));
        assert_contains(err.message, causes[index]);
    }
}

static void frames_survive_arriving_byte_by_byte(void **state)
{
    (void)state;
    struct rt_buffer stream = {0}, seen = {0};
    framing_append(&stream, "one", 3);
    framing_append(&stream, "", 0);
    framing_append(&stream, "three", 5);
    struct framing_inbox inbox = {0};
    struct rt_bytes frame;
    struct rt_error err;
    for (size_t at = 0; at < stream.size; at++) {
        rt_buffer_append(&inbox.bytes, stream.data + at, 1);
        while (framing_take(&inbox, 5, &frame, &err) && frame.data) {
            rt_buffer_printf(&seen, "[%.*s]", (int)frame.size, frame.data);
        }
    }
    assert_string_equal(seen.data, "[one][][three]");
    rt_buffer_append(&inbox.bytes, "\0\0\0\6", 4);
    assert_false(framing_take(&inbox, 5, &frame, &err));
    assert_int_equal(err.code, RT_LIMIT);
    rt_buffer_release(&inbox.bytes);
    rt_buffer_release(&stream);
    rt_buffer_release(&seen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_as_they_went_in),
        cmocka_unit_test(a_document_cut_anywhere_is_refused),
        cmocka_unit_test(hostile_shapes_are_refused_before_any_allocation),
        cmocka_unit_test(the_first_error_sticks_and_later_reads_give_zero),
        cmocka_unit_test(text_must_fit_and_hold_no_zero),
        cmocka_unit_test(frames_survive_arriving_byte_by_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
