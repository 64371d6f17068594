/* worker/render/kernel/light/mesh.h: points on glowing meshes. For light.c. */
#pragma once

#include "worker/render/kernel/light/shapes.h"
#include "worker/render/kernel/surface/shape.h"

/* A triangle as a corner and two edges, and the chance with which it is chosen. */
struct facet {
    struct vvec3 corner, first_edge, second_edge;
    vfloat chance;
};

LANE_INLINE struct facet facet_in_world(const struct picks *picks, const struct triangle_corners *corners,
                                        vfloat chance)
{
    struct facet own = {corners->a, v3_sub(corners->b, corners->a), v3_sub(corners->c, corners->a), chance};
    if (!(picks->any_traits & SOURCE_TRANSFORMED)) {
        return own;
    }
    struct source_row x = picks_row(picks, world_from_object.m[0]), y = picks_row(picks, world_from_object.m[1]);
    struct source_row z = picks_row(picks, world_from_object.m[2]);
    struct basis rows = {x.vector, y.vector, z.vector};
    struct vvec3 corner = v3_add(frame_to_local(&rows, own.corner), (struct vvec3){x.last, y.last, z.last});
    return (struct facet){
        picks_choose3(picks, SOURCE_TRANSFORMED, corner, own.corner),
        picks_choose3(picks, SOURCE_TRANSFORMED, frame_to_local(&rows, own.first_edge), own.first_edge),
        picks_choose3(picks, SOURCE_TRANSFORMED, frame_to_local(&rows, own.second_edge), own.second_edge), chance};
}

/* By solid angle: 0 from behind, unless the object has two sides. */
LANE_INLINE vfloat facet_density(const struct picks *picks, const struct facet *facet, struct vvec3 direction,
                                 vfloat distance)
{
    vfloat seen_area = v3_dot(v3_cross(facet->first_edge, facet->second_edge), direction) * -0.5F;
    if (picks->any_traits & SOURCE_MIRRORED) {
        seen_area = picks_choose(picks, SOURCE_MIRRORED, -seen_area, seen_area);
    }
    if (picks->any_traits & SOURCE_TWO_SIDED) {
        seen_area = picks_choose(picks, SOURCE_TWO_SIDED, vabs(seen_area), seen_area);
    }
    return vonly(vabove_zero(seen_area), facet->chance * distance * distance / seen_area);
}

/* The row of its part's triangles that a source uses for a point. */
LANE_INLINE vint side_row_of(const struct picks *picks, struct vvec3 point)
{
    if (!(picks->any_traits & SOURCE_SIDED)) {
        return visplat(0);
    }
    struct source_row x = picks_row(picks, sides_from_world.m[0]), y = picks_row(picks, sides_from_world.m[1]);
    struct source_row z = picks_row(picks, sides_from_world.m[2]);
    struct basis rows = {x.vector, y.vector, z.vector};
    struct vvec3 way = v3_add(frame_to_local(&rows, point), (struct vvec3){x.last, y.last, z.last}), size = v3_abs(way);
    vint row = viselect(vlt(size.y, size.z), visplat(17), visplat(9));
    row = viselect(vlt(size.x, vmax(size.y, size.z)), row, visplat(1));
    row += (vint)((vuint)way.x >> 31 | (vuint)way.y >> 31 << 1 | (vuint)way.z >> 31 << 2);
    return viselect(picks_with(picks, SOURCE_SIDED) & vgt(v3_dot(way, way), vsplat(1)), row, visplat(0));
}

/* As distribution_choose and mesh_corners do, but with a mesh of its own in each lane. */
LANE_INLINE struct choice choose_in_each(const struct picks *picks, vint rows, vuint bits, vfloat time, unsigned lanes,
                                         struct triangle_corners *corners)
{
    vint values = (vint)(bits >> (32 - DISTRIBUTION_BITS));
    int32_t indices[LANES] = {0}, starts[LANES] = {0}, ends[LANES] = {0};
    vquad quads[3][LANES];
    const struct source *some = picks->each[__builtin_ctz(lanes)];
    for (int lane = 0; lane < LANES; lane++) {
        const struct source *source = lanes >> lane & 1 ? picks->each[lane] : some;
        const struct glow_part *part = source->part;
        int32_t row = lanes >> lane & 1 ? rows[lane] : 0,
                entry = distribution_find(&part->triangles, row, values[lane]);
        int32_t index = indices[lane] = part->order ? (int32_t)part->order[entry] : entry;
        starts[lane] = distribution_starts(&part->triangles, row)[entry];
        ends[lane] = distribution_starts(&part->triangles, row)[entry + 1];
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            quads[corner][lane] = quad_of_triple(&source->mesh->positions[source->mesh->triangles[index][corner]], 0);
        }
        if (picks->any_traits & SOURCE_SWEPT && source->bend) {
            struct instant instant = instant_of(vsplat(time[lane]), source->bend->step_count);
            for (int corner = 0; corner < 3; corner++) {
                quads[corner][lane] = bend_vertex(source->bend, CORNER_POSITION, source->mesh->triangles[index][corner],
                                                  instant.key[0], instant.share[0]);
            }
        }
    }
    *corners = corners_of_quads(quads);
    vint start = (vint)vload(starts);
    vfloat width = vfloat_of((vint)vload(ends) - start);
    return (struct choice){(vint)vload(indices), width * (1.0F / DISTRIBUTION_TOTAL),
                           (vfloat_of(values - start) + 0.5F) / width};
}

/* Sets the part, u and v of `spot`. */
LANE_INLINE struct sight mesh_sample(const struct picks *picks, const struct receiver *receiver, struct draw draw,
                                     struct hit_packet *spot)
{
    struct triangle_corners corners;
    struct choice triangle;
    vint rows = side_row_of(picks, *receiver->start);
    if (picks->are_one) {
        triangle = distribution_choose(&picks->first->part->triangles, rows, draw.u);
        corners = mesh_corners(picks->first->mesh, picks->first->mesh->positions, &triangle.index, vmask_if(true));
    } else {
        triangle =
            choose_in_each(picks, rows, draw.u, *receiver->time, vbits(picks_with(picks, SOURCE_MESH)), &corners);
    }
    struct facet facet = facet_in_world(picks, &corners, triangle.probability);
    vfloat reach = vsqrt(triangle.remainder);
    spot->part = triangle.index;
    spot->v = reach * fraction_of(draw.v);
    spot->u = reach - spot->v;
    struct vvec3 point =
        v3_add_scaled(v3_add_scaled(facet.corner, facet.first_edge, spot->u), facet.second_edge, spot->v);
    struct vvec3 offset = v3_sub(picks_moved(picks, point, *receiver->time), *receiver->start);
    vfloat distance = v3_length(offset);
    struct vvec3 direction = v3_scale(offset, 1.0F / distance);
    return (struct sight){direction, distance, facet_density(picks, &facet, direction, distance)};
}
