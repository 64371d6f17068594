/* common/import/warnings.h: a file's warnings, held back until it has been read, so that an error stands alone.
 *
 * A zeroed struct is empty. One serves all the files of a job, since an animation repeats its warnings. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/list.h"
#include "common/base/map.h"

struct rt_warnings {
    struct rt_buffer texts; /* each ends in a 0 byte */
    size_t count;
    struct rt_map file_counts; /* by text: for how many files it was printed */
    struct rt_list printed;    /* for all files, as they were printed */
};

/* Whether a further warning would only be counted, so that working out its text is wasted. */
bool rt_warnings_are_full(const struct rt_warnings *warnings);
void rt_warnings_add(struct rt_warnings *warnings, const char *format, ...) RT_PRINTF(2, 3);
void rt_warnings_print(struct rt_warnings *warnings, const char *path);
void rt_warnings_clear(struct rt_warnings *warnings);
void rt_warnings_release(struct rt_warnings *warnings);
