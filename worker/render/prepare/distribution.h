/* worker/render/prepare/distribution.h: tables for drawing an index by weight in constant expected time.
 *
 * The draw inverts a running total, so it keeps the stratification of its random numbers. A guide table says where to
 * search (Chen and Asau 1974). Totals are integers, so an entry's stated probability is exactly its real one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { DISTRIBUTION_BITS = 30, DISTRIBUTION_TOTAL = 1 << DISTRIBUTION_BITS };

/* One or more rows, each a distribution over `count` entries. */
struct distribution {
    uint32_t count, guide_bits;
    int32_t *starts; /* count + 1 a row, from 0 to DISTRIBUTION_TOTAL */
    int32_t *guides; /* 2^guide_bits + 1 a row: the entry that holds each equal step of the total */
};

/* A distribution lies in the caller's memory. */
size_t distribution_bytes(uint32_t count, uint32_t row_count);
struct distribution distribution_in(void *memory, uint32_t count, uint32_t row_count);
/* Every positive weight can be drawn. If there is none, all entries are equally likely. Returns the sum. */
double distribution_set_row(struct distribution *distribution, uint32_t row, const double *weights);

static inline const int32_t *distribution_starts(const struct distribution *distribution, int32_t row)
{
    return distribution->starts + (size_t)row * (distribution->count + 1);
}

/* The entry of a row that holds a value below DISTRIBUTION_TOTAL. */
static inline int32_t distribution_find(const struct distribution *distribution, int32_t row, int32_t value)
{
    const int32_t *starts = distribution_starts(distribution, row);
    const int32_t *guide = distribution->guides + (size_t)row * ((1U << distribution->guide_bits) + 1) +
                           (value >> (DISTRIBUTION_BITS - distribution->guide_bits));
    int32_t low = guide[0], high = guide[1];
    do {
        int32_t middle = (low + high + 1) >> 1, before = -(value < starts[middle]);
        low = middle ^ ((middle ^ low) & before);
        high ^= (high ^ (middle - 1)) & before;
    } while (low < high);
    return low;
}
