/* rtctl wait and fetch: getting a job's images. */
#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/download.h"
#include "rtctl/farm/follow.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"
#include "rtctl/farm/outcome.h"
#include "rtctl/farm/request.h"
#include "rtctl/frames/flags/timing.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct fetch {
    struct farm_arguments arguments;
    const char *folder;
    bool partial;
    double timeout_s; /* negative for none */
    const char *video_name;
    struct video video;
    struct reel reel;
    struct destination destination;
    bool is_aimed;
    bool has_namesakes; /* JSON spells bytes that are not UTF-8 alike, so some images cannot be asked for by name */
    struct message_fetch wanted;
    struct download download;
    size_t asked_count, finished_count, unchanged_count, partial_count;
};

enum { KEY_PARTIAL = FARM_KEY_FIRST_FREE, KEY_VIDEO, KEY_FPS, KEY_TIMEOUT };
/* As timeout(1) has it. */
enum { EXIT_TIMED_OUT = 124 };

#define SHARED_OPTIONS                                                                                                 \
    {"video", KEY_VIDEO, "NAME", 0, VIDEO_OPTION_DOC, 0},                                                              \
        {"fps", KEY_FPS, "N", 0, "The video's frames a second (default: the job's, or 24)", 0},                        \
    {                                                                                                                  \
        "json", FARM_KEY_JSON, 0, 0, "Print the job and the files written as JSON, at the end", 0                      \
    }

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct fetch *fetch = state->input;
    switch (key) {
    case 'o':
        if (!*text) {
            argp_error(state, "-o takes a folder, not an empty name");
        }
        fetch->folder = text;
        return 0;
    case KEY_PARTIAL:
        fetch->partial = true;
        return 0;
    case KEY_VIDEO:
        fetch->video_name = video_read_name(state, text);
        fetch->folder = fetch->folder ? fetch->folder : ".";
        return 0;
    case KEY_FPS:
        fetch->reel.fps = timing_read_fps(state, text);
        return 0;
    case KEY_TIMEOUT:
        fetch->timeout_s = rt_option_number(state, "--timeout", text, 0, 1e9);
        return 0;
    case ARGP_KEY_SUCCESS:
        if (fetch->video_name && fetch->arguments.count > 1) {
            argp_error(state, "--video takes every frame, so name no image");
        }
        return 0;
    default:
        return farm_on_argument(key, text, state);
    }
}

static const struct argp wait_argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "DIR", 0,
             "Write each image into this folder as it is finished, or a single one to this file", 0},
            {"timeout", KEY_TIMEOUT, "SECONDS", 0, "Give up after this long, with status 124; the job goes on", 0},
            SHARED_OPTIONS,
            {0}},
    .parser = on_option,
    .args_doc = "ID",
    .doc = "Show a job's progress until it ends. The exit status is 0 only if the job is done. The wait outlasts "
           "restarts of the master, and Ctrl-C leaves the job running.\v"
           "Examples:\n"
           "  rtctl wait 12 -o out\n"
           "  rtctl wait 12 -o out --video film.mp4 --timeout 3600 --json",
    .children = farm_children,
};

/* Call with the job's images or, if there is no video, at least its first. */
static bool aim_download(struct fetch *fetch, struct client *client, const cJSON *job, struct rt_error *err)
{
    size_t named_count = (size_t)fetch->arguments.count - 1;
    const char *first =
        named_count ? fetch->arguments.words[1] : json_text(cJSON_GetArrayItem(json_member(job, "images"), 0), "name");
    fetch->download.destination = &fetch->destination;
    if (!fetch->reel.count) {
        outcome_fill_reel(&fetch->reel, job);
    }
    return destination_init(&fetch->destination, fetch->folder, cJSON_IsTrue(json_member(job, "draft")), err) &&
           destination_fit(&fetch->destination, json_count(job, "frame_count"),
                           named_count ? named_count : json_count(job, "image_count"), first, err) &&
           download_learn_inputs(&fetch->download, client, fetch->wanted.job_id, err) &&
           (!fetch->video_name || reel_arrange(&fetch->reel, err)) &&
           video_init(&fetch->video, fetch->video_name, &fetch->destination, &fetch->download.inputs, err);
}

static void release(struct fetch *fetch, struct client *client)
{
    if (fetch->arguments.json && fetch->wanted.job_id && client->started) {
        outcome_print_json(client, fetch->wanted.job_id, &fetch->download, &fetch->video);
    }
    video_release(&fetch->video);
    reel_release(&fetch->reel);
    download_release(&fetch->download);
    destination_release(&fetch->destination);
    client_release(client);
}

static bool wait_for_images(struct fetch *fetch, struct client *client, struct rt_error *err)
{
    struct message_request request = {.verb = REQUEST_JOB, .job_id = fetch->wanted.job_id, .limit = !fetch->video_name};
    client->patient = true;
    if (!fetch->is_aimed) {
        destination_release(&fetch->destination);
        video_release(&fetch->video);
        cJSON *job = client_request_list(client, request, "images", err);
        fetch->is_aimed = job && aim_download(fetch, client, job, err) && destination_prepare(&fetch->destination, err);
        cJSON_Delete(job);
    }
    return fetch->is_aimed && follow_job(client, request.job_id, &fetch->download, err);
}

