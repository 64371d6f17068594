#include "worker/render/kernel/integrator/camera.h"

#include "worker/render/trace/trace.h"

struct pixel_point {
    vfloat x, y; /* 0 to 1 */
};

/* A count that is no square gets rows of nearly equal length, each as high as its share of the samples. */
static struct pixel_point grid_point(const struct rt_sampling *sampling, vint numbers)
{
    uint64_t count = sampling->grid_side ? (uint64_t)sampling->grid_side * sampling->grid_side : sampling->count;
    uint64_t rows = (uint64_t)sqrt((double)count);
    struct pixel_point point = {vsplat(0), vsplat(0)};
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t cell = (uint32_t)numbers[lane] % count, row = cell * rows / count;
        uint64_t first = (row * count + rows - 1) / rows, length = ((row + 1) * count + rows - 1) / rows - first;
        point.x[lane] = ((float)(cell - first) + 0.5F) / (float)length;
        point.y[lane] = ((float)first + 0.5F * (float)length) / (float)count;
    }
    return point;
}

LANE_INLINE struct pixel_point point_in_pixel(const struct rt_sampling *sampling, struct sampler sampler, vint numbers)
{
    if (sampling->pattern == RT_PATTERN_GRID) {
        return grid_point(sampling, numbers);
    }
    if (sampling->pattern == RT_PATTERN_JITTERED && sampling->count == 1) {
        return (struct pixel_point){vsplat(0.5F), vsplat(0.5F)};
    }
    struct draw draw = sampling->pattern == RT_PATTERN_RANDOM ? draw_independent_pair(sampler, DRAW_PIXEL)
                                                              : draw_pair(sampler, DRAW_PIXEL);
    return (struct pixel_point){fraction_of(draw.u), fraction_of(draw.v)};
}

/* Moves an even point to where the filter's density has it, so that all samples weigh the same. A Gaussian of the same
 * variance stands in for Blackman-Harris. Even points are taken as polar, by the angle and then the radius. */
static struct pixel_point filter_point(const struct rt_sampling *sampling, struct pixel_point point)
{
    float deviation = sampling->filter_width * (sampling->filter == RT_PIXEL_GAUSSIAN ? 0.25F : 0.277F);
    vfloat radius = deviation * vsqrt(vpositive(-1.38629436F * vlog2(1.0F - point.y * (1 - 0x1p-12F))));
    struct angle turn = angle_of_turns(point.x);
    return (struct pixel_point){0.5F + radius * turn.cos, 0.5F + radius * turn.sin};
}

LANE_INLINE vfloat shutter_time(const struct rt_camera *camera, const struct sample_packet *samples,
                                struct sampler sampler)
{
    if (camera->sampling.shutter == RT_SHUTTER_ROLLING) {
        return (vfloat_of(samples->y) + vfloat_of(samples->x) / (float)camera->width) / (float)camera->height;
    }
    return fraction_of(draw_pair(sampler, DRAW_TIME).u);
}

/* The view at each lane's time. */
struct eye {
    struct vvec3 position, right, up, forward;
    vfloat x_left, y_top, x_step, y_step, lens_side, focus_distance;
};

static struct eye eye_in_pan(const struct camera_rig *rig, vfloat time)
{
    const struct rt_view *keys = rig->pan->keys;
    struct instant instant = instant_of(time, rig->pan->step_count);
    struct vvec3 forward = camera_gaze(keys, rig->pan, time);
    struct vvec3 right = v3_unit(v3_cross(v3_cross(forward, pan_vector(&keys->right, instant)), forward));
    bool is_left_handed = rt_dot(rt_cross(keys->forward, keys->up), keys->right) < 0;
    vfloat x_left = pan_value(&keys->x_left, instant), y_top = pan_value(&keys->y_top, instant);
    return (struct eye){
        .position = pan_vector(&keys->position, instant),
        .right = right,
        .up = is_left_handed ? v3_cross(forward, right) : v3_cross(right, forward),
        .forward = forward,
        .x_left = x_left,
        .y_top = y_top,
        .x_step = (pan_value(&keys->x_right, instant) - x_left) / (float)rig->camera->width,
        .y_step = (y_top - pan_value(&keys->y_bottom, instant)) / (float)rig->camera->height,
        .lens_side = pan_value(&keys->lens_side, instant),
        .focus_distance = pan_value(&keys->focus_distance, instant),
    };
}

/* The eyes are NULL, as a constant, where the view stays. */
LANE_INLINE struct eye eye_of(const struct camera_rig *rig, const struct eye *eyes, int packet)
{
    const struct rt_view *view = &rig->camera->view;
    return eyes ? eyes[packet]
                : (struct eye){v3_splat(view->position),    v3_splat(view->right), v3_splat(view->up),
                               v3_splat(view->forward),     vsplat(view->x_left),  vsplat(view->y_top),
                               vsplat(rig->x_step),         vsplat(rig->y_step),   vsplat(view->lens_side),
                               vsplat(view->focus_distance)};
}

