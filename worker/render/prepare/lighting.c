#include "worker/render/prepare/lighting.h"

#include "common/math/elementary.h"
#include "worker/render/bvh/placement.h"
#include "worker/render/prepare/glow.h"

#include <stdlib.h>

enum { OBJECTS_PER_STEP = 4096 };

struct survey {
    struct lighting *lighting;
    const struct rt_scene *scene;
    const struct texturing *texturing;
    double *powers; /* by source, in units of 4 pi times an intensity. They steer sampling, so rough figures will do */
    size_t source_capacity, power_capacity;
};

static uint32_t add_source(struct survey *survey, const struct source *source, double power)
{
    struct lighting *lighting = survey->lighting;
    uint32_t index = lighting->source_count++;
    lighting->sources = rt_grow(lighting->sources, &survey->source_capacity, index + 1, sizeof *source);
    survey->powers = rt_grow(survey->powers, &survey->power_capacity, index + 1, sizeof power);
    lighting->sources[index] = *source;
    survey->powers[index] = power;
    lighting->is_swept |= source->keys != NULL;
    return index;
}

static struct rt_box mesh_box(struct derived_holder *holder, const struct rt_mesh *mesh)
{
    void **box = derived_hold(holder, (struct derived_key){.asset = mesh, .kind = DERIVED_BOUNDS});
    if (!*box) {
        *box = rt_alloc(1, sizeof(struct rt_box));
        *(struct rt_box *)*box = rt_mesh_bounds(mesh);
    }
    return *(struct rt_box *)*box;
}

static double scene_radius(const struct rt_scene *scene, struct derived_holder *holder)
{
    struct rt_box *meshes = rt_alloc(scene->mesh_count, sizeof *meshes);
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        meshes[index] = mesh_box(holder, scene->meshes[index]);
    }
    struct rt_box bounds = rt_scene_bounds_from(scene, meshes);
    free(meshes);
    for (uint32_t index = 0; index < scene->light_count; index++) {
        const struct rt_light *light = &scene->lights[index];
        bool placed = light->kind != RT_LIGHT_DIRECTIONAL && light->kind != RT_LIGHT_ENVIRONMENT;
        bounds = placed ? rt_box_with(bounds, light->position) : bounds;
    }
    double radius = rt_length(rt_sub(bounds.hi, bounds.lo)) / 2;
    return isfinite(radius) && radius > 0 ? radius : 1;
}

static void add_lamp_keys(struct source *source, const struct rt_lamp_flight *flight)
{
    source->traits |= SOURCE_SWEPT;
    source->step_count = flight->step_count;
    source->keys = rt_alloc(flight->step_count + 1, sizeof *source->keys);
    for (uint32_t key = 0; key <= flight->step_count; key++) {
        source->keys[key] = source_of_lamp(&flight->keys[key]);
    }
}

static void add_lamps(struct survey *survey)
{
    const struct rt_scene *scene = survey->scene;
    double radius = 0;
    for (const struct rt_light *light = scene->lights; light < scene->lights + scene->light_count; light++) {
        survey->lighting->moves |= !rt_is_zero(light->motion);
        if (light->kind != RT_LIGHT_ENVIRONMENT && !rt_is_zero(light->color)) {
            radius = light->kind == RT_LIGHT_DIRECTIONAL && radius == 0
                         ? scene_radius(scene, &survey->lighting->derived)
                         : radius;
            struct source source = source_of_lamp(light);
            if (scene->sweep.lamp_flights && scene->sweep.lamp_flights[light - scene->lights]) {
                add_lamp_keys(&source, scene->sweep.lamp_flights[light - scene->lights]);
            }
            add_source(survey, &source, lamp_power(light, radius));
        }
    }
}

static bool gives_light(const struct rt_scene *scene, const struct rt_object *object)
{
    const struct rt_material *material = &scene->materials[object->material_index];
    if (rt_is_zero(material->emission) || material->textures[RT_SLOT_UNLIT] != RT_NONE ||
        material->flags & RT_LAYERS_UNLIT ||
        (object->flags & RT_OBJECT_NO_DIFFUSE && object->flags & RT_OBJECT_NO_GLOSSY)) {
        return false;
    }
    return object->shape == RT_SHAPE_MESH ? scene->meshes[object->mesh_index]->triangle_count > 0
                                          : object->shape == RT_SHAPE_SPHERE;
}

static const struct mesh_glow *glow_of(const struct survey *survey, const struct rt_object *object)
{
    const struct rt_scene *scene = survey->scene;
    uint32_t texture = scene->materials[object->material_index].textures[RT_SLOT_EMISSION];
    bool is_image = texture != RT_NONE && scene->textures[texture].kind == RT_TEXTURE_IMAGE;
    return mesh_glow_hold(&survey->lighting->derived, scene->meshes[object->mesh_index],
                          is_image ? &survey->texturing->textures[texture] : NULL);
}

