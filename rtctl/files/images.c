#include "rtctl/files/images.h"

#include "common/base/log.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool images_prepare_folder(const char *folder, struct rt_error *err)
{
    return rt_make_folder(folder, 0777, err) &&
           (access(folder, W_OK | X_OK) == 0 || rt_fail_errno(err, "%s: cannot write to this folder", folder));
}

bool images_write(const char *folder, const char *name, const struct rt_buffer *bytes, const char *detail,
                  struct rt_error *err)
{
    if (rt_path_last_part(name) != name || !name[strspn(name, ".")]) {
        return rt_fail(err, RT_INVALID, "'%s' is not a plain file name", name);
    }
    char *path = strcmp(folder, ".") == 0 ? rt_strdup(name)
                                          : rt_format("%s%s%s", folder, *rt_path_last_part(folder) ? "/" : "", name);
    bool ok = rt_write_file(path, bytes->data, bytes->size, RT_WRITE_FAST, err);
    if (ok) {
        rt_log_info("wrote %s (%s)", path, detail);
    }
    free(path);
    return ok;
}
