/* rtctl/sandbox/unpack.h: an upload's zip files, as folders. Only plain files come out, and no zip file inside them. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

/* What all of an upload's zip files may take together. */
struct unpack_budget {
    uint64_t bytes_max;
    uint64_t archive_bytes, bytes, entry_count; /* so far */
};

/* Into a folder that exists and is empty. Errors start with its name. What is too large is refused before any of it is
 * written. */
bool unpack_zip(const char *archive, const char *folder, struct unpack_budget *budget, struct rt_error *err);
