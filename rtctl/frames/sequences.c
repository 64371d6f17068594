#include "rtctl/frames/sequences.h"

#include "common/animation/clips.h"
#include "common/base/memory.h"
#include "common/import/model/model.h"
#include "common/import/studio/staging.h"
#include "rtctl/frames/exposure.h"
#include "rtctl/frames/flags/overrides.h"
#include "rtctl/frames/shot.h"

#include <stdlib.h>

struct sequence {
    struct rt_list files;
    struct rt_origin origin;
    struct rt_stage *stage;
    bool is_metered;
    struct exposure *cameras;
    size_t camera_count, camera_capacity;
};

void sequences_init(struct sequences *sequences, const struct scene_list *list, const struct frame_options *options,
                    const struct local_renderer *renderer)
{
    *sequences = (struct sequences){list, options, renderer, rt_importer_new(renderer->pool),
                                    rt_alloc(list->sequence_count, sizeof *sequences->items)};
    rt_importer_set_options(sequences->surveyor, options->reading.import);
    rt_importer_set_quiet(sequences->surveyor, true);
    for (size_t index = 0; index < list->count; index++) {
        rt_list_append(&sequences->items[list->files[index].sequence].files, &list->files[index]);
    }
}

void sequences_release(struct sequences *sequences)
{
    for (size_t index = 0; sequences->items && index < sequences->list->sequence_count; index++) {
        rt_list_release(&sequences->items[index].files);
        rt_stage_free(sequences->items[index].stage);
        free(sequences->items[index].cameras);
    }
    free(sequences->items);
    rt_importer_free(sequences->surveyor);
    *sequences = (struct sequences){0};
}

/* Says why a file matters that --frames may have left out. */
static bool fail_surveying(const struct sequences *sequences, struct rt_error *err)
{
    return sequences->options->frames.text && rt_wrap(err, "the whole sequence sets the camera and exposure");
}

static struct rt_stage *stage_for(const struct sequences *sequences, const char *path)
{
    const struct frame_options *options = sequences->options;
    bool is_bare = options->output.transparent || options->surroundings.no_floor;
    enum rt_floor floor = is_bare ? RT_FLOOR_NONE : RT_FLOOR_USUAL;
    return rt_stage_new(path, options->view.up, options->surroundings.catches_shadows ? RT_FLOOR_ALWAYS : floor);
}

static bool survey_model(const struct sequences *sequences, struct rt_stage *stage, const struct rt_scene *model,
                         const char *path, struct rt_error *err)
{
    const struct time_options *time = &sequences->options->time;
    if (!timeline_moves_scene(time, model)) {
        rt_stage_survey(stage, model);
        return true;
    }
    uint32_t playing;
    return (rt_clips_choose(model, time->clip, &playing, err) &&
            rt_stage_survey_clips(stage, model, playing, sequences->renderer->pool, err)) ||
           rt_wrap(err, "%s", path);
}

/* In order, since the first model chooses the origin. */
static bool survey(struct sequences *sequences, struct sequence *sequence, struct rt_error *err)
{
    for (size_t index = 0; index < sequence->files.count; index++) {
        const char *path = ((const struct scene_file *)sequence->files.items[index])->path;
        struct rt_scene model = {0};
        if (!rt_is_model_path(path)) {
            continue;
        }
        if (!rt_import_model(sequences->surveyor, &model, path, &sequence->origin, err)) {
            return fail_surveying(sequences, err);
        }
        sequence->stage = sequence->stage ? sequence->stage : stage_for(sequences, path);
        bool ok = survey_model(sequences, sequence->stage, &model, path, err);
        rt_scene_release(&model);
        if (!ok) {
            return fail_surveying(sequences, err);
        }
    }
    return true;
}

static bool read_model(struct sequences *sequences, struct rt_importer *importer, const struct scene_file *file,
                       struct rt_scene *out, struct rt_error *err)
{
    struct sequence *sequence = &sequences->items[file->sequence];
    bool is_alone = sequence->files.count == 1;
    if ((!is_alone && !sequence->stage && !survey(sequences, sequence, err)) ||
        !rt_import_model(importer, out, file->path, &sequence->origin, err)) {
        return false;
    }
    struct rt_stage *own = is_alone ? stage_for(sequences, file->path) : NULL;
    bool ok = (!own || survey_model(sequences, own, out, file->path, err)) &&
              rt_stage_dress(own ? own : sequence->stage, out, file->path, err);
    rt_stage_free(own);
    return ok;
}

