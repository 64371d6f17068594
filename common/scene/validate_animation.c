#include "common/scene/validate_animation.h"

#include "common/base/map.h"
#include "common/scene/fields.h"

static bool span_validate(uint64_t first, uint64_t count, uint32_t available, const char *what, struct rt_error *err)
{
    return (first <= available && count <= available - first) || rt_fail(err, RT_INVALID, "its %s do not exist", what);
}

bool rt_node_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    return !index || scene->animation.nodes[index].parent_index < index ||
           rt_fail(err, RT_INVALID, "its parent does not come before it");
}

bool rt_deformer_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_animation *all = &scene->animation;
    const struct rt_deformer *deformer = &all->deformers[index];
    return span_validate(deformer->first_morph, deformer->morph_count, all->morph_count, "morphs", err) &&
           span_validate(deformer->first_weight, deformer->weight_count, all->weight_count, "morph weights", err) &&
           span_validate(deformer->first_joint, deformer->joint_count, all->joint_count, "joints", err);
}

bool rt_morph_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_morph *morph = &scene->animation.morphs[index];
    return span_validate(morph->first_delta, morph->delta_count, scene->animation.delta_count, "deltas", err) &&
           (RT_VERTEX_ARRAYS[morph->array].holds_floats || rt_fail(err, RT_INVALID, "its array holds no floats"));
}

static bool target_validate(const struct rt_scene *scene, struct rt_target target, struct rt_error *err)
{
    const struct rt_animation *all = &scene->animation;
    const uint32_t counts[RT_DRIVES_KIND_COUNT] = {
        [RT_DRIVES_NODE] = all->node_count,         [RT_DRIVES_MORPH_WEIGHT] = all->weight_count,
        [RT_DRIVES_FORMULA] = all->formula_count,   [RT_DRIVES_MATERIAL] = scene->material_count,
        [RT_DRIVES_TEXTURE] = scene->texture_count, [RT_DRIVES_LIGHT] = all->node_count,
        [RT_DRIVES_CAMERA] = all->node_count,
    };
    return (target.index < counts[target.kind] || rt_fail(err, RT_INVALID, "its target does not exist")) &&
           (rt_target_field(target) || rt_fail(err, RT_INVALID, "field %u of its target cannot be driven", target.tag));
}

bool rt_formula_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_formula *formula = &scene->animation.formulas[index];
    bool zooms = formula->kind == RT_FORMULA_VIEW_ANGLE || formula->kind == RT_FORMULA_VIEW_HEIGHT;
    return target_validate(scene, formula->target, err) &&
           (formula->target.kind >= (zooms ? RT_DRIVES_CAMERA : RT_DRIVES_MATERIAL) ||
            rt_fail(err, RT_INVALID, "its target is of the wrong kind"));
}

bool rt_clip_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_clip *clip = &scene->animation.clips[index];
    uint32_t expected = index ? clip[-1].first_track + clip[-1].track_count : 0;
    return span_validate(clip->first_track, clip->track_count, scene->animation.track_count, "tracks", err) &&
           (clip->first_track == expected || rt_fail(err, RT_INVALID, "its tracks do not follow the last clip's"));
}

bool rt_track_validate(const struct rt_scene *scene, uint32_t index, struct rt_error *err)
{
    const struct rt_track *track = &scene->animation.tracks[index];
    uint32_t available = scene->animation.number_count;
    return target_validate(scene, track->target, err) &&
           span_validate(track->first_time, track->key_count, available, "times", err) &&
           span_validate(track->first_value, rt_track_value_count(track), available, "values", err);
}

struct pose_size {
    uint64_t vertex_count, triangle_count, step_count;
};

static bool add_deformed_mesh(const struct rt_scene *scene, const struct rt_object *object, struct pose_size *size,
                              struct rt_error *err)
{
    const struct rt_animation *all = &scene->animation;
    const struct rt_deformer *deformer = &all->deformers[object->deformer_index];
    const struct rt_mesh *mesh = scene->meshes[object->mesh_index];
    uint64_t influence_count = (uint64_t)mesh->vertex_count * deformer->influences_per_vertex;
    size->vertex_count += mesh->vertex_count;
    size->triangle_count += mesh->triangle_count;
    size->step_count += influence_count + mesh->vertex_count + deformer->joint_count + deformer->weight_count;
    for (uint32_t index = 0; index < deformer->morph_count; index++) {
        size->step_count += 1 + all->morphs[deformer->first_morph + index].delta_count;
    }
    if (size->vertex_count > RT_VERTICES_MAX || size->triangle_count > RT_TRIANGLES_MAX ||
        size->step_count > RT_POSE_STEPS_MAX) {
        return rt_fail(err, RT_LIMIT,
                       "one pose is over the limit of %d triangles, %d vertices, or %d weights and deltas",
                       RT_TRIANGLES_MAX, RT_VERTICES_MAX, RT_POSE_STEPS_MAX);
    }
    return span_validate(deformer->first_influence, influence_count, all->influence_count, "joints' weights", err);
}

bool rt_deformed_objects_validate(const struct rt_scene *scene, struct rt_error *err)
{
    struct rt_map seen = {0};
    struct pose_size size = {0};
    bool ok = true;
    for (uint32_t index = 0; ok && index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        if (!object->deformer_index) {
            continue;
        }
        uint32_t key[] = {object->deformer_index, object->mesh_index}, *entry = rt_map_entry(&seen, key, sizeof key);
        ok = ((object->shape == RT_SHAPE_MESH || rt_fail(err, RT_INVALID, "only a mesh can be deformed")) &&
              (*entry != RT_NONE || add_deformed_mesh(scene, object, &size, err))) ||
             rt_wrap(err, "object %u of %u", index + 1, scene->object_count);
        *entry = 0;
    }
    rt_map_release(&seen);
    return ok;
}
