#include "worker/render/kernel/guide/learn_lenses.h"

#include "common/base/memory.h"
#include "worker/render/kernel/guide/glare.h"
#include "worker/render/kernel/guide/lens.h"
#include "worker/render/kernel/light/sky.h"
#include "worker/render/prepare/lenses.h"

/* A bright path with no opening mostly shows a highlight, whose own brightness hides its noise, so it counts for less.
 */
#define HIGHLIGHT_MAX 30.0F
/* Lenses that cause less of the variance, or deserve fewer second rays, do not pay for their time. */
#define SHARE_MIN 0.15
#define BOOST_MIN 0.3
#define BOOST_MAX 32.0

/* The squared errors of some parts of paths, and their rays. */
struct effort {
    double squares, rays;
    double gains, count;  /* of the paths, from which their mean is taken out of the squares */
    double glare_squares; /* of their directions, by their rays */
};

/* Adds those of up to a packet of openings that go towards a lens. */
static void add_openings(struct effort *effort, const struct guide *guide, const struct trail **trails, int count)
{
    struct vvec3 start = v3_zero(), direction = start;
    vint stance = visplat(0);
    for (int lane = 0; lane < count; lane++) {
        const struct stride *stride = trails[lane]->strides;
        vmask own = vmask_of(1U << lane);
        start = v3_select(own, v3_splat(stride->start), start);
        direction = v3_select(own, v3_splat(stride->direction), direction);
        stance = viselect(own, visplat(stride->stance), stance);
    }
    struct lens_view view;
    struct vvec3 normal = v3_unit_of_any(stance_normal(stance));
    lenses_view(&view, guide, &start, &normal);
    vfloat glare = vgather(guide->lens_appeals, nearest_facing(direction));
    FOR_EACH_LANE(lane, vbits(vabove_zero(lenses_density(&view, &direction))) & ((1U << count) - 1)) {
        double gain = RT_MIN(trails[lane]->opening.gain, TRAIL_GAIN_MAX);
        effort->squares += gain * gain;
        effort->gains += gain;
        effort->count++;
        effort->rays += trails[lane]->opening.ray_count;
        effort->glare_squares += (double)glare[lane] * glare[lane] * trails[lane]->opening.ray_count;
    }
}

/* A part of the paths deserves rays by the root of its variance over its cost. */
static float boost_for(struct effort lenses, struct effort all)
{
    double rest = RT_MAX(all.squares - lenses.squares, 0.01 * all.squares);
    double boost = sqrt(lenses.squares * (all.rays - lenses.rays) / (rest * lenses.rays)) - 1;
    return lenses.squares > SHARE_MIN * all.squares && boost > BOOST_MIN ? (float)RT_MIN(boost, BOOST_MAX) : 0;
}

void guide_learn_lenses(struct guide *guide, const struct lighting *lighting, const struct trail *trails,
                        uint32_t count)
{
    guide->lens_count = lenses_fit(guide->lenses, trails, count);
    if (!guide->lens_count) {
        return;
    }
    glare_measure(guide->lens_appeals, lighting);
    struct effort lenses = {0}, all = {0};
    const struct trail *opened[LANES];
    int opened_count = 0;
    for (const struct trail *trail = trails; trail < trails + count; trail++) {
        double error = RT_MIN(trail->total, trail->opening.ray_count ? TRAIL_GAIN_MAX : HIGHLIGHT_MAX) - 1;
        all.squares += error * error;
        all.rays += trail->ray_count;
        opened[opened_count] = trail;
        opened_count += trail->opening.ray_count > 0;
        if (opened_count == LANES || trail + 1 == trails + count) {
            add_openings(&lenses, guide, opened, opened_count);
            opened_count = 0;
        }
    }
    lenses.squares -= lenses.gains * lenses.gains / lenses.count;
    float boost = boost_for(lenses, all);
    guide->lens_count = boost > 0 ? guide->lens_count : 0;
    for (uint32_t facing = 0; guide->lens_count && facing < FACING_OPEN; facing++) {
        double glare = guide->lens_appeals[facing] / sqrt(lenses.glare_squares / lenses.rays);
        guide->lens_appeals[facing] = (float)RT_MAX((1 + boost) * glare - 1, 0);
    }
}
