/* worker/render/trace/shaft.h: a bound on a group of rays, which tests a node's children or a leaf's pairs for all
 * of them at once.
 *
 * The shaft is a box that starts round the origins, and whose six faces move evenly with depth. Depth is the distance
 * along the rays. For shadow rays it is instead the share of the way to their ends, so that the shaft narrows to a
 * light as they do. Any rays have a shaft; those that differ much merely have a useless one. */
#pragma once

#include "worker/render/trace/hits.h"
#include "worker/render/trace/triangle.h"

enum { FACES = 6, FACE_ROOM = LANES > 8 ? LANES : 8 };

/* Faces go in the order of a node's rows. Face 2 * axis is the upper one, which must pass a box's lo. Face
 * 2 * axis + 1 is the lower one, and its coordinate is negated. */
struct shaft {
    _Alignas(vfloat) float start[FACE_ROOM], rise[FACE_ROOM];
    /* A face reaches a row's value at depth value * factor + offset. That is a least depth where limit is +inf, and a
     * greatest where it is -inf. */
    float factor[FACE_ROOM], offset[FACE_ROOM], limit[FACE_ROOM];
    float depth_min, depth_max, depth_per_distance;
    float pad;               /* what BOX_PAD asks for the farthest origin */
    float girth, girth_rise; /* the sum of the box's three sides */
};

/* The shaft seen along its centre line, as a rectangle whose half sides grow with depth. */
struct core {
    bool usable;
    int axes[3];
    float slope[2], origin[2], half_side[2], half_side_rise[2];
};

/* NaN lanes change nothing. */
LANE_INLINE void widen_faces(vfloat faces[FACES], struct vvec3 point)
{
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        faces[2 * axis] = vmax(component(&point, axis), faces[2 * axis]);
        faces[2 * axis + 1] = vmin(component(&point, axis), faces[2 * axis + 1]);
    }
}

LANE_INLINE void clear_faces(vfloat faces[FACES])
{
#pragma GCC unroll 6
    for (int face = 0; face < FACES; face++) {
        faces[face] = vsplat(face % 2 ? INFINITY : -INFINITY);
    }
}

/* The two spare entries repeat the last two. */
LANE_INLINE void reduce_faces(float out[FACE_ROOM], const vfloat faces[FACES])
{
    vfloat rows[8] = {faces[0], -faces[1], faces[2], -faces[3], faces[4], -faces[5], faces[4], -faces[5]};
#pragma GCC unroll 2
    for (int face = 0; face < FACES; face += LANES) {
        vstore(out + face, vmost_of_each(rows + face));
    }
}

LANE_INLINE struct vvec3 where_active(vmask active, struct vvec3 a)
{
    return (struct vvec3){vor_nan(active, a.x), vor_nan(active, a.y), vor_nan(active, a.z)};
}

LANE_INLINE float longest_ray(const struct hit_packet *hits, unsigned packets)
{
    vfloat longest = vsplat(-1);
    FOR_EACH_LANE(p, packets) {
        longest = vmax(hits[p].t, longest);
    }
    return vmost(longest);
}

LANE_INLINE float sum_of_faces(const float faces[FACES])
{
    return (faces[0] + faces[1]) + (faces[2] + faces[3]) + (faces[4] + faces[5]);
}

/* The rise that takes a face from one place to another in a depth of 1, with room for rounding. */
LANE_INLINE vfloat rise_between(vfloat start, vfloat end)
{
    return end - start + (vabs(end) + vabs(start)) * 0x1p-22F;
}

LANE_INLINE void set_faces(struct shaft *shaft, int first, vfloat start, vfloat rise)
{
    vfloat least = vsplat(0x1p-60F);
    rise = vselect(vlt(vabs(rise), least), least, rise);
    start += shaft->pad;
    vfloat inverse = 1.0F / rise;
    vstore(shaft->start + first, start);
    vstore(shaft->rise + first, rise);
    vstore(shaft->factor + first, vflip_sign(inverse, (vfloat)((vuint)vlane_index() << 31)));
    vstore(shaft->offset + first, -start * inverse);
    vstore(shaft->limit + first, vflip_sign(vsplat(INFINITY), rise));
}

LANE_INLINE void measure_girth(struct shaft *shaft)
{
    shaft->girth = sum_of_faces(shaft->start);
    shaft->girth_rise = sum_of_faces(shaft->rise);
}