LANE_INLINE void start_sample(const struct camera_rig *rig, const struct sample_packet *samples,
                              struct path_packet *paths)
{
    paths->sampler.seed = hash((vuint)samples->y << 16 | (vuint)samples->x) ^ rig->camera->sampling.seed * 0x85ebca6b;
    paths->sampler.reversed_index = vreverse_bits((vuint)samples->number);
    path_start(paths);
    if (rig->needs_time) {
        paths->time = shutter_time(rig->camera, samples, paths->sampler);
    }
}

/* Leaves the direction reaching to distance 1 along the gaze. */
LANE_INLINE void aim_through_pixel(const struct camera_rig *rig, struct eye eye, const struct sample_packet *samples,
                                   struct path_packet *paths)
{
    const struct rt_view *view = &rig->camera->view;
    struct pixel_point point = point_in_pixel(&rig->camera->sampling, paths->sampler, samples->number);
    if (rig->camera->sampling.filter != RT_PIXEL_BOX && rig->camera->sampling.count > 1) {
        point = filter_point(&rig->camera->sampling, point);
    }
    vfloat x = eye.x_left + (vfloat_of(samples->x) + point.x) * eye.x_step;
    vfloat y = eye.y_top - (vfloat_of(samples->y) + point.y) * eye.y_step;
    struct vvec3 *moved = view->is_orthographic ? &paths->origin : &paths->direction;
    paths->origin = eye.position;
    paths->direction = eye.forward;
    *moved = v3_add_scaled(v3_add_scaled(*moved, eye.right, x), eye.up, y);
    if (rig->needs_cone) {
        paths->cone_width = vsplat(view->is_orthographic ? rig->footprint : rig->footprint * view->clip_near);
        paths->cone_spread = vsplat(view->is_orthographic ? 0 : rig->footprint);
    }
}

LANE_INLINE void pass_lens(const struct rt_view *view, struct eye eye, struct path_packet *paths)
{
    struct draw draw = draw_pair(paths->sampler, DRAW_LENS);
    struct vvec3 spot = view->lens_is_round ? direction_at(0.5F * vsqrt(fraction_of(draw.u)), vsplat(0), draw.v)
                                            : (struct vvec3){offset_of(draw.u), offset_of(draw.v), vsplat(0)};
    struct vvec3 shift = v3_add_scaled(v3_scale(eye.right, spot.x * eye.lens_side), eye.up, spot.y * eye.lens_side);
    struct vvec3 aim = view->focus_along_ray ? v3_unit(paths->direction) : paths->direction;
    paths->direction = v3_sub(v3_scale(aim, eye.focus_distance), shift);
    paths->origin = v3_add(paths->origin, shift);
}

LANE_INLINE void start_rays(const struct camera_rig *rig, const struct eye *eyes, const struct sample_packet *samples,
                            struct path_packet *paths, int packet_count)
{
    const struct rt_view *view = &rig->camera->view;
    for (int packet = 0; packet < packet_count; packet++) {
        aim_through_pixel(rig, eye_of(rig, eyes, packet), &samples[packet], &paths[packet]);
    }
    for (int packet = 0; rig->needs_time && packet < packet_count; packet++) {
        paths[packet].origin = v3_add_scaled(paths[packet].origin, v3_splat(view->motion), paths[packet].time);
    }
    for (int packet = 0; view->lens_side > 0 && packet < packet_count; packet++) {
        pass_lens(view, eye_of(rig, eyes, packet), &paths[packet]);
    }
    for (int packet = 0; view->clip_near != 0 && packet < packet_count; packet++) {
        struct path_packet *path = &paths[packet];
        vfloat along_gaze = v3_dot(path->direction, eye_of(rig, eyes, packet).forward);
        path->origin = v3_add_scaled(path->origin, path->direction, view->clip_near / along_gaze);
    }
}

void camera_start_paths(const struct camera_rig *rig, const struct sample_packet *samples, struct path_packet *paths,
                        int packet_count)
{
    for (int packet = 0; packet < packet_count; packet++) {
        start_sample(rig, &samples[packet], &paths[packet]);
    }
    if (rig->pan) {
        struct eye eyes[GROUP_PACKETS];
        for (int packet = 0; packet < packet_count; packet++) {
            eyes[packet] = eye_in_pan(rig, paths[packet].time);
        }
        start_rays(rig, eyes, samples, paths, packet_count);
    } else {
        start_rays(rig, NULL, samples, paths, packet_count);
    }
    for (int packet = 0; rig->camera->transport.splitting > 1 && packet < packet_count; packet++) {
        paths[packet].sampler.reversed_index = vreverse_bits((vuint)samples[packet].path_number);
    }
}
