#include "common/animation/posture.h"

#include "common/animation/clips.h"
#include "common/animation/track.h"
#include "common/base/memory.h"
#include "common/math/elementary.h"
#include "common/scene/validate.h"

#include <stdlib.h>
#include <string.h>

/* An attenuation colour of black would absorb without end. */
#define TRANSMITTANCE_MIN 1e-6

static void zoom(struct rt_view *view, double half_height)
{
    double factor = 2 * half_height / fabs((double)view->y_top - view->y_bottom);
    view->x_left = (float)(view->x_left * factor);
    view->x_right = (float)(view->x_right * factor);
    view->y_bottom = (float)(view->y_bottom * factor);
    view->y_top = (float)(view->y_top * factor);
}

void rt_change_apply(const struct rt_change *change, void *record)
{
    if (change->zooms) {
        zoom(&((struct rt_camera *)record)->view, change->values[0]);
        return;
    }
    const struct rt_field *field = rt_target_field(change->target);
    float *values = (float *)((char *)record + field->offset);
    for (size_t part = 0; part < field->word_count; part++) {
        values[part] = (float)fmin(fmax(change->values[part], field->min), field->max);
    }
}

static void add_change(struct rt_posture *posture, const struct rt_change *change)
{
    posture->changes = rt_grow(posture->changes, &posture->change_capacity, posture->change_count + 1, sizeof *change);
    posture->changes[posture->change_count++] = *change;
}

static void play_track(struct rt_posture *posture, const struct rt_track *track, double time_s)
{
    struct rt_change change = {.target = track->target};
    uint32_t index = track->target.index;
    rt_track_sample(&posture->scene->animation, track, time_s, change.values);
    if (track->target.kind == RT_DRIVES_NODE) {
        rt_change_apply(&change, &posture->nodes[index]);
    } else if (track->target.kind == RT_DRIVES_MORPH_WEIGHT) {
        rt_change_apply(&change, &posture->weights[index]);
    } else if (track->target.kind == RT_DRIVES_FORMULA) {
        rt_change_apply(&change, &posture->formulas[index]);
        posture->formula_is_driven[index] = true;
    } else {
        add_change(posture, &change);
    }
}

static double formula_value(const struct rt_formula *formula, double color)
{
    /* As a float, so that the native format's degrees can say the same. */
    float degrees = (float)(formula->amount * (180 / RT_PI));
    switch ((enum rt_formula_kind)formula->kind) {
    case RT_FORMULA_PRODUCT:
        return color * formula->amount;
    case RT_FORMULA_ABSORPTION:
        return formula->amount > 0 && color < 1 ? -rt_ln(fmax(color, TRANSMITTANCE_MIN)) / formula->amount : 0;
    case RT_FORMULA_COSINE:
        return rt_cos_degrees(fminf(degrees, 180));
    case RT_FORMULA_VIEW_ANGLE:
        return rt_tan_degrees(fminf(degrees, 179.99F) / 2.0);
    case RT_FORMULA_VIEW_HEIGHT:
        break;
    }
    return formula->amount;
}

struct rt_change rt_formula_change(const struct rt_formula *formula)
{
    struct rt_vec3 color = formula->color;
    return (struct rt_change){
        formula->target,
        formula->kind == RT_FORMULA_VIEW_ANGLE || formula->kind == RT_FORMULA_VIEW_HEIGHT,
        {formula_value(formula, color.x), formula_value(formula, color.y), formula_value(formula, color.z)}};
}

static void list_tracks(struct rt_posture *posture, uint32_t playing)
{
    const struct rt_animation *animation = &posture->scene->animation;
    bool *plays = rt_clips_playing(posture->scene, playing);
    for (uint32_t index = 0; index < animation->clip_count; index++) {
        const struct rt_clip *clip = &animation->clips[index];
        for (uint32_t at = 0; plays[index] && at < clip->track_count; at++) {
            const struct rt_track *track = posture->tracks[posture->track_count++] =
                &animation->tracks[clip->first_track + at];
            if (track->target.kind == RT_DRIVES_NODE && track->target.index && !rt_track_is_held(track)) {
                posture->node_may_move[track->target.index] = true;
            }
        }
    }
    free(plays);
}

