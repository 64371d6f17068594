#include "worker/render/kernel/guide/learn.h"

#include "common/base/memory.h"
#include "worker/render/kernel/guide/aim.h"
#include "worker/render/kernel/guide/learn_lenses.h"
#include "worker/render/prepare/beacons.h"

#include <stdlib.h>

enum { SPARKS_MAX = 4096, ROOM_POINTS = 1024, USUAL_TRAILS = 2048, SHARE_STEPS = 4 };
/* A ray that brings this much of its pixel's brightness marks a spot. */
#define SPARK_GAIN 1.0F
/* Of bounces, on each side of the room. */
#define OUTSIDE_SHARE 0.04
#define SHARE_STEP 0.15F
/* Of the variance. Beacons that leave more do not pay for their time. */
#define VARIANCE_LEFT_MAX 0.85

/* Every step-th of some trails. */
struct party {
    const struct trail *trails;
    uint32_t count, step;
};

static int by_value(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The box in which nearly all bounces happen. Light from outside is marked where it comes in, which finds windows. */
static struct rt_box room_of(const struct trail *trails, uint32_t count)
{
    float sides[3][ROOM_POINTS] = {0};
    uint32_t taken = 0;
    for (uint32_t index = 0; index < ROOM_POINTS; index++) {
        const struct trail *trail = &trails[(uint64_t)index * count / ROOM_POINTS];
        struct rt_vec3 start = trail->strides[index % RT_MAX(trail->stride_count, 1)].start;
        if (trail->stride_count && rt_is_finite(start)) {
            sides[0][taken] = start.x + 0.0F;
            sides[1][taken] = start.y + 0.0F;
            sides[2][taken++] = start.z + 0.0F;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        qsort(sides[axis], taken, sizeof(float), by_value);
    }
    uint32_t low = (uint32_t)(taken * OUTSIDE_SHARE), high = RT_MAX(taken, 1) - 1 - low;
    return (struct rt_box){{sides[0][low], sides[1][low], sides[2][low]},
                           {sides[0][high], sides[1][high], sides[2][high]}};
}

static float length_within(float length, float start, float step, float low, float high)
{
    float exit = step == 0 ? INFINITY : ((step > 0 ? high : low) - start) / step;
    return RT_MIN(exit, length);
}

static float length_in_box(const struct stride *stride, struct rt_box box)
{
    float length = length_within(INFINITY, stride->start.x, stride->direction.x, box.lo.x, box.hi.x);
    length = length_within(length, stride->start.y, stride->direction.y, box.lo.y, box.hi.y);
    return length_within(length, stride->start.z, stride->direction.z, box.lo.z, box.hi.z);
}

/* With what the path goes on to find through glass and mirrors, where it cannot be guided. */
static float gain_beyond(const struct trail *trail, const struct stride *stride)
{
    float gain = stride->gain;
    while (++stride < trail->strides + trail->stride_count && stride->matte == 0) {
        gain += stride->gain;
    }
    return gain;
}

static uint32_t find_sparks(struct party party, struct rt_box room, struct spark *sparks)
{
    uint32_t count = 0;
    float margin = 0.1F * (float)rt_length(rt_sub(room.hi, room.lo));
    for (uint32_t index = 0; index < party.count; index += party.step) {
        const struct trail *trail = &party.trails[index];
        for (const struct stride *stride = trail->strides; stride < trail->strides + trail->stride_count; stride++) {
            float gain = stride->density > 0 && stride->matte > 0 ? gain_beyond(trail, stride) : 0;
            if (gain > SPARK_GAIN) {
                float exit = length_in_box(stride, room),
                      length = stride->length < exit + margin ? stride->length : exit;
                struct rt_vec3 end = rt_add(stride->start, rt_scale(stride->direction, length));
                sparks[count] = (struct spark){end, RT_MIN(gain, TRAIL_GAIN_MAX), 0};
                count += length > 0 && rt_is_finite(end);
            }
        }
    }
    /* An even few of them will do. */
    for (uint32_t index = 0; count > SPARKS_MAX && index < SPARKS_MAX; index++) {
        sparks[index] = sparks[(uint64_t)index * count / SPARKS_MAX];
    }
    return RT_MIN(count, SPARKS_MAX);
}

/* Some strides of one trail, a lane each. */
struct stride_packet {
    struct beacon_view view;
    struct vvec3 direction;
    const struct stride *strides;
    int count;
};

static void view_strides(struct stride_packet *packet, const struct guide *guide, const struct trail *trail,
                         uint32_t first)
{
    struct vvec3 start = v3_zero();
    vint stance = visplat(0);
    packet->strides = &trail->strides[first];
    packet->count = RT_MIN((int)(trail->stride_count - first), LANES);
    packet->direction = start;
    for (int lane = 0; lane < packet->count; lane++) {
        const struct stride *stride = &packet->strides[lane];
        vmask own = vmask_of(1U << lane);
        start = v3_select(own, v3_splat(stride->start), start);
        packet->direction = v3_select(own, v3_splat(stride->direction), packet->direction);
        stance = viselect(own, visplat(stride->stance), stance);
    }
    beacons_view(&packet->view, guide, &start, &stance);
}

/* Turns the light that each beacon gave into its radiance, by how much of it the bounces had in view. */
static void rate_beacons(struct guide *guide, struct party party)
{
    double seen[BEACONS_MAX] = {0}, weights = 0, gains = 0;
    uint32_t step = party.step * RT_MAX(party.count / party.step / USUAL_TRAILS, 1);
    for (uint32_t index = 0; index < party.count; index += step) {
        for (uint32_t first = 0; first < party.trails[index].stride_count; first += LANES) {
            struct stride_packet packet;
            view_strides(&packet, guide, &party.trails[index], first);
            for (int lane = 0; lane < packet.count; lane++) {
                double weight = packet.strides[lane].matte > 0 ? packet.strides[lane].weight : 0;
                weights += weight;
                for (uint32_t beacon = 0; weight > 0 && beacon < guide->beacon_count; beacon++) {
                    seen[beacon] += weight * packet.view.sizes[beacon][lane];
                }
            }
        }
    }
    for (uint32_t beacon = 0; beacon < guide->beacon_count; beacon++) {
        gains += guide->beacons[beacon].radiance;
    }
    for (uint32_t beacon = 0; beacon < guide->beacon_count; beacon++) {
        double radiance = guide->beacons[beacon].radiance / gains * weights / seen[beacon];
        guide->beacons[beacon].radiance = radiance < 1e9 ? (float)radiance : 0;
    }
}

/* Adds what a trail says of the mean square of a sample's bounced light, for each step of the guide's share. Two gains
 * are scaled by the ratio of densities over the bounces that both have taken. */
static void add_squares(const struct guide *guide, const struct trail *trail, double *squares)
{
    double ratios[SHARE_STEPS + 1], rest = 0;
    for (int step = 0; step <= SHARE_STEPS; step++) {
        ratios[step] = 1;
    }
    for (uint32_t index = 0; index < trail->stride_count; index++) {
        rest += RT_MIN(trail->strides[index].gain, TRAIL_GAIN_MAX);
    }
    for (uint32_t first = 0; first < trail->stride_count && rest > 0; first += LANES) {
        struct stride_packet packet;
        view_strides(&packet, guide, trail, first);
        vfloat appeal = beacons_appeal(&packet.view), density = beacons_density(&packet.view, &packet.direction);
        for (int lane = 0; lane < packet.count && rest > 0; lane++) {
            const struct stride *stride = &packet.strides[lane];
            double gain = RT_MIN(stride->gain, TRAIL_GAIN_MAX), share = SHARE_STEP * stride->matte * appeal[lane];
            double excess = share > 0 && stride->density > 0 ? density[lane] / stride->density - 1 : -1;
            for (int step = 0; step <= SHARE_STEPS; step++) {
                ratios[step] /= 1 + step * share * excess;
                squares[step] += ratios[step] * gain * (2 * rest - gain);
            }
            rest -= gain;
        }
    }
}

static float best_share(const struct guide *guide, struct party party)
{
    double squares[SHARE_STEPS + 1] = {0};
    for (uint32_t index = 0; index < party.count; index += party.step) {
        add_squares(guide, &party.trails[index], squares);
    }
    int best = 0;
    for (int step = 1; step <= SHARE_STEPS; step++) {
        best = squares[step] < squares[best] ? step : best;
    }
    return squares[best] < VARIANCE_LEFT_MAX * squares[0] ? SHARE_STEP * (float)best : 0;
}

static void place_beacons(struct guide *guide, struct party party, struct rt_box room, struct spark *sparks)
{
    guide->beacon_count = beacons_fit(guide->beacons, sparks, find_sparks(party, room, sparks), room);
    rate_beacons(guide, party);
}

void guide_learn(struct guide *guide, const struct lighting *lighting, const struct trail *trails, uint32_t count)
{
    struct rt_box room = room_of(trails, count);
    struct spark *sparks = rt_alloc_bulk((size_t)count * TRAIL_STRIDES, sizeof *sparks);
    place_beacons(guide, (struct party){trails, count, 2}, room, sparks);
    guide->share_max = guide->beacon_count ? best_share(guide, (struct party){trails + 1, count - 1, 2}) : 0;
    guide->beacon_count = 0;
    if (guide->share_max > 0) {
        place_beacons(guide, (struct party){trails, count, 1}, room, sparks);
    }
    free(sparks);
    guide_learn_lenses(guide, lighting, trails, count);
}
