/* worker/render/trace/trace.h: what groups of rays hit. Compiled once for each instruction set.
 *
 * A ray's answer depends on that ray and the scene alone: never on its neighbours, the hint, the lane count or the
 * shape of the BVH. Triangle tests are watertight.
 *
 * Of triangles in the same place, one that faces the ray wins over the back of a layered, two-sided or single-sided
 * object. Other ties go to the lower object, then the lower triangle. */
#pragma once

#include "worker/render/bvh/world.h"
#include "worker/render/lanes/vector.h"

/* A trace takes up to a group, whose packets are the bits of an unsigned. Like rays go in convoys. */
enum { GROUP_RAYS = LANES < 8 ? 32 * LANES : 256, GROUP_PACKETS = GROUP_RAYS / LANES };
enum { CONVOY_RAYS = 128, CONVOY_PACKETS = CONVOY_RAYS / LANES };

/* Hits count at distances above 0 and below t_max. Lanes that are not active may hold anything, NaN included. */
struct ray_packet {
    struct vvec3 origin;
    struct vvec3 direction; /* unit */
    vfloat t_max;           /* may be infinite */
    vfloat time;            /* in [0, 1] */
    /* Of enum rt_object_flag: the ray passes through objects that have one of these RT_OBJECT_NO_* flags. With
     * RT_OBJECT_CULL_BACK or RT_OBJECT_SINGLE_SIDED, trace_closest passes the backs of such meshes, but not of solids.
     */
    vint passes;
    vuint seed; /* decides which blended surfaces the ray meets */
    vmask active;
};

struct hit_packet {
    vint object; /* index in the scene; -1 for a miss or an idle lane, whose other fields are then unspecified */
    vint part;   /* a mesh's triangle index, or a cylinder's enum cylinder_part */
    vfloat t;
    vfloat u, v; /* the weights of a triangle's second and third corners */
};

enum cylinder_part { CYLINDER_SIDE, CYLINDER_TOP, CYLINDER_BOTTOM };

enum ray_spread {
    RAYS_FROM_CAMERA, /* through a small block of pixels */
    RAYS_RELATED,     /* shadow and mirror rays of neighbouring hits: often alike, but not always */
    RAYS_SCATTERED,   /* diffuse bounces, and what follows them */
};

#define trace_closest ISA_NAME(trace_closest)
#define trace_any ISA_NAME(trace_any)

/* packet_count is at most GROUP_PACKETS. */
void trace_closest(const struct world *world, const struct ray_packet *rays, int packet_count, enum ray_spread spread,
                   struct hit_packet *hits);
/* Blocks the active lanes that hit anything but a pane: a thin wall that transmits. Veiled are those that hit panes
 * alone; it may be NULL. */
void trace_any(const struct world *world, const struct ray_packet *rays, int packet_count, enum ray_spread spread,
               vmask *blocked, vmask *veiled);
