#include "worker/render/prepare/tangents.h"

#include "common/base/map.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* For each vertex, the first that is like it. */
static uint32_t *weld(const struct rt_mesh *mesh, uint32_t uv_set)
{
    uint32_t *firsts = rt_alloc_bulk(mesh->vertex_count, sizeof *firsts);
    struct rt_map seen = {0};
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        struct rt_vec3 p = mesh->positions[vertex], n = mesh->normals[vertex];
        const float *uv = mesh->uvs[uv_set][vertex];
        /* Adding 0 gives both zeros the same bits. */
        float key[] = {p.x + 0, p.y + 0, p.z + 0, n.x + 0, n.y + 0, n.z + 0, uv[0] + 0, uv[1] + 0};
        uint32_t *first = rt_map_entry(&seen, key, sizeof key);
        firsts[vertex] = *first = *first == RT_NONE ? vertex : *first;
    }
    rt_map_release(&seen);
    return firsts;
}

static struct rt_vec3 unit_across(struct rt_vec3 vector, struct rt_vec3 normal)
{
    struct rt_vec3 across = rt_sub(vector, rt_scale(normal, rt_dot(vector, normal)));
    double length = rt_length(across);
    return length > 1e-37 && length < 1e37 ? rt_scale(across, (float)(1 / length)) : rt_vec3(0, 0, 0);
}

/* Within 1e-4: Abramowitz and Stegun, 4.4.45. */
static float arc_cosine(float cosine)
{
    float x = RT_MIN(fabsf(cosine), 1);
    float angle = sqrtf(1 - x) * (1.5707288F + x * (-0.2121144F + x * (0.0742610F - x * 0.0187293F)));
    return cosine < 0 ? 3.14159265F - angle : angle;
}

static void add_triangle(struct vertex_tangents *tangents, const struct rt_mesh *mesh, uint32_t uv_set,
                         const uint32_t *firsts, const uint32_t corners[3])
{
    const float *uv0 = mesh->uvs[uv_set][corners[0]], *uv1 = mesh->uvs[uv_set][corners[1]];
    const float *uv2 = mesh->uvs[uv_set][corners[2]];
    float v1 = uv1[1] - uv0[1], v2 = uv2[1] - uv0[1], determinant = (uv1[0] - uv0[0]) * v2 - (uv2[0] - uv0[0]) * v1;
    if (determinant == 0) {
        return;
    }
    struct rt_vec3 edges[3];
    for (int corner = 0; corner < 3; corner++) {
        edges[corner] = rt_sub(mesh->positions[corners[(corner + 1) % 3]], mesh->positions[corners[corner]]);
    }
    struct rt_vec3 along_u = rt_scale(rt_add(rt_scale(edges[0], v2), rt_scale(edges[2], v1)), determinant > 0 ? 1 : -1);
    for (int corner = 0; corner < 3; corner++) {
        struct rt_vec3 normal = mesh->normals[corners[corner]];
        float angle =
            arc_cosine(-rt_dot(unit_across(edges[corner], normal), unit_across(edges[(corner + 2) % 3], normal)));
        struct rt_vec3 *sum = &tangents[firsts[corners[corner]]].by_side[tangent_side(determinant)];
        *sum = rt_add(*sum, rt_scale(unit_across(along_u, normal), angle));
    }
}

void tangents_fill(struct vertex_tangents *tangents, const struct rt_mesh *mesh, uint32_t uv_set)
{
    uint32_t *firsts = weld(mesh, uv_set);
    memset(tangents, 0, mesh->vertex_count * sizeof *tangents);
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        add_triangle(tangents, mesh, uv_set, firsts, mesh->triangles[index]);
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (int side = 0; side < 2; side++) {
            struct rt_vec3 sum = tangents[firsts[vertex]].by_side[side];
            tangents[vertex].by_side[side] = firsts[vertex] == vertex ? unit_across(sum, mesh->normals[vertex]) : sum;
        }
    }
    free(firsts);
}
