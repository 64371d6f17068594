#include "rtctl/frames/source.h"

#include "common/animation/clips.h"
#include "common/animation/pose.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/frames/cameras.h"
#include "rtctl/frames/scenes/blend_files.h"
#include "rtctl/frames/scenes/numbering.h"
#include "rtctl/frames/timeline.h"

#include <stdlib.h>

static bool fail_no_scene(const struct frame_source *source, struct rt_error *err)
{
    if (!source->all.is_numbered) {
        return cameras_fail_no_frame(&source->options, source->all.count, err);
    }
    uint32_t first = RT_NONE, last = 0;
    for (size_t index = 0; index < source->all.count; index++) {
        uint32_t number = source->all.files[index].number;
        first = RT_MIN(first, number);
        last = number == RT_NONE ? last : RT_MAX(last, number);
    }
    return rt_fail(err, RT_INVALID, "--frames %s picks nothing: there are only %zu frames, numbered from %u to %u",
                   source->options.frames.text, source->all.count, first, last);
}

static bool pick_scenes(struct frame_source *source, struct rt_error *err)
{
    struct selection frames = source->options.frames;
    source->frames_pick_scenes =
        source->all.count > 1 && !source->options.view.orbit_count && !source->options.time.animate;
    source->scenes.files = rt_alloc(source->all.count, sizeof *source->scenes.files);
    for (const struct scene_file *file = source->all.files; file < source->all.files + source->all.count; file++) {
        if (!source->frames_pick_scenes || !frames.text ||
            (file->number != RT_NONE && selection_holds(frames, file->number))) {
            source->scenes.files[source->scenes.count++] = *file;
        }
    }
    return source->scenes.count || fail_no_scene(source, err);
}

bool frame_source_init(struct frame_source *source, const struct frame_options *options,
                       const struct local_renderer *renderer, struct rt_error *err)
{
    *source = (struct frame_source){.options = *options, .renderer = renderer};
    if (!destination_init(&source->destination, options->destination, options->draft, err) ||
        !scene_list_init(&source->all, options->arguments, options->argument_count, err)) {
        return false;
    }
    if (options->output.format == FROM_SCENE && source->destination.format >= 0) {
        source->options.output.format = source->destination.format;
    }
    source->options.reading.import.keeps_animation = true;
    source->options.time.animate_if_possible =
        (options->frames.text || options->video) && source->all.count == 1 && !options->view.orbit_count;
    source->options.time.orbits = options->view.orbit_count > 0;
    numbering_apply(&source->all);
    if (!blend_files_export(&source->all, &source->options, err)) {
        return false;
    }
    sequences_init(&source->sequences, &source->all, &source->options, renderer);
    source->importer = rt_importer_new(renderer->pool);
    rt_importer_set_options(source->importer, source->options.reading.import);
    return pick_scenes(source, err);
}

void frame_source_release(struct frame_source *source)
{
    free(source->clips);
    reel_release(&source->reel);
    inputs_release(&source->inputs);
    rt_list_free_items(&source->warnings);
    existing_release(&source->existing);
    name_claims_release(&source->claims);
    fingerprinter_release(&source->fingerprinter);
    rt_importer_free(source->importer);
    sequences_release(&source->sequences);
    free(source->scenes.files);
    scene_list_release(&source->all);
    destination_release(&source->destination);
    *source = (struct frame_source){0};
}

static void note_clips(struct frame_source *source, const struct rt_scene *scene, const char *path)
{
    source->clip_count = scene->animation.clip_count;
    source->clips = rt_alloc(source->clip_count, sizeof *source->clips);
    bool *plays = rt_clips_playing(scene, RT_PLAY_DEFAULT);
    for (uint32_t index = 0; index < source->clip_count; index++) {
        const struct rt_clip *clip = &scene->animation.clips[index];
        source->clips[index] = (struct clip_summary){.length_s = clip->length_s, .plays_by_default = plays[index]};
        snprintf(source->clips[index].name, RT_NAME_BYTES, "%s", rt_scene_name(scene, clip->name));
    }
    free(plays);
    struct time_options deliberate = source->options.time;
    deliberate.clip = NULL;
    deliberate.shutter = 0;
    if (!timeline_moves_scene(&deliberate, scene)) {
        struct rt_buffer clips = {0};
        rt_clips_describe(scene, &clips);
        rt_log_info("%s is animated, and this is a still of it: add --animate or --time SECONDS%s %.300s", path,
                    source->clip_count > 1 ? ", and --clip NAME for one of" : " to play", (const char *)clips.data);
        rt_buffer_release(&clips);
    }
}

/* A scene that no frame moves becomes the still of its stored pose, which is all that workers need. */
static bool make_frames(struct frame_source *source, const struct scene_file *file, bool first_time,
                        struct rt_scene *scene, struct rt_error *err)
{
    if (scene->animation.clip_count && !source->clips) {
        note_clips(source, scene, file->path);
    }
    if (!timeline_moves_scene(&source->options.time, scene) &&
        !rt_pose_in_place(scene, RT_STORED_POSE, source->renderer->pool, err)) {
        return false;
    }
    fingerprinter_take_scene(&source->fingerprinter, scene, source->renderer->pool);
    return cameras_make_frames(source, file, first_time, scene, err);
}

bool frame_source_read(struct frame_source *source, size_t scene_index, struct rt_scene *out, struct rt_error *err)
{
    const struct scene_file *file = &source->scenes.files[scene_index];
    bool first_time = scene_index >= source->read_count;
    source->read_count = RT_MAX(source->read_count, scene_index + 1);
    rt_importer_set_quiet(source->importer, !first_time);
    if (!sequences_read(&source->sequences, source->importer, file, out, err)) {
        return false;
    }
    if (!make_frames(source, file, first_time, out, err)) {
        rt_scene_release(out);
        return rt_wrap(err, "%s", file->path);
    }
    return true;
}

static void gather_inputs(struct frame_source *source)
{
    inputs_add_files(&source->inputs, &rt_importer_inputs(source->importer)->paths);
    inputs_add_files(&source->inputs, &rt_importer_inputs(source->sequences.surveyor)->paths);
}

bool frame_source_finish(struct frame_source *source, struct rt_error *err)
{
    gather_inputs(source);
    const struct rt_list *said = rt_importer_warnings(source->importer), *unstamped = &source->existing.unstamped;
    for (size_t index = 0; index < said->count; index++) {
        rt_list_insert(&source->warnings, index, rt_strdup(said->items[index]));
    }
    existing_report(&source->existing, &source->destination);
    for (size_t index = 0; index < unstamped->count; index++) {
        warn_and_keep(&source->warnings,
                      rt_format("%s is kept, but has no stamp to compare with the scene; delete it to render it again",
                                (const char *)unstamped->items[index]));
    }
    return (!source->options.video || reel_arrange(&source->reel, err)) &&
           reading_accepts(&source->options.reading, &source->warnings, err);
}

bool frame_source_spares_inputs(const struct frame_source *source, struct rt_error *err)
{
    bool ok = true;
    for (size_t index = 0; ok && index < source->claims.claims.count; index++) {
        const struct name_claim *claim = source->claims.claims.items[index];
        char *path = destination_path(&source->destination, claim->image);
        ok = inputs_spare(&source->inputs, path, err) || rt_wrap(err, "%s", claim->scene_path);
        free(path);
    }
    return ok;
}
