#include "common/import/model/parts.h"

#include "common/import/model/model.h"
#include "common/scene/records.h"

#include <stdlib.h>

struct rt_material rt_model_plain_material(void)
{
    struct rt_material material = rt_material_layered();
    material.diffuse = rt_vec3(0.7F, 0.7F, 0.7F);
    material.roughness = 0.45F;
    return material;
}

struct rt_texture rt_model_texture(uint32_t image_index, enum rt_texture_curve curve)
{
    struct rt_texture texture;
    rt_record_set_defaults(&RT_TEXTURE_RECORD, &texture);
    texture.kind = RT_TEXTURE_IMAGE;
    texture.image_index = image_index;
    texture.filter = RT_FILTER_MIPMAP;
    texture.wrap = texture.wrap_v = RT_WRAP_REPEAT;
    texture.normalizer = 0;
    texture.curve = curve;
    texture.strength = 1;
    return texture;
}

uint32_t rt_model_object_flags(const struct rt_material *material)
{
    if (material->kind == RT_MATERIAL_WEIGHTED && material->refraction_index == 1) {
        return RT_OBJECT_TWO_SIDED | RT_OBJECT_THIN;
    }
    bool is_solid = material->kind == RT_MATERIAL_DIELECTRIC || material->kind == RT_MATERIAL_WEIGHTED ||
                    material->flags & RT_LAYERS_SOLID;
    return is_solid ? 0 : RT_OBJECT_TWO_SIDED;
}

void rt_model_prefer_textures(struct rt_scene *scene)
{
    for (uint32_t index = 0; index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        struct rt_mesh *mesh = scene->meshes[object->mesh_index];
        if (mesh->uvs[0] && scene->materials[object->material_index].textures[RT_SLOT_DIFFUSE] != RT_NONE) {
            free(mesh->colors);
            mesh->colors = NULL;
        }
    }
}

bool rt_model_check_triangle_room(const struct rt_faces *faces, size_t count, struct rt_error *err)
{
    return faces->triangle_count + count <= RT_TRIANGLES_MAX ||
           rt_fail(err, RT_LIMIT, "its faces are over the limit of %d triangles", RT_TRIANGLES_MAX);
}

uint32_t rt_model_add_plain_material(struct rt_scene *scene, const struct rt_faces *faces)
{
    struct rt_material material = rt_model_plain_material();
    if (faces->colors || faces->face_colors) {
        material.diffuse = rt_vec3(1, 1, 1);
    }
    return rt_scene_add_material(scene, &material);
}

void rt_model_add_object(struct rt_scene *scene, struct rt_model_part part, struct rt_mesh *mesh)
{
    struct rt_object object = {.name = part.name,
                               .flags = rt_model_object_flags(&scene->materials[part.material_index]),
                               .material_index = part.material_index,
                               .mesh_index = rt_scene_add_mesh(scene, mesh),
                               .world_from_object = RT_IDENTITY};
    rt_scene_add_object(scene, &object);
}

bool rt_model_add_parts(struct rt_scene *scene, const struct rt_source *source, struct rt_faces *faces,
                        const struct rt_model_part *parts, size_t part_count, struct rt_error *err)
{
    if (!faces->triangle_count) {
        return rt_fail(err, RT_INVALID, RT_MODEL_NO_FACES);
    }
    rt_faces_rebase(faces, source->origin);
    if (!rt_model_check_object_room(scene, part_count, err) || !rt_faces_cut_concave(faces, err)) {
        return false;
    }
    rt_faces_smooth(faces, source->pool);
    struct rt_mesh **meshes = rt_faces_split(faces, (uint32_t)part_count);
    uint32_t plain = RT_NONE;
    for (size_t index = 0; index < part_count; index++) {
        struct rt_model_part part = parts[index];
        if (meshes[index] && part.material_index == RT_NONE) {
            part.material_index = plain = plain == RT_NONE ? rt_model_add_plain_material(scene, faces) : plain;
        }
        if (meshes[index]) {
            rt_model_add_object(scene, part, meshes[index]);
        }
    }
    free((void *)meshes);
    return true;
}
