/* common/scene/records.h: every record of the scene model, and the scene's tables of them.
 *
 * To add a field, put it in its struct and give it a line in records.c, with a new tag and a default that keeps the
 * meaning of what is stored. Storing, reading, range checks and fingerprints follow from that line. */
#pragma once

#include "common/scene/fields.h"
#include "common/scene/scene.h"

/* A camera's record and an output's leave out their names, and a camera's its outputs. */
extern const struct rt_record_kind RT_SETTINGS_RECORD, RT_OBJECT_RECORD, RT_MATERIAL_RECORD, RT_TEXTURE_RECORD,
    RT_LIGHT_RECORD, RT_CAMERA_RECORD, RT_OUTPUT_RECORD;
/* In animation.c. */
extern const struct rt_record_kind RT_NODE_RECORD, RT_DEFORMER_RECORD, RT_MORPH_RECORD, RT_DELTA_RECORD,
    RT_JOINT_RECORD, RT_INFLUENCE_RECORD, RT_FORMULA_RECORD, RT_CLIP_RECORD, RT_TRACK_RECORD, RT_NUMBER_RECORD;

enum rt_table {
    RT_TABLE_OBJECTS,
    RT_TABLE_MATERIALS,
    RT_TABLE_TEXTURES,
    RT_TABLE_LIGHTS,
    RT_TABLE_NAMES,
    RT_TABLE_LUTS,
    RT_TABLE_NODES, /* a still has none from here on */
    RT_TABLE_DEFORMERS,
    RT_TABLE_MORPHS,
    RT_TABLE_DELTAS,
    RT_TABLE_WEIGHTS,
    RT_TABLE_JOINTS,
    RT_TABLE_INFLUENCES,
    RT_TABLE_FORMULAS,
    RT_TABLE_CLIPS,
    RT_TABLE_TRACKS,
    RT_TABLE_NUMBERS,
    RT_TABLE_COUNT
};

/* What an index field may refer to, besides a table. */
enum { RT_TARGET_MESHES = RT_TABLE_COUNT, RT_TARGET_IMAGES, RT_TARGET_NAME, RT_TARGET_COUNT };

struct rt_table_kind {
    uint32_t tag; /* of its stored section; never reused */
    uint32_t count_max;
    const char *name;
    const struct rt_record_kind *record;
    size_t records_offset, count_offset, capacity_offset; /* in struct rt_scene */
};

extern const struct rt_table_kind RT_TABLES[RT_TABLE_COUNT];

void *rt_table_records(const struct rt_scene *scene, enum rt_table table);
uint32_t rt_table_count(const struct rt_scene *scene, enum rt_table table);
/* Adds count unset records, and returns the first. */
void *rt_table_extend(struct rt_scene *scene, enum rt_table table, size_t count);
/* Adds copies of the records, and returns the index of the first. */
uint32_t rt_table_append(struct rt_scene *scene, enum rt_table table, const void *records, size_t count);
/* False with RT_LIMIT if that many more records would pass the table's limit. */
bool rt_table_check_room(const struct rt_scene *scene, enum rt_table table, uint64_t count, struct rt_error *err);

/* Takes canonical bytes in pieces, for a hash. */
struct rt_feed {
    void (*take)(void *context, const void *data, size_t size);
    void *context;
};

/* One that appends to the buffer. */
struct rt_feed rt_buffer_feed(struct rt_buffer *buffer);

/* The settings and tables. The caller feeds the meshes and images, so that it can do those of many frames once. */
void rt_scene_feed(const struct rt_scene *scene, struct rt_feed feed);
void rt_record_feed(const struct rt_record_kind *kind, const void *record, struct rt_feed feed);
/* These are also an asset's stored bytes; proto/bundle/format.h describes them. */
void rt_mesh_feed(const struct rt_mesh *mesh, struct rt_feed feed);
void rt_image_feed(const struct rt_image *image, struct rt_feed feed);
