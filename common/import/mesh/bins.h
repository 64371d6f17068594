/* common/import/mesh/bins.h: a counting sort. */
#pragma once

#include <stdint.h>

/* Bin b holds items[starts[b]] up to items[starts[b + 1]], in rising order. */
struct rt_bins {
    uint32_t *items, *starts;
};

/* Item n belongs in bin keys[n], which is under bin_count. */
struct rt_bins rt_bins_sort(const uint32_t *keys, uint32_t count, uint32_t bin_count);
void rt_bins_release(struct rt_bins *bins);
