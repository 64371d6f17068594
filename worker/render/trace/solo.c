/* A lone ray mispredicts a branch at most nodes and waits for every cache miss. So the rays of a group take turns:
 * all that stand at a node take one step without a branch, then all that stand at a leaf, and the processor overlaps
 * the steps of several. The lanes hold a node's children, or a leaf's items. */
#define LANES_AT_MOST_8
#include "worker/render/trace/solo.h"

#include "worker/render/trace/walker_bends.h"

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
    return vle(*distances, vmin(vmin(leave[0], vsplat(walkers->rank[ray])), vmin(leave[1], leave[2])));
}

struct meeting {
    vfloat distances[NODE_WIDTH / LANES];
    const struct node *node;
    unsigned children;  /* a bit for each that the ray meets */
    union cell nearest; /* its last bits are that child's index */
};

LANE_INLINE void meet_node(const struct walkers *walkers, size_t ray, const struct node *node, struct meeting *meeting)
{
    meeting->node = node;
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

/* Goes on to the nearest child that the ray meets, and stacks the others as they come. A query for any hit gains too
 * little from the order, and takes the last. */
LANE_INLINE void descend(struct walkers *walkers, size_t ray, const struct meeting *meeting, enum query query)
{
    const uint32_t *links = meeting->node->children;
    unsigned first =
        wants_closest(query) ? meeting->nearest.whole % NODE_WIDTH : 31U - __builtin_clz(meeting->children | 1);
    unsigned others = wants_closest(query) ? meeting->children & ~(1U << first) : meeting->children;
    size_t top = walkers->tops[ray], missed = meeting->children == 0;
    walkers->links[ray] = links[first] ^ ((links[first] ^ walkers->stack_links[top - 1]) & -(uint32_t)missed);
#pragma GCC unroll 2
    for (int child = 0; child < NODE_WIDTH; child += LANES) {
        unsigned bits = LANES < NODE_WIDTH ? others >> child & ALL_LANES : others;
        vstore(&walkers->stack_links[top], vcompress(bits, vload(links + child)));
        if (wants_closest(query)) {
            vstore(&walkers->stack_distances[top], vcompress(bits, meeting->distances[child / LANES]));
        }
        top += vcount(bits);
    }
    walkers->tops[ray] = top - (wants_closest(query) ? missed : 1);
}

/* A step is one long chain. Meeting the next ray's node before this one descends keeps the processor in work. */
LANE_INLINE void step_at_nodes(struct walkers *walkers, uint64_t rays, enum query query)
{
    if (!rays) {
        return;
    }
    size_t ray = __builtin_ctzll(rays);
    struct meeting meeting, next_meeting;
    meet_node(walkers, ray, node_at(walkers->nodes[ray], walkers->links[ray]), &meeting);
    FOR_EACH_RAY(next, rays & (rays - 1)) {
        meet_node(walkers, next, node_at(walkers->nodes[next], walkers->links[next]), &next_meeting);
        descend(walkers, ray, &meeting, query);
        meeting = next_meeting;
        ray = next;
    }
    descend(walkers, ray, &meeting, query);
}

LANE_INLINE void move_into(struct walkers *walkers, size_t ray, const struct instance *instance)
{
    walkers->instances[ray] = instance;
    walkers->nodes[ray] = instance->tree->nodes;
}

LANE_INLINE void enter_instance(struct walkers *walkers, size_t ray, const struct instance *instance)
{
    if (instance->kind == INSTANCE_BENT_MESH) {
        enter_bend(walkers, ray, instance);
    }
    if (instance->kind != INSTANCE_MESH_IN_PLACE) {
        const struct ray_rows *rays = walkers->rays;
        vfloat rows[ROW_COUNT];
        fill_rows(rows, line_into(instance, line_of(rays, ray), vsplat(rays->time[ray])), BOX_PAD);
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
        walkers->bent &= ~(UINT64_C(1) << ray);
        pop(walkers, ray);
        return;
    }
    const struct instance *instance = &walkers->world->instances[link_index(walkers->links[ray])];
    if (instance->kind <= INSTANCE_BENT_MESH) {
        enter_instance(walkers, ray, instance);
        return;
    }
    struct line line = line_of(walkers->rays, ray);
    for (int side = 0; side < sides_to_offer(instance->owner, query); side++) {
        vint part;
        vfloat t = round_instance_distance(instance, line, vsplat(walkers->rays->time[ray]), side, &part);
        struct contender hit = shape_contender(&line, t, visplat((int32_t)instance->owner), part);
        hit.valid = vmask_of(1);
        offer(walkers, ray, &hit, query);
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

/* Takes those rays out of `at`. */
static __attribute__((noinline)) void step_in_bends(struct walkers *walkers, uint64_t at[LINK_INSTANCE + 1],
                                                    enum query query)
{
    FOR_EACH_RAY(ray, at[LINK_NODE] & walkers->bent) {
        struct node node;
        blend_node(walkers, ray, &node);
        struct meeting meeting;
        meet_node(walkers, ray, &node, &meeting);
        descend(walkers, ray, &meeting, query);
    }
    FOR_EACH_RAY(ray, at[LINK_PAIRS] & walkers->bent) {
        step_at_bent_pairs(walkers, ray, query);
    }
    at[LINK_NODE] &= ~walkers->bent;
    at[LINK_PAIRS] &= ~walkers->bent;
}

LANE_INLINE void walk(struct walkers *walkers, enum query query)
{
    bool large = walkers->world->item_count > CACHED_ITEMS_MAX;
    uint64_t at[LINK_INSTANCE + 1];
    while (sort_rays(walkers, walkers->rays->live, at)) {
        if (__builtin_expect(walkers->bent != 0, 0)) {
            step_in_bends(walkers, at, query);
        }
        if (large) {
            FOR_EACH_RAY(ray, at[LINK_NODE]) {
                prefetch(node_at(walkers->nodes[ray], walkers->links[ray]), 4);
            }
            FOR_EACH_RAY(ray, at[LINK_PAIRS]) {
                prefetch(leaf_of(walkers, ray), 6);
            }
        }
        step_at_nodes(walkers, at[LINK_NODE], query);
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
    FOR_CONSTANT_QUERY(query, walk, &walkers);
}
