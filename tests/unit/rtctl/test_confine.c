/* What the kernel denies a reader of uploads, even one that no longer follows its own code. */
#include "common/base/file.h"
#include "rtctl/sandbox/confine.h"
#include "tests/unit/scratch.h"
#include "tests/unit/unit.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { FILE_BYTES_MAX = 1 << 20 };

/* In the child, where cmocka cannot report. */
#define expect(condition)                                                                                              \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition);                                            \
            _exit(EXIT_FAILURE);                                                                                       \
        }                                                                                                              \
    } while (0)

static void run_confined(void (*attempt)(void))
{
    struct rt_error err;
    assert_true(rt_make_folder("upload/unpacked", 0700, &err));
    assert_true(rt_write_file("upload/model", "model", 5, RT_WRITE_FAST, &err));
    assert_true(rt_write_file("secret", "secret", 6, RT_WRITE_FAST, &err));
    assert_int_equal(symlink("../secret", "upload/link"), 0);
    pid_t child = fork();
    if (child == 0) {
        struct confine_limits limits = {.memory_bytes = 1 << 30, .file_bytes = FILE_BYTES_MAX, .cpu_s = 60};
        signal(SIGXFSZ, SIG_IGN);
        expect(confine_process(limits, "upload", (char *[]){"upload/unpacked"}, 1, &err));
        attempt();
        _exit(EXIT_SUCCESS);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void *read_secret(void *unused)
{
    expect(open("secret", O_RDONLY) < 0);
    return unused;
}

static void reach_files(void)
{
    expect(open("upload/model", O_RDONLY) >= 0);
    expect(open("secret", O_RDONLY) < 0 && open("upload/../secret", O_RDONLY) < 0 && open("upload/link", O_RDONLY) < 0);
    expect(open("/proc/self/environ", O_RDONLY) < 0 && !opendir("."));
    expect(open("upload/model", O_WRONLY) < 0 && open("upload/model", O_RDONLY | O_TRUNC) < 0);
    expect(truncate("upload/model", 0) != 0 && chmod("secret", 0777) != 0 && unlink("upload/model") != 0);
    expect(link("secret", "upload/unpacked/hard") != 0 && symlink("/", "upload/unpacked/soft") != 0);
    expect(open("upload/new", O_WRONLY | O_CREAT, 0600) < 0);
    int fd = open("upload/unpacked/new", O_WRONLY | O_CREAT, 0600);
    expect(write(fd, "x", 1) == 1 && lseek(fd, FILE_BYTES_MAX, SEEK_SET) > 0 && write(fd, "x", 1) < 0);
    pthread_t thread;
    expect(pthread_create(&thread, NULL, read_secret, NULL) == 0 && pthread_join(thread, NULL) == 0);

    struct rt_error err;
    expect(confine_to_reading("upload/unpacked", &err));
    expect(open("upload/unpacked/new", O_RDONLY) >= 0 && open("upload/model", O_RDONLY) < 0);
    expect(open("upload/unpacked/other", O_WRONLY | O_CREAT, 0600) < 0 && mkdir("upload/unpacked/folder", 0700) != 0);
}

static void it_reads_only_its_upload_and_changes_none_of_it(void **state)
{
    (void)state;
    run_confined(reach_files);
}

static pid_t tester;

static void reach_others(void)
{
    expect(socket(AF_INET, SOCK_STREAM, 0) < 0 && socket(AF_UNIX, SOCK_DGRAM, 0) < 0);
    expect(kill(tester, 0) != 0 && tgkill(tester, tester, 0) != 0 && fcntl(STDERR_FILENO, F_SETOWN, tester) != 0);
    expect(fork() < 0);
    expect(execl("/bin/false", "false", (char *)NULL) != 0);
    expect(setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}) != 0);
}

static void it_has_no_network_signals_or_children(void **state)
{
    (void)state;
    tester = getpid();
    run_confined(reach_others);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_unit_test(it_reads_only_its_upload_and_changes_none_of_it),
        scratch_unit_test(it_has_no_network_signals_or_children),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
