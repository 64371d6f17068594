#include "common/import/studio/framing.h"

#include "common/base/memory.h"
#include "common/import/camera.h"
#include "common/import/studio/staging.h"
#include "common/math/elementary.h"

#include <stdlib.h>

enum { LONG_SIDE = 1024, SAMPLES_MAX = 128, BOUNCE_COUNT = 8, FIRST_ROULETTE_BOUNCE = 3 };
/* Past this many placed vertices, framing goes by boxes. */
enum { FRAMED_VERTICES_MAX = 50000000 };

#define FRAME_ASPECT (4.0 / 3)
/* Narrow enough that the floor fills the picture from the default elevation. */
#define FRAME_FOV_DEGREES 28
#define FRAME_FILL 0.92
#define NOISE_TARGET 0.06F

/* A flat model is seen from higher up. */
enum { ELEVATION_USUAL, ELEVATION_HIGH, ELEVATION_COUNT };
static const double ELEVATION_DEGREES[ELEVATION_COUNT] = {20, 45};

/* How far from a model's own centre the camera must stand, at each elevation. */
struct extent {
    struct rt_vec3 center;
    double distances[ELEVATION_COUNT];
};

bool stage_camera(struct rt_camera *out, struct rt_vec3 position, struct rt_vec3 gaze, struct rt_vec3 up,
                  float fov_degrees, double aspect, struct rt_error *err)
{
    *out = (struct rt_camera){
        .view.position = position,
        .sampling = {.count = SAMPLES_MAX, .noise_target = NOISE_TARGET},
        .transport = {.integrator = RT_INTEGRATOR_PATH,
                      .depth_max = BOUNCE_COUNT,
                      .path_options = RT_PATH_IMPORTANCE | RT_PATH_NEXT_EVENT | RT_PATH_MIS | RT_PATH_ROULETTE,
                      .roulette_depth = FIRST_ROULETTE_BOUNCE,
                      .splitting = 1},
    };
    double width = round(fmax(LONG_SIDE * fmin(aspect, 1), 1)), height = round(fmax(LONG_SIDE / fmax(aspect, 1), 1));
    bool ok = rt_camera_set_size(out, width, height, err) && rt_camera_aim(out, gaze, up, false, err);
    rt_camera_set_window(out, rt_tan_degrees(fov_degrees / 2.0));
    return ok;
}

/* The model's vertices in world space, or the corners of its parts' boxes where those are too many. */
struct outline {
    const struct rt_scene *scene;
    struct rt_box *boxes; /* of each mesh, or NULL */
};

static struct outline outline_of(const struct rt_scene *scene)
{
    uint64_t placed_count = 0, stored_count = 0;
    for (uint32_t index = 0; index < scene->object_count; index++) {
        placed_count += scene->meshes[scene->objects[index].mesh_index]->triangle_count;
    }
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        stored_count += scene->meshes[index]->triangle_count;
    }
    if (3 * placed_count <= 3 * stored_count + FRAMED_VERTICES_MAX) {
        return (struct outline){scene, NULL};
    }
    struct rt_box *boxes = rt_alloc(scene->mesh_count, sizeof *boxes);
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        boxes[index] = rt_mesh_bounds(scene->meshes[index]);
    }
    return (struct outline){scene, boxes};
}

static void visit_outline(const struct outline *outline, void (*visit)(void *context, struct rt_vec3 point),
                          void *context)
{
    for (uint32_t index = 0; index < outline->scene->object_count; index++) {
        const struct rt_object *object = &outline->scene->objects[index];
        const struct rt_mesh *mesh = outline->scene->meshes[object->mesh_index];
        const struct rt_box *box = outline->boxes ? &outline->boxes[object->mesh_index] : NULL;
        for (size_t at = 0; at < (box ? 8 : 3 * (size_t)mesh->triangle_count); at++) {
            struct rt_vec3 point = box ? rt_vec3(at & 1 ? box->hi.x : box->lo.x, at & 2 ? box->hi.y : box->lo.y,
                                                 at & 4 ? box->hi.z : box->lo.z)
                                       : mesh->positions[mesh->triangles[at / 3][at % 3]];
            visit(context, rt_transform_point(&object->world_from_object, point));
        }
    }
}

static void on_bounded_point(void *context, struct rt_vec3 point)
{
    struct rt_box *box = context;
    *box = rt_box_with(*box, point);
}

struct lens {
    struct rt_vec3 upright;
    double sine, cosine; /* of the camera's elevation */
    double top;          /* of the part of the picture to fill, at distance 1 */
};

