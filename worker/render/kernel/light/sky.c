#include "worker/render/kernel/light/sky.h"

#include "worker/render/kernel/texture/image.h"

struct sky_place {
    vfloat u, v;
    vfloat solid_angle; /* per unit of image area */
};

LANE_INLINE struct sky_place place_of(enum rt_environment_mapping mapping, struct vvec3 d)
{
    if (mapping == RT_MAPPING_PROBE) {
        vfloat ring = vmax(vsqrt(d.x * d.x + d.y * d.y), vsplat(1e-12F)), k = vatan2(ring, -d.z) / (PI * ring);
        return (struct sky_place){0.5F + 0.5F * k * d.x, 0.5F - 0.5F * k * d.y, 4 * PI / k};
    }
    vfloat ring = vsqrt(d.x * d.x + d.z * d.z);
    return (struct sky_place){0.5F + vatan2(d.x, -d.z) * (1 / (2 * PI)), vatan2(ring, d.y) * (1 / PI),
                              2 * PI * PI * ring};
}

/* A probe's corners stand for no direction, and give the zero vector. */
LANE_INLINE struct vvec3 direction_of(enum rt_environment_mapping mapping, vfloat u, vfloat v)
{
    if (mapping == RT_MAPPING_PROBE) {
        vfloat x = 2.0F * u - 1.0F, y = 1.0F - 2.0F * v, radius = vmax(vsqrt(x * x + y * y), vsplat(1e-12F));
        struct angle polar = angle_of_turns(0.5F * radius);
        vfloat scale = polar.sin / radius;
        return v3_only(vlt(radius, vsplat(1)), (struct vvec3){x * scale, y * scale, -polar.cos});
    }
    struct angle polar = angle_of_turns(0.5F * v), round = angle_of_turns(u - 0.5F);
    return (struct vvec3){polar.sin * round.sin, polar.cos, -polar.sin * round.cos};
}

LANE_INLINE struct basis axes_of(const struct environment *environment)
{
    const struct rt_light *light = environment->light;
    return (struct basis){v3_splat(light->across), v3_splat(light->zenith), v3_splat(environment->depth)};
}

/* The nearest row of the table's sectors. */
LANE_INLINE vint facing_of(const struct environment *environment, vint stance)
{
    struct basis axes = axes_of(environment);
    struct vvec3 normal = stance_normal(stance);
    normal = environment->is_turned ? frame_to_local(&axes, normal) : normal;
    return viselect(vieq(stance, visplat(STANCE_OPEN)), visplat(FACING_OPEN), nearest_facing(normal));
}

LANE_INLINE vint cell_of(uint32_t count, vfloat coordinate)
{
    return vtruncate(vclamp(coordinate * (float)count, 0, (float)count - 1));
}

/* By the image's area. */
LANE_INLINE vfloat density_at(const struct sky_table *table, vint facing, struct sky_place place)
{
    vint cell = cell_of(table->rows, place.v) * (int32_t)table->columns + cell_of(table->columns, place.u);
    vint patch = (vint)vgather(table->patch_at, cell >> 1) >> ((cell & 1) << 4) & 0xffff;
    return distribution_probability(&table->sectors, facing, patch >> SECTOR_PATCH_BITS) *
           vgather(table->densities, patch);
}

LANE_INLINE struct vvec3 radiance_at(const struct environment *environment, vfloat u, vfloat v, vmask lanes)
{
    struct texel texel = image_filter(&environment->map, u, v, vsplat(0), lanes);
    return v3_mul(v3_splat(rt_scale(environment->light->color, undivided_scale(environment->image->format))),
                  texel.color);
}

struct vvec3 sky_radiance(const struct sky *sky, const struct vvec3 *direction, vfloat cosine, const vint *stance,
                          vmask lanes, vfloat *density)
{
    const struct environment *environment = sky->environment;
    if (density) {
        *density = vpositive(cosine) * ((1 - sky->bright_share) / PI);
    }
    if (!environment->image) {
        return v3_splat(environment->light->color);
    }
    struct basis axes = axes_of(environment);
    struct sky_place place =
        place_of(environment->light->mapping, environment->is_turned ? frame_to_local(&axes, *direction) : *direction);
    if (density) {
        *density += density_at(environment->table, facing_of(environment, *stance), place) * sky->bright_share /
                    vmax(place.solid_angle, vsplat(1e-12F));
    }
    return radiance_at(environment, place.u, place.v, lanes);
}

