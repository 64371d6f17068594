#include "common/export/parts.h"
#include "common/film/tone.h"
#include "common/import/camera.h"
#include "common/math/elementary.h"

static float half_height_of(float degrees)
{
    return (float)rt_tan_degrees(degrees / 2.0);
}

/* A field of view is easier to edit than a rectangle, and is used where it says exactly the same. */
static void export_window(struct layout *json, const struct rt_camera *camera)
{
    const struct rt_view *view = &camera->view;
    if (view->is_orthographic) {
        layout_text(json, "Projection", "orthographic");
        layout_floats(json, "NearPlane", (float[]){view->x_left, view->x_right, view->y_bottom, view->y_top}, 4);
        return;
    }
    float degrees = layout_shortest_source(atan((double)view->y_top) * 360 / RT_PI, half_height_of, view->y_top);
    struct rt_camera same = *camera;
    rt_camera_set_window(&same, rt_tan_degrees(degrees / 2.0));
    if (degrees > 0 && degrees < 180 && same.view.x_left == view->x_left && same.view.x_right == view->x_right &&
        same.view.y_bottom == view->y_bottom && same.view.y_top == view->y_top) {
        layout_float(json, "FovY", degrees);
    } else {
        layout_floats(json, "NearPlane", (float[]){view->x_left, view->x_right, view->y_bottom, view->y_top}, 4);
        layout_float(json, "NearDistance", 1);
    }
}

static void export_view(struct layout *json, const struct rt_camera *camera)
{
    static const char *const hands[] = {"right", "left"}, *const surfaces[] = {"plane", "sphere"};
    static const char *const shapes[] = {"square", "round"};
    const struct rt_view *view = &camera->view;
    layout_choice(json, "_handedness", rt_dot(rt_cross(view->forward, view->up), view->right) < 0, hands);
    layout_vector(json, "Position", view->position);
    layout_vector(json, "Gaze", view->forward);
    layout_vector(json, "Up", camera->up_hint);
    export_window(json, camera);
    layout_float_unless(json, "ClipNear", view->clip_near, 0);
    layout_float_unless(json, "ClipFar", view->clip_far, 0);
    layout_vector_unless_zero(json, "MotionBlur", view->motion);
    layout_float_unless(json, "ApertureSize", view->lens_side, 0);
    layout_choice(json, "ApertureShape", view->lens_is_round, shapes);
    layout_float_unless(json, "FocusDistance", view->focus_distance, view->lens_side > 0 ? -1 : 0);
    layout_choice(json, "FocusSurface", view->focus_along_ray != 0, surfaces);
    layout_printf(json, "ImageResolution", "%u %u", camera->width, camera->height);
    const struct rt_rect *region = &camera->region;
    if (region->width != camera->width || region->height != camera->height) {
        layout_printf(json, "Region", "%u %u %u %u", region->x, region->y, region->width, region->height);
    }
}

static void export_sampling(struct layout *json, const struct rt_sampling *sampling)
{
    static const char *const patterns[] = {[RT_PATTERN_GRID] = "grid", [RT_PATTERN_RANDOM] = "random"};
    static const char *const shutters[] = {[RT_SHUTTER_STILL] = "still", [RT_SHUTTER_ROLLING] = "rolling"};
    static const char *const filters[] = {
        [RT_PIXEL_GAUSSIAN] = "gaussian", [RT_PIXEL_BLACKMAN_HARRIS] = "blackman-harris"};
    layout_printf(json, "NumSamples", "%u", sampling->count);
    layout_count_unless(json, "Seed", sampling->seed, 0);
    layout_choice(json, "SamplePattern", sampling->pattern, patterns);
    layout_count_unless(json, "GridSide", sampling->grid_side, 0);
    layout_choice(json, "Shutter", sampling->shutter, shutters);
    layout_float_unless(json, "SampleClamp", sampling->value_max, 0);
    layout_float_unless(json, "NoiseTarget", sampling->noise_target, 0);
    if (sampling->filter != RT_PIXEL_BOX) {
        layout_choice(json, "PixelFilter", sampling->filter, filters);
        layout_float(json, "FilterWidth", sampling->filter_width);
    }
}

static void export_transport(struct layout *json, const struct rt_transport *transport)
{
    layout_printf(json, "MaxRecursionDepth", "%u", transport->depth_max);
    if (transport->integrator != RT_INTEGRATOR_PATH) {
        return;
    }
    uint32_t options = transport->path_options;
    struct rt_buffer words = {0};
    rt_buffer_printf(&words, "%s%s%s%s", options & RT_PATH_IMPORTANCE ? " ImportanceSampling" : "",
                     options & RT_PATH_NEXT_EVENT ? " NextEventEstimation" : "",
                     options & RT_PATH_MIS ? " MIS_BALANCE" : "", options & RT_PATH_ROULETTE ? " RussianRoulette" : "");
    layout_text(json, "Renderer", "PathTracing");
    layout_text(json, "RendererParams", words.size ? (const char *)words.data + 1 : "");
    rt_buffer_release(&words);
    layout_count_unless(json, "MinRecursionDepth", transport->roulette_depth, transport->depth_max);
    layout_count_unless(json, "SplittingFactor", transport->splitting, 1);
    if (options & RT_PATH_LIMITS) {
        layout_printf(json, "DiffuseBounces", "%u", transport->diffuse_max);
        layout_printf(json, "GlossyBounces", "%u", transport->glossy_max);
        layout_printf(json, "TransmissionBounces", "%u", transport->transmission_max);
    }
    layout_float_unless(json, "DirectClamp", transport->direct_clamp, 0);
    layout_float_unless(json, "IndirectClamp", transport->indirect_clamp, 0);
    layout_float_unless(json, "BlurGlossy", transport->glossy_blur, 0);
}

