#include "common/import/model/model.h"
#include "common/import/model/parts.h"
#include "common/math/elementary.h"

#include <string.h>

/* Placements whose sizes differ by less than a step share one height of relief. */
enum { SCALE_STEPS_PER_DOUBLING = 4 };

static uint32_t shifted(uint32_t index, uint32_t first)
{
    return index == RT_NONE ? RT_NONE : index + first;
}

/* Appends a changed copy of the texture and of its further tiles, and returns the first. */
static uint32_t copy_texture(struct rt_scene *scene, uint32_t index, uint32_t curve, float strength)
{
    uint32_t first = scene->texture_count;
    do {
        struct rt_texture copy = scene->textures[index];
        index = copy.next_tile;
        copy.next_tile = index ? scene->texture_count + 1 : 0;
        copy.curve = curve;
        copy.strength = strength;
        rt_scene_add_texture(scene, &copy);
    } while (index);
    return first;
}

/* An image that is not tone-mapped has no gamma either, so an unlit texture's bytes go straight into it. */
static void scale_unlit(struct rt_scene *scene, struct rt_material *material, float white)
{
    uint32_t *index = &material->textures[RT_SLOT_DIFFUSE];
    material->diffuse = rt_scale(material->diffuse, white);
    if (*index != RT_NONE) {
        *index = copy_texture(scene, *index, RT_CURVE_LINEAR, scene->textures[*index].strength);
    }
}

struct rt_model_link rt_model_attach(struct rt_scene *scene, const struct rt_scene *model, float white)
{
    struct rt_model_link link = {scene->mesh_count, scene->material_count};
    uint32_t first_image = scene->image_count, first_texture = scene->texture_count;
    for (uint32_t index = 0; index < model->mesh_count; index++) {
        rt_scene_add_mesh(scene, rt_mesh_hold(model->meshes[index]));
    }
    for (uint32_t index = 0; index < model->image_count; index++) {
        rt_scene_add_image(scene, rt_image_hold(model->images[index]));
    }
    for (uint32_t index = 0; index < model->texture_count; index++) {
        struct rt_texture texture = model->textures[index];
        texture.image_index = shifted(texture.image_index, first_image);
        texture.next_tile += texture.next_tile ? first_texture : 0;
        rt_scene_add_texture(scene, &texture);
    }
    for (uint32_t index = 0; index < model->material_count; index++) {
        struct rt_material material = model->materials[index];
        material.name = rt_scene_add_name(scene, rt_scene_name(model, material.name));
        material.emission = rt_scale(material.emission, white);
        for (int slot = 0; slot < RT_SLOT_COUNT; slot++) {
            material.textures[slot] = shifted(material.textures[slot], first_texture);
        }
        if (white != 1 && material.flags & RT_LAYERS_UNLIT) {
            scale_unlit(scene, &material, white);
        }
        rt_scene_add_material(scene, &material);
    }
    return link;
}

bool rt_model_check_object_room(const struct rt_scene *scene, size_t count, struct rt_error *err)
{
    return scene->object_count + count <= RT_OBJECTS_MAX ||
           rt_fail(err, RT_LIMIT, "the objects are over the limit of %d", RT_OBJECTS_MAX);
}

static float scale_of(const struct rt_transform *transform)
{
    double step = rt_ln(2) / SCALE_STEPS_PER_DOUBLING;
    return (float)rt_exp(step * round(rt_ln(fabs(rt_determinant(transform))) / 3 / step));
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

/* Heights are in the world's units, so a model that is placed larger or smaller needs a material to match. */
static uint32_t with_scaled_relief(struct rt_scene *scene, uint32_t material_index, float scale)
{
    struct rt_material material = scene->materials[material_index];
    uint32_t *map = &material.textures[RT_SLOT_NORMAL], original = *map;
    if (scale == 1 || material.normal_mode != RT_NORMAL_HEIGHT || original == RT_NONE) {
        return material_index;
    }
    float strength = scene->textures[original].strength * scale;
    for (uint32_t index = scene->material_count - 1; index > material_index; index--) {
        *map = scene->materials[index].textures[RT_SLOT_NORMAL];
        if (*map != RT_NONE && scene->textures[*map].strength == strength &&
            scene->textures[*map].image_index == scene->textures[original].image_index &&
            same_bytes(&material, &scene->materials[index], sizeof material)) {
            return index;
        }
    }
    *map = copy_texture(scene, original, scene->textures[original].curve, strength);
    return rt_scene_add_material(scene, &material);
}

bool rt_model_place(struct rt_scene *scene, const struct rt_scene *model, struct rt_model_link link,
                    const struct rt_model_placement *placement, struct rt_error *err)
{
    if (!rt_model_check_object_room(scene, model->object_count, err)) {
        return false;
    }
    float scale = scale_of(&placement->world_from_model);
    for (uint32_t index = 0; index < model->object_count; index++) {
        struct rt_object object = model->objects[index];
        object.name = rt_scene_add_name(scene, rt_scene_name(model, object.name));
        object.world_from_object = rt_compose(&placement->world_from_model, &object.world_from_object);
        object.motion = placement->motion;
        object.mesh_index += link.first_mesh;
        if (placement->material_index == RT_NONE) {
            object.material_index = with_scaled_relief(scene, object.material_index + link.first_material, scale);
        } else {
            object.material_index = placement->material_index;
            object.flags = rt_model_object_flags(&scene->materials[object.material_index]);
        }
        rt_scene_add_object(scene, &object);
    }
    return true;
}
