/* rtctl/sandbox/modules/zip.h: reading zip files, through libzip. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

struct zip;

struct zip_member {
    const char *name; /* UTF-8, as the archive spells it; it lasts as long as that is open */
    uint64_t size;    /* as the archive claims */
    bool is_special;  /* a link, a device or the like */
};

struct zip_module {
    struct zip *(*open)(const char *path, uint64_t *member_count, struct rt_error *err);
    bool (*describe)(struct zip *zip, uint64_t index, struct zip_member *out, struct rt_error *err);
    /* Writes no more than size bytes, and fails unless the member has just those and its checksum holds. */
    bool (*extract)(struct zip *zip, uint64_t index, uint64_t size, int fd, struct rt_error *err);
    void (*close)(struct zip *zip);
};
