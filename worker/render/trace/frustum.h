/* worker/render/trace/frustum.h: four planes round a bundle of rays, to test a node's children for all rays at once.
 *
 * The planes join the rectangles in which the rays cross the two ends of their common stretch along one axis, so they
 * fit rays that meet in a light as closely as rays that leave a lens. Depth is measured along that axis. */
#pragma once

#include "worker/render/trace/hits.h"

struct frustum {
    int axis;
    float sign, start; /* depth = sign * coordinate - start */
    float depth_max, depth_pad;
    float width; /* across the wider end */
    /* A box's face lies on a plane at depth face * factor + offset. That is a least depth where limit is +inf, and a
     * greatest where it is -inf. */
    struct frustum_plane {
        float factor, offset, limit;
        int row; /* of the node's bounds */
    } planes[4];
};

/* Rays may run this many times farther across the axis than along it. */
#define FRUSTUM_SLOPE_MAX 4.0F

static inline float coordinate(const struct rt_vec3 *a, int axis)
{
    return axis == 0 ? a->x : axis == 1 ? a->y : a->z;
}

/* How far along the axis the live rays reach. */
LANE_INLINE float frustum_reach(const struct frustum *frustum, const struct ray_packet *rays,
                                const struct hit_packet *hits, unsigned packets)
{
    vfloat end = vsplat(-INFINITY);
    FOR_EACH_LANE(p, packets) {
        vfloat own = vfast_madd(hits[p].t, component(&rays[p].direction, frustum->axis),
                                component(&rays[p].origin, frustum->axis));
        end = vmax(vselect(rays[p].active & vgt(hits[p].t, vsplat(0)), own * frustum->sign, end), end);
    }
    return vmost(end);
}

/* Outward is 1 for the plane above the rays, which meets boxes' lo faces, and -1 for the one below. */
static inline struct frustum_plane frustum_plane(float at_start, float at_end, float length, float outward, int axis)
{
    float rise = at_end - at_start, least_rise = length * 0x1p-30F;
    float factor = length / (fabsf(rise) < least_rise ? outward * least_rise : rise);
    return (struct frustum_plane){factor, -at_start * factor, copysignf(INFINITY, factor * outward),
                                  2 * axis + (outward < 0)};
}

