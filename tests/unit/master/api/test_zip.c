/* What only an archive of over 4 GiB or 65,534 files has. Offsets are those of APPNOTE 4.3. */
#include "tests/unit/unit.h"

#include "master/api/views/zip.h"

#include <string.h>

static const uint64_t LARGE = (5ULL << 32) + 7;

static uint64_t field(const struct rt_buffer *records, size_t offset, size_t size)
{
    uint64_t value = 0;
    assert_true(offset + size <= records->size);
    memcpy(&value, records->data + offset, size);
    return value;
}

static void a_large_file_has_its_size_in_the_extra_field(void **state)
{
    (void)state;
    struct rt_buffer header = {0};
    zip_add_header(&header, &(struct zip_entry){.name = "a", .size = LARGE});
    assert_int_equal(field(&header, 4, 2), 45);
    assert_int_equal(field(&header, 18, 8), UINT64_MAX);
    assert_int_equal(field(&header, 28, 2), 20);
    assert_int_equal(field(&header, 31, 4), 16 << 16 | 1);
    assert_int_equal(field(&header, 35, 8), LARGE);
    assert_int_equal(field(&header, 43, 8), LARGE);
    rt_buffer_release(&header);
}

static void a_late_file_has_its_offset_in_the_extra_field(void **state)
{
    (void)state;
    struct rt_buffer listing = {0};
    zip_add_listing(&listing, &(struct zip_entry){.name = "a", .size = 9, .offset = LARGE});
    assert_int_equal(field(&listing, 20, 8), UINT64_MAX);
    assert_int_equal(field(&listing, 42, 4), UINT32_MAX);
    assert_int_equal(field(&listing, 47, 4), 24 << 16 | 1);
    assert_int_equal(field(&listing, 51, 8), 9);
    assert_int_equal(field(&listing, 67, 8), LARGE);
    rt_buffer_release(&listing);
}

static void many_files_need_the_wide_end(void **state)
{
    (void)state;
    struct rt_buffer end = {0};
    zip_add_end(&end, 65534, 1000, 500);
    assert_int_equal(end.size, 22);
    rt_buffer_truncate(&end, 0);
    zip_add_end(&end, 70000, 1000, 500);
    assert_int_equal(end.size, 56 + 20 + 22);
    assert_int_equal(field(&end, 32, 8), 70000);
    assert_int_equal(field(&end, 40, 8), 500);
    assert_int_equal(field(&end, 48, 8), 1000);
    assert_int_equal(field(&end, 56 + 8, 8), 1500);
    assert_int_equal(field(&end, 76 + 10, 2), UINT16_MAX);
    rt_buffer_release(&end);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_file_has_its_size_in_the_extra_field),
        cmocka_unit_test(a_late_file_has_its_offset_in_the_extra_field),
        cmocka_unit_test(many_files_need_the_wide_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