static void export_time(struct layout *json, const struct rt_scene *scene, const struct rt_camera *camera)
{
    if (camera->playing >= RT_PLAY_CLIP && camera->playing - RT_PLAY_CLIP < scene->animation.clip_count) {
        uint32_t index = camera->playing - RT_PLAY_CLIP, name = scene->animation.clips[index].name;
        if (name) {
            layout_text(json, "Clip", rt_scene_name(scene, name));
        } else {
            export_id(json, "Clip", index);
        }
    }
    layout_float_unless(json, "Time", camera->time_s, camera->playing == RT_PLAY_DEFAULT ? -1 : 0);
    layout_float_unless(json, "ShutterTime", camera->shutter_s, 0);
    layout_float_unless(json, "FrameRate", camera->frame_rate, 0);
    if (camera->range.count) {
        layout_printf(json, "Frames", "%u %u", camera->range.first, camera->range.first + camera->range.count - 1);
        layout_count_unless(json, "FrameAtZero", camera->range.number_at_zero, 1);
    }
}

static void export_tonemap(struct exporter *exporter, const struct rt_tonemap *tonemap)
{
    struct layout *json = &exporter->json;
    static const char *const operators[] = {[RT_TONE_LINEAR] = "Linear", [RT_TONE_PHOTOGRAPHIC] = "Photographic",
                                            [RT_TONE_FILMIC] = "Filmic", [RT_TONE_ACES] = "ACES",
                                            [RT_TONE_AGX] = "AgX",       [RT_TONE_NEUTRAL] = "Neutral",
                                            [RT_TONE_LUT] = "LUT"};
    layout_open(json, "Tonemap", LAYOUT_RECORD);
    layout_text(json, "TMO", operators[tonemap->kind]);
    export_lut_key(exporter, "File", tonemap->view_lut);
    export_lut_key(exporter, "Look", tonemap->look_lut);
    if (rt_tone_measures_frame(tonemap->kind)) {
        layout_floats(json, "TMOOptions", (float[]){tonemap->key, tonemap->burn_percent}, 2);
    }
    layout_float_unless(json, "Saturation", tonemap->saturation, 1);
    if (tonemap->gamma == 0) {
        layout_text(json, "Gamma", "sRGB");
    } else {
        layout_float(json, "Gamma", tonemap->gamma);
    }
    if (tonemap->fixed_log_average > 0) {
        layout_float(json, "LogAverage", tonemap->fixed_log_average);
        layout_float(json, "White", tonemap->fixed_white);
    }
    layout_close(json);
}

static void export_output(struct exporter *exporter, const struct rt_output *output)
{
    struct layout *json = &exporter->json;
    static const char *const channels[] = {[RT_CHANNEL_DEPTH] = "depth",
                                           [RT_CHANNEL_NORMAL] = "normal",
                                           [RT_CHANNEL_ALBEDO] = "albedo",
                                           [RT_CHANNEL_ID] = "id"};
    layout_text(json, "ImageName", output->name);
    layout_choice(json, "Channel", output->channel, channels);
    layout_flag(json, "Multilayer", output->multilayer);
    layout_count_unless(json, "BitDepth", output->bit_depth, 0);
    layout_flag(json, "Transparent", output->transparent);
    layout_flag(json, "Denoise", output->denoised);
    layout_float_unless(json, "Exposure", output->tonemap.exposure, 0);
    if (output->tonemap.kind != RT_TONE_BYTES && !rt_format_has_floats(output->format)) {
        export_tonemap(exporter, &output->tonemap);
    }
}

static void export_outputs(struct exporter *exporter, const struct rt_camera *camera)
{
    struct layout *json = &exporter->json;
    export_output(exporter, &camera->outputs[0]);
    layout_open(json, "Output", LAYOUT_LIST);
    for (uint32_t index = 1; index < camera->output_count; index++) {
        layout_open(json, NULL, LAYOUT_RECORD);
        export_output(exporter, &camera->outputs[index]);
        layout_close(json);
    }
    layout_close(json);
}

void export_cameras(struct exporter *exporter)
{
    struct layout *json = &exporter->json;
    const struct rt_scene *scene = exporter->scene;
    layout_open(json, "Cameras", LAYOUT_BLOCK);
    layout_open(json, "Camera", LAYOUT_LIST);
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        const struct rt_camera *camera = &scene->cameras[index];
        layout_open(json, NULL, LAYOUT_BLOCK);
        layout_text(json, "_id", camera->name);
        export_node_key(json, "Node", camera->node_index);
        export_view(json, camera);
        export_time(json, scene, camera);
        export_sampling(json, &camera->sampling);
        export_transport(json, &camera->transport);
        export_outputs(exporter, camera);
        layout_close(json);
    }
    layout_close(json);
    layout_close(json);
}