static bool follow(struct fetch *fetch, struct client *client, struct rt_error *err)
{
    return fetch->folder ? wait_for_images(fetch, client, err) : follow_job(client, fetch->wanted.job_id, NULL, err);
}

/* The limit is on the job: one that has ended by then is seen through, however long its images take. */
static bool follow_in_time(struct fetch *fetch, struct client *client, bool *is_late, struct rt_error *err)
{
    client_set_deadline(client, fetch->timeout_s);
    bool ok = follow(fetch, client, err), is_overdue = !ok && client->is_overdue;
    client_set_deadline(client, -1);
    if (!is_overdue) {
        return ok;
    }
    cJSON *job = outcome_glance(client, fetch->wanted.job_id);
    *is_late = !job_has_ended(job);
    if (job) {
        rt_fail(err, RT_CANCELLED, "timed out after %g s: job %" PRIu64 " is %s, at %.0f%%, and stays on the farm",
                fetch->timeout_s, fetch->wanted.job_id, json_text(job, "state"),
                floor(100 * json_number(job, "progress")));
    } else {
        rt_fail(err, RT_CANCELLED, "timed out after %g s, with no word of job %" PRIu64 " from the master",
                fetch->timeout_s, fetch->wanted.job_id);
    }
    cJSON_Delete(job);
    return !*is_late && follow(fetch, client, err);
}

static bool run_wait(int argc, char **argv, struct rt_error *err)
{
    struct fetch fetch = {.arguments = {MISSING_JOB_ID, .count_min = 1, .count_max = 1}, .timeout_s = -1};
    command_parse(&wait_argp, argc, argv, &fetch);
    struct client client;
    bool is_late = false;
    bool ok = client_init(&client, err) && job_id_parse(&fetch.wanted.job_id, fetch.arguments.words[0], err);
    if (ok) {
        follow_catch_interrupt(&client, fetch.wanted.job_id, fetch.folder);
        ok = follow_in_time(&fetch, &client, &is_late, err) &&
             outcome_write_video(&client, &fetch.video, &fetch.reel, &fetch.destination, err);
    }
    release(&fetch, &client);
    if (is_late) {
        rt_log_error("%s", err->message);
        exit(EXIT_TIMED_OUT);
    }
    return ok;
}

const struct command wait_command = {"wait", "Follow a job until it ends", &wait_argp, run_wait};

static bool receive_image(struct client *client, void *context, struct rt_error *err)
{
    struct fetch *fetch = context;
    struct message message = {MESSAGE_FETCH, .fetch = fetch->wanted};
    download_restart(&fetch->download);
    client_send(client, &message);
    for (uint32_t before = fetch->download.saved_count; fetch->download.saved_count == before;) {
        if (!client_receive(client, &message, err) || !download_add(&fetch->download, client, &message, err)) {
            return false;
        }
    }
    return true;
}

static bool is_here_already(const struct destination *destination, const char *name, const cJSON *image)
{
    char *path = destination_path(destination, rt_path_last_part(name));
    struct stat status;
    bool may_be =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && (uint64_t)status.st_size == json_count(image, "bytes");
    int fd = may_be ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    free(path);
    if (fd < 0) {
        return false;
    }
    struct hash hash;
    bool is_read = hash_of_file(&hash, fd, (uint64_t)status.st_size);
    close(fd);
    return is_read && json_text_is(image, "sha256", hash_to_text(&hash).text);
}

static bool fetch_image(struct fetch *fetch, struct client *client, const char *name, const cJSON *image,
                        struct rt_error *err)
{
    bool done = cJSON_IsTrue(json_member(image, "done"));
    bool is_worth_a_look = fetch->partial && (json_number(image, "progress") > 0 || !fetch->asked_count);
    fetch->asked_count++;
    fetch->finished_count += done;
    fetch->partial_count += !done && is_worth_a_look;
    if (done && fetch->has_namesakes) {
        return true;
    }
    if (done ? is_here_already(&fetch->destination, name, image) : !is_worth_a_look) {
        if (done) {
            fetch->unchanged_count++;
            rt_list_append(&fetch->download.paths, destination_path(&fetch->destination, rt_path_last_part(name)));
        }
        return true;
    }
    snprintf(fetch->wanted.name, sizeof fetch->wanted.name, "%s", name);
    fetch->wanted.form = done ? FORM_FINISHED : FORM_SO_FAR;
    fetch->download.is_partial = !done;
    return client_converse(client, receive_image, fetch, err);
}

/* JSON has a question mark for each byte that is not UTF-8. */
static bool is_listed_as(const char *name, const char *listed)
{
    while (*name && (*name == *listed || (*name & 0x80 && *listed == '?'))) {
        name++, listed++;
    }
    return !*name && !*listed;
}

