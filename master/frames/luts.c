#include "master/frames/luts.h"

#include "common/base/memory.h"
#include "common/scene/lut.h"
#include "master/frames/scene_parts.h"

#include <stdlib.h>

struct lut_set {
    atomic_uint reference_count;
    struct hash key;
    struct rt_scene scene; /* holds that table alone */
};

void luts_drop(struct lut_set *set)
{
    if (set && --set->reference_count == 0) {
        rt_scene_release(&set->scene);
        free(set);
    }
}

static bool refresh(struct master *master, const struct rt_buffer *manifest, struct rt_error *err)
{
    struct hash key;
    if (!bundle_hash_table(manifest->data, manifest->size, RT_TABLE_LUTS, &key, err)) {
        return false;
    }
    if (master->last_luts && hash_equal(&master->last_luts->key, &key)) {
        return true;
    }
    struct lut_set *set = rt_alloc(1, sizeof *set);
    set->reference_count = 1;
    set->key = key;
    struct bundle_loader *loader = bundle_loader_new(scene_read_blob, master->store);
    bool ok = bundle_load_table(loader, manifest->data, manifest->size, RT_TABLE_LUTS, &set->scene, err);
    bundle_loader_free(loader);
    luts_drop(ok ? master->last_luts : set);
    master->last_luts = ok ? set : master->last_luts;
    return ok;
}

bool luts_attach(struct master *master, const struct blob_ref *scene, struct rt_camera *camera, struct lut_set **held,
                 struct rt_error *err)
{
    *held = NULL;
    if (!rt_camera_uses_luts(camera)) {
        return true;
    }
    struct rt_buffer manifest = {0};
    bool ok = scene_read_blob(master->store, scene, &manifest, err) && refresh(master, &manifest, err) &&
              rt_camera_attach_luts(camera, master->last_luts->scene.lut_numbers,
                                    master->last_luts->scene.lut_number_count, err);
    rt_buffer_release(&manifest);
    if (ok) {
        *held = master->last_luts;
        (*held)->reference_count++;
    }
    return ok;
}
