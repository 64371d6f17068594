#include "common/import/course/course.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

/* Sets the position and motion, and returns the light's transformation. */
static struct rt_transform read_place(struct course *course, const struct element *element, struct rt_light *light)
{
    struct rt_transform world_from_light = transforms_of(course, element);
    struct rt_vec3 position = read_vector(&course->reading, need(&course->reading, element, "Position"));
    light->position = rt_transform_point(&world_from_light, position);
    light->motion = motion_of(course, element, &world_from_light, &position);
    return world_from_light;
}

static struct rt_vec3 read_travel(struct reading *reading, const struct element *element,
                                  const struct rt_transform *world_from_light)
{
    return rt_keep_unit(
        rt_transform_vector(world_from_light, read_direction(reading, need(reading, element, "Direction"))));
}

static void read_point(struct course *course, const struct element *element, struct rt_light *light)
{
    read_place(course, element, light);
    light->color = read_vector(&course->reading, need(&course->reading, element, "Intensity"));
}

static void read_spot(struct course *course, const struct element *element, struct rt_light *light)
{
    struct reading *reading = &course->reading;
    struct rt_transform world_from_light = read_place(course, element, light);
    light->color = read_vector(reading, need(reading, element, "Intensity"));
    light->direction = read_travel(reading, element, &world_from_light);
    float coverage = read_within(reading, need(reading, element, "CoverageAngle"), 0, 0, 360);
    float falloff = read_within(reading, need(reading, element, "FalloffAngle"), 0, 0, 360);
    light->cos_outer = (float)rt_cos_degrees(coverage / 2.0);
    light->cos_inner = (float)rt_cos_degrees(RT_MIN(falloff, coverage) / 2.0);
    const struct element *power = element_find(element, "FalloffPower");
    float given = read_float(reading, power, 4);
    if (given != 1 && given != 2 && given != 4) {
        reading_fail(reading, power, "%g is not 1, 2 or 4", given);
        return;
    }
    light->falloff_power = (uint32_t)given;
}

static void read_directional(struct course *course, const struct element *element, struct rt_light *light)
{
    struct rt_transform world_from_light = transforms_of(course, element);
    light->direction = read_travel(&course->reading, element, &world_from_light);
    light->color = read_vector(&course->reading, need(&course->reading, element, "Radiance"));
}

static void read_area(struct course *course, const struct element *element, struct rt_light *light)
{
    struct reading *reading = &course->reading;
    struct rt_transform world_from_light = read_place(course, element, light), light_from_world;
    struct rt_vec3 normal = read_direction(reading, need(reading, element, "Normal"));
    if (!rt_invert(&light_from_world, &world_from_light)) {
        reading_fail(reading, element, "its Transformations flatten it, so it has no normal");
    }
    light->direction = rt_keep_unit(rt_transform_normal(&light_from_world, normal));
    light->side = read_amount(reading, need(reading, element, "Size"), 0);
    const struct element *older = element_find(element, "Radiance") ? NULL : element_find(element, "Intensity");
    light->color = read_vector(reading, older ? older : need(reading, element, "Radiance"));
}

static void read_environment(struct course *course, const struct element *element, struct rt_light *light)
{
    static const char *const MAPPINGS[] = {[RT_MAPPING_LATLONG] = "latlong", [RT_MAPPING_PROBE] = "probe", NULL};
    struct reading *reading = &course->reading;
    const struct element *radiance = element_find(element, "Radiance");
    light->color = radiance ? read_vector(reading, radiance) : rt_vec3(1, 1, 1);
    light->image_index =
        textures_use_image(course, radiance ? element_find(element, "ImageId") : need(reading, element, "ImageId"));
    light->mapping = read_choice(reading, element_find(element, "_type"), MAPPINGS);
    /* The renderer has its own sampler, and any gives the same picture in the end. */
    element_find(element, "Sampler");
    if (element_next(element)) {
        reading_fail(reading, element_next(element), "a scene can have only one environment");
    }
}

void lights_read(struct course *course)
{
    static const struct {
        const char *name;
        void (*read)(struct course *course, const struct element *element, struct rt_light *light);
    } KINDS[] = {
        [RT_LIGHT_POINT] = {"PointLight", read_point},
        [RT_LIGHT_SPOT] = {"SpotLight", read_spot},
        [RT_LIGHT_DIRECTIONAL] = {"DirectionalLight", read_directional},
        [RT_LIGHT_AREA] = {"AreaLight", read_area},
        [RT_LIGHT_ENVIRONMENT] = {"SphericalDirectionalLight", read_environment},
    };
    struct reading *reading = &course->reading;
    struct rt_scene *scene = course->scene;
    const struct element *lights = element_find(course->root, "Lights");
    scene->settings.ambient = read_vector(reading, element_find(lights, "AmbientLight"));
    for (uint32_t kind = 0; kind < RT_COUNT_OF(KINDS); kind++) {
        reading_within_limit(reading, lights, scene->light_count + element_count(lights, KINDS[kind].name),
                             RT_LIGHTS_MAX, "lights");
        FOR_EACH_CHILD(element, lights, KINDS[kind].name) {
            struct rt_light light = {.kind = kind, .falloff_power = 1, .image_index = RT_NONE};
            KINDS[kind].read(course, element, &light);
            rt_scene_add_light(scene, &light);
        }
    }
}
