/* A lone ray mispredicts a branch at most nodes and waits for every cache miss. So many rays take turns: all that stand
 * at a node take one step without a branch, then all that stand at a leaf, and the processor overlaps the steps of
 * several. A walker that has finished takes the next ray, so rounds stay full. */
#define LANES_AT_MOST_8
#include "worker/render/trace/solo.h"

#include "worker/render/trace/walker_bends.h"

enum { CACHED_ITEMS_MAX = 1 << 15 }; /* a world with more is worth prefetching */

/* Walkers that have entered an instance, and their rays in its space. */
struct arrivals {
    _Alignas(32) float lines[6][WALKERS_MAX + LANES];
    uint32_t ids[WALKERS_MAX + LANES], owners[WALKERS_MAX + LANES];
};

/* Returns 1 if it has added the walker at that place of the arrivals. */
LANE_INLINE size_t enter_instance(struct walkers *walkers, uint32_t id, const struct instance *instance,
                                  struct arrivals *arrivals, size_t at)
{
    struct walker *walker = walker_at(walkers, id);
    struct excursion *excursion = excursion_at(walkers, id);
    excursion->outside = walker->space;
    excursion->instance = instance;
    walker->space.nodes = instance->tree->nodes;
    walker->space.items = instance->tree->items;
    walker->space.owner = instance->owner;
    walkers->stack_links[walker->top] = LINK_LEAVE_INSTANCE;
    walkers->stack_distances[walker->top++] = -INFINITY;
    if (instance->kind == INSTANCE_MESH_IN_PLACE) {
        return 0;
    }
    float time = walkers->rays->time[walker->ray];
    if (instance->kind == INSTANCE_BENT_MESH) {
        enter_bend(excursion, time);
    }
    struct line line = line_into(instance, line_of(walkers->rays, walker->ray), vsplat(time));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        arrivals->lines[axis][at] = component(&line.origin, axis)[0];
        arrivals->lines[3 + axis][at] = component(&line.direction, axis)[0];
    }
    arrivals->ids[at] = id;
    arrivals->owners[at] = instance->owner;
    return 1;
}

/* The last packet is filled with copies. */
LANE_INLINE void aim_arrivals(struct walkers *walkers, struct arrivals *arrivals, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        vmask used = vilt(vlane_index(), visplat((int32_t)(count - first)));
        vfloat rows[6];
#pragma GCC unroll 6
        for (int row = 0; row < 6; row++) {
            rows[row] = vselect(used, vload(&arrivals->lines[row][first]), vsplat(arrivals->lines[row][first]));
        }
        uint32_t ids[LANES];
        vstore(ids, vselect(used, vload(&arrivals->ids[first]), (vfloat)visplat((int32_t)arrivals->ids[first])));
        vint owners = viselect(used, (vint)vload(&arrivals->owners[first]), visplat((int32_t)arrivals->owners[first]));
        walkers_aim(walkers, ids, lines_in_rows((const float *)rows, LANES), BOX_PAD, owners);
    }
}

LANE_INLINE void meet_round_instance(struct walkers *walkers, uint32_t id, const struct instance *instance,
                                     enum query query)
{
    size_t ray = walker_at(walkers, id)->ray;
    struct line line = line_of(walkers->rays, ray);
    for (int side = 0; side < sides_to_offer(instance->owner, query); side++) {
        vint part;
        vfloat t = round_instance_distance(instance, line, vsplat(walkers->rays->time[ray]), side, &part);
        struct contender hit = shape_contender(&line, t, visplat((int32_t)instance->owner), part);
        hit.valid = vmask_of(1);
        offer_to_one(walkers, id, &hit, query);
    }
}

static __attribute__((noinline)) void step_at_others(struct walkers *walkers, struct walker_list *list, size_t count,
                                                     enum query query)
{
    struct arrivals arrivals;
    size_t arrival_count = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t id = list->ids[index] & ~(uint32_t)ID_BENT, link = list->links[index];
        if (list->ids[index] & ID_BENT) {
            link = step_in_bend(walkers, id, link, query);
            list->ids[index] = link == LINK_FINISH ? id : id | ID_BENT;
        } else if (link_kind(link) == LINK_SPHERES) {
            meet_spheres(walkers, id, link, query);
            link = pop(walkers, walker_at(walkers, id));
        } else {
            const struct instance *instance = &walkers->world->instances[link_index(link)];
            if (instance->kind <= INSTANCE_BENT_MESH) {
                arrival_count += enter_instance(walkers, id, instance, &arrivals, arrival_count);
                list->ids[index] |= instance->kind == INSTANCE_BENT_MESH ? ID_BENT : 0;
                link = link_to(LINK_NODE, 0, 1);
            } else {
                meet_round_instance(walkers, id, instance, query);
                link = pop(walkers, walker_at(walkers, id));
            }
        }
        list->links[index] = link;
    }
    aim_arrivals(walkers, &arrivals, arrival_count);
}

