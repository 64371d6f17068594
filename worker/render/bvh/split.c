/* Binning follows Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007. */
#include "worker/render/bvh/split.h"

#include "common/base/memory.h"

enum {
    BINS_MAX = 16,
    SAMPLE_ITEMS = 384, /* a longer range is judged by an even sample of at least this many */
    SLICES_MAX = 64,
    SLICE_ITEMS_MIN = 2048,
};

enum { BY_LENGTH = 3 };

/* Items whose lo + hi is below the position go left; or, BY_LENGTH, those whose every side is. */
struct cut {
    int axis;
    float position;
};

struct bins {
    struct bounds bounds[BINS_MAX][3];
    uint32_t counts[BINS_MAX][LANES];
};

/* One range, shared among threads. */
struct slices {
    struct item *items;
    uint32_t item_count, count;
    struct cut cut;
    uint32_t left_counts[SLICES_MAX];
    uint32_t left_count, stray_count;
    struct range measured[SLICES_MAX];
};

static uint32_t slice_count(uint32_t item_count, const struct rt_pool *pool)
{
    return pool ? RT_MIN(RT_MIN(item_count / SLICE_ITEMS_MIN, rt_pool_thread_count(pool)), SLICES_MAX) : 1;
}

static uint32_t share_start(uint32_t total, size_t index, uint32_t count)
{
    return (uint32_t)((uint64_t)total * index / count);
}

static uint32_t slice_start(const struct slices *slices, size_t index)
{
    return share_start(slices->item_count, index, slices->count);
}

LANE_INLINE vfloat sides_of(struct bounds bounds)
{
    return without_spare(bounds.hi) - without_spare(bounds.lo);
}

LANE_INLINE struct range measure(struct item *items, uint32_t count)
{
    struct bounds bounds = BOUNDS_EMPTY, centers = BOUNDS_EMPTY;
    vfloat sides = vsplat(0);
    uint32_t owners = 0;
    for (const struct item *item = items; item < items + count; item++) {
        struct bounds own = item_bounds(item);
        vfloat center = own.lo + without_spare(own.hi);
        sides = vmax(sides, sides_of(own));
        bounds = bounds_join(bounds, own);
        centers = bounds_join(centers, (struct bounds){center, center});
        owners |= item->owner;
    }
    return (struct range){bounds, centers, items, count, owners >> KIND_BITS_SHIFT << KIND_BITS_SHIFT, vmost(sides)};
}

static void measure_slice(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    struct slices *slices = context;
    uint32_t start = slice_start(slices, index);
    slices->measured[index] = measure(slices->items + start, slice_start(slices, index + 1) - start);
}

static struct range measure_in_slices(struct item *items, uint32_t count, struct rt_pool *pool)
{
    struct slices slices = {.items = items, .item_count = count, .count = slice_count(count, pool)};
    rt_pool_for(pool, slices.count, measure_slice, &slices);
    struct range range = slices.measured[0];
    for (uint32_t index = 1; index < slices.count; index++) {
        range.bounds = bounds_join(range.bounds, slices.measured[index].bounds);
        range.centers = bounds_join(range.centers, slices.measured[index].centers);
        range.longest_side = RT_MAX(range.longest_side, slices.measured[index].longest_side);
        range.kind_bits |= slices.measured[index].kind_bits;
    }
    range.count = count;
    return range;
}

struct range range_of(struct item *items, uint32_t count, struct rt_pool *pool)
{
    return slice_count(count, pool) > 1 ? measure_in_slices(items, count, pool) : measure(items, count);
}

bool range_has_one_center(const struct range *range)
{
    return (vbits(vlt(range->centers.lo, range->centers.hi)) & 7) == 0;
}

LANE_INLINE void swap_items(struct item *a, struct item *b)
{
    struct bounds first = item_bounds(a), second = item_bounds(b);
    item_put(a, second);
    item_put(b, first);
}

