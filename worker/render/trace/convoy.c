/* The shaft picks and orders a node's children, and the packets test a box only where it is small beside the shaft:
 * compare Fuetterling et al., "Efficient Ray Tracing Kernels for Modern CPU Architectures", 2015. */
#include "worker/render/trace/convoy.h"

#include "worker/render/trace/core.h"
#include "worker/render/trace/scatter.h"

enum { MIXED_AXES = 3 };

/* These choose between ways of getting the same answer, and come from timing. Rays in a world of this many items go
 * alone if the sides of the box round their directions add up to more than FAN_MAX. */
enum { DETAILED_WORLD_ITEMS = 8192 };
#define FAN_MAX 1.5F
/* A box this many times wider than the shaft is entered without asking the packets. */
#define WIDE_NODE 4.0F
#define WIDE_PAIRS 6.0F
#define WIDE_OTHER_LEAF 2.0F

/* A ray is at coordinate c at distance c * inverse + at_zero. */
struct box_rays {
    struct vvec3 inverse, inverse_size, at_zero;
};

struct pair_rays {
    struct sheared_ray sheared;
    struct axis_order order;
    int axis; /* the longest of every ray, or MIXED_AXES */
};

/* Packets are prepared for boxes and for pairs when they first meet one. Idle lanes are then NaN and meet nothing. */
struct convoy {
    struct box_rays for_boxes[CONVOY_PACKETS];
    struct pair_rays for_pairs[CONVOY_PACKETS];
    struct shaft shaft;
    struct core core;
    const struct world *world;
    const struct ray_packet *rays;
    struct best_packet *hits;
    unsigned live_packets, ready_for_boxes, ready_for_pairs;
    bool has_core;
    float reach;
};

struct waiting {
    const float *box; /* the child's place in the first row of its parent's bounds */
    uint32_t link;
    uint32_t packets;
    float enter, leave;
};

struct padded_box {
    struct vvec3 center, half_size;
};

typedef void tree_walker(struct convoy *convoy, const struct tree *tree, uint32_t owner, unsigned packets);
typedef bool pair_visitor(struct convoy *convoy, const float *words, size_t count, unsigned pairs, uint32_t owner,
                          unsigned packets);

/* These two steps are compiled out of line for each query, so that each keeps its own registers. */
static tree_walker walk_closest, walk_any, walk_closest_filtered, walk_any_filtered;
static __attribute__((noinline)) pair_visitor pairs_closest, pairs_any, pairs_closest_filtered, pairs_any_filtered;
static tree_walker *const WALKERS[] = {walk_closest, walk_any, walk_closest_filtered, walk_any_filtered};
static pair_visitor *const PAIR_VISITORS[] = {pairs_closest, pairs_any, pairs_closest_filtered, pairs_any_filtered};

static __attribute__((noinline)) void prepare_for_boxes(struct convoy *convoy, unsigned packets)
{
    FOR_EACH_LANE(p, packets) {
        const struct ray_packet *rays = &convoy->rays[p];
        struct vvec3 size = safe_inverse_size(rays->direction);
        struct vvec3 inverse = {vflip_sign(size.x, rays->direction.x), vflip_sign(size.y, rays->direction.y),
                                vflip_sign(size.z, rays->direction.z)};
        struct vvec3 at_zero = v3_negate(v3_mul(rays->origin, inverse));
        at_zero.z = vor_nan(rays->active, at_zero.z);
        convoy->for_boxes[p] = (struct box_rays){inverse, size, at_zero};
    }
    convoy->ready_for_boxes |= packets;
}

static __attribute__((noinline)) void prepare_for_pairs(struct convoy *convoy, unsigned packets)
{
    FOR_EACH_LANE(p, packets) {
        const struct ray_packet *rays = &convoy->rays[p];
        struct pair_rays *prepared = &convoy->for_pairs[p];
        struct axis_order order = prepared->order = axis_order_of(rays->direction);
        struct sheared_ray sheared = shear_ray(order, rays->origin, rays->direction);
        sheared.origin.z = vor_nan(rays->active, sheared.origin.z);
        prepared->sheared = sheared;
        unsigned active = vbits(rays->active), along_x = vbits(order.along_x) & active,
                 along_z = vbits(order.along_z) & active;
        prepared->axis = along_x == active ? 0 : along_z == active ? 2 : along_x | along_z ? MIXED_AXES : 1;
    }
    convoy->ready_for_pairs |= packets;
}

