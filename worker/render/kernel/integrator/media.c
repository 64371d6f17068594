#include "worker/render/kernel/integrator/media.h"

#define ENDLESS 1e30F
#define REDDEST_NM 650.0F
#define BLUEST_NM 430.0F

/* Beer's law. */
LANE_INLINE struct vvec3 left_after(struct vvec3 absorption, vfloat length)
{
    return (struct vvec3){vexp(-absorption.x * length), vexp(-absorption.y * length), vexp(-absorption.z * length)};
}

/* For a field of the list's first solid, that field of each lane's. */
LANE_INLINE vfloat field_of(const struct solids *solids, const void *field, vint solid)
{
    return vgather(field, viclamp(solid, 0, (int32_t)solids->count) * (int32_t)(sizeof(struct solid) / sizeof(float)));
}

struct vvec3 media_left_after(const struct solids *solids, const vint *solid, const vfloat *length)
{
    struct vvec3 left = v3_all(vsplat(1));
    vmask inside = vilt(*solid, visplat(NO_SOLID));
    for (unsigned rest = vbits(inside); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, inside, solid, &index);
        struct rt_vec3 absorption = solids->list[index].absorption;
        if (!rt_is_zero(absorption)) {
            left = v3_select(alike, left_after(v3_splat(absorption), vmin(*length, vsplat(ENDLESS))), left);
        }
    }
    return left;
}

void media_absorb(struct group *group, int packet)
{
    const struct stage *stage = group->rules->stage;
    struct path_packet *paths = &group->paths[packet];
    vfloat length = vselect(group->surfaces[packet].hit, group->hits[packet].t, vsplat(ENDLESS));
    vmask inside = group->rays[packet].active & vilt(visplat(-1), paths->medium);
    for (unsigned rest = vbits(inside); rest;) {
        int32_t index;
        vmask alike = take_alike(&rest, inside, &paths->medium, &index);
        struct rt_vec3 absorption = stage->scene->materials[index].absorption;
        if (!rt_is_zero(absorption)) {
            paths->weight =
                v3_select(alike, v3_mul(paths->weight, left_after(v3_splat(absorption), length)), paths->weight);
        }
    }
    if (stage->solids.count) {
        paths->weight = v3_mul(paths->weight, media_left_after(&stage->solids, &paths->solids[0], &length));
    }
}

/* A full list forgets its largest. */
LANE_INLINE void list_add(vint *list, vint solid)
{
    for (int place = 0; place < SOLIDS_MAX; place++) {
        vmask before = vilt(solid, list[place]);
        vint displaced = viselect(before, list[place], solid);
        list[place] = viselect(before, solid, list[place]);
        solid = displaced;
    }
}

LANE_INLINE void list_remove(vint *list, vint solid)
{
    for (int place = 0; place + 1 < SOLIDS_MAX; place++) {
        list[place] = viselect(vilt(list[place], solid), list[place], list[place + 1]);
    }
    list[SOLIDS_MAX - 1] = viselect(vilt(list[SOLIDS_MAX - 1], solid), list[SOLIDS_MAX - 1], visplat(NO_SOLID));
}

LANE_INLINE vmask list_holds(const vint *list, vint solid)
{
    vmask holds = vmask_if(false);
    for (int place = 0; place < SOLIDS_MAX; place++) {
        holds |= vieq(list[place], solid);
    }
    return holds;
}

/* One solid's faces may be spread over several objects. So where the list lacks the solid, this gives one of the same
 * material, or else the fallback. */
static vint listed_as(const struct solids *solids, const vint *list, vint solid, vint fallback)
{
    vmask listed = list_holds(list, solid) | vieq(solid, visplat(NO_SOLID));
    if (vany(vnot(listed))) {
        vint material = (vint)field_of(solids, &solids->list->material_index, solid);
        for (int place = SOLIDS_MAX - 1; place >= 0; place--) {
            vmask alike = vieq((vint)field_of(solids, &solids->list->material_index, list[place]), material);
            fallback = viselect(alike, list[place], fallback);
        }
    }
    return viselect(listed, solid, fallback);
}