LANE_INLINE void leave_instances(struct walkers *walkers, struct walker_list *list, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        struct walker *walker = walker_at(walkers, list->ids[index]);
        walker->space = excursion_at(walkers, list->ids[index])->outside;
        list->links[index] = pop(walkers, walker);
    }
}

LANE_INLINE void prefetch(const void *start, int line_count)
{
#pragma GCC unroll 8
    for (int line = 0; line < line_count; line++) {
        __builtin_prefetch((const char *)start + 64 * line);
    }
}

LANE_INLINE void prefetch_round(struct walkers *walkers, const struct round *round)
{
    const struct walker_list *nodes = &round->lists[STEP_NODE], *leaves = &round->lists[STEP_PAIRS];
    for (size_t index = 0; index < round->counts[STEP_NODE]; index++) {
        prefetch(node_at(walker_at(walkers, nodes->ids[index])->space.nodes, nodes->links[index]), 4);
    }
    for (size_t index = 0; index < round->counts[STEP_PAIRS]; index++) {
        prefetch(leaf_of(walker_at(walkers, leaves->ids[index]), leaves->links[index]), 6);
    }
}

/* Sorts the walkers that have taken their steps, and starts as many more as there are idle. */
LANE_INLINE bool next_round(struct walkers *walkers, const struct round *last, struct sorter sorter, size_t *next_ray,
                            enum query query)
{
    sorter.idle_count = sorter.idlers->count;
#pragma GCC unroll 4
    for (enum step step = 0; step < STEP_COUNT; step++) {
        sorter_add_list(&sorter, &last->lists[step], last->counts[step]);
    }
    for (; sorter.idle_count >= LANES && *next_ray < walkers->rays->count; *next_ray += LANES) {
        const uint32_t *ids = &sorter.idlers->ids[sorter.idle_count -= LANES];
        vuint links = walkers_start(walkers, ids, *next_ray, query);
        sorter_add(&sorter, ALL_LANES, (vuint)vload(ids), links);
    }
    sorter.idlers->count = sorter.idle_count;
    size_t busy_count = 0;
#pragma GCC unroll 4
    for (enum step step = 0; step < STEP_COUNT; step++) {
        busy_count += sorter.round->counts[step] = sorter.counts[step];
    }
    return busy_count > 0;
}

LANE_INLINE void walk(struct walkers *walkers, struct idlers *idlers, enum query query)
{
    const struct world *world = walkers->world;
    struct round rounds[2], *round = &rounds[0], *last = &rounds[1];
    memset(last->counts, 0, sizeof last->counts);
    size_t next_ray = 0;
    while (next_round(walkers, last, (struct sorter){round, idlers, .is_plain = world->has_only_pairs}, &next_ray,
                      query)) {
        if (world->item_count > CACHED_ITEMS_MAX) {
            prefetch_round(walkers, round);
        }
        step_at_nodes(walkers, &round->lists[STEP_NODE], round->counts[STEP_NODE], query);
        step_at_pairs(walkers, &round->lists[STEP_PAIRS], round->counts[STEP_PAIRS], query);
        leave_instances(walkers, &round->lists[STEP_LEAVE], round->counts[STEP_LEAVE]);
        if (round->counts[STEP_OTHER]) {
            step_at_others(walkers, &round->lists[STEP_OTHER], round->counts[STEP_OTHER], query);
        }
        struct round *spare = last;
        last = round;
        round = spare;
    }
}

void solo_trace(const struct world *world, struct ray_rows *rays, enum query query)
{
    struct walkers walkers;
    walkers.world = world;
    walkers.rays = rays;
    walkers.stack_size = world->depth * (NODE_WIDTH - 1) + STACK_SLACK;
    struct idlers idlers;
    idlers.count = rays->count < WALKERS_MAX ? rays->count : WALKERS_MAX;
    for (size_t index = 0; index < idlers.count; index++) {
        walker_init(&walkers, idlers.ids[index] = (uint32_t)(index * sizeof(struct walker)));
    }
    FOR_CONSTANT_QUERY(query, walk, &walkers, &idlers);
}
