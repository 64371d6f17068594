/* worker/render/kernel/integrator/limits.h: the ways in which Cycles gives up light for less noise, for scenes that
 * ask for its pictures. None is on by default. */
#pragma once

#include "worker/render/kernel/integrator/group.h"

/* Caps what the path gains by a light. `since_lit` is 0 for a light that its hit samples, and 1 for one that its ray
 * finds, which lights the hit before. A steered path loses the same share as one that came there by chance. */
LANE_INLINE struct vvec3 limit_gain(const struct rules *rules, const struct path_packet *paths, int32_t since_lit,
                                    struct vvec3 gain)
{
    if (!rules->clamps) {
        return gain;
    }
    vmask indirect = vilt(visplat(since_lit), paths->depth & (DEPTH_SPENT - 1));
    vfloat cap =
        3.0F * vselect(indirect, vsplat(rules->transport->indirect_clamp), vsplat(rules->transport->direct_clamp));
    vfloat sum = v3_dot(v3_abs(gain), v3_abs(paths->weight)) * paths->unsteering;
    return v3_scale(gain, vselect(vabove_zero(cap) & vgt(sum, cap), cap / sum, vsplat(1)));
}

/* A bent normal reflects some rays into the true surface. Cycles drops them, where they would otherwise meet it again.
 */
LANE_INLINE vmask limit_sinking(const struct rules *rules, const struct surface_packet *surface,
                                const struct bsdf_sample *sample)
{
    if (!rules->limits) {
        return vmask_if(false);
    }
    return surface_has(surface, TRAIT_LAYERED) & vnot(vhas_bits(sample->lobe, LOBE_THROUGH)) &
           vabove_zero(sample->density) & vlt(v3_dot(sample->direction, surface->flat), vsplat(0));
}

/* Counts the bounce that made the child. */
LANE_INLINE void limit_bounces(const struct rules *rules, const struct path_packet *parent,
                               const struct bsdf_sample *sample, vmask lanes, struct path_packet *child)
{
    const struct rt_transport *transport = rules->transport;
    vint one = viselect(vhas_bits(sample->lobe, LOBE_DIFFUSE), visplat(1), visplat(1 << 8));
    one = viselect(vhas_bits(sample->lobe, LOBE_THROUGH), visplat(1 << 16), one);
    vint counts = child->bounces_by_kind = viselect(lanes, parent->bounces_by_kind + one, parent->bounces_by_kind);
    child->unsteering = parent->unsteering;
    child->least_density =
        vselect(vabove_zero(sample->density), vmin(sample->density, parent->least_density), parent->least_density);
    if (rules->limits) {
        vmask spent = vilt(visplat((int32_t)transport->diffuse_max), counts & 255) |
                      vilt(visplat((int32_t)transport->glossy_max), counts >> 8 & 255) |
                      vilt(visplat((int32_t)transport->transmission_max), counts >> 16) |
                      vilt(visplat((int32_t)transport->depth_max), child->depth);
        child->depth = viselect(spent, child->depth | DEPTH_SPENT, child->depth);
    }
}

/* Panes stay clear, since shadow rays cross them. */
LANE_INLINE void limit_sharpness(const struct rules *rules, const struct path_packet *paths,
                                 struct surface_packet *surface)
{
    vfloat least = vsqrt(0.5F * vsqrt(vpositive(1.0F - paths->least_density / rules->transport->glossy_blur)));
    vmask lanes = surface_has(surface, TRAIT_LAYERED) &
                  (surface_has(surface, TRAIT_SOLID) | vnot(surface_has(surface, TRAIT_TRANSMITS)));
    surface->finish.roughness = vselect(lanes, vmax(surface->finish.roughness, least), surface->finish.roughness);
    surface->layers.coat_roughness =
        vselect(lanes, vmax(surface->layers.coat_roughness, least), surface->layers.coat_roughness);
}
