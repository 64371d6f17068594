#include "master/core/disk_watch.h"

#include "common/base/clock.h"
#include "common/base/log.h"

enum { QUIET_MS = 2 * DISK_RETRY_MS + 500 };

void disk_watch_note(struct disk_watch *watch, const struct rt_error *err)
{
    if (watch->trouble_ms == 0) {
        rt_log_error("%s; nothing is lost, and the master keeps trying", err->message);
        watch->trouble = *err;
    }
    watch->trouble_ms = rt_now_ms();
    watch->failure_count++;
}

void disk_watch_tick(struct disk_watch *watch)
{
    if (watch->trouble_ms != 0 && rt_now_ms() - watch->trouble_ms > QUIET_MS) {
        watch->trouble_ms = 0;
        rt_log_info("the state folder takes writes again");
    }
}
