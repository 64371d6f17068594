#include "worker/render/prepare/traits.h"

#include "worker/render/prepare/albedos.h"
#include "worker/render/prepare/solids.h"

static int32_t trait_if(bool condition, int32_t trait)
{
    return condition ? trait : 0;
}

static int32_t brdf_traits(const struct rt_material *material)
{
    static const int32_t by_brdf[] = {
        [RT_BRDF_BLINN_PHONG] = 0,
        [RT_BRDF_PHONG] = TRAIT_PHONG,
        [RT_BRDF_MODIFIED_BLINN_PHONG] = TRAIT_MODIFIED,
        [RT_BRDF_MODIFIED_PHONG] = TRAIT_MODIFIED | TRAIT_PHONG,
        [RT_BRDF_TORRANCE_SPARROW] = TRAIT_TORRANCE | TRAIT_NORMALIZED,
    };
    int32_t traits = by_brdf[material->brdf];
    return traits & TRAIT_MODIFIED && material->flags & RT_BRDF_NORMALIZED ? traits | TRAIT_NORMALIZED : traits;
}

static int32_t layer_traits(const struct rt_material *material)
{
    if (material->flags & RT_LAYERS_UNLIT) {
        return TRAIT_UNLIT | TRAIT_GLOWS;
    }
    const struct rt_layers *layers = &material->layers;
    bool tinted = layers->specular_weight != 1 || !rt_is_zero(rt_sub(layers->specular_tint, rt_vec3(1, 1, 1))) ||
                  material->textures[RT_SLOT_SPECULAR_WEIGHT] != RT_NONE ||
                  material->textures[RT_SLOT_SPECULAR_TINT] != RT_NONE;
    return trait_if(material_is_solid(material), TRAIT_SOLID) | trait_if(tinted, TRAIT_TINTED) |
           trait_if(material->flags & RT_LAYERS_BURLEY, TRAIT_BURLEY) |
           trait_if(material->flags & RT_LAYERS_SINGLE_SCATTER, TRAIT_SINGLE_SCATTER) |
           trait_if(layers->transmission > 0, TRAIT_TRANSMITS) | trait_if(layers->coat > 0, TRAIT_COAT) |
           trait_if(!rt_is_zero(layers->sheen), TRAIT_SHEEN) | trait_if(layers->anisotropy > 0, TRAIT_ANISOTROPIC) |
           trait_if(layers->iridescence > 0, TRAIT_FILM) | trait_if(layers->translucency > 0, TRAIT_TRANSLUCENT);
}

static int32_t shading_traits(const struct rt_scene *scene, const struct rt_object *object)
{
    const struct rt_material *material = &scene->materials[object->material_index];
    int32_t glows = trait_if(!rt_is_zero(material->emission), TRAIT_GLOWS);
    int32_t sides = trait_if(object->flags & RT_OBJECT_TWO_SIDED, TRAIT_TWO_SIDED) |
                    trait_if(object->flags & RT_OBJECT_THIN, TRAIT_THIN);
    if (material->textures[RT_SLOT_UNLIT] != RT_NONE) {
        return sides | TRAIT_UNLIT | TRAIT_GLOWS;
    }
    if (material->kind == RT_MATERIAL_LAYERED) {
        bool has_one_side = (object->flags & (RT_OBJECT_SINGLE_SIDED | RT_OBJECT_TWO_SIDED)) == RT_OBJECT_SINGLE_SIDED;
        bool curved = object->shape == RT_SHAPE_MESH && scene->meshes[object->mesh_index]->normals;
        return TRAIT_LAYERED | glows | layer_traits(material) | trait_if(has_one_side, TRAIT_DARK_BACK) |
               trait_if(curved, TRAIT_CURVED);
    }
    return sides | glows | brdf_traits(material) | trait_if(material->kind != RT_MATERIAL_PLAIN, TRAIT_SPECULAR) |
           trait_if(material_is_clear(material), TRAIT_CLEAR);
}

int32_t traits_of(const struct rt_scene *scene, const struct rt_object *object)
{
    uint32_t seen_by_all =
        RT_OBJECT_CULL_BACK | RT_OBJECT_TWO_SIDED | RT_OBJECT_THIN | RT_OBJECT_SHADOW_CATCHER | RT_OBJECT_HOLDOUT;
    return shading_traits(scene, object) | trait_if(object->flags & RT_OBJECT_SHADOW_CATCHER, TRAIT_CATCHER) |
           trait_if(object->flags & RT_OBJECT_HOLDOUT, TRAIT_HOLDOUT) |
           trait_if(scene->materials[object->material_index].alpha_mode == RT_ALPHA_BLEND, TRAIT_BLENDS) |
           trait_if(object->flags & ~seen_by_all, TRAIT_CHOOSY);
}

unsigned albedo_tables_of(const struct rt_scene *scene)
{
    unsigned tables = 0;
    for (uint32_t index = 0; index < scene->material_count; index++) {
        const struct rt_material *material = &scene->materials[index];
        if (material->kind == RT_MATERIAL_LAYERED) {
            bool may_be_rough =
                material->roughness > 0 || material->flags & RT_LAYERS_GLOSSINESS || material->layers.anisotropy > 0;
            tables |= ALBEDOS_OF_FACETS | (material_is_solid(material) && may_be_rough ? ALBEDOS_OF_GLASS : 0) |
                      (rt_is_zero(material->layers.sheen) ? 0 : ALBEDOS_OF_SHEEN);
        }
    }
    return tables;
}
