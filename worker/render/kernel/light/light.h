/* worker/render/kernel/light/light.h: samples of the light that reaches a point from lamps and glowing objects. */
#pragma once

#include "worker/render/kernel/sampling/random.h"
#include "worker/render/prepare/stage.h"

/* The point that is lit. */
struct receiver {
    const struct vvec3 *position;
    const struct vvec3 *start; /* of its shadow rays, just off the surface */
    const vfloat *time;
};

struct light_request {
    struct receiver receiver;
    struct draw draw;
};

struct light_sample {
    struct vvec3 direction;  /* unit, from the position */
    struct vvec3 irradiance; /* on a surface that faces it; radiance over density for a light with an extent */
    struct vvec3 aim;        /* unit, from the start */
    vfloat distance;         /* that the shadow ray goes */
    vfloat density;          /* by solid angle; 0 for lights that rays cannot hit */
};

/* A stretch of rays that may cross lamps with a size. */
struct lamp_search {
    const struct vvec3 *origin, *direction;
    const vfloat *time;
    vfloat near, far;
    vmask lanes;
    vmask shared;               /* lanes whose origin has also sampled the lights */
    vfloat bounce_density;      /* of those; 0 leaves all light to the samples */
    const vint *stance, *gleam; /* of the origin, if it chose its sources from the light tree; else NULL */
};

#define sources_sample ISA_NAME(sources_sample)
#define lamps_seen ISA_NAME(lamps_seen)
#define source_sample ISA_NAME(source_sample)
#define source_sample_packets ISA_NAME(source_sample_packets)
#define source_density ISA_NAME(source_density)

/* Takes a whole source. The draw matters only if it has an extent. */
void source_sample(const struct stage *stage, const struct source *source, const struct receiver *receiver,
                   const struct draw *draw, struct light_sample *sample);
/* The same for the packets whose bit is set. */
void source_sample_packets(const struct stage *stage, const struct source *source, unsigned packets,
                           const struct light_request *requests, struct light_sample *samples);
/* The same with a source for each of the lanes, by its index. The other lanes get no light. */
void sources_sample(const struct stage *stage, const vint *indices, vmask lanes, const struct receiver *receiver,
                    const struct draw *draw, struct light_sample *sample);
/* Their radiance together, each weighted against its samples by the balance heuristic. */
struct vvec3 lamps_seen(const struct stage *stage, const struct lamp_search *search);
/* The density with which source_sample would have made rays that hit the source's object, in those lanes. */
vfloat source_density(const struct stage *stage, const struct source *source, const struct receiver *from,
                      const struct vvec3 *direction, vfloat distance, const vint *triangles, vmask lanes);
