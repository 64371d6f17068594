/* rtctl check: reads every frame as render would, and says what is in them and what they will cost. */
#include "common/base/clock.h"
#include "common/base/memory.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/json.h"
#include "rtctl/frames/source.h"
#include "rtctl/local/estimate.h"
#include "rtctl/local/footprint.h"
#include "rtctl/terminal/table.h"

enum { FRAMES_SHOWN_MAX = 8 };

struct check {
    struct frame_options options;
    struct local_renderer_options machine;
    bool json, no_estimate;
    struct local_renderer renderer;
    struct frame_source source;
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

static void add_bounds(cJSON *report, const struct rt_scene *scene)
{
    struct rt_box box = rt_scene_bounds(scene);
    if (box.lo.x > box.hi.x) {
        cJSON_AddNullToObject(report, "bounds");
        return;
    }
    cJSON *bounds = cJSON_AddObjectToObject(report, "bounds");
    cJSON_AddItemToObject(bounds, "min", vector_json(box.lo));
    cJSON_AddItemToObject(bounds, "max", vector_json(box.hi));
}

static void add_frame(struct check *check, const char *path, const struct rt_camera *camera)
{
    cJSON *frame = cJSON_CreateObject();
    cJSON_AddItemToArray(check->frames, frame);
    cJSON_AddStringToObject(frame, "scene", path);
    cJSON_AddStringToObject(frame, "camera", camera->name);
    set_number(frame, "width", camera->region.width);
    set_number(frame, "height", camera->region.height);
    set_number(frame, "samples", camera->sampling.count);
    cJSON_AddStringToObject(frame, "integrator",
                            camera->transport.integrator == RT_INTEGRATOR_PATH ? "path" : "whitted");
    cJSON_AddItemToObject(frame, "position", vector_json(camera->view.position));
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

static void probe_scene(struct check *check, const struct rt_scene *scene, size_t scene_index)
{
    size_t scene_count = check->source.scenes.count;
    for (uint32_t index = 0; index < scene->camera_count; index++) {
        bool is_first = check->probed_sample_count == 0;
        bool stands_for_rest = scene_count > 1 ? !index && is_first_middle_or_last(scene_index, scene_count)
                                               : is_first_middle_or_last(index, scene->camera_count);
        if (is_first || stands_for_rest) {
            struct estimate estimate = estimate_frame(&check->renderer, scene, &scene->cameras[index]);
            check->first = is_first ? estimate : check->first;
            check->probed_sample_count += footprint_samples(&scene->cameras[index]);
            check->probed_s += estimate.frame_s;
            check->probed_ray_count += estimate.ray_count;
        }
    }
}

static bool check_scene(struct check *check, size_t scene_index, struct rt_error *err)
{
    struct rt_scene scene = {0};
    uint64_t start_ns = rt_now_ns();
    if (!frame_source_read(&check->source, scene_index, &scene, err)) {
        return false;
    }
    check->load_s += (double)(rt_now_ns() - start_ns) / 1e9;
    count_contents(check->report, &scene);
    if (scene_index == 0) {
        add_bounds(check->report, &scene);
    }
    for (uint32_t index = 0; index < scene.camera_count; index++) {
        add_frame(check, check->source.scenes.paths[scene_index], &scene.cameras[index]);
    }
    if (!check->no_estimate) {
        probe_scene(check, &scene, scene_index);
    }
    rt_scene_release(&scene);
    return true;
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
    set_number(estimate, "threads", rt_pool_thread_count(check->renderer.pool));
    cJSON_AddStringToObject(estimate, "isa", render_isa_names[renderer_isa(check->renderer.renderer)]);
}

static bool make_report(struct check *check, struct rt_error *err)
{
    set_number(check->report, "scenes", (double)check->source.scenes.count);
    check->frames = cJSON_AddArrayToObject(check->report, "frames");
    for (size_t index = 0; index < check->source.scenes.count; index++) {
        if (!check_scene(check, index, err)) {
            return false;
        }
    }
    add_estimate(check);
    return frame_source_finish(&check->source, false, err);
}

struct point_words {
    char text[48];
};

/* As --look-from and --look-at take it. */
static struct point_words point_text(const cJSON *object, const char *name)
{
    double values[3];
    for (int axis = 0; axis < 3; axis++) {
        values[axis] = cJSON_GetNumberValue(cJSON_GetArrayItem(json_member(object, name), axis)) + 0.0;
    }
    struct point_words words;
    snprintf(words.text, sizeof words.text, "%.4g,%.4g,%.4g", values[0], values[1], values[2]);
    return words;
}

static void describe_contents(struct table *table, const struct check *check)
{
    const cJSON *report = check->report, *bounds = json_member(report, "bounds");
    size_t other_count = check->source.scenes.count - 1;
    table_add(table_label(table, "scene"), COLOR_BOLD, other_count ? "%s and %zu more" : "%s",
              check->source.scenes.paths[0], other_count);
    table_add(table_label(table, "objects"), COLOR_NONE, "%.0f", json_number(report, "objects"));
    double stored_count = json_number(report, "triangles"), placed_count = json_number(report, "instanced_triangles");
    table_add(table_label(table, "triangles"), COLOR_NONE,
              placed_count > stored_count ? "%.0f in %.0f mesh%s, %.0f with instances" : "%.0f in %.0f mesh%s",
              stored_count, json_number(report, "meshes"), json_count(report, "meshes") == 1 ? "" : "es", placed_count);
    table_add(table_label(table, "materials"), COLOR_NONE, "%.0f, with %.0f texture%s",
              json_number(report, "materials"), json_number(report, "textures"),
              plural(json_count(report, "textures")));
    table_add(table_label(table, "lights"), COLOR_NONE, "%.0f", json_number(report, "lights"));
    if (cJSON_IsObject(bounds)) {
        table_add(table_label(table, "bounds"), COLOR_NONE, "%s to %s", point_text(bounds, "min").text,
                  point_text(bounds, "max").text);
    }
    table_add(table_label(table, "frames"), COLOR_NONE, "%d", cJSON_GetArraySize(check->frames));
}

static void describe_estimate(struct table *table, const cJSON *estimate)
{
    table_add(table_label(table, "time"), COLOR_NONE, "about %s on %.0f %s thread%s (load %s, build %s, %s rays)",
              duration_text(json_number(estimate, "total_s")).text, json_number(estimate, "threads"),
              json_text(estimate, "isa"), plural(json_count(estimate, "threads")),
              duration_text(json_number(estimate, "load_s")).text, duration_text(json_number(estimate, "build_s")).text,
              count_text(json_number(estimate, "rays")).text);
    table_add(table_label(table, "memory"), COLOR_NONE, "about %s, of which the image takes %s",
              bytes_text(json_count(estimate, "memory_bytes")).text,
              bytes_text(json_count(estimate, "film_bytes")).text);
}

static void describe_frames(struct rt_buffer *page, const cJSON *frames)
{
    struct table table = {0};
    table_add_titles(&table, "CAMERA,POSITION,PIXELS,SAMPLES,INTEGRATOR,FILES");
    int count = cJSON_GetArraySize(frames);
    for (int index = 0; index < RT_MIN(count, FRAMES_SHOWN_MAX); index++) {
        const cJSON *frame = cJSON_GetArrayItem(frames, index), *image;
        struct rt_buffer names = {0};
        cJSON_ArrayForEach(image, json_member(frame, "images")) {
            rt_buffer_printf(&names, "%s%s", names.size ? " " : "", image->valuestring);
        }
        table_add(&table, COLOR_NONE, "%s", json_text(frame, "camera"));
        table_add(&table, COLOR_NONE, "%s", point_text(frame, "position").text);
        table_add(&table, COLOR_NONE, "%.0fx%.0f", json_number(frame, "width"), json_number(frame, "height"));
        table_add(&table, COLOR_NONE, "%.0f", json_number(frame, "samples"));
        table_add(&table, COLOR_NONE, "%s", json_text(frame, "integrator"));
        table_add(&table, COLOR_NONE, "%s", names.size ? (const char *)names.data : "");
        rt_buffer_release(&names);
    }
    rt_buffer_append(page, "\n", 1);
    table_flush(&table, "llrrll", page);
    if (count > FRAMES_SHOWN_MAX) {
        rt_buffer_printf(page, "and %d more; --json lists all\n", count - FRAMES_SHOWN_MAX);
    }
}

static void describe(struct rt_buffer *page, const struct check *check)
{
    struct table table = {0};
    describe_contents(&table, check);
    if (cJSON_IsObject(json_member(check->report, "estimate"))) {
        describe_estimate(&table, json_member(check->report, "estimate"));
    }
    table_flush(&table, "ll", page);
    if (cJSON_GetArraySize(check->frames)) {
        describe_frames(page, check->frames);
    }
}

enum { KEY_JSON = 0x600, KEY_NO_ESTIMATE };

static error_t on_option(int key, char *text, struct argp_state *state)
{
    (void)text;
    struct check *check = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &check->options;
        state->child_inputs[1] = &check->machine;
    }
    check->json |= key == KEY_JSON;
    check->no_estimate |= key == KEY_NO_ESTIMATE;
    return key == KEY_JSON || key == KEY_NO_ESTIMATE ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct argp_option option_table[] = {
    {"json", KEY_JSON, 0, 0, "Print JSON", 0},
    {"no-estimate", KEY_NO_ESTIMATE, 0, 0, "Only read and check; trace nothing", 0},
    {0},
};

static const struct argp check_argp = {
    .options = option_table,
    .parser = on_option,
    .args_doc = "SCENE...",
    .doc = "Read and check scenes as render and submit do, and write nothing. Print what they hold, and their time and "
           "memory on this machine, measured by tracing scattered tiles of up to three frames for a moment.\v"
           "Examples:\n"
           "  rtctl check hall.json --samples 1024\n"
           "  rtctl check shots/ --no-estimate --json",
    .children = (const struct argp_child[]){{.argp = &frame_options_argp}, {.argp = &local_renderer_options_argp}, {0}},
};

static bool run(int argc, char **argv, struct rt_error *err)
{
    struct check check = {0};
    command_parse(&check_argp, argc, argv, &check);
    check.report = cJSON_CreateObject();
    bool ok = local_renderer_init(&check.renderer, check.machine, err) &&
              frame_source_init(&check.source, &check.options, &check.renderer, err) && make_report(&check, err);
    struct rt_buffer page = {0};
    if (ok && check.json) {
        json_append(&page, check.report);
    } else if (ok) {
        describe(&page, &check);
    }
    page_print(&page);
    cJSON_Delete(check.report);
    frame_source_release(&check.source);
    local_renderer_release(&check.renderer);
    return ok;
}

const struct command check_command = {"check", "Check scenes, and estimate their time and memory", &check_argp, run};
