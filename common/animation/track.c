#include "common/animation/track.h"

#include "common/math/elementary.h"
#include "common/scene/fields.h"

bool rt_track_is_held(const struct rt_track *track)
{
    return track->interpolation == RT_INTERPOLATE_STEP ||
           (track->target.kind == RT_DRIVES_NODE &&
            rt_target_field(track->target)->offset == offsetof(struct rt_node, visibility));
}

uint32_t rt_track_key_at(const struct rt_animation *animation, const struct rt_track *track, double time_s)
{
    const float *times = animation->numbers + track->first_time;
    uint32_t low = 0, high = track->key_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(times[middle] <= time_s ? &low : &high) = middle;
    }
    return low;
}

static void unit_quaternion(const float *given, double out[4])
{
    double squares = 0;
    for (int part = 0; part < 4; part++) {
        squares += (double)given[part] * given[part];
    }
    for (int part = 0; part < 4; part++) {
        out[part] = squares > 0 ? given[part] / sqrt(squares) : part == 3;
    }
}

/* By Newton's method, for a sine of at most that of 45 degrees. */
static double arcsine_degrees(double sine)
{
    double degrees = sine * (180 / RT_PI);
    for (int step = 0; step < 4; step++) {
        degrees -= (rt_sin_degrees(degrees) - sine) / rt_cos_degrees(degrees) * (180 / RT_PI);
    }
    return degrees;
}

static void turn_between(const float *from, const float *to, double share, double out[4])
{
    double a[4], b[4], dot = 0, chord_squared = 0;
    unit_quaternion(from, a);
    unit_quaternion(to, b);
    for (int part = 0; part < 4; part++) {
        dot += a[part] * b[part];
    }
    for (int part = 0; part < 4; part++) {
        b[part] = dot < 0 ? -b[part] : b[part];
        chord_squared += (a[part] - b[part]) * (a[part] - b[part]);
    }
    double degrees = 2 * arcsine_degrees(sqrt(chord_squared) / 2), sine = rt_sin_degrees(degrees);
    double a_share = sine > 0 ? rt_sin_degrees((1 - share) * degrees) / sine : 1;
    double b_share = sine > 0 ? rt_sin_degrees(share * degrees) / sine : 0;
    for (int part = 0; part < 4; part++) {
        out[part] = a_share * a[part] + b_share * b[part];
    }
}

void rt_track_sample(const struct rt_animation *animation, const struct rt_track *track, double time_s,
                     double out[RT_TARGET_WIDTH_MAX])
{
    const struct rt_field *field = rt_target_field(track->target);
    const float *times = animation->numbers + track->first_time;
    bool is_cubic = track->interpolation == RT_INTERPOLATE_CUBIC;
    size_t width = field->word_count, stride = is_cubic ? 3 * width : width;
    uint32_t key = rt_track_key_at(animation, track, time_s);
    const float *from = animation->numbers + track->first_value + key * stride + (is_cubic ? width : 0);
    if (track->interpolation == RT_INTERPOLATE_STEP || key + 1 == track->key_count || time_s <= times[key]) {
        for (size_t part = 0; part < width; part++) {
            out[part] = from[part];
        }
        return;
    }
    const float *to = from + stride;
    double gap_s = (double)times[key + 1] - times[key], t = (time_s - times[key]) / gap_s;
    if (!is_cubic && track->target.kind == RT_DRIVES_NODE && field->offset == offsetof(struct rt_node, rotation)) {
        turn_between(from, to, t, out);
        return;
    }
    for (size_t part = 0; part < width; part++) {
        double rise = (double)to[part] - from[part];
        if (is_cubic) {
            double slope_out = (from + width)[part], slope_in = (to - width)[part];
            out[part] =
                from[part] + rise * t * t * (3 - 2 * t) + gap_s * t * (1 - t) * ((1 - t) * slope_out - t * slope_in);
        } else {
            out[part] = from[part] + rise * t;
        }
    }
}
