#include "common/scene/scene.h"

#include "common/base/memory.h"
#include "common/scene/records.h"

#include <stdlib.h>
#include <string.h>

#define APPEND(items, count, capacity, item)                                                                           \
    ((items) = rt_grow((items), &(capacity), (size_t)(count) + 1, sizeof *(items)), (items)[count] = (item), (count)++)

uint32_t rt_scene_add_camera(struct rt_scene *scene, const struct rt_camera *camera)
{
    return APPEND(scene->cameras, scene->camera_count, scene->camera_capacity, *camera);
}

uint32_t rt_scene_add_object(struct rt_scene *scene, const struct rt_object *object)
{
    return APPEND(scene->objects, scene->object_count, scene->object_capacity, *object);
}

uint32_t rt_scene_add_material(struct rt_scene *scene, const struct rt_material *material)
{
    return APPEND(scene->materials, scene->material_count, scene->material_capacity, *material);
}

uint32_t rt_scene_add_texture(struct rt_scene *scene, const struct rt_texture *texture)
{
    return APPEND(scene->textures, scene->texture_count, scene->texture_capacity, *texture);
}

uint32_t rt_scene_add_light(struct rt_scene *scene, const struct rt_light *light)
{
    return APPEND(scene->lights, scene->light_count, scene->light_capacity, *light);
}

static uint32_t append_after_blank(struct rt_scene *scene, enum rt_table table, const void *record)
{
    if (!rt_table_count(scene, table)) {
        rt_record_set_defaults(RT_TABLES[table].record, rt_table_extend(scene, table, 1));
    }
    return rt_table_append(scene, table, record, 1);
}

uint32_t rt_scene_add_node(struct rt_scene *scene, const struct rt_node *node)
{
    return append_after_blank(scene, RT_TABLE_NODES, node);
}

uint32_t rt_scene_add_deformer(struct rt_scene *scene, const struct rt_deformer *deformer)
{
    return append_after_blank(scene, RT_TABLE_DEFORMERS, deformer);
}

uint32_t rt_scene_add_mesh(struct rt_scene *scene, struct rt_mesh *mesh)
{
    return APPEND(scene->meshes, scene->mesh_count, scene->mesh_capacity, mesh);
}

uint32_t rt_scene_add_image(struct rt_scene *scene, struct rt_image *image)
{
    return APPEND(scene->images, scene->image_count, scene->image_capacity, image);
}

uint32_t rt_scene_add_name(struct rt_scene *scene, const char *text)
{
    size_t length = text ? strnlen(text, RT_NAME_BYTES - 1) : 0;
    while (length && (text[length] & 0xc0) == 0x80) {
        length--;
    }
    if (!length) {
        return 0;
    }
    uint32_t first = scene->name_word_count;
    scene->name_word_count += length / 4 + 1;
    scene->name_words =
        rt_grow(scene->name_words, &scene->name_word_capacity, scene->name_word_count, sizeof *scene->name_words);
    scene->name_words[scene->name_word_count - 1] = 0;
    memcpy(scene->name_words + first, text, length);
    return first + 1;
}

const char *rt_scene_name(const struct rt_scene *scene, uint32_t name)
{
    return name ? (const char *)(scene->name_words + name - 1) : "";
}

static void release_sweep(const struct rt_scene *scene)
{
    const struct rt_sweep *sweep = &scene->sweep;
    for (uint32_t index = 0; sweep->flights && index < scene->object_count; index++) {
        free(sweep->flights[index]);
    }
    for (uint32_t index = 0; sweep->bends && index < scene->mesh_count; index++) {
        for (uint32_t key = 0; sweep->bends[index] && key <= sweep->bends[index]->step_count; key++) {
            rt_mesh_drop(sweep->bends[index]->keys[key]);
        }
        free(sweep->bends[index]);
    }
    for (uint32_t index = 0; sweep->lamp_flights && index < scene->light_count; index++) {
        free(sweep->lamp_flights[index]);
    }
    free(sweep->flights);
    free(sweep->bends);
    free(sweep->lamp_flights);
}

void rt_scene_release(struct rt_scene *scene)
{
    release_sweep(scene);
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        rt_mesh_drop(scene->meshes[index]);
    }
    for (uint32_t index = 0; index < scene->image_count; index++) {
        rt_image_drop(scene->images[index]);
    }
    free(scene->cameras);
    for (enum rt_table table = 0; table < RT_TABLE_COUNT; table++) {
        free(rt_table_records(scene, table));
    }
    free(scene->meshes);
    free(scene->images);
    *scene = (struct rt_scene){0};
}

void rt_scene_group_lights(struct rt_scene *scene)
{
    struct rt_light *grouped = rt_alloc(scene->light_capacity, sizeof *grouped), *next = grouped;
    for (uint32_t kind = 0; kind < RT_LIGHT_KIND_COUNT; kind++) {
        for (uint32_t index = 0; index < scene->light_count; index++) {
            if (scene->lights[index].kind == kind) {
                *next++ = scene->lights[index];
            }
        }
    }
    free(scene->lights);
    scene->lights = grouped;
}

static struct rt_box round_shape_bounds(const struct rt_object *object)
{
    struct rt_vec3 reach = {object->radius, object->radius, object->radius};
    if (object->shape == RT_SHAPE_CYLINDER) {
        struct rt_vec3 half = rt_scale(object->axis, object->height / 2);
        reach = rt_add(reach, rt_vec3(fabsf(half.x), fabsf(half.y), fabsf(half.z)));
    }
    return (struct rt_box){rt_sub(object->center, reach), rt_add(object->center, reach)};
}

struct rt_box rt_scene_bounds(const struct rt_scene *scene)
{
    struct rt_box *meshes = rt_alloc(scene->mesh_count, sizeof *meshes);
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        meshes[index] = rt_mesh_bounds(scene->meshes[index]);
    }
    struct rt_box bounds = rt_scene_bounds_from(scene, meshes);
    free(meshes);
    return bounds;
}

struct rt_box rt_scene_bounds_from(const struct rt_scene *scene, const struct rt_box *meshes)
{
    struct rt_box bounds = RT_BOX_EMPTY;
    for (uint32_t index = 0; index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        if (object->shape != RT_SHAPE_PLANE) {
            struct rt_box own =
                object->shape == RT_SHAPE_MESH ? meshes[object->mesh_index] : round_shape_bounds(object);
            struct rt_box start = rt_transform_box(&object->world_from_object, own);
            struct rt_box end = {rt_add(start.lo, object->motion), rt_add(start.hi, object->motion)};
            bounds = rt_box_join(bounds, rt_box_join(start, end));
        }
    }
    return bounds;
}
