/* From a primitive's mode and indices to triangles over only the vertices that they use. */
#include "common/base/memory.h"
#include "common/import/gltf/primitive.h"

#include <stdlib.h>
#include <string.h>

enum { POINT_TRIANGLES = 4, LINE_TRIANGLES = 12 };

static uint64_t count_triangles(enum gltf_mode mode, uint64_t corner_count)
{
    switch (mode) {
    case GLTF_POINTS:
        return POINT_TRIANGLES * corner_count;
    case GLTF_LINES:
        return LINE_TRIANGLES * (corner_count / 2);
    case GLTF_LINE_LOOP:
    case GLTF_LINE_STRIP:
        return corner_count < 2 ? 0 : LINE_TRIANGLES * (corner_count - (mode == GLTF_LINE_STRIP));
    case GLTF_TRIANGLES:
        return corner_count / 3;
    case GLTF_TRIANGLE_STRIP:
    case GLTF_TRIANGLE_FAN:
        break;
    }
    return corner_count < 3 ? 0 : corner_count - 2;
}

static int by_value(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Many primitives may draw on one long list of vertices. Renumbers the corners. */
static struct gltf_picks pick_used(uint32_t *corners, uint32_t count, uint32_t least, uint32_t most)
{
    if (most - least < count) {
        for (uint32_t index = 0; least && index < count; index++) {
            corners[index] -= least;
        }
        return (struct gltf_picks){NULL, least, most - least + 1};
    }
    uint32_t *list = rt_copy(corners, count, sizeof *list), used_count = 0;
    qsort(list, count, sizeof *list, by_value);
    for (uint32_t index = 0; index < count; index++) {
        if (!used_count || list[index] != list[used_count - 1]) {
            list[used_count++] = list[index];
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        corners[index] =
            (uint32_t)((uint32_t *)bsearch(&corners[index], list, used_count, sizeof *list, by_value) - list);
    }
    return (struct gltf_picks){list, 0, used_count};
}

/* The caller frees them, even after a failure. */
static uint32_t *read_corners(struct gltf_primitive *primitive, const struct gltf_accessor *indices, uint32_t count)
{
    uint32_t *corners = rt_alloc_bulk(count, sizeof *corners), least = UINT32_MAX, most = 0;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t corner = corners[at] = indices ? gltf_whole_at(indices, at, 0) : at;
        if (corner >= primitive->vertex_count) {
            const cJSON *link = gltf_get(primitive->json, "indices");
            gltf_fail(primitive->gltf, link ? link : primitive->json, "index %u is %u, but there are only %u vertices",
                      at, corner, primitive->vertex_count);
            return corners;
        }
        least = RT_MIN(least, corner);
        most = RT_MAX(most, corner);
    }
    primitive->picks = pick_used(corners, count, least, most);
    return corners;
}

static void set_triangle(uint32_t triangle[3], uint32_t a, uint32_t b, uint32_t c)
{
    triangle[0] = a;
    triangle[1] = b;
    triangle[2] = c;
}

static void join_surface(enum gltf_mode mode, const uint32_t *corners, struct rt_mesh *mesh)
{
    for (uint32_t at = 0; at < mesh->triangle_count; at++) {
        if (mode == GLTF_TRIANGLE_STRIP) {
            set_triangle(mesh->triangles[at], corners[at], corners[at + 1 + at % 2], corners[at + 2 - at % 2]);
        } else {
            set_triangle(mesh->triangles[at], corners[at + 1], corners[at + 2], corners[0]);
        }
    }
}

static void join_points(const uint32_t *corners, struct rt_mesh *mesh)
{
    for (uint32_t at = 0; at < mesh->triangle_count; at++) {
        uint32_t first = GLTF_POINT_CORNERS * corners[at / POINT_TRIANGLES], face = at % POINT_TRIANGLES;
        set_triangle(mesh->triangles[at], first + (face ^ 1), first + (face ^ 2), first + (face ^ 3));
    }
}

/* Sweeps each edge of the tetrahedron from one end to the other, which shows a width from every side. */
static void join_lines(enum gltf_mode mode, const uint32_t *corners, uint32_t corner_count, struct rt_mesh *mesh)
{
    uint32_t(*triangle)[3] = mesh->triangles;
    for (uint32_t line = 0; line < mesh->triangle_count / LINE_TRIANGLES; line++) {
        uint32_t at = mode == GLTF_LINES ? 2 * line : line;
        uint32_t from = GLTF_POINT_CORNERS * corners[at], to = GLTF_POINT_CORNERS * corners[(at + 1) % corner_count];
        for (uint32_t a = 0; a < GLTF_POINT_CORNERS; a++) {
            for (uint32_t b = a + 1; b < GLTF_POINT_CORNERS; b++) {
                set_triangle(*triangle++, from + a, from + b, to + b);
                set_triangle(*triangle++, from + a, to + b, to + a);
            }
        }
    }
}

static void repeat_picks(struct gltf_picks *picks)
{
    uint32_t count = GLTF_POINT_CORNERS * picks->count, *list = rt_alloc(count, sizeof *list);
    for (uint32_t index = 0; index < count; index++) {
        list[index] = gltf_pick(*picks, index / GLTF_POINT_CORNERS);
    }
    free((void *)picks->list);
    *picks = (struct gltf_picks){list, 0, count};
}

bool gltf_read_triangles(struct gltf_primitive *primitive, struct rt_mesh *mesh, uint32_t triangles_left)
{
    struct gltf *gltf = primitive->gltf;
    enum gltf_mode mode = primitive->mode;
    struct gltf_accessor indices;
    bool is_indexed = gltf_indices_open(primitive, &indices);
    uint32_t corner_count = is_indexed ? indices.count : primitive->vertex_count;
    uint64_t triangle_count = count_triangles(mode, corner_count);
    if (!gltf->has_failed && triangle_count > triangles_left) {
        rt_fail(gltf->err, RT_LIMIT, "the model's triangles are over the limit of %d", RT_TRIANGLES_MAX);
        return gltf_blame(gltf, primitive->json);
    }
    if (!gltf_spend(gltf, primitive->json, triangle_count * sizeof *mesh->triangles) || !triangle_count) {
        return !gltf->has_failed;
    }
    uint32_t *corners = read_corners(primitive, is_indexed ? &indices : NULL, corner_count);
    if (gltf->has_failed) {
        free(corners);
        return false;
    }
    mesh->triangle_count = (uint32_t)triangle_count;
    mesh->triangles = mode == GLTF_TRIANGLES ? (void *)corners : rt_alloc_bulk(triangle_count, sizeof *mesh->triangles);
    if (mode > GLTF_TRIANGLES) {
        join_surface(mode, corners, mesh);
    } else if (mode == GLTF_POINTS) {
        join_points(corners, mesh);
    } else if (mode < GLTF_TRIANGLES) {
        join_lines(mode, corners, corner_count, mesh);
    }
    if (mode < GLTF_TRIANGLES) {
        repeat_picks(&primitive->picks);
    }
    if (mode != GLTF_TRIANGLES) {
        free(corners);
    }
    mesh->vertex_count = primitive->picks.count;
    return true;
}
