#include "worker/render/kernel/guide/lens.h"

#include "worker/render/kernel/light/sky.h"

/* In a narrower window, rounding would decide whether a direction is inside. */
#define SINE_MIN 0x1p-6F

/* About how far the lens reaches from its centre along a unit vector. */
LANE_INLINE vfloat radius_along(const struct lens *lens, struct vvec3 unit)
{
    return v3_dot(v3_mul(unit, unit), v3_splat(lens->radii));
}

LANE_INLINE vfloat window_size(const struct lens_window *window)
{
    return 2.0F * window->turns * (window->high - window->low) * window->appeal;
}

/* Where a lens lies. */
struct sighting {
    struct vvec3 way; /* unit */
    vfloat nearness;  /* 1 over the distance */
};

/* Any window will do, as long as drawing and density agree on it. Leaves the edge and the appeal. */
LANE_INLINE void frame_window(struct lens_window *window, const struct lens *lens, const struct basis *frame,
                              const struct sighting *at)
{
    struct vvec3 local = frame_to_local(frame, at->way);
    vfloat ring = vsqrt(local.x * local.x + local.y * local.y), inverse = 1.0F / ring;
    vmask has_bearing = vgt(ring, vsplat(1e-6F));
    window->x = vselect(has_bearing, local.x * inverse, vsplat(1));
    window->y = vonly(has_bearing, local.y * inverse);
    struct vvec3 across = v3_add_scaled(v3_scale(frame->v, window->x), frame->u, -window->y);
    vfloat radius = radius_along(lens, across), wide = vmax(radius * at->nearness * inverse, vsplat(SINE_MIN));
    /* Along any three square axes, the radii add up alike. */
    vfloat upright = lens->radii.x + lens->radii.y + lens->radii.z - radius_along(lens, at->way) - radius;
    vfloat tall = vclamp(upright * at->nearness, SINE_MIN, 1);
    window->turns = vselect(vlt(wide, vsplat(1)), wide * (1 / (2 * PI) + 0.07F * wide * wide * wide), vsplat(0.5F));
    vfloat middle = local.z * (1.0F - 0.6F * tall * tall), spread = ring * tall;
    vfloat low = vclamp(middle - spread, 0, 1), high = vclamp(middle + spread, 0, 1);
    window->low = low * low;
    window->high = vselect(vlt(ring, tall) & vabove_zero(local.z), vsplat(1), high * high);
}

/* In short loops, whose turns the processor can overlap. */
void lenses_view(struct lens_view *view, const struct guide *guide, const struct vvec3 *position,
                 const struct vvec3 *normal)
{
    struct sighting sightings[LENSES_MAX];
    view->frame = frame_about(*normal);
    view->count = guide->lens_count;
    for (uint32_t index = 0; index < view->count; index++) {
        struct vvec3 way = v3_sub(v3_splat(guide->lenses[index].center), *position);
        vfloat nearness = 1.0F / vmax(v3_length(way), vsplat(1e-30F));
        sightings[index] = (struct sighting){v3_scale(way, nearness), nearness};
    }
    for (uint32_t index = 0; index < view->count; index++) {
        view->windows[index].appeal = vgather(guide->lens_appeals, nearest_facing(sightings[index].way));
    }
    for (uint32_t index = 0; index < view->count; index++) {
        frame_window(&view->windows[index], &guide->lenses[index], &view->frame, &sightings[index]);
    }
    vfloat total = vsplat(0);
    for (struct lens_window *window = view->windows; window < view->windows + view->count; window++) {
        vfloat size = vpositive(window_size(window));
        window->edge = angle_of_turns(window->turns);
        window->appeal = vonly(vabove_zero(size), window->appeal);
        total += size;
    }
    view->total = total;
}

struct vvec3 lenses_draw(const struct lens_view *view, const struct draw *draw)
{
    vfloat target = fraction_of(draw->u) * view->total, passed = vsplat(0), start = passed;
    struct lens_window chosen = view->windows[0];
    for (const struct lens_window *window = view->windows; window < view->windows + view->count; window++) {
        vmask reaches = vle(passed, target) & vabove_zero(window->appeal);
        start = vselect(reaches, passed, start);
#pragma GCC unroll 8
        for (size_t word = 0; word < sizeof chosen / sizeof(vfloat); word++) {
            ((vfloat *)&chosen)[word] = vselect(reaches, ((const vfloat *)window)[word], ((vfloat *)&chosen)[word]);
        }
        passed += vpositive(window_size(window));
    }
    vfloat side = vclamp(2.0F * (target - start) / window_size(&chosen) - 1.0F, -1, 1) * chosen.turns;
    struct angle turn = angle_of_turns(side);
    vfloat square = vclamp(vmix(chosen.low, chosen.high, fraction_of(draw->v)), 0, 1), ring = vsqrt(1.0F - square);
    struct vvec3 local = {(chosen.x * turn.cos - chosen.y * turn.sin) * ring,
                          (chosen.x * turn.sin + chosen.y * turn.cos) * ring, vsqrt(square)};
    return basis_to_world(&view->frame, local);
}

vfloat lenses_density(const struct lens_view *view, const struct vvec3 *direction)
{
    struct vvec3 local = frame_to_local(&view->frame, *direction);
    vfloat square = local.z * local.z, sum = vsplat(0);
    for (const struct lens_window *window = view->windows; window < view->windows + view->count; window++) {
        vfloat along = local.x * window->x + local.y * window->y, across = local.y * window->x - local.x * window->y;
        vmask inside = vle(vabs(across) * window->edge.cos, along * window->edge.sin) & vge(square, window->low) &
                       vle(square, window->high);
        sum += vonly(inside, window->appeal);
    }
    return sum * vpositive(local.z) / (PI * view->total);
}
