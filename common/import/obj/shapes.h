/* common/import/obj/shapes.h: the statements of an OBJ file that give its geometry. A zeroed struct is empty. */
#pragma once

#include "common/import/mesh/faces.h"
#include "common/import/text/lines.h"

enum obj_list { OBJ_POSITIONS, OBJ_UVS, OBJ_NORMALS, OBJ_LIST_COUNT };

struct obj_shapes {
    struct rt_faces faces;
    size_t counts[OBJ_LIST_COUNT], position_capacity, uv_capacity, triangle_capacity;
    /* A face may come before what it uses, so the highest number in each list is checked at the end. */
    struct {
        uint64_t number;
        size_t line;
    } highest[OBJ_LIST_COUNT];
    struct rt_vec3 *colors; /* of the first positions, as written; NaN for one that has none */
    size_t color_count, color_capacity, painted_count;
};

bool obj_read_position(struct obj_shapes *shapes, struct rt_line *line, struct rt_error *err);
bool obj_read_uv(struct obj_shapes *shapes, struct rt_line *line, struct rt_error *err);
bool obj_read_normal(struct obj_shapes *shapes, struct rt_line *line, struct rt_error *err);
/* ZBrush's comment #MRGB, which colours the positions in their order. */
void obj_read_paint(struct obj_shapes *shapes, struct rt_line *line);
bool obj_read_face(struct obj_shapes *shapes, struct rt_line *line, uint32_t part, uint32_t group,
                   struct rt_error *err);
/* Checks the indices, after which `faces` keeps the promises of its header. */
bool obj_shapes_finish(struct obj_shapes *shapes, struct rt_error *err);
void obj_shapes_release(struct obj_shapes *shapes);