static void add_mesh_keys(struct source *source, const struct rt_flight *flight)
{
    struct source *keys = rt_alloc(flight->step_count + 1, sizeof *keys);
    source->traits |= SOURCE_TRANSFORMED;
    for (uint32_t key = 0; key <= flight->step_count; key++) {
        keys[key] = *source;
        keys[key].world_from_object = flight->keys[key];
        keys[key].traits &= ~SOURCE_MIRRORED;
        keys[key].traits |= rt_determinant(&flight->keys[key]) < 0 ? SOURCE_MIRRORED : 0;
    }
    source->keys = keys;
    source->step_count = flight->step_count;
}

static int32_t traits_of(const struct rt_object *object, const struct rt_material *material)
{
    bool varies = material->textures[RT_SLOT_EMISSION] != RT_NONE || material->alpha_mode != RT_ALPHA_OPAQUE;
    bool is_two_sided = object->flags & RT_OBJECT_TWO_SIDED && !(object->flags & RT_OBJECT_SINGLE_SIDED);
    return SOURCE_OBJECT | (varies ? SOURCE_VARIES : 0) | (is_two_sided ? SOURCE_TWO_SIDED : 0) |
           (rt_is_zero(object->motion) ? 0 : SOURCE_MOVES) |
           (rt_is_identity(&object->world_from_object) ? 0 : SOURCE_TRANSFORMED) |
           (rt_determinant(&object->world_from_object) < 0 ? SOURCE_MIRRORED : 0);
}

/* RT_NONE if it is dark all over. */
static uint32_t add_object(struct survey *survey, uint32_t index)
{
    const struct rt_scene *scene = survey->scene;
    const struct rt_object *object = &scene->objects[index];
    const struct rt_material *material = &scene->materials[object->material_index];
    struct source source = {
        .color = material->emission,
        .traits = traits_of(object, material),
        .motion = object->motion,
        .object_index = index,
    };
    double area = 4 * RT_PI * object->radius * object->radius;
    struct sphere sphere;
    if (object->shape == RT_SHAPE_MESH) {
        const struct mesh_glow *glow = glow_of(survey, object);
        source.traits |= SOURCE_MESH;
        source.world_from_object = object->world_from_object;
        source.mesh = scene->meshes[object->mesh_index];
        source.triangles = &glow->triangles;
        source.bend = rt_scene_bend(scene, object);
        source.traits |= source.bend || rt_scene_flight(scene, object) ? SOURCE_SWEPT : 0;
        area = glow->bright_area;
    } else if (place_plain_sphere(&sphere, scene, index)) {
        source.traits |= SOURCE_BALL;
        source.position = sphere.center;
        source.size = sphere.radius;
    } else {
        source.traits |= SOURCE_ELLIPSOID;
    }
    area *= rt_pow(fabs(rt_determinant(&object->world_from_object)), 2.0 / 3);
    if (area > 0 && source.mesh && rt_scene_flight(scene, object)) {
        add_mesh_keys(&source, rt_scene_flight(scene, object));
    }
    return area > 0 ? add_source(survey, &source, color_brightness(material->emission) * area / 4) : RT_NONE;
}

bool lighting_init(struct lighting *lighting, const struct rt_scene *scene, const struct texturing *texturing,
                   struct render_control *control)
{
    *lighting = (struct lighting){.object_sources = rt_alloc_bulk(scene->object_count, sizeof(uint32_t)),
                                  .derived.cache = texturing->derived.cache};
    struct survey survey = {.lighting = lighting, .scene = scene, .texturing = texturing};
    add_lamps(&survey);
    lighting->visible_lamps = lamp_tree_of(lighting->sources, lighting->source_count);
    lighting->has_visible_lamps = lighting->visible_lamps.node_count > 0;
    bool going = true;
    for (uint32_t index = 0; going && index < scene->object_count; index++) {
        bool glows = gives_light(scene, &scene->objects[index]);
        lighting->object_sources[index] = glows ? add_object(&survey, index) : RT_NONE;
        going = (!glows && index % OBJECTS_PER_STEP != 0) || render_control_step(control);
    }
    if (lighting->source_count) {
        distribution_init(&lighting->by_power, lighting->source_count, 1);
        distribution_set_row(&lighting->by_power, 0, survey.powers);
    }
    free(survey.powers);
    return going && environment_init(&lighting->environment, scene, &lighting->derived, control);
}

void lighting_release(struct lighting *lighting)
{
    for (uint32_t index = 0; index < lighting->source_count; index++) {
        free(lighting->sources[index].keys);
    }
    derived_let_go(&lighting->derived);
    distribution_release(&lighting->by_power);
    free(lighting->visible_lamps.nodes);
    free(lighting->object_sources);
    free(lighting->sources);
    *lighting = (struct lighting){0};
}
