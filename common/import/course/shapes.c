/* The objects that are written out in full: triangles, quads, prisms, spheres, cylinders and planes. */
#include "common/import/course/course.h"

#include "common/base/memory.h"
#include "common/import/text/number.h"
#include "common/scene/validate.h"

#include <stdlib.h>
#include <string.h>

/* x y z, or the number of a vertex. */
static struct rt_vec3 read_point(struct course *course, const struct element *element)
{
    if (!element || *rt_word_end(element->text)) {
        return read_vector(&course->reading, element);
    }
    double number;
    uint32_t index = read_numbers(&course->reading, element, &number, 1)
                         ? vertices_index(&course->reading, &course->vertices, element, number)
                         : RT_NONE;
    return index == RT_NONE ? rt_vec3(0, 0, 0) : course->vertices.lists.positions[index];
}

struct corner {
    struct rt_vec3 position, normal;
    float uv[2];
};

/* Triangles in a row that are placed alike. They become one mesh, which traces far faster than many. */
struct triangle_run {
    const struct element *first;
    struct course_pose placement;
    bool has_normals;
    struct corner *corners;
    size_t count, capacity;
};

static void end_run(struct course *course, struct triangle_run *run)
{
    if (!run->count) {
        return;
    }
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->vertex_count = (uint32_t)run->count;
    mesh->triangle_count = mesh->vertex_count / 3;
    mesh->positions = rt_alloc(run->count, sizeof *mesh->positions);
    mesh->normals = run->has_normals ? rt_alloc(run->count, sizeof *mesh->normals) : NULL;
    mesh->uvs[0] = course->vertices.lists.uvs ? rt_alloc(run->count, sizeof *mesh->uvs[0]) : NULL;
    mesh->triangles = rt_alloc(mesh->triangle_count, sizeof *mesh->triangles);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        mesh->triangles[vertex / 3][vertex % 3] = vertex;
        mesh->positions[vertex] = run->corners[vertex].position;
        if (mesh->normals) {
            mesh->normals[vertex] = run->corners[vertex].normal;
        }
        if (mesh->uvs[0]) {
            memcpy(mesh->uvs[0][vertex], run->corners[vertex].uv, sizeof *mesh->uvs[0]);
        }
    }
    run->placement.object.mesh_index = meshes_add(course, run->first, mesh);
    placement_add(course, run->first, &run->placement);
    run->count = 0;
}

static struct rt_vec3 vector_at(const double *values)
{
    return rt_vec3((float)values[0], (float)values[1], (float)values[2]);
}

/* Returns whether the corners have normals. */
static bool read_corners(struct course *course, const struct element *element, struct corner corners[3])
{
    struct reading *reading = &course->reading;
    const struct rt_vertex_lists *lists = &course->vertices.lists;
    const struct element *points = element_find(element, "Vertices");
    const struct element *indices = points ? NULL : need(reading, element, "Indices");
    double positions[9], numbers[3], normals[9];
    bool has_points = read_numbers(reading, points, positions, 9),
         has_numbers = read_numbers(reading, indices, numbers, 3);
    bool has_normals = read_numbers(reading, element_find(element, "Normals"), normals, 9);
    for (int corner = 0; corner < 3; corner++) {
        corners[corner] =
            (struct corner){.position = has_points ? vector_at(positions + 3 * corner) : rt_vec3(0, 0, 0)};
        uint32_t index = has_numbers ? vertices_index(reading, &course->vertices, indices, numbers[corner]) : RT_NONE;
        if (index != RT_NONE) {
            corners[corner].position = lists->positions[index];
            corners[corner].normal = lists->normals ? rt_keep_unit(lists->normals[index]) : rt_vec3(0, 0, 0);
        }
        if (index < lists->uv_count) {
            memcpy(corners[corner].uv, lists->uvs[index], sizeof corners->uv);
        }
        if (has_normals) {
            corners[corner].normal = rt_keep_unit(vector_at(normals + 3 * corner));
        }
    }
    return has_normals || (has_numbers && lists->normals);
}

static bool is_placed_alike(const struct course_pose *a, const struct course_pose *b)
{
    const struct rt_object *first = &a->object, *second = &b->object;
    bool is_alike = a->is_hidden == b->is_hidden && first->material_index == second->material_index &&
                    first->flags == second->flags && first->name == second->name &&
                    rt_is_zero(rt_sub(first->motion, second->motion));
    for (int entry = 0; entry < 12; entry++) {
        is_alike = is_alike && first->world_from_object.m[entry / 4][entry % 4] ==
                                   second->world_from_object.m[entry / 4][entry % 4];
    }
    return is_alike;
}

