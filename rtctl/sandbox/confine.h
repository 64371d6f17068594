/* rtctl/sandbox/confine.h: has the kernel hold this process to its upload. Nothing here can be undone, and all of it
 * must be done before a second thread starts. Where the kernel cannot, these fail. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

struct confine_limits {
    uint64_t memory_bytes, file_bytes, cpu_s;
};

/* Loads every module first. Afterwards the process opens only what lies under the root, writes only new files in those
 * folders, and has no network, children or signals to send. It ends with its parent. */
bool confine_process(struct confine_limits limits, const char *root, char *const *folders, size_t folder_count,
                     struct rt_error *err);
/* Then: it only reads, and only under this folder. */
bool confine_to_reading(const char *folder, struct rt_error *err);