static void play_tracks(struct rt_posture *posture, double elapsed_s)
{
    posture->change_count = 0;
    for (size_t index = 0; index < posture->track_count; index++) {
        const struct rt_track *track = posture->tracks[index];
        play_track(posture, track, posture->time_s + (rt_track_is_held(track) ? 0 : elapsed_s));
    }
    for (uint32_t index = 0; index < posture->scene->animation.formula_count; index++) {
        if (posture->formula_is_driven[index]) {
            struct rt_change change = rt_formula_change(&posture->formulas[index]);
            add_change(posture, &change);
        }
    }
}

static void place_node(const struct rt_posture *posture, uint32_t index)
{
    const struct rt_node *node = &posture->nodes[index];
    struct rt_affine parent_from_node = rt_affine_of_node(node);
    posture->world_from_node[index] =
        rt_affine_compose(&posture->world_from_node[node->parent_index], &parent_from_node);
}

void rt_posture_init(struct rt_posture *posture, const struct rt_scene *scene, struct rt_moment moment)
{
    const struct rt_animation *animation = &scene->animation;
    *posture = (struct rt_posture){
        .scene = scene,
        .world_from_node = rt_alloc(animation->node_count + 1, sizeof *posture->world_from_node),
        .is_visible = rt_alloc(animation->node_count + 1, sizeof *posture->is_visible),
        .weights = rt_copy(animation->weights, animation->weight_count, sizeof *animation->weights),
        .time_s = moment.time_s,
        .tracks = rt_alloc(animation->track_count, sizeof(void *)),
        .node_may_move = rt_alloc(animation->node_count + 1, sizeof *posture->node_may_move),
        .moving_nodes = rt_alloc(animation->node_count, sizeof *posture->moving_nodes),
        .nodes = rt_copy(animation->nodes, animation->node_count, sizeof *posture->nodes),
        .formulas = rt_copy(animation->formulas, animation->formula_count, sizeof *posture->formulas),
        .formula_is_driven = rt_alloc(animation->formula_count, sizeof *posture->formula_is_driven),
    };
    list_tracks(posture, moment.playing);
    play_tracks(posture, 0);
    posture->world_from_node[0] = rt_affine_of(&RT_IDENTITY);
    posture->is_visible[0] = true;
    for (uint32_t index = 1; index < animation->node_count; index++) {
        const struct rt_node *node = &posture->nodes[index];
        place_node(posture, index);
        posture->is_visible[index] = posture->is_visible[node->parent_index] && node->visibility >= 0.5F;
        posture->node_may_move[index] |= posture->node_may_move[node->parent_index];
        if (posture->node_may_move[index]) {
            posture->moving_nodes[posture->moving_count++] = index;
        }
    }
}

void rt_posture_advance(struct rt_posture *posture, double elapsed_s)
{
    play_tracks(posture, elapsed_s);
    for (size_t index = 0; index < posture->moving_count; index++) {
        place_node(posture, posture->moving_nodes[index]);
    }
}

void rt_posture_release(struct rt_posture *posture)
{
    free(posture->world_from_node);
    free(posture->is_visible);
    free(posture->weights);
    free(posture->changes);
    free(posture->tracks);
    free(posture->node_may_move);
    free(posture->moving_nodes);
    free(posture->nodes);
    free(posture->formulas);
    free(posture->formula_is_driven);
    *posture = (struct rt_posture){0};
}

struct rt_affine rt_posture_joint(const struct rt_posture *posture, uint32_t joint_index)
{
    const struct rt_joint *joint = &posture->scene->animation.joints[joint_index];
    struct rt_affine node_from_mesh = rt_affine_of(&joint->node_from_mesh);
    return rt_affine_compose(&posture->world_from_node[joint->node_index], &node_from_mesh);
}

bool rt_posture_mirrors(const struct rt_posture *posture, const struct rt_deformer *deformer)
{
    struct rt_affine world_from_mesh = rt_posture_joint(posture, deformer->first_joint);
    struct rt_transform rounded;
    return rt_affine_round(&rounded, &world_from_mesh) && rt_determinant(&rounded) < 0;
}

