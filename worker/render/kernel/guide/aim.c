#include "worker/render/kernel/guide/aim.h"

#include "worker/render/kernel/light/stance.h"

/* From more radii away than this, rounding would spoil a beacon's density. */
#define RADII_MAX 1e3F

LANE_INLINE struct vvec3 center_of(const struct beacon *beacon)
{
    const float(*m)[4] = beacon->world_from_ball.m;
    return v3_splat(rt_vec3(m[0][3], m[1][3], m[2][3]));
}

void beacons_view(struct beacon_view *view, const struct guide *guide, const struct vvec3 *position, const vint *stance)
{
    struct vvec3 normal = stance_normal(*stance);
    view->guide = guide;
    view->position = *position;
    view->total = vsplat(0);
    for (uint32_t index = 0; index < guide->beacon_count; index++) {
        const struct beacon *beacon = &guide->beacons[index];
        struct vvec3 way = v3_sub(center_of(beacon), *position);
        struct vvec3 own = view->in_balls[index] = transform_vector(&beacon->ball_from_world, v3_negate(way));
        /* It covers pi times its volume times radii over distance cubed, and no more than a hemisphere. */
        vfloat radii = v3_length(own), distance = v3_length(way), seen = beacon->volume * radii;
        vfloat height = v3_dot(way, normal), band = v3_length(transform_normal(&beacon->world_from_ball, normal));
        vfloat risen = vpositive(height + band);
        vfloat cosine = vselect(vlt(height, band), risen * risen / (4.0F * band), height) / (distance + 0.5F * band);
        vfloat size = vpositive(cosine * seen / (distance * distance * distance + 0.5F * seen));
        view->sizes[index] = size = vonly(vlt(radii, vsplat(RADII_MAX)), size);
        view->total += size * beacon->radiance;
    }
}

struct vvec3 beacons_draw(const struct beacon_view *view, const struct draw *draw, const vuint *depth)
{
    const struct guide *guide = view->guide;
    vfloat target = fraction_of(draw->u) * view->total, passed = vsplat(0), start = passed, width = vsplat(1);
    vint chosen = visplat(0);
    for (uint32_t index = 0; index < guide->beacon_count; index++) {
        vfloat weight = view->sizes[index] * guide->beacons[index].radiance;
        vmask reaches = vle(passed, target) & vabove_zero(weight);
        start = vselect(reaches, passed, start);
        width = vselect(reaches, weight, width);
        chosen = viselect(reaches, visplat((int32_t)index), chosen);
        passed += weight;
    }
    struct draw own = {bits_of((target - start) / width), draw->v};
    struct vvec3 spot = v3_scale(cap_direction(own, vsplat(2)), vpow(fraction_of(*depth), vsplat(1.0F / 3)));
    struct vvec3 way = v3_zero();
    for (uint32_t index = 0; index < guide->beacon_count; index++) {
        const struct rt_transform *world_from_ball = &guide->beacons[index].world_from_ball;
        way = v3_select(vieq(chosen, visplat((int32_t)index)),
                        transform_vector(world_from_ball, v3_sub(spot, view->in_balls[index])), way);
    }
    return v3_unit_of_any(way);
}

/* Along a ray, an even density adds up to the difference of the cubes of where it leaves and enters. */
vfloat beacons_density(const struct beacon_view *view, const struct vvec3 *direction)
{
    const struct guide *guide = view->guide;
    vfloat sum = vsplat(0);
    for (uint32_t index = 0; index < guide->beacon_count; index++) {
        const struct beacon *beacon = &guide->beacons[index];
        struct vvec3 along = transform_vector(&beacon->ball_from_world, *direction);
        vfloat inverse = 1.0F / v3_dot(along, along), middle = -v3_dot(view->in_balls[index], along) * inverse;
        struct vvec3 miss = v3_add_scaled(view->in_balls[index], along, middle);
        vfloat half = vsqrt(vpositive((1.0F - v3_dot(miss, miss)) * inverse));
        vfloat near = vpositive(middle - half), far = vpositive(middle + half);
        vfloat cubes = vmin(2.0F * half, far) * (far * far + far * near + near * near);
        sum += vpositive(cubes * (1 / (4 * PI * beacon->volume)) * (view->sizes[index] * beacon->radiance));
    }
    return sum / view->total;
}
