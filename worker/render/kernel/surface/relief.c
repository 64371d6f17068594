#include "worker/render/kernel/surface/relief.h"

/* How the point moves with the texture's own coordinates. */
struct axes {
    struct vvec3 along_u, along_v;
};

static struct axes axes_of(const struct chart *chart, const struct laid_texture *texture)
{
    if (!texture->source->is_transformed) {
        return (struct axes){chart->along_u, chart->along_v};
    }
    const float(*m)[3] = texture->own_from_mesh;
    float inverse = 1 / (m[0][0] * m[1][1] - m[0][1] * m[1][0]);
    return (struct axes){
        v3_add_scaled(v3_scale(chart->along_u, vsplat(m[1][1] * inverse)), chart->along_v, vsplat(-m[1][0] * inverse)),
        v3_add_scaled(v3_scale(chart->along_v, vsplat(m[0][0] * inverse)), chart->along_u, vsplat(-m[0][1] * inverse)),
    };
}

static struct axes axes_in_world(const struct object_hits *on, struct axes axes)
{
    return (struct axes){world_vector(on->object, on->placement, axes.along_u, on->time),
                         world_vector(on->object, on->placement, axes.along_v, on->time)};
}

/* The course's maps ignore their normalizer. */
static struct vvec3 tilt_at(const struct laid_texture *texture, const struct texture_place *place)
{
    if (!texture_is_course(texture)) {
        return v3_sub(v3_scale(texture_value(texture, place).color, vsplat(2)), v3_all(vsplat(1)));
    }
    float half_range = texture->alpha_divisor > 1 ? 127.5F : 0.5F;
    return v3_sub(v3_scale(texture_undivided(texture, place), vsplat(1 / half_range)), v3_all(vsplat(1)));
}

/* In object space. */
static struct vvec3 normal_from_map(const struct chart *chart, const struct laid_texture *texture,
                                    const struct texture_place *place, struct vvec3 normal, bool green_is_up)
{
    struct map_frame frame;
    if (!green_is_up && texture_is_course(texture)) {
        struct axes axes = axes_of(chart, texture);
        frame = (struct map_frame){v3_unit_of_any(axes.along_u), v3_unit_of_any(axes.along_v), chart->has_tangents};
    } else {
        frame = chart_frame(chart, texture, normal);
        frame.green = green_is_up ? frame.green : v3_negate(frame.green);
    }
    struct vvec3 tilt = tilt_at(texture, place);
    float strength = texture->source->strength;
    return v3_only(frame.is_known,
                   v3_combine(frame.red, tilt.x * strength, frame.green, tilt.y * strength, normal, tilt.z));
}

static struct vvec3 normal_from_bumps(const struct laid_texture *texture, const struct texture_place *place,
                                      struct axes axes, struct vvec3 normal)
{
    struct image_slope slope = image_step_slope(&texture->map, place->u, place->v, place->lanes);
    float strength = texture->source->strength * undivided_scale(texture->format);
    struct vvec3 bumped = v3_cross(v3_add_scaled(axes.along_v, normal, slope.along_v * strength),
                                   v3_add_scaled(axes.along_u, normal, slope.along_u * strength));
    return v3_negate_where(vlt(v3_dot(bumped, normal), vsplat(0)), bumped);
}

static vfloat height_beside(const struct laid_texture *texture, struct texture_place place, vfloat u, vfloat v)
{
    place.u += u;
    place.v += v;
    struct texel texel = texture_value(texture, &place);
    return texel_part(&texel, texture_part(texture, RT_PART_LUMINANCE));
}

/* The surface gradient of Mikkelsen, "Bump Mapping Unparametrized Surfaces on the GPU", 2010. Differences reach a texel
 * each way, or the footprint if that is wider, which leaves no terraces. */
static struct vvec3 normal_from_heights(const struct laid_texture *texture, const struct texture_place *place,
                                        struct axes axes, struct vvec3 normal)
{
    vfloat zero = vsplat(0), texels = vsplat(1);
    if (texture->map.level_count > 1) {
        texels = vmax(place->width * texture->texels_per_unit, texels);
    }
    vfloat u = texels / (float)texture->map.width, v = texels / (float)texture->map.height;
    vfloat along_u = (height_beside(texture, *place, u, zero) - height_beside(texture, *place, -u, zero)) / u;
    vfloat along_v = (height_beside(texture, *place, zero, v) - height_beside(texture, *place, zero, -v)) / v;
    struct vvec3 for_u = v3_cross(axes.along_v, normal), for_v = v3_cross(normal, axes.along_u);
    vfloat scale = -0.5F * texture->source->strength / v3_dot(axes.along_u, for_u);
    return v3_add_scaled(v3_add_scaled(normal, for_u, along_u * scale), for_v, along_v * scale);
}

/* A sphere's patterns and the course's bumps on it lie in world space, and those of other shapes in their own. */
static struct vvec3 bent_normal(struct chart *chart, const struct laid_texture *texture, enum rt_normal_mode mode,
                                struct vvec3 object_normal)
{
    const struct object_hits *on = chart->on;
    struct texture_place place = chart_place(chart, texture);
    bool is_image = texture->source->kind == RT_TEXTURE_IMAGE;
    if (is_image && (mode == RT_NORMAL_MAP_GREEN_UP || mode == RT_NORMAL_MAP_GREEN_DOWN)) {
        return world_normal(
            on, normal_from_map(chart, texture, &place, v3_unit_of_any(object_normal), mode == RT_NORMAL_MAP_GREEN_UP));
    }
    bool in_world = on->object->shape == RT_SHAPE_SPHERE || (is_image && mode == RT_NORMAL_HEIGHT);
    struct vvec3 normal = v3_unit_of_any(in_world ? world_normal(on, object_normal) : object_normal), bent;
    if (is_image) {
        struct axes axes = in_world ? axes_in_world(on, axes_of(chart, texture)) : axes_of(chart, texture);
        bent = (mode == RT_NORMAL_HEIGHT ? normal_from_heights : normal_from_bumps)(texture, &place, axes, normal);
        bent = v3_only(chart->has_tangents, bent);
    } else {
        struct vvec3 gradient = texture_gradient(texture->source, place.point);
        bent = v3_add_scaled(normal, v3_across(gradient, normal), vsplat(-texture->source->strength));
    }
    return in_world ? bent : world_normal(on, bent);
}

void relief_bend(struct chart *chart, const struct laid_texture *texture, enum rt_normal_mode mode,
                 struct vvec3 object_normal, struct vvec3 *normal)
{
    struct vvec3 bent = bent_normal(chart, texture, mode, object_normal);
    vfloat size = vabs(bent.x) + vabs(bent.y) + vabs(bent.z);
    *normal = v3_select(chart->on->lanes & vabove_zero(size) & vlt(size, vsplat(INFINITY)), bent, *normal);
}
