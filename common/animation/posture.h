/* common/animation/posture.h: where a scene's nodes are at a moment, and what its tracks say then.
 *
 * This is the cheap half of a pose: it touches no mesh, and keeps the scene's own indices. */
#pragma once

#include "common/animation/affine.h"
#include "common/scene/scene.h"

struct rt_moment {
    uint32_t playing; /* RT_PLAY_NOTHING, RT_PLAY_DEFAULT or one clip; a clip that is not there plays nothing */
    double time_s;    /* finite */
};

#define RT_STORED_POSE ((struct rt_moment){RT_PLAY_NOTHING, 0})

/* A value for a field of a material, texture, light or camera. */
struct rt_change {
    struct rt_target target;
    bool zooms; /* the value is half the height to which a camera's rectangle is scaled */
    double values[RT_TARGET_WIDTH_MAX];
};

struct rt_posture {
    const struct rt_scene *scene;      /* borrowed */
    struct rt_affine *world_from_node; /* this and the next have an entry for node 0 in any scene */
    bool *is_visible;
    float *weights;
    struct rt_change *changes;
    size_t change_count, change_capacity;

    double time_s;                  /* of its moment */
    const struct rt_track **tracks; /* that play */
    bool *node_may_move;            /* by a track that is not held, itself or through a parent */
    uint32_t *moving_nodes;         /* those nodes, rising */
    size_t track_count, moving_count;
    /* Copies of the records that tracks write into. */
    struct rt_node *nodes;
    struct rt_formula *formulas;
    bool *formula_is_driven;
};

void rt_posture_init(struct rt_posture *posture, const struct rt_scene *scene, struct rt_moment moment);
/* To a time after its moment, at which a shutter opened. Held tracks stay, and what no track moves costs nothing. */
void rt_posture_advance(struct rt_posture *posture, double elapsed_s);
void rt_posture_release(struct rt_posture *posture);
/* Writes it into a record of its target's kind, within the field's range. */
void rt_change_apply(const struct rt_change *change, void *record);
struct rt_change rt_formula_change(const struct rt_formula *formula);

/* world_from_mesh, for the vertices that follow this joint alone. */
struct rt_affine rt_posture_joint(const struct rt_posture *posture, uint32_t joint_index);
/* Whether a skin's first joint turns it inside out. Its object then mirrors x, and its posed mesh does the opposite,
 * so that triangles keep their fronts. */
bool rt_posture_mirrors(const struct rt_posture *posture, const struct rt_deformer *deformer);

enum rt_presence { RT_PRESENT, RT_ABSENT /* hidden, or scaled to nothing */, RT_NOT_FINITE };

/* The transform that one of the scene's objects has in the posed scene. */
enum rt_presence rt_posture_place(const struct rt_posture *posture, const struct rt_object *object,
                                  struct rt_transform *world_from_object);
/* Puts a light that follows a node in its place, and unties it. False if it is hidden, or is left no direction. */
bool rt_posture_move_light(const struct rt_posture *posture, struct rt_light *light);
/* Puts a camera that follows a node in its place, drives its lens, and unties it. Any other is left alone. */
bool rt_posture_aim(const struct rt_posture *posture, struct rt_camera *camera, struct rt_error *err);