/* Lomuto's scheme, which needs no branch. Returns how many went left. */
LANE_INLINE uint32_t partition_by(struct item *items, uint32_t count, struct cut cut, bool by_length)
{
    size_t left_count = 0;
    for (struct item *item = items; item < items + count; item++) {
        bool left =
            (by_length ? vmost(sides_of(item_bounds(item))) : item->lo[cut.axis] + item->hi[cut.axis]) < cut.position;
        swap_items(item, &items[left_count]);
        left_count += left;
    }
    return (uint32_t)left_count;
}

static uint32_t partition(struct item *items, uint32_t count, struct cut cut)
{
    return cut.axis == BY_LENGTH ? partition_by(items, count, cut, true) : partition_by(items, count, cut, false);
}

static void partition_slice(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    struct slices *slices = context;
    uint32_t start = slice_start(slices, index);
    slices->left_counts[index] = partition(slices->items + start, slice_start(slices, index + 1) - start, slices->cut);
}

struct run {
    uint32_t start, count;
};

/* The items of a partitioned slice that lie on the left (or right) of the whole range and belong on the other side. */
static struct run strays_of(const struct slices *slices, size_t index, bool on_left)
{
    uint32_t start = slice_start(slices, index), middle = start + slices->left_counts[index];
    uint32_t from = on_left ? middle : RT_MAX(start, slices->left_count);
    uint32_t to = on_left ? RT_MIN(slice_start(slices, index + 1), slices->left_count) : middle;
    return (struct run){from, to > from ? to - from : 0};
}

/* From the stray of that rank to the end of its slice's strays. */
static struct run strays_from(const struct slices *slices, uint32_t rank, bool on_left)
{
    for (size_t index = 0;; index++) {
        struct run run = strays_of(slices, index, on_left);
        if (rank < run.count) {
            return (struct run){run.start + rank, run.count - rank};
        }
        rank -= run.count;
    }
}

static void swap_strays(void *context, size_t index, unsigned thread_index)
{
    (void)thread_index;
    const struct slices *slices = context;
    uint32_t end = share_start(slices->stray_count, index + 1, slices->count);
    for (uint32_t rank = share_start(slices->stray_count, index, slices->count); rank < end;) {
        struct run left = strays_from(slices, rank, true), right = strays_from(slices, rank, false);
        uint32_t count = RT_MIN(RT_MIN(left.count, right.count), end - rank);
        for (uint32_t offset = 0; offset < count; offset++) {
            swap_items(&slices->items[left.start + offset], &slices->items[right.start + offset]);
        }
        rank += count;
    }
}

static uint32_t partition_in_slices(const struct range *range, struct cut cut, struct rt_pool *pool)
{
    struct slices slices = {range->items, range->count, slice_count(range->count, pool), .cut = cut};
    rt_pool_for(pool, slices.count, partition_slice, &slices);
    for (uint32_t index = 0; index < slices.count; index++) {
        slices.left_count += slices.left_counts[index];
    }
    for (uint32_t index = 0; index < slices.count; index++) {
        slices.stray_count += strays_of(&slices, index, true).count;
    }
    rt_pool_for(pool, slices.count, swap_strays, &slices);
    return slices.left_count;
}

static void fill_bins(struct bins *bins, int bin_count, const struct range *range, vfloat scale)
{
    for (int bin = 0; bin < bin_count; bin++) {
        bins->bounds[bin][0] = bins->bounds[bin][1] = bins->bounds[bin][2] = BOUNDS_EMPTY;
        vstore(bins->counts[bin], vsplat(0));
    }
    size_t step = (range->count / SAMPLE_ITEMS - (range->count >= SAMPLE_ITEMS)) | 1;
    for (size_t index = 0; index < range->count; index += step) {
        struct bounds own = item_bounds(&range->items[index]);
        vint bin = vtruncate(without_spare(own.lo + own.hi - range->centers.lo) * scale);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            bins->bounds[bin[axis]][axis] = bounds_join(bins->bounds[bin[axis]][axis], own);
            bins->counts[bin[axis]][axis]++;
        }
    }
}

