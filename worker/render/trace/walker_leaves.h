/* worker/render/trace/walker_leaves.h: the steps at leaves. For solo.c.
 *
 * A walker screens a leaf with its pairs in the lanes. Few triangles pass, so those of all walkers are gathered, and
 * then crossed a lane each. */
#pragma once

#include "worker/render/trace/walker_hits.h"
#include "worker/render/trace/walker_lists.h"

enum { CANDIDATES_MAX = WALKERS_MAX + 2 * LEAF_ITEMS_MAX, CANDIDATE_ROOM = CANDIDATES_MAX + LANES };

/* Triangles that a walker may cross. */
struct candidates {
    _Alignas(32) float corners[3][3][CANDIDATE_ROOM]; /* in the walker's axis order */
    uint32_t ids[CANDIDATE_ROOM], codes[CANDIDATE_ROOM], owners[CANDIDATE_ROOM];
    uint32_t places[CANDIDATE_ROOM]; /* the leaf's count of pairs, doubled; plus 1 for the second triangle */
    const float *pairs[CANDIDATE_ROOM];
};

LANE_INLINE const float *leaf_of(const struct walker *walker, uint32_t link)
{
    return walker->space.items[link_index(link)];
}

/* Bit i is set if the ray may cross the first triangle of pair i, and bit LEAF_ITEMS_MAX + i for the second. */
LANE_INLINE unsigned screen_leaf(const struct space *space, const float *words, size_t count)
{
    struct sheared_ray ray = {{vsplat(space->origin[0]), vsplat(space->origin[1]), vsplat(space->origin[2])},
                              .slope_x = vsplat(space->slope_x),
                              .slope_y = vsplat(space->slope_y)};
    unsigned bits = 0;
    for (size_t item = 0; item == 0 || (LANES < LEAF_ITEMS_MAX && item < count); item += LANES) {
        const float *x = words + item + count * space->axes[0], *y = words + item + count * space->axes[1];
        const float *z = words + item + count * space->axes[2];
        struct vvec3 corners[PAIR_CORNERS];
#pragma GCC unroll 4
        for (size_t corner = 0; corner < PAIR_CORNERS; corner++) {
            size_t at = 3 * corner * count;
            corners[corner] = shear_corner(&ray, (struct vvec3){vload(x + at), vload(y + at), vload(z + at)});
        }
        vmask first, second;
        screen_pair(corners, &first, &second);
        bits |= (vbits(first) | vbits(second) << LEAF_ITEMS_MAX) << item;
    }
    return bits & ((1U << count) - 1) * (1 + (1 << LEAF_ITEMS_MAX));
}

/* Adds those of screen_leaf's bits, which are not all 0, from place `at` on. Returns the next place. */
LANE_INLINE size_t add_candidates(struct candidates *candidates, size_t at, uint32_t id, const struct space *space,
                                  const float *words, size_t count, unsigned bits)
{
    do {
        size_t bit = (size_t)__builtin_ctz(bits), second = bit / LEAF_ITEMS_MAX;
        const float *pair = words + bit % LEAF_ITEMS_MAX;
        size_t to_b = 3 * count << second, to_c = to_b + 3 * count;
#pragma GCC unroll 3
        for (int place = 0; place < 3; place++) {
            const float *row = pair + count * space->axes[place];
            candidates->corners[0][place][at] = row[0];
            candidates->corners[1][place][at] = row[to_b];
            candidates->corners[2][place][at] = row[to_c];
        }
        candidates->ids[at] = id;
        candidates->codes[at] = word_at(pair, ITEM_CODE * count);
        candidates->owners[at] = word_at(pair, ITEM_OWNER * count);
        candidates->places[at] = (uint32_t)(2 * count + second);
        candidates->pairs[at++] = pair;
        bits &= bits - 1;
    } while (bits);
    return at;
}

static __attribute__((noinline)) float settle_doubt(struct walkers *walkers, const struct candidates *candidates,
                                                    size_t at, float doubt)
{
    const struct walker *walker = walker_at(walkers, candidates->ids[at]);
    struct line line = line_of(walkers->rays, walker->ray);
    if (walker->space.nodes != walkers->world->tree.nodes) {
        const struct instance *instance = excursion_at(walkers, candidates->ids[at])->instance;
        if (instance->kind != INSTANCE_MESH_IN_PLACE) {
            line = line_into(instance, line, vsplat(walkers->rays->time[walker->ray]));
        }
    }
    uint32_t place = candidates->places[at];
    return distance_by_plane(candidates->pairs[at], place / 2, place % 2 == 0, &line, 0, doubt);
}

