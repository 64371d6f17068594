/* common/scene/scene.h: the one scene model.
 *
 * Flat arrays of plain records that refer to each other by index. Importers turn each format's conventions into
 * explicit fields, so nothing downstream asks where a scene came from. Records are made of 4-byte fields with no
 * padding, and records.c describes each field. A zeroed scene is empty. */
#pragma once

#include "common/base/error.h"
#include "common/math/transform.h"
#include "common/scene/animation.h"
#include "common/scene/assets.h"
#include "common/scene/camera.h"
#include "common/scene/light.h"
#include "common/scene/material.h"
#include "common/scene/sweep.h"
#include "common/scene/texture.h"

enum rt_shape { RT_SHAPE_MESH, RT_SHAPE_SPHERE, RT_SHAPE_PLANE, RT_SHAPE_CYLINDER };

enum rt_object_flag {
    RT_OBJECT_CULL_BACK = 1 << 0,    /* rays pass through a triangle's back, unless inside glass or aimed at a light */
    RT_OBJECT_TWO_SIDED = 1 << 1,    /* the normal turns to face the ray, and both sides are lit */
    RT_OBJECT_THIN = 1 << 2,         /* a ray always enters, whichever side it meets */
    RT_OBJECT_SINGLE_SIDED = 1 << 3, /* as in glTF: the back of a triangle is not seen */
    /* Rays of these kinds pass through the object. */
    RT_OBJECT_NO_CAMERA = 1 << 4,
    RT_OBJECT_NO_SHADOW = 1 << 5,
    RT_OBJECT_NO_DIFFUSE = 1 << 6,
    RT_OBJECT_NO_GLOSSY = 1 << 7,
    RT_OBJECT_NO_TRANSMISSION = 1 << 8,
    /* To the camera alone; all other rays find the object's own material. */
    RT_OBJECT_SHADOW_CATCHER = 1 << 9, /* shows only the shadows that other objects cast on it */
    RT_OBJECT_HOLDOUT = 1 << 10,       /* is transparent black, even if it is a shadow catcher too */
    RT_OBJECT_FLAGS_ALL = (1 << 11) - 1,
};

struct rt_object {
    uint32_t name;  /* for rt_scene_name */
    uint32_t shape; /* enum rt_shape */
    uint32_t flags; /* enum rt_object_flag bits */
    uint32_t material_index, mesh_index;
    struct rt_transform world_from_object; /* invertible */
    struct rt_vec3 motion;                 /* at time t the object is shifted by t * motion, in world space */
    struct rt_vec3 center;                 /* of a sphere or cylinder, or a point of a plane; in object space */
    struct rt_vec3 axis;                   /* unit: a cylinder's axis or a plane's normal */
    float radius, height;                  /* a cylinder reaches height / 2 each way, and has flat caps */
    uint32_t node_index, deformer_index;   /* 0 in a still. With a node, the transform leads into that node's space */
};

enum rt_setting_flag {
    /* Secondary rays that miss or pass the depth limit see the background colour instead of black. */
    RT_BACKGROUND_IN_REFLECTIONS = 1 << 0,
    /* Rays leave along the true normal, by ray_epsilon or the hit's rounding error if that is more.
     * Without this they leave along the shading normal, by exactly ray_epsilon. */
    RT_OFFSET_BY_GEOMETRY = 1 << 1,
};

struct rt_settings {
    uint32_t flags; /* enum rt_setting_flag bits */
    float ray_epsilon;
    struct rt_vec3 background, ambient;
    uint32_t background_texture; /* stretched over the frame, undivided; or RT_NONE */
};

struct rt_scene {
    struct rt_settings settings;
    struct rt_camera *cameras;
    struct rt_object *objects;
    struct rt_material *materials;
    struct rt_texture *textures;
    struct rt_light *lights;
    struct rt_mesh **meshes; /* the scene holds one reference to each mesh and image */
    struct rt_image **images;
    struct rt_animation animation;
    float *lut_numbers; /* common/scene/lut.h */
    uint32_t lut_number_count;
    size_t lut_number_capacity;
    struct rt_sweep sweep; /* zero but in a still that was posed for an open shutter */
    uint32_t *name_words;  /* terminated texts, each padded to whole words */
    uint32_t name_word_count;
    size_t name_word_capacity;
    uint32_t camera_count, object_count, material_count, texture_count, light_count, mesh_count, image_count;
    size_t camera_capacity, object_capacity, material_capacity, texture_capacity, light_capacity, mesh_capacity,
        image_capacity;
};

/* Each appends a copy and returns its index. */
uint32_t rt_scene_add_camera(struct rt_scene *scene, const struct rt_camera *camera);
uint32_t rt_scene_add_object(struct rt_scene *scene, const struct rt_object *object);
uint32_t rt_scene_add_material(struct rt_scene *scene, const struct rt_material *material);
uint32_t rt_scene_add_texture(struct rt_scene *scene, const struct rt_texture *texture);
uint32_t rt_scene_add_light(struct rt_scene *scene, const struct rt_light *light);
/* These two put the blank row in first, so they never return 0. */
uint32_t rt_scene_add_node(struct rt_scene *scene, const struct rt_node *node);
uint32_t rt_scene_add_deformer(struct rt_scene *scene, const struct rt_deformer *deformer);
/* These two take the caller's reference. */
uint32_t rt_scene_add_mesh(struct rt_scene *scene, struct rt_mesh *mesh);
uint32_t rt_scene_add_image(struct rt_scene *scene, struct rt_image *image);
/* Returns the value for a record's `name`, which is 0 for NULL or the empty text. Long names are cut between letters.
 */
uint32_t rt_scene_add_name(struct rt_scene *scene, const char *text);
/* The empty text for 0. It lasts until the next name is added. */
const char *rt_scene_name(const struct rt_scene *scene, uint32_t name);
void rt_scene_release(struct rt_scene *scene);
/* Sorts the lights by kind, as a JSON scene has them. Their order sets the noise, which converting must not change. */
void rt_scene_group_lights(struct rt_scene *scene);

/* Round all objects of a still but planes, over the whole shutter. Empty if there are none. */
struct rt_box rt_scene_bounds(const struct rt_scene *scene);
/* The same, given the bounds of each mesh. Neither takes in the sweep. */
struct rt_box rt_scene_bounds_from(const struct rt_scene *scene, const struct rt_box *meshes);

static inline bool rt_scene_is_swept(const struct rt_scene *scene)
{
    return scene->sweep.flights || scene->sweep.bends || scene->sweep.lamp_flights;
}

/* Each is NULL for an object that has none. */
static inline const struct rt_flight *rt_scene_flight(const struct rt_scene *scene, const struct rt_object *object)
{
    return scene->sweep.flights ? scene->sweep.flights[object - scene->objects] : NULL;
}

static inline const struct rt_bend *rt_scene_bend(const struct rt_scene *scene, const struct rt_object *object)
{
    return scene->sweep.bends && object->shape == RT_SHAPE_MESH ? scene->sweep.bends[object->mesh_index] : NULL;
}
