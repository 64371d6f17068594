#include "common/import/course/course.h"

#include "common/animation/clips.h"
#include "common/base/memory.h"
#include "common/import/camera.h"
#include "common/import/text/number.h"
#include "common/math/elementary.h"
#include "common/scene/validate.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_DEPTH = 6 };

/* Of two keys that say the same, the one that is there. A lookAt camera prefers the second. */
static const struct element *find_either(struct reading *reading, const struct element *camera, const char *usual,
                                         const char *look_at)
{
    const struct element *type = element_find(camera, "_type");
    bool is_look_at = type && strcasecmp(type->text, "lookAt") == 0;
    const struct element *first = element_find(camera, usual), *second = element_find(camera, look_at);
    if (!first && !second) {
        return need(reading, camera, is_look_at ? look_at : usual);
    }
    return second && (is_look_at || !first) ? second : first;
}

/* zoom is how much the camera's transformations stretch its gaze. */
static void read_window(struct reading *reading, const struct element *element, double zoom, struct rt_camera *camera)
{
    const struct element *given = find_either(reading, element, "NearPlane", "FovY");
    if (!given) {
        return;
    }
    if (strcmp(given->name, "FovY") == 0) {
        element_find(element, "NearDistance");
        float degrees = read_float(reading, given, 90);
        if (degrees <= 0 || degrees >= 180) {
            reading_fail(reading, given, "%g degrees is not above 0 and below 180", degrees);
        }
        rt_camera_set_window(camera, rt_tan_degrees(degrees / 2.0) / zoom);
        return;
    }
    const struct element *near = need(reading, element, "NearDistance");
    double distance = read_float(reading, near, 1) * zoom, edges[4];
    if (near && distance <= 0) {
        reading_fail(reading, near, "%.40s is not above 0", near->text);
    } else if (read_numbers(reading, given, edges, 4)) {
        camera->view.x_left = (float)((float)edges[0] / distance);
        camera->view.x_right = (float)((float)edges[1] / distance);
        camera->view.y_bottom = (float)((float)edges[2] / distance);
        camera->view.y_top = (float)((float)edges[3] / distance);
        if (edges[0] == edges[1] || edges[2] == edges[3]) {
            reading_fail(reading, given, "\"%.80s\" has no area: it is left, right, bottom, top", given->text);
        }
    }
}

/* The window is in the scene's units, which the camera's transformations stretch as they do its gaze. */
static void read_orthographic(struct reading *reading, const struct element *element, double zoom,
                              struct rt_camera *camera)
{
    const struct element *given = find_either(reading, element, "NearPlane", "ViewHeight");
    struct rt_view *view = &camera->view;
    double edges[4];
    view->is_orthographic = true;
    if (given && strcmp(given->name, "ViewHeight") == 0) {
        rt_camera_set_window(camera, read_amount(reading, given, 1) * zoom / 2);
    } else if (read_numbers(reading, given, edges, 4)) {
        view->x_left = (float)(edges[0] * zoom);
        view->x_right = (float)(edges[1] * zoom);
        view->y_bottom = (float)(edges[2] * zoom);
        view->y_top = (float)(edges[3] * zoom);
    }
    if (given && (view->x_left == view->x_right || view->y_bottom == view->y_top)) {
        reading_fail(reading, given, "\"%.80s\" has no area", given->text);
    }
}

static void read_shift(struct reading *reading, const struct element *element, struct rt_view *view)
{
    double shift[2];
    if (read_numbers(reading, element_find(element, "Shift"), shift, 2)) {
        float right = (float)shift[0] * (view->x_right - view->x_left),
              up = (float)shift[1] * (view->y_top - view->y_bottom);
        view->x_left += right;
        view->x_right += right;
        view->y_bottom += up;
        view->y_top += up;
    }
}

