/* worker/render/kernel/bsdf/specular.h: the rays that mirrors, metals and glass send on. */
#pragma once

#include "worker/render/kernel/surface/surface.h"

struct branch {
    struct vvec3 direction;
    struct vvec3 factor; /* black in lanes that have no such ray */
    vint medium;
};

struct specular_branches {
    struct branch reflected, refracted;
};

#define specular_branch ISA_NAME(specular_branch)

/* For lanes with TRAIT_SPECULAR. The others get black factors. */
void specular_branch(const struct rt_scene *scene, const struct path_packet *paths,
                     const struct surface_packet *surface, vmask lanes, struct specular_branches *branches);
