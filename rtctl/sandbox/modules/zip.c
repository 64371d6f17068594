#include "rtctl/sandbox/modules/zip.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

static struct zip *open_zip(const char *path, uint64_t *member_count, struct rt_error *err)
{
    int code = 0;
    zip_t *zip = zip_open(path, ZIP_RDONLY, &code);
    if (!zip) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        rt_fail(err, RT_INVALID, "%s", zip_error_strerror(&cause));
        zip_error_fini(&cause);
        return NULL;
    }
    *member_count = (uint64_t)zip_get_num_entries(zip, 0);
    return zip;
}

static bool describe(struct zip *zip, uint64_t index, struct zip_member *out, struct rt_error *err)
{
    zip_stat_t status;
    zip_uint8_t system;
    zip_uint32_t attributes;
    if (zip_stat_index(zip, index, ZIP_FL_ENC_GUESS, &status) != 0 ||
        zip_file_get_external_attributes(zip, index, 0, &system, &attributes) != 0) {
        return rt_fail(err, RT_INVALID, "%s", zip_strerror(zip));
    }
    mode_t type = system == ZIP_OPSYS_UNIX || system == ZIP_OPSYS_OS_X ? attributes >> 16 & S_IFMT : 0;
    *out = (struct zip_member){status.name, status.size, type && !S_ISREG(type) && !S_ISDIR(type)};
    return true;
}

static bool copy(zip_file_t *file, uint64_t size, int fd, struct rt_error *err)
{
    static char piece[1 << 16];
    zip_int64_t count;
    while ((count = zip_fread(file, piece, sizeof piece)) > 0 && (uint64_t)count <= size) {
        for (ssize_t done = 0, written; done < count; done += written) {
            if ((written = write(fd, piece + done, (size_t)(count - done))) < 0) {
                return rt_fail_errno(err, "cannot unpack it");
            }
        }
        size -= (uint64_t)count;
    }
    if (count < 0) {
        return rt_fail(err, RT_INVALID, "%s", zip_file_strerror(file));
    }
    return (!count && !size) || rt_fail(err, RT_INVALID, "is not of the size that the archive gives for it");
}

static bool extract(struct zip *zip, uint64_t index, uint64_t size, int fd, struct rt_error *err)
{
    zip_file_t *file = zip_fopen_index(zip, index, 0);
    if (!file) {
        return rt_fail(err, RT_INVALID, "%s", zip_strerror(zip));
    }
    bool ok = copy(file, size, fd, err);
    zip_fclose(file);
    return ok;
}

const struct zip_module rt_module = {open_zip, describe, extract, zip_discard};
