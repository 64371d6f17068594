/* The animation of a placed Model. Each placement has its own nodes and weights, and all share the bulk. */
#include "common/import/course/course.h"

#include "common/animation/clips.h"
#include "common/base/memory.h"

#include <string.h>

/* Where one placement's copies of the model's rows start. A node or deformer is that many past the model's. */
struct placed {
    const struct rt_scene *model;
    const struct model_rows *shared;
    uint32_t node_shift, deformer_shift, first_weight, first_joint;
};

/* False for a target that stays behind with the model's lights and cameras. */
static bool move_target(const struct placed *placed, struct rt_target *target)
{
    const struct model_rows *shared = placed->shared;
    switch ((enum rt_target_kind)target->kind) {
    case RT_DRIVES_NODE:
        target->index += placed->node_shift;
        return true;
    case RT_DRIVES_MORPH_WEIGHT:
        target->index += placed->first_weight;
        return true;
    case RT_DRIVES_FORMULA:
        target->index = shared->formula_indices[target->index];
        return target->index != RT_NONE;
    case RT_DRIVES_MATERIAL:
        target->index += shared->link.first_material;
        return true;
    case RT_DRIVES_TEXTURE:
        target->index = shared->map_indices[target->index];
        return target->index != RT_NONE;
    case RT_DRIVES_LIGHT:
    case RT_DRIVES_CAMERA:
    case RT_DRIVES_KIND_COUNT:
        break;
    }
    return false;
}

static bool has_room(struct course *course, const struct element *at, const struct rt_scene *model)
{
    bool ok = reading_within_limit(&course->reading, at, course->rig.track_count + model->animation.track_count,
                                   RT_TRACKS_MAX, "tracks");
    for (enum rt_table table = RT_TABLE_NODES; ok && table < RT_TABLE_COUNT; table++) {
        ok = rig_has_room(course, at, table, rt_table_count(model, table) + 1);
    }
    return ok;
}

static bool is_glow(const struct rt_formula *formula)
{
    return formula->kind == RT_FORMULA_PRODUCT && formula->target.kind == RT_DRIVES_MATERIAL;
}

/* A model's emission is multiplied by the scene's white, so a track of its strength needs values of its own. */
static void brighten(struct rt_scene *scene, struct rt_track *track, float white)
{
    struct rt_target strength = RT_TARGET(FORMULA, track->target.index, struct rt_formula, amount);
    if (white != 1 && memcmp(&track->target, &strength, sizeof strength) == 0 &&
        is_glow(&scene->animation.formulas[strength.index])) {
        uint32_t first = scene->animation.number_count, count = (uint32_t)rt_track_value_count(track);
        float *values = rt_table_extend(scene, RT_TABLE_NUMBERS, count);
        for (uint32_t index = 0; index < count; index++) {
            values[index] = white * scene->animation.numbers[track->first_value + index];
        }
        track->first_value = first;
    }
}

static void share_looks(struct course *course, const struct rt_scene *model, struct model_rows *rows)
{
    rows->map_indices = rt_alloc(model->texture_count, sizeof *rows->map_indices);
    for (uint32_t index = 0; index < model->texture_count; index++) {
        rows->map_indices[index] = RT_NONE;
    }
    for (uint32_t index = 0; index < model->material_count; index++) {
        for (enum rt_texture_slot slot = 0; slot < RT_SLOT_COUNT; slot++) {
            if (model->materials[index].textures[slot] != RT_NONE) {
                rows->map_indices[model->materials[index].textures[slot]] =
                    clips_want_map(course, rows->link.first_material + index, slot);
            }
        }
    }
    rows->formula_indices = rt_alloc(model->animation.formula_count, sizeof *rows->formula_indices);
    for (uint32_t index = 0; index < model->animation.formula_count; index++) {
        struct rt_formula formula = model->animation.formulas[index];
        formula.amount *= is_glow(&formula) ? rows->white : 1;
        rows->formula_indices[index] = move_target(&(struct placed){.shared = rows}, &formula.target)
                                           ? rt_table_append(course->scene, RT_TABLE_FORMULAS, &formula, 1)
                                           : RT_NONE;
    }
}

void model_clips_share(struct course *course, const struct element *at, const struct rt_scene *model,
                       struct model_rows *rows)
{
    struct rt_scene *scene = course->scene;
    const struct rt_animation *own = &model->animation;
    if (!own->track_count || !has_room(course, at, model)) {
        return;
    }
    uint32_t first_delta = rt_table_append(scene, RT_TABLE_DELTAS, own->deltas, own->delta_count);
    rows->first_morph = rt_table_append(scene, RT_TABLE_MORPHS, own->morphs, own->morph_count);
    for (uint32_t index = 0; index < own->morph_count; index++) {
        scene->animation.morphs[rows->first_morph + index].first_delta += first_delta;
    }
    rows->first_influence = rt_table_append(scene, RT_TABLE_INFLUENCES, own->influences, own->influence_count);
    rows->first_number = rt_table_append(scene, RT_TABLE_NUMBERS, own->numbers, own->number_count);
    share_looks(course, model, rows);
}

