#include "worker/render/prepare/lamps.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

#include <stdlib.h>

/* Below these, a lamp's radiance could leave float's range, and it counts as a point. */
#define RADIUS_MIN 1e-9F
#define ANGLE_MIN 1e-6F
#define SUN_SPREADS_AWAY 256

static void shape_sun(struct source *source, float angle)
{
    source->traits |= SOURCE_SUN;
    if (angle > ANGLE_MIN) {
        double half_degrees = RT_MIN(angle * (90 / RT_PI), 90);
        double sine = rt_sin_degrees(half_degrees), half_sine = rt_sin_degrees(half_degrees / 2);
        source->traits |= SOURCE_ROUND;
        source->size = (float)(2 * half_sine * half_sine);
        source->color = rt_scale(source->color, (float)(1 / (RT_PI * sine * sine)));
    }
}

static void shape_bulb(struct source *source, const struct rt_light *light)
{
    source->traits |= light->radius > RADIUS_MIN ? SOURCE_BALL : SOURCE_POINT;
    if (light->radius > RADIUS_MIN) {
        source->size = light->radius;
        source->color = rt_scale(source->color, (float)(1 / (RT_PI * light->radius * light->radius)));
    }
    if (light->range > 0) {
        source->traits |= SOURCE_RANGED;
        source->inverse_range = 1 / light->range;
    }
    if (light->kind == RT_LIGHT_SPOT) {
        bool is_hard = light->cos_inner <= light->cos_outer;
        source->traits |= SOURCE_SPOT | (light->flags & RT_LIGHT_SMOOTH_EDGE ? SOURCE_SMOOTH_EDGE : 0) |
                          (light->falloff_power >= 2 ? SOURCE_SQUARED_EDGE : 0) |
                          (light->falloff_power >= 4 ? SOURCE_TWICE_SQUARED_EDGE : 0);
        source->cos_outer = is_hard ? light->cos_inner - 0x1p-24F : light->cos_outer;
        source->ramp_scale = is_hard ? 0x1p30F : 1 / (light->cos_inner - light->cos_outer);
    }
}

/* The scene format turns a square light by the smallest component of its normal. */
static struct rt_vec3 default_across(struct rt_vec3 w)
{
    struct rt_vec3 size = {fabsf(w.x), fabsf(w.y), fabsf(w.z)};
    struct rt_vec3 u = size.y <= size.z ? rt_vec3(-w.z, 0, w.x) : rt_vec3(-w.y, w.x, 0);
    return rt_unit(size.x <= size.y && size.x <= size.z ? rt_vec3(0, -w.z, w.y) : u);
}

static void shape_flat(struct source *source, const struct rt_light *light)
{
    bool is_disc = light->kind == RT_LIGHT_DISC;
    struct rt_vec3 along = rt_cross(light->direction, light->across);
    source->traits |= SOURCE_FLAT | (is_disc ? SOURCE_ROUND : 0);
    source->along =
        rt_length(along) > 1e-3 ? rt_unit(along) : rt_cross(light->direction, default_across(light->direction));
    source->across = rt_cross(source->along, light->direction);
    source->half_width = fabsf(is_disc ? light->radius : light->side / 2);
    source->half_height = fabsf(is_disc ? light->radius : light->height / 2);
    if (light->spread > 0 && light->spread < 3.14F) {
        double half = RT_MAX(light->spread / 2.0, 1e-4), tangent = rt_tan_degrees(half * (180 / RT_PI));
        source->traits |= SOURCE_NARROWED;
        source->size = (float)tangent;
        source->color = rt_scale(source->color, (float)(1 / (1 - half / tangent)));
    }
}

struct source source_of_lamp(const struct rt_light *light)
{
    struct source source = {
        .color = light->color,
        .traits =
            (rt_is_zero(light->motion) ? 0 : SOURCE_MOVES) | (light->flags & RT_LIGHT_NO_SHADOW ? SOURCE_UNBLOCKED : 0),
        .position = light->position,
        .motion = light->motion,
        .direction = light->direction,
        .object_index = RT_NONE,
    };
    if (light->kind == RT_LIGHT_DIRECTIONAL) {
        shape_sun(&source, light->angle);
    } else if (light->kind == RT_LIGHT_AREA) {
        source.traits |= SOURCE_POINT | SOURCE_SQUARE;
        source.size = light->side * light->side;
        source.across = rt_scale(default_across(light->direction), light->side);
        source.along = rt_cross(light->direction, source.across);
    } else if (light->kind == RT_LIGHT_RECTANGLE || light->kind == RT_LIGHT_DISC) {
        shape_flat(&source, light);
    } else {
        shape_bulb(&source, light);
    }
    return source;
}

/* Over its motion, with room for rounding. */
static struct rt_box box_at_key(const struct source *lamp)
{
    struct rt_vec3 reach = rt_vec3(lamp->size, lamp->size, lamp->size), end = rt_add(lamp->position, lamp->motion);
    if (lamp->traits & SOURCE_FLAT) {
        struct rt_vec3 a = rt_scale(lamp->across, lamp->half_width), b = rt_scale(lamp->along, lamp->half_height);
        reach = rt_vec3(fabsf(a.x) + fabsf(b.x), fabsf(a.y) + fabsf(b.y), fabsf(a.z) + fabsf(b.z));
    }
    float pad = (float)((rt_length(reach) + rt_length(lamp->position) + rt_length(end)) * 0x1p-18);
    reach = rt_add(reach, rt_vec3(pad, pad, pad));
    struct rt_box path = rt_box_with(rt_box_with(RT_BOX_EMPTY, lamp->position), end);
    return (struct rt_box){rt_sub(path.lo, reach), rt_add(path.hi, reach)};
}

