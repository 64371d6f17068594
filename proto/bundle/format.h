/* proto/bundle/format.h: how scenes and cameras are stored. Masters keep these bytes, so later releases must read them.
 *
 * manifest  [version, [section, ...]]                                                     (msgpack)
 * section   [tag, is_required, first_version, [part, ...]]. An empty section is left out
 * part      its bytes, if they are few; otherwise [hash, size] of the blob that holds them
 * camera    [version, name, rows, [[name, rows], ...]]; the list is of its outputs        (msgpack)
 * look      [camera, LUT numbers], both as bytes. That camera has one output                (msgpack)
 *
 * A section is its parts in order, and a part holds whole items. A reader skips a section whose tag it does not know,
 * unless it is required; the refusal names first_version, the format that brought that section. Words are
 * little-endian.
 *
 * rows      records as common/scene/fields.h stores them: the settings, a table of common/scene/records.h, a camera
 * meshes and images are as common/scene/stored_assets.h reads them; all but small images are as in packed_image.h
 *
 * format1.c reads version 1, and nothing else knows of it. */
#pragma once

#include "common/scene/records.h"
#include "common/scene/stored_assets.h"
#include "proto/bundle/bundle.h"
#include "proto/encoding/pack.h"

enum { BUNDLE_VERSION = 2 };

/* The tags of the sections that are no table. */
enum { TAG_SETTINGS = 1, TAG_MESHES, TAG_IMAGES };

/* In memory, a section is an enum rt_table or one of these. */
enum { SECTION_SETTINGS = RT_TABLE_COUNT, SECTION_MESHES, SECTION_IMAGES, SECTION_UNKNOWN };

struct part {
    uint32_t section;
    struct rt_bytes bytes; /* in the manifest, or NULL */
    struct blob_ref blob;  /* that holds them otherwise */
};

struct manifest {
    uint32_t version;
    struct part *parts;
    size_t part_count, part_capacity;
};

/* The caller frees the parts, even after a failure. They borrow from the data. */
bool manifest_unpack(struct manifest *out, const void *data, size_t size, struct rt_error *err);
/* Adds the next count parts of the list. */
void manifest_unpack_parts(struct manifest *manifest, uint32_t section, struct unpack_list *parts, size_t count);
/* Reads the version that starts a manifest or a camera. 0 if it is from a later release. */
uint32_t bundle_unpack_version(struct unpack_list *fields, struct rt_error *err);
/* Opens stored records of any version. bundle_decode_rows then fills that many, as this release has them. */
bool bundle_open_rows(struct rt_rows *out, uint32_t version, const struct rt_record_kind *kind, struct rt_bytes bytes,
                      struct rt_error *err);
bool bundle_decode_rows(uint32_t version, const struct rt_record_kind *kind, const struct rt_rows *rows, void *records,
                        struct rt_error *err);
bool bundle_decode_record(uint32_t version, const struct rt_record_kind *kind, struct rt_bytes bytes, void *record,
                          struct rt_error *err);

/* Meshes and images, handled alike. */
struct asset_kind {
    size_t (*raw_size)(const void *asset);
    void (*encode)(const void *asset, struct rt_pool *pool, struct rt_buffer *out);
    /* Takes one validated asset off the front of the bytes, or returns NULL. */
    void *(*decode)(struct rt_bytes *bytes, struct rt_pool *pool, struct rt_error *err);
    void (*hold)(void *asset);
    void (*drop)(void *asset);
    bool (*is_shared)(const void *asset);
};

extern const struct asset_kind MESH_ASSETS, IMAGE_ASSETS;

/* The assets of one part, each with a reference. */
struct asset_group {
    struct blob_ref ref;
    const struct asset_kind *kind;
    void **assets;
    size_t count, capacity;
};

/* Takes the caller's reference. */
void asset_group_add(struct asset_group *group, void *asset);
void asset_group_free(struct asset_group *group);