static struct lens lens_at(int elevation, struct rt_vec3 upright)
{
    return (struct lens){upright, rt_sin_degrees(ELEVATION_DEGREES[elevation]),
                         rt_cos_degrees(ELEVATION_DEGREES[elevation]),
                         FRAME_FILL * rt_tan_degrees(FRAME_FOV_DEGREES / 2.0)};
}

/* From where a point at this offset from the centre is in view at every turn, so that an orbit crops nothing.
 * A sum of offsets needs no more than the sum of their distances. */
static double distance_for(const struct lens *lens, struct rt_vec3 offset)
{
    double height = rt_dot(offset, lens->upright), radius = rt_length(rt_cross(offset, lens->upright));
    double sine = lens->sine, cosine = lens->cosine, top = lens->top, side = top * FRAME_ASPECT;
    double widest = radius * sqrt(cosine * cosine + 1 / (side * side));
    double nearest = radius * cosine + fabs(height * cosine - radius * sine) / top;
    double farthest = -radius * cosine + fabs(height * cosine + radius * sine) / top;
    return height * sine + RT_MAX(widest, RT_MAX(nearest, farthest));
}

struct measuring {
    struct lens lenses[ELEVATION_COUNT];
    struct extent extent;
};

static void on_measured_point(void *context, struct rt_vec3 point)
{
    struct measuring *measuring = context;
    struct extent *extent = &measuring->extent;
    for (int elevation = 0; elevation < ELEVATION_COUNT; elevation++) {
        double distance = distance_for(&measuring->lenses[elevation], rt_sub(point, extent->center));
        extent->distances[elevation] = RT_MAX(extent->distances[elevation], distance);
    }
}

static struct rt_vec3 center_of(struct rt_box box)
{
    return rt_add(rt_scale(box.lo, 0.5F), rt_scale(box.hi, 0.5F));
}

struct rt_box framing_bounds(const struct rt_scene *model)
{
    struct outline outline = outline_of(model);
    struct rt_box bounds = RT_BOX_EMPTY;
    visit_outline(&outline, on_bounded_point, &bounds);
    free(outline.boxes);
    return bounds;
}

void framing_add(struct framing *framing, const struct rt_scene *model, struct rt_box bounds)
{
    struct outline outline = outline_of(model);
    struct measuring measuring = {
        {lens_at(ELEVATION_USUAL, framing->upright), lens_at(ELEVATION_HIGH, framing->upright)},
        {.center = center_of(bounds)}};
    if (!model->camera_count) {
        visit_outline(&outline, on_measured_point, &measuring);
    }
    free(outline.boxes);
    framing->bounds = framing->count ? rt_box_join(framing->bounds, bounds) : bounds;
    framing->extents = rt_grow(framing->extents, &framing->capacity, framing->count + 1, sizeof *framing->extents);
    framing->extents[framing->count++] = measuring.extent;
}

struct rt_camera framing_camera(const struct framing *framing)
{
    struct rt_vec3 upright = framing->upright, center = center_of(framing->bounds);
    struct rt_vec3 size = rt_sub(framing->bounds.hi, framing->bounds.lo);
    struct rt_vec3 side = upright.x ? rt_vec3(0, 1, 0) : rt_vec3(1, 0, 0), front = rt_cross(side, upright);
    float width = rt_dot(size, side), height = fabsf(rt_dot(size, upright)), depth = fabsf(rt_dot(size, front));
    double azimuth = width < 0.6F * depth ? 58 : depth < 0.1F * width ? 15 : 32;
    int elevation = height < 0.1F * fminf(width, depth) ? ELEVATION_HIGH : ELEVATION_USUAL;
    struct lens lens = lens_at(elevation, upright);
    double needed = 0;
    for (const struct extent *extent = framing->extents; extent < framing->extents + framing->count; extent++) {
        needed = fmax(needed, extent->distances[elevation] + distance_for(&lens, rt_sub(extent->center, center)));
    }
    struct rt_vec3 level =
        rt_add(rt_scale(side, (float)rt_sin_degrees(azimuth)), rt_scale(front, (float)rt_cos_degrees(azimuth)));
    struct rt_vec3 back = rt_add(rt_scale(level, (float)lens.cosine), rt_scale(upright, (float)lens.sine));
    float distance = needed > 0 ? (float)needed : 1;
    struct rt_camera camera;
    struct rt_error unused; /* The gaze is never along the upright. */
    stage_camera(&camera, rt_add(center, rt_scale(back, distance)), rt_scale(back, -1), upright, FRAME_FOV_DEGREES,
                 FRAME_ASPECT, &unused);
    camera.view.focus_distance = distance;
    return camera;
}

void framing_release(struct framing *framing)
{
    free(framing->extents);
    *framing = (struct framing){0};
}
