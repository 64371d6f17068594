#include "common/import/studio/studio.h"

#include "common/base/memory.h"
#include "common/math/elementary.h"

#include <stdlib.h>

enum { MAP_WIDTH = 256, MAP_HEIGHT = 128, METERED_POINTS = 255 };

/* Glowing surfaces light a model by themselves if they give off this much for each unit of its whole area. */
#define LAMP_POWER_MIN 0.02
/* Own lights are left alone while they make white paper between this many stops under and over white. */
#define STOPS_UNDER_MAX 6
#define STOPS_OVER_MAX 3
/* A model needs more light if paper would be darker than the first, over more of it than the second. */
#define DIM_PAPER 0.15
#define DIM_SHARE_MAX 0.2

/* A round soft box. Angles are in degrees, the azimuth from the camera towards its right. */
static const struct lamp {
    double azimuth, elevation, radius;
    struct rt_vec3 radiance;
} lamps[] = {
    {-52, 44, 19, {11.6F, 10.8F, 9.6F}}, /* key */
    {65, 18, 34, {0.50F, 0.57F, 0.70F}}, /* fill */
    {140, 42, 18, {3.0F, 3.1F, 3.4F}},   /* rim */
};

static struct rt_vec3 towards(struct rt_vec3 front, struct rt_vec3 upright, double azimuth, double elevation)
{
    struct rt_vec3 level = rt_add(rt_scale(front, (float)rt_cos_degrees(azimuth)),
                                  rt_scale(rt_cross(upright, front), (float)rt_sin_degrees(azimuth)));
    return rt_add(rt_scale(level, (float)rt_cos_degrees(elevation)),
                  rt_scale(upright, (float)rt_sin_degrees(elevation)));
}

static float smooth_step(float value)
{
    float t = fminf(fmaxf(value, 0), 1);
    return t * t * (3 - 2 * t);
}

static void add_lamp(struct rt_image *map, const struct rt_vec3 *directions, const struct lamp *lamp,
                     struct rt_vec3 axis)
{
    struct rt_vec3 *texels = map->texels;
    float rim = (float)rt_cos_degrees(lamp->radius), core = (float)rt_cos_degrees(0.6 * lamp->radius);
    for (size_t index = 0; index < (size_t)MAP_WIDTH * MAP_HEIGHT; index++) {
        float share = smooth_step((rt_dot(directions[index], axis) - rim) / (core - rim));
        texels[index] = rt_add(texels[index], rt_scale(lamp->radiance, share));
    }
}

static struct rt_image *paint_map(struct rt_vec3 front, struct rt_vec3 upright)
{
    size_t count = (size_t)MAP_WIDTH * MAP_HEIGHT;
    struct rt_vec3 *texels = rt_alloc(count, sizeof *texels), *directions = rt_alloc(count, sizeof *directions);
    for (size_t index = 0; index < count; index++) {
        size_t row = index / MAP_WIDTH, column = index % MAP_WIDTH;
        /* The middle column of a lat-long map looks along -z. */
        directions[index] = towards(rt_vec3(0, 0, 1), rt_vec3(0, 1, 0), -360 * ((double)column + 0.5) / MAP_WIDTH,
                                    90 - 180 * ((double)row + 0.5) / MAP_HEIGHT);
        float sky = smooth_step(0.5F + 0.7F * rt_dot(directions[index], upright));
        texels[index] =
            rt_add(rt_scale(rt_vec3(0.14F, 0.16F, 0.20F), 1 - sky), rt_scale(rt_vec3(0.25F, 0.25F, 0.25F), sky));
    }
    struct rt_image *map = rt_image_new();
    map->width = MAP_WIDTH;
    map->height = MAP_HEIGHT;
    map->format = RT_TEXELS_RGB_FLOAT;
    map->texels = texels;
    for (size_t index = 0; index < RT_COUNT_OF(lamps); index++) {
        add_lamp(map, directions, &lamps[index], towards(front, upright, lamps[index].azimuth, lamps[index].elevation));
    }
    free(directions);
    return map;
}

struct rt_image *studio_paint_lamps(const struct rt_view *view, struct rt_vec3 upright)
{
    struct rt_vec3 front = rt_unit(rt_cross(view->right, upright));
    return paint_map(rt_is_zero(front) ? rt_scale(view->forward, -1) : front, upright);
}

/* The area that faces along each axis. */
static struct rt_vec3 mesh_areas(const struct rt_mesh *mesh)
{
    double sums[3] = {0};
    for (uint32_t index = 0; index < mesh->triangle_count; index++) {
        const uint32_t *corners = mesh->triangles[index];
        struct rt_vec3 a = mesh->positions[corners[0]];
        struct rt_vec3 cross = rt_cross(rt_sub(mesh->positions[corners[1]], a), rt_sub(mesh->positions[corners[2]], a));
        sums[0] += fabsf(cross.x) / 2;
        sums[1] += fabsf(cross.y) / 2;
        sums[2] += fabsf(cross.z) / 2;
    }
    return rt_vec3((float)sums[0], (float)sums[1], (float)sums[2]);
}

