#include "rtctl/frames/flags/view.h"

#include "common/math/elementary.h"
#include "rtctl/frames/flags/subject.h"

static void aim(struct rt_view *view, struct rt_vec3 forward, struct rt_vec3 upright)
{
    bool mirrored = rt_dot(rt_cross(view->forward, view->up), view->right) < 0;
    /* Looking straight up or down leaves the roll open; the old view settles it. */
    const struct rt_vec3 hints[] = {upright, view->forward, view->up};
    struct rt_vec3 right = rt_cross(forward, hints[0]);
    for (int index = 1; index < 3 && rt_length(right) < 1e-4; index++) {
        right = rt_cross(forward, hints[index]);
    }
    right = rt_unit(right);
    view->forward = forward;
    view->up = rt_cross(right, forward);
    view->right = mirrored ? rt_scale(right, -1) : right;
}

static struct rt_vec3 point_of(const double values[3])
{
    return rt_vec3((float)values[0], (float)values[1], (float)values[2]);
}

static struct rt_vec3 gaze_target(const struct rt_camera *camera, const struct rt_scene *scene)
{
    const struct rt_view *view = &camera->view;
    float distance = rt_dot(rt_sub(subject_center(scene, camera), view->position), view->forward);
    return rt_add(view->position, rt_scale(view->forward, distance));
}

static bool move(struct rt_camera *camera, const struct rt_scene *scene, const struct view_options *options,
                 struct rt_error *err)
{
    struct rt_view *view = &camera->view;
    struct rt_vec3 target = options->has_look_at ? point_of(options->look_at) : gaze_target(camera, scene);
    view->position = options->has_look_from ? point_of(options->look_from) : view->position;
    struct rt_vec3 gaze = rt_sub(target, view->position);
    if (rt_is_zero(gaze) || !rt_is_finite(gaze)) {
        return rt_fail(err, RT_INVALID,
                       "the camera at %g,%g,%g cannot look at %g,%g,%g; change --look-from or --look-at",
                       view->position.x, view->position.y, view->position.z, target.x, target.y, target.z);
    }
    aim(view, rt_unit(gaze), camera->up_hint);
    camera->node_index = 0;
    view->clip_far = 0; /* It was set for the old view, and could hide the subject from this one. */
    view->clip_near = view->clip_near < rt_length(gaze) / 2 ? view->clip_near : 0;
    if (view->lens_side > 0) {
        view->focus_distance = (float)rt_length(gaze);
    }
    return true;
}

static void widen(float *low, float *high, double factor)
{
    double middle = ((double)*low + *high) / 2, half = ((double)*high - *low) / 2 * factor;
    *low = (float)(middle - half);
    *high = (float)(middle + half);
}

/* Covers all that it did. */
static void scale_span(uint32_t *start, uint32_t *length, uint64_t old_side, uint64_t side)
{
    uint64_t end = (((uint64_t)*start + *length) * side + old_side - 1) / old_side;
    *start = (uint32_t)(*start * side / old_side);
    *length = (uint32_t)end - *start;
}

static void set_size(struct rt_camera *camera, uint32_t width, uint32_t height)
{
    scale_span(&camera->region.x, &camera->region.width, camera->width, width);
    scale_span(&camera->region.y, &camera->region.height, camera->height, height);
    camera->width = width;
    camera->height = height;
}

static uint32_t scaled_side(uint32_t side, double factor)
{
    return (uint32_t)fmin(fmax(floor(side * factor + 1e-6), 1), INT32_MAX);
}

void view_scale(struct rt_camera *camera, double factor)
{
    set_size(camera, scaled_side(camera->width, factor), scaled_side(camera->height, factor));
}

static void resize(struct rt_camera *camera, uint32_t width, uint32_t height)
{
    double growth = ((double)width * camera->height) / ((double)height * camera->width);
    set_size(camera, width, height);
    if (growth > 1) {
        widen(&camera->view.x_left, &camera->view.x_right, growth);
    } else if (growth < 1) {
        widen(&camera->view.y_bottom, &camera->view.y_top, 1 / growth);
    }
}

/* A lens shift stays the same share of the picture. */
static void set_field_of_view(struct rt_camera *camera, double degrees)
{
    struct rt_view *view = &camera->view;
    double top = rt_tan_degrees(degrees / 2), side = top * camera->width / camera->height;
    double x = side * ((double)view->x_right + view->x_left) / fabs((double)view->x_right - view->x_left);
    double y = top * ((double)view->y_top + view->y_bottom) / fabs((double)view->y_top - view->y_bottom);
    view->is_orthographic = false; /* Parallel rays have no angle. */
    view->y_top = (float)(y + top);
    view->y_bottom = (float)(y - top);
    view->x_right = (float)(x + side);
    view->x_left = (float)(x - side);
}

bool view_override(struct rt_camera *camera, const struct rt_scene *scene, const struct view_options *options,
                   struct rt_error *err)
{
    if (options->width) {
        resize(camera, options->width, options->height);
    } else if (options->scale > 0) {
        view_scale(camera, options->scale);
    }
    if (options->fov_degrees > 0) {
        set_field_of_view(camera, options->fov_degrees);
    }
    if (!rt_is_zero(options->up) && !rt_is_zero(rt_sub(options->up, camera->up_hint))) {
        camera->up_hint = options->up;
        aim(&camera->view, camera->view.forward, camera->up_hint);
    }
    return !(options->has_look_from || options->has_look_at) || move(camera, scene, options, err);
}

/* Exporters give a camera's own up, which leans with its gaze. The world's is the axis that leaves the camera level. */
struct rt_vec3 view_world_upright(const struct rt_camera *camera)
{
    const float up[] = {camera->up_hint.x, camera->up_hint.y, camera->up_hint.z};
    const float right[] = {camera->view.right.x, camera->view.right.y, camera->view.right.z};
    int best = 0;
    float scores[3];
    for (int axis = 0; axis < 3; axis++) {
        /* An axis along the gaze leaves any camera level, and is no upright. */
        scores[axis] = fabsf(up[axis]) > 0.1F ? fabsf(up[axis]) - fabsf(right[axis]) : -INFINITY;
        best = scores[axis] > scores[best] ? axis : best;
    }
    float level[3] = {0};
    level[best] = up[best] < 0 ? -1 : 1;
    return rt_vec3(level[0], level[1], level[2]);
}

struct rt_vec3 view_begin_orbit(struct rt_camera *camera, const struct rt_scene *scene,
                                const struct view_options *options)
{
    camera->up_hint = rt_is_zero(options->up) ? view_world_upright(camera) : options->up;
    return options->has_look_at ? point_of(options->look_at) : subject_center(scene, camera);
}

void view_orbit(struct rt_camera *camera, struct rt_vec3 pivot, double degrees, double shutter_degrees)
{
    /* The first frame is the still, to the bit. */
    if (degrees != 0) {
        rt_view_turn(&camera->view, pivot, camera->up_hint, degrees);
    }
    if (shutter_degrees != 0) {
        camera->orbit_pivot = pivot;
        camera->orbit_degrees = (float)shutter_degrees;
    }
}
