#include "master/uploads/intake.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "master/jobs/job.h"
#include "master/store/json.h"
#include "master/uploads/content.h"
#include "master/uploads/file_list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/statvfs.h>

enum { DISK_RESERVE_BYTES = 256 << 20 }; /* that uploads leave to the jobs */

struct task;

/* A task is a row of steps, each on the store's thread or on one of ours. It ends at the first that fails. */
struct step {
    bool (*work)(struct task *task);
    bool uses_database;
};

struct task {
    struct uploads *uploads;
    struct store *store;
    const struct step *step;
    const struct rt_buffer *body;
    struct upload_list list;
    struct blob_ref content;
    uint64_t offset, job_id;
    bool is_writing, ok;
    cJSON *reply;
    struct rt_error err;
    upload_on_reply *on_reply;
    void *context;
};

static void work(void *context)
{
    struct task *task = context;
    task->ok = task->step->work(task);
    task->step++;
}

static void go_on(void *context)
{
    struct task *task = context;
    struct uploads *uploads = task->uploads;
    if (task->ok && task->step->work) {
        work_queue_add(task->step->uses_database ? uploads->master->store_queue : uploads->disk_queue, work, go_on,
                       task);
        return;
    }
    if (task->is_writing) {
        rt_map_remove(&uploads->writing, &task->content.hash, sizeof task->content.hash);
    }
    task->on_reply(task->context, task->reply, task->ok ? NULL : &task->err);
    cJSON_Delete(task->reply);
    upload_list_release(&task->list);
    free(task);
}

static struct task *task_new(struct uploads *uploads, const struct step *steps, upload_on_reply *on_reply,
                             void *context)
{
    struct task *task = rt_alloc(1, sizeof *task);
    *task = (struct task){.uploads = uploads,
                          .store = uploads->master->store,
                          .step = steps,
                          .ok = true,
                          .on_reply = on_reply,
                          .context = context};
    return task;
}

/* A long array is printed here, which spares the loop all but a copy. Takes it. */
static void add_printed(cJSON *object, const char *key, cJSON *array)
{
    char *text = cJSON_PrintUnformatted(array);
    if (!text) {
        rt_out_of_memory(0);
    }
    cJSON_AddRawToObject(object, key, text);
    free(text);
    cJSON_Delete(array);
}

static cJSON *append_content(cJSON *array, const struct blob_ref *content)
{
    cJSON *item = json_append_object(array);
    json_add_text(item, "sha256", hash_to_text(&content->hash).text);
    json_add_count(item, "size", content->size);
    return item;
}

static bool parse_list(struct task *task)
{
    return file_list_parse(&task->list, task->body, task->uploads->options.disk_bytes, &task->err);
}

static bool add_list(struct task *task)
{
    const struct upload_options *options = &task->uploads->options;
    uint64_t idle_before_ms = rt_unix_ms() - RT_MIN(1000 * options->retention_s, UPLOAD_IN_USE_MS);
    return store_add_upload(task->store, &task->list, options->disk_bytes, idle_before_ms, &task->err);
}

static bool check_disk_has(const struct task *task, uint64_t bytes, struct rt_error *err)
{
    struct statvfs disk;
    if (!bytes || statvfs(task->uploads->master->options.state_folder, &disk) != 0) {
        return true;
    }
    uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    return bytes + DISK_RESERVE_BYTES <= free_bytes ||
           rt_fail(err, RT_NO_MEMORY, "the master's disk has only %" PRIu64 " MiB free, and keeps %d MiB for jobs",
                   free_bytes >> 20, DISK_RESERVE_BYTES >> 20);
}

static bool find_missing(struct task *task)
{
    store_empty_trash(task->store);
    struct rt_map seen = {0};
    cJSON *missing = cJSON_CreateArray();
    uint64_t missing_bytes = 0;
    for (size_t index = 0; index < task->list.count; index++) {
        const struct blob_ref *content = &task->list.files[index].content;
        uint32_t *first = rt_map_entry(&seen, &content->hash, sizeof content->hash);
        uint64_t received = *first == RT_NONE ? content_received(task->store, content) : content->size;
        *first = 0;
        if (received < content->size) {
            json_add_count(append_content(missing, content), "received", received);
            missing_bytes += content->size - received;
        }
    }
    rt_map_release(&seen);
    if (!check_disk_has(task, missing_bytes, &task->err)) {
        cJSON_Delete(missing);
        return false;
    }
    task->reply = cJSON_CreateObject();
    json_add_text(task->reply, "id", hash_to_text(&task->list.id).text);
    add_printed(task->reply, "missing", missing);
    json_add_count(task->reply, "piece_bytes_max", INTAKE_PIECE_BYTES_MAX);
    return true;
}

void intake_list(struct uploads *uploads, const struct rt_buffer *body, upload_on_reply *on_reply, void *context)
{
    static const struct step steps[] = {{parse_list, false}, {add_list, true}, {find_missing, false}, {0}};
    struct task *task = task_new(uploads, steps, on_reply, context);
    task->body = body;
    go_on(task);
}

static bool find_content(struct task *task)
{
    return store_find_upload_content(task->store, &task->content, &task->err);
}

static bool append_piece(struct task *task)
{
    bool ok = content_append(task->store, &task->content, task->offset, task->body, &task->err);
    task->reply = cJSON_CreateObject();
    json_add_count(task->reply, "received", content_received(task->store, &task->content));
    return ok;
}

void intake_piece(struct uploads *uploads, const struct hash *hash, uint64_t offset, const struct rt_buffer *body,
                  upload_on_reply *on_reply, void *context)
{
    static const struct step steps[] = {{find_content, true}, {append_piece, false}, {0}};
    struct task *task = task_new(uploads, steps, on_reply, context);
    task->content.hash = *hash;
    task->offset = offset;
    task->body = body;
    if (rt_map_get(&uploads->writing, hash, sizeof *hash)) {
        task->ok = rt_fail(&task->err, RT_IO, "another piece of this file is being written; try again");
    } else {
        task->is_writing = true;
        rt_map_put(&uploads->writing, hash, sizeof *hash, task);
    }
    go_on(task);
}

static bool read_list(struct task *task)
{
    return store_read_upload(task->store, &task->content.hash, &task->list, &task->err);
}

static bool print_list(struct task *task)
{
    cJSON *files = cJSON_CreateArray();
    for (const struct upload_file *file = task->list.files; file < task->list.files + task->list.count; file++) {
        json_add_text(append_content(files, &file->content), "path", file->path);
    }
    task->reply = cJSON_CreateObject();
    add_printed(task->reply, "files", files);
    return true;
}

void intake_describe(struct uploads *uploads, const struct hash *id, upload_on_reply *on_reply, void *context)
{
    static const struct step steps[] = {{read_list, true}, {print_list, false}, {0}};
    struct task *task = task_new(uploads, steps, on_reply, context);
    task->content.hash = *id;
    go_on(task);
}

static bool read_source(struct task *task)
{
    task->reply = store_report_source(task->store, task->job_id, &task->err);
    return task->reply != NULL;
}

void intake_describe_job(struct uploads *uploads, uint64_t job_id, upload_on_reply *on_reply, void *context)
{
    static const struct step steps[] = {{read_source, true}, {0}};
    struct task *task = task_new(uploads, steps, on_reply, context);
    task->job_id = job_id;
    task->ok = job_find_or_fail(uploads->master, job_id, &task->err) != NULL;
    go_on(task);
}
