#include "common/base/scratch.h"

#include "common/base/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

const char *rt_scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

int rt_scratch_open(void)
{
    int fd = open(rt_scratch_folder(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) { /* NFS has no such files */
        char *path = rt_format("%s/rtfarm-XXXXXX", rt_scratch_folder());
        fd = mkostemp(path, O_CLOEXEC);
        if (fd >= 0) {
            unlink(path);
        }
        free(path);
    }
    return fd;
}
