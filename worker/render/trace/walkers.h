/* worker/render/trace/walkers.h: where each ray of a group stands on its own walk through the trees. For solo.c. */
#pragma once

#include "worker/render/trace/solo.h"
#include "worker/render/trace/triangle.h"

/* Runs the body with `ray` set to each set bit. */
#define FOR_EACH_RAY(ray, bits)                                                                                        \
    for (uint64_t ray##_rest = (bits), (ray); ray##_rest && ((ray) = __builtin_ctzll(ray##_rest), true);               \
         ray##_rest &= ray##_rest - 1)

/* Marks on a ray's stack, which look like instances that no world has. */
#define LINK_FINISH UINT32_MAX
#define LINK_LEAVE_INSTANCE (UINT32_MAX - 4)

enum {
    /* A ray has one column for the world's space, and one for that of the instance it is in. */
    COLUMNS = 2 * GROUP_RAYS,
    STACK_SLACK = 2 + NODE_WIDTH, /* the two marks, and room to store whole vectors */
    STACK_ENTRIES_MAX = 2 * TREE_STACK_MAX + STACK_SLACK,
    STACKS_WORDS = GROUP_RAYS * STACK_ENTRIES_MAX + 8 * 16,
    CACHED_ITEMS_MAX = 1 << 15, /* a world with more is worth prefetching */
};

enum row {
    ROW_INVERSE,                 /* three rows each, by axis */
    ROW_ENTER = ROW_INVERSE + 3, /* the ray enters a slab at its near face * inverse + this */
    ROW_LEAVE = ROW_ENTER + 3,
    ROW_NEAR_FACE = ROW_LEAVE + 3, /* an integer: bytes from a node's start */
    ROW_ORDERED_ORIGIN = ROW_NEAR_FACE + 3,
    ROW_ORDERED_AXIS = ROW_ORDERED_ORIGIN + 3, /* an integer */
    ROW_SLOPE_X = ROW_ORDERED_AXIS + 3,
    ROW_SLOPE_Y,
    ROW_INVERSE_Z,
    ROW_BACK_SIGN,
    ROW_COUNT,
};

struct walkers {
    _Alignas(64) union cell {
        float real;
        uint32_t whole;
    } rows[ROW_COUNT][COLUMNS];
    uint32_t links[GROUP_RAYS]; /* where each ray stands */
    uint32_t columns[GROUP_RAYS];
    uint32_t tops[GROUP_RAYS]; /* the first free entry of its stack */
    const struct node *nodes[GROUP_RAYS];
    const struct instance *instances[GROUP_RAYS]; /* that it is in, or the world's stand-in */
    float rank[GROUP_RAYS];
    uint64_t bent;                       /* a bit for each ray that is in a bent mesh */
    const struct tree *keys[GROUP_RAYS]; /* for those: the tree before its time, and the share of the way to the next */
    float shares[GROUP_RAYS];
    const struct world *world;
    struct ray_rows *rays;
    struct instance outside;
    uint32_t stack_size;
    uint32_t stack_links[STACKS_WORDS];
    float stack_distances[STACKS_WORDS];
};

LANE_INLINE struct line line_of(const struct ray_rows *rays, size_t ray)
{
    return (struct line){
        {vsplat(rays->origin[0][ray]), vsplat(rays->origin[1][ray]), vsplat(rays->origin[2][ray])},
        {vsplat(rays->direction[0][ray]), vsplat(rays->direction[1][ray]), vsplat(rays->direction[2][ray])}};
}

LANE_INLINE void fill_rows(vfloat rows[ROW_COUNT], struct line line, float pad_share)
{
    vfloat pad = v3_largest(v3_abs(line.origin)) * pad_share;
    struct vvec3 inverse_size = safe_inverse_size(line.direction);
    struct axis_order order = axis_order_of(line.direction);
    struct sheared_ray sheared = shear_ray(order, line.origin, line.direction);
    struct vvec3 axes =
        in_axis_order(order, (struct vvec3){(vfloat)visplat(0), (vfloat)visplat(1), (vfloat)visplat(2)});
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        vfloat direction = component(&line.direction, axis), size = component(&inverse_size, axis);
        vfloat inverse = vflip_sign(size, direction), at_zero = -component(&line.origin, axis) * inverse;
        rows[ROW_INVERSE + axis] = inverse;
        rows[ROW_ENTER + axis] = vfast_madd(-pad, size, at_zero);
        rows[ROW_LEAVE + axis] = vfast_madd(pad, size, at_zero);
        rows[ROW_NEAR_FACE + axis] =
            (vfloat)((((vuint)direction >> 31) + 2 * axis) * (uint32_t)sizeof(float[NODE_WIDTH]));
        rows[ROW_ORDERED_ORIGIN + axis] = component(&sheared.origin, axis);
        rows[ROW_ORDERED_AXIS + axis] = component(&axes, axis);
    }
    rows[ROW_SLOPE_X] = sheared.slope_x;
    rows[ROW_SLOPE_Y] = sheared.slope_y;
    rows[ROW_INVERSE_Z] = sheared.inverse_z;
    rows[ROW_BACK_SIGN] = sheared.back_sign;
}

static inline void start_walkers(struct walkers *walkers)
{
    const struct ray_rows *rays = walkers->rays;
    walkers->bent = 0;
    for (size_t first = 0; first < GROUP_RAYS; first += LANES) {
        vstore(&walkers->links[first], (vfloat)visplat((int32_t)rays->first_link));
        if (rays->live >> first & ALL_LANES) {
            struct line line = {
                {vload(&rays->origin[0][first]), vload(&rays->origin[1][first]), vload(&rays->origin[2][first])},
                {vload(&rays->direction[0][first]), vload(&rays->direction[1][first]),
                 vload(&rays->direction[2][first])}};
            vfloat rows[ROW_COUNT];
            fill_rows(rows, line, walkers->world->box_pad);
#pragma GCC unroll 32
            for (int row = 0; row < ROW_COUNT; row++) {
                vstore(&walkers->rows[row][first], rows[row]);
            }
            vstore(&walkers->rank[first], vload(&rays->rank[first]));
            vstore(&walkers->columns[first], (vfloat)(vlane_index() + (int32_t)first));
        }
    }
    FOR_EACH_RAY(ray, rays->live) {
        size_t bottom = ray * walkers->stack_size;
        walkers->stack_links[bottom] = LINK_FINISH;
        walkers->stack_distances[bottom] = -INFINITY;
        walkers->tops[ray] = bottom + 1;
        walkers->nodes[ray] = walkers->world->tree.nodes;
        walkers->instances[ray] = &walkers->outside;
    }
}

LANE_INLINE vfloat cell_at(const struct walkers *walkers, enum row row, size_t column)
{
    return vsplat(walkers->rows[row][column].real);
}

LANE_INLINE void pop(struct walkers *walkers, size_t ray)
{
    walkers->links[ray] = walkers->stack_links[--walkers->tops[ray]];
}
