/* proto/bundle/bundle.h: a scene as blobs named by their hashes.
 *
 * A bundle is one blob, the manifest, and the blobs that the manifest lists. It holds no camera: a frame is a
 * manifest's hash and an encoded camera, so moving the camera changes no blob. The format is in format.h.
 * Everything decoded here has passed common/scene/validate.h. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/pool.h"
#include "common/scene/matte.h"
#include "common/scene/records.h"
#include "proto/encoding/hash.h"

#define BLOB_BYTES_MAX (UINT64_C(16) << 30)
enum { BUNDLE_MANIFEST_BYTES_MAX = 32 << 20, CAMERA_ENCODED_BYTES_MAX = 8192 };

struct blob_ref {
    struct hash hash;
    uint64_t size;
};

/* Appends a few hundred bytes that later releases can also read. */
void camera_encode(const struct rt_camera *camera, struct rt_buffer *out);
bool camera_decode(struct rt_camera *out, const void *data, size_t size, struct rt_error *err);
/* All that it takes to show one of a camera's files: its output, and so many of that output's LUT numbers. */
void look_encode(const struct rt_camera *camera, uint32_t output_index, size_t lut_number_count, struct rt_buffer *out);
/* The output borrows *lut_numbers, which the caller frees even after a failure. */
bool look_decode(struct rt_output *out, float **lut_numbers, const void *data, size_t size, struct rt_error *err);

/* Holds the meshes and images of the last scene it wrote, so that those which frames share are hashed once. */
struct bundle_writer;

/* put_blob gets each distinct blob once in the writer's life, a manifest after the blobs it lists. It may take the
 * bytes, by copying the struct and zeroing the original. */
struct bundle_writer *bundle_writer_new(bool (*put_blob)(void *context, const struct blob_ref *ref,
                                                         struct rt_buffer *bytes, struct rt_error *err),
                                        void *context);
void bundle_writer_free(struct bundle_writer *writer);
/* Borrows a pool, on which bundle_write compresses images. */
void bundle_writer_use_pool(struct bundle_writer *writer, struct rt_pool *pool);
/* Fails if put_blob does, or if the manifest passes its limit. */
bool bundle_write(struct bundle_writer *writer, const struct rt_scene *scene, struct blob_ref *manifest,
                  struct rt_error *err);

/* The distinct blobs that a manifest lists, without reading any. The caller frees the array. */
bool bundle_list_blobs(const void *manifest, size_t size, struct blob_ref **refs, size_t *count, struct rt_error *err);

/* Gives scenes that name the same blob the same meshes and images, so that the renderer shares their BVHs. */
struct bundle_loader;

/* get_blob replaces out's content with bytes whose hash it has checked. */
struct bundle_loader *bundle_loader_new(bool (*get_blob)(void *context, const struct blob_ref *ref,
                                                         struct rt_buffer *out, struct rt_error *err),
                                        void *context);
void bundle_loader_free(struct bundle_loader *loader);
/* Borrows a pool, on which bundle_load inflates images. */
void bundle_loader_use_pool(struct bundle_loader *loader, struct rt_pool *pool);
/* The scene has no cameras. */
bool bundle_load(struct bundle_loader *loader, const void *manifest, size_t size, struct rt_scene *out,
                 struct rt_error *err);
/* Adds the records of one table to the scene, and reads no other blob. Only their own ranges are checked. */
bool bundle_load_table(struct bundle_loader *loader, const void *manifest, size_t size, enum rt_table table,
                       struct rt_scene *scene, struct rt_error *err);
/* Reads no blob. Manifests that give the same hash have the same table. */
bool bundle_hash_table(const void *manifest, size_t size, enum rt_table table, struct hash *out, struct rt_error *err);
/* As rt_matte_visit_names. It reads no mesh or image, and holds one part of the objects or materials at a time. */
bool bundle_visit_names(struct bundle_loader *loader, const void *manifest, size_t size, rt_on_matte_name *on_name,
                        void *context, struct rt_error *err);
/* Lets go of the meshes and images that no scene holds. */
void bundle_loader_trim(struct bundle_loader *loader);
