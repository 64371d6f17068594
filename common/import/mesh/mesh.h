/* common/import/mesh/mesh.h: making meshes, for all the readers. */
#pragma once

#include "common/scene/assets.h"

/* Like rt_unit, but a vector that is already of unit length keeps its bits, so a written scene reads back the same. */
struct rt_vec3 rt_keep_unit(struct rt_vec3 vector);

/* Gives each vertex without a normal the area-weighted mean of its triangles' normals. */
void rt_mesh_smooth(struct rt_mesh *mesh);

/* Lists that many meshes draw on. The arrays are borrowed; all but positions may be NULL. */
struct rt_vertex_lists {
    const struct rt_vec3 *positions, *normals;
    const float (*uvs)[2];
    const uint8_t (*colors)[4];
    size_t position_count, uv_count;
    int64_t uv_shift; /* vertex n has pair n + uv_shift, or (0, 0) where there is none */
    uint32_t *slots;  /* scratch space: position_count zeroes, left as they were found */
};

/* A mesh of only the vertices that the triangles use, in time linear in their count. Takes the triangles, whose
 * indices are in range. normal_indices has one entry a corner, or is NULL where normals go with positions. */
struct rt_mesh *rt_mesh_gather(const struct rt_vertex_lists *lists, uint32_t (*triangles)[3], uint32_t triangle_count,
                               const uint32_t *normal_indices);

/* The front faces a x b. Texture coordinates run from (0, 1) at the corner to (1, 0) opposite it. */
struct rt_mesh *rt_mesh_quad(struct rt_vec3 corner, struct rt_vec3 a, struct rt_vec3 b);
/* Six quads that face outward, whatever the order of the edges. */
struct rt_mesh *rt_mesh_prism(struct rt_vec3 corner, const struct rt_vec3 edges[3]);
