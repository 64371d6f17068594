#include "common/import/blend/blend.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/import/blend/blender.h"
#include "common/import/blend/header.h"
#include "common/import/limits.h"

#include <cJSON.h>
#include <stdlib.h>
#include <strings.h>

bool rt_is_blend_path(const char *path)
{
    return strcasecmp(rt_path_extension(path), ".blend") == 0;
}

/* Takes the text. */
static void add_if(struct rt_list *arguments, bool is_wanted, char *text)
{
    if (is_wanted) {
        rt_list_append(arguments, text);
    } else {
        free(text);
    }
}

/* Those of blender/rtfarm/exporter/command.py. */
static struct rt_list arguments_for(const struct rt_blend *blend, const struct rt_blend_request *request,
                                    unsigned saved_by)
{
    struct rt_list list = {0};
    rt_list_append(&list, rt_format("%s%s", *blend->path == '/' ? "" : "./", blend->path));
    rt_list_append(&list, rt_strdup(blend->scratch->path));
    rt_list_append(&list, rt_format("--saved-by=%u", saved_by));
    rt_list_append(&list, rt_format("--picture-side=%u", request->picture_side));
    add_if(&list, request->picture_scale > 0, rt_format("--picture-scale=%.17g", request->picture_scale));
    add_if(&list, request->animate, rt_strdup("--animate"));
    add_if(&list, request->allow_missing, rt_strdup("--allow-missing"));
    add_if(&list, request->has_time, rt_format("--time=%.17g", request->time_s));
    add_if(&list, request->has_shutter, rt_format("--shutter=%.17g", request->shutter));
    if (request->frames) {
        rt_list_append(&list, rt_format("--frames=%s", request->frames));
    }
    if (request->camera) {
        rt_list_append(&list, rt_format("--camera=%s", request->camera));
    }
    return list;
}

static bool take_report(struct rt_blend *blend, const cJSON *report, struct rt_error *err)
{
    const char *error = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(report, "error"));
    if (error) {
        return rt_fail(err, RT_INVALID, "%s", error);
    }
    const cJSON *frames = cJSON_GetObjectItemCaseSensitive(report, "frames"), *item;
    blend->frames = rt_alloc((size_t)cJSON_GetArraySize(frames), sizeof *blend->frames);
    cJSON_ArrayForEach(item, frames) {
        const cJSON *number = cJSON_GetObjectItemCaseSensitive(item, "number");
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, "scene"));
        if (number && name) {
            blend->frames[blend->frame_count++] = (struct rt_blend_frame){
                (uint32_t)RT_MAX(number->valueint, 0), rt_format("%s/%s", blend->scratch->path, name)};
        }
    }
    cJSON_ArrayForEach(item, cJSON_GetObjectItemCaseSensitive(report, "inputs")) {
        if (cJSON_IsString(item)) {
            rt_list_append(&blend->inputs, rt_strdup(item->valuestring));
        }
    }
    return blend->frame_count || rt_fail(err, RT_IO, "the exporter's report names no frame");
}

static bool run_exporter(struct rt_blend *blend, const struct rt_blend_request *request, unsigned saved_by,
                         struct rt_error *err)
{
    struct rt_list arguments = arguments_for(blend, request, saved_by);
    char *report_path = rt_format("%s/export.report", blend->scratch->path);
    struct rt_buffer text = {0};
    bool ok = rt_blender_run(&arguments, blend->scratch, report_path, err) &&
              rt_read_file(&text, report_path, RT_SCENE_FILE_BYTES_MAX, err);
    cJSON *report = ok ? cJSON_ParseWithLength((const char *)text.data, text.size) : NULL;
    ok = ok && take_report(blend, report, err);
    cJSON_Delete(report);
    rt_buffer_release(&text);
    free(report_path);
    rt_list_free_items(&arguments);
    return ok;
}

struct rt_blend *rt_blend_export(const char *path, const struct rt_blend_request *request, struct rt_error *err)
{
    unsigned saved_by;
    if (!rt_blend_read_version(path, &saved_by, err)) {
        return NULL;
    }
    struct rt_blend *blend = rt_alloc(1, sizeof *blend);
    blend->path = rt_strdup(path);
    blend->scratch = rt_scratch_new(err);
    if (!blend->scratch || !run_exporter(blend, request, saved_by, err)) {
        rt_wrap(err, "%s", path);
        rt_blend_free(blend);
        return NULL;
    }
    return blend;
}

void rt_blend_free(struct rt_blend *blend)
{
    if (!blend) {
        return;
    }
    for (size_t index = 0; index < blend->frame_count; index++) {
        free(blend->frames[index].scene_path);
    }
    free(blend->frames);
    rt_list_free_items(&blend->inputs);
    rt_scratch_free(blend->scratch);
    free(blend->path);
    free(blend);
}
