#include "worker/render/bvh/placement.h"

#include "common/base/memory.h"

/* A sphere's test in floats errs by some 2^-22 of its radius, which must stay well under a ray's offset. */
#define HUGE_RADIUS_IN_EPSILONS 0x1p18F
/* A badly sheared instance may widen every box test of its world, but only so far. */
#define MAGNIFICATION_MAX 32.0F
/* A map that each ray inverts for itself, in floats, rounds this much more than a stored one. */
#define FLIGHT_ROUNDINGS 4.0F

static struct rt_vec3 row_of(const struct rt_transform *transform, int row)
{
    return rt_vec3(transform->m[row][0], transform->m[row][1], transform->m[row][2]);
}

static double exact_dot(struct rt_vec3 a, struct rt_vec3 b)
{
    return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z;
}

static struct rt_transform inverse_of(const struct rt_object *object)
{
    struct rt_transform inverse;
    rt_invert(&inverse, &object->world_from_object);
    return inverse;
}

struct plane place_plane(const struct rt_scene *scene, uint32_t object_index)
{
    const struct rt_object *object = &scene->objects[object_index];
    const struct rt_flight *flight = rt_scene_flight(scene, object);
    if (flight) {
        return (struct plane){object->axis,
                              (float)exact_dot(object->axis, object->center),
                              0,
                              owner_of(scene, object_index),
                              object->motion,
                              flight};
    }
    struct rt_transform inverse = inverse_of(object);
    struct rt_vec3 normal = rt_unit(rt_transform_normal(&inverse, object->axis));
    struct rt_vec3 point = rt_transform_point(&object->world_from_object, object->center);
    return (struct plane){normal, (float)exact_dot(normal, point), (float)exact_dot(normal, object->motion),
                          .owner = owner_of(scene, object_index)};
}

/* The factor by which the map scales every length, or 0 if it also stretches or shears. */
static double uniform_scale(const struct rt_transform *transform)
{
    double square = exact_dot(row_of(transform, 0), row_of(transform, 0)), deviation = 0;
    for (int row = 0; row < 3; row++) {
        deviation += fabs(exact_dot(row_of(transform, row), row_of(transform, row)) - square);
        deviation += fabs(exact_dot(row_of(transform, row), row_of(transform, (row + 1) % 3)));
    }
    return deviation <= square * 0x1p-21 ? sqrt(square) : 0;
}

/* 0 for an ellipsoid. */
static float world_radius(const struct rt_object *object)
{
    return (float)(uniform_scale(&object->world_from_object) * fabsf(object->radius));
}

static bool is_huge(const struct rt_scene *scene, float radius)
{
    return scene->settings.ray_epsilon > 0 && radius > scene->settings.ray_epsilon * HUGE_RADIUS_IN_EPSILONS;
}

bool place_plain_sphere(struct sphere *sphere, const struct rt_scene *scene, uint32_t object_index)
{
    const struct rt_object *object = &scene->objects[object_index];
    if (object->shape != RT_SHAPE_SPHERE || !rt_is_zero(object->motion) || rt_scene_flight(scene, object)) {
        return false;
    }
    struct rt_vec3 center = rt_transform_point(&object->world_from_object, object->center);
    *sphere = (struct sphere){center, world_radius(object), owner_of(scene, object_index)};
    return sphere->radius > 0 && !is_huge(scene, sphere->radius);
}

struct bounds sphere_bounds(const struct sphere *sphere)
{
    vfloat center = point_of(sphere->center), reach = without_spare(vsplat(sphere->radius));
    return (struct bounds){center - reach, center + reach};
}

/* A rotation that takes the axis to z, after Duff et al., "Building an Orthonormal Basis, Revisited", 2017. */
static struct rt_transform upright_from_object(struct rt_vec3 axis)
{
    float sign = copysignf(1, axis.z), a = -1 / (sign + axis.z), b = axis.x * axis.y * a;
    return (struct rt_transform){{
        {1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x, 0},
        {b, sign + axis.y * axis.y * a, -axis.y, 0},
        {axis.x, axis.y, axis.z, 0},
    }};
}

/* Half the size of a sphere's or cylinder's box in the world. */
static vfloat round_reach(const struct rt_object *object)
{
    vfloat reach = {0};
    for (int axis = 0; axis < 3; axis++) {
        struct rt_vec3 row = row_of(&object->world_from_object, axis);
        reach[axis] =
            (float)(object->shape == RT_SHAPE_SPHERE ? fabsf(object->radius) * rt_length(row)
                                                     : fabsf(object->radius) * rt_length(rt_cross(row, object->axis)) +
                                                           fabs(object->height * exact_dot(row, object->axis)) / 2);
    }
    return reach;
}

/* The boxes of the root's children fit a turned mesh more closely than the root's own box does. */
static struct bounds mesh_bounds(const struct tree *tree, const struct rt_transform *transform)
{
    const struct node *root = tree->nodes;
    struct bounds bounds = {{0}, {0}};
    for (int row = 0; row < 3; row++) {
        vfloat least = vsplat(INFINITY), most = vsplat(-INFINITY);
        for (int child = 0; child < NODE_WIDTH; child += LANES) {
            vmask used = vle(vload(&root->bounds[0][0][child]), vload(&root->bounds[0][1][child]));
            vfloat lo = vsplat(transform->m[row][3]), hi = lo;
            for (int axis = 0; axis < 3; axis++) {
                vfloat a = vload(&root->bounds[axis][0][child]) * transform->m[row][axis];
                vfloat b = vload(&root->bounds[axis][1][child]) * transform->m[row][axis];
                lo += vmin(a, b);
                hi += vmax(a, b);
            }
            least = vselect(used, vmin(lo, least), least);
            most = vselect(used, vmax(hi, most), most);
        }
        bounds.lo[row] = vleast(least);
        bounds.hi[row] = -vleast(-most);
    }
    return bounds;
}

