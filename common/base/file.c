#include "common/base/file.h"

#include "common/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool rt_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
        if (count < 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

bool rt_read_all(int fd, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, (char *)data + done, size - done));
        if (count <= 0) {
            errno = count == 0 ? EIO : errno;
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

bool rt_read_in_pieces(int fd, uint64_t size, void (*on_bytes)(void *context, const void *data, size_t size),
                       void *context)
{
    enum { PIECE_BYTES = 256 << 10 };
    void *piece = rt_alloc_bulk(RT_MIN(size, PIECE_BYTES) + 1, 1);
    bool ok = true;
    for (uint64_t done = 0; ok && done < size; done += PIECE_BYTES) {
        size_t count = RT_MIN(size - done, PIECE_BYTES);
        ok = rt_read_all(fd, piece, count);
        if (ok) {
            on_bytes(context, piece, count);
        }
    }
    free(piece);
    return ok;
}

static bool read_open_file(struct rt_buffer *out, int fd, const char *path, size_t bytes_max, struct rt_error *err)
{
    struct stat status;
    if (fstat(fd, &status) != 0) {
        return rt_fail_errno(err, "%s", path);
    }
    if (!S_ISREG(status.st_mode)) {
        return rt_fail(err, RT_INVALID, "%s: is %s, not a file", path,
                       S_ISDIR(status.st_mode) ? "a folder" : "a pipe or device");
    }
    size_t size = (size_t)status.st_size;
    if (size > bytes_max) {
        return rt_fail(err, RT_LIMIT, "%s: %zu bytes is over the file size limit of %zu", path, size, bytes_max);
    }
    rt_buffer_release(out);
    *out = (struct rt_buffer){.data = rt_alloc_bulk(size + 1, 1), .capacity = size + 1};
    return rt_read_all(fd, rt_buffer_extend(out, size), size) || rt_fail_errno(err, "%s", path);
}

bool rt_read_file(struct rt_buffer *out, const char *path, size_t bytes_max, struct rt_error *err)
{
    /* O_NONBLOCK, or opening a named pipe would wait for a writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        return rt_fail_errno(err, "%s", path);
    }
    bool ok = read_open_file(out, fd, path, bytes_max, err);
    close(fd);
    return ok;
}

/* A folder that we may search but not list cannot be opened, and some network file systems sync none. Neither is a
 * reason to stop, as nothing more can be done. */
bool rt_sync_parent(const char *path, struct rt_error *err)
{
    char *folder = rt_path_folder(path);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = (fd >= 0 && fsync(fd) == 0) || errno == EACCES || errno == EINVAL || errno == ENOTSUP ||
              errno == ENOSYS || rt_fail_errno(err, "%s", folder);
    if (fd >= 0) {
        close(fd);
    }
    free(folder);
    return ok;
}

bool rt_make_folder(const char *path, mode_t mode, struct rt_error *err)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        return S_ISDIR(status.st_mode) || rt_fail(err, RT_IO, "%s: is a file, not a folder", path);
    }
    char *parent = rt_path_folder(path);
    bool ok = strcmp(parent, path) == 0 || rt_make_folder(parent, mode, err);
    free(parent);
    return ok && (mkdir(path, mode) == 0 || errno == EEXIST || rt_fail_errno(err, "%s", path));
}

const char *rt_path_last_part(const char *path)
{
    const char *part = path;
    for (const char *at = path; *at; at++) {
        part = *at == '/' || *at == '\\' ? at + 1 : part;
    }
    return part;
}

const char *rt_path_extension(const char *path)
{
    const char *dot = strrchr(rt_path_last_part(path), '.');
    return dot ? dot : path + strlen(path);
}

char *rt_path_folder(const char *path)
{
    char *scratch = rt_strdup(path);
    char *folder = rt_strdup(dirname(scratch));
    free(scratch);
    return folder;
}
