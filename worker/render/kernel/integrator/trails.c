#include "worker/render/kernel/integrator/trails.h"

LANE_INLINE struct rt_vec3 lane_of(const struct vvec3 *vectors, unsigned lane)
{
    return rt_vec3(vectors->x[lane], vectors->y[lane], vectors->z[lane]);
}

/* 0 for what is no sane number. */
LANE_INLINE vfloat mean_size(struct vvec3 color)
{
    vfloat size = v3_dot(v3_abs(color), v3_all(vsplat(1.0F / 3)));
    return vonly(vlt(size, vsplat(1e30F)), size);
}

void trails_note(const struct group *group, int packet)
{
    const struct path_packet *paths = &group->paths[packet];
    vmask hit = group->surfaces[packet].hit, is_past_pane = vabove_zero(paths->since_bounce);
    struct vvec3 start = v3_add_scaled(paths->origin, paths->direction, -paths->since_bounce);
    vfloat length = vselect(is_past_pane, paths->since_bounce, vselect(hit, group->hits[packet].t, vsplat(INFINITY)));
    vfloat gain = mean_size(group->radiance[packet]), weight = mean_size(paths->weight);
    vfloat matte = vany(hit) ? vonly(hit, bsdf_matte_share(&group->bsdfs[packet])) : vsplat(0);
    unsigned lenses = vany(hit) ? vbits(hit & bsdf_is_lens(&group->bsdfs[packet])) : 0;
    FOR_EACH_LANE(lane, vbits(group->rays[packet].active)) {
        struct trail *trail = &group->trails[paths->slot[lane]];
        trail->total += gain[lane];
        trail->seen = trail->ray_count++ ? trail->seen : gain[lane];
        if (trail->opening.ray_count) {
            trail->opening.ray_count++;
            trail->opening.gain += gain[lane];
        } else if (trail->ray_count == 2 && paths->bounce_density[lane] > 0 && trail->last_matte > 0) {
            trail->opening =
                (struct opening){1, gain[lane], lenses >> lane & 1, (uint32_t)group->hits[packet].object[lane]};
        }
        if (group->spread != RAYS_FROM_CAMERA && trail->stride_count < TRAIL_STRIDES) {
            trail->strides[trail->stride_count++] = (struct stride){.start = lane_of(&start, lane),
                                                                    .direction = lane_of(&paths->direction, lane),
                                                                    .length = length[lane],
                                                                    .density = paths->bounce_density[lane],
                                                                    .matte = trail->last_matte,
                                                                    .stance = paths->bounce_stance[lane],
                                                                    .weight = weight[lane],
                                                                    .gain = gain[lane]};
        }
        trail->last_matte = matte[lane];
    }
}
