/* rtctl/frames/images/existing.h: --skip-existing: which frames are in the output folder already. Zeroed at first. */
#pragma once

#include "common/base/list.h"
#include "common/scene/camera.h"
#include "rtctl/files/destination.h"

struct existing {
    size_t skipped_count, stale_count;
    struct rt_list unstamped; /* paths of files that were kept on trust */
};

/* Whether each of the frame's files has its fingerprint, or is somebody else's picture with none. */
bool existing_holds(struct existing *existing, const struct destination *destination, const struct rt_camera *frame);
void existing_report(const struct existing *existing, const struct destination *destination);
void existing_release(struct existing *existing);
