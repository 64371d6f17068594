#include "master/finish/tries.h"

#include <fcntl.h>
#include <unistd.h>

/* The count is the file's size. Where the disk refuses it, assembly goes on uncounted. */
bool tries_begin(const char *path, struct rt_error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0) {
        return true;
    }
    off_t count = lseek(fd, 0, SEEK_END);
    bool is_spent = count >= TRIES_MAX;
    if (is_spent || ftruncate(fd, count + 1) != 0) {
        unlink(path);
    }
    close(fd);
    return !is_spent || rt_fail(err, RT_LIMIT,
                                "the master was killed %d times while it assembled this frame, most likely for want "
                                "of memory",
                                TRIES_MAX);
}

void tries_end(const char *path)
{
    unlink(path);
}
