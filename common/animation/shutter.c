#include "common/animation/shutter.h"

#include "common/animation/deform.h"
#include "common/animation/pace.h"
#include "common/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Bounds the steps of bent meshes times their triangles, each of which takes up to 150 bytes with its share of a BVH.
 */
enum { BENT_TRIANGLES_MAX = 1 << 21 };

/* The index of one thing in the scene, and in the still. */
struct mover {
    uint32_t from, to;
};

struct movers {
    struct mover *items;
    size_t count, capacity;
};

struct sweeping {
    struct rt_scene *still;
    struct rt_posture posture;
    struct rt_pace pace;
    double shutter_s;
    struct movers objects, lights, meshes; /* the last from an object of the scene to a mesh of the still */
};

static void add_mover(struct movers *movers, uint32_t from, uint32_t to)
{
    movers->items = rt_grow(movers->items, &movers->capacity, movers->count + 1, sizeof *movers->items);
    movers->items[movers->count++] = (struct mover){from, to};
}

static bool deformer_moves(const struct sweeping *sweeping, const struct rt_deformer *deformer)
{
    const struct rt_joint *joints = sweeping->posture.scene->animation.joints;
    bool moves = false;
    for (uint32_t index = 0; index < deformer->joint_count; index++) {
        moves |= sweeping->pace.node_moves[joints[deformer->first_joint + index].node_index];
    }
    for (uint32_t index = 0; index < deformer->weight_count; index++) {
        moves |= sweeping->pace.weight_moves[deformer->first_weight + index];
    }
    return moves;
}

/* The posture is at the opening, so this passes over what the still has left out. */
static void find_movers(struct sweeping *sweeping)
{
    const struct rt_posture *posture = &sweeping->posture;
    const struct rt_scene *scene = posture->scene;
    bool *mesh_is_seen = rt_alloc(sweeping->still->mesh_count, sizeof *mesh_is_seen);
    for (uint32_t from = 0, to = 0; from < scene->object_count; from++) {
        const struct rt_object *object = &scene->objects[from];
        struct rt_transform placed;
        if (rt_posture_place(posture, object, &placed) != RT_PRESENT) {
            continue;
        }
        const struct rt_deformer *deformer =
            object->deformer_index ? &scene->animation.deformers[object->deformer_index] : NULL;
        if (sweeping->pace.node_moves[object->node_index] && !(deformer && deformer->joint_count)) {
            add_mover(&sweeping->objects, from, to);
        }
        uint32_t mesh_index = sweeping->still->objects[to++].mesh_index;
        if (deformer && !mesh_is_seen[mesh_index] && deformer_moves(sweeping, deformer)) {
            add_mover(&sweeping->meshes, from, mesh_index);
        }
        if (deformer) {
            mesh_is_seen[mesh_index] = true;
        }
    }
    free(mesh_is_seen);
    for (uint32_t from = 0, to = 0; from < scene->light_count; from++) {
        struct rt_light light = scene->lights[from];
        bool moves = sweeping->pace.node_moves[light.node_index] && light.kind != RT_LIGHT_ENVIRONMENT;
        bool is_there = rt_posture_move_light(posture, &light);
        if (is_there && moves) {
            add_mover(&sweeping->lights, from, to);
        }
        to += is_there;
    }
}

static void start_flights(const struct sweeping *sweeping)
{
    struct rt_scene *still = sweeping->still;
    struct rt_sweep *sweep = &still->sweep;
    uint32_t step_count = sweeping->pace.step_count;
    sweep->flights = sweeping->objects.count ? rt_alloc(still->object_count, sizeof(void *)) : NULL;
    for (size_t index = 0; index < sweeping->objects.count; index++) {
        uint32_t to = sweeping->objects.items[index].to;
        struct rt_flight *flight = sweep->flights[to] =
            rt_alloc(1, sizeof *flight + (step_count + 1) * sizeof *flight->keys);
        flight->step_count = step_count;
        flight->keys[0] = still->objects[to].world_from_object;
    }
    sweep->lamp_flights = sweeping->lights.count ? rt_alloc(still->light_count, sizeof(void *)) : NULL;
    for (size_t index = 0; index < sweeping->lights.count; index++) {
        uint32_t to = sweeping->lights.items[index].to;
        struct rt_lamp_flight *flight = sweep->lamp_flights[to] =
            rt_alloc(1, sizeof *flight + (step_count + 1) * sizeof *flight->keys);
        flight->step_count = step_count;
        flight->keys[0] = still->lights[to];
    }
}

/* What has no finite place, or no direction, waits where it was. */
static void add_flight_keys(const struct sweeping *sweeping, uint32_t step)
{
    const struct rt_posture *posture = &sweeping->posture;
    for (size_t index = 0; index < sweeping->objects.count; index++) {
        struct mover mover = sweeping->objects.items[index];
        struct rt_transform *key = &sweeping->still->sweep.flights[mover.to]->keys[step];
        if (rt_posture_place(posture, &posture->scene->objects[mover.from], key) == RT_NOT_FINITE) {
            *key = key[-1];
        }
    }
    for (size_t index = 0; index < sweeping->lights.count; index++) {
        struct mover mover = sweeping->lights.items[index];
        struct rt_light moved = posture->scene->lights[mover.from];
        struct rt_light *key = &sweeping->still->sweep.lamp_flights[mover.to]->keys[step];
        *key = key[-1];
        if (rt_posture_move_light(posture, &moved) && rt_is_finite(moved.position)) {
            key->position = moved.position;
            key->direction = moved.direction;
            key->across = moved.across;
        }
    }
}