LANE_INLINE void cross_packet(struct walkers *walkers, const struct candidates *candidates, size_t first,
                              unsigned lanes, enum query query)
{
    const uint32_t *ids = &candidates->ids[first];
    struct quad_lanes start = walkers_load(walkers, ids, offsetof(struct walker, space.origin));
    struct quad_lanes slopes = walkers_load(walkers, ids, offsetof(struct walker, space.slope_x));
    struct sheared_ray ray = {{start.x, start.y, start.z}, slopes.x, slopes.y, slopes.z, start.w};
    struct vvec3 corners[3];
#pragma GCC unroll 3
    for (int corner = 0; corner < 3; corner++) {
        const float(*rows)[CANDIDATE_ROOM] = candidates->corners[corner];
        struct vvec3 ordered = {vload(&rows[0][first]), vload(&rows[1][first]), vload(&rows[2][first])};
        corners[corner] = shear_corner(&ray, ordered);
    }
    struct crossing crossing = cross_triangle(&ray, corners[0], corners[1], corners[2]);
    vfloat slack;
    struct judge judge = judge_of_lanes(walkers, ids, &slack);
    /* An earlier packet may have blocked a walker, and taken it out of its instance. */
    lanes &= vbits(crossing.inside & vgt(judge.rank, vsplat(0)));
    FOR_EACH_LANE(lane, lanes & vbits(crossing.doubtful)) {
        crossing.t[lane] = settle_doubt(walkers, candidates, first + lane, crossing.doubt[lane]);
    }
    vint owners = (vint)vload(&candidates->owners[first]) | (vint)slopes.w;
    vmask is_first = vieq((vint)vload(&candidates->places[first]) & 1, visplat(0));
    vint parts = turned_part((vint)vload(&candidates->codes[first]), is_first);
    struct contender hit =
        triangle_contender(&ray, &crossing, owners, parts, vmask_of(lanes), judge.passes, slack, true, query);
    offer(walkers, ids, judge, &hit, query);
}

LANE_INLINE void cross_all(struct walkers *walkers, struct candidates *candidates, size_t count, enum query query)
{
    /* Idle lanes name a real walker, and hold no slow numbers. */
    vstore(&candidates->ids[count], (vfloat)visplat((int32_t)candidates->ids[0]));
#pragma GCC unroll 9
    for (int row = 0; row < 9; row++) {
        vstore(&candidates->corners[row / 3][row % 3][count], vsplat(0));
    }
    for (size_t first = 0; first < count; first += LANES) {
        cross_packet(walkers, candidates, first, vbits(vilt(vlane_index(), visplat((int32_t)(count - first)))), query);
    }
}

/* The count is above 0. */
static __attribute__((noinline)) void cross_candidates(struct walkers *walkers, struct candidates *candidates,
                                                       size_t count, enum query query)
{
    FOR_CONSTANT_QUERY(query, cross_all, walkers, candidates, count);
}

/* Each loop sorts out the walkers for the next, so that no branch waits for the end of a triangle's test. */
LANE_INLINE void step_at_pairs(struct walkers *walkers, struct walker_list *list, size_t count, enum query query)
{
    uint32_t passed[WALKERS_MAX]; /* a place in the list, above screen_leaf's bits */
    size_t passed_count = 0;
    for (size_t index = 0; index < count; index++) {
        const struct walker *walker = walker_at(walkers, list->ids[index]);
        uint32_t link = list->links[index];
        unsigned bits = screen_leaf(&walker->space, leaf_of(walker, link), link_count(link));
        passed[passed_count] = (uint32_t)index << 16 | bits;
        passed_count += bits != 0;
    }
    struct candidates candidates;
    for (size_t done = 0; done < passed_count;) {
        size_t end = 0;
        for (; done < passed_count && end <= WALKERS_MAX; done++) {
            uint32_t id = list->ids[passed[done] >> 16], link = list->links[passed[done] >> 16];
            const struct walker *walker = walker_at(walkers, id);
            end = add_candidates(&candidates, end, id, &walker->space, leaf_of(walker, link), link_count(link),
                                 passed[done] & 0xffff);
        }
        cross_candidates(walkers, &candidates, end, query);
    }
    for (size_t index = 0; index < count; index++) {
        list->links[index] = pop(walkers, walker_at(walkers, list->ids[index]));
    }
}

LANE_INLINE void meet_spheres(struct walkers *walkers, uint32_t id, uint32_t link, enum query query)
{
    const struct walker *walker = walker_at(walkers, id);
    const float *leaf = leaf_of(walker, link);
    size_t count = link_count(link);
    struct line line = line_of(walkers->rays, walker->ray);
    for (const float *words = leaf; words < leaf + count; words += LANES) {
        struct vvec3 center = {vload(words), vload(words + count), vload(words + 2 * count)};
        struct line relative = {v3_sub(line.origin, center), line.direction};
        vfloat radius = vload(words + SPHERE_RADIUS * count);
        struct span span = approach_span(approach_sphere(relative, inverse_square(line.direction), radius));
        vint owners = (vint)vload(words + ITEM_OWNER * count);
        for (int side = 0; side < sides_to_offer(OWNER_FILTERED, query); side++) {
            struct contender hit = shape_contender(&line, end_ahead(span, side), owners, visplat(0));
            hit.valid = vilt(vlane_index(), visplat(leaf + count - words));
            if (vany(hit.valid & vgt(hit.t, vsplat(0)) & vle(hit.t, vsplat(walker->rank)))) {
                offer_to_one(walkers, id, &hit, query);
            }
        }
    }
}
