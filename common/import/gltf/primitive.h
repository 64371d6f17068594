/* common/import/gltf/primitive.h: one primitive's arrays, plain or packed by Draco, on their way into the scene. */
#pragma once

#include "common/import/gltf/reader.h"

enum gltf_mode {
    GLTF_POINTS,
    GLTF_LINES,
    GLTF_LINE_LOOP,
    GLTF_LINE_STRIP,
    GLTF_TRIANGLES,
    GLTF_TRIANGLE_STRIP,
    GLTF_TRIANGLE_FAN,
};

/* A point becomes a tetrahedron, whose corners follow each other in the mesh, and a line joins two of those. */
enum { GLTF_POINT_CORNERS = 4 };

struct gltf_primitive {
    struct gltf *gltf;
    const cJSON *json, *attributes;
    enum gltf_mode mode;
    const struct draco_module *draco; /* this and the next two are NULL without Draco */
    struct draco_mesh *unpacked;
    const cJSON *draco_ids;
    uint32_t vertex_count;   /* in the file */
    struct gltf_picks picks; /* the file's vertex for each of the mesh's */
};

/* attributes.c. The primitive needs releasing even after a failure. */
bool gltf_primitive_open(struct gltf_primitive *primitive, struct gltf *gltf, const cJSON *json);
void gltf_primitive_release(struct gltf_primitive *primitive);
enum gltf_mode gltf_mode_of(struct gltf *gltf, const cJSON *primitive);
/* False if it is absent, too. It has an element for each vertex. */
bool gltf_attribute_open(struct gltf_primitive *primitive, const char *name, uint32_t width_min, uint32_t width_max,
                         struct gltf_accessor *out);
/* False if it has none, too. */
bool gltf_indices_open(struct gltf_primitive *primitive, struct gltf_accessor *out);

/* topology.c: sets the mesh's triangles and counts, and the primitive's picks. */
bool gltf_read_triangles(struct gltf_primitive *primitive, struct rt_mesh *mesh, uint32_t triangles_left);

/* Where one of a mesh's arrays comes from. */
struct gltf_array_source {
    char attribute[24];
    uint32_t array; /* its place in RT_VERTEX_ARRAYS */
    uint32_t width_min, width_max;
};

/* morphs.c: adds the morphs of those arrays to the scene. */
void gltf_read_morphs(struct gltf_primitive *primitive, const struct gltf_array_source *sources, size_t source_count,
                      struct rt_scene *scene, struct gltf_shape *shape);
/* skins.c: adds the joints' weights to the scene. */
void gltf_read_influences(struct gltf_primitive *primitive, struct rt_scene *scene, struct gltf_shape *shape);

/* shapes.c: converts a primitive, unless one with the same arrays has been. */
struct gltf_shape gltf_shape_of(struct gltf_reader *reader, const cJSON *json, const struct gltf_look *look);
