#include "worker/render/prepare/distribution.h"

#include "common/base/memory.h"

static uint32_t guide_bits_for(uint32_t count)
{
    uint32_t guide_bits = 0;
    while (1U << guide_bits < count) {
        guide_bits++;
    }
    return guide_bits;
}

size_t distribution_bytes(uint32_t count, uint32_t row_count)
{
    return row_count * (count + ((size_t)1 << guide_bits_for(count)) + 2) * sizeof(int32_t);
}

struct distribution distribution_in(void *memory, uint32_t count, uint32_t row_count)
{
    int32_t *starts = memory;
    return (struct distribution){count, guide_bits_for(count), starts, starts + (size_t)row_count * (count + 1)};
}

static void fill_guides(int32_t *guides, uint32_t guide_bits, const int32_t *starts)
{
    int32_t entry = 0;
    for (int32_t step = 0; step <= 1 << guide_bits; step++) {
        int32_t value = RT_MIN(step << (DISTRIBUTION_BITS - guide_bits), DISTRIBUTION_TOTAL - 1);
        while (starts[entry + 1] <= value) {
            entry++;
        }
        guides[step] = entry;
    }
}

double distribution_set_row(struct distribution *distribution, uint32_t row, const double *weights)
{
    uint32_t count = distribution->count;
    double sum = 0;
    int32_t positive_count = 0;
    for (uint32_t index = 0; index < count; index++) {
        sum += weights[index] > 0 ? weights[index] : 0;
        positive_count += weights[index] > 0;
    }

    /* Each positive weight gets one unit, and they share the rest. */
    int32_t *starts = distribution->starts + (size_t)row * (count + 1), units_given = 0;
    double running = 0;
    for (uint32_t index = 0; index < count; index++) {
        double share = positive_count ? running / sum : (double)index / count;
        starts[index] = units_given + (int32_t)(share * (DISTRIBUTION_TOTAL - positive_count));
        running += weights[index] > 0 ? weights[index] : 0;
        units_given += weights[index] > 0;
    }
    starts[count] = DISTRIBUTION_TOTAL;

    uint32_t guide_bits = distribution->guide_bits;
    fill_guides(distribution->guides + (size_t)row * ((1U << guide_bits) + 1), guide_bits, starts);
    return sum;
}
