#include "master/clients/client.h"

#include "common/base/memory.h"
#include "master/api/control.h"
#include "master/api/report.h"
#include "master/api/views/picture.h"
#include "master/clients/submit.h"
#include "master/peers/transfer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CLIENTS_MAX = 1024,
    FRAME_BYTES_MAX = MESSAGE_CHUNK_BYTES_MAX + 1024,
    PROGRESS_MS = 200,
};

struct client {
    struct peer *peer;
    struct transfer transfer;
    uint64_t active_ms;
    bool in_task;
    struct submit *submit;
    char image_name[RT_NAME_BYTES]; /* that it is fetching */

    bool watching;
    struct message_watch watch; /* skip_count goes up as images are sent */
    uint32_t image_count_max;   /* that it will be sent */
    uint64_t progress_ms;
    struct image_record image; /* the next of them */
    bool found;
    struct rt_error err;
};

static bool is_idle(const struct client *client)
{
    return !client->in_task && !client->watching && !client->transfer.active &&
           !(client->submit && submit_is_busy(client->submit));
}

struct peer *client_idlest(const struct master *master)
{
    const struct client *idlest = NULL;
    for (size_t index = 0; index < master->clients.count; index++) {
        const struct client *client = master->clients.items[index];
        if (is_idle(client) && (!idlest || client->active_ms < idlest->active_ms)) {
            idlest = client;
        }
    }
    return idlest ? idlest->peer : NULL;
}

static void go_on(void *owner);

static void send_json(struct client *client, enum message_kind kind, const cJSON *json)
{
    char *text = cJSON_PrintUnformatted(json);
    size_t size = text ? strlen(text) : SIZE_MAX;
    struct message message = {.kind = kind, .json = {(const uint8_t *)text, size}};
    if (size > CONNECTION_FRAME_BYTES_MAX - 1024) {
        message.kind = MESSAGE_ERROR;
        rt_fail(&message.error, RT_LIMIT, "the answer is too long; ask for a smaller page");
    }
    peer_send(client->peer, &message);
    cJSON_free(text);
}

static void send_error(struct client *client, const struct rt_error *err)
{
    client->watching = false;
    peer_send(client->peer, &(struct message){.kind = MESSAGE_ERROR, .error = *err});
}

static void send_job(struct client *client, enum message_kind kind, const struct job *job)
{
    cJSON *json = report_job(client->peer->master, job);
    send_json(client, kind, json);
    cJSON_Delete(json);
    client->progress_ms = master_now_ms(client->peer->master);
}

static void begin_task(struct client *client)
{
    client->in_task = true;
    peer_hold(client->peer);
}

static void end_task(struct client *client)
{
    client->in_task = false;
    go_on(client);
    peer_drop(client->peer);
}

static void send_image(struct client *client, const char *name, const struct picture *picture)
{
    struct message_file file = {.hash = picture->hash, .size = picture->size};
    snprintf(file.name, sizeof file.name, "%s", name);
    transfer_send_image(&client->transfer, &file, picture->path, picture->data);
}

static void find_next_image(void *context)
{
    struct client *client = context;
    client->found = store_find_finished_image(client->peer->master->store, client->watch.job_id,
                                              client->watch.skip_count, &client->image, &client->err);
}

static void on_next_image_found(void *context)
{
    struct client *client = context;
    if (client->found) {
        const struct image_record *image = &client->image;
        char *path = store_image_path(client->peer->master->store, client->watch.job_id, image->name);
        client->watch.skip_count++;
        send_image(client, image->name,
                   &(struct picture){.path = path, .size = image->file.size, .hash = image->file.hash});
        free(path);
    } else {
        send_error(client, &client->err);
    }
    end_task(client);
}

static void go_on_watching(struct client *client)
{
    struct master *master = client->peer->master;
    struct rt_error err;
    const struct job *job = job_find_or_fail(master, client->watch.job_id, &err);
    if (!job) {
        send_error(client, &err);
    } else if (client->watch.skip_count < RT_MIN(job->record.images_done, client->image_count_max)) {
        begin_task(client);
        work_queue_add(master->store_queue, find_next_image, on_next_image_found, client);
    } else if (job_has_ended(job) || client->watch.no_wait) {
        client->watching = false;
        send_job(client, MESSAGE_REPLY, job);
    }
}

/* A task has ended, a file has been sent, or the connection has room again. */
static void go_on(void *owner)
{
    struct client *client = owner;
    struct peer *peer = client->peer;
    bool is_free = !client->in_task && !client->transfer.active && !peer_is_congested(peer);
    client->active_ms = master_now_ms(peer->master);
    if (is_free && client->watching) {
        go_on_watching(client);
    }
    /* A watcher is read all the same, to learn that it has gone. */
    bool is_submitting = client->submit && submit_is_busy(client->submit);
    peer_set_paused(peer, is_submitting || (!is_free && !client->watching));
}

void clients_notice_job(struct master *master, const struct job *job)
{
    for (size_t index = 0; index < master->clients.count; index++) {
        struct client *client = master->clients.items[index];
        if (client->watching && client->watch.job_id == job->record.id) {
            go_on(client);
        }
    }
}

