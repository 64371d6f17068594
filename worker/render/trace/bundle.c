/* The frustum picks and orders a node's children, and the packets then test each box as it comes off the stack:
 * Fuetterling et al., "Efficient Ray Tracing Kernels for Modern CPU Architectures", 2015. */
#include "worker/render/trace/bundle.h"

#include "worker/render/trace/frustum.h"
#include "worker/render/trace/triangle.h"

enum { MIXED_AXES = -1 };

/* A packet, ready for boxes and triangles. Idle lanes are NaN, so they meet nothing. */
struct prepared {
    struct vvec3 inverse, inverse_size, at_zero; /* a ray is at coordinate c at distance c * inverse + at_zero */
    struct sheared_ray sheared;
    struct axis_order order;
};

struct bundle {
    struct prepared prepared[GROUP_PACKETS];
    const struct world *world;
    const struct ray_packet *rays;
    struct hit_packet *hits;
    unsigned packets; /* those that still need tracing */
    int common_axis;
    float pad;
    bool has_frustum;
    struct frustum frustum;
};

struct waiting {
    const float *box; /* the child's place in the first row of its parent's bounds */
    uint32_t link;
    uint32_t packets;
    float depth;
};

struct padded_box {
    struct vvec3 center, half_size;
};

static void walk_closest(struct bundle *bundle, const struct tree *tree, uint32_t owner, unsigned packets);
static void walk_any(struct bundle *bundle, const struct tree *tree, uint32_t owner, unsigned packets);

