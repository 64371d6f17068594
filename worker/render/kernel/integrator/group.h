/* worker/render/kernel/integrator/group.h: the rays that go through tracing and shading together, and the rules they
 * follow.
 *
 * Each step of shading is one long chain of dependent operations. So the kernel takes all of a group's packets through
 * one short step before the next, which lets the processor overlap them. */
#pragma once

#include "worker/render/kernel/bsdf/bsdf.h"
#include "worker/render/kernel/light/sky.h"
#include "worker/render/prepare/guide.h"

/* A camera's way of carrying light. The Whitted and path integrators differ only in these. */
struct rules {
    const struct stage *stage;
    const struct rt_view *view;
    const struct rt_transport *transport;
    const struct guide *guide;
    struct sky sky;
    bool bounces;        /* diffuse and glossy surfaces send rays on, and a path never forks */
    bool samples_lights; /* every hit sends shadow rays */
    bool needs_stances;
    bool mis, roulette;
    bool has_lenses;            /* first bounces may send second rays to the guide's */
    bool disperses;             /* some solid does, and there are samples enough for its colours */
    bool limits, clamps, blurs; /* the transport's, as limits.h has them */
    enum bounce_style style;
    int group_packets; /* at most */
    int path_words;    /* how much of a path the scene needs */
    int32_t depth_max, roulette_depth;
    float faint_weight; /* a Whitted ray that counts for less is dropped, or plays roulette */
    bool faint_roulette;
};

/* What a ray would come into if it went through the surface that it hit. Set only in scenes with solids. */
struct boundary {
    vint beyond[SOLIDS_MAX];
    vfloat wavelength;
    struct vvec3 hue; /* by which its weight changes as it takes that wavelength */
    vmask buried;     /* the surface lies inside a smaller solid, and does not count */
};

/* Set only in scenes with shadow catchers or holdouts. */
struct matte_packet {
    vmask caught, held_out;   /* camera rays that meet one */
    struct vvec3 passed_glow; /* of the objects that a ray of the bare scene went through */
};

struct guide_packet {
    struct vvec3 albedo, normal;
};

/* In the order of their channels. */
enum light_pass { LIGHT_DIFFUSE, LIGHT_GLOSSY, LIGHT_TRANSMISSION, LIGHT_EMISSION, LIGHT_PASS_COUNT };

struct sorted_light {
    struct vvec3 by_pass[LIGHT_PASS_COUNT]; /* they add up to the radiance */
    struct vvec3 diffuse_shares[2];         /* of the ray that goes on, and of a second one */
};

struct group {
    const struct rules *rules;
    struct render_control *control;
    struct trail *trails; /* by slot, while the paths are scouts; else NULL */
    int packet_count;
    unsigned hit_packets; /* a bit for each packet in which some ray hits */
    enum ray_spread spread;
    uint64_t ray_count;
    unsigned traces_since_poll;
    bool cancelled;
    bool is_bare, gathers_guides, sorts_light; /* see catcher.h, guides.h and light_passes.h */

    struct path_packet paths[GROUP_PACKETS];
    struct ray_packet rays[GROUP_PACKETS]; /* the paths' rays; `active` says which lanes hold a path */
    struct hit_packet hits[GROUP_PACKETS];
    struct surface_packet surfaces[GROUP_PACKETS];
    struct bsdf bsdfs[GROUP_PACKETS];
    vint stances[GROUP_PACKETS], gleams[GROUP_PACKETS]; /* of the surfaces, if the rules need them */
    struct boundary boundaries[GROUP_PACKETS];
    struct vvec3 radiance[GROUP_PACKETS]; /* that each ray sees, before its weight */
    struct matte_packet mattes[GROUP_PACKETS];
    struct guide_packet guides[GROUP_PACKETS];
    struct sorted_light sorted[GROUP_PACKETS];
};

/* Call after each trace. The control is shared by all threads, so it is touched only now and then. */
static inline void group_count_trace(struct group *group)
{
    if (++group->traces_since_poll == 256) {
        group->traces_since_poll = 0;
        group->cancelled = !render_control_step(group->control);
    }
}

LANE_INLINE vmask group_buried(const struct group *group, int packet)
{
    return group->rules->stage->solids.count ? group->boundaries[packet].buried : vmask_if(false);
}

/* Lanes whose hit may send further rays. */
LANE_INLINE vmask group_may_continue(const struct group *group, int packet)
{
    return vilt(group->paths[packet].depth, visplat(group->rules->depth_max));
}
