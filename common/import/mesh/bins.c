#include "common/import/mesh/bins.h"

#include "common/base/memory.h"

#include <stdlib.h>

struct rt_bins rt_bins_sort(const uint32_t *keys, uint32_t count, uint32_t bin_count)
{
    struct rt_bins bins = {rt_alloc_bulk(count, sizeof(uint32_t)), rt_alloc((size_t)bin_count + 1, sizeof(uint32_t))};
    for (uint32_t item = 0; item < count; item++) {
        bins.starts[keys[item]]++;
    }
    for (uint32_t bin = 0; bin < bin_count; bin++) {
        bins.starts[bin + 1] += bins.starts[bin];
    }
    /* Each start is its bin's end so far, and moves back as the bin fills. */
    for (uint32_t item = count; item-- > 0;) {
        bins.items[--bins.starts[keys[item]]] = item;
    }
    return bins;
}

void rt_bins_release(struct rt_bins *bins)
{
    free(bins->items);
    free(bins->starts);
    *bins = (struct rt_bins){0};
}
