#include "common/import/model/reader.h"

static uint32_t shifted(uint32_t index, uint32_t first)
{
    return index == RT_NONE ? RT_NONE : index + first;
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
        /* An image that is not tone-mapped has no gamma either, so an unlit texture's bytes go straight into it. */
        if (white != 1 && material.textures[RT_SLOT_UNLIT] != RT_NONE) {
            struct rt_texture *unlit = &scene->textures[material.textures[RT_SLOT_UNLIT]];
            unlit->normalizer /= white;
            unlit->curve = RT_CURVE_LINEAR;
            unlit->black = unlit->white = rt_scale(unlit->white, white);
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

bool rt_model_place(struct rt_scene *scene, const struct rt_scene *model, struct rt_model_link link,
                    const struct rt_model_placement *placement, struct rt_error *err)
{
    if (!rt_model_check_object_room(scene, model->object_count, err)) {
        return false;
    }
    for (uint32_t index = 0; index < model->object_count; index++) {
        struct rt_object object = model->objects[index];
        object.world_from_object = rt_compose(&placement->world_from_model, &object.world_from_object);
        object.name = rt_scene_add_name(scene, rt_scene_name(model, object.name));
        object.motion = placement->motion;
        object.mesh_index += link.first_mesh;
        object.material_index += link.first_material;
        if (placement->material_index != RT_NONE) {
            object.material_index = placement->material_index;
            object.flags = model_object_flags(&scene->materials[object.material_index]);
        }
        rt_scene_add_object(scene, &object);
    }
    return true;
}
