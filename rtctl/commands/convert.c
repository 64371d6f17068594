/* rtctl convert: any input as an editable JSON scene. */
#include "common/animation/clips.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "common/export/export.h"
#include "common/import/import.h"
#include "common/import/model/model.h"
#include "common/import/studio/staging.h"
#include "rtctl/commands/command.h"
#include "rtctl/files/inputs.h"
#include "rtctl/frames/flags/reading.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { KEY_ANIMATE = 0x100, KEY_CLIP };

struct options {
    const char *input, *output, *clip;
    bool frames_clip;
    struct reading_options reading;
};

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->reading;
        return 0;
    case 'o':
        if (!*text) {
            argp_error(state, "-o needs a name");
        }
        options->output = text;
        return 0;
    case KEY_ANIMATE:
    case KEY_CLIP:
        options->frames_clip = true;
        options->clip = key == KEY_CLIP ? text : options->clip;
        return 0;
    case ARGP_KEY_ARG:
        if (options->input) {
            argp_error(state, "convert takes one scene; name the file to write with -o");
        }
        options->input = text;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name the scene or model to convert");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option option_table[] = {
    {"output", 'o', "PATH", 0, "A .json file to write or replace, or a folder to write into (default .)", 0},
    {"animate", KEY_ANIMATE, 0, 0, "Fit a model's camera, floor and exposure to its animation, not its stored pose", 0},
    {"clip", KEY_CLIP, "NAME", 0, "Fit them to the animation of this name or number", 0},
    {0},
};

static const struct argp argp = {
    .options = option_table,
    .parser = on_option,
    .args_doc = "SCENE",
    .doc =
        "Write any scene or model as a JSON scene that renders the same picture. A model's JSON includes the camera, "
        "light and floor that it would be given. Large meshes and all images go into a folder beside the file: "
        "NAME.json has NAME_files.\v"
        "Examples:\n"
        "  rtctl convert chair.glb\n"
        "  rtctl convert spheres.scn -o work/spheres.json",
    .children = (const struct argp_child[]){{.argp = &reading_options_argp}, {0}},
};

/* A file may hold someone's edits, so it is replaced only when it is named, and never by its own conversion. */
static bool check_replaceable(const char *input, const char *path, bool is_named, struct rt_error *err)
{
    struct stat source, target;
    if (stat(path, &target) != 0) {
        return true;
    }
    if (stat(input, &source) == 0 && source.st_dev == target.st_dev && source.st_ino == target.st_ino) {
        return rt_fail(err, RT_REFUSED, "%s: is the scene itself; name another file with -o", path);
    }
    return is_named || rt_fail(err, RT_REFUSED, "%s: exists already; name it with -o to replace it", path);
}

/* Side files are numbered, so any of that form which is there already may be written. */
static bool spares_inputs(const struct rt_importer *importer, const char *path, struct rt_error *err)
{
    struct inputs inputs = {0};
    inputs_add_files(&inputs, &rt_importer_inputs(importer)->paths);
    bool ok = inputs_spare(&inputs, path, err);
    char *side_folder = rt_format("%.*s_files", (int)(rt_path_extension(path) - path), path);
    DIR *listing = opendir(side_folder);
    for (const struct dirent *entry; ok && listing && (entry = readdir(listing));) {
        char *side_file = rt_format("%s/%s", side_folder, entry->d_name);
        bool may_be_written = !strncmp(entry->d_name, "image_", 6) || !strncmp(entry->d_name, "mesh_", 5) ||
                              !strncmp(entry->d_name, "lut_", 4) || !strncmp(entry->d_name, "tiles_", 6) ||
                              !strcmp(entry->d_name, "animation.bin");
        ok = !may_be_written || inputs_spare(&inputs, side_file, err);
        free(side_file);
    }
    if (listing) {
        closedir(listing);
    }
    free(side_folder);
    inputs_release(&inputs);
    return ok;
}

static bool stage_clip(struct rt_scene *model, const struct options *options, struct rt_error *err)
{
    uint32_t playing;
    struct rt_stage *stage = rt_stage_new(options->input, rt_vec3(0, 0, 0), RT_FLOOR_USUAL);
    bool ok = (((model->animation.clip_count || rt_fail(err, RT_INVALID, "it has no animation to fit the camera to")) &&
                rt_clips_choose(model, options->clip, &playing, err) &&
                rt_stage_survey_clips(stage, model, playing, NULL, err)) ||
               rt_wrap(err, "%s", options->input)) &&
              rt_stage_dress(stage, model, options->input, err);
    rt_stage_free(stage);
    return ok;
}

static bool read_scene(struct rt_importer *importer, struct rt_scene *scene, const struct options *options,
                       struct rt_error *err)
{
    bool is_model = rt_is_model_path(options->input);
    if (options->frames_clip) {
        return (is_model || rt_fail(err, RT_INVALID, "%s: --animate and --clip are for models", options->input)) &&
               rt_import_model(importer, scene, options->input, &(struct rt_origin){0}, err) &&
               stage_clip(scene, options, err);
    }
    if (!rt_import(importer, scene, options->input, err)) {
        return false;
    }
    if (is_model && scene->animation.clip_count) {
        rt_log_info("%s is animated, and is staged for its stored pose: add --animate or --clip NAME to fit the motion",
                    options->input);
    }
    return true;
}

static bool convert(const struct options *options, const char *path, struct rt_error *err)
{
    struct rt_importer *importer = rt_importer_new(NULL);
    struct rt_import_options import = options->reading.import;
    import.keeps_animation = true;
    rt_importer_set_options(importer, import);
    struct rt_scene scene = {0};
    char *folder = rt_path_folder(path);
    bool ok = read_scene(importer, &scene, options, err) &&
              reading_accepts(&options->reading, rt_importer_warnings(importer), err) &&
              spares_inputs(importer, path, err) && rt_make_folder(folder, 0777, err) && rt_export(&scene, path, err);
    free(folder);
    rt_scene_release(&scene);
    rt_importer_free(importer);
    return ok;
}

static bool run(int argc, char **argv, struct rt_error *err)
{
    struct options options = {.output = "."};
    command_parse(&argp, argc, argv, &options);
    const char *name = rt_path_last_part(options.input);
    bool is_named = strcasecmp(rt_path_extension(options.output), ".json") == 0;
    char *path = is_named ? rt_strdup(options.output)
                          : rt_format("%s/%.*s.json", options.output, (int)(rt_path_extension(name) - name), name);
    bool ok = check_replaceable(options.input, path, is_named, err) && convert(&options, path, err);
    if (ok) {
        rt_log_info("wrote %s", path);
    }
    free(path);
    return ok;
}

const struct command convert_command = {"convert", "Write any scene or model as an editable JSON scene", &argp, run};
