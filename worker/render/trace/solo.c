/* A lone ray mispredicts a branch at most nodes and waits for every cache miss. So the rays of a group take turns:
 * all that stand at a node take one step without a branch, then all that stand at a leaf, and the processor overlaps
 * the steps of several. The lanes hold a node's children, or a leaf's items. */
#define LANES_AT_MOST_8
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
    float t[GROUP_RAYS];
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

LANE_INLINE void fill_rows(vfloat rows[ROW_COUNT], struct line line, vmask culls, float pad_share)
{
    vfloat pad = v3_largest(v3_abs(line.origin)) * pad_share;
    struct vvec3 inverse_size = safe_inverse_size(line.direction);
    struct axis_order order = axis_order_of(line.direction);
    struct sheared_ray sheared = shear_ray(order, line.origin, line.direction, culls);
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

static void start_walkers(struct walkers *walkers)
{
    const struct ray_rows *rays = walkers->rays;
    for (size_t first = 0; first < GROUP_RAYS; first += LANES) {
        vstore(&walkers->links[first], (vfloat)visplat(link_to(LINK_NODE, 0, 1)));
        if (rays->live >> first & ALL_LANES) {
            struct line line = {
                {vload(&rays->origin[0][first]), vload(&rays->origin[1][first]), vload(&rays->origin[2][first])},
                {vload(&rays->direction[0][first]), vload(&rays->direction[1][first]),
                 vload(&rays->direction[2][first])}};
            vfloat rows[ROW_COUNT];
            fill_rows(rows, line, vmask_of(rays->culls >> first & ALL_LANES), walkers->world->box_pad);
#pragma GCC unroll 32
            for (int row = 0; row < ROW_COUNT; row++) {
                vstore(&walkers->rows[row][first], rows[row]);
            }
            vstore(&walkers->t[first], vload(&rays->t[first]));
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

/* The distances at which the ray enters some children, and which of those it meets. */
LANE_INLINE vmask meet_children(const struct walkers *walkers, size_t ray, const float *bounds, vfloat *distances)
{
    size_t column = walkers->columns[ray];
    vfloat enter[3], leave[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        size_t near = walkers->rows[ROW_NEAR_FACE + axis][column].whole, far = near ^ sizeof(float[NODE_WIDTH]);
        vfloat inverse = cell_at(walkers, ROW_INVERSE + axis, column);
        enter[axis] =
            vfast_madd(vload((const char *)bounds + near), inverse, cell_at(walkers, ROW_ENTER + axis, column));
        leave[axis] =
            vfast_madd(vload((const char *)bounds + far), inverse, cell_at(walkers, ROW_LEAVE + axis, column));
    }
    *distances = vmax(vmax(enter[0], vsplat(0)), vmax(enter[1], enter[2]));
    return vle(*distances, vmin(vmin(leave[0], vsplat(walkers->t[ray])), vmin(leave[1], leave[2])));
}

struct meeting {
    vfloat distances[NODE_WIDTH / LANES];
    const struct node *node;
    unsigned children;  /* a bit for each that the ray meets */
    union cell nearest; /* its last bits are that child's index */
};

LANE_INLINE void meet_node(const struct walkers *walkers, size_t ray, struct meeting *meeting)
{
    const struct node *node = meeting->node = node_at(walkers->nodes[ray], walkers->links[ray]);
    vfloat least = vsplat(INFINITY);
    unsigned children = 0;
#pragma GCC unroll 2
    for (int child = 0; child < NODE_WIDTH; child += LANES) {
        vfloat distances;
        vmask meets = meet_children(walkers, ray, &node->bounds[0][0][child], &distances);
        meeting->distances[child / LANES] = distances;
        children |= vbits(meets) << child;
        /* Doubling keeps a distance of 0 from becoming a denormal. */
        vuint keys = ((vuint)distances & -(uint32_t)NODE_WIDTH) + (vuint)(vlane_index() + child + (1 << 23));
        distances = vselect(meets, (vfloat)keys, vsplat(INFINITY));
        if (child > 0) {
            distances = vmin(distances, least);
        }
        least = distances;
    }
    meeting->children = children;
    meeting->nearest.real = vleast(least);
}

/* Goes on to the nearest child that the ray meets, and stacks the others as they come. */
LANE_INLINE void descend(struct walkers *walkers, size_t ray, const struct meeting *meeting, enum query query)
{
    const uint32_t *links = meeting->node->children;
    unsigned first = meeting->nearest.whole % NODE_WIDTH, others = meeting->children & ~(1U << first);
    size_t top = walkers->tops[ray], missed = meeting->children == 0;
    walkers->links[ray] = links[first] ^ ((links[first] ^ walkers->stack_links[top - 1]) & -(uint32_t)missed);
#pragma GCC unroll 2
    for (int child = 0; child < NODE_WIDTH; child += LANES) {
        unsigned bits = LANES < NODE_WIDTH ? others >> child & ALL_LANES : others;
        vstore(&walkers->stack_links[top], vcompress(bits, vload(links + child)));
        if (query == QUERY_CLOSEST) {
            vstore(&walkers->stack_distances[top], vcompress(bits, meeting->distances[child / LANES]));
        }
        top += vcount(bits);
    }
    walkers->tops[ray] = top - missed;
}

LANE_INLINE void step_at_node(struct walkers *walkers, size_t ray, enum query query)
{
    struct meeting meeting;
    meet_node(walkers, ray, &meeting);
    descend(walkers, ray, &meeting, query);
}

/* Forgets what lies behind the ray's hit. */
LANE_INLINE void prune_stack(struct walkers *walkers, size_t ray)
{
    size_t top = walkers->tops[ray], kept = ray * walkers->stack_size;
    for (size_t entry = kept; entry < top; entry += LANES) {
        vfloat distances = vload(&walkers->stack_distances[entry]), links = vload(&walkers->stack_links[entry]);
        unsigned bits = vbits(vle(distances, vsplat(walkers->t[ray])) & vilt(vlane_index(), visplat(top - entry)));
        vstore(&walkers->stack_distances[kept], vcompress(bits, distances));
        vstore(&walkers->stack_links[kept], vcompress(bits, links));
        kept += vcount(bits);
    }
    walkers->tops[ray] = kept;
}

struct hit {
    float t, u, v;
    int32_t object, part;
};

/* The distance must be above 0. */
LANE_INLINE void offer(struct walkers *walkers, size_t ray, struct hit hit, enum query query)
{
    struct ray_rows *rays = walkers->rays;
    bool wins_tie = query == QUERY_CLOSEST && hit.t == walkers->t[ray] &&
                    (hit.object < rays->object[ray] || (hit.object == rays->object[ray] && hit.part < rays->part[ray]));
    if (!(hit.t < walkers->t[ray] || wins_tie)) {
        return;
    }
    if (query == QUERY_ANY) {
        walkers->t[ray] = rays->t[ray] = -1;
        walkers->tops[ray] = ray * walkers->stack_size + 1;
        return;
    }
    walkers->t[ray] = rays->t[ray] = hit.t;
    rays->u[ray] = hit.u;
    rays->v[ray] = hit.v;
    rays->object[ray] = hit.object;
    rays->part[ray] = hit.part;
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
LANE_INLINE unsigned screen_leaf(const struct walkers *walkers, size_t ray)
{
    const float *words = leaf_of(walkers, ray);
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

/* Takes a vector of pairs at a time, and of each pair the first triangle if both are candidates. */
LANE_INLINE void cross_leaf(struct walkers *walkers, size_t ray, unsigned candidates, enum query query)
{
    size_t count = link_count(walkers->links[ray]), column = walkers->columns[ray];
    do {
        size_t item = LANES < LEAF_ITEMS_MAX && !(candidates & (ALL_LANES | ALL_LANES << LEAF_ITEMS_MAX)) ? LANES : 0;
        unsigned firsts = candidates >> item & ALL_LANES;
        unsigned seconds = candidates >> LEAF_ITEMS_MAX >> item & ALL_LANES & ~firsts;
        candidates ^= (firsts | seconds << LEAF_ITEMS_MAX) << item;

        const float *words = leaf_of(walkers, ray) + item;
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
        vmask valid = vgt(crossing.t, vsplat(0)) & vle(crossing.t, vsplat(walkers->t[ray]));
        if (query == QUERY_CLOSEST) {
            valid &= vnot(is_culled(&sheared, crossing.area, owners));
        }
        vint parts = turned_part((vint)vload(words + ITEM_CODE * count), first);
        FOR_EACH_LANE(lane, inside & vbits(valid)) {
            offer(walkers, ray,
                  (struct hit){crossing.t[lane], crossing.u[lane], crossing.v[lane], owners[lane] & OWNER_OBJECT_MASK,
                               parts[lane]},
                  query);
        }
    } while (candidates);
}

LANE_INLINE void step_at_pairs(struct walkers *walkers, uint64_t rays, enum query query)
{
    unsigned candidates[GROUP_RAYS];
    uint64_t crossing = 0;
    FOR_EACH_RAY(ray, rays) {
        candidates[ray] = screen_leaf(walkers, ray);
        uint32_t passes = candidates[ray] == 0, link = walkers->links[ray];
        crossing |= (uint64_t)!passes << ray;
        walkers->links[ray] = link ^ ((link ^ walkers->stack_links[walkers->tops[ray] - 1]) & -passes);
        walkers->tops[ray] -= passes;
    }
    FOR_EACH_RAY(ray, crossing) {
        cross_leaf(walkers, ray, candidates[ray], query);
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
        vfloat t = first_ahead(approach_span(approach_sphere(relative, inverse_square(line.direction), radius)));
        vmask valid =
            vgt(t, vsplat(0)) & vle(t, vsplat(walkers->t[ray])) & vilt(vlane_index(), visplat(leaf + count - words));
        FOR_EACH_LANE(lane, vbits(valid)) {
            offer(walkers, ray, (struct hit){.t = t[lane], .object = word_at(words, ITEM_OWNER * count + lane)}, query);
        }
    }
    pop(walkers, ray);
}

LANE_INLINE void move_into(struct walkers *walkers, size_t ray, const struct instance *instance)
{
    walkers->instances[ray] = instance;
    walkers->nodes[ray] = instance->tree->nodes;
}

LANE_INLINE void enter_instance(struct walkers *walkers, size_t ray, const struct instance *instance)
{
    if (instance->kind == INSTANCE_MESH) {
        const struct ray_rows *rays = walkers->rays;
        vfloat rows[ROW_COUNT];
        fill_rows(rows, line_into(instance, line_of(rays, ray), vsplat(rays->time[ray])),
                  vmask_of(-(rays->culls >> ray & 1)), BOX_PAD);
#pragma GCC unroll 32
        for (int row = 0; row < ROW_COUNT; row++) {
            walkers->rows[row][GROUP_RAYS + ray].whole = ((vuint)rows[row])[0];
        }
        walkers->columns[ray] = GROUP_RAYS + ray;
    }
    move_into(walkers, ray, instance);
    walkers->stack_links[walkers->tops[ray]] = LINK_LEAVE_INSTANCE;
    walkers->stack_distances[walkers->tops[ray]++] = -INFINITY;
    walkers->links[ray] = link_to(LINK_NODE, 0, 1);
}

LANE_INLINE void step_at_instance(struct walkers *walkers, size_t ray, enum query query)
{
    if (walkers->links[ray] == LINK_LEAVE_INSTANCE) {
        move_into(walkers, ray, &walkers->outside);
        walkers->columns[ray] = ray;
        pop(walkers, ray);
        return;
    }
    const struct instance *instance = &walkers->world->instances[link_index(walkers->links[ray])];
    if (instance->kind == INSTANCE_MESH || instance->kind == INSTANCE_MESH_IN_PLACE) {
        enter_instance(walkers, ray, instance);
        return;
    }
    vint part;
    float t =
        round_instance_distance(instance, line_of(walkers->rays, ray), vsplat(walkers->rays->time[ray]), &part)[0];
    if (t > 0) {
        offer(walkers, ray, (struct hit){.t = t, .object = instance->owner, .part = part[0] << CODE_TURN_BITS}, query);
    }
    pop(walkers, ray);
}

/* Sets a bit for each live ray by the kind of link at which it stands, and returns all of those bits. */
LANE_INLINE uint64_t sort_rays(const struct walkers *walkers, uint64_t live, uint64_t at[LINK_INSTANCE + 1])
{
    uint64_t low = 0, high = 0;
#pragma GCC unroll 16
    for (int first = 0; first < GROUP_RAYS; first += LANES) {
        vuint links = (vuint)vload(&walkers->links[first]);
        low |= (uint64_t)vsign_bits((vfloat)(links << 31)) << first;
        high |= (uint64_t)vsign_bits((vfloat)(links << 30)) << first;
        live &= ~((uint64_t)vbits(vieq((vint)links, visplat(LINK_FINISH))) << first);
    }
    at[LINK_NODE] = live & ~low & ~high;
    at[LINK_PAIRS] = live & low & ~high;
    at[LINK_SPHERES] = live & ~low & high;
    at[LINK_INSTANCE] = live & low & high;
    return live;
}

LANE_INLINE void prefetch(const void *start, int line_count)
{
#pragma GCC unroll 8
    for (int line = 0; line < line_count; line++) {
        __builtin_prefetch((const char *)start + 64 * line);
    }
}

LANE_INLINE void walk(struct walkers *walkers, enum query query)
{
    bool large = walkers->world->item_count > CACHED_ITEMS_MAX;
    uint64_t at[LINK_INSTANCE + 1];
    while (sort_rays(walkers, walkers->rays->live, at)) {
        if (large) {
            FOR_EACH_RAY(ray, at[LINK_NODE]) {
                prefetch(node_at(walkers->nodes[ray], walkers->links[ray]), 4);
            }
            FOR_EACH_RAY(ray, at[LINK_PAIRS]) {
                prefetch(leaf_of(walkers, ray), 6);
            }
        }
        FOR_EACH_RAY(ray, at[LINK_NODE]) {
            step_at_node(walkers, ray, query);
        }
        step_at_pairs(walkers, at[LINK_PAIRS], query);
        FOR_EACH_RAY(ray, at[LINK_SPHERES]) {
            step_at_spheres(walkers, ray, query);
        }
        FOR_EACH_RAY(ray, at[LINK_INSTANCE]) {
            step_at_instance(walkers, ray, query);
        }
    }
}

void solo_trace(const struct world *world, struct ray_rows *rays, enum query query)
{
    struct walkers walkers;
    walkers.world = world;
    walkers.rays = rays;
    walkers.outside = (struct instance){.tree = &world->tree};
    walkers.stack_size = world->depth * (NODE_WIDTH - 1) + STACK_SLACK;
    start_walkers(&walkers);
    if (query == QUERY_ANY) {
        walk(&walkers, QUERY_ANY);
    } else {
        walk(&walkers, QUERY_CLOSEST);
    }
}