/* Exact for boxes and their faces, and near enough for anything else. */
static double placed_area(const struct rt_transform *world_from_mesh, struct rt_vec3 areas)
{
    struct rt_vec3 x = rt_transform_vector(world_from_mesh, rt_vec3(1, 0, 0));
    struct rt_vec3 y = rt_transform_vector(world_from_mesh, rt_vec3(0, 1, 0));
    struct rt_vec3 z = rt_transform_vector(world_from_mesh, rt_vec3(0, 0, 1));
    return areas.x * rt_length(rt_cross(y, z)) + areas.y * rt_length(rt_cross(z, x)) +
           areas.z * rt_length(rt_cross(x, y));
}

/* A glow that is textured, no brighter than white or small is decoration: a screen, an eye, a tail light. */
bool studio_is_lit(const struct rt_scene *scene)
{
    struct rt_vec3 *areas = rt_alloc(scene->mesh_count, sizeof *areas);
    double area = 0, power = 0;
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        areas[index] = mesh_areas(scene->meshes[index]);
    }
    for (uint32_t index = 0; index < scene->object_count; index++) {
        const struct rt_object *object = &scene->objects[index];
        const struct rt_material *material = &scene->materials[object->material_index];
        double own = placed_area(&object->world_from_object, areas[object->mesh_index]);
        struct rt_vec3 glow = material->emission;
        bool is_lamp = fmaxf(glow.x, fmaxf(glow.y, glow.z)) > 1 && material->textures[RT_SLOT_EMISSION] == RT_NONE;
        area += own;
        power += is_lamp ? own * rt_luminance(material->emission) : 0;
    }
    free(areas);
    return scene->light_count || power > LAMP_POWER_MIN * area;
}

/* A spot on the model, and the way that it faces. */
struct spot {
    struct rt_vec3 point, normal;
};

static struct spot spot_at(const struct rt_scene *scene, size_t index)
{
    const struct rt_object *object = &scene->objects[index * scene->object_count / METERED_POINTS];
    const struct rt_mesh *mesh = scene->meshes[object->mesh_index];
    const uint32_t *corners = mesh->triangles[index * 2654435761U % mesh->triangle_count];
    struct rt_vec3 a = mesh->positions[corners[0]], b = mesh->positions[corners[1]], c = mesh->positions[corners[2]];
    const struct rt_transform *place = &object->world_from_object;
    struct rt_vec3 normal =
        rt_cross(rt_transform_vector(place, rt_sub(b, a)), rt_transform_vector(place, rt_sub(c, a)));
    return (struct spot){rt_transform_point(place, rt_scale(rt_add(a, rt_add(b, c)), 1.0F / 3)),
                         rt_scale(rt_unit(normal), rt_determinant(place) < 0 ? -1 : 1)};
}

/* With nothing in the way. Without a normal, as a light meter held towards each light in turn would read it. */
static double irradiance(const struct rt_scene *scene, struct rt_vec3 point, const struct rt_vec3 *normal)
{
    double sum = 0;
    for (uint32_t index = 0; index < scene->light_count; index++) {
        const struct rt_light *light = &scene->lights[index];
        struct rt_vec3 way =
            light->kind == RT_LIGHT_DIRECTIONAL ? rt_scale(light->direction, -1) : rt_sub(light->position, point);
        double distance = light->kind == RT_LIGHT_DIRECTIONAL ? 1 : rt_length(way);
        double facing = normal ? fmaxf(rt_dot(*normal, rt_unit(way)), 0) : 1;
        sum += distance > 0 ? facing * rt_luminance(light->color) / (distance * distance) : 0;
    }
    return sum;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double studio_meter(const struct rt_scene *scene)
{
    double readings[METERED_POINTS];
    for (size_t index = 0; index < METERED_POINTS; index++) {
        readings[index] = irradiance(scene, spot_at(scene, index).point, NULL);
    }
    qsort(readings, METERED_POINTS, sizeof *readings, by_value);
    return readings[METERED_POINTS * 3 / 4] / RT_PI;
}

/* glTF's lights are in candela and lux, but many files use numbers near 1. Neither says how to expose them. */
float studio_exposure(double paper)
{
    double stops = paper > 0 && isfinite(paper) ? rt_ln(paper) / rt_ln(2) : 0;
    return stops < -STOPS_UNDER_MAX || stops > STOPS_OVER_MAX ? (float)-round(fmin(fmax(stops, -30), 30)) : 0;
}

bool studio_needs_fill(const struct rt_scene *scene)
{
    double paper = studio_meter(scene), white = RT_PI * rt_pow(2, -studio_exposure(paper));
    size_t dim_count = 0;
    for (size_t index = 0; index < METERED_POINTS; index++) {
        struct spot spot = spot_at(scene, index);
        dim_count += irradiance(scene, spot.point, &spot.normal) < DIM_PAPER * white;
    }
    return paper > 0 && (double)dim_count > DIM_SHARE_MAX * METERED_POINTS;
}
