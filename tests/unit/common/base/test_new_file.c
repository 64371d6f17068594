#include "common/base/new_file.h"
#include "tests/unit/scratch.h"
#include "tests/unit/unit.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool lacks_unnamed_files;

/* Stands in for the C library's. With no /proc, files take the way that they do on NFS. */
int access(const char *path, int mode) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    return lacks_unnamed_files ? -1 : faccessat(AT_FDCWD, path, mode, 0);
}

static int temporary_count(void)
{
    DIR *listing = opendir(".");
    int count = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        count += rt_is_temporary_name(entry->d_name);
    }
    return listing && closedir(listing) == 0 ? count : -1;
}

static void assert_holds(const char *path, const char *text)
{
    struct rt_buffer bytes = {0};
    struct rt_error err;
    assert_true(rt_read_file(&bytes, path, 100, &err));
    assert_string_equal(bytes.data, text);
    rt_buffer_release(&bytes);
}

static void a_file_shows_only_once_it_is_committed(void **state)
{
    (void)state;
    for (int round = 0; round < 2; round++) {
        lacks_unnamed_files = round;
        struct rt_error err;
        assert_true(rt_write_file("a", "old", 3, RT_WRITE_FAST, &err) && chmod("a", 0640) == 0);
        struct rt_new_file *file = rt_new_file_open("a", &err);
        rt_sink_append(rt_new_file_sink(file), "n?w", 3);
        rt_sink_write(rt_new_file_sink(file), 1, "e", 1);
        rt_sink_append(rt_new_file_sink(file), "er", 2);
        rt_new_file_free(rt_new_file_open("a", &err));
        assert_int_equal(temporary_count(), round);
        assert_holds("a", "old");

        assert_true(rt_new_file_commit(file, RT_WRITE_SYNCED, &err));
        rt_new_file_free(file);
        struct stat status;
        assert_true(stat("a", &status) == 0 && (status.st_mode & 0777) == 0640);
        assert_holds("a", "newer");
        assert_int_equal(temporary_count(), 0);
    }
}

static void a_signal_removes_a_temporary_name(void **state)
{
    (void)state;
    lacks_unnamed_files = true;
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (int index = 0; index < 3; index++) {
        pid_t child = fork();
        if (child == 0) {
            struct rt_error err;
            signal(numbers[index], SIG_DFL);
            rt_remove_temporaries_on_signals();
            if (rt_new_file_open("b", &err) && temporary_count() == 1) {
                raise(numbers[index]);
            }
            _exit(1);
        }
        int status = 0;
        assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
        assert_int_equal(WTERMSIG(status), numbers[index]);
        assert_int_equal(temporary_count(), 0);
    }
}

static void a_folder_that_cannot_be_synced_is_no_failure(void **state)
{
    (void)state;
    struct rt_error err;
    assert_true(rt_sync_parent("/proc/self", &err));
    assert_false(rt_sync_parent("no/such/folder", &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_shows_only_once_it_is_committed),
        cmocka_unit_test(a_signal_removes_a_temporary_name),
        cmocka_unit_test(a_folder_that_cannot_be_synced_is_no_failure),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