static void prepare(struct bundle *bundle, const struct tree *tree, float pad_share)
{
    vmask along_x = vmask_of(0), along_y = along_x, along_z = along_x;
    vfloat farthest = vsplat(0);
    FOR_EACH_LANE(p, bundle->packets) {
        const struct ray_packet *rays = &bundle->rays[p];
        struct prepared *prepared = &bundle->prepared[p];
        struct vvec3 origin = rays->origin, inverse_size = safe_inverse_size(rays->direction);
        origin.z = vselect(rays->active, origin.z, vsplat(NAN));
        prepared->inverse_size = inverse_size;
        prepared->inverse =
            (struct vvec3){vflip_sign(inverse_size.x, rays->direction.x), vflip_sign(inverse_size.y, rays->direction.y),
                           vflip_sign(inverse_size.z, rays->direction.z)};
        prepared->at_zero = v3_negate(v3_mul(origin, prepared->inverse));
        struct axis_order order = prepared->order = axis_order_of(rays->direction);
        prepared->sheared = shear_ray(order, origin, rays->direction, rays->culls);
        along_x |= rays->active & order.along_x;
        along_y |= rays->active & vnot(order.along_x | order.along_z);
        along_z |= rays->active & order.along_z;
        farthest = vmax(v3_largest(v3_abs(origin)), farthest);
    }
    bundle->pad = vmost(farthest) * pad_share;
    int axis = vany(along_z) ? 2 : vany(along_y);
    bundle->common_axis = vany(along_x) + vany(along_y) + vany(along_z) == 1 ? axis : MIXED_AXES;
    bundle->has_frustum =
        frustum_init(&bundle->frustum, bundle->rays, bundle->hits, bundle->packets, axis, &tree->bounds, bundle->pad);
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

LANE_INLINE vmask meet_box(const struct prepared *rays, vfloat t_max, const struct padded_box *box)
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

LANE_INLINE unsigned packets_in_box(const struct bundle *bundle, unsigned packets, const struct padded_box *box)
{
    unsigned inside = 0;
    FOR_EACH_LANE(p, packets) {
        inside |= (unsigned)vany(meet_box(&bundle->prepared[p], bundle->hits[p].t, box)) << p;
    }
    return inside;
}

LANE_INLINE void offer_pair(struct bundle *bundle, unsigned p, const float *pair, size_t count, uint32_t owner,
                            const struct vvec3 *corners, vmask lanes, vmask first, enum query query)
{
    const struct sheared_ray *ray = &bundle->prepared[p].sheared;
    struct hit_packet *best = &bundle->hits[p];
    struct crossing crossing = cross_pair(ray, corners, first);
    lanes &= crossing.inside;
    FOR_EACH_LANE(lane, vbits(lanes & crossing.doubtful)) {
        struct line line = {bundle->rays[p].origin, bundle->rays[p].direction};
        crossing.t[lane] = distance_by_plane(pair, count, vbits(first) >> lane & 1, &line, lane, crossing.doubt[lane]);
    }
    owner |= word_at(pair, ITEM_OWNER * count);
    if (query == QUERY_CLOSEST && owner & OWNER_CULLS) {
        lanes &= vnot(is_culled(ray, crossing.area, visplat(owner)));
    }
    vint object = visplat(owner & OWNER_OBJECT_MASK),
         part = turned_part(visplat(word_at(pair, ITEM_CODE * count)), first);
    vmask wins = hit_wins(best, lanes, crossing.t, object, part, query);
    hit_take(best, wins, crossing.t, object, part, query);
    if (query == QUERY_CLOSEST) {
        best->u = vselect(wins, crossing.u, best->u);
        best->v = vselect(wins, crossing.v, best->v);
    }
}

/* Says whether any ray may have hit. With a common axis, choosing the rows puts the corners in order. */
LANE_INLINE bool meet_pairs(struct bundle *bundle, const float *words, size_t count, uint32_t owner, unsigned packets,
                            bool mixed_axes, enum query query)
{
    size_t rows[3];
#pragma GCC unroll 3
    for (int place = 0; place < 3; place++) {
        rows[place] = count * (mixed_axes ? place : ordered_axis(bundle->common_axis, place));
    }
    bool crossed = false;
    for (const float *pair = words; pair < words + count; pair++) {
        FOR_EACH_LANE(p, packets) {
            const struct prepared *prepared = &bundle->prepared[p];
            struct vvec3 corners[PAIR_CORNERS];
#pragma GCC unroll 4
            for (int corner = 0; corner < PAIR_CORNERS; corner++) {
                const float *at = pair + 3 * count * corner;
                struct vvec3 point = {vsplat(at[rows[0]]), vsplat(at[rows[1]]), vsplat(at[rows[2]])};
                corners[corner] =
                    shear_corner(&prepared->sheared, mixed_axes ? in_axis_order(prepared->order, point) : point);
            }
            vmask first, second;
            screen_pair(corners, &first, &second);
            for (vmask lanes = first | second; vany(lanes); lanes = first & second, first = vmask_of(0)) {
                offer_pair(bundle, p, pair, count, owner, corners, lanes, first, query);
                crossed = true;
            }
        }
    }
    return crossed;
}

LANE_INLINE void meet_spheres(struct bundle *bundle, const float *words, size_t count, unsigned packets,
                              enum query query)
{
    FOR_EACH_LANE(p, packets) {
        vfloat inverse_length_squared = inverse_square(bundle->rays[p].direction);
        for (const float *at = words; at < words + count; at++) {
            struct sphere sphere = {
                {at[0], at[count], at[2 * count]}, at[SPHERE_RADIUS * count], word_at(at, ITEM_OWNER * count)};
            offer_sphere(&bundle->hits[p], &bundle->rays[p], inverse_length_squared, sphere, query);
        }
    }
}

static void enter_mesh(const struct bundle *outer, const struct instance *instance, const float *box, unsigned packets,
                       enum query query)
{
    struct ray_packet rays[GROUP_PACKETS];
    struct padded_box padded = load_box(box, outer->pad);
    FOR_EACH_LANE(p, packets) {
        const struct ray_packet *from = &outer->rays[p];
        struct line line = line_into(instance, (struct line){from->origin, from->direction}, from->time);
        rays[p].origin = line.origin;
        rays[p].direction = line.direction;
        rays[p].active = meet_box(&outer->prepared[p], outer->hits[p].t, &padded);
        rays[p].culls = from->culls;
    }
    struct bundle bundle;
    bundle.world = outer->world;
    bundle.rays = rays;
    bundle.hits = outer->hits;
    bundle.packets = packets;
    prepare(&bundle, instance->tree, BOX_PAD);
    (query == QUERY_ANY ? walk_any : walk_closest)(&bundle, instance->tree, instance->owner, packets);
}

LANE_INLINE void meet_instance(struct bundle *bundle, const struct waiting *leaf, unsigned packets, enum query query)
{
    const struct instance *instance = &bundle->world->instances[link_index(leaf->link)];
    if (instance->kind == INSTANCE_MESH_IN_PLACE) {
        (query == QUERY_ANY ? walk_any : walk_closest)(bundle, instance->tree, instance->owner, packets);
    } else if (instance->kind == INSTANCE_MESH) {
        enter_mesh(bundle, instance, leaf->box, packets, query);
    } else {
        FOR_EACH_LANE(p, packets) {
            const struct ray_packet *rays = &bundle->rays[p];
            vint part;
            vfloat t =
                round_instance_distance(instance, (struct line){rays->origin, rays->direction}, rays->time, &part);
            offer_shape(&bundle->hits[p], t, instance->owner, part << CODE_TURN_BITS, query);
        }
    }
}

LANE_INLINE bool meet_leaf(struct bundle *bundle, const struct tree *tree, uint32_t owner, const struct waiting *leaf,
                           unsigned packets, enum query query)
{
    if (link_kind(leaf->link) == LINK_INSTANCE) {
        meet_instance(bundle, leaf, packets, query);
        return true;
    }
    const float *words = tree->items[link_index(leaf->link)];
    size_t count = link_count(leaf->link);
    if (link_kind(leaf->link) == LINK_SPHERES) {
        meet_spheres(bundle, words, count, packets, query);
        return true;
    }
    return bundle->common_axis == MIXED_AXES ? meet_pairs(bundle, words, count, owner, packets, true, query)
                                             : meet_pairs(bundle, words, count, owner, packets, false, query);
}

/* Without a frustum every child is a candidate, in the order of one ray's direction. */
LANE_INLINE unsigned all_children(const struct ray_packet *rays, const struct node *node, float *depths)
{
    int lane = __builtin_ctz(vbits(rays->active));
    unsigned bits = 0;
    for (int child = 0; child < NODE_WIDTH; child += LANES) {
        vfloat depth = vsplat(0);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            vfloat sum = vload(&node->bounds[axis][0][child]) + vload(&node->bounds[axis][1][child]);
            depth = vfast_madd(sum, vsplat(component(&rays->direction, axis)[lane]), depth);
        }
        vstore(depths + child, depth);
        bits |= vbits(vle(vload(&node->bounds[0][0][child]), vload(&node->bounds[0][1][child]))) << child;
    }
    return bits & ((1U << NODE_WIDTH) - 1);
}

