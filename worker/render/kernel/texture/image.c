/* Places are worked out across the lanes. Texels are then fetched a lane at a time, with their channels side by side,
 * so the cost follows the lanes in use and each lane may have its own level. */
#include "worker/render/kernel/texture/image.h"

/* A position along one side of an image: the texels on either side of it, and the second one's weight. */
struct texel_span {
    vint first, second;
    vfloat blend;
};

struct squares {
    struct texel_span x, y; /* y counts the rows' first texels */
    vint level;
    unsigned lanes;
};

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

LANE_INLINE struct texel_span span_at(vfloat u, vfloat size, enum rt_texture_wrap wrap, float centre)
{
    vfloat x = wrap_coordinate(u, wrap) * size - centre, whole = vfloor(x), last = size - 1.0F, zero = vsplat(0);
    bool repeats = wrap == RT_WRAP_REPEAT;
    vfloat first = vselect(vlt(whole, zero), repeats ? last : zero, vmin(whole, last));
    vfloat second = vselect(vlt(whole, last), whole + 1.0F, repeats ? zero : last);
    return (struct texel_span){vtruncate(first), vtruncate(second), x - whole};
}

LANE_INLINE struct squares squares_at(const struct texel_map *map, vfloat u, vfloat v, vfloat footprint, float centre,
                                      vmask lanes)
{
    vfloat width = vsplat((float)map->width), height = vsplat((float)map->height);
    vint level = visplat(0);
    if (map->level_count > 1) {
        level = ((vint)vclamp(footprint, 1, (float)(1 << (map->level_count - 1))) >> 23) - 127;
        vfloat shrink = (vfloat)((127 - level) << 23);
        width = vmax(vfloor(width * shrink), vsplat(1));
        height = vmax(vfloor(height * shrink), vsplat(1));
    }
    struct squares squares = {span_at(u, width, map->wraps[0], centre), span_at(v, height, map->wraps[1], centre),
                              level, vbits(lanes)};
    squares.y.first *= vtruncate(width);
    squares.y.second *= vtruncate(width);
    return squares;
}

LANE_INLINE void fetch_lanes(const struct texel_map *map, const struct squares *at, bool blends, vquad *quads,
                             enum texel_coding coding)
{
    FOR_EACH_LANE(lane, blends ? 0 : at->lanes) {
        quads[lane] = texel_at(map->levels[0], at->y.first[lane] + at->x.first[lane], map->curve, coding);
    }
    /* A sky's texels are seldom in a cache, and the loop below is too long for their waits to overlap. */
    FOR_EACH_LANE(lane, blends && coding == CODING_RGB_FLOAT ? at->lanes : 0) {
        const float(*texels)[3] = map->levels[at->level[lane]];
        __builtin_prefetch(texels[at->y.first[lane] + at->x.first[lane]]);
        __builtin_prefetch(texels[at->y.second[lane] + at->x.first[lane]]);
    }
    FOR_EACH_LANE(lane, blends ? at->lanes : 0) {
        struct texel_square square = {at->y.first[lane],  at->y.second[lane], at->x.first[lane],
                                      at->x.second[lane], at->x.blend[lane],  at->y.blend[lane]};
        quads[lane] = texels_blend(map->levels[at->level[lane]], square, map->curve, coding);
    }
}

static struct texel fetch_by_lane(const struct texel_map *map, const struct squares *at, bool blends)
{
    vquad quads[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) {
        quads[lane] = (vquad){0};
    }
    FOR_CONSTANT_CODING(map->coding, fetch_lanes, map, at, blends, quads);
    struct quad_lanes channels = quads_transpose(quads);
    return (struct texel){{channels.x, channels.y, channels.z}, channels.w};
}

LANE_INLINE struct texel gather_bytes(const struct texel_map *map, vint column, vint row)
{
    vuint bytes = (vuint)vigather(map->levels[0], row + column);
    return (struct texel){
        {vfloat_of((vint)bytes & 255), vfloat_of((vint)(bytes >> 8) & 255), vfloat_of((vint)(bytes >> 16) & 255)},
        vfloat_of((vint)(bytes >> 24))};
}

LANE_INLINE struct texel mix(struct texel a, struct texel b, vfloat blend)
{
    return (struct texel){v3_add_scaled(a.color, v3_sub(b.color, a.color), blend),
                          a.alpha + (b.alpha - a.alpha) * blend};
}

/* Where a texel is one word and most lanes want one, gathers give the same bits sooner. */
LANE_INLINE struct texel fetch(const struct texel_map *map, const struct squares *at, bool blends)
{
    if (map->coding != CODING_BYTES || vcount(at->lanes) <= LANES / 2 || vany(vilt(visplat(0), at->level))) {
        return fetch_by_lane(map, at, blends);
    }
    struct texel first = gather_bytes(map, at->x.first, at->y.first);
    if (!blends) {
        return first;
    }
    return mix(
        mix(first, gather_bytes(map, at->x.second, at->y.first), at->x.blend),
        mix(gather_bytes(map, at->x.first, at->y.second), gather_bytes(map, at->x.second, at->y.second), at->x.blend),
        at->y.blend);
}

struct texel image_filter(const struct texel_map *map, vfloat u, vfloat v, vfloat footprint, vmask lanes)
{
    struct squares squares = squares_at(map, u, v, footprint, map->centre, lanes);
    return fetch(map, &squares, map->is_bilinear);
}

LANE_INLINE vfloat height_at(const struct texel_map *map, struct squares *at, vint column, vint row)
{
    at->x.first = column;
    at->y.first = row;
    struct vvec3 color = fetch(map, at, false).color;
    return (color.x + color.y + color.z) * (1.0F / 3);
}

struct image_slope image_step_slope(const struct texel_map *map, vfloat u, vfloat v, vmask lanes)
{
    struct squares at = squares_at(map, u, v, vsplat(0), 0, lanes);
    vint left = at.x.first, top = at.y.first;
    vfloat here = height_at(map, &at, left, top), right = height_at(map, &at, at.x.second, top);
    return (struct image_slope){right - here, height_at(map, &at, left, at.y.second) - here};
}
