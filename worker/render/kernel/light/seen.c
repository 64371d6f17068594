/* Lamps block no ray, so they stay out of the world's tree, and a ray gathers the light of all that it crosses. */
#include "worker/render/kernel/light/choose.h"
#include "worker/render/kernel/light/flat.h"
#include "worker/render/kernel/light/swept.h"
#include "worker/render/trace/line.h"

/* A lamp as rays meet it. */
struct glimpse {
    vmask lanes;
    vfloat density, share;
};

LANE_INLINE vmask in_stretch(const struct lamp_search *search, vfloat distance)
{
    return vgt(distance, search->near) & vle(distance, search->far);
}

LANE_INLINE struct glimpse glimpse_by(const struct source *lamp, struct picks picks, const struct lamp_search *search)
{
    struct vvec3 direction = *search->direction;
    if (lamp->traits & SOURCE_SUN) {
        struct vvec3 chord = v3_add(direction, picks_row(&picks, direction).vector);
        return (struct glimpse){vle(v3_dot(chord, chord), vsplat(2 * lamp->size)) & veq(search->far, vsplat(INFINITY)),
                                cap_density(vsplat(lamp->size)), vsplat(1)};
    }
    struct vvec3 to_center =
        v3_sub(picks_moved(&picks, picks_row(&picks, position).vector, *search->time), *search->origin);
    if (lamp->traits & SOURCE_BALL) {
        struct ball_view ball = ball_view_of(to_center, vsplat(lamp->size));
        vfloat along = v3_dot(to_center, direction);
        struct vvec3 miss = v3_add_scaled(to_center, direction, -along);
        vfloat half_chord = vsqrt(lamp->size * lamp->size - v3_dot(miss, miss));
        return (struct glimpse){in_stretch(search, along + vnegate_where(vnot(ball.inside), half_chord)),
                                cap_density(ball.height), bulb_share(&picks, direction, ball.distance)};
    }
    struct flat_view flat = flat_view_of(&picks, to_center);
    struct vvec3 local = frame_to_local(&flat.axes, direction);
    vfloat distance = flat.center.z / local.z;
    struct vvec3 point = v3_scale(local, distance);
    return (struct glimpse){flat.is_seen & in_stretch(search, distance * SHORT_OF_SOURCE) & flat_holds(&flat, point),
                            flat_density(&flat, distance), flat_share(&flat, point)};
}

static struct glimpse glimpse_of(const struct source *lamp, const struct lamp_search *search)
{
    struct swept_sources room;
    return lamp->keys ? glimpse_by(lamp, swept_picks_of(&room, lamp, search->time), search)
                      : glimpse_by(lamp, picks_of_one(lamp), search);
}

/* Exact steps, so a lane that meets a leaf's box has met all boxes above it, whatever its neighbours do. */
LANE_INLINE vmask meets_box(const struct lamp_search *search, struct vvec3 inverse, const struct rt_box *box)
{
    struct vvec3 lo = v3_mul(v3_sub(v3_splat(box->lo), *search->origin), inverse);
    struct vvec3 hi = v3_mul(v3_sub(v3_splat(box->hi), *search->origin), inverse);
    vfloat enter = vmax(vmax(vmin(lo.x, hi.x), vmin(lo.y, hi.y)), vmax(vmin(lo.z, hi.z), vsplat(0)));
    vfloat leave = vmin(vmin(vmax(lo.x, hi.x), vmax(lo.y, hi.y)), vmax(lo.z, hi.z));
    return search->lanes & vle(enter, leave * (1 + 0x1p-20F)) & vle(enter * SHORT_OF_SOURCE, search->far);
}

struct vvec3 lamps_seen(const struct stage *stage, const struct lamp_search *search)
{
    const struct lighting *lighting = &stage->lighting;
    struct vvec3 size = safe_inverse_size(*search->direction), radiance = v3_zero();
    struct vvec3 inverse = {vflip_sign(size.x, search->direction->x), vflip_sign(size.y, search->direction->y),
                            vflip_sign(size.z, search->direction->z)};
    for (uint32_t index = 0; index < lighting->visible_lamps.node_count;) {
        const struct lamp_node *node = &lighting->visible_lamps.nodes[index];
        vmask lanes = meets_box(search, inverse, &node->box);
        index = vany(lanes) ? index + 1 : node->after;
        if (node->source_index == RT_NONE || !vany(lanes)) {
            continue;
        }
        const struct source *lamp = &lighting->sources[node->source_index];
        struct glimpse glimpse = glimpse_of(lamp, search);
        if (search->stance && vany(lanes & glimpse.lanes & search->shared)) {
            vint branches = visplat((int32_t)lamp->branch_index);
            glimpse.density *=
                light_tree_chance(&lighting->tree, (struct lit_point){search->origin, search->stance, search->gleam},
                                  &branches, lanes & glimpse.lanes & search->shared);
        }
        vfloat kept = vpositive(search->bounce_density / (search->bounce_density + glimpse.density));
        kept = vonly(vmask_if(!(lamp->traits & SOURCE_UNBLOCKED)), kept);
        vfloat share = glimpse.share * vselect(search->shared, kept, vsplat(1));
        radiance = v3_select(lanes & glimpse.lanes, v3_add_scaled(radiance, v3_splat(lamp->color), share), radiance);
    }
    return radiance;
}