/* By centre and size, rays of any sign take the same steps. The size allows for the rounding of the centre. */
LANE_INLINE struct padded_box load_box(const float *box, float pad)
{
    vfloat center[3], half_size[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        vfloat lo = vsplat(box[2 * axis * NODE_WIDTH]), hi = vsplat(box[(2 * axis + 1) * NODE_WIDTH]);
        center[axis] = (lo + hi) * 0.5F;
        half_size[axis] = vfast_madd(hi - lo, vsplat(0.5F + 0x1p-21F), vsplat(pad));
    }
    return (struct padded_box){{center[0], center[1], center[2]}, {half_size[0], half_size[1], half_size[2]}};
}

LANE_INLINE vmask meet_box(const struct box_rays *rays, vfloat t_max, const struct padded_box *box)
{
    vfloat x = vfast_madd(box->center.x, rays->inverse.x, rays->at_zero.x);
    vfloat y = vfast_madd(box->center.y, rays->inverse.y, rays->at_zero.y);
    vfloat z = vfast_madd(box->center.z, rays->inverse.z, rays->at_zero.z);
    const struct vvec3 *half = &box->half_size, *inverse = &rays->inverse_size;
    vfloat enter = vmax(vmax(vsplat(0), vfast_madd(-half->x, inverse->x, x)),
                        vmax(vfast_madd(-half->y, inverse->y, y), vfast_madd(-half->z, inverse->z, z)));
    vfloat leave = vmin(vmin(t_max, vfast_madd(half->x, inverse->x, x)),
                        vmin(vfast_madd(half->y, inverse->y, y), vfast_madd(half->z, inverse->z, z)));
    return vle(enter, leave);
}

LANE_INLINE unsigned packets_in_box(struct convoy *convoy, unsigned packets, const float *box)
{
    if (packets & ~convoy->ready_for_boxes) {
        prepare_for_boxes(convoy, packets & ~convoy->ready_for_boxes);
    }
    struct padded_box padded = load_box(box, convoy->shaft.pad);
    unsigned inside = 0;
    FOR_EACH_LANE(p, packets) {
        inside |= (unsigned)vany(meet_box(&convoy->for_boxes[p], convoy->hits[p].rank, &padded)) << p;
    }
    return inside;
}

LANE_INLINE float box_girth(const float *box)
{
    return (box[NODE_WIDTH] - box[0]) + (box[3 * NODE_WIDTH] - box[2 * NODE_WIDTH]) +
           (box[5 * NODE_WIDTH] - box[4 * NODE_WIDTH]);
}

static __attribute__((cold, noinline)) vfloat settle_doubts(const float *pair, size_t count,
                                                            const struct ray_packet *rays, vmask lanes, vmask first,
                                                            vfloat t, vfloat doubt)
{
    struct line line = {rays->origin, rays->direction};
    FOR_EACH_LANE(lane, vbits(lanes)) {
        t[lane] = distance_by_plane(pair, count, vbits(first) >> lane & 1, &line, lane, doubt[lane]);
    }
    return t;
}

struct candidate {
    struct vvec3 corners[PAIR_CORNERS];
    vmask first, second;
    uint32_t packet, pair;
};

LANE_INLINE void offer_pair(struct convoy *convoy, const struct candidate *candidate, const float *words, size_t count,
                            uint32_t owner, vmask lanes, vmask first, enum query query)
{
    const float *pair = words + candidate->pair;
    const struct sheared_ray *ray = &convoy->for_pairs[candidate->packet].sheared;
    struct best_packet *best = &convoy->hits[candidate->packet];
    struct crossing crossing = cross_pair(ray, candidate->corners, first);
    lanes &= crossing.inside;
    if (__builtin_expect(vany(lanes & crossing.doubtful), 0)) {
        crossing.t = settle_doubts(pair, count, &convoy->rays[candidate->packet], lanes & crossing.doubtful, first,
                                   crossing.t, crossing.doubt);
    }
    const struct ray_packet *rays = &convoy->rays[candidate->packet];
    owner |= word_at(pair, ITEM_OWNER * count);
    vint part = turned_part(visplat(word_at(pair, ITEM_CODE * count)), first);
    struct contender hit = triangle_contender(ray, &crossing, visplat((int32_t)owner), part, lanes, rays->passes,
                                              best->slack, owner & (OWNER_CULLS | OWNER_YIELDS), query);
    offer_hit(convoy->world, rays, best, &hit, query);
}

