/* master/frames/scene_parts.h: the little that the master reads of a job's scene. On the store's queue. */
#pragma once

#include "common/film/manifests.h"
#include "master/store/store.h"
#include "proto/bundle/bundle.h"

/* For a bundle_loader whose context is the store, and for blobs up to a manifest's size. */
bool scene_read_blob(void *store, const struct blob_ref *ref, struct rt_buffer *out, struct rt_error *err);
/* The names that a multilayer file lists. The caller releases them, even after a failure. */
bool scene_read_manifests(struct store *store, const struct blob_ref *scene, struct rt_manifests *out,
                          struct rt_error *err);
