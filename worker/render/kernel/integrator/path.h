/* worker/render/kernel/integrator/path.h: a ray with all that it carries from its sample and its earlier bounces. */
#pragma once

#include "worker/render/kernel/sampling/random.h"

struct path_packet {
    struct vvec3 origin;
    struct vvec3 direction; /* made unit just before it is traced */
    struct vvec3 weight;    /* by which what the ray sees counts in its sample */
    vfloat time;
    struct sampler sampler;
    vint slot;   /* the sample's place in its batch */
    vint depth;  /* 0 for a camera ray */
    vint forks;  /* how often the path has split in two */
    vint medium; /* the material of the glass that the ray is in, or -1 */
    /* Of a diffuse or glossy bounce: its density, and its cosine at the surface. 0 for all other rays. */
    vfloat bounce_density, bounce_cosine;
};

enum { PATH_WORDS = sizeof(struct path_packet) / sizeof(vfloat) };

/* A path splits at most this often and then takes one branch at random, which bounds the work of deep glass. */
enum { FORKS_MAX = 12 };
