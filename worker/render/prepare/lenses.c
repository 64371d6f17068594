#include "worker/render/prepare/lenses.h"

#include "common/base/memory.h"

#include <stdlib.h>

enum { MEETINGS_MIN = 6 };
/* The least radius, as a share of the lens's largest. */
#define THINNEST 0.1F
/* Of the ellipsoid inside its box. To hold the last corners, it would take in much that is empty. */
#define REACH_MAX 1.1F
/* The box of n points falls short of their object's by about this many nths. */
#define UNSEEN_MEETINGS 5.0F

struct meeting {
    uint32_t object_index;
    struct rt_vec3 point;
};

/* The meetings with one object. */
struct run {
    const struct meeting *first;
    uint32_t count;
};

static int by_object(const void *a, const void *b)
{
    uint32_t first = ((const struct meeting *)a)->object_index, second = ((const struct meeting *)b)->object_index;
    return (first > second) - (first < second);
}

static int longer_first(const void *first, const void *second)
{
    const struct run *a = first, *b = second;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count) : by_object(a->first, b->first);
}

/* The points' box gives the shape, which then grows to hold them. Their order does not matter. */
static bool fit_lens(struct lens *lens, struct run run)
{
    struct rt_box box = {run.first->point, run.first->point};
    for (const struct meeting *meeting = run.first; meeting < run.first + run.count; meeting++) {
        box = rt_box_with(box, meeting->point);
    }
    struct rt_vec3 half = rt_scale(rt_sub(box.hi, box.lo), 0.5F);
    float least = THINNEST * RT_MAX(RT_MAX(half.x, half.y), half.z), reach = 1;
    struct rt_vec3 radii = rt_vec3(RT_MAX(half.x, least), RT_MAX(half.y, least), RT_MAX(half.z, least));
    lens->center = rt_add(box.lo, half);
    for (const struct meeting *meeting = run.first; meeting < run.first + run.count; meeting++) {
        struct rt_vec3 way = rt_sub(meeting->point, lens->center);
        reach = RT_MAX((float)rt_length(rt_vec3(way.x / radii.x, way.y / radii.y, way.z / radii.z)), reach);
    }
    lens->radii = rt_scale(radii, RT_MIN(reach, REACH_MAX) * (1 + UNSEEN_MEETINGS / (float)run.count));
    return isnormal(lens->radii.x * lens->radii.y * lens->radii.z);
}

uint32_t lenses_fit(struct lens lenses[LENSES_MAX], const struct trail *trails, uint32_t count)
{
    struct meeting *meetings = rt_alloc_bulk(count, sizeof *meetings);
    uint32_t meeting_count = 0, run_count = 0, lens_count = 0;
    for (const struct trail *trail = trails; trail < trails + count; trail++) {
        if (trail->opening.meets_lens) {
            const struct stride *stride = trail->strides;
            struct rt_vec3 point = rt_add(stride->start, rt_scale(stride->direction, stride->length));
            meetings[meeting_count] = (struct meeting){trail->opening.object_index, rt_add(point, rt_vec3(0, 0, 0))};
            meeting_count += rt_is_finite(point);
        }
    }
    qsort(meetings, meeting_count, sizeof *meetings, by_object);
    struct run *runs = rt_alloc(meeting_count + 1, sizeof *runs);
    for (uint32_t index = 0; index < meeting_count; index++) {
        if (index == 0 || by_object(&meetings[index - 1], &meetings[index]) != 0) {
            runs[run_count++].first = &meetings[index];
        }
        runs[run_count - 1].count++;
    }
    qsort(runs, run_count, sizeof *runs, longer_first);
    for (const struct run *run = runs; run->count >= MEETINGS_MIN && lens_count < LENSES_MAX; run++) {
        lens_count += fit_lens(&lenses[lens_count], *run);
    }
    free(runs);
    free(meetings);
    return lens_count;
}
