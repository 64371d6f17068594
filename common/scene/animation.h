/* common/scene/animation.h: what moves in a scene. common/animation/pose.h turns it into a still.
 *
 * Objects, lights and cameras follow nodes, and objects may have deformers. Row 0 of those two tables is a blank that
 * stands for none, so a zeroed record is tied to nothing. A still has no row in any of these tables. */
#pragma once

#include "common/math/transform.h"

#include <stddef.h>
#include <stdint.h>

/* parent_from_node = nudge * matrix * translation * rotation * scale */
struct rt_node {
    uint32_t name;         /* for rt_scene_name */
    uint32_t parent_index; /* lower than its own */
    struct rt_vec3 nudge;  /* a shift: what single precision loses of a place far from the origin */
    struct rt_transform matrix;
    struct rt_vec3 translation;
    float rotation[4]; /* a quaternion x, y, z, w of any length; zero turns nothing */
    struct rt_vec3 scale;
    float visibility; /* under a half, it hides the objects and lights of this node and of all below it */
};

/* Bends a mesh: first by its morphs, then by its joints if it has any. Joints put it straight into the world. */
struct rt_deformer {
    uint32_t first_morph, morph_count;
    uint32_t first_weight, weight_count; /* of the morph weights */
    uint32_t first_joint, joint_count;
    uint32_t first_influence, influences_per_vertex;
};

/* Adds its deltas, times a weight, to one of the mesh's arrays. */
struct rt_morph {
    uint32_t weight; /* counted from the deformer's first */
    uint32_t array;  /* its place in RT_VERTEX_ARRAYS */
    uint32_t first_delta, delta_count;
};

/* A morph lists only the vertices that it changes, in rising order. */
struct rt_delta {
    uint32_t vertex;
    float change[4];
};

struct rt_joint {
    uint32_t node_index;
    struct rt_transform node_from_mesh; /* the inverse bind matrix */
};

struct rt_influence {
    uint32_t joint; /* counted from the deformer's first */
    float weight;   /* those of a vertex add up to 1 */
};

enum rt_target_kind {
    RT_DRIVES_NODE,
    RT_DRIVES_MORPH_WEIGHT,
    RT_DRIVES_FORMULA,
    RT_DRIVES_MATERIAL,
    RT_DRIVES_TEXTURE,
    RT_DRIVES_LIGHT, /* this and the next are named by the node that they follow, so their order is free */
    RT_DRIVES_CAMERA,
    RT_DRIVES_KIND_COUNT,
};

enum { RT_TARGET_WIDTH_MAX = 4 };

/* A field of floats in one record. */
struct rt_target {
    uint32_t kind; /* enum rt_target_kind */
    uint32_t index;
    uint32_t tag; /* of the field, in common/scene/records.c */
};

enum rt_formula_kind {
    RT_FORMULA_PRODUCT,     /* color * amount */
    RT_FORMULA_ABSORPTION,  /* what leaves that colour after that distance; none for a distance of 0 */
    RT_FORMULA_COSINE,      /* of the amount, in radians */
    RT_FORMULA_VIEW_ANGLE,  /* scales a camera's whole rectangle to that vertical angle, in radians */
    RT_FORMULA_VIEW_HEIGHT, /* the same, to twice that height */
};

/* Files interpolate some fields in other terms than the scene's, such as a colour and a strength. Tracks drive those
 * terms here. The formula sets its target only while one of them does. */
struct rt_formula {
    uint32_t kind; /* enum rt_formula_kind */
    struct rt_target target;
    struct rt_vec3 color;
    float amount;
};

enum rt_interpolation {
    RT_INTERPOLATE_STEP,
    RT_INTERPOLATE_LINEAR, /* a node's rotation turns evenly, the short way */
    RT_INTERPOLATE_CUBIC,  /* each key has three values: the slope in, the value and the slope out, per second */
};

/* Holds its first value before its first key, and its last after the last. */
struct rt_track {
    struct rt_target target;
    uint32_t interpolation; /* enum rt_interpolation */
    uint32_t key_count;
    uint32_t first_time, first_value; /* in the numbers. Times are in seconds, and never fall */
};

/* Each clip's tracks follow those of the one before. */
struct rt_clip {
    uint32_t name; /* for rt_scene_name */
    uint32_t first_track, track_count;
    float length_s; /* from time 0 */
};

/* Which clips play. Clip n alone is RT_PLAY_CLIP + n. */
enum {
    RT_PLAY_NOTHING, /* the stored pose */
    RT_PLAY_DEFAULT, /* the first, and each later one that drives nothing already driven */
    RT_PLAY_CLIP,
};

struct rt_animation {
    struct rt_node *nodes;
    struct rt_deformer *deformers;
    struct rt_morph *morphs;
    struct rt_delta *deltas;
    float *weights;
    struct rt_joint *joints;
    struct rt_influence *influences;
    struct rt_formula *formulas;
    struct rt_clip *clips;
    struct rt_track *tracks;
    float *numbers;
    uint32_t node_count, deformer_count, morph_count, delta_count, weight_count, joint_count, influence_count,
        formula_count, clip_count, track_count, number_count;
    size_t node_capacity, deformer_capacity, morph_capacity, delta_capacity, weight_capacity, joint_capacity,
        influence_capacity, formula_capacity, clip_capacity, track_capacity, number_capacity;
};

/* One that is visible, and moves nothing. */
struct rt_node rt_node_at_rest(void);
/* The field that lies at that offset in a record of that kind. */
struct rt_target rt_target_at(enum rt_target_kind kind, uint32_t index, size_t offset);
#define RT_TARGET(kind, index, record, member) rt_target_at(RT_DRIVES_##kind, index, offsetof(record, member))
/* NULL unless the target's kind has such a field, and tracks can drive it. */
const struct rt_field *rt_target_field(struct rt_target target);
/* How many of the numbers, from its first value on, belong to a track whose target is valid. */
uint64_t rt_track_value_count(const struct rt_track *track);