/* Adds a bin to the three boxes, and returns area times count for each axis: NaN where there is no item yet. */
LANE_INLINE vfloat sweep_bin(const struct bins *bins, int bin, struct bounds boxes[3], vint *counts)
{
    vfloat sizes[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        boxes[axis] = bounds_join(boxes[axis], bins->bounds[bin][axis]);
        sizes[axis] = boxes[axis].hi - boxes[axis].lo;
    }
    *counts += (vint)vload(bins->counts[bin]);
    vfloat front = __builtin_shufflevector(sizes[0], sizes[1], 0, 4, 1, 5);
    vfloat back = __builtin_shufflevector(sizes[0], sizes[1], 2, 6, 3, 7);
    vfloat x = __builtin_shufflevector(front, sizes[2], 0, 1, 4, 4);
    vfloat y = __builtin_shufflevector(front, sizes[2], 2, 3, 5, 5);
    vfloat z = __builtin_shufflevector(back, sizes[2], 0, 1, 6, 6);
    return (x * (y + z) + y * z) * vfloat_of(*counts);
}

static struct cut middle_cut(const struct range *range)
{
    vfloat size = range->centers.hi - range->centers.lo;
    int axis = size[1] > size[0];
    axis = size[2] > size[axis] ? 2 : axis;
    return (struct cut){axis, range->centers.lo[axis] + size[axis] / 2};
}

static struct cut cheapest_cut(const struct range *range)
{
    int bin_count = (int)RT_MIN(BINS_MAX, 4 + range->count / 8);
    vfloat width = vmax(without_spare(range->centers.hi - range->centers.lo), vsplat(0x1p-100F)) * (1.001F / bin_count);
    struct bins bins;
    fill_bins(&bins, bin_count, range, 1 / width);

    vfloat right_costs[BINS_MAX], best_cost = vsplat(INFINITY);
    struct bounds left[3] = {BOUNDS_EMPTY, BOUNDS_EMPTY, BOUNDS_EMPTY}, right[3] = {left[0], left[0], left[0]};
    vint left_counts = {0}, right_counts = {0}, best_bin = {0};
    for (int bin = bin_count - 1; bin > 0; bin--) {
        right_costs[bin] = sweep_bin(&bins, bin, right, &right_counts);
    }
    for (int bin = 1; bin < bin_count; bin++) {
        vfloat cost = sweep_bin(&bins, bin - 1, left, &left_counts) + right_costs[bin];
        best_bin = viselect(vlt(cost, best_cost), visplat(bin), best_bin);
        best_cost = vmin(cost, best_cost);
    }
    int axis = best_cost[1] < best_cost[0];
    axis = best_cost[2] < best_cost[axis] ? 2 : axis;
    return best_bin[axis] ? (struct cut){axis, range->centers.lo[axis] + width[axis] * (float)best_bin[axis]}
                          : middle_cut(range);
}

static void part_at(const struct range *range, uint32_t left_count, struct rt_pool *pool, struct range sides[2])
{
    sides[0] = range_of(range->items, left_count, pool);
    sides[1] = range_of(range->items + left_count, range->count - left_count, pool);
}

void range_halve(const struct range *range, struct rt_pool *pool, struct range sides[2])
{
    part_at(range, range->count / 2, pool, sides);
}

static uint32_t cut_range(const struct range *range, struct cut cut, struct rt_pool *pool)
{
    return slice_count(range->count, pool) > 1 ? partition_in_slices(range, cut, pool)
                                               : partition(range->items, range->count, cut);
}

/* A sample misses a few walls among many small items, and they would then stretch every box on their way down. Returns
 * how many items are small, or 0 if the long ones are none or many. */
static uint32_t set_long_items_apart(const struct range *range, struct rt_pool *pool)
{
    struct cut cut = {BY_LENGTH, vmost(sides_of(range->bounds)) / 2};
    if (range->count < 2 * SAMPLE_ITEMS || range->longest_side < cut.position) {
        return 0;
    }
    uint32_t small_count = cut_range(range, cut, pool);
    return range->count - small_count <= range->count / 8 ? small_count : 0;
}

void range_split(const struct range *range, struct rt_pool *pool, struct range sides[2])
{
    uint32_t left_count = set_long_items_apart(range, pool);
    if (range->count > 2 && !left_count) {
        left_count = cut_range(range, cheapest_cut(range), pool);
    }
    part_at(range, left_count > 0 && left_count < range->count ? left_count : range->count / 2, pool, sides);
}
