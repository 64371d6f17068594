#include "worker/render/kernel/surface/chart.h"

void chart_start(struct chart *chart, const struct object_hits *on, bool needs_edges)
{
    chart->on = on;
    chart->needs_edges = needs_edges;
    chart->uv_set = RT_NONE;
    chart->place = (struct texture_place){.point = *on->position, .lanes = on->lanes};
    if (on->object->shape != RT_SHAPE_SPHERE) {
        chart->place.point = object_point(on->object, on->placement, *on->position, *on->time);
    }
}

static void chart_sphere(struct chart *chart)
{
    const struct object_hits *on = chart->on;
    struct vvec3 p =
        v3_sub(object_point(on->object, on->placement, *on->position, *on->time), v3_splat(on->object->center));
    vfloat ring = vsqrt(p.x * p.x + p.z * p.z), y_over_ring = p.y / ring;
    chart->place.u = (PI - vatan2(p.z, p.x)) * (1 / (2 * PI));
    chart->place.v = vatan2(ring, p.y) * (1 / PI);
    chart->along_u = v3_scale((struct vvec3){p.z, vsplat(0), -p.x}, vsplat(2 * PI));
    chart->along_v = v3_scale((struct vvec3){y_over_ring * p.x, -ring, y_over_ring * p.z}, vsplat(PI));
    chart->has_tangents = vabove_zero(ring);
}

static void chart_mesh(struct chart *chart, const struct rt_mesh *mesh)
{
    const struct object_hits *on = chart->on;
    vfloat u[3] = {0}, v[3] = {0};
    for (unsigned rest = vbits(on->lanes); rest;) {
        int32_t triangle;
        vmask alike = take_alike(&rest, on->lanes, &on->hits->part, &triangle);
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            const float *uv = mesh->uvs[chart->uv_set][mesh->triangles[triangle][corner]];
            u[corner] = vselect(alike, vsplat(uv[0]), u[corner]);
            v[corner] = vselect(alike, vsplat(uv[1]), v[corner]);
        }
    }
    vfloat u1 = u[1] - u[0], v1 = v[1] - v[0], u2 = u[2] - u[0], v2 = v[2] - v[0];
    chart->place.u = u[0] + on->hits->u * u1 + on->hits->v * u2;
    chart->place.v = v[0] + on->hits->u * v1 + on->hits->v * v2;
    if (chart->needs_edges) {
        struct triangle_corners corners = hits_corners(on, CORNER_POSITION);
        struct vvec3 e1 = v3_sub(corners.b, corners.a), e2 = v3_sub(corners.c, corners.a);
        vfloat determinant = chart->determinant = u1 * v2 - u2 * v1, inverse = 1.0F / determinant;
        chart->along_u = v3_add_scaled(v3_scale(e1, v2 * inverse), e2, -v1 * inverse);
        chart->along_v = v3_add_scaled(v3_scale(e2, u1 * inverse), e1, -u2 * inverse);
        chart->has_tangents = vabove_zero(vabs(determinant));
    }
}

/* The cone is not stretched by the slant of the view: that would blur the other way too, and more samples see to it. */
static vfloat footprint_width(const struct chart *chart)
{
    const struct object_hits *on = chart->on;
    struct vvec3 cell = world_normal(on, v3_cross(chart->along_u, chart->along_v));
    return vonly(chart->has_tangents, *on->footprint / vsqrt(v3_length(cell) * on->placement->volume_scale));
}

void chart_turn_to(struct chart *chart, uint32_t uv_set)
{
    if (chart->uv_set == uv_set) {
        return;
    }
    const struct rt_mesh *mesh = hits_mesh(chart->on);
    chart->uv_set = uv_set;
    if (mesh && mesh->uvs[uv_set]) {
        chart_mesh(chart, mesh);
    } else if (chart->on->object->shape == RT_SHAPE_SPHERE) {
        chart_sphere(chart);
    } else {
        chart->place.u = chart->place.v = chart->determinant = vsplat(0);
        chart->along_u = chart->along_v = v3_zero();
        chart->has_tangents = vmask_if(false);
    }
    if (chart->needs_edges && chart->on->stage->texturing.has_levels) {
        chart->place.width = footprint_width(chart);
    }
}

struct texture_place chart_place(struct chart *chart, const struct laid_texture *texture)
{
    if (texture->source->kind == RT_TEXTURE_IMAGE) {
        chart_turn_to(chart, texture->source->uv_set);
    }
    return texture_place_of(texture, chart->place);
}

