/* worker/render/trace/shaft.h: a bound on a group of rays, which can be tested in place of them all.
 *
 * The shaft is a box that starts round the origins, and whose six faces move evenly with depth. Depth is the distance
 * along the rays. For shadow rays it is instead the share of the way to their ends, so that the shaft narrows to a
 * light as they do. Any rays have a shaft; those that differ much merely have a useless one. */
#pragma once

#include "worker/render/trace/hits.h"
#include "worker/render/trace/reaches.h"

/* Faces go in the order of a node's rows. Face 2 * axis is the upper one, which must pass a box's lo. Face
 * 2 * axis + 1 is the lower one, and its coordinate is negated. */
struct shaft {
    _Alignas(vfloat) float start[FACE_ROOM], rise[FACE_ROOM];
    struct reaches reaches;
    float depth_min, depth_max, depth_per_distance;
    float pad;               /* what BOX_PAD asks for the farthest origin */
    float girth, girth_rise; /* the sum of the box's three sides */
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

LANE_INLINE float longest_ray(const struct best_packet *hits, unsigned packets)
{
    vfloat longest = vsplat(-1);
    FOR_EACH_LANE(p, packets) {
        longest = vmax(hits[p].rank, longest);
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
    vstore(shaft->start + first, start);
    vstore(shaft->rise + first, rise);
    reaches_set(&shaft->reaches, first, start, rise);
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

LANE_INLINE void shaft_init(struct shaft *shaft, const struct ray_packet *rays, const struct best_packet *hits,
                            unsigned packets, float pad_share, enum query query)
{
    float longest = longest_ray(hits, packets);
    bool to_ends = !wants_closest(query) && longest < 0x1p60F;
    vfloat starts[FACES], others[FACES];
    clear_faces(starts);
    clear_faces(others);
    FOR_EACH_LANE(p, packets) {
        vmask live = rays[p].active & vgt(hits[p].rank, vsplat(0));
        struct vvec3 origin = where_active(live, rays[p].origin), way = rays[p].direction;
        widen_faces(starts, origin);
        widen_faces(others, to_ends ? point_at(origin, way, hits[p].rank) : where_active(live, way));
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
LANE_INLINE void shaft_shorten(struct shaft *shaft, const struct best_packet *hits, unsigned packets)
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
        struct span whole = {vsplat(shaft->depth_min), vsplat(shaft->depth_max)};
        struct span span = reaches_clip(&shaft->reaches, &node->bounds[0][0][child], whole);
        vstore(enters + child, span.enter);
        vstore(leaves + child, span.leave);
        bits |= vbits(vle(span.enter, span.leave) & vlt(span.enter, vsplat(INFINITY))) << child;
    }
    return bits & ((1U << NODE_WIDTH) - 1);
}
