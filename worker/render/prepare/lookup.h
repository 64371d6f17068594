/* worker/render/prepare/lookup.h: an image texture at one place, for code that has no packet to fill. */
#pragma once

#include "worker/render/prepare/texturing.h"

struct uv {
    float u, v;
};

/* Takes the weights of the triangle's second and third corners. */
LANE_INLINE struct uv uv_on_triangle(const struct rt_mesh *mesh, uint32_t uv_set, uint32_t triangle, float u, float v)
{
    if (!mesh->uvs[uv_set]) {
        return (struct uv){0, 0};
    }
    const uint32_t *corners = mesh->triangles[triangle];
    const float *a = mesh->uvs[uv_set][corners[0]], *b = mesh->uvs[uv_set][corners[1]];
    const float *c = mesh->uvs[uv_set][corners[2]];
    return (struct uv){a[0] + u * (b[0] - a[0]) + v * (c[0] - a[0]), a[1] + u * (b[1] - a[1]) + v * (c[1] - a[1])};
}

struct lone_span {
    int32_t first, second;
    float blend;
};

LANE_INLINE struct lone_span lone_span_at(const struct texel_map *map, int axis, float u, int32_t size)
{
    enum rt_texture_wrap wrap = map->wraps[axis];
    if (wrap == RT_WRAP_MIRROR) {
        u = 1 - fabsf(u - 2 * floorf(u * 0.5F) - 1);
    } else if (wrap != RT_WRAP_CLAMP) {
        u -= floorf(u);
    }
    u = u > 0 ? u : 0;
    float x = RT_MIN(u, 1) * (float)size - map->centre, whole = floorf(x);
    int32_t first = (int32_t)whole, second = first + 1, last = size - 1;
    bool repeats = wrap == RT_WRAP_REPEAT && map->is_bilinear;
    return (struct lone_span){first < 0 ? (repeats ? last : 0) : RT_MIN(first, last),
                              second > last ? (repeats ? 0 : last) : second, map->is_bilinear ? x - whole : 0};
}

/* Divided, but with its late curve still on. The width is the footprint's, in the mesh's coordinates. */
LANE_INLINE vquad texture_lookup(const struct laid_texture *texture, struct uv at, float width, bool wants_color)
{
    const float(*m)[3] = texture->own_from_mesh;
    if (texture->source->is_transformed) {
        at = (struct uv){m[0][0] * at.u + m[0][1] * at.v + m[0][2], m[1][0] * at.u + m[1][1] * at.v + m[1][2]};
    }
    if (texture->source->udim_tile) {
        float column = floorf(at.u), row = floorf(1 - at.v), number = 1001 + column + 10 * row;
        texture = texture_tile(texture, fabsf(number) < 1e6F ? (int32_t)number : 0);
        at = (struct uv){at.u - column, at.v + row};
    }
    const struct texel_map *map = &texture->map;
    uint32_t level = 0;
    while (width > 0 && level + 1 < map->level_count && width * texture->texels_per_unit >= (float)(2 << level)) {
        level++;
    }
    int32_t columns = (int32_t)side_at_level(map->width, level);
    struct lone_span x = lone_span_at(map, 0, at.u, columns);
    struct lone_span y = lone_span_at(map, 1, at.v, (int32_t)side_at_level(map->height, level));
    struct texel_square square = {y.first * columns, y.second * columns, x.first, x.second, x.blend, y.blend};
    enum texel_coding coding = wants_color ? map->coding : (enum texel_coding)texture->format;
    vquad blend = FOR_CONSTANT_CODING(coding, texels_blend, map->levels[level], square, map->curve);
    return blend /
           (vquad){texture->color_divisor, texture->color_divisor, texture->color_divisor, texture->alpha_divisor};
}
