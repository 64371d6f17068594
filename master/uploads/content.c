#include "master/uploads/content.h"

#include "common/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool content_fail_disk(struct rt_error *err)
{
    bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return rt_fail(err, is_full ? RT_NO_MEMORY : RT_IO, "the master cannot store the upload: %s", strerror(errno));
}

/* Takes the path. */
static uint64_t size_at(char *path)
{
    struct stat status;
    uint64_t size = stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
    free(path);
    return size;
}

uint64_t content_received(const struct store *store, const struct blob_ref *content)
{
    if (size_at(store_upload_path(store, &content->hash)) == content->size) {
        return content->size;
    }
    /* A master that was killed as it checked the hash leaves a part of full size. Its last byte sets that off again. */
    uint64_t size = size_at(store_upload_part_path(store, &content->hash));
    return size < content->size ? size : content->size - 1;
}

/* A file without it is deleted. */
static bool has_hash(const char *path, const struct blob_ref *content)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    struct hash actual;
    bool was_read = hash_of_file(&actual, fd, content->size) && read(fd, &(char){0}, 1) == 0;
    close(fd);
    bool matches = was_read && hash_equal(&actual, &content->hash);
    if (!matches) {
        unlink(path);
    }
    return matches;
}

bool content_verify(const struct store *store, const struct blob_ref *content)
{
    char *path = store_upload_path(store, &content->hash);
    bool ok = has_hash(path, content);
    free(path);
    return ok;
}

/* It is not synced: each reading checks the hash anyway. */
static bool write_piece(const char *path, uint64_t offset, const struct rt_buffer *piece, struct rt_error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    bool ok = (fd >= 0 && lseek(fd, (off_t)offset, SEEK_SET) >= 0 && rt_write_all(fd, piece->data, piece->size)) ||
              content_fail_disk(err);
    if (fd >= 0) {
        close(fd);
    }
    return ok;
}

static bool put_in_place(const struct store *store, const struct blob_ref *content, const char *part,
                         struct rt_error *err)
{
    char *whole = store_upload_path(store, &content->hash);
    bool ok = (has_hash(part, content) ||
               rt_fail(err, RT_INVALID, "the bytes sent do not have that sha256; has the file changed meanwhile?")) &&
              (rename(part, whole) == 0 || content_fail_disk(err));
    free(whole);
    return ok;
}

bool content_append(const struct store *store, const struct blob_ref *content, uint64_t offset,
                    const struct rt_buffer *piece, struct rt_error *err)
{
    uint64_t received = content_received(store, content);
    if (received == content->size) {
        return true;
    }
    if (offset != received) {
        return rt_fail(err, RT_REFUSED, "the master has %" PRIu64 " bytes of this file; go on from there", received);
    }
    if (piece->size > content->size - offset) {
        return rt_fail(err, RT_INVALID, "this piece ends past the %" PRIu64 " bytes that were listed", content->size);
    }
    char *part = store_upload_part_path(store, &content->hash);
    bool ok = write_piece(part, offset, piece, err) &&
              (offset + piece->size < content->size || put_in_place(store, content, part, err));
    free(part);
    return ok;
}
