/* common/import/gltf/document.h: a glTF file's JSON and bytes, with getters that check what they give.
 *
 * A getter that meets a value of the wrong kind fails the document and gives its fallback, so a run of them needs one
 * test, of has_failed. Only the first failure is kept. Its message starts with the place of the value, as in
 * meshes[2].primitives[0].indices. Every getter takes NULL for an owner, and treats a null as absent. */
#pragma once

#include "common/base/buffer.h"
#include "common/import/source.h"
#include "common/scene/records.h"

#include <cjson/cJSON.h>

enum {
    GLTF_KEYS_MAX = 1000, /* of one object, since each look-up goes through them */
    /* What is unpacked from a file may take this many bytes, and this many more for each of the file's and its
       buffers'. */
    GLTF_FREE_BYTES = 256 << 20,
    GLTF_GROWTH_MAX = 256,
};

/* A JSON array that is quick to index. */
struct gltf_list {
    const char *item_name;
    const cJSON **items;
    uint32_t count;
};

struct gltf {
    const struct rt_source *source;
    struct rt_error *err;
    bool has_failed;
    cJSON *root;
    struct gltf_list accessors, animations, buffers, views, cameras, images, lights, materials, meshes, nodes, samplers,
        scenes, skins, textures, variants;
    struct rt_bytes binary_chunk;
    struct rt_bytes *buffer_bytes, *view_bytes; /* NULL data until first used */
    struct rt_map buffer_files;                 /* the first buffer that named each file, by its device and inode */
    struct gltf_accessor *open_accessors;
    void **blocks; /* freed with the document */
    size_t block_count, block_capacity;
    uint64_t allowed_bytes;
};

/* Parses the source's text, which it borrows. The document needs releasing even after a failure. */
bool gltf_open(struct gltf *gltf, const struct rt_source *source, struct rt_error *err);
void gltf_release(struct gltf *gltf);

/* These return false. gltf_blame adopts an error that has been written to gltf->err. */
bool gltf_fail(struct gltf *gltf, const cJSON *place, const char *format, ...) RT_PRINTF(3, 4);
bool gltf_blame(struct gltf *gltf, const cJSON *place);
/* Counts bytes that are about to be unpacked, so that a small file cannot ask for endless memory or time. */
bool gltf_spend(struct gltf *gltf, const cJSON *place, uint64_t bytes);
/* The same, for that many more records in one of the scene's tables, within its own limit. */
bool gltf_spend_rows(struct gltf *gltf, const cJSON *place, const struct rt_scene *scene, enum rt_table table,
                     uint64_t count);
/* Takes memory, to free it with the document. */
void *gltf_keep(struct gltf *gltf, void *block);

const cJSON *gltf_get(const cJSON *owner, const char *key);
/* Fails if it is absent. */
const cJSON *gltf_need(struct gltf *gltf, const cJSON *owner, const char *key);
const cJSON *gltf_object(struct gltf *gltf, const cJSON *owner, const char *key);
const cJSON *gltf_array(struct gltf *gltf, const cJSON *owner, const char *key);
const cJSON *gltf_extension(struct gltf *gltf, const cJSON *owner, const char *name);
/* Of objects. It lasts as long as the document. */
struct gltf_list gltf_list_of(struct gltf *gltf, const cJSON *owner, const char *key, const char *item_name);
bool gltf_flag(struct gltf *gltf, const cJSON *owner, const char *key, bool fallback);
/* The empty text if it is absent. */
const char *gltf_text(struct gltf *gltf, const cJSON *owner, const char *key);
/* The place of the text in a list that ends in NULL; 0 if it is absent. */
uint32_t gltf_choice(struct gltf *gltf, const cJSON *owner, const char *key, const char *const *choices);
/* Brought within the range of a float. */
double gltf_number(struct gltf *gltf, const cJSON *owner, const char *key, double fallback);
/* Leaves the values as they are if the list is absent. */
void gltf_numbers(struct gltf *gltf, const cJSON *owner, const char *key, double *values, size_t count);
/* Three numbers, none below 0. */
struct rt_vec3 gltf_color(struct gltf *gltf, const cJSON *owner, const char *key, double fallback);
/* A whole number that is not negative; 0 for NULL. */
uint32_t gltf_whole(struct gltf *gltf, const cJSON *item);
/* Where in the list a number points; RT_NONE for NULL. */
uint32_t gltf_index(struct gltf *gltf, const cJSON *item, const struct gltf_list *list);
/* What it points at, or NULL. */
const cJSON *gltf_follow(struct gltf *gltf, const cJSON *item, const struct gltf_list *list);
/* The empty text unless the owner has a name. */
const char *gltf_name(const cJSON *owner);