LANE_INLINE struct vvec3 point_at(struct vvec3 origin, struct vvec3 way, vfloat t)
{
    return (struct vvec3){vfast_madd(way.x, t, origin.x), vfast_madd(way.y, t, origin.y),
                          vfast_madd(way.z, t, origin.z)};
}

LANE_INLINE void shaft_init(struct shaft *shaft, const struct ray_packet *rays, const struct hit_packet *hits,
                            unsigned packets, float pad_share, enum query query)
{
    float longest = longest_ray(hits, packets);
    bool to_ends = query == QUERY_ANY && longest < 0x1p60F;
    vfloat starts[FACES], others[FACES];
    clear_faces(starts);
    clear_faces(others);
    FOR_EACH_LANE(p, packets) {
        vmask live = rays[p].active & vgt(hits[p].t, vsplat(0));
        struct vvec3 origin = where_active(live, rays[p].origin), way = rays[p].direction;
        widen_faces(starts, origin);
        widen_faces(others, to_ends ? point_at(origin, way, hits[p].t) : where_active(live, way));
    }
    reduce_faces(shaft->start, starts);
    reduce_faces(shaft->rise, others);
    shaft->depth_min = 0;
    shaft->depth_per_distance = to_ends ? 1 / longest : 1;
    shaft->depth_max = to_ends ? 1 : longest;
    shaft->pad = vmost(vmax(vload(shaft->start), vload(shaft->start + FACE_ROOM - LANES))) * pad_share;
#pragma GCC unroll 2
    for (int face = 0; face < FACES; face += LANES) {
        vfloat start = vload(shaft->start + face), rise = vload(shaft->rise + face);
        if (to_ends) {
            rise = rise_between(start, rise);
        }
        set_faces(shaft, face, start, rise);
    }
    measure_girth(shaft);
}

/* Draws in the far end of a shaft for closest hits, once those have shortened the rays. */
LANE_INLINE void shaft_shorten(struct shaft *shaft, const struct hit_packet *hits, unsigned packets)
{
    float longest = longest_ray(hits, packets);
    shaft->depth_max = longest < shaft->depth_max ? longest : shaft->depth_max;
}

/* If the rays of a shaft for closest hits pass through a waist, gives the narrower shafts before and after it. */
LANE_INLINE bool shaft_cut_at_waist(const struct shaft *shaft, const struct ray_packet *rays, unsigned packets,
                                    struct shaft stretches[2])
{
    float depth = shaft->girth / shaft->girth_rise;
    if (!(shaft->girth > 4 * FACES * shaft->pad && depth > 0 && depth < 0x1p40F)) {
        return false;
    }
    vfloat faces[FACES];
    float waist[FACE_ROOM];
    clear_faces(faces);
    FOR_EACH_LANE(p, packets) {
        widen_faces(faces, point_at(where_active(rays[p].active, rays[p].origin), rays[p].direction, vsplat(depth)));
    }
    reduce_faces(waist, faces);
    stretches[0] = stretches[1] = *shaft;
    stretches[0].depth_max = stretches[1].depth_min = depth;
    for (int face = 0; face < FACES; face += LANES) {
        vfloat start = vload(shaft->start + face), rise = vload(shaft->rise + face), middle = vload(waist + face);
        set_faces(&stretches[0], face, start, rise_between(start, middle) / depth);
        set_faces(&stretches[1], face, rise_between(rise * depth, middle), rise);
    }
    measure_girth(&stretches[0]);
    measure_girth(&stretches[1]);
    return sum_of_faces(waist) < shaft->girth;
}

/* A bit for each child that the shaft may meet, and the depths between which it does. */
LANE_INLINE unsigned shaft_meet_children(const struct shaft *shaft, const struct node *node, float *enters,
                                         float *leaves)
{
    unsigned bits = 0;
#pragma GCC unroll 2
    for (int child = 0; child < NODE_WIDTH; child += LANES) {
        vfloat enter[2] = {vsplat(shaft->depth_min), vsplat(shaft->depth_min)},
               leave[2] = {vsplat(shaft->depth_max), vsplat(shaft->depth_max)};
#pragma GCC unroll 6
        for (int face = 0; face < FACES; face++) {
            vfloat depth = vfast_madd(vload(&node->bounds[face / 2][face % 2][child]), vsplat(shaft->factor[face]),
                                      vsplat(shaft->offset[face]));
            enter[face % 2] = vmax(enter[face % 2], vmin(vsplat(shaft->limit[face]), depth));
            leave[face % 2] = vmin(leave[face % 2], vmax(vsplat(shaft->limit[face]), depth));
        }
        vfloat first = vmax(enter[0], enter[1]), last = vmin(leave[0], leave[1]);
        vstore(enters + child, first);
        vstore(leaves + child, last);
        bits |= vbits(vle(first, last) & vlt(first, vsplat(INFINITY))) << child;
    }
    return bits & ((1U << NODE_WIDTH) - 1);
}

