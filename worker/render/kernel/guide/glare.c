#include "worker/render/kernel/guide/glare.h"

#include "worker/render/kernel/light/sky.h"

enum { SKY_SAMPLE_BITS = 8, SKY_SAMPLES = 1 << SKY_SAMPLE_BITS };
/* Of the mean, for light that glass reflects or bends far. */
#define STRAY_SHARE 0.1

/* Glass bends most light by less than 50 degrees, where this has fallen to a fifth. */
static double bent_share(float cosine)
{
    double share = (1.0 + cosine) / 2;
    for (int doubling = 0; doubling < 3; doubling++) {
        share *= share;
    }
    return share;
}

static void add_sky_samples(double *squares, const struct sky *sky, uint32_t first)
{
    vuint numbers = (vuint)vlane_index() + first;
    struct draw draw = {(2 * numbers + 1) << (31 - SKY_SAMPLE_BITS),
                        vreverse_bits(numbers) | 1 << (31 - SKY_SAMPLE_BITS)};
    struct vvec3 normal = v3_splat(rt_vec3(0, 1, 0));
    vint stance = visplat(STANCE_OPEN);
    struct light_sample sample;
    sky_sample(sky, &normal, &stance, draw, vmask_if(true), &sample);
    vfloat light = v3_magnitude(sample.irradiance);
    for (uint32_t facing = 0; facing < FACING_OPEN; facing++) {
        vfloat cosine = v3_dot(sample.direction, v3_splat(normal_of_facing(facing)));
        for (int lane = 0; lane < LANES; lane++) {
            squares[facing] += (double)light[lane] * light[lane] * sample.density[lane] * bent_share(cosine[lane]);
        }
    }
}

void glare_measure(float glare[FACING_OPEN], const struct lighting *lighting)
{
    double squares[FACING_OPEN] = {0}, mean = 0;
    struct sky sky = sky_of(&lighting->environment, true);
    for (uint32_t first = 0; sky.environment->image && !lighting->source_count && first < SKY_SAMPLES; first += LANES) {
        add_sky_samples(squares, &sky, first);
    }
    for (uint32_t facing = 0; facing < FACING_OPEN; facing++) {
        mean += squares[facing] / FACING_OPEN;
    }
    for (uint32_t facing = 0; facing < FACING_OPEN; facing++) {
        glare[facing] = isnormal(mean) ? (float)sqrt(squares[facing] / mean + STRAY_SHARE) : 1;
    }
}
