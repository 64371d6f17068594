/* worker/render/trace/walkers.h: the state of the rays that are on their walks through the trees. For solo.c. */
#pragma once

#include "worker/render/lanes/quad.h"
#include "worker/render/trace/solo.h"
#include "worker/render/trace/triangle.h"

#include <stddef.h>

/* Marks on a walker's stack, which look like instances that no world has. */
#define LINK_FINISH UINT32_MAX
#define LINK_LEAVE_INSTANCE (UINT32_MAX - 4)

enum {
    WALKERS_MAX = 64,             /* enough to hide cache misses, and few enough to stay in the first cache */
    STACK_SLACK = 2 + NODE_WIDTH, /* the two marks, and room to store whole vectors */
    STACK_ENTRIES_MAX = 2 * TREE_STACK_MAX + STACK_SLACK,
    STACKS_WORDS = WALKERS_MAX * STACK_ENTRIES_MAX,
};

/* A ray in the world's space or an instance's. Each line from `inverse` on is a quad. */
struct space {
    const struct node *nodes;
    float (*items)[ITEM_WORDS];
    float inverse[3];
    uint8_t near_faces[4]; /* by axis, in bytes from a node's start */
    float enter[3];        /* the ray enters a slab at its near face * inverse + this */
    uint8_t axes[4];       /* in the axis order */
    float leave[3];
    uint8_t far_faces[4];
    float origin[3], back_sign; /* these as in a sheared_ray */
    float slope_x, slope_y, inverse_z;
    uint32_t owner; /* of the instance, or 0 */
};

struct walker {
    /* Two quads, of what a judge needs. */
    _Alignas(64) float rank;
    uint32_t top; /* the first free entry of its stack */
    int32_t passes;
    float slack;
    int32_t object, part;
    uint32_t seed;
    uint32_t ray; /* in the rows */
    struct space space;
};

/* What a walker needs only in an instance. */
struct excursion {
    struct space outside;
    const struct instance *instance;
    const struct tree *key; /* in a bent mesh: the tree before its time, and the share of the way to the next */
    float share;
};

struct walkers {
    struct walker list[WALKERS_MAX];
    struct excursion excursions[WALKERS_MAX];
    const struct world *world;
    struct ray_rows *rays;
    uint32_t stack_size;
    uint32_t stack_links[STACKS_WORDS];
    float stack_distances[STACKS_WORDS];
};

/* A walker is named by its offset in bytes, which saves a shift at each step. */
LANE_INLINE struct walker *walker_at(struct walkers *walkers, size_t id)
{
    return (struct walker *)((char *)walkers->list + id);
}

LANE_INLINE struct excursion *excursion_at(struct walkers *walkers, size_t id)
{
    return &walkers->excursions[id / sizeof(struct walker)];
}

/* The entry that holds its LINK_FINISH. */
LANE_INLINE size_t stack_bottom(const struct walkers *walkers, size_t id)
{
    return id / sizeof(struct walker) * walkers->stack_size;
}

LANE_INLINE uint32_t pop(const struct walkers *walkers, struct walker *walker)
{
    return walkers->stack_links[--walker->top];
}

LANE_INLINE struct line line_of(const struct ray_rows *rays, size_t ray)
{
    return (struct line){
        {vsplat(rays->origin[0][ray]), vsplat(rays->origin[1][ray]), vsplat(rays->origin[2][ray])},
        {vsplat(rays->direction[0][ray]), vsplat(rays->direction[1][ray]), vsplat(rays->direction[2][ray])}};
}

LANE_INLINE struct line lines_in_rows(const float *rows, size_t stride)
{
    return (struct line){{vload(rows), vload(rows + stride), vload(rows + 2 * stride)},
                         {vload(rows + 3 * stride), vload(rows + 4 * stride), vload(rows + 5 * stride)}};
}

/* The quad at that offset of each lane's walker. */
LANE_INLINE struct quad_lanes walkers_load(struct walkers *walkers, const uint32_t *ids, size_t offset)
{
    vquad quads[LANES];
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        quads[lane] = quad_load((char *)walker_at(walkers, ids[lane]) + offset);
    }
    return quads_transpose(quads);
}

LANE_INLINE void walkers_store(struct walkers *walkers, const uint32_t *ids, size_t offset, struct quad_lanes values)
{
    vquad quads[LANES];
    quads_of_lanes(values, quads);
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        memcpy((char *)walker_at(walkers, ids[lane]) + offset, &quads[lane], sizeof(vquad));
    }
}