enum rt_presence rt_posture_place(const struct rt_posture *posture, const struct rt_object *object,
                                  struct rt_transform *world_from_object)
{
    const struct rt_deformer *deformers = posture->scene->animation.deformers;
    if (!posture->is_visible[object->node_index]) {
        return RT_ABSENT;
    }
    if (object->deformer_index && deformers[object->deformer_index].joint_count) {
        *world_from_object = RT_IDENTITY;
        world_from_object->m[0][0] = rt_posture_mirrors(posture, &deformers[object->deformer_index]) ? -1 : 1;
        return RT_PRESENT;
    }
    if (!object->node_index) {
        *world_from_object = object->world_from_object;
        return RT_PRESENT;
    }
    struct rt_affine own = rt_affine_of(&object->world_from_object);
    struct rt_affine placed = rt_affine_compose(&posture->world_from_node[object->node_index], &own);
    bool has_area = rt_affine_thicken(&placed);
    if (!rt_affine_round(world_from_object, &placed)) {
        return RT_NOT_FINITE;
    }
    struct rt_transform inverse;
    return has_area && rt_invert(&inverse, world_from_object) ? RT_PRESENT : RT_ABSENT;
}

/* The part of the vector that is square to a unit one. */
static struct rt_vec3 square_to(struct rt_vec3 vector, struct rt_vec3 unit)
{
    return rt_unit(rt_cross(rt_cross(unit, vector), unit));
}

/* False if the node leaves it no direction. Its sizes are not scaled, as in glTF. */
static bool move_light(struct rt_light *light, const struct rt_affine *world_from_node)
{
    struct rt_transform rounded;
    rt_affine_round(&rounded, world_from_node);
    light->position = rt_transform_point(&rounded, light->position);
    light->direction = rt_unit(rt_transform_vector(&rounded, light->direction));
    light->node_index = 0;
    if (light->kind == RT_LIGHT_ENVIRONMENT) {
        bool has_axes = !rt_is_zero(light->zenith);
        light->zenith = rt_unit(rt_transform_vector(&rounded, has_axes ? light->zenith : rt_vec3(0, 1, 0)));
        light->across =
            square_to(rt_transform_vector(&rounded, has_axes ? light->across : rt_vec3(1, 0, 0)), light->zenith);
        return !rt_is_zero(light->across);
    }
    light->across = square_to(rt_transform_vector(&rounded, light->across), light->direction);
    return light->kind == RT_LIGHT_POINT ||
           !rt_is_zero(light->kind == RT_LIGHT_RECTANGLE ? light->across : light->direction);
}

bool rt_posture_move_light(const struct rt_posture *posture, struct rt_light *light)
{
    uint32_t node = light->node_index;
    return !node || (posture->is_visible[node] && move_light(light, &posture->world_from_node[node]));
}

static bool look_from(struct rt_camera *camera, const struct rt_transform *world_from_node)
{
    struct rt_view *view = &camera->view;
    bool is_left_handed = rt_dot(rt_cross(view->forward, view->up), view->right) < 0;
    view->position = rt_transform_point(world_from_node, rt_vec3(0, 0, 0));
    view->forward = rt_unit(rt_transform_vector(world_from_node, rt_vec3(0, 0, -1)));
    struct rt_vec3 up = rt_unit(rt_transform_vector(world_from_node, rt_vec3(0, 1, 0)));
    /* An orbit of a level camera should turn about the world's upright, however far the camera looks down. */
    bool is_level = up.y > 0.01F && fabsf(rt_cross(view->forward, up).y) < 1e-4F;
    camera->up_hint = is_level ? rt_vec3(0, 1, 0) : up;
    return rt_view_set_upright(view, camera->up_hint, is_left_handed);
}

bool rt_posture_aim(const struct rt_posture *posture, struct rt_camera *camera, struct rt_error *err)
{
    uint32_t node_index = camera->node_index;
    if (!node_index) {
        return true;
    }
    if (node_index >= posture->scene->animation.node_count) {
        return rt_fail(err, RT_INVALID, "the camera follows a node that does not exist");
    }
    for (size_t index = 0; index < posture->change_count; index++) {
        const struct rt_change *change = &posture->changes[index];
        if (change->target.kind == RT_DRIVES_CAMERA && change->target.index == node_index) {
            rt_change_apply(change, camera);
        }
    }
    struct rt_transform world_from_node;
    bool is_finite = rt_affine_round(&world_from_node, &posture->world_from_node[node_index]);
    camera->node_index = 0;
    if (!is_finite || !look_from(camera, &world_from_node)) {
        return rt_fail(err, RT_INVALID, "the camera's node is scaled to nothing, or is not at a finite place");
    }
    return rt_view_validate(&camera->view, err);
}
