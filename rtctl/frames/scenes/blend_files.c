#include "rtctl/frames/scenes/blend_files.h"

#include "common/base/memory.h"

#include <stdlib.h>

static struct rt_blend_request request_of(const struct frame_options *options)
{
    bool orbits = options->view.orbit_count;
    return (struct rt_blend_request){.animate = options->time.animate || (options->video && !orbits),
                                     .has_time = options->time.has_time,
                                     .has_shutter = options->time.has_shutter,
                                     .allow_missing = options->reading.import.allow_missing,
                                     .frames = orbits ? NULL : options->frames.text,
                                     .camera = options->camera,
                                     .time_s = options->time.time_s,
                                     .shutter = options->time.shutter,
                                     .picture_side = RT_MAX(options->view.width, options->view.height),
                                     .picture_scale = options->view.scale};
}

static bool check_flags(const struct scene_list *list, size_t blend_count, const struct frame_options *options,
                        struct rt_error *err)
{
    struct rt_blend_request request = request_of(options);
    if (options->time.clip || options->time.loops) {
        return rt_fail(err, RT_INVALID, "a .blend file has frames and no clips, so it takes neither --clip nor --loop");
    }
    if (options->view.orbit_count && request.animate) {
        return rt_fail(err, RT_INVALID, "--orbit goes round one frame of a .blend file, so it cannot take --animate");
    }
    bool is_timed = request.animate || request.frames || request.has_time || request.has_shutter;
    return blend_count == list->count || !is_timed ||
           rt_fail(err, RT_INVALID,
                   "a .blend file counts its own frames: make it a job apart from other kinds of file");
}

static bool add_frames(struct scene_list *list, const char *path, const struct rt_blend_request *request,
                       struct rt_error *err)
{
    struct rt_blend *blend = rt_blend_export(path, request, err);
    if (!blend) {
        return false;
    }
    rt_list_append(&list->blends, blend);
    uint32_t sequence = (uint32_t)list->sequence_count++;
    for (size_t index = 0; index < blend->frame_count; index++) {
        scene_list_add(list, (struct scene_file){rt_strdup(path), blend->frames[index].number, sequence, blend, index});
    }
    return true;
}

bool blend_files_export(struct scene_list *list, struct frame_options *options, struct rt_error *err)
{
    size_t blend_count = 0;
    for (size_t index = 0; index < list->count; index++) {
        blend_count += rt_is_blend_path(list->files[index].path);
    }
    if (!blend_count) {
        return true;
    }
    struct rt_blend_request request = request_of(options);
    struct scene_list whole = {.sequence_count = list->sequence_count, .is_numbered = true};
    bool ok = check_flags(list, blend_count, options, err);
    for (struct scene_file *file = list->files; ok && file < list->files + list->count; file++) {
        if (rt_is_blend_path(file->path)) {
            ok = add_frames(&whole, file->path, &request, err);
        } else {
            scene_list_add(&whole, *file);
            file->path = NULL;
        }
    }
    options->time = (struct time_options){.fps = options->time.fps};
    options->frames.text = request.frames ? NULL : options->frames.text;
    options->output.name_by_file &= blend_count < list->count;
    scene_list_release(list);
    *list = whole;
    return ok;
}