static void read_triangles(struct course *course, const struct element *objects)
{
    const struct reading *reading = &course->reading;
    struct triangle_run run = {0};
    FOR_EACH_CHILD(element, objects, "Triangle") {
        struct course_pose placement = placement_start(RT_SHAPE_MESH, RT_OBJECT_CULL_BACK);
        placement_read(course, element, false, &placement);
        struct corner corners[3];
        bool has_normals = read_corners(course, element, corners);
        if (!run.count || has_normals != run.has_normals || !is_placed_alike(&placement, &run.placement)) {
            end_run(course, &run);
            run.first = element;
            run.placement = placement;
            run.has_normals = has_normals;
        }
        run.corners = rt_grow(run.corners, &run.capacity, run.count + 3, sizeof *corners);
        memcpy(run.corners + run.count, corners, sizeof corners);
        run.count += 3;
    }
    end_run(course, &run);
    free(run.corners);
}

static uint32_t read_parallel_mesh(struct course *course, const struct element *element, int edge_count)
{
    static const char *const EDGES[] = {"EdgeA", "EdgeB", "EdgeC"};
    struct reading *reading = &course->reading;
    struct rt_vec3 corner = read_point(course, need(reading, element, "Corner")), edges[3];
    for (int edge = 0; edge < edge_count; edge++) {
        edges[edge] = read_vector(reading, need(reading, element, EDGES[edge]));
    }
    struct rt_mesh *mesh = edge_count == 2 ? rt_mesh_quad(corner, edges[0], edges[1]) : rt_mesh_prism(corner, edges);
    struct rt_error cause;
    if (!rt_mesh_validate(mesh, &cause)) {
        reading_fail_with(reading, element, &cause);
    }
    return meshes_add(course, element, mesh);
}

/* Each of these returns whether there is anything to draw. */
static bool read_quad(struct course *course, const struct element *element, struct rt_object *object)
{
    object->mesh_index = read_parallel_mesh(course, element, 2);
    return true;
}

static bool read_prism(struct course *course, const struct element *element, struct rt_object *object)
{
    object->mesh_index = read_parallel_mesh(course, element, 3);
    return true;
}

static bool read_sphere(struct course *course, const struct element *element, struct rt_object *object)
{
    object->center = read_point(course, need(&course->reading, element, "Center"));
    object->radius = read_amount(&course->reading, need(&course->reading, element, "Radius"), 0);
    return object->radius > 0;
}

static bool read_cylinder(struct course *course, const struct element *element, struct rt_object *object)
{
    object->axis = read_direction(&course->reading, need(&course->reading, element, "Axis"));
    object->height = read_amount(&course->reading, need(&course->reading, element, "Height"), 0);
    return read_sphere(course, element, object);
}

static bool read_plane(struct course *course, const struct element *element, struct rt_object *object)
{
    const struct element *center = element_find(element, "Point") ? NULL : element_find(element, "Center");
    object->center = read_point(course, center ? center : need(&course->reading, element, "Point"));
    object->axis = read_direction(&course->reading, need(&course->reading, element, "Normal"));
    return true;
}

void shapes_read(struct course *course, const struct element *objects)
{
    static const struct {
        const char *name;
        enum rt_shape shape;
        uint32_t flags;
        bool is_light;
        bool (*read)(struct course *course, const struct element *element, struct rt_object *object);
    } KINDS[] = {
        {"Quad", RT_SHAPE_MESH, RT_OBJECT_TWO_SIDED | RT_OBJECT_THIN, false, read_quad},
        {"Prism", RT_SHAPE_MESH, 0, false, read_prism},
        {"Sphere", RT_SHAPE_SPHERE, 0, false, read_sphere},
        {"LightSphere", RT_SHAPE_SPHERE, 0, true, read_sphere},
        {"Cylinder", RT_SHAPE_CYLINDER, 0, false, read_cylinder},
        {"Plane", RT_SHAPE_PLANE, 0, false, read_plane},
    };
    const struct reading *reading = &course->reading;
    read_triangles(course, objects);
    for (size_t kind = 0; kind < RT_COUNT_OF(KINDS); kind++) {
        FOR_EACH_CHILD(element, objects, KINDS[kind].name) {
            struct course_pose placement = placement_start(KINDS[kind].shape, KINDS[kind].flags);
            bool is_drawn = KINDS[kind].read(course, element, &placement.object);
            placement_read(course, element, KINDS[kind].is_light, &placement);
            if (is_drawn) {
                placement_add(course, element, &placement);
            }
        }
    }
}
