#include "worker/render/prepare/glimmer.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

enum { BINS = 16 };

struct glimmer glimmer_in_box(struct rt_box box, double flux)
{
    return (struct glimmer){.flux = flux,
                            .box = box,
                            .center = rt_add(rt_scale(box.lo, 0.5F), rt_scale(box.hi, 0.5F)),
                            .spread = (float)(box_diagonal(box) / sqrt(12)),
                            .cos_edge = -1};
}

/* True of turns and even scaling only. */
static bool keeps_angles(const struct rt_transform *transform, double scale)
{
    for (int row = 0; row < 3; row++) {
        const float *m = transform->m[row];
        if (!(rt_length(rt_vec3(m[0], m[1], m[2])) < 1.01 * scale)) {
            return false;
        }
    }
    return true;
}

struct glimmer glimmer_moved(const struct glimmer *glimmer, const struct rt_transform *transform)
{
    double scale = rt_pow(fabs(rt_determinant(transform)), 1.0 / 3);
    struct glimmer moved = {.flux = glimmer->flux * scale * scale,
                            .box = rt_transform_box(transform, glimmer->box),
                            .center = rt_transform_point(transform, glimmer->center),
                            .spread = (float)(glimmer->spread * scale),
                            .cos_edge = -1};
    struct rt_transform inverse;
    bool is_flat = glimmer->cos_edge > -0.01F;
    if (glimmer->cos_edge > -1 && (is_flat || keeps_angles(transform, scale)) && rt_invert(&inverse, transform)) {
        moved.axis = rt_unit(rt_transform_normal(&inverse, glimmer->axis));
        moved.cos_edge = glimmer->cos_edge;
    }
    return moved;
}

/* Of the cone about the axis that holds the glimmer's own. */
static float cos_reach(struct rt_vec3 axis, const struct glimmer *glimmer)
{
    float cosine = RT_MIN(rt_dot(axis, glimmer->axis), 1), edge = glimmer->cos_edge;
    return cosine + edge > 0 ? cosine * edge - sqrtf((1 - cosine * cosine) * (1 - edge * edge)) : -1;
}

struct glimmer glimmers_joined(const struct glimmer *glimmers, uint32_t count)
{
    struct glimmer all = {.box = RT_BOX_EMPTY, .cos_edge = 1, .index = glimmers->index};
    for (const struct glimmer *one = glimmers; one < glimmers + count; one++) {
        all.flux += one->flux;
        all.box = rt_box_join(all.box, one->box);
    }
    /* About the first, so that rounding does not grow with the distance from the origin. */
    struct rt_vec3 shift = {0};
    for (const struct glimmer *one = glimmers; one < glimmers + count; one++) {
        float share = all.flux > 0 ? (float)(one->flux / all.flux) : 0;
        shift = rt_add(shift, rt_scale(rt_sub(one->center, glimmers->center), share));
        all.axis = rt_add(all.axis, rt_scale(one->axis, share));
    }
    all.center = rt_add(glimmers->center, shift);
    all.axis = rt_length(all.axis) > 1e-3 ? rt_unit(all.axis) : rt_vec3(0, 0, 0);
    double squares = 0;
    for (const struct glimmer *one = glimmers; one < glimmers + count; one++) {
        struct rt_vec3 offset = rt_sub(one->center, all.center);
        squares += one->flux * ((double)rt_dot(offset, offset) + (double)one->spread * one->spread);
        float reach = rt_is_zero(all.axis) ? -1 : cos_reach(all.axis, one);
        all.cos_edge = RT_MIN(all.cos_edge, reach);
    }
    all.spread = all.flux > 0 ? (float)sqrt(squares / all.flux) : 0;
    return all;
}

struct bin {
    struct rt_box box;
    double flux;
    uint32_t count;
};

static struct bin bins_joined(struct bin a, struct bin b)
{
    return (struct bin){rt_box_join(a.box, b.box), a.flux + b.flux, a.count + b.count};
}

/* The longest side of the centres' box, cut into bins. */
struct ruler {
    struct rt_vec3 start, along;
    float length;
};

static int bin_of(const struct ruler *ruler, const struct glimmer *glimmer)
{
    float place = rt_dot(rt_sub(glimmer->center, ruler->start), ruler->along) / ruler->length * BINS;
    return place > 0 ? (int)RT_MIN(place, BINS - 1) : 0;
}

/* The first bin of the second group, or 0 if nothing parts them. */
static int cheapest_cut(const struct bin *bins)
{
    struct bin later[BINS], earlier = bins[0];
    later[BINS - 1] = bins[BINS - 1];
    for (int bin = BINS - 2; bin > 0; bin--) {
        later[bin] = bins_joined(bins[bin], later[bin + 1]);
    }
    int cut = 0;
    double least = INFINITY;
    for (int bin = 1; bin < BINS; bin++) {
        double first = box_diagonal(earlier.box), second = box_diagonal(later[bin].box);
        double cost = earlier.flux * first * first + later[bin].flux * second * second;
        if (earlier.count && later[bin].count && cost < least) {
            least = cost;
            cut = bin;
        }
        earlier = bins_joined(earlier, bins[bin]);
    }
    return cut;
}

uint32_t glimmers_split(struct glimmer *glimmers, uint32_t count)
{
    struct rt_box centers = RT_BOX_EMPTY;
    for (const struct glimmer *one = glimmers; one < glimmers + count; one++) {
        centers = rt_box_with(centers, one->center);
    }
    struct rt_vec3 size = rt_sub(centers.hi, centers.lo);
    struct ruler ruler = {.start = centers.lo};
    ruler.along = size.x >= RT_MAX(size.y, size.z) ? rt_vec3(1, 0, 0)
                  : size.y >= size.z               ? rt_vec3(0, 1, 0)
                                                   : rt_vec3(0, 0, 1);
    ruler.length = rt_dot(size, ruler.along);

    struct bin bins[BINS];
    for (int bin = 0; bin < BINS; bin++) {
        bins[bin] = (struct bin){.box = RT_BOX_EMPTY};
    }
    for (const struct glimmer *one = glimmers; one < glimmers + count; one++) {
        struct bin *bin = &bins[bin_of(&ruler, one)];
        *bin = bins_joined(*bin, (struct bin){one->box, one->flux, 1});
    }
    int cut = cheapest_cut(bins);
    uint32_t first_count = 0;
    for (uint32_t index = 0; cut && index < count; index++) {
        if (bin_of(&ruler, &glimmers[index]) < cut) {
            struct glimmer other = glimmers[first_count];
            glimmers[first_count++] = glimmers[index];
            glimmers[index] = other;
        }
    }
    return cut ? first_count : count / 2;
}
