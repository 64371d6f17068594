/* worker/render/trace/walker_leaves.h: a lone ray's step at a leaf, with the leaf's items in the lanes. For solo.c. */
#pragma once

#include "worker/render/trace/walkers.h"

/* Forgets what lies behind the ray's hit. */
LANE_INLINE void prune_stack(struct walkers *walkers, size_t ray)
{
    size_t top = walkers->tops[ray], kept = ray * walkers->stack_size;
    for (size_t entry = kept; entry < top; entry += LANES) {
        vfloat distances = vload(&walkers->stack_distances[entry]), links = vload(&walkers->stack_links[entry]);
        unsigned bits = vbits(vle(distances, vsplat(walkers->rank[ray])) & vilt(vlane_index(), visplat(top - entry)));
        vstore(&walkers->stack_distances[kept], vcompress(bits, distances));
        vstore(&walkers->stack_links[kept], vcompress(bits, links));
        kept += vcount(bits);
    }
    walkers->tops[ray] = kept;
}

LANE_INLINE struct judge judge_of(const struct walkers *walkers, size_t ray)
{
    const struct ray_rows *rays = walkers->rays;
    return (struct judge){
        walkers->world,           vsplat(walkers->rank[ray]), vsplat(rays->time[ray]),     visplat(rays->object[ray]),
        visplat(rays->part[ray]), visplat(rays->passes[ray]), (vuint){0} + rays->seed[ray]};
}

/* The lanes hold rival hits of the one ray. */
LANE_INLINE void offer(struct walkers *walkers, size_t ray, const struct contender *hit, enum query query)
{
    struct ray_rows *rays = walkers->rays;
    struct judge judge = judge_of(walkers, ray);
    unsigned veiled = 0, wins = vbits(hit_accept(&judge, hit, &veiled, query));
    if (query == QUERY_ANY_FILTERED) {
        rays->veiled |= (uint64_t)(veiled != 0) << ray;
    }
    if (!wins) {
        return;
    }
    if (!wants_closest(query)) {
        walkers->rank[ray] = rays->rank[ray] = -1;
        walkers->tops[ray] = ray * walkers->stack_size + 1;
        return;
    }
    do {
        int lane = __builtin_ctz(wins);
        walkers->rank[ray] = rays->rank[ray] = hit->rank[lane];
        rays->t[ray] = hit->t[lane];
        rays->u[ray] = hit->u[lane];
        rays->v[ray] = hit->v[lane];
        rays->object[ray] = hit->owner[lane] & OWNER_OBJECT_MASK;
        rays->part[ray] = hit->part[lane];
        wins &= wins - 1;
        if (wins) {
            judge = judge_of(walkers, ray);
            wins = vbits(hit_outranks(&judge, hit, vmask_of(wins), query));
        }
    } while (wins);
    prune_stack(walkers, ray);
}

LANE_INLINE struct sheared_ray sheared_at(const struct walkers *walkers, size_t column)
{
    return (struct sheared_ray){
        {cell_at(walkers, ROW_ORDERED_ORIGIN, column), cell_at(walkers, ROW_ORDERED_ORIGIN + 1, column),
         cell_at(walkers, ROW_ORDERED_ORIGIN + 2, column)},
        cell_at(walkers, ROW_SLOPE_X, column),
        cell_at(walkers, ROW_SLOPE_Y, column),
        cell_at(walkers, ROW_INVERSE_Z, column),
        cell_at(walkers, ROW_BACK_SIGN, column),
    };
}

LANE_INLINE const float *leaf_of(const struct walkers *walkers, size_t ray)
{
    return walkers->instances[ray]->tree->items[link_index(walkers->links[ray])];
}

LANE_INLINE void shear_pairs(const struct walkers *walkers, size_t column, const float *words, size_t count,
                             struct vvec3 *corners)
{
    struct sheared_ray sheared = sheared_at(walkers, column);
    const float *x = words + count * walkers->rows[ROW_ORDERED_AXIS][column].whole;
    const float *y = words + count * walkers->rows[ROW_ORDERED_AXIS + 1][column].whole;
    const float *z = words + count * walkers->rows[ROW_ORDERED_AXIS + 2][column].whole;
#pragma GCC unroll 4
    for (size_t corner = 0; corner < PAIR_CORNERS; corner++) {
        size_t at = 3 * corner * count;
        corners[corner] = shear_corner(&sheared, (struct vvec3){vload(x + at), vload(y + at), vload(z + at)});
    }
}

/* Bit i is set if the ray may cross the first triangle of pair i, and bit LEAF_ITEMS_MAX + i for the second. */
LANE_INLINE unsigned screen_leaf(const struct walkers *walkers, size_t ray, const float *words)
{
    size_t count = link_count(walkers->links[ray]);
    unsigned bits = 0;
    for (size_t item = 0; item == 0 || (LANES < LEAF_ITEMS_MAX && item < count); item += LANES) {
        struct vvec3 corners[PAIR_CORNERS];
        vmask first, second;
        shear_pairs(walkers, walkers->columns[ray], words + item, count, corners);
        screen_pair(corners, &first, &second);
        bits |= (vbits(first) | vbits(second) << LEAF_ITEMS_MAX) << item;
    }
    return bits & ((1U << count) - 1) * (1 + (1 << LEAF_ITEMS_MAX));
}

