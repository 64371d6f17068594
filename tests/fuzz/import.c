#include "tests/fuzz/import.h"

#include "common/base/memory.h"
#include "common/import/import.h"
#include "common/scene/validate.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

char *fuzz_terminated_copy(const uint8_t *data, size_t size)
{
    char *copy = rt_alloc(size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

bool fuzz_assets_are_valid(const struct rt_scene *scene)
{
    struct rt_error err;
    bool ok = true;
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        ok = ok && rt_mesh_validate(scene->meshes[index], &err);
    }
    for (uint32_t index = 0; index < scene->image_count; index++) {
        ok = ok && rt_image_validate(scene->images[index], &err);
    }
    return ok;
}

void fuzz_import(const char *path, const uint8_t *data, size_t size)
{
    char *text = fuzz_terminated_copy(data, size);
    struct rt_importer *importer = rt_importer_new(NULL);
    struct rt_scene scene = {0};
    struct rt_error err = {0};
    if (rt_import_text(importer, &scene, path, text, size, &err)) {
        assert(scene.camera_count > 0 && fuzz_assets_are_valid(&scene));
    } else {
        assert(err.code && strncmp(err.message, path, strlen(path)) == 0);
    }
    rt_scene_release(&scene);
    rt_importer_free(importer);
    free(text);
}
