/* master/core/disk_watch.h: whether the state folder's disk is refusing writes. Loop thread only. */
#pragma once

#include "common/base/error.h"

#include <stdint.h>

enum { DISK_RETRY_MS = 1000 }; /* after the disk has refused something */

struct disk_watch {
    struct rt_error trouble; /* the first of the present spell */
    uint64_t trouble_ms;     /* 0 unless the disk is refusing writes */
    uint64_t failure_count;
};

/* Reports a failed write, or read, that will be tried again. */
void disk_watch_note(struct disk_watch *watch, const struct rt_error *err);
/* Ends a spell once the tries have stopped failing. */
void disk_watch_tick(struct disk_watch *watch);