/* The reach is the largest coordinate of any corner that will be tested. */
static inline struct core core_of(const struct shaft *shaft, float reach)
{
    float middle[3], way[3], half[3], half_rise[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        middle[axis] = (shaft->start[2 * axis] - shaft->start[2 * axis + 1]) / 2;
        half[axis] = (shaft->start[2 * axis] + shaft->start[2 * axis + 1]) / 2;
        way[axis] = (shaft->rise[2 * axis] - shaft->rise[2 * axis + 1]) / 2;
        half_rise[axis] = (shaft->rise[2 * axis] + shaft->rise[2 * axis + 1]) / 2;
    }
    int along = fabsf(way[1]) > fabsf(way[0]);
    along = fabsf(way[2]) > fabsf(way[along]) ? 2 : along;
    struct core core = {.usable = way[along] != 0, .axes[2] = along};
#pragma GCC unroll 2
    for (int place = 0; place < 2; place++) {
        int axis = core.axes[place] = ordered_axis(along, place);
        float slope = core.slope[place] = way[axis] / way[along];
        core.origin[place] = middle[axis] - slope * middle[along];
        core.half_side[place] = half[axis] + fabsf(slope) * half[along] + shaft->pad + 3 * BOX_PAD * reach;
        core.half_side_rise[place] = half_rise[axis] + fabsf(slope) * half_rise[along];
    }
    return core;
}

/* The least and greatest edge_area that an edge has with any point of the rectangle. */
LANE_INLINE struct span edge_areas(const vfloat from[2], const vfloat to[2], const vfloat half_sides[2])
{
    vfloat x = to[0] - from[0], y = to[1] - from[1];
    vfloat area = vfast_madd(from[0], y, -(from[1] * x)),
           slack = vfast_madd(vabs(x), half_sides[1], vabs(y) * half_sides[0]);
    return (struct span){area - slack, area + slack};
}

LANE_INLINE vmask may_enclose(struct span a, struct span b, struct span c)
{
    return vle(vmax(vmax(a.enter, b.enter), c.enter), vsplat(0)) |
           vge(vmin(vmin(a.leave, b.leave), c.leave), vsplat(0));
}

/* A bit for each pair of a leaf that the shaft may meet between two depths. */
LANE_INLINE unsigned core_meet_pairs(const struct core *core, const float *words, size_t count, float enter,
                                     float leave)
{
    vfloat half_sides[2];
#pragma GCC unroll 2
    for (int place = 0; place < 2; place++) {
        float rise = core->half_side_rise[place];
        half_sides[place] = vsplat(core->half_side[place] + rise * (rise > 0 ? leave : enter));
    }
    unsigned bits = 0;
    for (size_t item = 0; item == 0 || (LANES < LEAF_ITEMS_MAX && item < count); item += LANES) {
        vfloat p[PAIR_CORNERS][2];
        vmask overlaps = vmask_of(ALL_LANES);
#pragma GCC unroll 2
        for (int place = 0; place < 2; place++) {
#pragma GCC unroll 4
            for (size_t corner = 0; corner < PAIR_CORNERS; corner++) {
                const float *rows = words + 3 * corner * count + item;
                p[corner][place] = vfast_madd(vload(rows + core->axes[2] * count), vsplat(-core->slope[place]),
                                              vload(rows + core->axes[place] * count) - core->origin[place]);
            }
            vfloat lo = vmin(vmin(p[0][place], p[1][place]), vmin(p[2][place], p[3][place]));
            vfloat hi = vmax(vmax(p[0][place], p[1][place]), vmax(p[2][place], p[3][place]));
            overlaps &= vle(vmax(lo, -hi), half_sides[place]);
        }
        struct span back = edge_areas(p[2], p[0], half_sides), forth = {-back.leave, -back.enter};
        vmask first = may_enclose(edge_areas(p[0], p[1], half_sides), edge_areas(p[1], p[2], half_sides), back);
        vmask second = may_enclose(edge_areas(p[2], p[3], half_sides), edge_areas(p[3], p[0], half_sides), forth);
        bits |= vbits(overlaps & (first | second)) << item;
    }
    return bits & ((1U << count) - 1);
}
