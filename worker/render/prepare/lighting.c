#include "worker/render/prepare/lighting.h"

#include "common/math/elementary.h"
#include "worker/render/bvh/placement.h"
#include "worker/render/prepare/traits.h"

#include <stdlib.h>

enum { OBJECTS_PER_STEP = 4096, PART_SOURCES_MAX = 1 << 16 };
/* In half diagonals of its box: from nearer than this, a closed mesh shows no one side. */
#define SIDES_REACH 1.25

struct survey {
    struct lighting *lighting;
    const struct rt_scene *scene;
    const struct texturing *texturing;
    struct glimmer *glimmers; /* by source */
    uint32_t count;           /* of sources and their parts */
    size_t source_capacity, glimmer_capacity;
};

static uint32_t add_source(struct survey *survey, const struct source *source, struct glimmer glimmer)
{
    struct lighting *lighting = survey->lighting;
    uint32_t index = glimmer.index = survey->count++;
    lighting->sources = rt_grow(lighting->sources, &survey->source_capacity, index + 1, sizeof *source);
    survey->glimmers = rt_grow(survey->glimmers, &survey->glimmer_capacity, index + 1, sizeof glimmer);
    lighting->sources[index] = *source;
    lighting->sources[index].first_part = RT_NONE;
    survey->glimmers[index] = glimmer;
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

static struct rt_box scene_box(const struct rt_scene *scene, struct derived_holder *holder)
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
    return bounds;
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
    struct rt_box bounds = RT_BOX_EMPTY;
    bool has_bounds = false;
    for (const struct rt_light *light = scene->lights; light < scene->lights + scene->light_count; light++) {
        survey->lighting->moves |= !rt_is_zero(light->motion);
        if (light->kind != RT_LIGHT_ENVIRONMENT && !rt_is_zero(light->color)) {
            if (light->kind == RT_LIGHT_DIRECTIONAL && !has_bounds) {
                bounds = scene_box(scene, &survey->lighting->derived);
                has_bounds = true;
            }
            struct source source = source_of_lamp(light);
            if (scene->sweep.lamp_flights && scene->sweep.lamp_flights[light - scene->lights]) {
                add_lamp_keys(&source, scene->sweep.lamp_flights[light - scene->lights]);
            }
            add_source(survey, &source, lamp_glimmer(&source, bounds));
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

static int32_t source_traits_of(const struct rt_object *object, const struct rt_material *material)
{
    bool varies = material->textures[RT_SLOT_EMISSION] != RT_NONE || material->alpha_mode != RT_ALPHA_OPAQUE;
    bool is_two_sided = object->flags & RT_OBJECT_TWO_SIDED && !(object->flags & RT_OBJECT_SINGLE_SIDED);
    return SOURCE_OBJECT | (varies ? SOURCE_VARIES : 0) | (is_two_sided ? SOURCE_TWO_SIDED : 0) |
           (rt_is_zero(object->motion) ? 0 : SOURCE_MOVES) |
           (rt_is_identity(&object->world_from_object) ? 0 : SOURCE_TRANSFORMED) |
           (rt_determinant(&object->world_from_object) < 0 ? SOURCE_MIRRORED : 0);
}

/* Takes a sketch in the object's own space, of a radiance of 1. */
static struct glimmer placed_glimmer(const struct rt_object *object, const struct source *source, struct glimmer own)
{
    uint32_t bend_count = source->bend ? source->bend->step_count : 0;
    for (uint32_t key = 1; key <= bend_count; key++) {
        own.box = rt_box_join(own.box, rt_mesh_bounds(source->bend->keys[key]));
    }
    struct glimmer glimmer = glimmer_moved(&own, &object->world_from_object);
    for (uint32_t key = 1; source->keys && key <= source->step_count; key++) {
        glimmer.box = rt_box_join(glimmer.box, rt_transform_box(&source->keys[key].world_from_object, own.box));
    }
    if (source->traits & (SOURCE_MOVES | SOURCE_SWEPT)) {
        struct rt_box last = {rt_add(glimmer.box.lo, object->motion), rt_add(glimmer.box.hi, object->motion)};
        glimmer = glimmer_in_box(rt_box_join(glimmer.box, last), glimmer.flux);
    }
    if (source->traits & SOURCE_TWO_SIDED && source->glow && source->glow->outward <= 0) {
        glimmer.cos_edge = -1;
        glimmer.flux *= source->glow->outward ? 1 : 2;
    }
    glimmer.flux *= color_brightness(source->color);
    return glimmer;
}

/* From outside, an opaque closed mesh shows only its outer faces. */
static void choose_part(struct source *source, const struct rt_scene *scene, const struct glow_part *part)
{
    const struct rt_object *object = &scene->objects[source->object_index];
    const struct rt_material *material = &scene->materials[object->material_index];
    bool hides_far_side = material->alpha_mode == RT_ALPHA_OPAQUE && !(object->flags & RT_OBJECT_NO_SHADOW) &&
                          !(traits_of(scene, object) & TRAIT_TRANSMITS);
    bool shows_outside = source->traits & SOURCE_TWO_SIDED ? hides_far_side : source->glow->outward > 0;
    struct rt_transform object_from_world;
    source->part = part;
    if (part->has_sides && shows_outside && !(source->traits & (SOURCE_MOVES | SOURCE_SWEPT)) &&
        rt_invert(&object_from_world, &object->world_from_object)) {
        float scale = (float)(2 / (SIDES_REACH * box_diagonal(part->glimmer.box)));
        struct rt_transform shift = rt_translation(rt_scale(glimmer_in_box(part->glimmer.box, 0).center, -1));
        struct rt_transform shrink = rt_scaling(rt_vec3(scale, scale, scale));
        struct rt_transform sides_from_object = rt_compose(&shrink, &shift);
        source->sides_from_world = rt_compose(&sides_from_object, &object_from_world);
        source->traits |= SOURCE_SIDED;
    }
}

/* RT_NONE if it is dark all over. */
static uint32_t add_object(struct survey *survey, uint32_t index)
{
    const struct rt_scene *scene = survey->scene;
    const struct rt_object *object = &scene->objects[index];
    const struct rt_material *material = &scene->materials[object->material_index];
    struct source source = {
        .color = material->emission,
        .traits = source_traits_of(object, material),
        .motion = object->motion,
        .object_index = index,
    };
    struct rt_vec3 reach = rt_vec3(object->radius, object->radius, object->radius);
    struct glimmer own = glimmer_in_box((struct rt_box){rt_sub(object->center, reach), rt_add(object->center, reach)},
                                        4 * RT_PI * object->radius * object->radius);
    struct sphere sphere;
    if (object->shape == RT_SHAPE_MESH) {
        source.traits |= SOURCE_MESH;
        source.world_from_object = object->world_from_object;
        source.mesh = scene->meshes[object->mesh_index];
        source.glow = glow_of(survey, object);
        source.bend = rt_scene_bend(scene, object);
        source.traits |= source.bend || rt_scene_flight(scene, object) ? SOURCE_SWEPT : 0;
        choose_part(&source, scene, &source.glow->whole);
        own = source.part->glimmer;
    } else if (place_plain_sphere(&sphere, scene, index)) {
        source.traits |= SOURCE_BALL;
        source.position = sphere.center;
        source.size = sphere.radius;
    } else {
        source.traits |= SOURCE_ELLIPSOID;
    }
    if (!(own.flux * fabs(rt_determinant(&object->world_from_object)) > 0)) {
        return RT_NONE;
    }
    if (source.mesh && rt_scene_flight(scene, object)) {
        add_mesh_keys(&source, rt_scene_flight(scene, object));
    }
    return add_source(survey, &source, placed_glimmer(object, &source, own));
}

static void add_parts(struct survey *survey)
{
    struct lighting *lighting = survey->lighting;
    for (uint32_t index = 0; index < lighting->source_count; index++) {
        const struct source whole = lighting->sources[index];
        if (!whole.glow || !whole.glow->part_count || whole.traits & SOURCE_SWEPT ||
            survey->count - lighting->source_count + whole.glow->part_count > PART_SOURCES_MAX) {
            continue;
        }
        lighting->sources[index].first_part = survey->count;
        for (uint32_t part = 0; part < whole.glow->part_count; part++) {
            struct source source = whole;
            choose_part(&source, survey->scene, &whole.glow->parts[part]);
            add_source(survey, &source,
                       placed_glimmer(&survey->scene->objects[whole.object_index], &source, source.part->glimmer));
        }
    }
}

/* Each of a few sources stands alone. So do suns, which would take the samples of a room that they never reach. */
static void plant_tree(struct survey *survey)
{
    struct lighting *lighting = survey->lighting;
    struct glimmer *glimmers = survey->glimmers;
    uint32_t count = 0, lone_count = 0;
    for (uint32_t index = 0; index < survey->count; index++) {
        const struct source *source = &lighting->sources[index];
        bool is_among_few = lighting->source_count <= LONE_SOURCES_MAX && index < lighting->source_count;
        struct glimmer glimmer = glimmers[index];
        if (source->first_part != RT_NONE) {
            continue;
        }
        glimmers[count++] = glimmer;
        if (is_among_few || (source->traits & SOURCE_SUN && lone_count < LONE_SOURCES_MAX)) {
            glimmers[count - 1] = glimmers[lone_count];
            glimmers[lone_count++] = glimmer;
        }
    }
    light_tree_init(&lighting->tree, glimmers, count, lone_count);
    for (uint32_t index = 0; index < lighting->tree.branch_count; index++) {
        if (lighting->tree.branches[index].link < 0) {
            lighting->sources[~lighting->tree.branches[index].link].branch_index = index;
        }
    }
}

bool lighting_init(struct lighting *lighting, const struct rt_scene *scene, const struct texturing *texturing,
                   struct render_control *control)
{
    *lighting = (struct lighting){.object_sources = rt_alloc_bulk(scene->object_count, sizeof(uint32_t)),
                                  .derived.cache = texturing->derived.cache};
    struct survey survey = {.lighting = lighting, .scene = scene, .texturing = texturing};
    add_lamps(&survey);
    lighting->visible_lamps = lamp_tree_of(lighting->sources, survey.count);
    lighting->has_visible_lamps = lighting->visible_lamps.node_count > 0;
    bool going = true;
    for (uint32_t index = 0; going && index < scene->object_count; index++) {
        bool glows = gives_light(scene, &scene->objects[index]);
        lighting->object_sources[index] = glows ? add_object(&survey, index) : RT_NONE;
        going = (!glows && index % OBJECTS_PER_STEP != 0) || render_control_step(control);
    }
    lighting->source_count = survey.count;
    if (going) {
        add_parts(&survey);
        plant_tree(&survey);
    }
    free(survey.glimmers);
    return going && environment_init(&lighting->environment, scene, &lighting->derived, control);
}

void lighting_release(struct lighting *lighting)
{
    for (uint32_t index = 0; index < lighting->source_count; index++) {
        free(lighting->sources[index].keys);
    }
    derived_let_go(&lighting->derived);
    light_tree_release(&lighting->tree);
    free(lighting->visible_lamps.nodes);
    free(lighting->object_sources);
    free(lighting->sources);
    *lighting = (struct lighting){0};
}
