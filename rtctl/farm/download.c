#include "rtctl/farm/download.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "rtctl/farm/request.h"
#include "rtctl/terminal/text.h"

#include <stdlib.h>
#include <string.h>

bool download_learn_inputs(struct download *download, struct client *client, uint64_t job_id, struct rt_error *err)
{
    cJSON *marks =
        client_request_list(client, (struct message_request){.verb = REQUEST_INPUTS, .job_id = job_id}, NULL, err);
    const cJSON *mark;
    cJSON_ArrayForEach(mark, marks) {
        inputs_add_mark(&download->inputs, cJSON_IsString(mark) ? mark->valuestring : "");
    }
    cJSON_Delete(marks);
    return marks != NULL;
}

static bool begin(struct download *download, const struct message_file *announced, struct rt_error *err)
{
    const char *name = announced->name;
    if (rt_path_last_part(name) != name || !name[strspn(name, ".")]) {
        return rt_fail(err, RT_INVALID, "'%s' is not a plain file name", name);
    }
    char *path = destination_path(download->destination, name);
    const char *extension = rt_path_extension(path);
    bool is_renamed = download->is_partial && *extension;
    download->path = rt_format("%.*s%s%s", (int)(extension - path), path, is_renamed ? ".partial" : "", extension);
    free(path);
    download->announced = *announced;
    download->hasher = hasher_new();
    return inputs_spare(&download->inputs, download->path, err) && destination_prepare(download->destination, err) &&
           (download->file = rt_new_file_open(download->path, err));
}

static bool save(struct download *download, struct client *client, struct rt_error *err)
{
    struct hash hash = hasher_finish(download->hasher);
    if (!hash_equal(&hash, &download->announced.hash)) {
        return rt_fail(err, RT_IO, "%s: the master's copy is damaged (its hash is wrong), so it was not written",
                       download->announced.name);
    }
    if (!rt_new_file_commit(download->file, RT_WRITE_FAST, err)) {
        return false;
    }
    progress_clear(&client->progress);
    rt_log_info("wrote %s (%s)", download->path, bytes_text(download->announced.size).text);
    download->saved_count++;
    rt_list_append(&download->paths, rt_strdup(download->path));
    download_restart(download);
    return true;
}

static uint64_t missing_bytes(const struct download *download)
{
    return download->announced.size - rt_new_file_sink(download->file)->size;
}

bool download_add(struct download *download, struct client *client, const struct message *message, struct rt_error *err)
{
    if (message->kind == MESSAGE_FILE && !download->file) {
        if (!begin(download, &message->file, err)) {
            return false;
        }
    } else if (message->kind == MESSAGE_CHUNK && download->file && message->chunk.size <= missing_bytes(download)) {
        hasher_add(download->hasher, message->chunk.data, message->chunk.size);
        rt_sink_append(rt_new_file_sink(download->file), message->chunk.data, message->chunk.size);
    } else {
        return client_fail_unexpected(message, err);
    }
    return missing_bytes(download) || save(download, client, err);
}

void download_restart(struct download *download)
{
    rt_new_file_free(download->file);
    if (download->hasher) {
        hasher_free(download->hasher);
    }
    free(download->path);
    download->file = NULL;
    download->hasher = NULL;
    download->path = NULL;
}

void download_release(struct download *download)
{
    download_restart(download);
    rt_list_free_items(&download->paths);
    inputs_release(&download->inputs);
}
