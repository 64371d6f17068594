#include "worker/render/kernel/light/light.h"

#include "worker/render/kernel/surface/shape.h"

/* A glowing object blocks shadow rays too, so they stop short of it. */
#define SHORT_OF_SOURCE 0.999F

LANE_INLINE vfloat spot_falloff(const struct rt_light *light, struct vvec3 to_light)
{
    vfloat cosine = -v3_dot(to_light, v3_splat(light->direction));
    if (light->cos_inner <= light->cos_outer) {
        return vonly(vge(cosine, vsplat(light->cos_inner)), vsplat(1));
    }
    vfloat ramp = vclamp((cosine - light->cos_outer) * (1 / (light->cos_inner - light->cos_outer)), 0, 1);
    for (uint32_t power = 1; power < light->falloff_power; power *= 2) {
        ramp *= ramp;
    }
    return ramp;
}

LANE_INLINE void sample_lamp(const struct source *source, const struct receiver *receiver, const struct draw *draw,
                             struct light_sample *sample)
{
    const struct rt_light *light = source->light;
    sample->density = vsplat(0);
    if (light->kind == RT_LIGHT_DIRECTIONAL) {
        sample->direction = sample->aim = v3_negate(v3_splat(light->direction));
        sample->irradiance = v3_splat(light->color);
        sample->distance = vsplat(INFINITY);
        return;
    }
    struct vvec3 point = v3_splat(light->position);
    if (!rt_is_zero(light->motion)) {
        point = v3_add_scaled(point, v3_splat(light->motion), *receiver->time);
    }
    if (light->kind == RT_LIGHT_AREA) {
        point = v3_add_scaled(point, v3_splat(source->edges[0]), offset_of(draw->u));
        point = v3_add_scaled(point, v3_splat(source->edges[1]), offset_of(draw->v));
    }
    struct vvec3 offset = v3_sub(point, *receiver->position);
    vfloat distance = v3_length(offset), inverse = 1.0F / distance, falloff = inverse * inverse;
    struct vvec3 direction = v3_scale(offset, inverse);
    if (light->kind == RT_LIGHT_AREA) {
        falloff *= light->side * light->side * vabs(v3_dot(direction, v3_splat(light->direction)));
    } else if (light->kind == RT_LIGHT_SPOT) {
        falloff *= spot_falloff(light, direction);
    }
    sample->direction = direction;
    sample->irradiance = v3_scale(v3_splat(light->color), falloff);
    sample->aim = v3_unit(v3_sub(point, *receiver->start));
    sample->distance = distance;
}

/* A sphere as seen from a point, in the sphere's own space. */
struct cone {
    struct vvec3 to_center;
    vfloat distance;
    vfloat height; /* 1 - the cosine of the half angle; 2 from inside */
    vmask inside;
};

LANE_INLINE struct cone cone_from(const struct stage *stage, const struct source *source, const struct receiver *from)
{
    const struct rt_object *object = &stage->scene->objects[source->object_index];
    struct vvec3 start = object_point(object, &stage->placements[source->object_index], *from->start, *from->time);
    struct cone cone = {.to_center = v3_sub(v3_splat(object->center), start)};
    vfloat square = v3_dot(cone.to_center, cone.to_center), sin2 = object->radius * object->radius / square;
    cone.distance = vsqrt(square);
    cone.inside = vge(sin2, vsplat(1));
    cone.height = vselect(cone.inside, vsplat(2), sin2 / (1.0F + vsqrt(1.0F - sin2)));
    return cone;
}

/* As the scene format has it, the density is that in the sphere's own space, also when the sphere is stretched. */
static void sample_sphere(const struct stage *stage, const struct source *source, const struct receiver *receiver,
                          const struct draw *draw, struct light_sample *sample)
{
    const struct rt_object *object = &stage->scene->objects[source->object_index];
    struct cone cone = cone_from(stage, source, receiver);
    struct basis frame = frame_about(v3_scale(cone.to_center, 1.0F / cone.distance));
    struct vvec3 local = cap_direction(*draw, cone.height);
    vfloat miss2 = cone.distance * cone.distance * (local.x * local.x + local.y * local.y);
    vfloat half_chord = vsqrt(vpositive(object->radius * object->radius - miss2));
    vfloat distance = cone.distance * local.z + vnegate_where(vnot(cone.inside), half_chord);
    struct vvec3 direction = basis_to_world(&frame, local);
    if (stage->placements[source->object_index].transformed) {
        direction = transform_vector(&object->world_from_object, direction);
        vfloat stretch = v3_length(direction);
        direction = v3_scale(direction, 1.0F / stretch);
        distance *= stretch;
    }
    sample->direction = direction;
    sample->distance = distance;
    sample->density = 1.0F / (2 * PI * cone.height);
}

