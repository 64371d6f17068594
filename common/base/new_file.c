#include "common/base/new_file.h"

#include "common/base/memory.h"
#include "common/base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { PENDING_BYTES_MAX = 64 << 10, LINKS_MAX = 40 };

struct rt_new_file {
    char *path;
    char *target;    /* the path with its links followed; NULL for a pipe or device */
    char *temporary; /* while it has such a name */
    int fd, write_errno;
    struct rt_sink sink;
    struct rt_buffer pending; /* small pieces, gathered */
    uint64_t pending_offset;
    LIST_ENTRY(rt_new_file) link;
};

static LIST_HEAD(, rt_new_file) named_files;
/* A spin lock, since a signal handler takes it. A thread blocks signals while it holds it. */
static atomic_flag names_lock = ATOMIC_FLAG_INIT;

static sigset_t lock_names(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (atomic_flag_test_and_set(&names_lock)) {
        sched_yield();
    }
    return before;
}

static void unlock_names(const sigset_t *before)
{
    atomic_flag_clear(&names_lock);
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* Keeps the lock, so that no thread makes another name before the process has ended. */
static void on_fatal_signal(int number)
{
    lock_names();
    for (const struct rt_new_file *file = LIST_FIRST(&named_files); file; file = LIST_NEXT(file, link)) {
        unlink(file->temporary);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void rt_remove_temporaries_on_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t index = 0; index < RT_COUNT_OF(numbers); index++) {
        struct sigaction before;
        if (sigaction(numbers[index], NULL, &before) == 0 && before.sa_handler != SIG_IGN) { /* as under nohup */
            sigaction(numbers[index], &(struct sigaction){.sa_handler = on_fatal_signal}, NULL);
        }
    }
}

bool rt_is_temporary_name(const char *name)
{
    static const char start[] = ".rtfarm-";
    return !strncmp(name, start, strlen(start)) && strspn(name + strlen(start), "0123456789abcdef") == 16 &&
           !strcmp(name + strlen(start) + 16, ".tmp");
}

static bool link_to(const struct rt_new_file *file, const char *path)
{
    char own[32];
    snprintf(own, sizeof own, "/proc/self/fd/%d", file->fd);
    return linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* Creates the file under it if it is not open yet. Not mkstemp, whose files ignore the umask. */
static bool take_temporary_name(struct rt_new_file *file, mode_t mode)
{
    char *folder = rt_path_folder(file->target);
    char *name = rt_format("%s/.rtfarm-%016llx.tmp", folder, (unsigned long long)rt_random_u64());
    free(folder);
    sigset_t mask = lock_names();
    bool ok =
        file->fd >= 0 ? link_to(file, name) : (file->fd = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode)) >= 0;
    if (ok) {
        file->temporary = name;
        LIST_INSERT_HEAD(&named_files, file, link);
    }
    unlock_names(&mask);
    if (!ok) {
        free(name);
    }
    return ok;
}

static void forget_temporary_name(struct rt_new_file *file)
{
    sigset_t mask = lock_names();
    LIST_REMOVE(file, link);
    unlock_names(&mask);
    free(file->temporary);
    file->temporary = NULL;
}

/* Not realpath, which fails on a link to a file yet to be made. NULL for the likes of /dev/stdout, which stand for a
 * file that is open already. */
static char *follow_links(const char *path)
{
    char *at = rt_strdup(path), text[PATH_MAX];
    ssize_t length;
    for (int count = 0; at && count < LINKS_MAX && (length = readlink(at, text, sizeof text)) > 0; count++) {
        char *folder = rt_path_folder(at);
        struct statfs system;
        bool is_descriptor = statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
        free(at);
        at = is_descriptor ? NULL : rt_format("%s/%.*s", *text == '/' ? "" : folder, (int)length, text);
        free(folder);
    }
    return at;
}

static bool open_beside_target(struct rt_new_file *file, const struct stat *replaced)
{
    mode_t mode = replaced ? 0600 : 0666;
    char *folder = rt_path_folder(file->target);
    file->fd = access("/proc/self/fd", X_OK) == 0 ? open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, mode) : -1;
    free(folder);
    if (file->fd < 0 && !take_temporary_name(file, mode)) {
        return false;
    }
    if (replaced) {
        /* What one group was allowed is not handed to another. */
        bool keeps_group =
            fchown(file->fd, replaced->st_uid, replaced->st_gid) == 0 || fchown(file->fd, -1, replaced->st_gid) == 0;
        mode_t as_others = (replaced->st_mode & 0707) | (replaced->st_mode & 07) << 3;
        fchmod(file->fd, keeps_group ? replaced->st_mode & 0777 : as_others);
    }
    return true;
}

