#include "master/frames/scene_parts.h"

#include "common/base/file.h"

#include <stdlib.h>

bool scene_read_blob(void *store, const struct blob_ref *ref, struct rt_buffer *out, struct rt_error *err)
{
    uint64_t size;
    rt_buffer_release(out);
    char *path = store_blob_path(store, &ref->hash);
    bool ok = store_read_blob(store, &ref->hash, &size, out, err) &&
              (out->size == size || rt_read_file(out, path, BUNDLE_MANIFEST_BYTES_MAX, err));
    free(path);
    struct hash actual = hash_of(out->data, out->size);
    return ok && (hash_equal(&actual, &ref->hash) ||
                  rt_fail(err, RT_INVALID, "the master's copy of its scene is damaged; submit the job again"));
}

bool scene_read_manifests(struct store *store, const struct blob_ref *scene, struct rt_manifests *out,
                          struct rt_error *err)
{
    struct rt_buffer bundle = {0};
    struct rt_manifest_builder builder = {.manifests = out};
    struct bundle_loader *loader = bundle_loader_new(scene_read_blob, store);
    bool ok = scene_read_blob(store, scene, &bundle, err) &&
              bundle_visit_names(loader, bundle.data, bundle.size, rt_manifest_builder_add, &builder, err);
    bundle_loader_free(loader);
    rt_manifest_builder_release(&builder);
    rt_buffer_release(&bundle);
    return ok;
}
