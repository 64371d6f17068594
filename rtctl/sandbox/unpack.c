#include "rtctl/sandbox/unpack.h"

#include "common/base/memory.h"
#include "common/base/module.h"
#include "proto/messages/upload.h"
#include "rtctl/sandbox/modules/zip.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Models shrink to a tenth or so. Only a flat picture does far better, and those are small. */
enum { GROWTH_MAX = 100, GROWTH_ALLOWANCE_BYTES = 256 << 20 };

struct unpacking {
    const struct zip_module *module;
    struct zip *zip;
    uint64_t member_count;
    const char *folder;
    struct unpack_budget *budget;
};

static bool spend_bytes(struct unpack_budget *budget, uint64_t size, struct rt_error *err)
{
    uint64_t bytes_max = RT_MIN(budget->bytes_max, GROWTH_ALLOWANCE_BYTES + GROWTH_MAX * budget->archive_bytes);
    if (size > bytes_max - budget->bytes) {
        return rt_fail(err, RT_LIMIT, "unpacked, it is over the limit of %" PRIu64 " MiB (%s)", bytes_max >> 20,
                       bytes_max == budget->bytes_max ? "rtmaster --upload-space" : "256 MiB and 100 times its size");
    }
    budget->bytes += size;
    return true;
}

static bool fail_too_many(struct rt_error *err)
{
    return rt_fail(err, RT_LIMIT, "it is over the limit of %d files and folders", UPLOAD_FILES_MAX);
}

static bool spend_entry(struct unpack_budget *budget, struct rt_error *err)
{
    return ++budget->entry_count <= UPLOAD_FILES_MAX ? spend_bytes(budget, UPLOAD_ENTRY_BYTES, err)
                                                     : fail_too_many(err);
}

/* Some of Windows' tools write backslashes, and tar's habit is to start with "./". Empty for a folder. */
static char *path_of(const struct zip_member *member)
{
    char *path = rt_strdup(member->name + (strncmp(member->name, "./", 2) == 0 ? 2 : 0));
    for (char *at = path; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    if (*path && path[strlen(path) - 1] == '/') {
        *path = 0;
    }
    return path;
}

static bool check_member(const struct unpacking *unpacking, uint64_t index, struct rt_error *err)
{
    struct zip_member member;
    if (!unpacking->module->describe(unpacking->zip, index, &member, err)) {
        return false;
    }
    if (member.is_special) {
        return rt_fail(err, RT_INVALID, "'%.200s' is a link or a device; pack the file itself", member.name);
    }
    char *path = path_of(&member);
    bool ok = !*path || (upload_check_path(path, err) && spend_entry(unpacking->budget, err) &&
                         spend_bytes(unpacking->budget, member.size, err));
    free(path);
    return ok;
}

static bool make_parents(const struct unpacking *unpacking, char *path, struct rt_error *err)
{
    bool ok = true;
    for (char *slash = path + strlen(unpacking->folder); ok && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        ok = mkdir(path, 0700) == 0 ? spend_entry(unpacking->budget, err)
                                    : errno == EEXIST || rt_fail_errno(err, "cannot make its folder");
        *slash = '/';
    }
    return ok;
}

static bool write_member(const struct unpacking *unpacking, uint64_t index, uint64_t size, char *path,
                         struct rt_error *err)
{
    if (!make_parents(unpacking, path, err)) {
        return false;
    }
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) {
        return errno == EEXIST || errno == ENOTDIR
                   ? rt_fail(err, RT_INVALID, "another file has its name or its folder's")
                   : rt_fail_errno(err, "cannot unpack it");
    }
    bool ok = unpacking->module->extract(unpacking->zip, index, size, fd, err);
    close(fd);
    return ok;
}

static bool unpack_member(const struct unpacking *unpacking, uint64_t index, struct rt_error *err)
{
    struct zip_member member;
    if (!unpacking->module->describe(unpacking->zip, index, &member, err)) {
        return false;
    }
    char *inner = path_of(&member), *path = rt_format("%s/%s", unpacking->folder, inner);
    bool ok = !*inner || write_member(unpacking, index, member.size, path, err) || rt_wrap(err, "%.200s", inner);
    free(path);
    free(inner);
    return ok;
}

static bool unpack_members(const struct unpacking *unpacking, struct rt_error *err)
{
    bool ok = unpacking->member_count <= UPLOAD_FILES_MAX || fail_too_many(err);
    for (uint64_t index = 0; ok && index < unpacking->member_count; index++) {
        ok = check_member(unpacking, index, err);
    }
    for (uint64_t index = 0; ok && index < unpacking->member_count; index++) {
        ok = unpack_member(unpacking, index, err);
    }
    return ok;
}

bool unpack_zip(const char *archive, const char *folder, struct unpack_budget *budget, struct rt_error *err)
{
    struct unpacking unpacking = {.module = rt_module_load("zip", err), .folder = folder, .budget = budget};
    struct stat status;
    budget->archive_bytes += stat(archive, &status) == 0 ? (uint64_t)status.st_size : 0;
    unpacking.zip = unpacking.module ? unpacking.module->open(archive, &unpacking.member_count, err) : NULL;
    bool ok = unpacking.zip && unpack_members(&unpacking, err);
    if (unpacking.zip) {
        unpacking.module->close(unpacking.zip);
    }
    return ok || rt_wrap(err, "%.200s", folder);
}
