/* rtctl wait and fetch: getting a job's images. */
#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/download.h"
#include "rtctl/farm/follow.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"
#include "rtctl/files/images.h"
#include "rtctl/frames/outputs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct fetch {
    struct farm_arguments arguments;
    const char *folder;
    bool partial;
    struct message_fetch wanted;
    struct download download;
    size_t asked_count, finished_count, unchanged_count, partial_count;
};

enum { KEY_PARTIAL = FARM_KEY_FIRST_FREE };

static error_t on_option(int key, char *text, struct argp_state *state)
{
    struct fetch *fetch = state->input;
    if (key == 'o' && !*text) {
        argp_error(state, "-o takes a folder, not an empty name");
    }
    fetch->folder = key == 'o' ? text : fetch->folder;
    fetch->partial |= key == KEY_PARTIAL;
    return key == 'o' || key == KEY_PARTIAL ? 0 : farm_on_argument(key, text, state);
}

static const struct argp wait_argp = {
    .options =
        (const struct argp_option[]){{"output", 'o', "DIR", 0, "Write each image here as it is finished", 0}, {0}},
    .parser = on_option,
    .args_doc = "ID",
    .doc = "Show a job's progress until it ends. The exit status is 0 only if the job is done. The wait outlasts "
           "restarts of the master, and Ctrl-C leaves the job running.\v"
           "Examples:\n"
           "  rtctl wait 12 -o out",
    .children = farm_children,
};

static bool run_wait(int argc, char **argv, struct rt_error *err)
{
    struct fetch fetch = {.arguments = {MISSING_JOB_ID, .count_min = 1, .count_max = 1}};
    command_parse(&wait_argp, argc, argv, &fetch);
    struct client client;
    uint64_t job_id;
    bool ok = client_init(&client, err) && job_id_parse(&job_id, fetch.arguments.words[0], err) &&
              (!fetch.folder || images_prepare_folder(fetch.folder, err));
    if (ok) {
        follow_catch_interrupt(&client, job_id, fetch.folder);
        ok = follow_job(&client, job_id, fetch.folder, err);
    }
    client_release(&client);
    return ok;
}

const struct command wait_command = {"wait", "Follow a job until it ends", &wait_argp, run_wait};

static bool receive_image(struct client *client, void *context, struct rt_error *err)
{
    struct fetch *fetch = context;
    struct message message = {MESSAGE_FETCH, .fetch = fetch->wanted};
    download_release(&fetch->download);
    client_send(client, &message);
    while (!download_is_whole(&fetch->download)) {
        if (!client_receive(client, &message, err) || !download_add(&fetch->download, &message, err)) {
            return false;
        }
    }
    return true;
}

static bool is_here_already(const char *folder, const cJSON *image)
{
    char *path = rt_format("%s/%s", folder, rt_path_last_part(json_text(image, "name")));
    struct rt_buffer bytes = {0};
    struct rt_error unreadable;
    bool same = rt_read_file(&bytes, path, json_count(image, "bytes"), &unreadable);
    if (same) {
        struct hash hash = hash_of(bytes.data, bytes.size);
        same = json_text_is(image, "sha256", hash_to_text(&hash).text);
    }
    rt_buffer_release(&bytes);
    free(path);
    return same;
}

/* An unfinished picture gets a name of its own, so that neither a person nor --skip-existing takes it for finished. */
static bool fetch_image(struct fetch *fetch, struct client *client, const cJSON *image, struct rt_error *err)
{
    const char *name = json_text(image, "name");
    bool done = cJSON_IsTrue(json_member(image, "done"));
    bool is_worth_a_look = fetch->partial && (json_number(image, "progress") > 0 || !fetch->asked_count);
    fetch->asked_count++;
    fetch->finished_count += done;
    fetch->partial_count += !done && is_worth_a_look;
    if (done ? is_here_already(fetch->folder, image) : !is_worth_a_look) {
        fetch->unchanged_count += done;
        return true;
    }
    snprintf(fetch->wanted.name, sizeof fetch->wanted.name, "%s", name);
    fetch->wanted.partial = !done;
    char *file = rt_format("%.*s%s%s", name_stem_length(name), name, done ? "" : ".partial", rt_path_extension(name));
    bool ok = images_prepare_folder(fetch->folder, err) && client_converse(client, receive_image, fetch, err) &&
              download_save(&fetch->download, fetch->folder, file, err);
    free(file);
    return ok;
}

static bool fetch_named(struct fetch *fetch, struct client *client, const cJSON *job, const char *name,
                        struct rt_error *err)
{
    const cJSON *image;
    cJSON_ArrayForEach(image, json_member(job, "images")) {
        if (json_text_is(image, "name", name)) {
            return fetch_image(fetch, client, image, err);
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
    bool ok = job != NULL;
    for (int index = 1; ok && index < fetch->arguments.count; index++) {
        ok = fetch_named(fetch, client, job, fetch->arguments.words[index], err);
    }
    const cJSON *image, *every_image = fetch->arguments.count == 1 ? json_member(job, "images") : NULL;
    cJSON_ArrayForEach(image, every_image) {
        ok = ok && fetch_image(fetch, client, image, err);
    }
    ok = ok && report(fetch, job, err);
    cJSON_Delete(job);
    return ok;
}

static const struct argp_option fetch_options[] = {
    {"output", 'o', "DIR", 0, "Folder for the images, made if missing (default: the current one)", 0},
    {"partial", KEY_PARTIAL, 0, 0, "Also write the pictures so far, as NAME.partial.png", 0},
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
    download_release(&fetch.download);
    client_release(&client);
    return ok;
}

const struct command fetch_command = {"fetch", "Download a job's finished images", &fetch_argp, run_fetch};
