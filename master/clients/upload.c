#include "master/clients/upload.h"

#include "common/base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool upload_check_hash(const struct hash *actual, const struct blob_ref *ref, struct rt_error *err)
{
    return hash_equal(actual, &ref->hash) ||
           rt_fail(err, RT_PROTOCOL, "blob %s does not match its hash", hash_to_text(&ref->hash).text);
}

static bool append(const char *path, const struct rt_buffer *chunk, uint64_t offset, bool is_last, struct rt_error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool ok = (fd >= 0 && rt_write_all(fd, chunk->data, chunk->size) && (!is_last || fsync(fd) == 0)) ||
              rt_fail_errno(err, "%s", path);
    if (fd >= 0) {
        /* The disk starts on this chunk while the next arrives, which leaves little for the sync. */
        sync_file_range(fd, (off_t)offset, (off_t)chunk->size, SYNC_FILE_RANGE_WRITE);
        close(fd);
    }
    return ok;
}

static bool put_in_place(struct upload *upload, const struct store *store, const char *path, struct rt_error *err)
{
    struct hash actual = hasher_finish(upload->hasher);
    char *blob_path = store_blob_path(store, &upload->ref.hash);
    bool ok = upload_check_hash(&actual, &upload->ref, err) &&
              (rename(path, blob_path) == 0 || rt_fail_errno(err, "%s", blob_path));
    free(blob_path);
    if (ok) {
        hasher_free(upload->hasher);
        upload->hasher = NULL;
    }
    return ok;
}

bool upload_write(struct upload *upload, const struct store *store, const struct rt_buffer *chunk, struct rt_error *err)
{
    upload->hasher = upload->hasher ? upload->hasher : hasher_new();
    hasher_add(upload->hasher, chunk->data, chunk->size);
    bool is_last = upload->written_bytes + chunk->size == upload->ref.size;
    char *path = store_incoming_path(store, upload->serial);
    bool ok = append(path, chunk, upload->written_bytes, is_last, err) &&
              (!is_last || put_in_place(upload, store, path, err));
    upload->written_bytes += chunk->size;
    free(path);
    return ok;
}

void upload_abandon(struct upload *upload, const struct store *store)
{
    if (upload->hasher) {
        char *path = store_incoming_path(store, upload->serial);
        unlink(path);
        free(path);
        hasher_free(upload->hasher);
        upload->hasher = NULL;
    }
}
