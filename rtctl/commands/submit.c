/* rtctl submit: reads every frame here, and only then hands the job to the master. */
#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/follow.h"
#include "rtctl/farm/json.h"
#include "rtctl/farm/options.h"
#include "rtctl/farm/outcome.h"
#include "rtctl/farm/parcel.h"
#include "rtctl/frames/flags/outputs.h"
#include "rtctl/frames/source.h"
#include "rtctl/terminal/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct submit {
    struct frame_options frames;
    struct message_submit job;
    const char *replaced;
    bool wait, json;
    const char *suggested; /* the -o of the command that gets the images */
    struct destination destination;
    struct inputs inputs;
    struct rt_list warnings;
    struct reel reel;
    struct video video;
};

enum { KEY_WAIT = FARM_KEY_FIRST_FREE, KEY_NAME, KEY_PRIORITY, KEY_REPLACE };

static const struct argp_option option_table[] = {
    {0, 0, 0, 0, "The job:", 1},
    {"wait", KEY_WAIT, 0, 0, "Show progress, and write each image as it is finished", 0},
    {"name", KEY_NAME, "NAME", 0, "The job's name in lists (default: the scene's or folder's)", 0},
    {"priority", KEY_PRIORITY, "N", 0, "Higher goes first, and equals share the farm (default: 0)", 0},
    {"replace", KEY_REPLACE, "ID", 0, "Cancel that job once this one is accepted", 0},
    {"json", FARM_KEY_JSON, 0, 0, "In place of the id, print the job and the files written as JSON, at the end", 0},
    {0},
};

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct submit *submit = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &submit->frames;
        return 0;
    case KEY_WAIT:
        submit->wait = true;
        return 0;
    case FARM_KEY_JSON:
        submit->json = true;
        return 0;
    case ARGP_KEY_END:
        if (submit->frames.video && !submit->wait) {
            argp_error(state, "--video needs --wait; or give --video to 'rtctl wait' or 'rtctl fetch' later");
        }
        return 0;
    case KEY_NAME:
        if (snprintf(submit->job.name, sizeof submit->job.name, "%s", text) >= RT_NAME_BYTES) {
            argp_error(state, "--name is over the limit of %d bytes", RT_NAME_BYTES - 1);
        }
        return 0;
    case KEY_PRIORITY:
        submit->job.priority =
            rt_option_integer(state, "--priority", text, -MESSAGE_PRIORITY_MAX, MESSAGE_PRIORITY_MAX);
        return 0;
    case KEY_REPLACE:
        /* An empty id replaces nothing, so that the first round of a shell loop needs no case of its own. */
        submit->replaced = *text ? text : NULL;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp submit_argp = {
    .options = option_table,
    .parser = on_option,
    .args_doc = "SCENE...",
    .doc = "Queue the scenes as one job, and print its id on stdout. Every frame is read and checked first, so a "
           "mistake queues nothing. Once the id is printed, the job is on the master's disk.\n\n"
           "A SCENE is a scene file, a model or a folder of either, as for render.\v"
           "Examples:\n"
           "  rtctl submit hall.json --wait -o out\n"
           "  rtctl submit fox.glb --clip Run --animate --denoise --video fox.mp4 --wait\n"
           "  rtctl submit shot.blend --animate --wait\n"
           "  id=$(rtctl submit shots/ --samples 1024 --priority 5 --name trailer)\n"
           "  id=$(rtctl submit hall.json --look-from 0,2,9 --fov 35 --replace \"$id\")",
    .children = (const struct argp_child[]){{.argp = &frame_options_argp}, {.argp = &farm_options_argp}, {0}},
};

/* After the scene's file or, if there are several, the folder of the first. */
static void name_job(struct message_submit *job, const struct frame_source *source)
{
    const char *path = source->scenes.files[0].path, *file = rt_path_last_part(path);
    char *folder = rt_path_folder(path), *real_folder = realpath(folder, NULL);
    if (source->frames_pick_scenes && real_folder && *rt_path_last_part(real_folder)) {
        snprintf(job->name, sizeof job->name, "%s", rt_path_last_part(real_folder));
    } else {
        snprintf(job->name, sizeof job->name, "%.*s", name_stem_length(file), file);
    }
    free(real_folder);
    free(folder);
}

/* With no -o and no --wait nothing is about to be written, so the command that is suggested goes elsewhere. */
static bool choose_destination(struct submit *submit, const struct frame_source *source, struct rt_error *err)
{
    submit->suggested = source->destination.typed;
    if (frame_source_spares_inputs(source, err)) {
        return true;
    }
    if (submit->wait || submit->frames.destination) {
        return false;
    }
    rt_log_warning("%s", err->message);
    submit->suggested = "rendered";
    return true;
}

