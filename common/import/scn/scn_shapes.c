/* The commands for materials and shapes. */
#include "common/import/scn/scn.h"

#include "common/base/memory.h"
#include "common/import/mesh/mesh.h"
#include "common/import/text/number.h"
#include "common/scene/validate.h"

#include <stdlib.h>
#include <string.h>

/* A surface that has no inside. */
enum { SHEET_FLAGS = RT_OBJECT_TWO_SIDED | RT_OBJECT_THIN };

bool scn_material(struct scn *scn, const double *values, struct rt_error *err)
{
    struct rt_material material = rt_material_black();
    material.kind = RT_MATERIAL_WEIGHTED;
    material.brdf = RT_BRDF_PHONG;
    material.ambient = scn_vector(values);
    material.diffuse = scn_vector(values + 3);
    material.mirror = scn_vector(values + 6);
    material.exponent = (float)values[9];
    material.specular = material.exponent > 0 ? material.mirror : rt_vec3(0, 0, 0);
    material.transmission = scn_vector(values + 10);
    material.refraction_index = (float)values[13] > 0 ? (float)values[13] : 1;
    scn->material = material;
    scn->material_index = RT_NONE;
    return material.exponent >= 0 || rt_fail(err, RT_INVALID, "the highlight's exponent %g is negative", values[9]);
}

void scn_shapes_start(struct scn *scn)
{
    static const double MATTE_WHITE[] = {0, 0, 0, 1, 1, 1, 0, 0, 0, 5, 0, 0, 0, 1};
    struct rt_error unused;
    scn_material(scn, MATTE_WHITE, &unused);
}

static uint32_t use_material(struct scn *scn)
{
    if (scn->material_index == RT_NONE) {
        uint32_t *index = rt_map_entry(&scn->material_indices, &scn->material, sizeof scn->material);
        *index = *index == RT_NONE ? rt_scene_add_material(scn->scene, &scn->material) : *index;
        scn->material_index = *index;
    }
    return scn->material_index;
}

static bool append(struct scn_vectors *list, struct rt_vec3 vector, struct rt_error *err)
{
    if (list->count == RT_VERTICES_MAX) {
        return rt_fail(err, RT_LIMIT, "the list is over the limit of %d", RT_VERTICES_MAX);
    }
    list->items = rt_grow(list->items, &list->capacity, list->count + 1, sizeof vector);
    list->items[list->count++] = vector;
    return true;
}

bool scn_vertex(struct scn *scn, const double *values, struct rt_error *err)
{
    return append(&scn->vertices, scn_vector(values), err);
}

bool scn_normal(struct scn *scn, const double *values, struct rt_error *err)
{
    return append(&scn->normals, rt_keep_unit(scn_vector(values)), err);
}

static bool read_indices(uint32_t out[3], const double *values, const struct scn_vectors *list, const char *what,
                         struct rt_error *err)
{
    for (int corner = 0; corner < 3; corner++) {
        if (!rt_is_whole_within(values[corner], 0, (double)list->count - 1)) {
            return rt_fail(err, RT_INVALID, "there is no %s %.15g: the lines above give %zu, numbered from 0", what,
                           values[corner], list->count);
        }
        out[corner] = (uint32_t)values[corner];
    }
    return true;
}

static bool count_triangles(struct scn *scn, size_t count, struct rt_error *err)
{
    scn->triangle_count += count;
    return scn->triangle_count <= RT_TRIANGLES_MAX ||
           rt_fail(err, RT_LIMIT, "the scene is over the limit of %d triangles", RT_TRIANGLES_MAX);
}

/* normal_corners is NULL for a flat triangle. */
static bool add_triangle(struct scn *scn, const uint32_t corners[3], const uint32_t *normal_corners,
                         struct rt_error *err)
{
    uint32_t key = 2 * use_material(scn) + (normal_corners != NULL);
    uint32_t *index = rt_map_entry(&scn->batch_indices, &key, sizeof key);
    if (*index == RT_NONE) {
        scn->batches = rt_grow(scn->batches, &scn->batch_capacity, scn->batch_count + 1, sizeof *scn->batches);
        *index = (uint32_t)scn->batch_count++;
        scn->batches[*index] = (struct scn_batch){.material_index = scn->material_index};
    }
    struct scn_batch *batch = &scn->batches[*index];
    batch->corners = rt_grow(batch->corners, &batch->capacity, batch->count + 1, sizeof *batch->corners);
    memcpy(batch->corners[batch->count], corners, sizeof *batch->corners);
    if (normal_corners) {
        batch->normal_corners =
            rt_grow(batch->normal_corners, &batch->normal_capacity, batch->count + 1, sizeof *batch->corners);
        memcpy(batch->normal_corners[batch->count], normal_corners, sizeof *batch->corners);
    }
    batch->count++;
    return count_triangles(scn, 1, err);
}

bool scn_triangle(struct scn *scn, const double *values, struct rt_error *err)
{
    uint32_t corners[3];
    return read_indices(corners, values, &scn->vertices, "vertex", err) && add_triangle(scn, corners, NULL, err);
}

static void reverse(uint32_t corners[3])
{
    uint32_t second = corners[1];
    corners[1] = corners[2];
    corners[2] = second;
}

