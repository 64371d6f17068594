#include "tests/fuzz/model.h"

#include "common/scene/validate.h"

#include <assert.h>
#include <stdlib.h>

void fuzz_model(bool (*read)(struct rt_scene *scene, const struct rt_source *source, struct rt_error *err),
                const uint8_t *data, size_t size)
{
    struct rt_source source = {.text = fuzz_terminated_copy(data, size),
                               .size = size,
                               .folder = "assets",
                               .cache = &(struct rt_asset_cache){0},
                               .warnings = &(struct rt_warnings){0},
                               .options = &(struct rt_import_options){.allow_missing = true},
                               .inputs = &(struct rt_inputs){0},
                               .origin = &(struct rt_origin){0}};
    struct rt_scene scene = {.settings.background_texture = RT_NONE};
    struct rt_error err = {0};
    if (read(&scene, &source, &err)) {
        assert(rt_scene_validate(&scene, &err) && fuzz_assets_are_valid(&scene));
    } else {
        assert(err.code && err.message[0]);
    }
    rt_scene_release(&scene);
    rt_asset_cache_release(source.cache);
    rt_warnings_release(source.warnings);
    rt_inputs_release(source.inputs);
    free(source.text);
}