/* Appends the pairs that some ray may cross, without a branch. With a common axis, choosing the rows puts the corners
 * in order. */
LANE_INLINE struct candidate *screen_pairs(const struct pair_rays *rays, unsigned p, const float *words, size_t count,
                                           unsigned pairs, bool mixed_axes, struct candidate *end)
{
    const float *x = words + count * (mixed_axes ? 0 : ordered_axis(rays->axis, 0));
    const float *y = words + count * (mixed_axes ? 1 : ordered_axis(rays->axis, 1));
    const float *z = words + count * (mixed_axes ? 2 : rays->axis);
    struct sheared_ray sheared = rays->sheared;
    FOR_EACH_LANE(pair, pairs) {
        struct vvec3 corners[PAIR_CORNERS];
#pragma GCC unroll 4
        for (size_t corner = 0; corner < PAIR_CORNERS; corner++) {
            size_t at = pair + 3 * count * corner;
            struct vvec3 point = {vsplat(x[at]), vsplat(y[at]), vsplat(z[at])};
            end->corners[corner] = corners[corner] =
                shear_corner(&sheared, mixed_axes ? in_axis_order(rays->order, point) : point);
        }
        vmask first, second;
        screen_pair(corners, &first, &second);
        end->first = first;
        end->second = second;
        end->packet = p;
        end->pair = pair;
        end += vany(first | second);
    }
    return end;
}

/* Says whether any ray may have hit. */
LANE_INLINE bool meet_pairs(struct convoy *convoy, const float *words, size_t count, unsigned pairs, uint32_t owner,
                            unsigned packets, enum query query)
{
    if (packets & ~convoy->ready_for_pairs) {
        prepare_for_pairs(convoy, packets & ~convoy->ready_for_pairs);
    }
    struct candidate candidates[CONVOY_PACKETS * LEAF_ITEMS_MAX], *end = candidates;
    FOR_EACH_LANE(p, packets) {
        const struct pair_rays *rays = &convoy->for_pairs[p];
        end = rays->axis == MIXED_AXES ? screen_pairs(rays, p, words, count, pairs, true, end)
                                       : screen_pairs(rays, p, words, count, pairs, false, end);
    }
    for (const struct candidate *candidate = candidates; candidate < end; candidate++) {
        offer_pair(convoy, candidate, words, count, owner, candidate->first | candidate->second, candidate->first,
                   query);
        if (__builtin_expect(vany(candidate->first & candidate->second), 0)) {
            offer_pair(convoy, candidate, words, count, owner, candidate->first & candidate->second, vmask_of(0),
                       query);
        }
    }
    return end > candidates;
}

LANE_INLINE void meet_spheres(struct convoy *convoy, const float *words, size_t count, unsigned packets,
                              enum query query)
{
    vfloat inverse_squares[CONVOY_PACKETS];
    FOR_EACH_LANE(p, packets) {
        inverse_squares[p] = inverse_square(convoy->rays[p].direction);
    }
    for (const float *at = words; at < words + count; at++) {
        struct sphere sphere = {
            {at[0], at[count], at[2 * count]}, at[SPHERE_RADIUS * count], word_at(at, ITEM_OWNER * count)};
        offer_sphere(convoy->world, convoy->rays, convoy->hits, packets, inverse_squares, sphere, query);
    }
}

LANE_INLINE void start_convoy(struct convoy *convoy, const struct world *world, const struct tree *tree,
                              const struct ray_packet *rays, struct best_packet *hits, unsigned packets,
                              enum query query)
{
    convoy->world = world;
    convoy->rays = rays;
    convoy->hits = hits;
    convoy->live_packets = packets;
    convoy->ready_for_boxes = convoy->ready_for_pairs = 0;
    convoy->has_core = false;
    convoy->reach = tree->reach;
    shaft_init(&convoy->shaft, rays, hits, packets, tree == &world->tree ? world->box_pad : BOX_PAD, query);
}

