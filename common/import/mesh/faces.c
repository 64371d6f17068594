#include "common/import/mesh/faces.h"

#include "common/base/memory.h"
#include "common/import/mesh/bins.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* How many of a position's latest vertices a corner is compared with, which keeps an apex from taking square time. */
enum { SEARCH_STEPS_MAX = 32 };

void rt_faces_end_face(struct rt_faces *faces, uint32_t corner_count)
{
    if (corner_count > 3) {
        faces->fans = rt_grow(faces->fans, &faces->fan_capacity, faces->fan_count + 1, sizeof *faces->fans);
        faces->fans[faces->fan_count++] = (struct rt_fan){faces->triangle_count + 2 - corner_count, corner_count};
    }
}

static inline void read_position(const struct rt_faces *faces, size_t index, double out[3])
{
    const double *exact = faces->exact_positions ? faces->exact_positions[index] : NULL;
    out[0] = exact ? exact[0] : faces->positions[index].x;
    out[1] = exact ? exact[1] : faces->positions[index].y;
    out[2] = exact ? exact[2] : faces->positions[index].z;
}

/* By the triangles' first corners, since files hold stray positions, often at zero. */
static void choose_origin(const struct rt_faces *faces, struct rt_origin *origin)
{
    enum { FEW_TRIANGLES = 1000 };
    double lo[3] = {INFINITY, INFINITY, INFINITY}, hi[3] = {-INFINITY, -INFINITY, -INFINITY}, point[3];
    size_t step = faces->triangle_count > FEW_TRIANGLES ? 3 : 1;
    for (size_t corner = 0; corner < 3 * (size_t)faces->triangle_count; corner += step) {
        read_position(faces, ((const uint32_t *)faces->triangles)[corner], point);
        for (int axis = 0; axis < 3; axis++) {
            lo[axis] = RT_MIN(lo[axis], point[axis]);
            hi[axis] = RT_MAX(hi[axis], point[axis]);
        }
    }
    rt_origin_choose(origin, lo, hi);
}

static float shifted(double value, double origin)
{
    return (float)RT_MAX(RT_MIN(value - origin, FLT_MAX), -FLT_MAX);
}

void rt_faces_rebase(struct rt_faces *faces, struct rt_origin *origin)
{
    choose_origin(faces, origin);
    const double *at = origin->at;
    if (faces->exact_positions) {
        free(faces->positions);
        faces->positions = rt_alloc_bulk(faces->position_count, sizeof *faces->positions);
    } else if (at[0] == 0 && at[1] == 0 && at[2] == 0) {
        return;
    }
    for (uint32_t index = 0; index < faces->position_count; index++) {
        double point[3];
        read_position(faces, index, point);
        faces->positions[index] = rt_vec3(shifted(point[0], at[0]), shifted(point[1], at[1]), shifted(point[2], at[2]));
    }
    free(faces->exact_positions);
    faces->exact_positions = NULL;
}

struct vertex {
    uint32_t position, uv, normal, color;
    uint32_t earlier; /* the vertex before it at this position, or RT_NONE */
};

struct splitter {
    const struct rt_faces *faces;
    uint32_t *latest; /* of each position, its latest vertex in this part, or RT_NONE */
    struct vertex *vertices;
    size_t count, capacity;
    bool has_uvs, has_normals;
};

static uint32_t vertex_of(struct splitter *splitter, uint32_t triangle, int corner)
{
    const struct rt_faces *faces = splitter->faces;
    struct vertex vertex = {.position = faces->triangles[triangle][corner],
                            .uv = faces->uv_corners ? faces->uv_corners[triangle][corner] : RT_NONE,
                            .normal = faces->normal_corners ? faces->normal_corners[triangle][corner] : RT_NONE};
    if (faces->face_colors) {
        memcpy(&vertex.color, faces->face_colors[triangle], sizeof vertex.color);
    }
    uint32_t index = vertex.earlier = splitter->latest[vertex.position];
    for (int step = 0; index < splitter->count && step < SEARCH_STEPS_MAX; step++) {
        const struct vertex *other = &splitter->vertices[index];
        /* Files list equal coordinates once for each corner. */
        if (other->normal == vertex.normal && other->color == vertex.color &&
            (other->uv == vertex.uv ||
             (other->uv != RT_NONE && vertex.uv != RT_NONE && faces->uvs[other->uv][0] == faces->uvs[vertex.uv][0] &&
              faces->uvs[other->uv][1] == faces->uvs[vertex.uv][1]))) {
            return index;
        }
        index = other->earlier;
    }
    splitter->has_uvs |= vertex.uv != RT_NONE;
    splitter->has_normals |= vertex.normal != RT_NONE;
    splitter->vertices = rt_grow(splitter->vertices, &splitter->capacity, splitter->count + 1, sizeof vertex);
    splitter->vertices[splitter->count] = vertex;
    return splitter->latest[vertex.position] = (uint32_t)splitter->count++;
}

