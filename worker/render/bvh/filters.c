#include "worker/render/bvh/filters.h"

enum {
    HIDING_FLAGS = RT_OBJECT_NO_CAMERA | RT_OBJECT_NO_SHADOW | RT_OBJECT_NO_DIFFUSE | RT_OBJECT_NO_GLOSSY |
                   RT_OBJECT_NO_TRANSMISSION,
};

_Static_assert((int)RT_OBJECT_FLAGS_ALL < FILTER_ALPHA, "a filter holds an object's flags beside its own");
_Static_assert(OWNER_CULLS == (RT_OBJECT_CULL_BACK | RT_OBJECT_SINGLE_SIDED) << OWNER_FLAGS_SHIFT,
               "an owner holds these flags where a shift finds them");

static bool is_pane(const struct rt_material *material)
{
    return material->kind == RT_MATERIAL_LAYERED && material->layers.transmission > 0 &&
           !(material->flags & (RT_LAYERS_UNLIT | RT_LAYERS_SOLID));
}

static bool may_be_absent(const struct rt_scene *scene, const struct rt_object *object)
{
    const struct rt_material *material = &scene->materials[object->material_index];
    if (material->alpha_mode == RT_ALPHA_OPAQUE) {
        return false;
    }
    bool varies = material->textures[RT_SLOT_ALPHA] != RT_NONE ||
                  (object->shape == RT_SHAPE_MESH && scene->meshes[object->mesh_index]->tints);
    return varies || material->alpha < (material->alpha_mode == RT_ALPHA_MASK ? material->alpha_cutoff : 1);
}

uint16_t filter_of(const struct rt_scene *scene, uint32_t object_index)
{
    const struct rt_object *object = &scene->objects[object_index];
    const struct rt_material *material = &scene->materials[object->material_index];
    return (object->flags & HIDING_FLAGS) | (may_be_absent(scene, object) ? FILTER_ALPHA : 0) |
           (is_pane(material) ? FILTER_PANE : 0);
}

uint32_t owner_of(const struct rt_scene *scene, uint32_t object_index)
{
    const struct rt_object *object = &scene->objects[object_index];
    const struct rt_material *material = &scene->materials[object->material_index];
    uint32_t owner = object_index | (filter_of(scene, object_index) ? OWNER_FILTERED : 0);
    if (object->shape != RT_SHAPE_MESH) {
        return owner;
    }
    /* A ray that has entered a solid must find its way out. */
    bool is_solid = material_is_solid(material);
    bool yields =
        material->kind == RT_MATERIAL_LAYERED || object->flags & (RT_OBJECT_TWO_SIDED | RT_OBJECT_SINGLE_SIDED);
    return owner | (is_solid ? 0 : object->flags << OWNER_FLAGS_SHIFT & OWNER_CULLS) | (yields ? OWNER_YIELDS : 0);
}
