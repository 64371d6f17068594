/* rtctl/frames/images/names.h: which frame writes each file of a job, so that none overwrites another's. Zeroed at
 * first. */
#pragma once

#include "common/base/error.h"
#include "common/base/list.h"
#include "common/base/map.h"
#include "common/scene/camera.h"

struct name_claim {
    char *image, *camera;
    const char *scene_path;
    bool is_skipped;
};

struct name_claims {
    struct rt_map by_image;
    struct rt_list claims; /* in order */
};

/* Borrows the scene's path until the release. Fails, naming both, if another frame has claimed one of the names. */
bool name_claims_add(struct name_claims *claims, const char *scene_path, const struct rt_camera *frame, bool is_skipped,
                     struct rt_error *err);
/* NULL if no frame has claimed the image. */
const struct name_claim *name_claims_find(const struct name_claims *claims, const char *image);
void name_claims_release(struct name_claims *claims);
