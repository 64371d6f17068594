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

LANE_INLINE vint cell_of(const struct distribution *cells, vfloat coordinate)
{
    return vtruncate(vclamp(coordinate * (float)cells->count, 0, (float)cells->count - 1));
}

struct vvec3 sky_radiance(const struct sky *sky, const struct vvec3 *direction, vfloat cosine, vfloat *density)
{
    const struct environment *environment = sky->environment;
    struct vvec3 color = v3_splat(environment->light->color);
    if (density) {
        *density = vpositive(cosine) * ((1 - sky->bright_share) / PI);
    }
    if (!environment->image) {
        return color;
    }
    struct basis axes = axes_of(environment);
    struct sky_place place =
        place_of(environment->light->mapping, environment->is_turned ? frame_to_local(&axes, *direction) : *direction);
    if (density) {
        const struct distribution *rows = &environment->rows, *columns = &environment->columns;
        vint row = cell_of(rows, place.v);
        vfloat chance = distribution_probability(rows, visplat(0), row) *
                        distribution_probability(columns, row, cell_of(columns, place.u));
        *density += chance * (sky->bright_share * (float)rows->count * (float)columns->count) /
                    vmax(place.solid_angle, vsplat(1e-12F));
    }
    struct texel texel = image_filter(&environment->map, place.u, place.v, vsplat(0), vmask_if(true));
    return v3_mul(v3_scale(color, vsplat(undivided_scale(environment->image->format))), texel.color);
}

static struct vvec3 bright_direction(const struct environment *environment, struct draw draw)
{
    struct choice row = distribution_choose(&environment->rows, visplat(0), draw.u);
    struct choice column = distribution_choose(&environment->columns, row.index, draw.v);
    struct vvec3 own = direction_of(environment->light->mapping,
                                    (vfloat_of(column.index) + column.remainder) / (float)environment->columns.count,
                                    (vfloat_of(row.index) + row.remainder) / (float)environment->rows.count);
    struct basis axes = axes_of(environment);
    return environment->is_turned ? basis_to_world(&axes, own) : own;
}

void sky_sample(const struct sky *sky, const struct vvec3 *normal, struct draw draw, struct light_sample *sample)
{
    vmask by_brightness = vmask_if(sky->bright_share == 1);
    if (sky->bright_share == 0.5F) {
        by_brightness = vilt((vint)draw.u, visplat(0));
        draw.u <<= 1;
    }
    struct vvec3 direction = v3_zero();
    if (vany(vnot(by_brightness))) {
        struct basis frame = frame_about(*normal);
        direction = basis_to_world(&frame, cosine_direction(draw));
    }
    if (vany(by_brightness)) {
        direction = v3_select(by_brightness, bright_direction(sky->environment, draw), direction);
    }
    struct vvec3 radiance = sky_radiance(sky, &direction, v3_dot(direction, *normal), &sample->density);
    sample->irradiance = v3_scale(radiance, vonly(vabove_zero(sample->density), 1.0F / sample->density));
    sample->direction = sample->aim = direction;
    sample->distance = vsplat(INFINITY);
}
