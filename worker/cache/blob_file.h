/* worker/cache/blob_file.h: reads a file of the cache, and checks it against its name. Any process or thread. */
#pragma once

#include "proto/bundle/bundle.h"
#include "worker/render/control.h"

struct blob_list {
    struct blob_ref *refs; /* the caller frees them */
    size_t count;
};

/* Fails with RT_NOT_FOUND; with RT_INVALID, after deleting a damaged file; or with RT_CANCELLED. */
bool blob_file_read(const char *folder, const struct blob_ref *ref, struct render_control *control,
                    struct rt_buffer *out, struct rt_error *err);
/* The blobs that a manifest lists. Fails likewise, or with RT_PROTOCOL if the manifest makes no sense. */
bool blob_file_list(const char *folder, const struct blob_ref *manifest, struct blob_list *out, struct rt_error *err);
