/* tests/unit/worker/manifest.h: a manifest that lists any blobs as its meshes. It can be fetched, but not loaded. */
#pragma once

#include "proto/bundle/format.h"

static inline struct blob_ref write_manifest(struct rt_buffer *out, const struct blob_ref *refs, size_t count)
{
    pack_list(out, 2);
    pack_uint(out, BUNDLE_VERSION);
    pack_list(out, 1);
    pack_list(out, 4);
    pack_uint(out, TAG_MESHES);
    pack_bool(out, true);
    pack_uint(out, BUNDLE_VERSION);
    pack_list(out, count);
    for (size_t index = 0; index < count; index++) {
        pack_list(out, 2);
        pack_hash(out, &refs[index].hash);
        pack_uint(out, refs[index].size);
    }
    return (struct blob_ref){hash_of(out->data, out->size), out->size};
}
