#include "common/import/assets/prune.h"

#include "common/base/memory.h"

#include <stdlib.h>

static bool has_image(const struct rt_light *light)
{
    return light->kind == RT_LIGHT_ENVIRONMENT && light->image_index != RT_NONE;
}

static void mark_texture(const struct rt_scene *scene, uint32_t index, bool *is_used)
{
    while (index != RT_NONE) {
        const struct rt_texture *texture = &scene->textures[index];
        if (texture->kind == RT_TEXTURE_IMAGE) {
            is_used[texture->image_index] = true;
        }
        index = texture->next_tile > index ? texture->next_tile : RT_NONE;
    }
}

bool *rt_scene_used_images(const struct rt_scene *scene)
{
    bool *is_used = rt_alloc(scene->image_count, sizeof *is_used);
    bool *is_worn = rt_alloc(scene->material_count, sizeof *is_worn);
    for (uint32_t index = 0; index < scene->object_count; index++) {
        is_worn[scene->objects[index].material_index] = true;
    }
    for (uint32_t index = 0; index < scene->material_count; index++) {
        for (int slot = 0; is_worn[index] && slot < RT_SLOT_COUNT; slot++) {
            mark_texture(scene, scene->materials[index].textures[slot], is_used);
        }
    }
    free(is_worn);
    mark_texture(scene, scene->settings.background_texture, is_used);
    for (uint32_t index = 0; index < scene->light_count; index++) {
        if (has_image(&scene->lights[index])) {
            is_used[scene->lights[index].image_index] = true;
        }
    }
    return is_used;
}

static uint32_t renumbered(const uint32_t *numbers, uint32_t index)
{
    return index == RT_NONE ? RT_NONE : numbers[index];
}

/* This and the next return each item's new index, or RT_NONE. The caller frees that. */
static uint32_t *pack_images(struct rt_scene *scene)
{
    uint32_t *numbers = rt_alloc(scene->image_count, sizeof *numbers), count = 0;
    for (uint32_t index = 0; index < scene->image_count; index++) {
        numbers[index] = scene->images[index] ? count : RT_NONE;
        if (scene->images[index]) {
            scene->images[count++] = scene->images[index];
        }
    }
    scene->image_count = count;
    return numbers;
}

static uint32_t *pack_textures(struct rt_scene *scene, const uint32_t *image_numbers)
{
    uint32_t *numbers = rt_alloc(scene->texture_count, sizeof *numbers), count = 0;
    for (uint32_t index = 0; index < scene->texture_count; index++) {
        struct rt_texture texture = scene->textures[index];
        numbers[index] = RT_NONE;
        if (texture.kind != RT_TEXTURE_IMAGE || (texture.image_index = image_numbers[texture.image_index]) != RT_NONE) {
            numbers[index] = count;
            scene->textures[count++] = texture;
        }
    }
    scene->texture_count = count;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t *next = &scene->textures[index].next_tile;
        *next = *next && numbers[*next] != RT_NONE ? numbers[*next] : 0;
    }
    return numbers;
}

void rt_scene_prune_images(struct rt_scene *scene)
{
    uint32_t *images = pack_images(scene), *textures = pack_textures(scene, images);
    for (uint32_t index = 0; index < scene->material_count; index++) {
        struct rt_material *material = &scene->materials[index];
        uint32_t glow = material->textures[RT_SLOT_EMISSION];
        /* Most of such a texture is black, so without it the whole surface would be a lamp. */
        if (glow != RT_NONE && textures[glow] == RT_NONE) {
            material->emission = rt_vec3(0, 0, 0);
        }
        for (int slot = 0; slot < RT_SLOT_COUNT; slot++) {
            material->textures[slot] = renumbered(textures, material->textures[slot]);
        }
    }
    scene->settings.background_texture = renumbered(textures, scene->settings.background_texture);
    for (uint32_t index = 0; index < scene->light_count; index++) {
        if (has_image(&scene->lights[index])) {
            scene->lights[index].image_index = images[scene->lights[index].image_index];
        }
    }
    free(images);
    free(textures);
}
