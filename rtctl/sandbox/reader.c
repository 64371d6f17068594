#include "rtctl/sandbox/reader.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/memory.h"
#include "proto/messages/upload.h"
#include "rtctl/check/report.h"
#include "rtctl/commands/command.h"
#include "rtctl/frames/flags/outputs.h"
#include "rtctl/sandbox/confine.h"
#include "rtctl/sandbox/contents.h"
#include "rtctl/sandbox/stored.h"
#include "rtctl/sandbox/unpack.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREAD_COUNT = 2, FIXED_ARGUMENT_COUNT = 5, REPORTED_MAX = 100 };

struct reader {
    const char *mode;
    struct confine_limits limits;
    char **zips;
    size_t zip_count;
    struct client client;
    struct parcel *parcel;
    struct frame_options options;
    struct rt_list scenes, warnings;
    struct rt_error escape;
    struct message_submit job;
};

static bool unpack_zips(const struct reader *reader, struct rt_error *err)
{
    struct unpack_budget budget = {.bytes_max = reader->limits.file_bytes};
    bool ok = true;
    for (size_t index = 0; ok && index < reader->zip_count; index++) {
        char *archive = rt_format("../zips/%zu", index);
        ok = unpack_zip(archive, reader->zips[index], &budget, err);
        free(archive);
    }
    return ok;
}

