#include "rtctl/check/report.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/farm/json.h"
#include "rtctl/local/estimate.h"
#include "rtctl/local/footprint.h"

struct check {
    struct frame_source *source;
    struct local_renderer *renderer;
    cJSON *report, *frames;
    double sample_count, load_s;
    size_t film_bytes;
    /* Summed over the frames that were probed. */
    double probed_sample_count, probed_s, probed_ray_count;
    struct estimate first;
};

static void set_number(cJSON *object, const char *name, double number)
{
    cJSON_AddNumberToObject(object, name, number);
}

/* Of several scenes, the report has the largest of each count. */
static void raise_count(cJSON *report, const char *name, double count)
{
    double before = json_number(report, name);
    cJSON_DeleteItemFromObjectCaseSensitive(report, name);
    set_number(report, name, RT_MAX(before, count));
}

static void count_contents(cJSON *report, const struct rt_scene *scene)
{
    double stored_count = 0, placed_count = 0, glowing_count = 0;
    for (uint32_t index = 0; index < scene->mesh_count; index++) {
        stored_count += scene->meshes[index]->triangle_count;
    }
    for (const struct rt_object *object = scene->objects; object && object < scene->objects + scene->object_count;
         object++) {
        placed_count += object->shape == RT_SHAPE_MESH ? scene->meshes[object->mesh_index]->triangle_count : 0;
        glowing_count += !rt_is_zero(scene->materials[object->material_index].emission);
    }
    raise_count(report, "objects", scene->object_count);
    raise_count(report, "meshes", scene->mesh_count);
    raise_count(report, "triangles", stored_count);
    raise_count(report, "instanced_triangles", placed_count);
    raise_count(report, "materials", scene->material_count);
    raise_count(report, "textures", scene->texture_count);
    raise_count(report, "lights", scene->light_count + glowing_count);
}

static cJSON *vector_json(struct rt_vec3 vector)
{
    return cJSON_CreateFloatArray((const float[]){vector.x, vector.y, vector.z}, 3);
}

/* In the file's own coordinates, which for a model far from zero are not the scene's. */
static cJSON *point_json(struct rt_vec3 point, const double origin[3])
{
    return cJSON_CreateDoubleArray((const double[]){point.x + origin[0], point.y + origin[1], point.z + origin[2]}, 3);
}

static void add_bounds(cJSON *report, const struct rt_scene *scene, const double origin[3])
{
    struct rt_box box = rt_scene_bounds(scene);
    if (box.lo.x > box.hi.x) {
        cJSON_AddNullToObject(report, "bounds");
        return;
    }
    cJSON *bounds = cJSON_AddObjectToObject(report, "bounds");
    cJSON_AddItemToObject(bounds, "min", point_json(box.lo, origin));
    cJSON_AddItemToObject(bounds, "max", point_json(box.hi, origin));
}

/* Of an animated scene, as its first frame has it. */
static bool add_first_bounds(struct check *check, const struct rt_scene *scene, const double origin[3],
                             struct rt_error *err)
{
    struct rt_scene unposed = *scene, pose = {0};
    struct rt_moment moment =
        scene->camera_count ? (struct rt_moment){scene->cameras->playing, scene->cameras->time_s} : RT_STORED_POSE;
    unposed.camera_count = 0;
    bool is_animated = rt_scene_is_animated(scene);
    bool ok = !is_animated || rt_pose(&pose, &unposed, moment, check->source->renderer->pool, err);
    add_bounds(check->report, is_animated ? &pose : scene, origin);
    rt_scene_release(&pose);
    return ok;
}

static void add_clips(cJSON *report, const struct frame_source *source)
{
    cJSON *clips = cJSON_AddArrayToObject(report, "clips");
    for (uint32_t index = 0; index < source->clip_count; index++) {
        cJSON *clip = cJSON_CreateObject();
        cJSON_AddItemToArray(clips, clip);
        set_number(clip, "number", index + 1);
        cJSON_AddStringToObject(clip, "name", source->clips[index].name);
        set_number(clip, "length_s", source->clips[index].length_s);
        cJSON_AddBoolToObject(clip, "plays_by_default", source->clips[index].plays_by_default);
    }
}

static void add_frame(struct check *check, const struct scene_file *file, const struct rt_camera *camera)
{
    struct rt_origin origin = sequences_origin(&check->source->sequences, file);
    cJSON *frame = cJSON_CreateObject();
    cJSON_AddItemToArray(check->frames, frame);
    cJSON_AddStringToObject(frame, "scene", file->path);
    cJSON_AddStringToObject(frame, "camera", camera->name);
    set_number(frame, "number", camera->number);
    if (camera->playing != RT_PLAY_NOTHING) {
        set_number(frame, "time_s", camera->time_s);
    }
    set_number(frame, "width", camera->region.width);
    set_number(frame, "height", camera->region.height);
    set_number(frame, "samples", camera->sampling.count);
    cJSON_AddStringToObject(frame, "integrator",
                            camera->transport.integrator == RT_INTEGRATOR_PATH ? "path" : "whitted");
    cJSON_AddItemToObject(frame, "position", point_json(camera->view.position, origin.at));
    cJSON_AddItemToObject(frame, "gaze", vector_json(camera->view.forward));
    cJSON *images = cJSON_AddArrayToObject(frame, "images");
    for (uint32_t index = 0; index < camera->output_count; index++) {
        cJSON_AddItemToArray(images, cJSON_CreateString(camera->outputs[index].name));
    }
    check->sample_count += footprint_samples(camera);
    check->film_bytes = RT_MAX(check->film_bytes, rt_film_bytes(camera));
}

