#include "proto/messages/upload.h"

#include "common/base/file.h"

#include <limits.h>
#include <string.h>

static bool check_parts(const char *path, struct rt_error *err)
{
    for (int count = 1;; count++) {
        size_t length = strcspn(path, "/");
        if (length <= 2 && strspn(path, ".") >= length) {
            return rt_fail(err, RT_INVALID, "must lie inside the upload: relative, with no empty part, '.' or '..'");
        }
        if (length > NAME_MAX || count > UPLOAD_PATH_PARTS_MAX) {
            return rt_fail(err, RT_LIMIT, "is over the limit of %d parts of %d bytes", UPLOAD_PATH_PARTS_MAX, NAME_MAX);
        }
        if (!path[length]) {
            return true;
        }
        path += length + 1;
    }
}

static bool check_letters(const char *path, struct rt_error *err)
{
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        if (*at < ' ' || *at == '\\') {
            return rt_fail(err, RT_INVALID, "holds a control character or a backslash; folders are parted by /");
        }
    }
    return strlen(path) <= UPLOAD_PATH_BYTES_MAX ||
           rt_fail(err, RT_LIMIT, "is over the limit of %d bytes", UPLOAD_PATH_BYTES_MAX);
}

bool upload_check_path(const char *path, struct rt_error *err)
{
    return (check_letters(path, err) && check_parts(path, err)) || rt_wrap(err, "the path '%.200s'", path);
}

bool upload_is_zip(const char *path)
{
    return strcasecmp(rt_path_extension(path), ".zip") == 0;
}

bool upload_is_blend(const char *path)
{
    return strcasecmp(rt_path_extension(path), ".blend") == 0;
}