/* False if the rays do not all run the same way along the axis. The pad is the rays' own, in space. */
LANE_INLINE bool frustum_init(struct frustum *frustum, const struct ray_packet *rays, const struct hit_packet *hits,
                              unsigned packets, int axis, const struct rt_box *bounds, float pad)
{
    const struct ray_packet *first = &rays[__builtin_ctz(packets)];
    float sign = copysignf(1, component(&first->direction, axis)[__builtin_ctz(vbits(first->active))]);
    int across[2] = {axis == 0, 2 - (axis == 2)};
    vfloat starts = vsplat(INFINITY);
    vmask astray = vmask_of(0);
    FOR_EACH_LANE(p, packets) {
        const struct vvec3 *direction = &rays[p].direction;
        vfloat sideways = vmax(vabs(component(direction, across[0])), vabs(component(direction, across[1])));
        astray |= rays[p].active & vnot(vlt(sideways, component(direction, axis) * (sign * FRUSTUM_SLOPE_MAX)));
        starts = vmin(vselect(rays[p].active, component(&rays[p].origin, axis) * sign, starts), starts);
    }
    if (vany(astray)) {
        return false;
    }
    frustum->axis = axis;
    frustum->sign = sign;
    float lo = sign * coordinate(sign > 0 ? &bounds->lo : &bounds->hi, axis);
    float hi = sign * coordinate(sign > 0 ? &bounds->hi : &bounds->lo, axis);
    float start = vleast(starts), end = frustum_reach(frustum, rays, hits, packets);
    start = start > lo ? start : lo;
    end = end < hi ? end : hi;
    end = end > start ? end : start;
    float start_pad = 2 * FRUSTUM_SLOPE_MAX * (pad + BOX_PAD * fabsf(start)) + 0x1p-60F;
    float end_pad = 2 * FRUSTUM_SLOPE_MAX * (pad + BOX_PAD * fabsf(end)) + 0x1p-60F;
    start -= start_pad;
    end += end_pad;
    frustum->start = start;
    frustum->depth_max = end - start;
    frustum->depth_pad = 2 * pad;

    vfloat least[2][2], most[2][2];
#pragma GCC unroll 4
    for (int corner = 0; corner < 4; corner++) {
        least[corner / 2][corner % 2] = vsplat(INFINITY);
        most[corner / 2][corner % 2] = vsplat(-INFINITY);
    }
    FOR_EACH_LANE(p, packets) {
        vfloat inverse = vselect(rays[p].active, 1.0F / component(&rays[p].direction, axis), vsplat(NAN));
        vfloat origin = component(&rays[p].origin, axis);
        vfloat t[2] = {(sign * start - origin) * inverse, (sign * end - origin) * inverse};
#pragma GCC unroll 4
        for (int corner = 0; corner < 4; corner++) {
            int side = corner / 2, which_end = corner % 2;
            vfloat at = vfast_madd(t[which_end], component(&rays[p].direction, across[side]),
                                   component(&rays[p].origin, across[side]));
            least[side][which_end] = vmin(at, least[side][which_end]);
            most[side][which_end] = vmax(at, most[side][which_end]);
        }
    }
    frustum->width = 0;
#pragma GCC unroll 2
    for (int side = 0; side < 2; side++) {
        float low[2] = {vleast(least[side][0]) - start_pad, vleast(least[side][1]) - end_pad};
        float high[2] = {vmost(most[side][0]) + start_pad, vmost(most[side][1]) + end_pad};
        frustum->planes[2 * side] = frustum_plane(high[0], high[1], end - start, 1, across[side]);
        frustum->planes[2 * side + 1] = frustum_plane(low[0], low[1], end - start, -1, across[side]);
    }
    return true;
}

/* Draws in the far end, once hits have shortened the rays. */
LANE_INLINE void frustum_shorten(struct frustum *frustum, const struct ray_packet *rays, const struct hit_packet *hits,
                                 unsigned packets)
{
    float end = frustum_reach(frustum, rays, hits, packets);
    float depth = end - frustum->start + frustum->depth_pad + 2 * BOX_PAD * (fabsf(end) + fabsf(frustum->start));
    frustum->depth_max = end == -INFINITY ? -1 : depth < frustum->depth_max ? depth : frustum->depth_max;
}

/* A bit for each child that the frustum may meet, and the depths at which it enters them. */
LANE_INLINE unsigned frustum_meet(const struct frustum *frustum, const struct node *node, float *depths)
{
    const float *rows = &node->bounds[0][0][0];
    int near_row = 2 * frustum->axis + (frustum->sign < 0);
    unsigned bits = 0;
#pragma GCC unroll 2
    for (int child = 0; child < NODE_WIDTH; child += LANES) {
        vfloat sign = vsplat(frustum->sign);
        vfloat enter =
            vfast_madd(vload(rows + near_row * NODE_WIDTH + child), sign, vsplat(-frustum->start - frustum->depth_pad));
        vfloat leave = vfast_madd(vload(rows + (near_row ^ 1) * NODE_WIDTH + child), sign,
                                  vsplat(frustum->depth_pad - frustum->start));
        enter = vmax(vsplat(0), enter);
        leave = vmin(vsplat(frustum->depth_max), leave);
#pragma GCC unroll 4
        for (const struct frustum_plane *plane = frustum->planes; plane < frustum->planes + 4; plane++) {
            vfloat depth =
                vfast_madd(vload(rows + plane->row * NODE_WIDTH + child), vsplat(plane->factor), vsplat(plane->offset));
            enter = vmax(vmin(vsplat(plane->limit), depth), enter);
            leave = vmin(vmax(vsplat(plane->limit), depth), leave);
        }
        vstore(depths + child, enter);
        bits |= vbits(vle(enter, leave)) << child;
    }
    return bits & ((1U << NODE_WIDTH) - 1);
}
