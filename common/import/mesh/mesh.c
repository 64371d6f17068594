#include "common/import/mesh/mesh.h"

#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

struct rt_vec3 rt_keep_unit(struct rt_vec3 vector)
{
    return fabsf(rt_dot(vector, vector) - 1) <= 5e-7F ? vector : rt_unit(vector);
}

/* In double, where the areas of a tiny or huge model neither vanish nor overflow. */
static void add_face_normal(double (*sums)[3], const struct rt_vec3 *positions, const uint32_t corners[3])
{
    struct rt_vec3 a = positions[corners[0]], b = positions[corners[1]], c = positions[corners[2]];
    double u[3] = {(double)b.x - a.x, (double)b.y - a.y, (double)b.z - a.z};
    double v[3] = {(double)c.x - a.x, (double)c.y - a.y, (double)c.z - a.z};
    double x = u[1] * v[2] - u[2] * v[1], y = u[2] * v[0] - u[0] * v[2], z = u[0] * v[1] - u[1] * v[0];
    for (int corner = 0; corner < 3; corner++) {
        double *sum = sums[corners[corner]];
        sum[0] += x;
        sum[1] += y;
        sum[2] += z;
    }
}

static bool has_every_normal(const struct rt_mesh *mesh)
{
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (!mesh->normals || rt_is_zero(mesh->normals[vertex])) {
            return false;
        }
    }
    return true;
}

void rt_mesh_smooth(struct rt_mesh *mesh)
{
    if (has_every_normal(mesh)) {
        return;
    }
    double(*sums)[3] = rt_alloc_bulk(mesh->vertex_count, sizeof *sums);
    memset(sums, 0, mesh->vertex_count * sizeof *sums);
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        add_face_normal(sums, mesh->positions, mesh->triangles[triangle]);
    }
    bool had_some = mesh->normals;
    mesh->normals = had_some ? mesh->normals : rt_alloc_bulk(mesh->vertex_count, sizeof *mesh->normals);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (!had_some || rt_is_zero(mesh->normals[vertex])) {
            const double *sum = sums[vertex];
            double length = sqrt(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]);
            double factor = length > 0 ? 1 / length : 0;
            mesh->normals[vertex] =
                rt_vec3((float)(sum[0] * factor), (float)(sum[1] * factor), (float)(sum[2] * factor));
        }
    }
    free(sums);
}

/* Where a gathered vertex comes from. */
struct origin {
    uint32_t position, normal;
};

static void copy_vertex(struct rt_mesh *mesh, uint32_t vertex, const struct rt_vertex_lists *lists,
                        struct origin origin)
{
    mesh->positions[vertex] = lists->positions[origin.position];
    if (lists->normals) {
        mesh->normals[vertex] = rt_keep_unit(lists->normals[origin.normal]);
    }
    uint64_t pair = (uint64_t)(origin.position + lists->uv_shift);
    if (lists->uvs && pair < lists->uv_count) {
        memcpy(mesh->uvs[0][vertex], lists->uvs[pair], sizeof *mesh->uvs[0]);
    }
    if (lists->colors) {
        memcpy(mesh->colors[vertex], lists->colors[origin.position], sizeof *mesh->colors);
    }
}

struct rt_mesh *rt_mesh_gather(const struct rt_vertex_lists *lists, uint32_t (*triangles)[3], uint32_t triangle_count,
                               const uint32_t *normal_indices)
{
    size_t corner_count = 3 * (size_t)triangle_count;
    struct origin *origins =
        rt_alloc_bulk(normal_indices ? corner_count : RT_MIN(corner_count, lists->position_count), sizeof *origins);
    uint32_t count = 0, *corners = (uint32_t *)triangles;
    for (size_t corner = 0; corner < corner_count; corner++) {
        struct origin origin = {corners[corner], normal_indices ? normal_indices[corner] : corners[corner]};
        uint32_t *slot = &lists->slots[origin.position]; /* one more than its latest copy's index */
        if (!*slot || (normal_indices && origins[*slot - 1].normal != origin.normal)) {
            origins[count++] = origin;
            *slot = count;
        }
        corners[corner] = *slot - 1;
    }
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->vertex_count = count;
    mesh->triangle_count = triangle_count;
    mesh->triangles = triangles;
    mesh->positions = rt_alloc_bulk(count, sizeof *mesh->positions);
    mesh->normals = lists->normals ? rt_alloc_bulk(count, sizeof *mesh->normals) : NULL;
    mesh->uvs[0] = lists->uvs ? rt_alloc(count, sizeof *mesh->uvs[0]) : NULL;
    mesh->colors = lists->colors ? rt_alloc_bulk(count, sizeof *mesh->colors) : NULL;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        copy_vertex(mesh, vertex, lists, origins[vertex]);
        lists->slots[origins[vertex].position] = 0;
    }
    free(origins);
    return mesh;
}

/* Each face names four of the points, counter-clockwise. Faces share points to the bit, so no ray leaks between. */
static struct rt_mesh *mesh_of_quads(const struct rt_vec3 *points, const uint8_t (*faces)[4], uint32_t face_count)
{
    static const float UVS[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->vertex_count = 4 * face_count;
    mesh->triangle_count = 2 * face_count;
    mesh->positions = rt_alloc(mesh->vertex_count, sizeof *mesh->positions);
    mesh->uvs[0] = rt_alloc(mesh->vertex_count, sizeof *mesh->uvs[0]);
    mesh->triangles = rt_alloc(mesh->triangle_count, sizeof *mesh->triangles);
    for (uint32_t face = 0; face < face_count; face++) {
        uint32_t first = 4 * face, halves[2][3] = {{first, first + 1, first + 2}, {first, first + 2, first + 3}};
        for (int corner = 0; corner < 4; corner++) {
            mesh->positions[first + corner] = points[faces[face][corner]];
        }
        memcpy(mesh->uvs[0] + first, UVS, sizeof UVS);
        memcpy(mesh->triangles + 2 * face, halves, sizeof halves);
    }
    return mesh;
}

struct rt_mesh *rt_mesh_quad(struct rt_vec3 corner, struct rt_vec3 a, struct rt_vec3 b)
{
    static const uint8_t FACE[1][4] = {{0, 1, 2, 3}};
    struct rt_vec3 points[4] = {corner, rt_add(corner, a), rt_add(rt_add(corner, a), b), rt_add(corner, b)};
    return mesh_of_quads(points, FACE, 1);
}

struct rt_mesh *rt_mesh_prism(struct rt_vec3 corner, const struct rt_vec3 edges[3])
{
    /* Bit n of a point's number says whether it lies along edge n. */
    static const uint8_t FACES[6][4] = {{4, 5, 7, 6}, {1, 0, 2, 3}, {5, 1, 3, 7},
                                        {0, 4, 6, 2}, {6, 7, 3, 2}, {0, 1, 5, 4}};
    bool is_left_handed = rt_dot(rt_cross(rt_unit(edges[0]), rt_unit(edges[1])), rt_unit(edges[2])) < 0;
    struct rt_vec3 points[8];
    for (int point = 0; point < 8; point++) {
        points[point] = corner;
        for (int edge = 0; edge < 3; edge++) {
            bool is_along = (point >> edge & 1) != (edge == 0 && is_left_handed);
            points[point] = is_along ? rt_add(points[point], edges[edge]) : points[point];
        }
    }
    return mesh_of_quads(points, FACES, 6);
}
