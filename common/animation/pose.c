#include "common/animation/pose.h"

#include "common/animation/deform.h"
#include "common/animation/mobility.h"
#include "common/base/map.h"
#include "common/base/memory.h"
#include "common/scene/validate.h"

#include <stdlib.h>
#include <string.h>

struct posing {
    struct rt_scene *out;
    const struct rt_scene *scene;
    struct rt_posture posture;
    const struct rt_mobility *spared; /* what it marks stays animated; NULL poses all */
    struct rt_map deformation_indices;
    struct rt_deformation *deformations;
    size_t deformation_count, deformation_capacity;
};

bool rt_scene_is_animated(const struct rt_scene *scene)
{
    for (enum rt_table table = RT_TABLE_NODES; table < RT_TABLE_COUNT; table++) {
        if (rt_table_count(scene, table)) {
            return true;
        }
    }
    return false;
}

/* Until the meshes are listed, the posed ones are numbered after the scene's own. */
static uint32_t want_posed_mesh(struct posing *posing, const struct rt_object *object)
{
    uint32_t key[] = {object->deformer_index, object->mesh_index};
    uint32_t *index = rt_map_entry(&posing->deformation_indices, key, sizeof key);
    if (*index == RT_NONE) {
        posing->deformations = rt_grow(posing->deformations, &posing->deformation_capacity,
                                       posing->deformation_count + 1, sizeof *posing->deformations);
        *index = (uint32_t)posing->deformation_count++;
        posing->deformations[*index] = (struct rt_deformation){key[0], key[1], NULL};
    }
    return posing->scene->mesh_count + *index;
}

static bool pose_object(struct posing *posing, struct rt_object object, struct rt_error *err)
{
    const struct rt_mobility *spared = posing->spared;
    bool is_skinned = object.deformer_index && posing->scene->animation.deformers[object.deformer_index].joint_count;
    bool keeps_node =
        spared && (spared->node_moves[object.node_index] || spared->deformer_moves[object.deformer_index]);
    bool keeps_deformer = keeps_node && (is_skinned || spared->deformer_moves[object.deformer_index]);
    if (!keeps_node) {
        struct rt_transform placed;
        enum rt_presence presence = rt_posture_place(&posing->posture, &object, &placed);
        if (presence != RT_PRESENT) {
            return presence == RT_ABSENT || rt_fail(err, RT_INVALID, "the transform of object \"%s\" is not finite",
                                                    rt_scene_name(posing->scene, object.name));
        }
        object.world_from_object = placed;
        object.node_index = 0;
    }
    if (object.deformer_index && !keeps_deformer) {
        object.mesh_index = want_posed_mesh(posing, &object);
        object.deformer_index = 0;
    }
    rt_scene_add_object(posing->out, &object);
    return true;
}

static void list_used_meshes(struct posing *posing)
{
    const struct rt_scene *scene = posing->scene;
    struct rt_scene *out = posing->out;
    size_t count = scene->mesh_count + posing->deformation_count;
    uint32_t *numbers = rt_alloc(count, sizeof *numbers); /* one more than the new index */
    for (uint32_t index = 0; index < out->object_count; index++) {
        struct rt_object *object = &out->objects[index];
        uint32_t old = object->mesh_index;
        if (object->shape != RT_SHAPE_MESH) {
            continue;
        }
        if (!numbers[old]) {
            struct rt_mesh *mesh =
                old < scene->mesh_count ? scene->meshes[old] : posing->deformations[old - scene->mesh_count].posed;
            numbers[old] = 1 + rt_scene_add_mesh(out, rt_mesh_hold(mesh));
        }
        object->mesh_index = numbers[old] - 1;
    }
    free(numbers);
}

static bool pose_objects(struct posing *posing, struct rt_pool *pool, struct rt_error *err)
{
    bool ok = true;
    for (uint32_t index = 0; ok && index < posing->scene->object_count; index++) {
        ok = pose_object(posing, posing->scene->objects[index], err);
    }
    ok = ok && rt_deform(&posing->posture, posing->deformations, posing->deformation_count, pool, err);
    if (ok) {
        list_used_meshes(posing);
    }
    for (size_t index = 0; index < posing->deformation_count; index++) {
        rt_mesh_drop(posing->deformations[index].posed);
    }
    free(posing->deformations);
    rt_map_release(&posing->deformation_indices);
    return ok;
}

/* Tracks drive the first of a set of UDIM tiles. */
static void follow_first_tiles(struct rt_scene *scene)
{
    for (const struct rt_texture *tile = scene->textures; tile < scene->textures + scene->texture_count; tile++) {
        if (tile->next_tile) {
            struct rt_texture *next = &scene->textures[tile->next_tile];
            next->strength = tile->strength;
            next->is_transformed = tile->is_transformed;
            next->uv_rotation = tile->uv_rotation;
            memcpy(next->uv_scale, tile->uv_scale, sizeof next->uv_scale);
            memcpy(next->uv_offset, tile->uv_offset, sizeof next->uv_offset);
        }
    }
}

