/* common/import/mesh/faces.h: faces as files list them, where each corner picks its own position, coordinates and
 * normal, and their way to meshes. A zeroed struct is empty, and it owns its arrays. */
#pragma once

#include "common/base/index.h"
#include "common/base/pool.h"
#include "common/import/model/origin.h"
#include "common/scene/assets.h"

/* Of a concave face. The time to cut it into triangles grows as the square. */
enum { RT_CORNERS_MAX = 10000 };

/* Any other smoothing group is smooth within itself, whatever the angles. */
#define RT_GROUP_FLAT 0U
#define RT_GROUP_BY_ANGLE RT_NONE

/* Triangles that stand for one face, as a fan round its first corner. */
struct rt_fan {
    uint32_t first_triangle, corner_count;
};

struct rt_faces {
    struct rt_vec3 *positions;
    double (*exact_positions)[3]; /* in place of those, until rt_faces_rebase */
    uint8_t (*colors)[4];         /* of each position, or NULL */
    uint32_t position_count;
    struct rt_vec3 *normals; /* unit or zero */
    size_t normal_count, normal_capacity;
    float (*uvs)[2];

    uint32_t triangle_count;
    uint32_t (*triangles)[3]; /* positions, all in range */
    /* Each of these has an item a triangle, or is NULL. */
    uint32_t (*uv_corners)[3], (*normal_corners)[3]; /* in range, or RT_NONE */
    uint32_t *groups;                                /* NULL is RT_GROUP_BY_ANGLE */
    uint32_t *parts;                                 /* NULL is part 0 */
    uint8_t (*face_colors)[4];                       /* these replace the positions' */

    struct rt_fan *fans; /* the faces of more than three corners */
    size_t fan_count, fan_capacity;
};

/* Notes that the latest triangles are one face. */
void rt_faces_end_face(struct rt_faces *faces, uint32_t corner_count);
/* Lets the origin be chosen, and subtracts it from the positions. */
void rt_faces_rebase(struct rt_faces *faces, struct rt_origin *origin);
/* polygons.c: cuts anew the faces whose fans reach outside them. */
bool rt_faces_cut_concave(struct rt_faces *faces, struct rt_error *err);
/* normals.c: gives the corners that have no normal one that is smooth across gentle edges, or within a group. */
void rt_faces_smooth(struct rt_faces *faces, struct rt_pool *pool);
/* A mesh for each part, or NULL for one with no triangles. The caller frees the list. */
struct rt_mesh **rt_faces_split(const struct rt_faces *faces, uint32_t part_count);
void rt_faces_release(struct rt_faces *faces);