static bool has_namesakes(const cJSON *images)
{
    struct rt_map names = {0};
    const cJSON *image;
    cJSON_ArrayForEach(image, images) {
        rt_map_entry(&names, json_text(image, "name"), strlen(json_text(image, "name")));
    }
    bool has = names.count < (size_t)cJSON_GetArraySize(images);
    rt_map_release(&names);
    return has;
}

static bool fetch_named(struct fetch *fetch, struct client *client, const cJSON *job, const char *name,
                        struct rt_error *err)
{
    const cJSON *image;
    cJSON_ArrayForEach(image, json_member(job, "images")) {
        if (is_listed_as(name, json_text(image, "name"))) {
            return fetch_image(fetch, client, name, image, err);
        }
    }
    return rt_fail(err, RT_NOT_FOUND, "job %" PRIu64 " has no image '%s'; 'rtctl status %" PRIu64 "' lists them",
                   fetch->wanted.job_id, name, fetch->wanted.job_id);
}

static bool report(const struct fetch *fetch, const cJSON *job, struct rt_error *err)
{
    if (fetch->unchanged_count) {
        rt_log_info("%zu image%s already in %s, with the same bytes", fetch->unchanged_count,
                    plural(fetch->unchanged_count), fetch->folder);
    }
    if (fetch->finished_count == fetch->asked_count) {
        return true;
    }
    if (!fetch->partial && !job_is_sound(job, err)) {
        return false;
    }
    char *line = farm_command_line("wait", fetch->wanted.job_id, fetch->folder);
    rt_fail(err, RT_REFUSED, "job %" PRIu64 " is not finished (%s, %.0f%%): %zu of %zu images are done%s%s%s",
            fetch->wanted.job_id, json_text(job, "state"), floor(100 * json_number(job, "progress")),
            fetch->finished_count, fetch->asked_count, fetch->partial ? "" : "; --partial gets the picture so far",
            job_has_ended(job) ? "" : "; to get the rest: ", job_has_ended(job) ? "" : line);
    free(line);
    bool got_some = fetch->partial_count || (fetch->finished_count && fetch->arguments.count == 1);
    if (got_some) {
        rt_log_info("%s", err->message);
    }
    return got_some;
}

static bool fetch_job(struct fetch *fetch, struct client *client, struct rt_error *err)
{
    struct message_request request = {.verb = REQUEST_JOB, .job_id = fetch->wanted.job_id};
    cJSON *job = client_request_list(client, request, "images", err);
    bool ok = job && aim_download(fetch, client, job, err);
    for (int index = 1; ok && index < fetch->arguments.count; index++) {
        ok = fetch_named(fetch, client, job, fetch->arguments.words[index], err);
    }
    const cJSON *image, *every_image = fetch->arguments.count == 1 ? json_member(job, "images") : NULL;
    fetch->has_namesakes = has_namesakes(every_image);
    cJSON_ArrayForEach(image, every_image) {
        ok = ok && fetch_image(fetch, client, json_text(image, "name"), image, err);
    }
    ok = ok && (!fetch->has_namesakes || follow_finished_images(client, request.job_id, &fetch->download, err));
    ok = ok && report(fetch, job, err) &&
         (!fetch->video_name || fetch->finished_count == fetch->asked_count ||
          rt_fail(err, RT_REFUSED, "%s was not made, since frames are missing; 'rtctl wait' takes --video too",
                  fetch->video.path)) &&
         outcome_write_video(client, &fetch->video, &fetch->reel, &fetch->destination, err);
    cJSON_Delete(job);
    return ok;
}

static const struct argp_option fetch_options[] = {
    {"output", 'o', "DIR", 0, "Folder for the images, made if missing, or file for a single one (default: .)", 0},
    {"partial", KEY_PARTIAL, 0, 0, "Also write the pictures so far, as NAME.partial.png", 0},
    SHARED_OPTIONS,
    {0},
};

static const struct argp fetch_argp = {
    .options = fetch_options,
    .parser = on_option,
    .args_doc = "ID [IMAGE...]",
    .doc = "Download a job's finished images, or only those named, even while the rest are rendering. Each is checked "
           "against its hash and written atomically. Files that are there already are not sent again.\v"
           "Examples:\n"
           "  rtctl fetch 12 -o out\n"
           "  rtctl fetch 12 --partial\n"
           "  rtctl fetch 12 frame_0100.png",
    .children = farm_children,
};

static bool run_fetch(int argc, char **argv, struct rt_error *err)
{
    struct fetch fetch = {.arguments = {MISSING_JOB_ID, .count_min = 1, .count_max = argc}, .folder = "."};
    command_parse(&fetch_argp, argc, argv, &fetch);
    struct client client;
    bool ok = client_init(&client, err) && job_id_parse(&fetch.wanted.job_id, fetch.arguments.words[0], err);
    if (ok) {
        client_catch_interrupt(&client, rt_strdup("stopped; the same command fetches the rest"));
        ok = fetch_job(&fetch, &client, err);
    }
    release(&fetch, &client);
    return ok;
}

const struct command fetch_command = {"fetch", "Download a job's finished images", &fetch_argp, run_fetch};