static bool open_file(struct rt_new_file *file)
{
    struct stat status;
    bool exists = stat(file->path, &status) == 0;
    if (exists ? S_ISDIR(status.st_mode) : errno != ENOENT) {
        errno = exists ? EISDIR : errno;
        return false;
    }
    file->target = !exists || S_ISREG(status.st_mode) ? follow_links(file->path) : NULL;
    if (file->target) {
        return open_beside_target(file, exists ? &status : NULL);
    }
    /* A pipe can neither seek nor take bytes back, so it gets them at the commit. */
    file->fd = memfd_create("rtfarm", MFD_CLOEXEC);
    return file->fd >= 0;
}

static void write_at(struct rt_new_file *file, uint64_t offset, const void *data, size_t size)
{
    if (size && !file->write_errno &&
        (lseek(file->fd, (off_t)offset, SEEK_SET) < 0 || !rt_write_all(file->fd, data, size))) {
        file->write_errno = errno;
    }
}

static bool flush(struct rt_new_file *file)
{
    write_at(file, file->pending_offset, file->pending.data, file->pending.size);
    rt_buffer_truncate(&file->pending, 0);
    errno = file->write_errno;
    return !file->write_errno;
}

static void put(void *context, uint64_t offset, const void *data, size_t size)
{
    struct rt_new_file *file = context;
    if (offset != file->pending_offset + file->pending.size || file->pending.size + size > PENDING_BYTES_MAX) {
        flush(file);
        file->pending_offset = offset;
    }
    if (size > PENDING_BYTES_MAX) {
        write_at(file, offset, data, size);
    } else {
        rt_buffer_append(&file->pending, data, size);
    }
}

struct rt_new_file *rt_new_file_open(const char *path, struct rt_error *err)
{
    struct rt_new_file *file = rt_alloc(1, sizeof *file);
    *file = (struct rt_new_file){.path = rt_strdup(path), .fd = -1, .sink = {put, file, 0}};
    if (!open_file(file)) {
        rt_fail_errno(err, "%s", path);
        rt_new_file_free(file);
        return NULL;
    }
    return file;
}

struct rt_sink *rt_new_file_sink(struct rt_new_file *file)
{
    return &file->sink;
}

bool rt_new_file_read_back(struct rt_new_file *file, void (*on_bytes)(void *context, const void *data, size_t size),
                           void *context, struct rt_error *err)
{
    return (flush(file) && lseek(file->fd, 0, SEEK_SET) == 0 &&
            rt_read_in_pieces(file->fd, file->sink.size, on_bytes, context)) ||
           rt_fail_errno(err, "%s", file->path);
}

struct pouring {
    int fd, write_errno;
};

static void pour_piece(void *context, const void *data, size_t size)
{
    struct pouring *pouring = context;
    if (!pouring->write_errno && !rt_write_all(pouring->fd, data, size)) {
        pouring->write_errno = errno;
    }
}

static bool pour_into_stream(struct rt_new_file *file, struct rt_error *err)
{
    struct pouring pouring = {open(file->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC), 0};
    if (pouring.fd < 0) {
        return rt_fail_errno(err, "%s", file->path);
    }
    bool ok = rt_new_file_read_back(file, pour_piece, &pouring, err);
    close(pouring.fd);
    errno = pouring.write_errno;
    return ok && (!pouring.write_errno || rt_fail_errno(err, "%s", file->path));
}

static bool take_name(struct rt_new_file *file)
{
    if (!file->temporary && link_to(file, file->target)) {
        return true;
    }
    /* A link replaces nothing, so that takes a rename. NFS reports a failed write only at the close. */
    if (!file->temporary && !take_temporary_name(file, 0)) {
        return false;
    }
    int fd = file->fd;
    file->fd = -1;
    if (close(fd) != 0 || rename(file->temporary, file->target) != 0) {
        return false;
    }
    forget_temporary_name(file);
    return true;
}

bool rt_new_file_commit(struct rt_new_file *file, enum rt_durability durability, struct rt_error *err)
{
    if (!file->target) {
        return pour_into_stream(file, err);
    }
    bool synced = durability == RT_WRITE_SYNCED;
    if (!flush(file) || (synced && fsync(file->fd) != 0) || !take_name(file)) {
        return rt_fail_errno(err, "%s", file->path);
    }
    return !synced || rt_sync_parent(file->target, err);
}

void rt_new_file_free(struct rt_new_file *file)
{
    if (!file) {
        return;
    }
    if (file->fd >= 0) {
        close(file->fd);
    }
    if (file->temporary) {
        unlink(file->temporary);
        forget_temporary_name(file);
    }
    rt_buffer_release(&file->pending);
    free(file->target);
    free(file->path);
    free(file);
}

bool rt_write_file(const char *path, const void *data, size_t size, enum rt_durability durability, struct rt_error *err)
{
    struct rt_new_file *file = rt_new_file_open(path, err);
    if (!file) {
        return false;
    }
    rt_sink_append(&file->sink, data, size);
    bool ok = rt_new_file_commit(file, durability, err);
    rt_new_file_free(file);
    return ok;
}