/* Nothing that a user sent is looked at before the first step of this. */
static bool enter_sandbox(struct reader *reader, struct rt_error *err)
{
    int spill_fd = open("spill", O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (spill_fd < 0 || chdir("files") != 0) {
        return rt_fail_errno(err, "the reader's folder");
    }
    parcel_spill_into(reader->parcel, spill_fd);
    return confine_process(reader->limits, "..", reader->zips, reader->zip_count, err) && unpack_zips(reader, err) &&
           confine_to_reading(".", err);
}

/* Takes the object. */
static void tell(struct reader *reader, cJSON *object)
{
    char *text = cJSON_PrintUnformatted(object);
    if (!text) {
        rt_out_of_memory(0);
    }
    client_send(&reader->client, &(struct message){MESSAGE_REPLY, .json = {(const uint8_t *)text, strlen(text)}});
    free(text);
    cJSON_Delete(object);
}

/* After the scene's file or, for a folder or a sequence, its folder. */
static void name_job(struct reader *reader)
{
    const char *first = reader->scenes.items[0];
    char *folder = rt_path_folder(first);
    const char *name = rt_path_last_part(reader->scenes.count > 1 && strchr(first, '/') ? folder : first);
    snprintf(reader->job.name, sizeof reader->job.name, "%.*s", name_stem_length(name), name);
    free(folder);
}

static bool find_scenes(struct reader *reader, struct rt_error *err)
{
    struct frame_options *options = &reader->options;
    struct contents contents;
    contents_init(&contents);
    cJSON *found = cJSON_CreateObject();
    contents_describe(&contents, found);
    if (strcmp(options->arguments[0], ".") != 0) {
        for (size_t index = 0; index < options->argument_count; index++) {
            contents_expand(&contents, options->arguments[index], &reader->scenes);
        }
    } else {
        char *name = contents_choose(&contents, &reader->warnings, err);
        if (name) {
            contents_expand(&contents, name, &reader->scenes);
            cJSON_AddItemToArray(cJSON_AddArrayToObject(found, "scenes"), cJSON_CreateString(name));
        }
        free(name);
    }
    tell(reader, found);
    contents_release(&contents);
    options->arguments = (char **)reader->scenes.items;
    options->argument_count = reader->scenes.count;
    return reader->scenes.count > 0;
}

/* A name that leads out of the upload is an error even where a missing file would be only a warning. */
static bool check_stayed_inside(const struct reader *reader, struct rt_error *err)
{
    return !reader->escape.code || rt_fail(err, RT_INVALID, "%s", reader->escape.message);
}

static void shorten(cJSON *array)
{
    for (cJSON *item = cJSON_GetArrayItem(array, REPORTED_MAX), *next; item; item = next) {
        next = item->next;
        cJSON_Delete(cJSON_DetachItemViaPointer(array, item));
    }
}

static bool check(struct reader *reader, struct frame_source *source, struct rt_error *err)
{
    cJSON *report = check_report(source, NULL, err);
    if (!report) {
        return false;
    }
    cJSON *found = cJSON_CreateObject(), *frames = cJSON_GetObjectItem(report, "frames");
    cJSON *warnings = cJSON_DetachItemFromObject(report, "warnings");
    for (size_t index = 0; index < reader->warnings.count; index++) {
        cJSON_AddItemToArray(warnings, cJSON_CreateString(reader->warnings.items[index]));
    }
    cJSON_AddNumberToObject(report, "frame_count", cJSON_GetArraySize(frames));
    shorten(frames);
    shorten(warnings);
    cJSON_AddItemToObject(found, "warnings", warnings);
    cJSON_AddItemToObject(found, "report", report);
    tell(reader, found);
    return true;
}

static bool pack(struct reader *reader, struct frame_source *source, struct rt_error *err)
{
    bool ok = true;
    for (size_t index = 0; ok && index < source->scenes.count; index++) {
        struct rt_scene scene = {0};
        ok = frame_source_read(source, index, &scene, err) &&
             parcel_add_scene(reader->parcel, &scene, source->renderer->pool, err);
        rt_scene_release(&scene);
    }
    ok = ok && frame_source_finish(source, err);
    for (size_t index = 0; index < source->warnings.count; index++) {
        rt_list_append(&reader->warnings, rt_strdup(source->warnings.items[index]));
    }
    name_job(reader);
    return ok;
}

static bool read_files(struct reader *reader, struct rt_error *err)
{
    struct local_renderer renderer = {0};
    struct frame_source source = {0};
    reader->options.reading.import.escape = &reader->escape;
    bool ok = find_scenes(reader, err) &&
              local_renderer_init(&renderer, (struct local_renderer_options){.thread_count = THREAD_COUNT}, err) &&
              frame_source_init(&source, &reader->options, &renderer, err) &&
              (strcmp(reader->mode, "check") == 0 ? check(reader, &source, err) : pack(reader, &source, err));
    frame_source_release(&source);
    local_renderer_release(&renderer);
    return ok && check_stayed_inside(reader, err);
}

static bool run(struct reader *reader, int argc, char **argv, struct rt_error *err)
{
    if (!client_init_on_socket(&reader->client, UPLOAD_READER_FD, err) || !enter_sandbox(reader, err)) {
        return false;
    }
    command_parse(&frame_options_argp, argc, argv, &reader->options);
    bool ok = strcmp(reader->mode, "again") == 0
                  ? stored_pack_frames(&reader->client, &reader->options, reader->parcel, &reader->warnings, err)
                  : read_files(reader, err);
    if (!ok || strcmp(reader->mode, "check") == 0) {
        return ok;
    }
    uint64_t job_id;
    parcel_add_notes(reader->parcel, &reader->warnings, NULL);
    return parcel_submit(reader->parcel, &reader->client, reader->job, &job_id, err);
}

static uint64_t count_of(const char *text)
{
    return strtoull(text, NULL, 10);
}

/* It ends by _exit, since a leak check at exit would need what the sandbox denies. */
_Noreturn void reader_main(int argc, char **argv)
{
    if (argc <= FIXED_ARGUMENT_COUNT || count_of(argv[4]) >= (uint64_t)argc - FIXED_ARGUMENT_COUNT) {
        rt_log_error("only rtmaster runs '%s'", UPLOAD_READER_COMMAND);
        exit(argp_err_exit_status);
    }
    struct reader reader = {.mode = argv[0],
                            .limits = {count_of(argv[1]), count_of(argv[2]), THREAD_COUNT * (count_of(argv[3]) + 1)},
                            .zips = argv + FIXED_ARGUMENT_COUNT,
                            .zip_count = count_of(argv[4]),
                            .parcel = parcel_new()};
    int skipped_count = FIXED_ARGUMENT_COUNT + (int)reader.zip_count, word_count = argc - skipped_count + 1;
    char **words = (char **)rt_alloc((size_t)word_count + 1, sizeof *words);
    words[0] = "rtctl";
    memcpy((void *)(words + 1), (void *)(argv + skipped_count), (size_t)(word_count - 1) * sizeof *words);
    struct rt_error err;
    bool ok = run(&reader, word_count, words, &err);
    client_flush(&reader.client);
    if (!ok) {
        rt_log_error("%s", err.message);
    }
    _exit(ok ? EXIT_SUCCESS : EXIT_FAILURE);
}