/* A flat lamp may be turned any way between two keys. */
static struct rt_box lamp_box(const struct source *lamp)
{
    struct rt_box box = box_at_key(lamp);
    for (uint32_t index = 0; lamp->keys && index <= lamp->step_count; index++) {
        struct source ball = lamp->keys[index];
        ball.size = ball.traits & SOURCE_FLAT ? ball.half_width + ball.half_height : ball.size;
        ball.traits = SOURCE_BALL;
        box = rt_box_join(box, box_at_key(&ball));
    }
    return box;
}

static struct glimmer sun_glimmer(const struct source *sun, struct rt_box bounds)
{
    struct glimmer scene = glimmer_in_box(bounds, 0);
    bool has_size = scene.spread > 0 && isfinite(scene.spread);
    float distance = SUN_SPREADS_AWAY * (has_size ? scene.spread : 1), sine2 = sun->size * (2 - sun->size);
    struct rt_vec3 center = rt_sub(has_size ? scene.center : rt_vec3(0, 0, 0), rt_scale(sun->direction, distance));
    float half = sun->keys ? distance : distance * sqrtf(sine2 / 3);
    struct rt_vec3 reach = rt_vec3(half, half, half);
    double irradiance = color_brightness(sun->color) * (sun->traits & SOURCE_ROUND ? RT_PI * sine2 : 1);
    return glimmer_in_box((struct rt_box){rt_sub(center, reach), rt_add(center, reach)},
                          4 * irradiance * distance * distance);
}

struct glimmer lamp_glimmer(const struct source *lamp, struct rt_box bounds)
{
    if (lamp->traits & SOURCE_SUN) {
        return sun_glimmer(lamp, bounds);
    }
    struct source shape = *lamp;
    double flux = color_brightness(lamp->color);
    float cos_edge = -1;
    if (lamp->traits & SOURCE_FLAT) {
        flux *= (lamp->traits & SOURCE_ROUND ? RT_PI : 4) * lamp->half_width * lamp->half_height;
        cos_edge = 0;
        if (lamp->traits & SOURCE_NARROWED) {
            float cosine = 1 / sqrtf(1 + lamp->size * lamp->size);
            flux *= (1 - cosine * cosine) / (1 + 2 * cosine);
            cos_edge = RT_MAX(2 * cosine - 1, 0);
        }
    } else if (lamp->traits & SOURCE_SQUARE) {
        flux *= 2 * lamp->size;
        shape.size = sqrtf(lamp->size) / 2;
    } else {
        /* A spot's cone is widened, so that its sketch is still bright at the true edge. */
        cos_edge = lamp->traits & SOURCE_SPOT ? RT_MIN(2 * lamp->cos_outer - 1, 0.9999F) : -1;
        flux *= (lamp->traits & SOURCE_BALL ? RT_PI * lamp->size * lamp->size : 1) * (cos_edge > -1 ? 1 - cos_edge : 4);
    }
    struct glimmer glimmer = glimmer_in_box(lamp_box(&shape), flux);
    if (cos_edge > -1 && !lamp->keys) {
        glimmer.axis = lamp->direction;
        glimmer.cos_edge = cos_edge;
    }
    return glimmer;
}

struct leaf {
    struct rt_box box;
    uint32_t source_index;
    float key;
};

static int by_key(const void *a, const void *b)
{
    const struct leaf *first = a, *second = b;
    return first->key < second->key                     ? -1
           : first->key > second->key                   ? 1
           : first->source_index < second->source_index ? -1
                                                        : 1;
}

static void add_subtree(struct lamp_tree *tree, const struct source *sources, struct leaf *leaves, uint32_t count)
{
    struct lamp_node *node = &tree->nodes[tree->node_count++];
    *node = (struct lamp_node){leaves->box, count == 1 ? leaves->source_index : RT_NONE, 0};
    if (count > 1) {
        for (const struct leaf *leaf = leaves; leaf < leaves + count; leaf++) {
            node->box = rt_box_join(node->box, leaf->box);
        }
        struct rt_vec3 size = rt_sub(node->box.hi, node->box.lo);
        for (struct leaf *leaf = leaves; leaf < leaves + count; leaf++) {
            struct rt_vec3 at = sources[leaf->source_index].position;
            leaf->key = size.x >= RT_MAX(size.y, size.z) ? at.x : size.y >= size.z ? at.y : at.z;
        }
        qsort(leaves, count, sizeof *leaves, by_key);
        add_subtree(tree, sources, leaves, count / 2);
        add_subtree(tree, sources, leaves + count / 2, count - count / 2);
    }
    node->after = tree->node_count;
}

/* Suns come first, as leaves with boxes round everything. */
struct lamp_tree lamp_tree_of(const struct source *sources, uint32_t source_count)
{
    struct lamp_tree tree = {rt_alloc(2 * (size_t)source_count, sizeof *tree.nodes), 0};
    struct leaf *leaves = rt_alloc(source_count, sizeof *leaves);
    uint32_t leaf_count = 0;
    for (uint32_t index = 0; index < source_count; index++) {
        if (source_is_visible_lamp(&sources[index]) && sources[index].traits & SOURCE_SUN) {
            add_subtree(&tree, sources, &(struct leaf){{RT_BOX_EMPTY.hi, RT_BOX_EMPTY.lo}, index, 0}, 1);
        } else if (source_is_visible_lamp(&sources[index])) {
            leaves[leaf_count++] = (struct leaf){lamp_box(&sources[index]), index, 0};
        }
    }
    if (leaf_count) {
        add_subtree(&tree, sources, leaves, leaf_count);
    }
    free(leaves);
    return tree;
}