/* Where two solids touch, a ray meets the face by which it enters. Looking back finds the one by which it leaves. */
static vint solid_ending_at(struct group *group, int packet, vmask lanes)
{
    const struct stage *stage = group->rules->stage;
    const struct surface_packet *surface = &group->surfaces[packet];
    const struct hit_packet *hits = &group->hits[packet];
    struct ray_packet back = group->rays[packet];
    back.origin = v3_sub(surface->position, surface->lift);
    back.direction = surface->flat;
    back.t_max = 8.0F * v3_length(surface->lift) + vonly(lanes, hits->t) * 0x1p-17F;
    back.active = lanes;
    struct hit_packet found;
    trace_closest(stage->world, &back, 1, RAYS_SCATTERED, &found);
    group->ray_count += (unsigned)__builtin_popcount(vbits(lanes));
    vint ending = visplat(NO_SOLID);
    FOR_EACH_LANE(lane, vbits(vilt(visplat(-1), found.object))) {
        bool is_other = found.object[lane] != hits->object[lane] || found.part[lane] != hits->part[lane];
        if (is_other && stage->placements[found.object[lane]].traits & TRAIT_SOLID) {
            ending[lane] = (int32_t)stage->solids.of_objects[found.object[lane]];
        }
    }
    return ending;
}

/* Gives the lanes a wavelength, and the colour that it stands for: three ramps, which each average 1. */
static void choose_wavelength(const struct path_packet *paths, vmask lanes, struct boundary *boundary)
{
    vfloat along = fraction_of(draw_pair(paths->sampler, DRAW_WAVELENGTH).u), ramp = (along - 0.5F) * 9.0F;
    vfloat red = vclamp(-ramp, 0, 3), blue = vclamp(ramp, 0, 3);
    boundary->wavelength = vselect(lanes, vmix(vsplat(REDDEST_NM), vsplat(BLUEST_NM), along), boundary->wavelength);
    boundary->hue = v3_select(lanes, (struct vvec3){red, 3.0F - red - blue, blue}, boundary->hue);
}

/* With Cauchy's law, as KHR_materials_dispersion has it. */
static vfloat index_ratio(const struct rules *rules, const struct path_packet *paths, vmask lanes,
                          struct boundary *boundary)
{
    const struct solids *solids = &rules->stage->solids;
    vfloat near = field_of(solids, &solids->list->index, paths->solids[0]),
           far = field_of(solids, &solids->list->index, boundary->beyond[0]);
    if (rules->disperses) {
        vfloat near_spread = field_of(solids, &solids->list->dispersion, paths->solids[0]);
        vfloat far_spread = field_of(solids, &solids->list->dispersion, boundary->beyond[0]);
        vmask splits = lanes & vabove_zero(vabs(near_spread) + vabs(far_spread));
        choose_wavelength(paths, splits & veq(paths->wavelength, vsplat(0)), boundary);
        vfloat shift = vonly(splits, 523655.0F / (boundary->wavelength * boundary->wavelength) - 1.5168F);
        near = vmax(near + near_spread * shift, vmin(near, vsplat(1)));
        far = vmax(far + far_spread * shift, vmin(far, vsplat(1)));
    }
    return far / near;
}

void media_find_boundaries(struct group *group, int packet)
{
    const struct solids *solids = &group->rules->stage->solids;
    struct path_packet *paths = &group->paths[packet];
    struct surface_packet *surface = &group->surfaces[packet];
    struct boundary *boundary = &group->boundaries[packet];
    vmask lanes = surface_has(surface, TRAIT_SOLID), leaves = lanes & surface->leaving, enters = lanes & vnot(leaves);
    vint none = visplat(NO_SOLID), solid = none;
    if (vany(lanes)) {
        solid = viselect(
            lanes,
            vigather((const int32_t *)solids->of_objects, viselect(lanes, group->hits[packet].object, visplat(0))),
            none);
    }
    /* A path that started inside a solid learns so here. */
    vmask in_air = vieq(paths->solids[0], none);
    paths->solids[0] = viselect(leaves & in_air, solid, paths->solids[0]);
    memcpy(boundary->beyond, paths->solids, sizeof boundary->beyond);
    boundary->wavelength = paths->wavelength;
    boundary->hue = v3_all(vsplat(1));
    boundary->buried = vmask_if(false);
    if (!vany(lanes)) {
        return;
    }
    vint ending = viselect(leaves, solid, none);
    if (vany(enters & vnot(in_air))) {
        ending = viselect(leaves, solid, solid_ending_at(group, packet, enters & vnot(in_air)));
    }
    list_remove(boundary->beyond, listed_as(solids, paths->solids, ending, viselect(leaves, paths->solids[0], none)));
    list_add(boundary->beyond, viselect(enters, solid, none));
    boundary->buried = lanes & vieq(paths->solids[0], boundary->beyond[0]);
    surface->lit &= vnot(boundary->buried);
    surface->layers.index = vselect(lanes, index_ratio(group->rules, paths, lanes & vnot(boundary->buried), boundary),
                                    surface->layers.index);
}