/* Takes a vector of pairs from the candidates, and of each pair the first triangle if both are among them. */
LANE_INLINE struct contender cross_pairs(const struct walkers *walkers, size_t ray, const float *leaf,
                                         unsigned *candidates, enum query query)
{
    size_t count = link_count(walkers->links[ray]), column = walkers->columns[ray];
    size_t item = LANES < LEAF_ITEMS_MAX && !(*candidates & (ALL_LANES | ALL_LANES << LEAF_ITEMS_MAX)) ? LANES : 0;
    unsigned firsts = *candidates >> item & ALL_LANES;
    unsigned seconds = *candidates >> LEAF_ITEMS_MAX >> item & ALL_LANES & ~firsts;
    *candidates ^= (firsts | seconds << LEAF_ITEMS_MAX) << item;

    const float *words = leaf + item;
    struct vvec3 corners[PAIR_CORNERS];
    struct sheared_ray sheared = sheared_at(walkers, column);
    vmask first = vmask_of(firsts);
    shear_pairs(walkers, column, words, count, corners);
    struct crossing crossing = cross_pair(&sheared, corners, first);
    unsigned inside = (firsts | seconds) & vbits(crossing.inside);
    FOR_EACH_LANE(lane, inside & vbits(crossing.doubtful)) {
        const struct instance *instance = walkers->instances[ray];
        struct line line = line_of(walkers->rays, ray);
        line = column == ray ? line : line_into(instance, line, vsplat(walkers->rays->time[ray]));
        crossing.t[lane] =
            distance_by_plane(words + lane, count, firsts >> lane & 1, &line, lane, crossing.doubt[lane]);
    }
    vint owners = (vint)vload(words + ITEM_OWNER * count) | (int32_t)walkers->instances[ray]->owner;
    vint parts = turned_part((vint)vload(words + ITEM_CODE * count), first);
    return triangle_contender(&sheared, &crossing, owners, parts, vmask_of(inside), visplat(walkers->rays->passes[ray]),
                              vsplat(walkers->rays->slack[ray]), true, query);
}

static __attribute__((noinline)) void cross_leaf(struct walkers *walkers, size_t ray, const float *leaf,
                                                 unsigned candidates, enum query query)
{
    while (candidates) {
        struct contender hit = cross_pairs(walkers, ray, leaf, &candidates, query);
        offer(walkers, ray, &hit, query);
    }
}

/* Without a branch. */
LANE_INLINE void pop_if(struct walkers *walkers, size_t ray, uint32_t passes)
{
    uint32_t link = walkers->links[ray];
    walkers->links[ray] = link ^ ((link ^ walkers->stack_links[walkers->tops[ray] - 1]) & -passes);
    walkers->tops[ray] -= passes;
}

/* Each loop sorts out the rays for the next, so that no branch waits for the end of a triangle's test. */
LANE_INLINE void step_at_pairs(struct walkers *walkers, uint64_t rays, enum query query)
{
    unsigned candidates[GROUP_RAYS];
    uint64_t crossing = 0, contending = 0;
    FOR_EACH_RAY(ray, rays) {
        candidates[ray] = screen_leaf(walkers, ray, leaf_of(walkers, ray));
        crossing |= (uint64_t)(candidates[ray] != 0) << ray;
        pop_if(walkers, ray, candidates[ray] == 0);
    }
    struct contender hits[GROUP_RAYS], *end = hits;
    FOR_EACH_RAY(ray, crossing) {
        *end = cross_pairs(walkers, ray, leaf_of(walkers, ray), &candidates[ray], query);
        vmask may_win = end->valid & vgt(end->t, vsplat(0)) & vle(end->rank, vsplat(walkers->rank[ray]));
        bool contends = vbits(may_win) | candidates[ray];
        contending |= (uint64_t)contends << ray;
        end += contends;
        pop_if(walkers, ray, !contends);
    }
    const struct contender *hit = hits;
    FOR_EACH_RAY(ray, contending) {
        struct contender own = *hit++;
        own.line = NULL; /* as it is already, but a constant prunes the code for other shapes */
        offer(walkers, ray, &own, query);
        if (candidates[ray]) {
            cross_leaf(walkers, ray, leaf_of(walkers, ray), candidates[ray], query);
        }
        pop(walkers, ray);
    }
}

LANE_INLINE void step_at_spheres(struct walkers *walkers, size_t ray, enum query query)
{
    const float *leaf = leaf_of(walkers, ray);
    size_t count = link_count(walkers->links[ray]);
    struct line line = line_of(walkers->rays, ray);
    for (const float *words = leaf; words < leaf + count; words += LANES) {
        struct vvec3 center = {vload(words), vload(words + count), vload(words + 2 * count)};
        struct line relative = {v3_sub(line.origin, center), line.direction};
        vfloat radius = vload(words + SPHERE_RADIUS * count);
        struct span span = approach_span(approach_sphere(relative, inverse_square(line.direction), radius));
        vint owners = (vint)vload(words + ITEM_OWNER * count);
        for (int side = 0; side < sides_to_offer(OWNER_FILTERED, query); side++) {
            struct contender hit = shape_contender(&line, end_ahead(span, side), owners, visplat(0));
            hit.valid = vilt(vlane_index(), visplat(leaf + count - words));
            offer(walkers, ray, &hit, query);
        }
    }
    pop(walkers, ray);
}