/* Turns a triangle's chance into a density by solid angle: 0 from behind, unless the object has two sides. */
LANE_INLINE vfloat triangle_density(const struct rt_object *object, const struct object_space *placement,
                                    const struct triangle_corners *corners, vfloat chance, struct vvec3 direction,
                                    vfloat distance)
{
    struct vvec3 normal = v3_cross(v3_sub(corners->b, corners->a), v3_sub(corners->c, corners->a));
    vfloat projected_area = v3_dot(world_normal(placement, normal), direction) * (-0.5F * placement->volume_scale);
    if (object->flags & RT_OBJECT_TWO_SIDED) {
        projected_area = vabs(projected_area);
    }
    return vonly(vabove_zero(projected_area), chance * distance * distance / projected_area);
}

static void sample_mesh(const struct stage *stage, const struct source *source, const struct receiver *receiver,
                        const struct draw *draw, struct light_sample *sample)
{
    const struct rt_object *object = &stage->scene->objects[source->object_index];
    const struct object_space *placement = &stage->placements[source->object_index];
    const struct rt_mesh *mesh = stage->scene->meshes[object->mesh_index];
    struct choice triangle = distribution_choose(source->triangles, visplat(0), draw->u);
    struct triangle_corners corners = mesh_corners(mesh, mesh->positions, &triangle.index, vmask_if(true));
    vfloat reach = vsqrt(triangle.remainder), v = reach * fraction_of(draw->v);
    struct vvec3 point = corners_blend(&corners, reach - v, v);
    if (placement->transformed) {
        point = transform_point(&object->world_from_object, point);
    }
    if (placement->moves) {
        point = v3_add_scaled(point, v3_splat(object->motion), *receiver->time);
    }
    struct vvec3 offset = v3_sub(point, *receiver->start);
    sample->distance = v3_length(offset);
    sample->direction = v3_scale(offset, 1.0F / sample->distance);
    sample->density =
        triangle_density(object, placement, &corners, triangle.probability, sample->direction, sample->distance);
}

void source_sample(const struct stage *stage, const struct source *source, const struct receiver *receiver,
                   const struct draw *draw, struct light_sample *sample)
{
    if (source->light) {
        sample_lamp(source, receiver, draw, sample);
        return;
    }
    if (source->triangles) {
        sample_mesh(stage, source, receiver, draw, sample);
    } else {
        sample_sphere(stage, source, receiver, draw, sample);
    }
    const struct rt_scene *scene = stage->scene;
    struct rt_vec3 radiance = scene->materials[scene->objects[source->object_index].material_index].emission;
    sample->irradiance = v3_scale(v3_splat(radiance), vonly(vabove_zero(sample->density), 1.0F / sample->density));
    sample->aim = sample->direction;
    sample->distance *= SHORT_OF_SOURCE;
}

vfloat source_density(const struct stage *stage, const struct source *source, const struct receiver *from,
                      const struct vvec3 *direction, vfloat distance, const vint *triangles, vmask lanes)
{
    if (!source->triangles) {
        return 1.0F / (2 * PI * cone_from(stage, source, from).height);
    }
    const struct rt_object *object = &stage->scene->objects[source->object_index];
    const struct rt_mesh *mesh = stage->scene->meshes[object->mesh_index];
    struct triangle_corners corners = mesh_corners(mesh, mesh->positions, triangles, lanes);
    vfloat chance = distribution_probability(source->triangles, visplat(0), viselect(lanes, *triangles, visplat(0)));
    return triangle_density(object, &stage->placements[source->object_index], &corners, chance, *direction, distance);
}