bool sequences_read(struct sequences *sequences, struct rt_importer *importer, const struct scene_file *file,
                    struct rt_scene *out, struct rt_error *err)
{
    bool ok = file->blend ? rt_import_blend_frame(importer, out, file->blend, file->blend_frame_index, err)
              : rt_is_model_path(file->path) ? read_model(sequences, importer, file, out, err)
                                             : rt_import(importer, out, file->path, err);
    if (!ok) {
        rt_scene_release(out);
        return false;
    }
    struct rt_vec3 up = sequences->options->view.up;
    bool is_staged = rt_is_model_path(file->path);
    struct setting setting = {importer, is_staged ? rt_stage_upright(file->path, up) : up, is_staged};
    if (!override_scene(out, sequences->options, setting, err)) {
        rt_scene_release(out);
        return rt_wrap(err, "%s", file->path);
    }
    return true;
}

struct rt_origin sequences_origin(const struct sequences *sequences, const struct scene_file *file)
{
    return rt_is_model_path(file->path) ? sequences->items[file->sequence].origin : (struct rt_origin){0};
}

struct frame_options sequences_options(const struct sequences *sequences, const struct scene_file *file)
{
    struct frame_options options = *sequences->options;
    struct rt_origin origin = sequences_origin(sequences, file);
    for (int axis = 0; axis < 3; axis++) {
        options.view.look_from[axis] -= origin.at[axis];
        options.view.look_at[axis] -= origin.at[axis];
    }
    return options;
}

static struct exposure *exposure_of(struct sequence *sequence, uint32_t camera_index)
{
    sequence->cameras =
        rt_grow(sequence->cameras, &sequence->camera_capacity, camera_index + 1, sizeof *sequence->cameras);
    while (sequence->camera_count <= camera_index) {
        sequence->cameras[sequence->camera_count++] = (struct exposure){0};
    }
    return &sequence->cameras[camera_index];
}

static bool meter_camera(struct exposure *brightest, struct shot *shot, const struct local_renderer *renderer,
                         struct rt_error *err)
{
    struct rt_camera frame;
    bool ok = shot_prepare(shot, renderer, err) && (!exposure_follows_frame(&shot->camera) ||
                                                    (shot_frame(shot, shot->timeline.first, &frame, err) &&
                                                     exposure_meter(brightest, &frame, shot->scene, renderer, err)));
    shot_release(shot);
    return ok;
}

static bool meter_file(struct sequences *sequences, const struct scene_file *file, struct rt_error *err)
{
    struct rt_scene scene = {0};
    if (!sequences_read(sequences, sequences->surveyor, file, &scene, err)) {
        return false;
    }
    bool ok = true;
    struct frame_options options = sequences_options(sequences, file);
    for (uint32_t index = 0; ok && index < scene.camera_count; index++) {
        struct shot shot;
        ok = !override_picks_camera(&scene.cameras[index], &options) ||
             (shot_init(&shot, &scene.cameras[index], &scene, &options, err) &&
              meter_camera(exposure_of(&sequences->items[file->sequence], index), &shot, sequences->renderer, err));
    }
    rt_scene_release(&scene);
    return ok || rt_wrap(err, "%s", file->path);
}

bool sequences_expose(struct sequences *sequences, const struct scene_file *file, uint32_t camera_index,
                      struct rt_camera *camera, struct rt_error *err)
{
    struct sequence *sequence = &sequences->items[file->sequence];
    size_t count = sequence->files.count, metered_count = RT_MIN(count, EXPOSURE_READINGS_MAX);
    if (count < 2 || !exposure_follows_frame(camera)) {
        return true;
    }
    for (size_t step = 0; !sequence->is_metered && step < metered_count; step++) {
        if (!meter_file(sequences, sequence->files.items[step * (count - 1) / (metered_count - 1)], err)) {
            return fail_surveying(sequences, err);
        }
    }
    sequence->is_metered = true;
    exposure_fix(exposure_of(sequence, camera_index), camera);
    return true;
}
