/* The keys that objects of every shape have. */
#include "common/import/course/course.h"

#include <string.h>

struct course_pose placement_start(enum rt_shape shape, uint32_t flags)
{
    return (struct course_pose){.object = {.shape = shape, .flags = flags, .world_from_object = RT_IDENTITY},
                                .material_index = RT_NONE};
}

static void read_flags(struct reading *reading, const struct element *element, uint32_t *flags)
{
    flags_read(reading, element, OBJECT_FLAGS, flags);
    /* A back that rays pass through cannot be lit. */
    if (*flags & RT_OBJECT_TWO_SIDED && !element_find(element, "_cullBackFaces") &&
        element_find(element, "_twoSided")) {
        *flags &= ~RT_OBJECT_CULL_BACK;
    }
}

static uint32_t read_surface(struct course *course, const struct element *element, bool is_light,
                             struct course_pose *placement)
{
    struct reading *reading = &course->reading;
    const struct element *id = element_find(element, "Material"), *textures = element_find(element, "Textures");
    placement->textures = textures ? textures : placement->textures;
    if (!is_light && (id || placement->material_index == RT_NONE)) {
        placement->material_index = read_reference(reading, need(reading, element, "Material"), &course->material_ids);
    }
    if (reading->has_failed || (!is_light && !placement->textures)) {
        return placement->material_index;
    }
    struct rt_material material = is_light ? rt_material_black() : course->scene->materials[placement->material_index];
    if (is_light) {
        material.emission = read_vector(reading, need(reading, element, "Radiance"));
    }
    textures_apply(course, placement->textures, &material);
    return materials_derive(course, &material);
}

void placement_read(struct course *course, const struct element *element, bool is_light, struct course_pose *placement)
{
    struct reading *reading = &course->reading;
    struct rt_object *object = &placement->object;
    object->material_index = read_surface(course, element, is_light, placement);
    object->name = name_of(course, element);
    read_flags(reading, element, &object->flags);
    placement->is_hidden = read_flag(reading, element_find(element, "_hidden"), false);
    struct rt_transform own = transforms_of(course, element);
    object->world_from_object =
        rt_is_identity(&object->world_from_object) ? own : rt_compose(&own, &object->world_from_object);
    object->motion =
        motion_of(course, element, &object->world_from_object, object->shape == RT_SHAPE_MESH ? NULL : &object->center);
}

static void add_copies(struct course *course, const struct element *copies, const struct rt_object *object)
{
    enum { MATRIX_WIDTH = 12 };
    struct reading *reading = &course->reading;
    struct number_list numbers = read_float_list(reading, &course->rig.files, copies);
    size_t count = numbers.count / MATRIX_WIDTH, flat_count = 0;
    if (!check_list_count(reading, copies, numbers, count * MATRIX_WIDTH, "three rows of four for each copy") ||
        !reading_within_limit(reading, copies, course->scene->object_count + count, RT_OBJECTS_MAX, "objects")) {
        return;
    }
    for (size_t index = 0; index < count; index++) {
        struct rt_transform own, inverse;
        memcpy(own.m, numbers.floats + index * MATRIX_WIDTH, sizeof own.m);
        struct rt_object copy = *object;
        copy.world_from_object = rt_compose(&own, &object->world_from_object);
        if (rt_invert(&inverse, &copy.world_from_object)) {
            rt_scene_add_object(course->scene, &copy);
        } else {
            flat_count++;
        }
    }
    if (flat_count) {
        reading_warn(reading, copies, "%zu of them flatten it or are too large, so they are not drawn", flat_count);
    }
}

void placement_add(struct course *course, const struct element *element, const struct course_pose *placement)
{
    const struct rt_object *object = &placement->object;
    if (course->reading.has_failed || placement->is_hidden || object->mesh_index == RT_NONE) {
        return;
    }
    struct rt_transform inverse;
    if (!rt_invert(&inverse, &object->world_from_object)) {
        reading_warn(&course->reading, element, "its Transformations flatten it or are too large, so it is not drawn");
        return;
    }
    struct rt_object tied = *object;
    tied.node_index = rig_node_of(course, element_find(element, "Node"));
    if (tied.shape == RT_SHAPE_MESH) {
        tied.deformer_index = rig_deformer_of(course, element, course->scene->meshes[tied.mesh_index]);
    }
    const struct element *copies = element_find(element, "Copies");
    if (copies) {
        add_copies(course, copies, &tied);
    } else {
        rt_scene_add_object(course->scene, &tied);
    }
}
