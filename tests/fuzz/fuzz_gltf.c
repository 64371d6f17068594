#include "common/animation/pose.h"
#include "common/scene/validate.h"
#include "tests/fuzz/model.h"

#include <assert.h>

static bool read_and_pose(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err)
{
    struct rt_source animated = *source;
    animated.options = &(struct rt_import_options){.allow_missing = true, .keeps_animation = true};
    if (!rt_read_gltf(scene, &animated, err)) {
        return false;
    }
    assert(rt_tables_validate(scene, err));
    bool ok = rt_pose_in_place(scene, (struct rt_moment){RT_PLAY_DEFAULT, 0.3}, NULL, err);
    /* A model's cameras are not valid until they are staged. */
    scene->camera_count = 0;
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_model(read_and_pose, data, size);
    return 0;
}