static void fill_vertices(struct rt_mesh *mesh, const struct splitter *splitter)
{
    const struct rt_faces *faces = splitter->faces;
    size_t count = mesh->vertex_count = (uint32_t)splitter->count;
    mesh->positions = rt_alloc_bulk(count, sizeof *mesh->positions);
    mesh->normals = splitter->has_normals ? rt_alloc_bulk(count, sizeof *mesh->normals) : NULL;
    mesh->uvs[0] = splitter->has_uvs ? rt_alloc(count, sizeof *mesh->uvs[0]) : NULL;
    mesh->colors = faces->colors || faces->face_colors ? rt_alloc_bulk(count, sizeof *mesh->colors) : NULL;
    for (size_t index = 0; index < count; index++) {
        const struct vertex *vertex = &splitter->vertices[index];
        mesh->positions[index] = faces->positions[vertex->position];
        if (mesh->normals) {
            mesh->normals[index] = vertex->normal == RT_NONE ? rt_vec3(0, 0, 0) : faces->normals[vertex->normal];
        }
        if (mesh->uvs[0] && vertex->uv != RT_NONE) {
            memcpy(mesh->uvs[0][index], faces->uvs[vertex->uv], sizeof *mesh->uvs[0]);
        }
        if (mesh->colors) {
            memcpy(mesh->colors[index],
                   faces->face_colors ? (const void *)&vertex->color : faces->colors[vertex->position],
                   sizeof *mesh->colors);
        }
        splitter->latest[vertex->position] = RT_NONE;
    }
}

/* `triangles` lists the part's, or is NULL for all. */
static struct rt_mesh *mesh_of(struct splitter *splitter, const uint32_t *triangles, uint32_t count)
{
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->triangle_count = count;
    mesh->triangles = rt_alloc_bulk(count, sizeof *mesh->triangles);
    splitter->count = 0;
    splitter->has_uvs = splitter->has_normals = false;
    for (uint32_t index = 0; index < count; index++) {
        for (int corner = 0; corner < 3; corner++) {
            mesh->triangles[index][corner] = vertex_of(splitter, triangles ? triangles[index] : index, corner);
        }
    }
    fill_vertices(mesh, splitter);
    return mesh;
}

struct rt_mesh **rt_faces_split(const struct rt_faces *faces, uint32_t part_count)
{
    struct rt_mesh **meshes = rt_alloc(part_count, sizeof(struct rt_mesh *));
    struct splitter splitter = {.faces = faces, .latest = rt_alloc_bulk(faces->position_count, sizeof(uint32_t))};
    memset(splitter.latest, 0xff, faces->position_count * sizeof *splitter.latest);
    if (!faces->parts) {
        meshes[0] = mesh_of(&splitter, NULL, faces->triangle_count);
    } else {
        struct rt_bins bins = rt_bins_sort(faces->parts, faces->triangle_count, part_count);
        for (uint32_t part = 0; part < part_count; part++) {
            uint32_t count = bins.starts[part + 1] - bins.starts[part];
            meshes[part] = count ? mesh_of(&splitter, bins.items + bins.starts[part], count) : NULL;
        }
        rt_bins_release(&bins);
    }
    free(splitter.latest);
    free(splitter.vertices);
    return meshes;
}

void rt_faces_release(struct rt_faces *faces)
{
    void *arrays[] = {faces->positions, faces->exact_positions, faces->colors,      faces->normals,
                      faces->uvs,       faces->triangles,       faces->uv_corners,  faces->normal_corners,
                      faces->groups,    faces->parts,           faces->face_colors, faces->fans};
    for (size_t index = 0; index < RT_COUNT_OF(arrays); index++) {
        free(arrays[index]);
    }
    *faces = (struct rt_faces){0};
}