/* The nearest child ends on top. Returns the new top. */
LANE_INLINE struct waiting *push_children(const struct bundle *bundle, const struct node *node, unsigned packets,
                                          struct waiting *top, enum query query)
{
    float depths[NODE_WIDTH + LANES];
    unsigned children = bundle->has_frustum ? frustum_meet(&bundle->frustum, node, depths)
                                            : all_children(&bundle->rays[__builtin_ctz(packets)], node, depths);
    struct waiting *bottom = top;
    FOR_EACH_LANE(child, children) {
        struct waiting *place = top++;
        for (; query == QUERY_CLOSEST && place > bottom && place[-1].depth < depths[child]; place--) {
            *place = place[-1];
        }
        *place = (struct waiting){&node->bounds[0][0][child], node->children[child], packets, depths[child]};
    }
    return top;
}

LANE_INLINE void walk(struct bundle *bundle, const struct tree *tree, uint32_t owner, unsigned root_packets,
                      enum query query)
{
    struct waiting stack[TREE_STACK_MAX], *top = push_children(bundle, tree->nodes, root_packets, stack, query);
    while (top > stack) {
        struct waiting next = *--top;
        if (query == QUERY_CLOSEST && bundle->has_frustum && next.depth > bundle->frustum.depth_max) {
            continue;
        }
        struct padded_box box = load_box(next.box, bundle->pad);
        unsigned packets = packets_in_box(bundle, next.packets & bundle->packets, &box);
        if (!packets) {
            continue;
        }
        if (link_kind(next.link) == LINK_NODE) {
            top = push_children(bundle, node_at(tree->nodes, next.link), packets, top, query);
        } else if (!meet_leaf(bundle, tree, owner, &next, packets, query)) {
            continue;
        } else if (query == QUERY_ANY) {
            FOR_EACH_LANE(p, packets) {
                bundle->packets &= ~((unsigned)!vany(vgt(bundle->hits[p].t, vsplat(0))) << p);
            }
            top = root_packets & bundle->packets ? top : stack;
        } else if (bundle->has_frustum && top > stack) {
            frustum_shorten(&bundle->frustum, bundle->rays, bundle->hits, bundle->packets);
        }
    }
}

static void walk_closest(struct bundle *bundle, const struct tree *tree, uint32_t owner, unsigned packets)
{
    walk(bundle, tree, owner, packets, QUERY_CLOSEST);
}

static void walk_any(struct bundle *bundle, const struct tree *tree, uint32_t owner, unsigned packets)
{
    walk(bundle, tree, owner, packets, QUERY_ANY);
}

void bundle_trace(const struct world *world, const struct ray_packet *rays, struct hit_packet *hits, unsigned packets,
                  enum query query)
{
    struct bundle bundle;
    bundle.world = world;
    bundle.rays = rays;
    bundle.hits = hits;
    bundle.packets = packets;
    prepare(&bundle, &world->tree, world->box_pad);
    (query == QUERY_ANY ? walk_any : walk_closest)(&bundle, &world->tree, 0, packets);
}
