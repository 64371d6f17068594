/* rtctl/frames/names.h: which frame writes each file of a job, so that none overwrites another's. */
#pragma once

#include "common/base/error.h"
#include "common/scene/camera.h"

struct name_claims {
    void *tree;
};

/* Borrows the scene's path until the release. Fails, naming both, if another frame has claimed one of the names. */
bool name_claims_add(struct name_claims *claims, const char *scene_path, const struct rt_camera *frame,
                     struct rt_error *err);
/* Fails if writing the claimed names into the folder would destroy a texture that has been read. */
bool name_claims_spare_textures(const struct name_claims *claims, const char *folder, struct rt_error *err);
void name_claims_release(struct name_claims *claims);