static void read_view(struct course *course, const struct element *element, struct rt_camera *camera)
{
    static const char *const HANDS[] = {"right", "left", NULL};
    static const char *const PROJECTIONS[] = {"perspective", "orthographic", NULL};
    struct reading *reading = &course->reading;
    struct rt_transform world_from_camera = transforms_of(course, element);
    struct rt_vec3 position = read_vector(reading, need(reading, element, "Position"));
    const struct element *aim = find_either(reading, element, "Gaze", "GazePoint");
    struct rt_vec3 gaze = read_vector(reading, aim), up = read_vector(reading, need(reading, element, "Up"));
    gaze = aim && strcmp(aim->name, "GazePoint") == 0 ? rt_sub(gaze, position) : gaze;
    struct rt_vec3 world_gaze = rt_transform_vector(&world_from_camera, gaze);
    bool is_left_handed = read_choice(reading, element_find(element, "_handedness"), HANDS);
    struct rt_error cause;
    if (!rt_camera_aim(camera, world_gaze, rt_transform_vector(&world_from_camera, up), is_left_handed, &cause)) {
        reading_fail_with(reading, element, &cause);
    }
    camera->view.position = rt_transform_point(&world_from_camera, position);
    camera->view.motion = motion_of(course, element, &world_from_camera, &position);
    if (!reading->has_failed) {
        bool is_orthographic = read_choice(reading, element_find(element, "Projection"), PROJECTIONS);
        (is_orthographic ? read_orthographic : read_window)(reading, element, rt_length(world_gaze) / rt_length(gaze),
                                                            camera);
        read_shift(reading, element, &camera->view);
    }
    camera->view.clip_near = read_amount(reading, element_find(element, "ClipNear"), 0);
    camera->view.clip_far = read_amount(reading, element_find(element, "ClipFar"), 0);
}

static void read_lens(struct reading *reading, const struct element *element, struct rt_view *view)
{
    static const char *const SURFACES[] = {"plane", "sphere", NULL}, *const SHAPES[] = {"square", "round", NULL};
    view->lens_is_round = read_choice(reading, element_find(element, "ApertureShape"), SHAPES);
    view->lens_side = read_amount(reading, element_find(element, "ApertureSize"), 0);
    view->focus_distance = read_amount(
        reading, view->lens_side > 0 ? need(reading, element, "FocusDistance") : element_find(element, "FocusDistance"),
        0);
    view->focus_along_ray = read_choice(reading, element_find(element, "FocusSurface"), SURFACES);
}

static void read_frame(struct reading *reading, const struct element *element, struct rt_camera *camera)
{
    const struct element *size = need(reading, element, "ImageResolution"), *region = element_find(element, "Region");
    double values[4];
    struct rt_error cause;
    if (read_numbers(reading, size, values, 2) && !rt_camera_set_size(camera, values[0], values[1], &cause)) {
        reading_fail_with(reading, size, &cause);
    }
    if (!read_numbers(reading, region, values, 4)) {
        return;
    }
    for (int index = 0; index < 4; index++) {
        if (!rt_is_whole_within(values[index], 0, RT_IMAGE_SIDE_MAX)) {
            reading_fail(reading, region, "%.15g is not a number of pixels", values[index]);
            return;
        }
    }
    camera->region =
        (struct rt_rect){(uint32_t)values[0], (uint32_t)values[1], (uint32_t)values[2], (uint32_t)values[3]};
}

static void read_sampling(struct reading *reading, const struct element *element, struct rt_sampling *sampling)
{
    enum { GRID_SIDE_MAX = 1024 };
    static const char *const PATTERNS[] = {
        [RT_PATTERN_JITTERED] = "jittered", [RT_PATTERN_GRID] = "grid", [RT_PATTERN_RANDOM] = "random", NULL};
    static const char *const SHUTTERS[] = {
        [RT_SHUTTER_OPEN] = "open", [RT_SHUTTER_STILL] = "still", [RT_SHUTTER_ROLLING] = "rolling", NULL};
    static const char *const FILTERS[] = {
        [RT_PIXEL_BOX] = "box", [RT_PIXEL_GAUSSIAN] = "gaussian", [RT_PIXEL_BLACKMAN_HARRIS] = "blackman-harris", NULL};
    sampling->count = read_whole(reading, element_find(element, "NumSamples"), 1, 1, RT_SAMPLES_MAX);
    sampling->seed = read_whole(reading, element_find(element, "Seed"), 0, 0, UINT32_MAX);
    sampling->pattern = read_choice(reading, element_find(element, "SamplePattern"), PATTERNS);
    sampling->grid_side = read_whole(reading, element_find(element, "GridSide"), 0, 0, GRID_SIDE_MAX);
    sampling->shutter = read_choice(reading, element_find(element, "Shutter"), SHUTTERS);
    sampling->value_max = read_amount(reading, element_find(element, "SampleClamp"), 0);
    sampling->noise_target = read_amount(reading, element_find(element, "NoiseTarget"), 0);
    sampling->filter = read_choice(reading, element_find(element, "PixelFilter"), FILTERS);
    float width = read_within(reading, element_find(element, "FilterWidth"), 1.5F, 0, 100);
    sampling->filter_width = sampling->filter == RT_PIXEL_BOX ? 0 : width;
}