struct sky_spot {
    vfloat u, v;
    vfloat density; /* by the image's area */
};

_Static_assert(SKY_SECTORS == 64 && SECTOR_PATCHES == 64, "choose_of_64 draws both");

/* As distribution_choose, for 64 entries. Halving without a branch costs less than its gathers and its loop. */
LANE_INLINE struct choice choose_of_64(const struct distribution *distribution, vint row, vuint bits)
{
    vint value = (vint)(bits >> (32 - DISTRIBUTION_BITS)), first = row * (64 + 1);
    int32_t values[LANES], firsts[LANES];
    vstore(values, (vfloat)value);
    vstore(firsts, (vfloat)first);
    vquad quads[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) {
        const int32_t *at = distribution->starts + firsts[lane];
#pragma GCC unroll 6
        for (int step = 32; step > 0; step /= 2) {
            at += step & (at[step] - 1 - values[lane]) >> 31;
        }
        quads[lane] = quad_of_wholes(at[0], at[1], (int32_t)(at - distribution->starts), 0);
    }
    struct quad_lanes found = quads_transpose(quads);
    vint start = (vint)found.x;
    vfloat width = vfloat_of((vint)found.y - start);
    return (struct choice){(vint)found.z - first, width * (1.0F / DISTRIBUTION_TOTAL),
                           (vfloat_of(value - start) + 0.5F) / width};
}

LANE_INLINE struct sky_spot bright_spot(const struct environment *environment, vint stance, struct draw draw)
{
    const struct sky_table *table = environment->table;
    struct choice sector = choose_of_64(&table->sectors, facing_of(environment, stance), draw.u);
    struct choice patch = choose_of_64(&table->patches, sector.index, bits_of(sector.remainder) | 0x80);
    vint index = sector.index << SECTOR_PATCH_BITS | patch.index;
    vquad quads[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) {
        quads[lane] = quad_load(&table->shapes[index[lane]]);
    }
    struct quad_lanes shape = quads_transpose(quads);
    return (struct sky_spot){shape.x + shape.z * patch.remainder, shape.y + shape.w * fraction_of(draw.v),
                             sector.probability * patch.probability / (shape.z * shape.w)};
}

void sky_sample(const struct sky *sky, const struct vvec3 *normal, const vint *stance, struct draw draw, vmask lanes,
                struct light_sample *sample)
{
    const struct environment *environment = sky->environment;
    vmask by_brightness = vmask_if(sky->bright_share == 1);
    if (sky->bright_share == 0.5F) {
        by_brightness = vilt((vint)draw.u, visplat(0));
        draw.u <<= 1;
    }
    struct vvec3 direction = v3_zero(), own = direction, radiance;
    struct sky_spot spot = {0};
    if (vany(vnot(by_brightness))) {
        struct basis frame = frame_about(*normal);
        direction = basis_to_world(&frame, cosine_direction(draw));
    }
    if (vany(by_brightness)) {
        struct basis axes = axes_of(environment);
        spot = bright_spot(environment, *stance, draw);
        own = direction_of(environment->light->mapping, spot.u, spot.v);
        direction = v3_select(by_brightness, environment->is_turned ? basis_to_world(&axes, own) : own, direction);
    }
    if (sky->bright_share == 1 && environment->light->mapping == RT_MAPPING_LATLONG) {
        sample->density = spot.density / vmax(2 * PI * PI * vsqrt(own.x * own.x + own.z * own.z), vsplat(1e-12F));
        radiance = radiance_at(environment, spot.u, spot.v, lanes);
    } else {
        radiance = sky_radiance(sky, &direction, v3_dot(direction, *normal), stance, lanes, &sample->density);
    }
    sample->irradiance = v3_scale(radiance, vonly(vabove_zero(sample->density), 1.0F / sample->density));
    sample->direction = sample->aim = direction;
    sample->distance = vsplat(INFINITY);
}
