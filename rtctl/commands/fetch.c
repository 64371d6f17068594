/* rtctl wait and fetch: getting a job's images. */
#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/commands/command.h"
#include "rtctl/farm/download.h"
#include "rtctl/farm/follow.h"
#include "rtctl/farm/job.h"
#include "rtctl/farm/options.h"
#include "rtctl/farm/request.h"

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
    struct destination destination;
    bool has_namesakes; /* JSON spells bytes that are not UTF-8 alike, so some images cannot be asked for by name */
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
        (const struct argp_option[]){
            {"output", 'o', "DIR", 0,
             "Write each image into this folder as it is finished, or a single one to this file", 0},
            {0}},
    .parser = on_option,
    .args_doc = "ID",
    .doc = "Show a job's progress until it ends. The exit status is 0 only if the job is done. The wait outlasts "
           "restarts of the master, and Ctrl-C leaves the job running.\v"
           "Examples:\n"
           "  rtctl wait 12 -o out",
    .children = farm_children,
};

/* Call with the job's images, or at least its first. */
static bool aim_download(struct fetch *fetch, struct client *client, const cJSON *job, struct rt_error *err)
{
    size_t named_count = (size_t)fetch->arguments.count - 1;
    const char *first =
        named_count ? fetch->arguments.words[1] : json_text(cJSON_GetArrayItem(json_member(job, "images"), 0), "name");
    fetch->download.destination = &fetch->destination;
    return destination_init(&fetch->destination, fetch->folder, err) &&
           destination_fit(&fetch->destination, json_count(job, "frame_count"),
                           named_count ? named_count : json_count(job, "image_count"), first, err) &&
           download_learn_inputs(&fetch->download, client, fetch->wanted.job_id, err);
}

static void release(struct fetch *fetch, struct client *client)
{
    download_release(&fetch->download);
    destination_release(&fetch->destination);
    client_release(client);
}

static bool wait_for_images(struct fetch *fetch, struct client *client, struct rt_error *err)
{
    struct message_request request = {.verb = REQUEST_JOB, .job_id = fetch->wanted.job_id, .limit = 1};
    client->patient = true;
    cJSON *job = client_request(client, request, err);
    bool ok = job && aim_download(fetch, client, job, err) && destination_prepare(&fetch->destination, err);
    cJSON_Delete(job);
    return ok && follow_job(client, request.job_id, &fetch->download, err);
}

static bool run_wait(int argc, char **argv, struct rt_error *err)
{
    struct fetch fetch = {.arguments = {MISSING_JOB_ID, .count_min = 1, .count_max = 1}};
    command_parse(&wait_argp, argc, argv, &fetch);
    struct client client;
    bool ok = client_init(&client, err) && job_id_parse(&fetch.wanted.job_id, fetch.arguments.words[0], err);
    if (ok) {
        follow_catch_interrupt(&client, fetch.wanted.job_id, fetch.folder);
        ok = fetch.folder ? wait_for_images(&fetch, &client, err) : follow_job(&client, fetch.wanted.job_id, NULL, err);
    }
    release(&fetch, &client);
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

static void hash_piece(void *hasher, const void *data, size_t size)
{
    hasher_add(hasher, data, size);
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
    struct hasher *hasher = hasher_new();
    bool is_read = rt_read_in_pieces(fd, (uint64_t)status.st_size, hash_piece, hasher);
    struct hash hash = hasher_finish(hasher);
    hasher_free(hasher);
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
        fetch->unchanged_count += done;
        return true;
    }
    snprintf(fetch->wanted.name, sizeof fetch->wanted.name, "%s", name);
    fetch->wanted.partial = fetch->download.is_partial = !done;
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
    ok = ok && report(fetch, job, err);
    cJSON_Delete(job);
    return ok;
}

static const struct argp_option fetch_options[] = {
    {"output", 'o', "DIR", 0, "Folder for the images, made if missing, or file for a single one (default: .)", 0},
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
    release(&fetch, &client);
    return ok;
}

const struct command fetch_command = {"fetch", "Download a job's finished images", &fetch_argp, run_fetch};
