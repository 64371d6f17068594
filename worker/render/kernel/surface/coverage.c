#include "worker/render/kernel/surface/coverage.h"

#include "worker/render/kernel/surface/chart.h"
#include "worker/render/prepare/lookup.h"
#include "worker/render/prepare/opacity.h"

LANE_INLINE vfloat coverage_of_alpha(const struct rt_material *material, vfloat alpha)
{
    return material->alpha_mode == RT_ALPHA_MASK ? vonly(vge(alpha, vsplat(material->alpha_cutoff)), vsplat(1))
                                                 : vclamp(alpha, 0, 1);
}

vfloat coverage_of_hits(const struct object_hits *on)
{
    const struct rt_material *material = hits_material(on);
    const struct rt_mesh *mesh = hits_mesh(on);
    if (material->alpha_mode == RT_ALPHA_OPAQUE) {
        return vsplat(1);
    }
    vfloat alpha = vsplat(material->alpha);
    if (material->textures[RT_SLOT_ALPHA] != RT_NONE) {
        const struct laid_texture *texture = hits_texture(on, RT_SLOT_ALPHA);
        struct chart chart;
        chart_start(&chart, on, false);
        struct texel texel = chart_texel(&chart, texture);
        alpha *= texel_part(&texel, texture_part(texture, RT_PART_ALPHA));
    }
    if (mesh && mesh->tints) {
        alpha *= chart_blend(on, mesh->tints).w;
    }
    return coverage_of_alpha(material, alpha);
}

static __attribute__((noinline)) float coverage_in_one_lane(const struct stage *stage, const struct surface_spot *spot)
{
    const struct rt_object *object = &stage->scene->objects[spot->object_index];
    struct hit_packet hits = {.part = visplat((int32_t)spot->part), .u = vsplat(spot->u), .v = vsplat(spot->v)};
    struct vvec3 position = v3_splat(spot->point);
    vfloat time = vsplat(spot->time);
    struct object_hits on = {.stage = stage,
                             .scene = stage->scene,
                             .object = object,
                             .placement = &stage->placements[spot->object_index],
                             .hits = &hits,
                             .position = &position,
                             .time = &time,
                             .lanes = vmask_of(1)};
    const struct rt_mesh *mesh = hits_mesh(&on);
    if (mesh) {
        struct triangle_corners corners = mesh_corners(mesh, mesh->positions, &hits.part, on.lanes);
        position = transform_point(&object->world_from_object, corners_blend(&corners, hits.u, hits.v));
    }
    return coverage_of_hits(&on)[0];
}

/* Leaves and fences, which are images on meshes, take a short way. */
LANE_INLINE float coverage_by_material(const struct stage *stage, const struct surface_spot *spot)
{
    const struct rt_scene *scene = stage->scene;
    const struct rt_object *object = &scene->objects[spot->object_index];
    const struct rt_material *material = &scene->materials[object->material_index];
    const struct rt_mesh *mesh = object->shape == RT_SHAPE_MESH ? scene->meshes[object->mesh_index] : NULL;
    float alpha = material->alpha;
    if (mesh && mesh->tints) {
        const uint32_t *at = mesh->triangles[spot->part];
        float first = mesh->tints[at[0]][3];
        alpha *= first + (mesh->tints[at[1]][3] - first) * spot->u + (mesh->tints[at[2]][3] - first) * spot->v;
    }
    if (material->textures[RT_SLOT_ALPHA] != RT_NONE) {
        const struct laid_texture *texture = &stage->texturing.textures[material->textures[RT_SLOT_ALPHA]];
        enum rt_texture_part part = texture_part(texture, RT_PART_ALPHA);
        if (!mesh || !alpha_is_plain_image(texture)) {
            return coverage_in_one_lane(stage, spot);
        }
        struct uv at = uv_on_triangle(mesh, texture->source->uv_set, spot->part, spot->u, spot->v);
        alpha *= alpha_of_texel(texture_lookup(texture, at, 0, part != RT_PART_ALPHA), part);
    }
    return coverage_of_alpha(material, vsplat(alpha))[0];
}

static __attribute__((noinline)) float coverage_in_doubt(const struct opacity *opacity, const struct surface_spot *spot,
                                                         _Atomic uint8_t *cell)
{
    if (cell) {
        opacity_count_ray(opacity, spot, cell);
    }
    return coverage_by_material(opacity->stage, spot);
}

float coverage_at_spot(const void *opacity, const struct surface_spot *spot)
{
    _Atomic uint8_t *cell = opacity_cell_at(opacity, spot);
    int known = cell ? atomic_load_explicit(cell, memory_order_relaxed) : CELL_MIXED;
    return known == CELL_ABSENT || known == CELL_PRESENT ? (float)(known - CELL_ABSENT)
                                                         : coverage_in_doubt(opacity, spot, cell);
}
