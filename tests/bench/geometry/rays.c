#include "tests/bench/geometry/rays.h"

#include "common/base/memory.h"
#include "tests/unit/worker/render/trace/shapes.h"

#include <stdlib.h>
#include <string.h>

static struct rt_vec3 column_of(const float rows[3][BLOCK_RAYS], size_t ray)
{
    return rt_vec3(rows[0][ray], rows[1][ray], rows[2][ray]);
}

static void put_ray(struct ray_set *set, size_t index, struct rt_vec3 origin, struct rt_vec3 way, float t_max)
{
    struct ray_block *block = &set->blocks[index / BLOCK_RAYS];
    struct rt_vec3 direction = rt_unit(way);
    float values[2][3] = {{origin.x, origin.y, origin.z}, {direction.x, direction.y, direction.z}};
    for (int axis = 0; axis < 3; axis++) {
        block->origin[axis][index % BLOCK_RAYS] = values[0][axis];
        block->direction[axis][index % BLOCK_RAYS] = values[1][axis];
    }
    block->t_max[index % BLOCK_RAYS] = t_max;
    set->block_count = index / BLOCK_RAYS + 1;
    set->ray_count++;
}

static size_t even_bits(size_t ray)
{
    return (ray & 1) | (ray >> 1 & 2) | (ray >> 2 & 4);
}

static void make_camera_rays(struct ray_set *set, const struct rt_camera *camera, size_t block_count)
{
    const struct rt_view *view = &camera->view;
    for (size_t index = 0; index < block_count * BLOCK_RAYS; index++) {
        size_t block = index / BLOCK_RAYS, ray = index % BLOCK_RAYS, across = camera->width / 8;
        size_t column = block % across * 8 + even_bits(ray), row = block / across * 8 + even_bits(ray >> 1);
        float x = view->x_left + (view->x_right - view->x_left) * (column + 0.5F) / camera->width;
        float y = view->y_top + (view->y_bottom - view->y_top) * (row + 0.5F) / camera->height;
        put_ray(set, index, view->position,
                rt_add(view->forward, rt_add(rt_scale(view->right, x), rt_scale(view->up, y))), INFINITY);
    }
}

static struct rt_vec3 facing_normal(const struct rt_scene *scene, int32_t object_index, int32_t part,
                                    struct rt_vec3 direction)
{
    const struct rt_object *object = &scene->objects[object_index];
    const struct rt_mesh *mesh = scene->meshes[object->mesh_index];
    struct rt_vec3 edges[2];
    for (int edge = 0; edge < 2; edge++) {
        const uint32_t *corners = mesh->triangles[part];
        edges[edge] = rt_transform_vector(&object->world_from_object,
                                          rt_sub(mesh->positions[corners[edge + 1]], mesh->positions[corners[0]]));
    }
    struct rt_vec3 normal = rt_unit(rt_cross(edges[0], edges[1]));
    return rt_scale(normal, rt_dot(normal, direction) > 0 ? -1 : 1);
}

/* Shadow rays keep their pixel's place, and bounces are packed, as the renderer does it. */
void make_ray_sets(struct ray_set sets[RAY_KIND_COUNT], const struct rt_scene *scene, const struct world *world)
{
    size_t block_count = (size_t)(scene->cameras->width / 8) * (scene->cameras->height / 8);
    for (enum ray_kind kind = 0; kind < RAY_KIND_COUNT; kind++) {
        sets[kind] = (struct ray_set){.kind = kind, .blocks = rt_alloc_bulk(block_count, sizeof(struct ray_block))};
        memset(sets[kind].blocks, 0, block_count * sizeof(struct ray_block));
    }
    make_camera_rays(&sets[CAMERA_RAYS], scene->cameras, block_count);
    struct hit_block *hits = rt_alloc_bulk(block_count, sizeof *hits);
    trace_set_portable(world, &sets[CAMERA_RAYS], hits);
    uint64_t state = 1;
    for (size_t block = 0; block < block_count; block++) {
        const struct ray_block *rays = &sets[CAMERA_RAYS].blocks[block];
        size_t first_shadow = sets[SHADOW_RAYS].block_count * BLOCK_RAYS;
        for (size_t ray = 0; ray < BLOCK_RAYS; ray++) {
            float t = hits[block].t[ray];
            if (t < 0) {
                continue;
            }
            struct rt_vec3 direction = column_of(rays->direction, ray);
            struct rt_vec3 normal = facing_normal(scene, hits[block].object[ray], hits[block].part[ray], direction);
            struct rt_vec3 point =
                rt_add(rt_add(column_of(rays->origin, ray), rt_scale(direction, t)), rt_scale(normal, 1e-4F * t));
            struct rt_vec3 to_light = rt_sub(scene->lights->position, point);
            if (rt_dot(to_light, normal) > 0) {
                put_ray(&sets[SHADOW_RAYS], first_shadow + ray, point, to_light, (float)rt_length(to_light));
            }
            put_ray(&sets[DIFFUSE_RAYS], sets[DIFFUSE_RAYS].ray_count, point,
                    rt_add(normal, rt_scale(random_direction(&state), 0.999F)), INFINITY);
        }
    }
    free(hits);
}