/* The model's blank node becomes the one that places it. */
static void copy_rig(struct rt_scene *scene, struct placed *placed, const struct rt_node *holder)
{
    const struct rt_animation *own = &placed->model->animation;
    placed->node_shift = rt_scene_add_node(scene, holder);
    for (uint32_t index = 1; index < own->node_count; index++) {
        struct rt_node node = own->nodes[index];
        node.name = rt_scene_add_name(scene, rt_scene_name(placed->model, node.name));
        node.parent_index += placed->node_shift;
        rt_scene_add_node(scene, &node);
    }
    placed->first_weight = rt_table_append(scene, RT_TABLE_WEIGHTS, own->weights, own->weight_count);
    placed->first_joint = rt_table_append(scene, RT_TABLE_JOINTS, own->joints, own->joint_count);
    for (uint32_t index = 0; index < own->joint_count; index++) {
        scene->animation.joints[placed->first_joint + index].node_index += placed->node_shift;
    }
    for (uint32_t index = 1; index < own->deformer_count; index++) {
        struct rt_deformer deformer = own->deformers[index];
        deformer.first_morph += placed->shared->first_morph;
        deformer.first_weight += placed->first_weight;
        deformer.first_joint += placed->first_joint;
        deformer.first_influence += placed->shared->first_influence;
        placed->deformer_shift = rt_scene_add_deformer(scene, &deformer) - index;
    }
}

static void copy_clips(struct course *course, const struct element *element, const struct placed *placed,
                       uint32_t playing)
{
    const struct rt_animation *own = &placed->model->animation;
    bool chosen = playing != RT_PLAY_DEFAULT;
    for (uint32_t index = 0; index < own->clip_count && !course->reading.has_failed; index++) {
        const struct rt_clip *clip = &own->clips[index];
        if (chosen && playing != RT_PLAY_CLIP + index) {
            continue;
        }
        uint32_t joined =
            clips_want_clip(course, chosen ? "" : rt_scene_name(placed->model, clip->name), clip->length_s);
        for (uint32_t at = 0; at < clip->track_count; at++) {
            struct rt_track track = own->tracks[clip->first_track + at];
            track.first_time += placed->shared->first_number;
            track.first_value += placed->shared->first_number;
            /* Materials are shared, and a second claim to them would keep this clip from playing. */
            bool is_own = track.target.kind == RT_DRIVES_NODE || track.target.kind == RT_DRIVES_MORPH_WEIGHT;
            if ((is_own || !placed->shared->is_placed) && move_target(placed, &track.target) &&
                rig_has_room(course, element, RT_TABLE_NUMBERS, rt_track_value_count(&track))) {
                brighten(course->scene, &track, placed->shared->white);
                clips_add_track(course, joined, &track);
            }
        }
    }
}

void model_clips_place(struct course *course, const struct element *element, const struct rt_scene *model,
                       struct model_rows *rows, const struct rt_transform *parent_from_model)
{
    struct rt_scene *scene = course->scene;
    struct rt_node holder = rt_node_at_rest();
    holder.parent_index = rig_node_of(course, element_find(element, "Node"));
    holder.matrix = *parent_from_model;
    const struct element *clip = element_find(element, "Clip");
    uint32_t playing = RT_PLAY_DEFAULT;
    struct rt_error cause;
    if (clip && course->reading.source->options->keeps_animation &&
        !rt_clips_choose(model, clip->text, &playing, &cause)) {
        reading_fail_with(&course->reading, clip, &cause);
    }
    struct placed placed = {.model = model, .shared = rows};
    if (model->animation.track_count && has_room(course, element, model)) {
        copy_rig(scene, &placed, &holder);
        copy_clips(course, element, &placed, playing);
        rows->is_placed = true;
    }
    struct rt_object *objects = scene->objects + (scene->object_count - model->object_count);
    for (uint32_t index = 0; index < model->object_count; index++) {
        const struct rt_object *own = &model->objects[index];
        objects[index].node_index = own->node_index ? own->node_index + placed.node_shift : holder.parent_index;
        objects[index].deformer_index += own->deformer_index ? placed.deformer_shift : 0;
        if (own->node_index) {
            objects[index].world_from_object = own->world_from_object;
        }
    }
}