static void on_reply(void *context, const cJSON *reply, const struct rt_error *err)
{
    struct client *client = context;
    if (reply) {
        send_json(client, MESSAGE_REPLY, reply);
    } else {
        send_error(client, err);
    }
    end_task(client);
}

static void on_picture(void *context, const struct picture *picture, const struct rt_error *err)
{
    struct client *client = context;
    if (picture) {
        send_image(client, picture->path ? strrchr(picture->path, '/') + 1 : client->image_name, picture);
    } else {
        send_error(client, err);
    }
    end_task(client);
}

static void start_fetching(struct client *client, const struct message_fetch *fetch)
{
    struct master *master = client->peer->master;
    begin_task(client);
    memcpy(client->image_name, fetch->name, sizeof client->image_name);
    if (fetch->form == FORM_LOOK) {
        views_get_look(master, fetch->job_id, client->image_name, on_picture, client);
    } else {
        views_get_file(master, fetch->job_id, client->image_name, fetch->form == FORM_SO_FAR, on_picture, client);
    }
}

static void start_watching(struct client *client, const struct message_watch *watch)
{
    const struct job *job = job_find(client->peer->master, watch->job_id);
    client->watching = true;
    client->watch = *watch;
    if (job) {
        client->image_count_max = !watch->send_images ? 0 : watch->no_wait ? job->record.images_done : UINT32_MAX;
        send_job(client, MESSAGE_PROGRESS, job);
    }
}

static bool serve(struct client *client, const struct message *message, struct rt_error *err)
{
    struct master *master = client->peer->master;
    switch (message->kind) {
    case MESSAGE_REQUEST:
        begin_task(client);
        control_request(master, &message->request, on_reply, client);
        return true;
    case MESSAGE_FETCH:
        start_fetching(client, &message->fetch);
        return true;
    case MESSAGE_WATCH:
        start_watching(client, &message->watch);
        return true;
    case MESSAGE_SUBMIT:
        client->submit = submit_new(client->peer, &message->submit, go_on, err);
        return client->submit != NULL;
    default:
        return peer_fail_unexpected(message, err);
    }
}

static bool on_message(void *owner, const struct message *message, struct rt_error *err)
{
    struct client *client = owner;
    if (client->submit && submit_is_accepted(client->submit)) {
        submit_free(client->submit);
        client->submit = NULL;
    }
    bool ok = message->kind == MESSAGE_PING || (client->watching ? peer_fail_unexpected(message, err)
                                                : client->submit ? submit_receive(client->submit, message, err)
                                                                 : serve(client, message, err));
    go_on(client);
    return ok;
}

static void on_drain(void *owner)
{
    transfer_go_on(&((struct client *)owner)->transfer);
    go_on(owner);
}

static void on_leave(void *owner, const struct rt_error *reason)
{
    (void)reason;
    struct client *client = owner;
    client->watching = false;
    rt_list_remove(&client->peer->master->clients, client);
}

static void on_free(void *owner)
{
    struct client *client = owner;
    transfer_release(&client->transfer);
    submit_free(client->submit);
    free(client);
}

static const struct peer_events client_events = {on_message, on_drain, on_leave, on_free, .logs_leaving = false};

bool client_join(struct peer *peer, struct rt_error *err)
{
    struct master *master = peer->master;
    if (master->clients.count >= CLIENTS_MAX) {
        struct peer *idlest = client_idlest(master);
        rt_fail(err, RT_IO, "the master is busy with %d other clients", CLIENTS_MAX);
        if (!idlest) {
            return false;
        }
        peer_dismiss(idlest, err);
    }
    struct client *client = rt_alloc(1, sizeof *client);
    *client = (struct client){
        .peer = peer, .transfer = {.peer = peer, .on_file_sent = go_on}, .active_ms = master_now_ms(master)};
    peer->events = &client_events;
    peer->owner = client;
    rt_list_append(&master->clients, client);
    line_set_frame_limit(peer->line, FRAME_BYTES_MAX);
    return true;
}

static void tick(struct client *client)
{
    struct master *master = client->peer->master;
    uint64_t now_ms = master_now_ms(master);
    const struct job *job = client->watching ? job_find(master, client->watch.job_id) : NULL;
    if (job && now_ms - client->progress_ms >= PROGRESS_MS && !peer_is_congested(client->peer)) {
        send_job(client, MESSAGE_PROGRESS, job);
    }
    bool is_stuck =
        peer_is_congested(client->peer) && now_ms - client->peer->sent_ms > master->options.client_timeout_ms;
    if (is_stuck || (is_idle(client) && now_ms - client->active_ms > master->options.client_timeout_ms)) {
        struct rt_error reason;
        rt_fail(&reason, RT_IO, "the client has %s for %" PRIu64 " s", is_stuck ? "hardly read" : "been idle",
                master->options.client_timeout_ms / 1000);
        peer_dismiss(client->peer, &reason);
    }
}

void clients_tick(struct master *master)
{
    /* From the end, since one that is dismissed leaves the list. */
    for (size_t index = master->clients.count; index-- > 0;) {
        tick(master->clients.items[index]);
    }
}
