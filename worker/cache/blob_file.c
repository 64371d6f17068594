#include "worker/cache/blob_file.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP_BYTES = 256 << 10 };

/* In steps, so that a long read shows progress, can be cancelled, and is hashed while still in the CPU's cache. */
static bool read_checked(int fd, const struct blob_ref *ref, struct render_control *control, struct rt_buffer *out,
                         struct rt_error *err)
{
    struct stat status;
    bool whole = fstat(fd, &status) == 0 && (uint64_t)status.st_size == ref->size, wanted = true;
    rt_buffer_release(out);
    if (whole) {
        *out = (struct rt_buffer){.data = rt_alloc_bulk(ref->size + 1, 1), .capacity = ref->size + 1};
    }
    struct hasher *hasher = hasher_new();
    while (whole && wanted && out->size < ref->size) {
        size_t size = RT_MIN(ref->size - out->size, READ_STEP_BYTES);
        uint8_t *piece = rt_buffer_extend(out, size);
        whole = rt_read_all(fd, piece, size);
        hasher_add(hasher, piece, whole ? size : 0);
        wanted = render_control_step(control);
    }
    struct hash hash = hasher_finish(hasher);
    hasher_free(hasher);
    if (!wanted) {
        return rt_fail(err, RT_CANCELLED, "cancelled");
    }
    return hash_equal(&hash, &ref->hash) || rt_fail(err, RT_INVALID, "is damaged");
}

bool blob_file_read(const char *folder, const struct blob_ref *ref, struct render_control *control,
                    struct rt_buffer *out, struct rt_error *err)
{
    char *path = rt_format("%s/%s", folder, hash_to_text(&ref->hash).text);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = fd >= 0 && read_checked(fd, ref, control, out, err);
    if (fd < 0) {
        rt_fail_errno(err, "%s", path);
        err->code = RT_NOT_FOUND;
    } else {
        close(fd);
        if (!ok && err->code == RT_INVALID) {
            unlink(path);
            rt_wrap(err, "%s", path);
        }
    }
    free(path);
    return ok;
}

bool blob_file_list(const char *folder, const struct blob_ref *manifest, struct blob_list *out, struct rt_error *err)
{
    struct rt_buffer bytes = {0};
    *out = (struct blob_list){0};
    bool ok = blob_file_read(folder, manifest, NULL, &bytes, err);
    if (ok && !bundle_list_blobs(bytes.data, bytes.size, &out->refs, &out->count, err)) {
        err->code = RT_PROTOCOL;
        ok = false;
    }
    rt_buffer_release(&bytes);
    return ok;
}