static bool is_mirrored(const struct rt_posture *posture, const struct rt_deformation *deformation)
{
    const struct rt_deformer *deformer = &posture->scene->animation.deformers[deformation->deformer_index];
    return deformer->joint_count && rt_posture_mirrors(posture, deformer);
}

static bool add_bends(struct sweeping *sweeping, struct rt_pool *pool, struct rt_error *err)
{
    struct rt_scene *still = sweeping->still;
    struct rt_posture *posture = &sweeping->posture;
    size_t count = sweeping->meshes.count, size = 1;
    struct rt_deformation *deformations = rt_alloc(count, sizeof *deformations);
    bool *were_mirrored = rt_alloc(count, sizeof *were_mirrored), ok = true;
    for (size_t index = 0; index < count; index++) {
        const struct rt_object *object = &posture->scene->objects[sweeping->meshes.items[index].from];
        const struct rt_mesh *mesh = posture->scene->meshes[object->mesh_index];
        deformations[index] = (struct rt_deformation){object->deformer_index, object->mesh_index, NULL};
        were_mirrored[index] = is_mirrored(posture, &deformations[index]);
        size += RT_MAX(RT_MAX(mesh->triangle_count, mesh->vertex_count), 16);
    }
    uint32_t step_count = (uint32_t)RT_MIN(sweeping->pace.step_count, 1 + BENT_TRIANGLES_MAX / size);
    still->sweep.bends = rt_alloc(still->mesh_count, sizeof(void *));
    for (size_t index = 0; index < count; index++) {
        uint32_t to = sweeping->meshes.items[index].to;
        struct rt_bend *bend = still->sweep.bends[to] = rt_alloc(1, sizeof *bend + (step_count + 1) * sizeof(void *));
        bend->step_count = step_count;
        bend->keys[0] = rt_mesh_hold(still->meshes[to]);
    }
    for (uint32_t step = 1; ok && step <= step_count; step++) {
        rt_posture_advance(posture, sweeping->shutter_s * step / step_count);
        ok = rt_deform(posture, deformations, count, pool, err);
        for (size_t index = 0; index < count; index++) {
            /* A skin that turns inside out would need another transform than the still's. */
            struct rt_mesh **key = &still->sweep.bends[sweeping->meshes.items[index].to]->keys[step];
            bool flips = is_mirrored(posture, &deformations[index]) != were_mirrored[index];
            *key = rt_mesh_hold(flips ? key[-1] : deformations[index].posed);
            rt_mesh_drop(deformations[index].posed);
        }
    }
    free(deformations);
    free(were_mirrored);
    return ok;
}

bool rt_shutter_sweep(struct rt_scene *still, const struct rt_scene *scene, struct rt_moment moment, double shutter_s,
                      struct rt_pool *pool, uint32_t *step_count, struct rt_error *err)
{
    struct sweeping sweeping = {.still = still, .shutter_s = shutter_s};
    rt_posture_init(&sweeping.posture, scene, moment);
    rt_pace_init(&sweeping.pace, &sweeping.posture, shutter_s);
    *step_count = sweeping.pace.step_count;
    rt_posture_advance(&sweeping.posture, 0);
    find_movers(&sweeping);
    bool ok = !sweeping.meshes.count || add_bends(&sweeping, pool, err);
    start_flights(&sweeping);
    for (uint32_t step = 1; sweeping.objects.count + sweeping.lights.count && step <= *step_count; step++) {
        rt_posture_advance(&sweeping.posture, shutter_s * step / *step_count);
        add_flight_keys(&sweeping, step);
    }
    free(sweeping.objects.items);
    free(sweeping.lights.items);
    free(sweeping.meshes.items);
    rt_pace_release(&sweeping.pace);
    rt_posture_release(&sweeping.posture);
    return ok || rt_wrap(err, "while the shutter is open from %g s", moment.time_s);
}

static uint32_t pan_step_count(const struct rt_camera *camera, uint32_t scene_step_count)
{
    double for_orbit = rt_is_zero(camera->up_hint) ? 0 : ceil(fabsf(camera->orbit_degrees) / RT_STEP_DEGREES);
    return camera->node_index ? scene_step_count : (uint32_t)fmin(for_orbit, RT_STEPS_MAX);
}

bool rt_shutter_aim(const struct rt_scene *scene, struct rt_camera *camera, uint32_t step_count, struct rt_pan **pan,
                    struct rt_error *err)
{
    const struct rt_camera given = *camera;
    struct rt_posture posture = {0};
    if (given.node_index) {
        rt_posture_init(&posture, scene, (struct rt_moment){given.playing, given.time_s});
    }
    bool ok = rt_posture_aim(&posture, camera, err), moves = false;
    step_count = ok ? pan_step_count(&given, step_count) : 0;
    struct rt_pan *views = rt_alloc(1, sizeof *views + (step_count + 1) * sizeof *views->keys);
    views->step_count = step_count;
    views->keys[0] = camera->view;
    for (uint32_t step = 1; step <= step_count; step++) {
        struct rt_camera later = given;
        struct rt_error unused;
        double share = (double)step / step_count;
        if (given.node_index) {
            rt_posture_advance(&posture, given.shutter_s * share);
        } else {
            rt_view_turn(&later.view, given.orbit_pivot, given.up_hint, given.orbit_degrees * share);
        }
        views->keys[step] = rt_posture_aim(&posture, &later, &unused) ? later.view : views->keys[step - 1];
        moves = moves || memcmp((const char *)&views->keys[step], (const char *)views->keys, sizeof *views->keys) != 0;
    }
    rt_posture_release(&posture);
    *pan = moves ? views : NULL;
    if (!moves) {
        free(views);
    }
    return ok;
}
