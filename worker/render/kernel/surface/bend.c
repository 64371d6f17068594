#include "worker/render/kernel/surface/bend.h"

struct triangle_corners bend_corners(const struct rt_bend *bend, enum corner_value value, const vint *triangles,
                                     const vfloat *time, vmask lanes)
{
    struct instant instant = instant_of(*time, bend->step_count);
    vint chosen = viselect(lanes, *triangles, visplat((*triangles)[__builtin_ctz(vbits(lanes))]));
    vquad quads[3][LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const uint32_t *at = bend->keys[0]->triangles[chosen[lane]];
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            quads[corner][lane] = bend_vertex(bend, value, at[corner], instant.key[lane], instant.share[lane]);
        }
    }
    return corners_of_quads(quads);
}

/* The two edges, and a normal of about their length. */
static struct vtransform triangle_axes(const struct triangle_corners *corners)
{
    struct vvec3 ab = v3_sub(corners->b, corners->a), ac = v3_sub(corners->c, corners->a), normal = v3_cross(ab, ac);
    return (struct vtransform){.rows = {ab, ac, v3_scale(normal, 1.0F / vsqrt(v3_length(normal)))}};
}

struct vvec3 bend_carry(const struct triangle_corners *from, const struct triangle_corners *to, struct vvec3 vector)
{
    struct vtransform before = triangle_axes(from), duals = vtransform_of_normals(&before), after = triangle_axes(to);
    struct vvec3 carried = vtransform_vector_back(&after, vtransform_vector(&duals, vector));
    return v3_select(vlt(v3_length(carried), vsplat(INFINITY)), carried, vector);
}
