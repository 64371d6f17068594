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

static void read_bulb(struct reading *reading, const struct element *element, struct rt_light *light)
{
    light->color = read_vector(reading, need(reading, element, "Intensity"));
    light->radius = read_amount(reading, element_find(element, "Radius"), 0);
    light->range = read_amount(reading, element_find(element, "Range"), 0);
}

static void read_point(struct course *course, const struct element *element, struct rt_light *light)
{
    read_place(course, element, light);
    read_bulb(&course->reading, element, light);
}

static void read_spot(struct course *course, const struct element *element, struct rt_light *light)
{
    struct reading *reading = &course->reading;
    struct rt_transform world_from_light = read_place(course, element, light);
    read_bulb(reading, element, light);
    light->flags = read_flag(reading, element_find(element, "_smoothEdge"), false) ? RT_LIGHT_SMOOTH_EDGE : 0;
    light->direction = read_travel(reading, element, &world_from_light);
    float coverage = read_within(reading, need(reading, element, "CoverageAngle"), 0, 0, 360);
    float falloff = read_within(reading, need(reading, element, "FalloffAngle"), 0, 0, 360);
    light->cos_outer = (float)rt_cos_degrees(coverage / 2.0);
    light->cos_inner = (float)rt_cos_degrees(RT_MIN(falloff, coverage) / 2.0);
    const struct element *power = element_find(element, "FalloffPower");
    float given = read_float(reading, power, light->flags ? 1 : 4);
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
    const struct element *angle = element_find(element, "Angle");
    read_within(&course->reading, angle, 0, 0, 180);
    light->angle = read_angle(&course->reading, angle);
}

/* The unit vector along the part of `rough` that lies across the unit normal. */
static struct rt_vec3 square_to(struct reading *reading, const struct element *at, struct rt_vec3 rough,
                                struct rt_vec3 normal)
{
    rough = rt_keep_unit(rough);
    float lean = rt_dot(rough, normal);
    if (!(fabsf(lean) < 0.9999F)) {
        reading_fail(reading, at, "its Across is parallel to its Normal or Zenith");
    }
    return fabsf(lean) < 1e-5F ? rough : rt_unit(rt_sub(rough, rt_scale(normal, lean)));
}

/* Sets the place, normal and radiance of a flat light, and returns its transformation. */
static struct rt_transform read_flat(struct course *course, const struct element *element, struct rt_light *light)
{
    struct reading *reading = &course->reading;
    struct rt_transform world_from_light = read_place(course, element, light), light_from_world;
    struct rt_vec3 normal = read_direction(reading, need(reading, element, "Normal"));
    if (!rt_invert(&light_from_world, &world_from_light)) {
        reading_fail(reading, element, "its Transformations flatten it, so it has no normal");
    }
    light->direction = rt_keep_unit(rt_transform_normal(&light_from_world, normal));
    const struct element *older = element_find(element, "Radiance") ? NULL : element_find(element, "Intensity");
    light->color = read_vector(reading, older ? older : need(reading, element, "Radiance"));
    if (light->kind != RT_LIGHT_AREA) {
        const struct element *spread = element_find(element, "Spread");
        light->spread = read_within(reading, spread, 180, 0.1F, 180) < 180 ? read_angle(reading, spread) : 0;
    }
    return world_from_light;
}

static void read_area(struct course *course, const struct element *element, struct rt_light *light)
{
    read_flat(course, element, light);
    light->side = read_amount(&course->reading, need(&course->reading, element, "Size"), 0);
}

static void read_rectangle(struct course *course, const struct element *element, struct rt_light *light)
{
    struct reading *reading = &course->reading;
    struct rt_transform world_from_light = read_flat(course, element, light);
    struct rt_vec3 across = read_direction(reading, need(reading, element, "Across"));
    light->across = square_to(reading, element, rt_transform_vector(&world_from_light, across), light->direction);
    const struct element *size = need(reading, element, "Size");
    double sides[2] = {0, 0};
    if (read_numbers(reading, size, sides, 2) && (sides[0] < 0 || sides[1] < 0)) {
        reading_fail(reading, size, "a side is below 0");
    }
    light->side = (float)sides[0];
    light->height = (float)sides[1];
}

static void read_disc(struct course *course, const struct element *element, struct rt_light *light)
{
    read_flat(course, element, light);
    light->radius = read_amount(&course->reading, need(&course->reading, element, "Radius"), 0);
}

static void read_sky_axes(struct reading *reading, const struct element *element, struct rt_light *light)
{
    const struct element *zenith = element_find(element, "Zenith"), *across = element_find(element, "Across");
    const struct element *rotation = element_find(element, "Rotation");
    if (!zenith && !across && !rotation) {
        return;
    }
    light->zenith = zenith ? read_direction(reading, zenith) : rt_vec3(0, 1, 0);
    struct rt_vec3 usual = fabsf(light->zenith.x) < 0.9F ? rt_vec3(1, 0, 0) : rt_vec3(0, 1, 0);
    light->across = square_to(reading, element, across ? read_direction(reading, across) : usual, light->zenith);
    if (rotation && !reading->has_failed) {
        struct rt_transform turn = rt_rotation(read_float(reading, rotation, 0), light->zenith);
        light->across = rt_transform_vector(&turn, light->across);
    }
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
    light->flags = read_flag(reading, element_find(element, "_hidden"), false) ? RT_LIGHT_HIDDEN : 0;
    read_sky_axes(reading, element, light);
    /* The renderer has its own sampler, and any gives the same picture in the end. */
    element_find(element, "Sampler");
    if (element_next(element)) {
        reading_fail(reading, element_next(element), "a scene can have only one environment");
    }
}

void lights_read(struct course *course)
{
    static void (*const READERS[RT_LIGHT_KIND_COUNT])(struct course *, const struct element *, struct rt_light *) = {
        [RT_LIGHT_POINT] = read_point,
        [RT_LIGHT_SPOT] = read_spot,
        [RT_LIGHT_DIRECTIONAL] = read_directional,
        [RT_LIGHT_AREA] = read_area,
        [RT_LIGHT_ENVIRONMENT] = read_environment,
        [RT_LIGHT_RECTANGLE] = read_rectangle,
        [RT_LIGHT_DISC] = read_disc,
    };
    struct reading *reading = &course->reading;
    struct rt_scene *scene = course->scene;
    const struct element *lights = element_find(course->root, "Lights");
    scene->settings.ambient = read_vector(reading, element_find(lights, "AmbientLight"));
    for (uint32_t kind = 0; kind < RT_LIGHT_KIND_COUNT; kind++) {
        reading_within_limit(reading, lights, scene->light_count + element_count(lights, LIGHT_ELEMENTS[kind]),
                             RT_LIGHTS_MAX, "lights");
        FOR_EACH_CHILD(element, lights, LIGHT_ELEMENTS[kind]) {
            struct rt_light light = {.kind = kind, .falloff_power = 1, .image_index = RT_NONE};
            READERS[kind](course, element, &light);
            light.node_index = rig_node_of(course, element_find(element, "Node"));
            if (kind != RT_LIGHT_ENVIRONMENT && read_flag(reading, element_find(element, "_noShadow"), false)) {
                light.flags |= RT_LIGHT_NO_SHADOW;
            }
            rt_scene_add_light(scene, &light);
        }
    }
}