/* Skeel's condition number: how much larger a rounding in the object's space can be when seen in the world. */
static float magnification(const struct rt_transform *transform, const struct rt_transform *inverse)
{
    float largest = 1;
    for (int row = 0; row < 3; row++) {
        float sum = 0;
        for (int k = 0; k < 3; k++) {
            sum += fabsf(transform->m[row][k]) *
                   (fabsf(inverse->m[k][0]) + fabsf(inverse->m[k][1]) + fabsf(inverse->m[k][2]));
        }
        largest = RT_MAX(sum, largest);
    }
    return RT_MIN(largest, MAGNIFICATION_MAX);
}

/* Rays are taken relative to the position, which may be much farther out than the box. */
static void add_motion(struct placement *placed, vfloat position, struct rt_vec3 shift)
{
    vfloat motion = point_of(shift);
    vfloat margin = without_spare(vsplat(vleast(-vabs(position) - vabs(motion)) * -placed->box_pad));
    placed->bounds.lo += vmin(motion, vsplat(0)) - margin;
    placed->bounds.hi += vmax(motion, vsplat(0)) + margin;
    placed->instance.motion = shift;
}

/* Without the object's motion or owner. */
static struct placement place_at_rest(const struct rt_object *object, const struct tree *tree,
                                      const struct rt_bend *bend, bool is_huge_sphere)
{
    const struct rt_transform *transform = &object->world_from_object;
    struct rt_transform inverse = inverse_of(object);
    struct placement placed = {.box_pad = BOX_PAD * magnification(transform, &inverse)};
    struct instance *instance = &placed.instance;
    instance->position = rt_transform_point(transform, tree ? rt_vec3(0, 0, 0) : object->center);
    vfloat position = point_of(instance->position);
    if (tree) {
        bool in_place = rt_is_identity(transform) && rt_is_zero(object->motion);
        instance->kind = bend ? INSTANCE_BENT_MESH : in_place ? INSTANCE_MESH_IN_PLACE : INSTANCE_MESH;
        instance->bend_step_count = bend ? bend->step_count : 0;
        instance->tree = tree;
        placed.bounds = mesh_bounds(tree, transform);
        for (uint32_t key = 1; key <= instance->bend_step_count; key++) {
            placed.bounds = bounds_join(placed.bounds, mesh_bounds(tree + key, transform));
        }
    } else {
        instance->kind = INSTANCE_SPHERE;
        instance->radius = fabsf(object->radius);
        instance->half_height = fabsf(object->height) / 2;
        if (object->shape == RT_SHAPE_CYLINDER) {
            struct rt_transform upright = upright_from_object(object->axis);
            instance->kind = INSTANCE_CYLINDER;
            inverse = rt_compose(&upright, &inverse);
        } else if (is_huge_sphere) {
            instance->kind = INSTANCE_HUGE_SPHERE;
            instance->radius = world_radius(object);
        }
        placed.bounds = (struct bounds){position - round_reach(object), position + round_reach(object)};
    }
    for (int row = 0; row < 3; row++) {
        memcpy(instance->own_from_world[row], inverse.m[row], sizeof instance->own_from_world[row]);
    }
    return placed;
}

/* Between two keys every point moves straight, so it stays in the box round both. */
static struct placement place_in_flight(struct rt_object object, const struct tree *tree, const struct rt_bend *bend,
                                        const struct rt_flight *flight)
{
    object.world_from_object = RT_IDENTITY;
    struct placement placed = place_at_rest(&object, tree, bend, false);
    struct bounds own = placed.bounds;
    struct rt_box box = {{own.lo[0], own.lo[1], own.lo[2]}, {own.hi[0], own.hi[1], own.hi[2]}};
    placed.instance.kind = placed.instance.kind == INSTANCE_MESH_IN_PLACE ? INSTANCE_MESH : placed.instance.kind;
    placed.instance.flight = flight;
    placed.bounds = BOUNDS_EMPTY;
    vfloat farthest = vsplat(0);
    for (const struct rt_transform *key = flight->keys; key <= flight->keys + flight->step_count; key++) {
        struct rt_transform inverse;
        struct rt_box moved = rt_transform_box(key, box);
        float magnified = rt_invert(&inverse, key) ? magnification(key, &inverse) : MAGNIFICATION_MAX;
        placed.bounds = bounds_join(placed.bounds, (struct bounds){point_of(moved.lo), point_of(moved.hi)});
        placed.box_pad = RT_MAX(placed.box_pad, BOX_PAD * FLIGHT_ROUNDINGS * magnified);
        farthest = vmax(farthest, vabs((vfloat){key->m[0][3], key->m[1][3], key->m[2][3], 0}));
    }
    add_motion(&placed, farthest, object.motion);
    return placed;
}

struct placement place_instance(const struct rt_scene *scene, uint32_t object_index, const struct tree *tree)
{
    const struct rt_object *object = &scene->objects[object_index];
    const struct rt_flight *flight = rt_scene_flight(scene, object);
    const struct rt_bend *bend = rt_scene_bend(scene, object);
    struct placement placed = flight ? place_in_flight(*object, tree, bend, flight)
                                     : place_at_rest(object, tree, bend, !tree && is_huge(scene, world_radius(object)));
    if (!flight) {
        add_motion(&placed, point_of(placed.instance.position), object->motion);
    }
    placed.instance.owner = owner_of(scene, object_index);
    return placed;
}