static uint32_t read_path_options(struct reading *reading, const struct element *list)
{
    static const struct {
        const char *word;
        uint32_t option;
    } WORDS[] = {{"ImportanceSampling", RT_PATH_IMPORTANCE},
                 {"NextEventEstimation", RT_PATH_NEXT_EVENT},
                 {"RussianRoulette", RT_PATH_ROULETTE}};
    uint32_t options = 0;
    for (const char *word = list ? list->text : ""; *word; word = rt_skip_blanks(rt_word_end(word))) {
        size_t length = (size_t)(rt_word_end(word) - word);
        uint32_t option = strncasecmp(word, "MIS_", 4) == 0 ? RT_PATH_MIS : 0;
        for (size_t index = 0; index < RT_COUNT_OF(WORDS); index++) {
            if (length == strlen(WORDS[index].word) && strncasecmp(word, WORDS[index].word, length) == 0) {
                option = WORDS[index].option;
            }
        }
        if (!option) {
            reading_warn(reading, list, "unknown word \"%.*s\", ignored", rt_shown_length(word), word);
        }
        options |= option;
    }
    return options;
}

static void read_cycles_limits(struct reading *reading, const struct element *element, struct rt_transport *transport)
{
    static const char *const KEYS[] = {"DiffuseBounces", "GlossyBounces", "TransmissionBounces"};
    uint32_t *const limits[] = {&transport->diffuse_max, &transport->glossy_max, &transport->transmission_max};
    for (size_t index = 0; index < RT_COUNT_OF(KEYS); index++) {
        transport->path_options |= element_find(element, KEYS[index]) ? RT_PATH_LIMITS : 0;
    }
    for (size_t index = 0; transport->path_options & RT_PATH_LIMITS && index < RT_COUNT_OF(KEYS); index++) {
        *limits[index] = read_whole(reading, element_find(element, KEYS[index]), RT_DEPTH_MAX, 0, RT_DEPTH_MAX);
    }
    transport->direct_clamp = read_amount(reading, element_find(element, "DirectClamp"), 0);
    transport->indirect_clamp = read_amount(reading, element_find(element, "IndirectClamp"), 0);
    transport->glossy_blur = read_amount(reading, element_find(element, "BlurGlossy"), 0);
}

static void read_transport(struct reading *reading, const struct element *element, uint32_t scene_depth,
                           struct rt_camera *camera)
{
    uint32_t depth = read_whole(reading, element_find(element, "MaxRecursionDepth"), scene_depth, 0, RT_DEPTH_MAX);
    const struct element *renderer = element_find(element, "Renderer");
    const struct element *options = element_find(element, "RendererParams");
    const struct element *roulette_depth = element_find(element, "MinRecursionDepth");
    const struct element *splitting = element_find(element, "SplittingFactor");
    const struct element *value_max = element_find(element, "SampleMaxVal");
    camera->transport = (struct rt_transport){.depth_max = depth, .roulette_depth = depth, .splitting = 1};
    if (renderer && strcasecmp(renderer->text, "PathTracing") == 0) {
        camera->transport.integrator = RT_INTEGRATOR_PATH;
        camera->transport.path_options = read_path_options(reading, options);
        camera->transport.roulette_depth = read_whole(reading, roulette_depth, depth, 0, RT_DEPTH_MAX);
        camera->transport.splitting = read_whole(reading, splitting, 1, 1, RT_SPLITTING_MAX);
        camera->sampling.value_max = read_amount(reading, value_max, camera->sampling.value_max);
        read_cycles_limits(reading, element, &camera->transport);
    } else if (renderer && strcasecmp(renderer->text, "Whitted") != 0 &&
               strcasecmp(renderer->text, "DirectLighting") != 0) {
        reading_warn(reading, renderer, "\"%.40s\" is not PathTracing, so Whitted is used", renderer->text);
    }
}