static bool is_first_middle_or_last(size_t index, size_t count)
{
    return index == 0 || index == count / 2 || index + 1 == count;
}

static bool probe_scene(struct check *check, const struct rt_scene *scene, size_t scene_index, struct rt_error *err)
{
    size_t scene_count = check->source->scenes.count;
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        bool is_first = check->probed_sample_count == 0;
        bool stands_for_rest = scene_count > 1 ? !index && is_first_middle_or_last(scene_index, scene_count)
                                               : is_first_middle_or_last(index, scene->camera_count);
        if (is_first || stands_for_rest) {
            struct estimate estimate;
            if (!estimate_frame(&estimate, check->renderer, scene, &scene->cameras[index], err)) {
                return false;
            }
            check->first = is_first ? estimate : check->first;
            check->probed_sample_count += footprint_samples(&scene->cameras[index]);
            check->probed_s += estimate.frame_s;
            check->probed_ray_count += estimate.ray_count;
        }
    }
    return true;
}

static bool check_scene(struct check *check, size_t scene_index, struct rt_error *err)
{
    struct rt_scene scene = {0};
    uint64_t start_ns = rt_now_ns();
    if (!frame_source_read(check->source, scene_index, &scene, err)) {
        return false;
    }
    check->load_s += (double)(rt_now_ns() - start_ns) / 1e9;
    const struct scene_file *file = &check->source->scenes.files[scene_index];
    struct rt_origin origin = sequences_origin(&check->source->sequences, file);
    count_contents(check->report, &scene);
    bool ok = scene_index > 0 || add_first_bounds(check, &scene, origin.at, err);
    for (uint32_t index = 0; index < scene.camera_count; index++) {
        add_frame(check, file, &scene.cameras[index]);
    }
    ok = ok && (!check->renderer || probe_scene(check, &scene, scene_index, err));
    rt_scene_release(&scene);
    return ok || rt_wrap(err, "%s", file->path);
}

static void add_estimate(struct check *check)
{
    if (check->probed_sample_count == 0) {
        cJSON_AddNullToObject(check->report, "estimate");
        return;
    }
    double scale = check->sample_count / check->probed_sample_count;
    cJSON *estimate = cJSON_AddObjectToObject(check->report, "estimate");
    set_number(estimate, "total_s", check->load_s + check->first.build_s + check->probed_s * scale);
    set_number(estimate, "load_s", check->load_s);
    set_number(estimate, "build_s", check->first.build_s);
    set_number(estimate, "trace_s", check->probed_s * scale);
    set_number(estimate, "rays", round(check->probed_ray_count * scale));
    set_number(estimate, "memory_bytes", (double)(check->first.tracing_bytes + check->film_bytes));
    set_number(estimate, "film_bytes", (double)check->film_bytes);
    set_number(estimate, "threads", rt_pool_thread_count(check->renderer->pool));
    cJSON_AddStringToObject(estimate, "isa", render_isa_names[renderer_isa(check->renderer->renderer)]);
}

static bool make_report(struct check *check, struct rt_error *err)
{
    set_number(check->report, "scenes", (double)check->source->scenes.count);
    check->frames = cJSON_AddArrayToObject(check->report, "frames");
    for (size_t index = 0; index < check->source->scenes.count; index++) {
        if (!check_scene(check, index, err)) {
            return false;
        }
    }
    add_clips(check->report, check->source);
    add_estimate(check);
    if (!frame_source_finish(check->source, err)) {
        return false;
    }
    cJSON *warnings = cJSON_AddArrayToObject(check->report, "warnings");
    for (size_t index = 0; index < check->source->warnings.count; index++) {
        cJSON_AddItemToArray(warnings, cJSON_CreateString(check->source->warnings.items[index]));
    }
    struct rt_error clash;
    if (!frame_source_spares_inputs(check->source, &clash)) {
        rt_log_warning("%s", clash.message);
    }
    return true;
}

cJSON *check_report(struct frame_source *source, struct local_renderer *renderer, struct rt_error *err)
{
    struct check check = {.source = source, .renderer = renderer, .report = cJSON_CreateObject()};
    if (!make_report(&check, err)) {
        cJSON_Delete(check.report);
        return NULL;
    }
    return check.report;
}
