#include "rtctl/farm/outcome.h"

#include "rtctl/farm/json.h"
#include "rtctl/farm/request.h"
#include "rtctl/terminal/table.h"

#include <stdlib.h>

enum { GLANCE_S = 2 };

void outcome_fill_reel(struct reel *reel, const cJSON *job)
{
    const cJSON *image;
    cJSON_ArrayForEach(image, json_member(job, "images")) {
        struct reel_picture picture = {.name = (char *)json_text(image, "name"),
                                       .frame_index = json_count(image, "frame"),
                                       .number = (uint32_t)json_count(image, "frame_number"),
                                       .width = (uint32_t)json_count(image, "width"),
                                       .height = (uint32_t)json_count(image, "height")};
        reel_add_image(reel, picture, json_text_is(image, "channel", "color"));
    }
    reel->fps = reel->fps > 0 ? reel->fps : (float)json_number(job, "fps");
}

struct asking {
    struct message request;
    struct rt_buffer look;
};

static bool receive_look(struct client *client, void *context, struct rt_error *err)
{
    struct asking *asking = context;
    struct message message;
    rt_buffer_truncate(&asking->look, 0);
    client_send(client, &asking->request);
    if (!client_receive(client, &message, err) ||
        (message.kind != MESSAGE_FILE && !client_fail_unexpected(&message, err))) {
        return false;
    }
    for (uint64_t size = message.file.size; asking->look.size < size;) {
        if (!client_receive(client, &message, err) ||
            (message.kind != MESSAGE_CHUNK && !client_fail_unexpected(&message, err))) {
            return false;
        }
        rt_buffer_append(&asking->look, message.chunk.data, message.chunk.size);
    }
    return true;
}

static bool learn_look(struct client *client, struct reel *reel, struct reel_picture *picture, struct rt_error *err)
{
    struct asking asking = {.request = {MESSAGE_FETCH, .fetch = {.job_id = client->job_id, .form = FORM_LOOK}}};
    snprintf(asking.request.fetch.name, sizeof asking.request.fetch.name, "%s", picture->name);
    struct rt_output look;
    float *lut_numbers = NULL;
    bool ok = client_converse(client, receive_look, &asking, err) &&
              look_decode(&look, &lut_numbers, asking.look.data, asking.look.size, err);
    if (ok) {
        reel_set_look(reel, picture, &look);
    }
    free(lut_numbers);
    rt_buffer_release(&asking.look);
    return ok;
}

bool outcome_write_video(struct client *client, struct video *video, struct reel *reel,
                         const struct destination *destination, struct rt_error *err)
{
    if (!video->path) {
        return true;
    }
    for (size_t index = 0; index < reel->count; index++) {
        struct reel_picture *picture = &reel->pictures[index];
        if (reel_picture_has_floats(picture) && !picture->look && !learn_look(client, reel, picture, err)) {
            return rt_wrap(err, "the frames are on disk, but %s was not made", video->path);
        }
    }
    /* The event loop stands still from here on, so it would hear neither the master nor Ctrl-C. */
    client_hang_up(client);
    uv_signal_stop(&client->interrupt);
    return video_write(video, reel, destination, err);
}

cJSON *outcome_glance(struct client *client, uint64_t job_id)
{
    struct rt_error unused;
    client_set_deadline(client, GLANCE_S);
    cJSON *job =
        client_request(client, (struct message_request){.verb = REQUEST_JOB, .job_id = job_id, .limit = 1}, &unused);
    client_set_deadline(client, -1);
    return job;
}

void outcome_print_json(struct client *client, uint64_t job_id, const struct download *download,
                        const struct video *video)
{
    cJSON *job = job_id ? outcome_glance(client, job_id) : NULL;
    if (!job) {
        job = cJSON_CreateObject();
        cJSON_AddItemToObject(job, "id", job_id ? cJSON_CreateNumber((double)job_id) : cJSON_CreateNull());
    }
    cJSON_DeleteItemFromObjectCaseSensitive(job, "images");
    cJSON *files = cJSON_AddArrayToObject(job, "files");
    for (size_t index = 0; index < download->paths.count; index++) {
        cJSON_AddItemToArray(files, cJSON_CreateString(download->paths.items[index]));
    }
    if (video->is_written) {
        cJSON_AddItemToArray(files, cJSON_CreateString(video->path));
    }
    cJSON_AddItemToObject(job, "video", video->is_written ? cJSON_CreateString(video->path) : cJSON_CreateNull());
    struct rt_buffer page = {0};
    json_append(&page, job);
    page_print(&page);
    cJSON_Delete(job);
}