static void enter_mesh(const struct convoy *outer, const struct instance *instance, unsigned packets, enum query query)
{
    struct ray_packet rays[CONVOY_PACKETS];
    FOR_EACH_LANE(p, packets) {
        const struct ray_packet *from = &outer->rays[p];
        struct line line = line_into(instance, (struct line){from->origin, from->direction}, from->time);
        rays[p].origin = line.origin;
        rays[p].direction = line.direction;
        rays[p].active = from->active;
        rays[p].passes = from->passes;
        rays[p].seed = from->seed;
        rays[p].time = from->time;
    }
    struct convoy convoy;
    start_convoy(&convoy, outer->world, instance->tree, rays, outer->hits, packets, query);
    WALKERS[query](&convoy, instance->tree, instance->owner, packets);
}

LANE_INLINE void meet_instance(struct convoy *convoy, const struct instance *instance, unsigned packets,
                               enum query query)
{
    if (instance->kind == INSTANCE_MESH_IN_PLACE) {
        WALKERS[query](convoy, instance->tree, instance->owner, packets);
    } else if (instance->kind == INSTANCE_MESH) {
        enter_mesh(convoy, instance, packets, query);
    } else if (instance->kind == INSTANCE_BENT_MESH) {
        uint32_t link = link_to(LINK_INSTANCE, (uint32_t)(instance - convoy->world->instances), 1);
        scatter_trace(convoy->world, convoy->rays, convoy->hits, packets, link, query);
    } else {
        FOR_EACH_LANE(p, packets) {
            const struct ray_packet *rays = &convoy->rays[p];
            struct line line = {rays->origin, rays->direction};
            for (int side = 0; side < sides_to_offer(instance->owner, query); side++) {
                vint part;
                vfloat t = round_instance_distance(instance, line, rays->time, side, &part);
                offer_shape(convoy->world, rays, &convoy->hits[p], t, instance->owner, part, query);
            }
        }
    }
}

LANE_INLINE unsigned likely_pairs(struct convoy *convoy, const float *words, size_t count, const struct waiting *leaf)
{
    if (!convoy->has_core) {
        convoy->core = core_of(&convoy->shaft, convoy->reach);
        convoy->has_core = true;
    }
    return convoy->core.usable ? core_meet_pairs(&convoy->core, words, count, leaf->enter, leaf->leave)
                               : (1U << count) - 1;
}

/* The nearest child ends on top. Returns the new top. */
LANE_INLINE struct waiting *push_children(const struct convoy *convoy, const struct node *node, unsigned packets,
                                          struct waiting *top, enum query query)
{
    float enters[FACE_ROOM], leaves[FACE_ROOM];
    struct waiting *bottom = top;
    FOR_EACH_LANE(child, shaft_meet_children(&convoy->shaft, node, enters, leaves)) {
        struct waiting *place = top++;
        for (; wants_closest(query) && place > bottom && place[-1].enter < enters[child]; place--) {
            *place = place[-1];
        }
        *place =
            (struct waiting){&node->bounds[0][0][child], node->children[child], packets, enters[child], leaves[child]};
    }
    return top;
}

/* Says whether any ray may have hit. */
LANE_INLINE bool visit_leaf(struct convoy *convoy, const struct tree *tree, uint32_t owner, const struct waiting *leaf,
                            unsigned packets, float width, enum query query)
{
    float girth = box_girth(leaf->box);
    size_t count = link_count(leaf->link);
    if (link_kind(leaf->link) == LINK_PAIRS) {
        const float *words = tree->items[link_index(leaf->link)];
        unsigned pairs = girth > width && count > 1 ? likely_pairs(convoy, words, count, leaf) : (1U << count) - 1;
        packets = pairs && !(girth > width * WIDE_PAIRS) ? packets_in_box(convoy, packets, leaf->box) : packets;
        return pairs && packets && PAIR_VISITORS[query](convoy, words, count, pairs, owner, packets);
    }
    if (!(girth > width * WIDE_OTHER_LEAF) && (link_kind(leaf->link) == LINK_INSTANCE || count > 1)) {
        packets = packets_in_box(convoy, packets, leaf->box);
    }
    if (packets && link_kind(leaf->link) == LINK_SPHERES) {
        meet_spheres(convoy, tree->items[link_index(leaf->link)], count, packets, query);
    } else if (packets) {
        meet_instance(convoy, &convoy->world->instances[link_index(leaf->link)], packets, query);
    }
    return packets;
}

