/* worker/render/kernel/path/path.h: a ray with all that it carries from its sample and its earlier bounces. */
#pragma once

#include "common/scene/scene.h"
#include "worker/render/kernel/sampling/random.h"

/* A path splits at most this often and then takes one branch at random, which bounds the work of deep glass. */
enum { FORKS_MAX = 12 };
/* It goes straight through at most this many surfaces, and so does a shadow ray. */
enum { CROSSINGS_MAX = 127 };

/* What a path's `state` holds. Its low bits are those of ray_packet.passes. */
enum path_state {
    PATH_PASSES = RT_OBJECT_FLAGS_ALL,
    PATH_ONE_FORK = 1 << 16, /* counts how often the path has split in two */
    PATH_FORKS = 15 * PATH_ONE_FORK,
    PATH_ONE_CROSSING = 1 << 20, /* counts the surfaces that it went straight through, which cost no depth */
    PATH_CROSSINGS = CROSSINGS_MAX * PATH_ONE_CROSSING,
    /* These are set only for the channels that need them. */
    PATH_BEGAN_THROUGH = 1 << 27, /* it left its first surface on the other side */
    PATH_GAVE_GUIDES = 1 << 28,
};

/* Added to the depth of a ray that is past a limit of RT_PATH_LIMITS: it finds what glows, and no more. */
enum { DEPTH_SPENT = 128 };

enum { SOLIDS_MAX = 4, NO_SOLID = INT32_MAX };

struct path_packet {
    struct vvec3 origin;
    struct vvec3 direction; /* made unit just before it is traced */
    struct vvec3 weight;    /* by which what the ray sees counts in its sample */
    vfloat time;
    struct sampler sampler;
    vint slot;   /* the sample's place in its batch */
    vint depth;  /* bounces so far */
    vint state;  /* enum path_state */
    vint medium; /* the material of the course's glass that the ray is in, or -1 */

    /* The rest is queued only in scenes that need it. */
    /* Of a bounce whose surface can also sample lights: its density, and its cosine there. Else 0. */
    vfloat bounce_density, bounce_cosine;
    vint bounce_stance, bounce_gleam; /* of that surface, as light/stance.h has them */

    vfloat cone_width, cone_spread; /* the ray's footprint at its origin, and what a unit of length adds to it */

    vint bounces_by_kind; /* a byte each for the diffuse, the glossy and the transmitted */
    vfloat least_density; /* of its bounces so far */
    vfloat unsteering;    /* the factor on its weight that would undo the guide's steering */

    vfloat since_bounce;     /* how far the ray had come, through panes, when it reached its origin */
    vint solids[SOLIDS_MAX]; /* the layered solids that the ray is in, in rising order, then NO_SOLID */
    vfloat wavelength;       /* in nanometres, once a solid has dispersed the path; else 0 */
    vfloat padding;          /* to whole quads */
};

enum {
    PATH_WORDS_PLAIN = offsetof(struct path_packet, bounce_density) / sizeof(vfloat),
    PATH_WORDS_WITH_BOUNCE = offsetof(struct path_packet, cone_width) / sizeof(vfloat),
    PATH_WORDS_WITH_CONE = offsetof(struct path_packet, bounces_by_kind) / sizeof(vfloat),
    PATH_WORDS_WITH_HISTORY = offsetof(struct path_packet, since_bounce) / sizeof(vfloat),
    PATH_WORDS_WITH_PANES = offsetof(struct path_packet, solids) / sizeof(vfloat),
    PATH_WORDS = offsetof(struct path_packet, padding) / sizeof(vfloat),
};

/* Sets the plain words of a camera's path, but for its ray, sampler and slot. */
LANE_INLINE void path_start(struct path_packet *paths)
{
    paths->weight = v3_all(vsplat(1));
    paths->time = vsplat(0);
    paths->depth = visplat(0);
    paths->state = visplat(RT_OBJECT_NO_CAMERA | RT_OBJECT_CULL_BACK | RT_OBJECT_SINGLE_SIDED);
    paths->medium = visplat(-1);
}

/* Sets the further words of a path that has so many, but for the cone. */
LANE_INLINE void path_start_rest(struct path_packet *paths, int word_count)
{
    paths->bounce_density = paths->bounce_cosine = vsplat(0);
    paths->bounce_stance = paths->bounce_gleam = visplat(0);
    if (word_count <= PATH_WORDS_WITH_CONE) {
        return;
    }
    paths->bounces_by_kind = visplat(0);
    paths->least_density = vsplat(INFINITY);
    paths->unsteering = vsplat(1);
    paths->since_bounce = paths->wavelength = vsplat(0);
    for (int place = 0; place < SOLIDS_MAX; place++) {
        paths->solids[place] = visplat(NO_SOLID);
    }
}

LANE_INLINE vmask path_is_from_camera(const struct path_packet *paths)
{
    return vhas_bits(paths->state, RT_OBJECT_NO_CAMERA);
}

/* Decides which blended surfaces a ray meets. It differs by pixel, sample, bounce and purpose. */
LANE_INLINE vuint path_alpha_seed(const struct path_packet *paths, uint32_t purpose)
{
    return hash(paths->sampler.seed + purpose * 0x9e3779b9) ^ paths->sampler.reversed_index;
}
