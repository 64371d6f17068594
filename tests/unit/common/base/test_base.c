#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/pool.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

static void context_goes_in_front_and_long_messages_are_cut(void **state)
{
    (void)state;
    struct rt_error err;
    assert_false(rt_fail(&err, RT_LIMIT, "face %d", 7));
    assert_false(rt_wrap(&err, "%s", "a.ply"));
    assert_string_equal(err.message, "a.ply: face 7");
    rt_wrap(&err, "%5000s", "");
    assert_int_equal(strlen(err.message), sizeof err.message - 1);
    assert_int_equal(err.code, RT_LIMIT);
}

static void a_file_comes_back_whole_or_not_at_all(void **state)
{
    (void)state;
    char folder[] = "base-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *path = rt_format("%s/note", folder);
    struct rt_error err;
    struct rt_buffer content = {0};
    assert_false(rt_read_file(&content, path, 100, &err));
    assert_int_equal(err.code, RT_NOT_FOUND);
    assert_true(rt_write_file(path, "hello", 5, RT_WRITE_SYNCED, &err));
    assert_false(rt_read_file(&content, path, 4, &err));
    assert_int_equal(err.code, RT_LIMIT);
    assert_true(rt_read_file(&content, path, 5, &err));
    assert_string_equal(content.data, "hello");
    assert_false(rt_read_file(&content, folder, 5, &err));
    assert_contains(err.message, "is a folder");
    assert_false(rt_make_folder(path, 0700, &err));
    /* The folder empties only if no temporary file was left. */
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0);
    rt_buffer_release(&content);
    free(path);
}

static void paths_split_at_either_slash(void **state)
{
    (void)state;
    assert_string_equal(rt_path_last_part("C:\\rays/out\\a.b.PNG"), "a.b.PNG");
    assert_string_equal(rt_path_extension("a.b.PNG"), ".PNG");
    assert_string_equal(rt_path_extension("v1.2/plain"), "");
}

static void count_visit(void *context, size_t index, unsigned thread_index)
{
    ((int *)context)[index] += thread_index < 4;
}

static void pool_runs_each_task_once_in_every_round(void **state)
{
    (void)state;
    struct rt_error err;
    struct rt_pool *pool = rt_pool_new(4, &err);
    int visits[300] = {0};
    for (size_t count = 0; count <= 300; count++) {
        rt_pool_for(pool, count, count_visit, visits);
    }
    rt_pool_free(pool);
    for (int index = 0; index < 300; index++) {
        assert_int_equal(visits[index], 300 - index);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(context_goes_in_front_and_long_messages_are_cut),
        cmocka_unit_test(a_file_comes_back_whole_or_not_at_all),
        cmocka_unit_test(paths_split_at_either_slash),
        cmocka_unit_test(pool_runs_each_task_once_in_every_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
