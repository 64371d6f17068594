#include "worker/cache/folder.h"

#include "common/base/file.h"
#include "common/base/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_allowed(uid_t owner, uid_t expected)
{
    return owner == expected || owner == geteuid();
}

bool cache_folder_open(struct cache_folder *folder, const char *path, bool is_named, struct rt_error *err)
{
    struct stat target, name;
    bool keeps_owner = is_named && stat(path, &target) == 0 && lstat(path, &name) == 0;
    *folder = (struct cache_folder){.path = rt_strdup(path),
                                    .fd = -1,
                                    .owner = keeps_owner ? target.st_uid : geteuid(),
                                    .name_owner = keeps_owner ? name.st_uid : geteuid()};
    return cache_folder_reopen(folder, err);
}

bool cache_folder_is_current(const struct cache_folder *folder)
{
    struct stat held, named;
    return fstat(folder->fd, &held) == 0 && stat(folder->path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino && is_allowed(held.st_uid, folder->owner);
}

static bool check_opened(const struct cache_folder *folder, int fd, struct rt_error *err)
{
    struct stat target, name;
    if (fd < 0 || fstat(fd, &target) != 0 || lstat(folder->path, &name) != 0) {
        return rt_fail_errno(err, "%s", folder->path);
    }
    if (!is_allowed(target.st_uid, folder->owner) || !is_allowed(name.st_uid, folder->name_owner)) {
        return rt_fail(err, RT_IO, "%s belongs to another user: name another folder with --cache", folder->path);
    }
    return faccessat(fd, ".", W_OK, 0) == 0 || rt_fail_errno(err, "%s", folder->path);
}

bool cache_folder_reopen(struct cache_folder *folder, struct rt_error *err)
{
    if (rt_make_folder(folder->path, 0700, err)) {
        int fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        bool ok = check_opened(folder, fd, err);
        int spare_fd = ok ? folder->fd : fd;
        if (spare_fd >= 0) {
            close(spare_fd);
        }
        if (ok) {
            folder->fd = fd;
            return true;
        }
    }
    return rt_wrap(err, "cannot use the cache");
}

void cache_folder_close(struct cache_folder *folder)
{
    if (folder->fd >= 0) {
        close(folder->fd);
    }
    free(folder->path);
}
