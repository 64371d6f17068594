#include "tests/unit/worker/render/trace/shapes.h"

#include "common/base/memory.h"

#include <string.h>

uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

float random_between(uint64_t *state, float lo, float hi)
{
    return lo + (hi - lo) * (float)random_below(state, 1 << 24) * 0x1p-24F;
}

struct rt_vec3 random_point(uint64_t *state, float reach)
{
    float x = random_between(state, -reach, reach), y = random_between(state, -reach, reach);
    return rt_vec3(x, y, random_between(state, -reach, reach));
}

struct rt_vec3 random_direction(uint64_t *state)
{
    for (;;) {
        struct rt_vec3 point = random_point(state, 1);
        if (rt_length(point) > 0.1 && rt_length(point) < 1) {
            return rt_unit(point);
        }
    }
}

struct rt_mesh *mesh_with_room(uint32_t vertex_count, uint32_t triangle_count)
{
    struct rt_mesh *mesh = rt_mesh_new();
    mesh->vertex_count = vertex_count;
    mesh->triangle_count = triangle_count;
    mesh->positions = rt_alloc(vertex_count, sizeof *mesh->positions);
    mesh->triangles = rt_alloc(triangle_count, sizeof *mesh->triangles);
    return mesh;
}

struct rt_mesh *floor_mesh(float reach, float y)
{
    struct rt_mesh *mesh = mesh_with_room(4, 2);
    struct rt_vec3 corners[] = {{-reach, y, -reach}, {-reach, y, reach}, {reach, y, reach}, {reach, y, -reach}};
    memcpy(mesh->positions, corners, sizeof corners);
    memcpy(mesh->triangles, (uint32_t[]){0, 1, 2, 0, 2, 3}, 2 * sizeof *mesh->triangles);
    return mesh;
}

struct rt_mesh *soup_mesh(uint64_t *state, uint32_t triangle_count, float size)
{
    struct rt_mesh *mesh = mesh_with_room(3 * triangle_count, triangle_count);
    for (uint32_t triangle = 0; triangle < triangle_count; triangle++) {
        struct rt_vec3 center = random_point(state, 1);
        for (uint32_t corner = 0; corner < 3; corner++) {
            mesh->positions[3 * triangle + corner] = rt_add(center, random_point(state, size));
            mesh->triangles[triangle][corner] = 3 * triangle + corner;
        }
    }
    return mesh;
}

struct rt_mesh *ball_mesh(uint32_t rings, float roughness)
{
    uint32_t columns = 2 * rings;
    struct rt_mesh *mesh = mesh_with_room((rings + 1) * columns, 2 * rings * columns);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        uint32_t ring = vertex / columns, column = vertex % columns, beside = ring * columns + (column + 1) % columns;
        double down = M_PI * ring / rings, around = M_PI * column / rings, width = ring < rings ? sin(down) : 0;
        struct rt_vec3 p = {(float)(width * cos(around)), (float)cos(down), (float)(width * sin(around))};
        float wave = sinf(7 * p.x) * sinf(9 * p.y) * cosf(8 * p.z) + sinf(31 * p.x + 23 * p.y) * cosf(37 * p.z) / 4;
        mesh->positions[vertex] = rt_scale(p, 1 + roughness * wave);
        if (ring < rings) {
            uint32_t quad[2][3] = {{vertex, beside, beside + columns}, {vertex, beside + columns, vertex + columns}};
            memcpy(mesh->triangles[2 * vertex], quad, sizeof quad);
        }
    }
    return mesh;
}

void shuffle_triangles(uint64_t *state, struct rt_mesh *mesh)
{
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        uint32_t *own = mesh->triangles[index], *other = mesh->triangles[random_below(state, index + 1)];
        uint32_t turn = random_below(state, 3), turned[3] = {own[turn], own[(turn + 1) % 3], own[(turn + 2) % 3]};
        memmove(own, other, sizeof turned);
        memcpy(other, turned, sizeof turned);
    }
}

struct rt_object *add_shape(struct rt_scene *scene, enum rt_shape shape, struct rt_vec3 center, float radius)
{
    struct rt_object object = {.shape = shape,
                               .world_from_object = RT_IDENTITY,
                               .center = center,
                               .axis = {0, 1, 0},
                               .radius = radius,
                               .height = 2 * radius};
    if (scene->material_count == 0) {
        struct rt_material black = rt_material_black();
        rt_scene_add_material(scene, &black);
    }
    uint32_t index = rt_scene_add_object(scene, &object);
    return &scene->objects[index];
}

struct rt_object *add_instance(struct rt_scene *scene, uint32_t mesh_index)
{
    struct rt_object *object = add_shape(scene, RT_SHAPE_MESH, rt_vec3(0, 0, 0), 0);
    object->mesh_index = mesh_index;
    return object;
}

struct rt_object *add_mesh(struct rt_scene *scene, struct rt_mesh *mesh)
{
    return add_instance(scene, rt_scene_add_mesh(scene, mesh));
}

struct probe_ray ray_towards(struct rt_vec3 origin, struct rt_vec3 target)
{
    return (struct probe_ray){.origin = origin, .direction = rt_unit(rt_sub(target, origin)), .t_max = INFINITY};
}
