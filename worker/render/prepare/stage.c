#include "worker/render/prepare/stage.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

#include <stdlib.h>

enum { OBJECTS_PER_STEP = 4096 };

static bool has_textures(const struct rt_material *material)
{
    for (int slot = 0; slot < RT_SLOT_COUNT; slot++) {
        if (material->textures[slot] != RT_NONE) {
            return true;
        }
    }
    return false;
}

static struct object_space place(const struct rt_scene *scene, const struct rt_object *object)
{
    const struct rt_material *material = &scene->materials[object->material_index];
    struct object_space placement = {
        .object_from_world = RT_IDENTITY,
        .stretch = 1,
        .volume_scale = 1,
        .source_index = RT_NONE,
        .transformed = !rt_is_identity(&object->world_from_object),
        .moves = !rt_is_zero(object->motion),
        .traits = traits_of(scene, object),
    };
    const struct rt_mesh *mesh = object->shape == RT_SHAPE_MESH ? scene->meshes[object->mesh_index] : NULL;
    placement.mapped =
        has_textures(material) || placement.traits & TRAIT_ANISOTROPIC || (mesh && (mesh->colors || mesh->tints));
    if (placement.transformed) {
        rt_invert(&placement.object_from_world, &object->world_from_object);
        placement.volume_scale = (float)fabs(rt_determinant(&object->world_from_object));
        placement.stretch = 0;
        for (int row = 0; row < 3; row++) {
            const float *m = object->world_from_object.m[row];
            placement.stretch = RT_MAX(placement.stretch, fabsf(m[0]) + fabsf(m[1]) + fabsf(m[2]));
        }
    }
    return placement;
}

/* A textured glow is mostly dark, so aiming at it would be wasted: bounce rays find it. */
static bool is_sampled_as_light(const struct rt_scene *scene, const struct rt_object *object)
{
    const struct rt_material *material = &scene->materials[object->material_index];
    bool has_surface = object->shape == RT_SHAPE_MESH ? scene->meshes[object->mesh_index]->triangle_count > 0
                                                      : object->shape == RT_SHAPE_SPHERE;
    return has_surface && !rt_is_zero(material->emission) && material->textures[RT_SLOT_EMISSION] == RT_NONE &&
           material->textures[RT_SLOT_UNLIT] == RT_NONE && !(material->flags & RT_LAYERS_UNLIT);
}

/* Returns the mesh's area. */
static double weigh_triangles(struct distribution *distribution, const struct rt_mesh *mesh)
{
    double *areas = rt_alloc_bulk(mesh->triangle_count, sizeof *areas);
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->triangles[index];
        struct rt_vec3 a = mesh->positions[corners[0]], b = mesh->positions[corners[1]],
                       c = mesh->positions[corners[2]];
        areas[index] = RT_MIN(rt_length(rt_cross(rt_sub(b, a), rt_sub(c, a))) / 2, 1e38);
    }
    distribution_init(distribution, mesh->triangle_count, 1);
    double area = distribution_set_row(distribution, 0, areas);
    free(areas);
    return area;
}

static double brightness(struct rt_vec3 color)
{
    return rt_luminance(rt_vec3(fabsf(color.x), fabsf(color.y), fabsf(color.z)));
}

/* Powers are in units of 4 pi times an intensity. They steer sampling only, so rough figures will do. */
static double light_power(const struct rt_light *light, double scene_radius)
{
    double power = brightness(light->color);
    switch ((enum rt_light_kind)light->kind) {
    case RT_LIGHT_SPOT:
        return power * RT_MAX(1 - RT_MIN(light->cos_inner, light->cos_outer), 0.01) / 2;
    case RT_LIGHT_DIRECTIONAL:
        return power * scene_radius * scene_radius / 4;
    case RT_LIGHT_AREA:
        return power * light->side * light->side / 2;
    case RT_LIGHT_POINT:
    default:
        break;
    }
    return power;
}

static double object_power(const struct stage *stage, uint32_t object_index, const double *mesh_areas)
{
    const struct rt_object *object = &stage->scene->objects[object_index];
    double area =
        object->shape == RT_SHAPE_MESH ? mesh_areas[object->mesh_index] : 4 * RT_PI * object->radius * object->radius;
    double area_scale = rt_pow(stage->placements[object_index].volume_scale, 2.0 / 3);
    return brightness(stage->scene->materials[object->material_index].emission) * area * area_scale / 4;
}

