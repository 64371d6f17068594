#include "worker/render/kernel/texture/texture.h"

#include "worker/render/kernel/texture/noise.h"

LANE_INLINE vfloat undo_curve(vfloat value, enum rt_texture_curve curve)
{
    if (curve == RT_CURVE_GAMMA_22) {
        return vpow(value, vsplat(2.2F));
    }
    vfloat bright = vpow((value + 0.055F) * (1 / 1.055F), vsplat(2.4F));
    return vselect(vle(value, vsplat(0.04045F)), value * (1 / 12.92F), bright);
}

struct vvec3 color_undo_curve(struct vvec3 color, enum rt_texture_curve curve)
{
    if (curve == RT_CURVE_LINEAR) {
        return color;
    }
    return (struct vvec3){undo_curve(color.x, curve), undo_curve(color.y, curve), undo_curve(color.z, curve)};
}

static vfloat noise_value(const struct rt_texture *texture, struct vvec3 point)
{
    vfloat sum = vsplat(0);
    float frequency = 1;
    for (uint32_t octave = 0; octave < texture->octave_count; octave++) {
        sum += perlin_noise(v3_scale(point, vsplat(texture->scale * frequency))) * (1 / frequency);
        frequency *= 2;
    }
    return vselect(vmask_if(texture->noise_is_absolute), vabs(sum), (sum + 1.0F) * 0.5F);
}

LANE_INLINE vint checker_cell(const struct rt_texture *texture, vfloat coordinate)
{
    return vtruncate(vclamp((coordinate + texture->checker_offset) * texture->scale, -0x1p30F, 0x1p30F));
}

static struct texel pattern_value(const struct rt_texture *texture, struct vvec3 point)
{
    struct texel texel;
    if (texture->kind == RT_TEXTURE_PERLIN) {
        texel.color = v3_all(noise_value(texture, point));
    } else {
        vint parity = checker_cell(texture, point.x) ^ checker_cell(texture, point.y) ^ checker_cell(texture, point.z);
        texel.color = v3_select(vhas_bits(parity, 1), v3_splat(texture->black), v3_splat(texture->white));
    }
    texel.alpha = texel_part(&texel, RT_PART_LUMINANCE);
    texel.color = color_undo_curve(texel.color, texture->curve);
    return texel;
}

LANE_INLINE struct texel image_value(const struct laid_texture *texture, vfloat u, vfloat v, vfloat width, vmask lanes)
{
    struct texel texel = image_filter(&texture->map, u, v, width * texture->texels_per_unit, lanes);
    struct vvec3 *color = &texel.color;
    if (texture->color_divisor != 1) {
        float divisor = texture->color_divisor;
        *color = (struct vvec3){color->x / divisor, color->y / divisor, color->z / divisor};
    }
    if (texture->late_curve != RT_CURVE_LINEAR) {
        *color = color_undo_curve(*color, texture->late_curve);
    }
    texel.alpha /= texture->alpha_divisor;
    return texel;
}

static struct texel tiled_value(const struct laid_texture *first, const struct texture_place *place)
{
    vfloat column = vfloor(place->u), row = vfloor(1.0F - place->v);
    vint numbers = vtruncate(vclamp(1001.0F + column + 10.0F * row, 0, 1e6F));
    struct texel texel = {0};
    for (unsigned rest = vbits(place->lanes); rest;) {
        int32_t number;
        vmask alike = take_alike(&rest, place->lanes, &numbers, &number);
        struct texel own =
            image_value(texture_tile(first, number), place->u - column, place->v + row, place->width, alike);
        texel = (struct texel){v3_select(alike, own.color, texel.color), vselect(alike, own.alpha, texel.alpha)};
    }
    return texel;
}

struct texel texture_value(const struct laid_texture *texture, const struct texture_place *place)
{
    if (texture->source->kind != RT_TEXTURE_IMAGE) {
        return pattern_value(texture->source, place->point);
    }
    return texture->source->udim_tile ? tiled_value(texture, place)
                                      : image_value(texture, place->u, place->v, place->width, place->lanes);
}

struct vvec3 texture_undivided(const struct laid_texture *texture, const struct texture_place *place)
{
    const struct texel_map *map = &texture->map;
    struct texel_map stored;
    if (map->curve) {
        stored = *map;
        stored.coding = (enum texel_coding)texture->format;
        map = &stored;
    }
    struct texel texel = image_filter(map, place->u, place->v, vsplat(0), place->lanes);
    return v3_scale(texel.color, vsplat(undivided_scale(texture->format)));
}

struct vvec3 texture_gradient(const struct rt_texture *texture, struct vvec3 point)
{
    if (texture->kind != RT_TEXTURE_PERLIN) {
        return v3_zero();
    }
    /* The scene format fixes this step. */
    const float step = 0.001F;
    struct vvec3 ahead = {
        noise_value(texture, (struct vvec3){point.x + step, point.y, point.z}),
        noise_value(texture, (struct vvec3){point.x, point.y + step, point.z}),
        noise_value(texture, (struct vvec3){point.x, point.y, point.z + step}),
    };
    return v3_scale(v3_sub(ahead, v3_all(noise_value(texture, point))), vsplat(1 / step));
}
