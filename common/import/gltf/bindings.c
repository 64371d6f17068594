#include "common/import/gltf/bindings.h"

#include "common/animation/posture.h"
#include "common/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gltf_channel_pointer(struct gltf *gltf, const cJSON *channel, char out[GLTF_POINTER_BYTES])
{
    const cJSON *target = gltf_object(gltf, channel, "target");
    const cJSON *extension = gltf_extension(gltf, target, "KHR_animation_pointer");
    uint32_t node = gltf_index(gltf, gltf_get(target, "node"), &gltf->nodes);
    if (extension || node == RT_NONE) {
        snprintf(out, GLTF_POINTER_BYTES, "%s", gltf_text(gltf, extension, "pointer"));
    } else {
        snprintf(out, GLTF_POINTER_BYTES, "/nodes/%u/%s", node, gltf_text(gltf, target, "path"));
    }
}

void gltf_bindings_init(struct gltf_bindings *bindings, struct gltf *gltf)
{
    *bindings = (struct gltf_bindings){0};
    for (uint32_t index = 0; index < gltf->animations.count; index++) {
        const cJSON *channels = gltf_array(gltf, gltf->animations.items[index], "channels"), *channel = NULL;
        cJSON_ArrayForEach(channel, channels) {
            char pointer[GLTF_POINTER_BYTES];
            gltf_channel_pointer(gltf, channel, pointer);
            *rt_map_entry(&bindings->pointers, pointer, strlen(pointer)) = 0;
        }
    }
}

void gltf_bindings_release(struct gltf_bindings *bindings)
{
    rt_map_release(&bindings->pointers);
    rt_map_release(&bindings->owners);
    free(bindings->items);
}

static size_t join(char out[GLTF_POINTER_BYTES], const char *owner, const char *key)
{
    snprintf(out, GLTF_POINTER_BYTES, "%s/%s", owner, key);
    return strlen(out);
}

/* Up to the end of its first number, as in /materials/3. */
static size_t owner_length(const char *pointer)
{
    size_t length = strcspn(pointer, "0123456789");
    return length + strspn(pointer + length, "0123456789");
}

bool gltf_is_driven(const struct gltf_bindings *bindings, const char *owner, const char *key)
{
    char pointer[GLTF_POINTER_BYTES];
    return bindings->pointers.count && rt_map_find(&bindings->pointers, pointer, join(pointer, owner, key)) != RT_NONE;
}

void gltf_bind(struct gltf_bindings *bindings, const char *owner, const char *key, struct gltf_binding binding)
{
    if (bindings->pointers.count) {
        *rt_map_entry(&bindings->owners, owner, owner_length(owner)) = 0;
    }
    if (gltf_is_driven(bindings, owner, key)) {
        char pointer[GLTF_POINTER_BYTES];
        uint32_t *first = rt_map_entry(&bindings->pointers, pointer, join(pointer, owner, key));
        binding.next = *first - 1;
        bindings->items = rt_grow(bindings->items, &bindings->capacity, bindings->count + 1, sizeof binding);
        bindings->items[bindings->count++] = binding;
        *first = (uint32_t)bindings->count;
    }
}

void gltf_bind_field(struct gltf_bindings *bindings, const char *owner, const char *key, struct rt_target target)
{
    gltf_bind(bindings, owner, key,
              (struct gltf_binding){.target = target, .width = rt_target_field(target)->word_count});
}

void gltf_apply_formula(struct gltf_bindings *bindings, struct rt_scene *scene, void *record, const char *owner,
                        const char *color_key, const char *amount_key, struct rt_formula formula)
{
    struct rt_change change = rt_formula_change(&formula);
    rt_change_apply(&change, record);
    if (gltf_is_driven(bindings, owner, amount_key) || (color_key && gltf_is_driven(bindings, owner, color_key))) {
        uint32_t index = rt_table_append(scene, RT_TABLE_FORMULAS, &formula, 1);
        gltf_bind_field(bindings, owner, amount_key, RT_TARGET(FORMULA, index, struct rt_formula, amount));
        if (color_key) {
            gltf_bind_field(bindings, owner, color_key, RT_TARGET(FORMULA, index, struct rt_formula, color));
        }
    }
}

uint32_t gltf_first_binding(const struct gltf_bindings *bindings, const char *pointer)
{
    return rt_map_find(&bindings->pointers, pointer, strlen(pointer)) - 1;
}

bool gltf_pointer_matters(const struct gltf_bindings *bindings, const char *pointer)
{
    static const char *const UNUSED[] = {"/occlusionTexture/", "/thicknessTexture/", "/thicknessFactor"};
    static const char *const OWNERS[] = {"/nodes/", "/materials/", "/cameras/", "/extensions/KHR_lights_punctual/"};
    for (size_t index = 0; index < RT_COUNT_OF(UNUSED); index++) {
        if (strstr(pointer, UNUSED[index])) {
            return false;
        }
    }
    for (size_t index = 0; index < RT_COUNT_OF(OWNERS); index++) {
        if (strncmp(pointer, OWNERS[index], strlen(OWNERS[index])) == 0) {
            return rt_map_find(&bindings->owners, pointer, owner_length(pointer)) != RT_NONE;
        }
    }
    return *pointer;
}
