/* common/import/gltf/bindings.h: which fields of the scene each animated property of the file became.
 *
 * A property goes by its JSON pointer, as in KHR_animation_pointer; a plain channel is given one. Each step of reading
 * binds the properties that it converts, and only those that a channel names are kept. */
#pragma once

#include "common/import/gltf/document.h"

enum { GLTF_POINTER_BYTES = 200 };

struct gltf_binding {
    struct rt_target target;    /* a texture is named by its material, since loading images renumbers textures */
    enum rt_texture_slot slot;  /* of that texture */
    uint32_t first_part, width; /* where the field starts among the property's numbers, and how many those are */
    uint32_t next;              /* of the same property, or RT_NONE */
};

struct gltf_bindings {
    struct rt_map pointers; /* that channels name: one more than the index of the first binding, or 0 */
    struct rt_map owners;   /* the pointers of the nodes, materials, cameras and lights that were bound */
    struct gltf_binding *items;
    size_t count, capacity;
};

void gltf_bindings_init(struct gltf_bindings *bindings, struct gltf *gltf);
void gltf_bindings_release(struct gltf_bindings *bindings);
/* The empty text for a channel that drives nothing which this reader knows of. */
void gltf_channel_pointer(struct gltf *gltf, const cJSON *channel, char out[GLTF_POINTER_BYTES]);

/* A property's pointer is its owner's, a slash and its key. */
bool gltf_is_driven(const struct gltf_bindings *bindings, const char *owner, const char *key);
void gltf_bind(struct gltf_bindings *bindings, const char *owner, const char *key, struct gltf_binding binding);
/* For a property that is just like the field. */
void gltf_bind_field(struct gltf_bindings *bindings, const char *owner, const char *key, struct rt_target target);
/* Sets the formula's field in the record, and adds it to the scene if either of its properties is driven. The colour's
 * key may be NULL. */
void gltf_apply_formula(struct gltf_bindings *bindings, struct rt_scene *scene, void *record, const char *owner,
                        const char *color_key, const char *amount_key, struct rt_formula formula);

/* RT_NONE if it has none. */
uint32_t gltf_first_binding(const struct gltf_bindings *bindings, const char *pointer);
/* For a property with no binding: whether the picture would have followed it. */
bool gltf_pointer_matters(const struct gltf_bindings *bindings, const char *pointer);
