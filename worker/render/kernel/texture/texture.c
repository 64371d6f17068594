#include "worker/render/kernel/texture/texture.h"

#include "worker/render/kernel/texture/noise.h"

/* A position along one side of an image: the texels on either side of it, and the second one's weight. */
struct span {
    vint first, second;
    vfloat blend;
};

LANE_INLINE struct vvec3 fetch(const struct rt_image *image, vint column, vint row)
{
    vint index = row * (int32_t)image->width + column;
    if (image->format == RT_TEXELS_RGBA8) {
        return bytes_to_color(vigather(image->texels, index));
    }
    const float *texels = image->texels;
    index *= 3;
    return (struct vvec3){vgather(texels, index), vgather(texels + 1, index), vgather(texels + 2, index)};
}

/* Into [0, 1], also from NaN. */
LANE_INLINE vfloat wrap_coordinate(vfloat u, enum rt_texture_wrap wrap)
{
    if (wrap == RT_WRAP_MIRROR) {
        u = 1.0F - vabs(u - 2.0F * vfloor(u * 0.5F) - 1.0F);
    } else if (wrap != RT_WRAP_CLAMP) {
        u -= vfloor(u);
    }
    return vclamp(u, 0, 1);
}

LANE_INLINE struct span span_at(vfloat u, uint32_t size, enum rt_texture_wrap wrap, bool between_centres)
{
    vfloat x = wrap_coordinate(u, wrap) * (float)size - (between_centres ? 0.5F : 0.0F), whole = vfloor(x);
    int32_t last = (int32_t)size - 1;
    vint first = vtruncate(whole), second = first + 1;
    if (wrap == RT_WRAP_REPEAT) {
        first = viselect(vilt(first, visplat(0)), visplat(last), first);
        second = viselect(vilt(visplat(last), second), visplat(0), second);
    }
    return (struct span){viclamp(first, 0, last), viclamp(second, 0, last), x - whole};
}

struct vvec3 image_nearest(const struct rt_image *image, vfloat u, vfloat v)
{
    return fetch(image, span_at(u, image->width, RT_WRAP_CLAMP, false).first,
                 span_at(v, image->height, RT_WRAP_CLAMP, false).first);
}

LANE_INLINE struct vvec3 mix(struct vvec3 a, struct vvec3 b, vfloat blend)
{
    return v3_add_scaled(a, v3_sub(b, a), blend);
}

struct vvec3 texture_texel(const struct rt_scene *scene, const struct rt_texture *texture, vfloat u, vfloat v)
{
    const struct rt_image *image = scene->images[texture->image_index];
    bool bilinear = texture->filter == RT_FILTER_BILINEAR, centred = bilinear && texture->wrap != RT_WRAP_COURSE;
    struct span x = span_at(u, image->width, texture->wrap, centred);
    struct span y = span_at(v, image->height, texture->wrap, centred);
    struct vvec3 nearest = fetch(image, x.first, y.first);
    if (!bilinear) {
        return nearest;
    }
    return mix(mix(nearest, fetch(image, x.second, y.first), x.blend),
               mix(fetch(image, x.first, y.second), fetch(image, x.second, y.second), x.blend), y.blend);
}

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

struct vvec3 texture_color(const struct rt_scene *scene, const struct rt_texture *texture,
                           const struct texture_place *place)
{
    struct vvec3 color, point = place->point;
    if (texture->kind == RT_TEXTURE_IMAGE) {
        color = texture_texel(scene, texture, place->u, place->v);
        color =
            (struct vvec3){color.x / texture->normalizer, color.y / texture->normalizer, color.z / texture->normalizer};
    } else if (texture->kind == RT_TEXTURE_PERLIN) {
        color = v3_all(noise_value(texture, point));
    } else {
        vint parity = checker_cell(texture, point.x) ^ checker_cell(texture, point.y) ^ checker_cell(texture, point.z);
        color = v3_select(vhas_bits(parity, 1), v3_splat(texture->black), v3_splat(texture->white));
    }
    return color_undo_curve(color, texture->curve);
}

LANE_INLINE vfloat height_at(const struct rt_image *image, vint column, vint row)
{
    struct vvec3 texel = fetch(image, column, row);
    return (texel.x + texel.y + texel.z) * (1.0F / 3);
}

struct texture_slope texture_image_slope(const struct rt_scene *scene, const struct rt_texture *texture, vfloat u,
                                         vfloat v)
{
    const struct rt_image *image = scene->images[texture->image_index];
    struct span x = span_at(u, image->width, texture->wrap, false), y = span_at(v, image->height, texture->wrap, false);
    vfloat here = height_at(image, x.first, y.first);
    return (struct texture_slope){height_at(image, x.second, y.first) - here,
                                  height_at(image, x.first, y.second) - here};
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
