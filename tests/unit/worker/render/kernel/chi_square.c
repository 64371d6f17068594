#include "tests/unit/worker/render/kernel/chi_square.h"

enum { BANDS = 16, SECTORS = 16, BINS = BANDS * SECTORS, STEPS = 24 };

struct draw draw_at(uint32_t first)
{
    return draw_independent_pair((struct sampler){(vuint)visplat(7), (vuint)vlane_index() + first}, 0);
}

bool chi_square_passes(const double *observed, const double *expected, int bin_count)
{
    double statistic = 0, pooled_observed = 0, pooled_expected = 5;
    int freedom = 0;
    for (int bin = 0; bin < bin_count; bin++) {
        if (expected[bin] < 5) {
            pooled_observed += observed[bin];
            pooled_expected += expected[bin];
        } else {
            statistic += pow(observed[bin] - expected[bin], 2) / expected[bin];
            freedom++;
        }
    }
    statistic += pow(pooled_observed + 5 - pooled_expected, 2) / pooled_expected;
    return freedom > 3 && statistic < freedom + 4.5 * sqrt(2.0 * freedom);
}

/* Bins are of equal solid angle: bands of z, and sectors round it. */
bool directions_match_density(const struct directions *directions)
{
    double observed[BINS] = {0}, expected[BINS] = {0};
    for (uint32_t first = 0; first < DRAWS; first += LANES) {
        struct vvec3 d = directions->draw(directions->context, first);
        FOR_EACH_LANE(lane, vbits(vabove_zero(v3_magnitude(d)))) {
            int band = (int)fmin((d.z[lane] + 1) / 2 * BANDS, BANDS - 1);
            int sector = (int)((atan2f(d.y[lane], d.x[lane]) / (2 * M_PI) + 1) * SECTORS) % SECTORS;
            observed[band * SECTORS + sector]++;
        }
    }
    for (int row = 0; row < BANDS * STEPS; row++) {
        vfloat z = vsplat(((float)row + 0.5F) * 2 / (BANDS * STEPS) - 1), ring = vsqrt(1.0F - z * z);
        for (int column = 0; column < SECTORS * STEPS; column += LANES) {
            struct angle turn = angle_of_turns((vfloat_of(vlane_index() + column) + 0.5F) / (float)(SECTORS * STEPS));
            vfloat density =
                directions->density(directions->context, (struct vvec3){ring * turn.cos, ring * turn.sin, z});
            FOR_EACH_LANE(lane, ALL_LANES) {
                expected[row / STEPS * SECTORS + column / STEPS] +=
                    density[lane] * 4 * M_PI * DRAWS / (BINS * STEPS * STEPS);
            }
        }
    }
    return chi_square_passes(observed, expected, BINS);
}