static double scene_radius(const struct rt_scene *scene)
{
    struct rt_box bounds = rt_scene_bounds(scene);
    for (uint32_t index = 0; index < scene->light_count; index++) {
        const struct rt_light *light = &scene->lights[index];
        bool placed = light->kind != RT_LIGHT_DIRECTIONAL && light->kind != RT_LIGHT_ENVIRONMENT;
        bounds = placed ? rt_box_with(bounds, light->position) : bounds;
    }
    double radius = rt_length(rt_sub(bounds.hi, bounds.lo)) / 2;
    return isfinite(radius) && radius > 0 ? radius : 1;
}

static void weigh_sources(struct stage *stage, const double *mesh_areas)
{
    double *powers = rt_alloc(stage->source_count, sizeof *powers), radius = 0;
    for (uint32_t index = 0; index < stage->source_count; index++) {
        const struct source *source = &stage->sources[index];
        if (source->light && source->light->kind == RT_LIGHT_DIRECTIONAL && radius == 0) {
            radius = scene_radius(stage->scene);
        }
        powers[index] =
            source->light ? light_power(source->light, radius) : object_power(stage, source->object_index, mesh_areas);
    }
    distribution_init(&stage->sources_by_power, stage->source_count, 1);
    distribution_set_row(&stage->sources_by_power, 0, powers);
    free(powers);
}

/* The scene format turns a square light by the smallest component of its normal. */
static struct source source_of_light(const struct rt_light *light)
{
    struct rt_vec3 w = light->direction, size = {fabsf(w.x), fabsf(w.y), fabsf(w.z)};
    struct rt_vec3 u = size.y <= size.z ? rt_vec3(-w.z, 0, w.x) : rt_vec3(-w.y, w.x, 0);
    u = rt_scale(rt_unit(size.x <= size.y && size.x <= size.z ? rt_vec3(0, -w.z, w.y) : u), light->side);
    return (struct source){.light = light, .edges = {u, rt_cross(w, u)}};
}

static uint32_t add_source(struct stage *stage, size_t *capacity, struct source source)
{
    stage->sources = rt_grow(stage->sources, capacity, stage->source_count + 1, sizeof source);
    stage->sources[stage->source_count] = source;
    return stage->source_count++;
}

static const struct distribution *triangles_by_area(struct stage *stage, const struct rt_object *object, double *areas)
{
    if (object->shape != RT_SHAPE_MESH) {
        return NULL;
    }
    struct distribution *triangles = &stage->mesh_areas[object->mesh_index];
    if (!triangles->count) {
        areas[object->mesh_index] = weigh_triangles(triangles, stage->scene->meshes[object->mesh_index]);
    }
    return triangles;
}

bool stage_init(struct stage *stage, const struct rt_scene *scene, struct render_control *control)
{
    *stage = (struct stage){
        .scene = scene,
        .placements = rt_alloc_bulk(scene->object_count, sizeof *stage->placements),
        .mesh_areas = rt_alloc(scene->mesh_count, sizeof *stage->mesh_areas),
    };
    solids_init(&stage->solids, scene);
    for (uint32_t index = 0; index < scene->texture_count; index++) {
        stage->has_mipmaps |= scene->textures[index].filter == RT_FILTER_MIPMAP;
    }
    size_t source_capacity = 0;
    for (uint32_t index = 0; index < scene->light_count; index++) {
        const struct rt_light *light = &scene->lights[index];
        stage->moves |= !rt_is_zero(light->motion);
        if (light->kind != RT_LIGHT_ENVIRONMENT && !rt_is_zero(light->color)) {
            add_source(stage, &source_capacity, source_of_light(light));
        }
    }

    double *mesh_areas = rt_alloc(scene->mesh_count, sizeof *mesh_areas);
    bool going = true;
    for (uint32_t index = 0; going && index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        struct object_space *placement = &stage->placements[index];
        *placement = place(scene, object);
        stage->moves |= placement->moves;
        stage->traits |= placement->traits;
        if (is_sampled_as_light(scene, object)) {
            struct source source = {.object_index = index, .triangles = triangles_by_area(stage, object, mesh_areas)};
            placement->source_index = add_source(stage, &source_capacity, source);
        }
        going = index % OBJECTS_PER_STEP != 0 || render_control_step(control);
    }
    if (going && stage->source_count) {
        weigh_sources(stage, mesh_areas);
    }
    free(mesh_areas);
    return going && environment_init(&stage->environment, scene, control);
}

void stage_release(struct stage *stage)
{
    for (uint32_t index = 0; stage->mesh_areas && index < stage->scene->mesh_count; index++) {
        distribution_release(&stage->mesh_areas[index]);
    }
    distribution_release(&stage->sources_by_power);
    environment_release(&stage->environment);
    free(stage->mesh_areas);
    free(stage->sources);
    solids_release(&stage->solids);
    free(stage->placements);
    *stage = (struct stage){0};
}