static float read_frame_rate(struct reading *reading, const struct element *owner, float fallback)
{
    return read_within(reading, element_find(owner, "FrameRate"), fallback, 1.0F / RT_FRAME_RATE_MAX,
                       RT_FRAME_RATE_MAX);
}

static void read_range(struct reading *reading, const struct element *element, struct rt_frame_range *range)
{
    const struct element *frames = element_find(element, "Frames");
    double ends[2];
    if (!read_numbers(reading, frames, ends, 2)) {
        return;
    }
    if (!rt_is_whole_within(ends[0], 0, RT_FRAME_NUMBER_MAX) ||
        !rt_is_whole_within(ends[1], ends[0], RT_FRAME_NUMBER_MAX)) {
        reading_fail(reading, frames, "\"%.80s\" is not a first and a last frame, from 0 to %d", frames->text,
                     RT_FRAME_NUMBER_MAX);
        return;
    }
    range->first = (uint32_t)ends[0];
    range->count = (uint32_t)(ends[1] - ends[0]) + 1;
    range->number_at_zero = read_whole(reading, element_find(element, "FrameAtZero"), 1, 0, RT_FRAME_NUMBER_MAX);
}

void cameras_read_time(struct course *course)
{
    struct reading *reading = &course->reading;
    float frame_rate = read_frame_rate(reading, course->root, 0);
    struct rt_camera *camera = course->scene->cameras;
    FOR_EACH_CHILD(element, element_find(course->root, "Cameras"), "Camera") {
        const struct element *clip = element_find(element, "Clip"), *time = element_find(element, "Time");
        camera->time_s = read_amount(reading, time, 0);
        camera->shutter_s = read_amount(reading, element_find(element, "ShutterTime"), 0);
        camera->frame_rate = read_frame_rate(reading, element, frame_rate);
        read_range(reading, element, &camera->range);
        struct rt_error cause;
        if ((clip || time) && !rt_clips_choose(course->scene, clip ? clip->text : NULL, &camera->playing, &cause)) {
            reading_fail_with(reading, clip, &cause);
        }
        camera++;
    }
}

static void read_name(struct reading *reading, const struct element *element, uint32_t index, struct rt_camera *camera)
{
    const struct element *name = element_find(element, "_name");
    name = name ? name : element_find(element, "_id");
    if (!name) {
        snprintf(camera->name, sizeof camera->name, "%u", index + 1);
    } else if (reading_within_limit(reading, name, name->length, RT_NAME_BYTES - 1, "bytes")) {
        memcpy(camera->name, name->text, name->length);
    }
}

void cameras_read(struct course *course)
{
    struct reading *reading = &course->reading;
    const struct element *cameras = need(reading, course->root, "Cameras");
    need(reading, cameras, "Camera");
    reading_within_limit(reading, cameras, element_count(cameras, "Camera"), RT_CAMERAS_MAX, "cameras");
    uint32_t depth =
        read_whole(reading, element_find(course->root, "MaxRecursionDepth"), DEFAULT_DEPTH, 0, RT_DEPTH_MAX);
    FOR_EACH_CHILD(element, cameras, "Camera") {
        struct rt_camera camera = {0};
        read_name(reading, element, course->scene->camera_count, &camera);
        read_frame(reading, element, &camera);
        read_view(course, element, &camera);
        read_lens(reading, element, &camera.view);
        camera.node_index = rig_node_of(course, element_find(element, "Node"));
        read_sampling(reading, element, &camera.sampling);
        read_transport(reading, element, depth, &camera);
        outputs_read(course, element, &camera);
        struct rt_error cause;
        if (!reading->has_failed && !rt_camera_validate(&camera, &cause)) {
            reading_fail_with(reading, element, &cause);
        }
        rt_scene_add_camera(course->scene, &camera);
    }
}