LANE_INLINE vfloat bytes_of(vuint first, vuint second, vuint third)
{
    return (vfloat)(first | second << 8 | third << 16);
}

LANE_INLINE vuint near_face_of(vfloat direction, uint32_t axis)
{
    return (((vuint)direction >> 31) + 2 * axis) * (uint32_t)sizeof(float[NODE_WIDTH]);
}

/* Sets all of the spaces but their trees. */
LANE_INLINE void walkers_aim(struct walkers *walkers, const uint32_t *ids, struct line line, float pad_share,
                             vint owner)
{
    vfloat pad = v3_largest(v3_abs(line.origin)) * pad_share;
    struct vvec3 way = line.direction, size = safe_inverse_size(way);
    struct vvec3 inverse = {vflip_sign(size.x, way.x), vflip_sign(size.y, way.y), vflip_sign(size.z, way.z)};
    struct vvec3 at_zero = v3_negate(v3_mul(line.origin, inverse));
    struct vvec3 enter = v3_add_scaled(at_zero, size, -pad), leave = v3_add_scaled(at_zero, size, pad);
    struct axis_order order = axis_order_of(way);
    struct sheared_ray ray = shear_ray(order, line.origin, way);
    struct vvec3 axes =
        in_axis_order(order, (struct vvec3){(vfloat)visplat(0), (vfloat)visplat(1), (vfloat)visplat(2)});
    vfloat near_faces = bytes_of(near_face_of(way.x, 0), near_face_of(way.y, 1), near_face_of(way.z, 2));
    vfloat far_faces = bytes_of(near_face_of(-way.x, 0), near_face_of(-way.y, 1), near_face_of(-way.z, 2));
    walkers_store(walkers, ids, offsetof(struct walker, space.inverse),
                  (struct quad_lanes){inverse.x, inverse.y, inverse.z, near_faces});
    walkers_store(
        walkers, ids, offsetof(struct walker, space.enter),
        (struct quad_lanes){enter.x, enter.y, enter.z, bytes_of((vuint)axes.x, (vuint)axes.y, (vuint)axes.z)});
    walkers_store(walkers, ids, offsetof(struct walker, space.leave),
                  (struct quad_lanes){leave.x, leave.y, leave.z, far_faces});
    walkers_store(walkers, ids, offsetof(struct walker, space.origin),
                  (struct quad_lanes){ray.origin.x, ray.origin.y, ray.origin.z, ray.back_sign});
    walkers_store(walkers, ids, offsetof(struct walker, space.slope_x),
                  (struct quad_lanes){ray.slope_x, ray.slope_y, ray.inverse_z, (vfloat)owner});
}

/* Gives a packet of rays to free walkers, and returns the links at which they stand. */
LANE_INLINE vuint walkers_start(struct walkers *walkers, const uint32_t *ids, size_t first_ray, enum query query)
{
    const struct ray_rows *rays = walkers->rays;
    vfloat rank = vload(&rays->rank[first_ray]), slack = rank, object = rank, part = rank;
    if (wants_closest(query)) {
        slack = vload(&rays->slack[first_ray]);
        object = vload(&rays->object[first_ray]);
        part = vload(&rays->part[first_ray]);
    }
    vuint tops = (vuint)vload(ids) / (uint32_t)sizeof(struct walker) * walkers->stack_size + 1;
    walkers_store(walkers, ids, offsetof(struct walker, rank),
                  (struct quad_lanes){rank, (vfloat)tops, vload(&rays->passes[first_ray]), slack});
    walkers_store(
        walkers, ids, offsetof(struct walker, object),
        (struct quad_lanes){object, part, vload(&rays->seed[first_ray]), (vfloat)(vlane_index() + (int32_t)first_ray)});
    walkers_aim(walkers, ids, lines_in_rows(&rays->origin[0][first_ray], GROUP_RAYS), walkers->world->box_pad,
                visplat(0));
    return (vuint)viselect(vgt(rank, vsplat(0)), visplat((int32_t)rays->first_link), visplat((int32_t)LINK_FINISH));
}

/* Call once for a walker. It ends each walk as this leaves it. */
LANE_INLINE void walker_init(struct walkers *walkers, size_t id)
{
    walkers->stack_links[stack_bottom(walkers, id)] = LINK_FINISH;
    walkers->stack_distances[stack_bottom(walkers, id)] = -INFINITY;
    walker_at(walkers, id)->space.nodes = walkers->world->tree.nodes;
    walker_at(walkers, id)->space.items = walkers->world->tree.items;
}