LANE_INLINE void walk(struct convoy *convoy, const struct tree *tree, uint32_t owner, unsigned root_packets,
                      enum query query)
{
    struct shaft *shaft = &convoy->shaft;
    struct waiting stack[TREE_STACK_MAX], *top = push_children(convoy, tree->nodes, root_packets, stack, query);
    while (top > stack) {
        const struct waiting *next = --top;
        unsigned packets = next->packets & convoy->live_packets;
        if (wants_closest(query) ? next->enter > shaft->depth_max : !packets) {
            continue;
        }
        float width = shaft->girth + shaft->girth_rise * (shaft->girth_rise > 0 ? next->leave : next->enter);
        if (link_kind(next->link) == LINK_NODE) {
            packets = box_girth(next->box) > width * WIDE_NODE ? packets : packets_in_box(convoy, packets, next->box);
            top = packets ? push_children(convoy, node_at(tree->nodes, next->link), packets, top, query) : top;
        } else if (!visit_leaf(convoy, tree, owner, next, packets, width, query)) {
            continue;
        } else if (!wants_closest(query)) {
            FOR_EACH_LANE(p, packets) {
                convoy->live_packets &= ~((unsigned)!vany(vgt(convoy->hits[p].rank, vsplat(0))) << p);
            }
            top = root_packets & convoy->live_packets ? top : stack;
        } else if (top > stack) {
            shaft_shorten(shaft, convoy->hits, convoy->live_packets);
        }
    }
}

#define DEFINE_STEPS(name, query)                                                                                      \
    static void walk_##name(struct convoy *convoy, const struct tree *tree, uint32_t owner, unsigned packets)          \
    {                                                                                                                  \
        walk(convoy, tree, owner, packets, query);                                                                     \
    }                                                                                                                  \
    static bool pairs_##name(struct convoy *convoy, const float *words, size_t count, unsigned pairs, uint32_t owner,  \
                             unsigned packets)                                                                         \
    {                                                                                                                  \
        return meet_pairs(convoy, words, count, pairs, owner, packets, query);                                         \
    }

DEFINE_STEPS(closest, QUERY_CLOSEST)
DEFINE_STEPS(any, QUERY_ANY)
DEFINE_STEPS(closest_filtered, QUERY_CLOSEST_FILTERED)
DEFINE_STEPS(any_filtered, QUERY_ANY_FILTERED)

/* Rays through a lens draw together up to its focus and then part, so each stretch gets a shaft of its own. */
static bool walk_through_focus(struct convoy *convoy, unsigned packets, enum query query)
{
    struct shaft stretches[2];
    if (!shaft_cut_at_waist(&convoy->shaft, convoy->rays, packets, stretches)) {
        return false;
    }
    for (int stretch = 0; stretch < 2; stretch++) {
        convoy->shaft = stretches[stretch];
        convoy->has_core = false;
        shaft_shorten(&convoy->shaft, convoy->hits, packets);
        if (convoy->shaft.depth_max >= convoy->shaft.depth_min) {
            WALKERS[query](convoy, &convoy->world->tree, 0, packets);
        }
    }
    return true;
}

LANE_INLINE bool trace_together(const struct world *world, const struct ray_packet *rays, struct best_packet *hits,
                                unsigned packets, enum ray_spread spread, enum query query)
{
    struct convoy convoy;
    start_convoy(&convoy, world, &world->tree, rays, hits, packets, query);
    /* A ray that is all but infinite would make the shaft NaN, and so hide its neighbours' hits. */
    bool is_finite = convoy.shaft.girth + fabsf(convoy.shaft.girth_rise) < 0x1p62F;
    if (!is_finite || (world->item_count > DETAILED_WORLD_ITEMS &&
                       convoy.shaft.girth_rise * convoy.shaft.depth_per_distance > FAN_MAX)) {
        return false;
    }
    if (!wants_closest(query) || world->item_count <= SMALL_WORLD_ITEMS || spread != RAYS_FROM_CAMERA ||
        !walk_through_focus(&convoy, packets, query)) {
        WALKERS[query](&convoy, &world->tree, 0, packets);
    }
    return true;
}

bool convoy_trace(const struct world *world, const struct ray_packet *rays, struct best_packet *hits, unsigned packets,
                  enum ray_spread spread, enum query query)
{
    return FOR_CONSTANT_QUERY(query, trace_together, world, rays, hits, packets, spread);
}
