/* proto/bundle/format.h: how scenes and cameras are stored. Masters keep these bytes, so later releases must read them.
 *
 * manifest  [version, settings, objects, materials, textures, lights, meshes, images]    (msgpack)
 * section   [record_bytes, [part, ...]]; record_bytes is 0 for meshes and images
 * part      its bytes, if they are few; otherwise [hash, size] of the blob that holds them
 * camera    [version, name, record, [[name, record], ...]]; the list is of its outputs   (msgpack)
 *
 * A section is its parts in order, and a part holds whole items. All words are little-endian.
 *
 * record    a struct of common/scene as it lies in memory. A camera's runs from `view` up to `output_count`, and an
 *           output's from `format` on. A reader fills a short record with zeros, so a field may be added at a
 *           record's end if zero keeps the old meaning. Any other change raises the version.
 * mesh      struct mesh_header, then positions, normals, uvs and colors where present, then triangles
 * image     struct image_header, then texels */
#pragma once

#include "proto/bundle/bundle.h"
#include "proto/encoding/pack.h"

enum { BUNDLE_VERSION = 1 };

enum bundle_section {
    SECTION_OBJECTS,
    SECTION_MATERIALS,
    SECTION_TEXTURES,
    SECTION_LIGHTS,
    SECTION_MESHES,
    SECTION_IMAGES,
    SECTION_COUNT,
};

enum { MESH_HAS_NORMALS = 1, MESH_HAS_UVS = 2, MESH_HAS_COLORS = 4, MESH_HAS_ALL = 7 };

struct mesh_header {
    uint32_t vertex_count, triangle_count, arrays; /* MESH_HAS_ bits */
};

struct image_header {
    uint32_t width, height, format;
};

/* Meshes and images, handled alike. */
struct asset_kind {
    size_t (*encoded_size)(const void *asset);
    void (*encode)(const void *asset, struct rt_buffer *out);
    /* Takes one validated asset off the front of the bytes, or returns NULL. */
    void *(*decode)(struct byte_span *bytes, struct rt_error *err);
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

/* Reads the version that starts a manifest or a camera. False if it is from a later release. */
bool bundle_unpack_version(struct unpack_list *fields, struct rt_error *err);
void bundle_unpack_record(struct unpack_list *fields, void *out, size_t size);