bool scn_normal_triangle(struct scn *scn, const double *values, struct rt_error *err)
{
    uint32_t at[3] = {0}, normal_at[3] = {0};
    if (!read_indices(at, values, &scn->vertices, "vertex", err) ||
        !read_indices(normal_at, values + 3, &scn->normals, "normal", err)) {
        return false;
    }
    /* The format's outside is where the normals point, and ours is where the corners run counter-clockwise. */
    const struct rt_vec3 *points = scn->vertices.items, *normals = scn->normals.items;
    struct rt_vec3 front = rt_cross(rt_sub(points[at[1]], points[at[0]]), rt_sub(points[at[2]], points[at[0]]));
    if (rt_dot(front, rt_add(rt_add(normals[normal_at[0]], normals[normal_at[1]]), normals[normal_at[2]])) < 0) {
        reverse(at);
        reverse(normal_at);
    }
    return add_triangle(scn, at, normal_at, err);
}

static bool add_object(struct scn *scn, struct rt_object object, struct rt_error *err)
{
    object.material_index = use_material(scn);
    object.world_from_object = RT_IDENTITY;
    return rt_scene_add_object(scn->scene, &object) < RT_OBJECTS_MAX ||
           rt_fail(err, RT_LIMIT, "the scene is over the limit of %d objects", RT_OBJECTS_MAX);
}

bool scn_sphere(struct scn *scn, const double *values, struct rt_error *err)
{
    struct rt_object sphere = {.shape = RT_SHAPE_SPHERE,
                               .flags = RT_OBJECT_TWO_SIDED,
                               .center = scn_vector(values),
                               .radius = (float)values[3]};
    if (sphere.radius < 0) {
        return rt_fail(err, RT_INVALID, "the radius %g is negative", sphere.radius);
    }
    scn->mover = SCN_SPHERE;
    scn->mover_index = sphere.radius > 0 ? scn->scene->object_count : RT_NONE;
    return sphere.radius == 0 || add_object(scn, sphere, err);
}

bool scn_plane(struct scn *scn, const double *values, struct rt_error *err)
{
    bool has_normal_first = rt_is_zero(scn_vector(values + 3));
    struct rt_object plane = {.shape = RT_SHAPE_PLANE,
                              .flags = SHEET_FLAGS,
                              .center = scn_vector(values + (has_normal_first ? 3 : 0)),
                              .axis = rt_keep_unit(scn_vector(values + (has_normal_first ? 0 : 3)))};
    return rt_is_zero(plane.axis) ? rt_fail(err, RT_INVALID, "the normal is 0 0 0, which points nowhere")
                                  : add_object(scn, plane, err);
}

static bool add_mesh(struct scn *scn, struct rt_mesh *mesh, uint32_t flags, struct rt_error *err)
{
    struct rt_object object = {
        .shape = RT_SHAPE_MESH, .flags = flags, .mesh_index = rt_scene_add_mesh(scn->scene, mesh)};
    return rt_mesh_validate(mesh, err) && count_triangles(scn, mesh->triangle_count, err) &&
           add_object(scn, object, err);
}

bool scn_quad(struct scn *scn, const double *values, struct rt_error *err)
{
    return add_mesh(scn, rt_mesh_quad(scn_vector(values), scn_vector(values + 3), scn_vector(values + 6)), SHEET_FLAGS,
                    err);
}

bool scn_prism(struct scn *scn, const double *values, struct rt_error *err)
{
    struct rt_vec3 edges[3] = {scn_vector(values + 3), scn_vector(values + 6), scn_vector(values + 9)};
    return add_mesh(scn, rt_mesh_prism(scn_vector(values), edges), RT_OBJECT_TWO_SIDED, err);
}

/* Shape by shape, as the JSON reader has them, so that a converted scene settles equal distances alike. */
static void sort_objects(struct rt_scene *scene)
{
    struct rt_object *sorted = rt_alloc_bulk(scene->object_capacity, sizeof *sorted), *next = sorted;
    for (uint32_t shape = RT_SHAPE_MESH; shape <= RT_SHAPE_PLANE; shape++) {
        for (uint32_t index = 0; index < scene->object_count; index++) {
            if (scene->objects[index].shape == shape) {
                *next++ = scene->objects[index];
            }
        }
    }
    free(scene->objects);
    scene->objects = sorted;
}

void scn_shapes_finish(struct scn *scn)
{
    struct rt_vertex_lists lists = {.positions = scn->vertices.items,
                                    .position_count = scn->vertices.count,
                                    .slots = rt_alloc(scn->vertices.count, sizeof *lists.slots)};
    for (size_t index = 0; index < scn->batch_count; index++) {
        struct scn_batch *batch = &scn->batches[index];
        lists.normals = batch->normal_corners ? scn->normals.items : NULL;
        struct rt_mesh *mesh =
            rt_mesh_gather(&lists, batch->corners, (uint32_t)batch->count, (const uint32_t *)batch->normal_corners);
        batch->corners = NULL;
        struct rt_object object = {.shape = RT_SHAPE_MESH,
                                   .flags = mesh->normals ? RT_OBJECT_TWO_SIDED : SHEET_FLAGS,
                                   .material_index = batch->material_index,
                                   .mesh_index = rt_scene_add_mesh(scn->scene, mesh),
                                   .world_from_object = RT_IDENTITY};
        rt_scene_add_object(scn->scene, &object);
    }
    free(lists.slots);
    sort_objects(scn->scene);
}

void scn_shapes_release(struct scn *scn)
{
    for (size_t index = 0; index < scn->batch_count; index++) {
        free(scn->batches[index].corners);
        free(scn->batches[index].normal_corners);
    }
    free(scn->batches);
    free(scn->vertices.items);
    free(scn->normals.items);
    rt_map_release(&scn->material_indices);
    rt_map_release(&scn->batch_indices);
}
