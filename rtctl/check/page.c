#include "rtctl/check/page.h"

#include "common/base/memory.h"
#include "rtctl/farm/json.h"
#include "rtctl/terminal/table.h"

#include <math.h>

enum { FRAMES_SHOWN_MAX = 8 };

struct point_words {
    char text[56];
};

/* As --look-from and --look-at take it. */
static struct point_words point_text(const cJSON *object, const char *name)
{
    double values[3];
    for (int axis = 0; axis < 3; axis++) {
        values[axis] = cJSON_GetNumberValue(cJSON_GetArrayItem(json_member(object, name), axis)) + 0.0;
    }
    int digits = fmax(fabs(values[0]), fmax(fabs(values[1]), fabs(values[2]))) < 1e4 ? 4 : 9;
    struct point_words words;
    snprintf(words.text, sizeof words.text, "%.*g,%.*g,%.*g", digits, values[0], digits, values[1], digits, values[2]);
    return words;
}

static void describe_contents(struct table *table, const cJSON *report, const char *first_path)
{
    const cJSON *bounds = json_member(report, "bounds");
    size_t other_count = json_count(report, "scenes") - 1;
    table_add(table_label(table, "scene"), COLOR_BOLD, other_count ? "%s and %zu more" : "%s", first_path, other_count);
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
    const cJSON *clip;
    cJSON_ArrayForEach(clip, json_member(report, "clips")) {
        const char *name = json_text(clip, "name");
        table_add(table_label(table, json_count(clip, "number") == 1 ? "clips" : ""), COLOR_NONE, "%.0f: %s, %.4g s%s",
                  json_number(clip, "number"), *name ? name : "no name", json_number(clip, "length_s"),
                  cJSON_IsTrue(json_member(clip, "plays_by_default")) ? " (plays by default)" : "");
    }
    table_add(table_label(table, "frames"), COLOR_NONE, "%d", cJSON_GetArraySize(json_member(report, "frames")));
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
    table_add_titles(&table, "FRAME,CAMERA,POSITION,PIXELS,SAMPLES,INTEGRATOR,FILES");
    int count = cJSON_GetArraySize(frames);
    for (int index = 0; index < RT_MIN(count, FRAMES_SHOWN_MAX); index++) {
        const cJSON *frame = cJSON_GetArrayItem(frames, index), *image;
        struct rt_buffer names = {0};
        cJSON_ArrayForEach(image, json_member(frame, "images")) {
            rt_buffer_printf(&names, "%s%s", names.size ? " " : "", image->valuestring);
        }
        table_add(&table, COLOR_NONE, "%.0f", json_number(frame, "number"));
        table_add(&table, COLOR_NONE, "%s", json_text(frame, "camera"));
        table_add(&table, COLOR_NONE, "%s", point_text(frame, "position").text);
        table_add(&table, COLOR_NONE, "%.0fx%.0f", json_number(frame, "width"), json_number(frame, "height"));
        table_add(&table, COLOR_NONE, "%.0f", json_number(frame, "samples"));
        table_add(&table, COLOR_NONE, "%s", json_text(frame, "integrator"));
        table_add(&table, COLOR_NONE, "%s", names.size ? (const char *)names.data : "");
        rt_buffer_release(&names);
    }
    rt_buffer_append(page, "\n", 1);
    table_flush(&table, "rllrrll", page);
    if (count > FRAMES_SHOWN_MAX) {
        rt_buffer_printf(page, "and %d more; --json lists all\n", count - FRAMES_SHOWN_MAX);
    }
}

void check_page(struct rt_buffer *page, const cJSON *report, const char *first_path)
{
    struct table table = {0};
    describe_contents(&table, report, first_path);
    if (cJSON_IsObject(json_member(report, "estimate"))) {
        describe_estimate(&table, json_member(report, "estimate"));
    }
    table_flush(&table, "ll", page);
    if (cJSON_GetArraySize(json_member(report, "frames"))) {
        describe_frames(page, json_member(report, "frames"));
    }
}