/* Keeps what the job needs once its scenes are packed, so that their meshes can be let go. */
static void take_from_source(struct submit *submit, struct frame_source *source)
{
    submit->destination = source->destination;
    submit->inputs = source->inputs;
    submit->warnings = source->warnings;
    submit->reel = source->reel;
    source->reel = (struct reel){0};
    source->destination = (struct destination){0};
    source->inputs = (struct inputs){0};
    source->warnings = (struct rt_list){0};
}

static bool pack_frames(struct submit *submit, struct parcel *parcel, struct rt_error *err)
{
    struct local_renderer renderer;
    struct frame_source source = {0};
    bool ok = local_renderer_init(&renderer, (struct local_renderer_options){0}, err) &&
              frame_source_init(&source, &submit->frames, &renderer, err);
    for (size_t index = 0; ok && index < source.scenes.count; index++) {
        struct rt_scene scene = {0};
        ok = frame_source_read(&source, index, &scene, err) && parcel_add_scene(parcel, &scene, renderer.pool, err);
        rt_scene_release(&scene);
    }
    ok = ok && frame_source_finish(&source, err) && choose_destination(submit, &source, err);
    if (ok && !*submit->job.name) {
        name_job(&submit->job, &source);
    }
    take_from_source(submit, &source);
    frame_source_release(&source);
    local_renderer_release(&renderer);
    return ok;
}

/* The job is safe by now, so a master that does not answer this is no failure. */
static void say_what_comes_next(struct client *client, uint64_t job_id, const char *folder)
{
    char *line = farm_command_line("wait", job_id, folder);
    rt_log_info("to follow it and get its images: %s", line);
    free(line);
    struct message message = {MESSAGE_REQUEST, .request = {.verb = REQUEST_JOB, .job_id = job_id, .limit = 1}};
    struct rt_error ignored;
    client_send(client, &message);
    bool answered = client_receive(client, &message, &ignored) && message.kind == MESSAGE_REPLY;
    cJSON *job = answered ? json_parse(message.json, &ignored) : NULL;
    if (*json_text(job, "waiting")) {
        rt_log_info("job %" PRIu64 ": %s", job_id, json_text(job, "waiting"));
    }
    cJSON_Delete(job);
}

static bool queue_job(const struct submit *submit, struct client *client, struct parcel *parcel, uint64_t *job_id,
                      struct rt_error *err)
{
    const char *folder = submit->suggested;
    parcel_add_notes(parcel, &submit->warnings, &submit->inputs.marks);
    if ((submit->wait && !destination_prepare(&submit->destination, err)) ||
        !parcel_submit(parcel, client, submit->job, job_id, err)) {
        return false;
    }
    follow_catch_interrupt(client, *job_id, folder);
    if (!submit->json) {
        printf("%" PRIu64 "\n", *job_id);
        fflush(stdout);
    }
    size_t frame_count = parcel_frame_count(parcel);
    rt_log_info("job %" PRIu64 " (%s) is queued: %zu frame%s, %s of scene sent", *job_id, submit->job.name, frame_count,
                plural(frame_count), bytes_text(parcel_sent_bytes(parcel)).text);
    if (!submit->wait) {
        say_what_comes_next(client, *job_id, folder);
    }
    return true;
}

static bool run(int argc, char **argv, struct rt_error *err)
{
    struct submit submit = {0};
    command_parse(&submit_argp, argc, argv, &submit);
    submit.frames.reading.import.parks_images = true;
    submit.job.tile_side = submit.frames.tile_side;
    struct client client;
    struct parcel *parcel = parcel_new();
    uint64_t job_id = 0;
    bool ok = client_init(&client, err) &&
              (!submit.replaced || job_id_parse(&submit.job.replace_job_id, submit.replaced, err)) &&
              pack_frames(&submit, parcel, err) &&
              video_init(&submit.video, submit.frames.video, &submit.destination, &submit.inputs, err) &&
              (!parcel_frame_count(parcel) || queue_job(&submit, &client, parcel, &job_id, err));
    parcel_free(parcel);
    struct download download = {.destination = &submit.destination, .inputs = submit.inputs};
    if (ok && !job_id) {
        rt_log_info("nothing is left to render, so no job was made");
    } else if (ok && submit.wait) {
        ok = follow_job(&client, job_id, &download, err);
    }
    bool is_accepted = ok || job_id;
    ok = ok && outcome_write_video(&client, &submit.video, &submit.reel, &submit.destination, err);
    if (submit.json && is_accepted) {
        outcome_print_json(&client, job_id, &download, &submit.video);
    }
    video_release(&submit.video);
    reel_release(&submit.reel);
    download_release(&download);
    destination_release(&submit.destination);
    rt_list_free_items(&submit.warnings);
    client_release(&client);
    return ok;
}

const struct command submit_command = {"submit", "Queue scenes on the farm, and print the job's id", &submit_argp, run};
