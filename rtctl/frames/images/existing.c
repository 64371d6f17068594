#include "rtctl/frames/images/existing.h"

#include "common/base/log.h"
#include "common/codecs/stamp.h"
#include "rtctl/terminal/text.h"

#include <stdlib.h>
#include <string.h>

bool existing_holds(struct existing *existing, const struct destination *destination, const struct rt_camera *frame)
{
    uint32_t verdicts = 0, unstamped = 0;
    for (uint32_t index = 0; index < frame->output_count; index++) {
        struct rt_stamp wanted;
        memcpy(wanted.bytes, frame->outputs[index].fingerprint, sizeof wanted.bytes);
        char *path = destination_path(destination, frame->outputs[index].name);
        enum rt_stamp_verdict verdict = rt_stamp_compare(path, &wanted);
        free(path);
        verdicts |= 1U << verdict;
        unstamped |= (uint32_t)(verdict == RT_STAMP_ABSENT) << index;
    }
    existing->stale_count += verdicts >> RT_STAMP_DIFFERS & 1;
    if (verdicts & (1U << RT_STAMP_DIFFERS | 1U << RT_STAMP_NO_PICTURE)) {
        return false;
    }
    existing->skipped_count++;
    for (uint32_t index = 0; index < frame->output_count; index++) {
        if (unstamped >> index & 1) {
            rt_list_append(&existing->unstamped, destination_path(destination, frame->outputs[index].name));
        }
    }
    return true;
}

void existing_report(const struct existing *existing, const struct destination *destination)
{
    if (existing->skipped_count) {
        rt_log_info("skipping %zu frame%s already in %s", existing->skipped_count, plural(existing->skipped_count),
                    destination->folder);
    }
    if (existing->stale_count) {
        rt_log_info("%zu frame%s in %s will be rendered again: unfinished, or of another scene or settings",
                    existing->stale_count, plural(existing->stale_count), destination->folder);
    }
}

void existing_release(struct existing *existing)
{
    rt_list_free_items(&existing->unstamped);
}