static bool drive_fields(struct posing *posing, struct rt_error *err)
{
    struct rt_scene *out = posing->out;
    /* One more than the index of the light that follows each node. */
    uint32_t *light_numbers = rt_alloc(posing->scene->animation.node_count + 1, sizeof *light_numbers);
    for (uint32_t index = 0; index < out->light_count; index++) {
        light_numbers[out->lights[index].node_index] = index + 1;
    }
    light_numbers[0] = 0;
    bool drives_textures = false;
    for (size_t index = 0; index < posing->posture.change_count; index++) {
        const struct rt_change *change = &posing->posture.changes[index];
        struct rt_target target = change->target;
        if (target.kind == RT_DRIVES_MATERIAL) {
            rt_change_apply(change, &out->materials[target.index]);
        } else if (target.kind == RT_DRIVES_TEXTURE) {
            rt_change_apply(change, &out->textures[target.index]);
            drives_textures = true;
        } else if (target.kind == RT_DRIVES_LIGHT && light_numbers[target.index]) {
            rt_change_apply(change, &out->lights[light_numbers[target.index] - 1]);
        }
    }
    free(light_numbers);
    if (drives_textures) {
        follow_first_tiles(out);
    }
    return !drives_textures || rt_table_validate(out, RT_TABLE_TEXTURES, err);
}

static bool is_spared(const struct posing *posing, uint32_t node_index)
{
    return posing->spared && (posing->spared->node_moves[node_index] || posing->spared->node_has_tracks[node_index]);
}

static bool pose_lights(struct posing *posing, struct rt_error *err)
{
    struct rt_scene *out = posing->out;
    uint32_t kept_count = 0;
    for (uint32_t index = 0; index < out->light_count; index++) {
        struct rt_light light = out->lights[index];
        if (is_spared(posing, light.node_index) || rt_posture_move_light(&posing->posture, &light)) {
            out->lights[kept_count++] = light;
        }
    }
    out->light_count = kept_count;
    return rt_table_validate(out, RT_TABLE_LIGHTS, err);
}

static bool pose_cameras(struct posing *posing, struct rt_error *err)
{
    for (uint32_t index = 0; index < posing->scene->camera_count; index++) {
        struct rt_camera camera = posing->scene->cameras[index];
        uint32_t node = camera.node_index;
        if (!rt_posture_aim(&posing->posture, &camera, err)) {
            return rt_wrap(err, "camera %u", index + 1);
        }
        camera.node_index = is_spared(posing, node) ? node : 0;
        rt_scene_add_camera(posing->out, &camera);
    }
    return true;
}

static bool pose_all_but(struct rt_scene *out, const struct rt_scene *scene, struct rt_moment moment,
                         const struct rt_mobility *spared, struct rt_pool *pool, struct rt_error *err)
{
    struct rt_scene posed = {.settings = scene->settings};
    for (enum rt_table table = 0; table < (spared ? RT_TABLE_COUNT : RT_TABLE_NODES); table++) {
        if (table != RT_TABLE_OBJECTS) {
            rt_table_append(&posed, table, rt_table_records(scene, table), rt_table_count(scene, table));
        }
    }
    for (uint32_t index = 0; index < scene->image_count; index++) {
        rt_scene_add_image(&posed, rt_image_hold(scene->images[index]));
    }
    struct posing posing = {.out = &posed, .scene = scene, .spared = spared};
    rt_posture_init(&posing.posture, scene, moment);
    bool ok = drive_fields(&posing, err) && pose_lights(&posing, err) && pose_cameras(&posing, err) &&
              pose_objects(&posing, pool, err);
    rt_posture_release(&posing.posture);
    if (!ok) {
        rt_scene_release(&posed);
        return moment.playing != RT_PLAY_NOTHING && rt_wrap(err, "at %g s", moment.time_s);
    }
    *out = posed;
    return true;
}

bool rt_pose(struct rt_scene *out, const struct rt_scene *scene, struct rt_moment moment, struct rt_pool *pool,
             struct rt_error *err)
{
    return pose_all_but(out, scene, moment, NULL, pool, err);
}

static bool replace_by_pose(struct rt_scene *scene, struct rt_moment moment, const struct rt_mobility *spared,
                            struct rt_pool *pool, struct rt_error *err)
{
    struct rt_scene posed = {0};
    if (!rt_scene_is_animated(scene)) {
        return true;
    }
    if (!pose_all_but(&posed, scene, moment, spared, pool, err)) {
        return false;
    }
    rt_scene_release(scene);
    *scene = posed;
    return true;
}

bool rt_pose_in_place(struct rt_scene *scene, struct rt_moment moment, struct rt_pool *pool, struct rt_error *err)
{
    return replace_by_pose(scene, moment, NULL, pool, err);
}

bool rt_pose_settle(struct rt_scene *scene, bool keeps_clips, struct rt_pool *pool, struct rt_error *err)
{
    if (rt_scene_is_animated(scene) && !rt_tables_validate(scene, err)) {
        return false;
    }
    struct rt_mobility mobility;
    rt_mobility_init(&mobility, scene);
    bool ok = replace_by_pose(scene, RT_STORED_POSE, keeps_clips && scene->animation.track_count ? &mobility : NULL,
                              pool, err);
    rt_mobility_release(&mobility);
    return ok;
}