LANE_INLINE vquad blend_corners(const struct object_hits *on, unsigned lane, vquad a, vquad b, vquad c)
{
    return a + (b - a) * on->hits->u[lane] + (c - a) * on->hits->v[lane];
}

struct quad_lanes chart_blend(const struct object_hits *on, float (*values)[4])
{
    vquad quads[LANES] = {0};
    FOR_EACH_LANE(lane, vbits(on->lanes)) {
        const uint32_t *at = hits_mesh(on)->triangles[on->hits->part[lane]];
        quads[lane] =
            blend_corners(on, lane, quad_load(values[at[0]]), quad_load(values[at[1]]), quad_load(values[at[2]]));
    }
    return quads_transpose(quads);
}

/* The tangents of vertices are those of the shutter's opening. */
static struct vvec3 tangent_at_time(const struct object_hits *on, struct quad_lanes blended)
{
    struct vvec3 tangent = {blended.x, blended.y, blended.z};
    if (!on->placement->bend) {
        return tangent;
    }
    const struct rt_mesh *mesh = hits_mesh(on);
    struct triangle_corners from = mesh_corners(mesh, mesh->positions, &on->hits->part, on->lanes);
    struct triangle_corners to = hits_corners(on, CORNER_POSITION);
    return bend_carry(&from, &to, tangent);
}

static struct vvec3 smooth_tangent(const struct chart *chart, const struct vertex_tangents *tangents)
{
    const struct object_hits *on = chart->on;
    vquad quads[LANES] = {0};
    FOR_EACH_LANE(lane, vbits(on->lanes)) {
        const uint32_t *at = hits_mesh(on)->triangles[on->hits->part[lane]];
        int side = tangent_side(chart->determinant[lane]);
        quads[lane] = blend_corners(on, lane, quad_of_triple(&tangents[at[0]].by_side[side], 0),
                                    quad_of_triple(&tangents[at[1]].by_side[side], 0),
                                    quad_of_triple(&tangents[at[2]].by_side[side], 0));
    }
    struct vvec3 tangent = tangent_at_time(on, quads_transpose(quads));
    return v3_select(vabove_zero(v3_magnitude(tangent)), tangent, chart->along_u);
}

LANE_INLINE struct map_frame frame_from(struct vvec3 tangent, struct vvec3 normal)
{
    struct vvec3 across = v3_across(tangent, normal), red = v3_unit_of_any(across);
    return (struct map_frame){red, v3_cross(normal, red), vabove_zero(v3_magnitude(across))};
}

/* Red follows the texture's own u. */
static struct map_frame turn_frame(struct map_frame frame, const float (*m)[3])
{
    float sign = m[0][0] * m[1][1] < m[0][1] * m[1][0] ? -1 : 1, length = sqrtf(m[1][1] * m[1][1] + m[1][0] * m[1][0]);
    if (!(length > 0)) {
        return frame;
    }
    float cos = sign * m[1][1] / length, sin = sign * m[1][0] / length;
    return (struct map_frame){v3_add_scaled(v3_scale(frame.red, vsplat(cos)), frame.green, vsplat(sin)),
                              v3_add_scaled(v3_scale(frame.green, vsplat(sign * cos)), frame.red, vsplat(-sign * sin)),
                              frame.is_known};
}

struct map_frame chart_frame(const struct chart *chart, const struct laid_texture *texture, struct vvec3 unit_normal)
{
    const struct object_hits *on = chart->on;
    const struct rt_mesh *mesh = hits_mesh(on);
    if (mesh && mesh->tangents) {
        struct quad_lanes stored = chart_blend(on, mesh->tangents);
        struct map_frame frame = frame_from(tangent_at_time(on, stored), unit_normal);
        frame.green = v3_negate_where(vlt(stored.w, vsplat(0)), frame.green);
        return frame;
    }
    const struct vertex_tangents *tangents =
        mesh ? on->stage->texturing.tangents[on->object->mesh_index][chart->uv_set] : NULL;
    struct map_frame frame = frame_from(tangents ? smooth_tangent(chart, tangents) : chart->along_u, unit_normal);
    vmask is_mirrored = vabove_zero(v3_dot(v3_cross(chart->along_u, chart->along_v), unit_normal));
    frame.green = v3_negate_where(is_mirrored, frame.green);
    frame.is_known &= chart->has_tangents;
    return texture && texture->source->is_transformed ? turn_frame(frame, texture->own_from_mesh) : frame;
}
