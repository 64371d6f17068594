#include "common/base/memory.h"
#include "common/scene/records.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

/* The bytes from first to last must each be in exactly one field, or a member would be lost on the way to a worker. */
static void assert_described(const struct rt_record_kind *kind, size_t first, size_t end)
{
    uint8_t *counts = rt_alloc(kind->bytes, 1);
    for (const struct rt_field *field = kind->fields; field < kind->fields + kind->field_count; field++) {
        assert_ptr_equal(rt_record_field(kind, field->tag), field);
        for (size_t at = 0; at < 4U * field->word_count; at++) {
            counts[field->offset + at]++;
        }
    }
    for (size_t at = 0; at < kind->bytes; at++) {
        if (counts[at] != (at >= first && at < end)) {
            fail_msg("byte %zu of a %s record is in %d fields", at, kind->name, counts[at]);
        }
    }
    free(counts);
}

static void every_member_has_one_field_with_a_tag_of_its_own(void **state)
{
    (void)state;
    for (enum rt_table table = 0; table < RT_TABLE_COUNT; table++) {
        assert_described(RT_TABLES[table].record, 0, RT_TABLES[table].record->bytes);
        for (enum rt_table other = 0; other < table; other++) {
            assert_int_not_equal(RT_TABLES[other].tag, RT_TABLES[table].tag);
        }
    }
    assert_described(&RT_SETTINGS_RECORD, 0, sizeof(struct rt_settings));
    assert_described(&RT_CAMERA_RECORD, RT_NAME_BYTES, offsetof(struct rt_camera, output_count));
    struct rt_output output;
    assert_described(&RT_OUTPUT_RECORD, RT_NAME_BYTES,
                     offsetof(struct rt_output, fingerprint) + sizeof output.fingerprint);
}

static void rows_hold_only_the_fields_in_use_and_read_back_whole(void **state)
{
    (void)state;
    struct rt_material materials[3] = {rt_material_black(), rt_material_black(), rt_material_black()}, decoded[3];
    materials[1].layers.sheen.y = 0.5F;
    materials[2].textures[RT_SLOT_COAT] = 7;
    struct rt_buffer bytes = {0};
    rt_rows_encode(&RT_MATERIAL_RECORD, materials, 3, &bytes);
    assert_int_equal(bytes.size, 4 * (2 + 3 + 3 * (1 + 3 + 1)));
    struct rt_rows rows;
    struct rt_error err;
    assert_false(rt_rows_open(&rows, bytes.data, bytes.size - 4, &err));
    assert_true(rt_rows_open(&rows, bytes.data, bytes.size, &err) && rows.count == 3);
    assert_true(rt_rows_decode(&RT_MATERIAL_RECORD, &rows, decoded, &err));
    assert_memory_equal(decoded, materials, sizeof materials);
    rt_buffer_release(&bytes);
}

static void a_long_name_is_cut_between_letters(void **state)
{
    (void)state;
    char text[2 * RT_NAME_BYTES + 1] = "";
    for (size_t index = 0; index < RT_NAME_BYTES; index++) {
        memcpy(text + 2 * index, "é", sizeof "é");
    }
    struct rt_scene scene = {0};
    uint32_t four = rt_scene_add_name(&scene, "four"), cut = rt_scene_add_name(&scene, text);
    assert_string_equal(rt_scene_name(&scene, four), "four");
    assert_int_equal(strlen(rt_scene_name(&scene, cut)), RT_NAME_BYTES - 2);
    assert_int_equal(rt_scene_add_name(&scene, ""), 0);
    rt_scene_release(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_member_has_one_field_with_a_tag_of_its_own),
        cmocka_unit_test(rows_hold_only_the_fields_in_use_and_read_back_whole),
        cmocka_unit_test(a_long_name_is_cut_between_letters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
