#include "master/uploads/reader_link.h"

#include "common/base/memory.h"
#include "master/jobs/job.h"
#include "master/store/json.h"
#include "master/uploads/request_json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAME_BYTES_MAX = 1 << 20, FOUND_VALUES_MAX = 20000 };

static void go_on(void *owner)
{
    struct reader_link *link = owner;
    bool is_busy = link->in_task || (link->submit && submit_is_busy(link->submit));
    peer_set_paused(link->peer, is_busy || peer_is_congested(link->peer));
}

static bool greet(struct reader_link *link, const struct message *message, struct rt_error *err)
{
    if (message->kind != MESSAGE_HELLO || message->hello.protocol_version != MESSAGE_PROTOCOL_VERSION) {
        return rt_fail(err, RT_PROTOCOL, "the rtctl beside rtmaster is of another release; restart the master");
    }
    link->greeted = true;
    peer_send(link->peer, &(struct message){.kind = MESSAGE_WELCOME, .welcome = link->peer->master->identity});
    return true;
}

static bool take_findings(struct reader_link *link, struct rt_bytes json, struct rt_error *err)
{
    static const char *const keys[] = {"scenes", "choices", "environments", "warnings", "report", NULL};
    struct rt_buffer text = {0};
    rt_buffer_append(&text, json.data, json.size);
    json_mend_text((char *)text.data);
    cJSON *findings = request_parse(&text, FOUND_VALUES_MAX, err);
    rt_buffer_release(&text);
    bool ok = findings && request_check_keys(findings, keys, err);
    for (const char *const *key = keys; ok && *key; key++) {
        cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(findings, *key);
        if (value) {
            cJSON_DeleteItemFromObjectCaseSensitive(link->found, *key);
            cJSON_AddItemToObject(link->found, *key, value);
        }
    }
    cJSON_Delete(findings);
    return ok;
}

static void read_frame(void *context)
{
    struct reader_link *link = context;
    link->ok =
        store_read_frame(link->peer->master->store, link->order->job_id, link->frame_index, &link->frame, &link->err);
}

static void on_frame_read(void *context)
{
    struct reader_link *link = context;
    struct rt_bytes camera = {link->frame.camera.data, link->frame.camera.size};
    if (link->ok) {
        peer_send(link->peer, &(struct message){.kind = MESSAGE_FRAME, .frame = {link->frame.scene, camera}});
    } else {
        peer_dismiss(link->peer, &link->err);
    }
    rt_buffer_release(&link->frame.camera);
    link->in_task = false;
    go_on(link);
    peer_drop(link->peer);
}

static bool send_stored_frame(struct reader_link *link, uint32_t index, struct rt_error *err)
{
    struct master *master = link->peer->master;
    const struct job *job = job_find_or_fail(master, link->order->job_id, err);
    if (job && index >= job->record.frame_count) {
        peer_send(link->peer, &(struct message){.kind = MESSAGE_COMMIT});
    } else if (job) {
        link->in_task = true;
        link->frame_index = index;
        work_queue_add(peer_hold(link->peer)->master->store_queue, read_frame, on_frame_read, link);
    }
    return job != NULL;
}

static char *describe_source(const struct reader_link *link)
{
    cJSON *description = cJSON_Duplicate(link->order->description, true);
    const cJSON *field;
    cJSON_ArrayForEach(field, link->found) {
        if (!cJSON_HasObjectItem(description, field->string)) {
            cJSON_AddItemToObject(description, field->string, cJSON_Duplicate(field, true));
        }
    }
    char *text = cJSON_PrintUnformatted(description);
    cJSON_Delete(description);
    return text;
}

static bool begin_submit(struct reader_link *link, const char *suggested_name, struct rt_error *err)
{
    const struct order *order = link->order;
    const struct job *earlier = job_find(link->peer->master, order->job_id);
    struct message_submit request = order->submit;
    if (!*request.name) {
        snprintf(request.name, sizeof request.name, "%s", earlier ? earlier->record.name : suggested_name);
    }
    link->submit = submit_new(link->peer, &request, go_on, err);
    if (!link->submit) {
        return false;
    }
    link->source = (struct job_source){order->kind == ORDER_SUBMIT ? &order->upload_id : NULL, order->job_id,
                                       describe_source(link)};
    submit_set_source(link->submit, &link->source);
    struct message warning = {.kind = MESSAGE_WARNING};
    bool ok = true;
    for (size_t index = 0; ok && index < order->warnings.count; index++) {
        snprintf(warning.warning, sizeof warning.warning, "%s", (const char *)order->warnings.items[index]);
        ok = submit_receive(link->submit, &warning, err);
    }
    return ok;
}

static bool go_on_submitting(struct reader_link *link, const struct message *message, struct rt_error *err)
{
    if (submit_is_accepted(link->submit)) {
        return peer_fail_unexpected(message, err);
    }
    uint64_t size = message->kind == MESSAGE_FILE ? message->file.size : 0;
    if (size > link->blob_bytes_left) {
        return rt_fail(err, RT_LIMIT, "its meshes and images are over the limit of rtmaster --upload-space");
    }
    link->blob_bytes_left -= size;
    return submit_receive(link->submit, message, err);
}

static bool on_message(void *owner, const struct message *message, struct rt_error *err)
{
    struct reader_link *link = owner;
    enum order_kind kind = link->order->kind;
    if (!link->greeted) {
        return greet(link, message, err);
    }
    if (link->submit) {
        return go_on_submitting(link, message, err);
    }
    if (message->kind == MESSAGE_REPLY) {
        return take_findings(link, message->json, err);
    }
    if (message->kind == MESSAGE_SUBMIT && kind != ORDER_CHECK) {
        return begin_submit(link, message->submit.name, err);
    }
    if (message->kind == MESSAGE_REQUEST && kind == ORDER_AGAIN) {
        return send_stored_frame(link, message->request.offset, err);
    }
    /* Only the stored job's frames and manifests tell it a hash. */
    return message->kind == MESSAGE_GET_BLOB && kind == ORDER_AGAIN
               ? transfer_want_blob(&link->transfer, &message->blob, message->blob_offset, err)
               : peer_fail_unexpected(message, err);
}

static void on_room(void *owner)
{
    transfer_go_on(&((struct reader_link *)owner)->transfer);
    go_on(owner);
}

static void on_leave(void *owner, const struct rt_error *reason)
{
    struct reader_link *link = owner;
    if (reason && !link->peer->was_cut_off) {
        link->refusal = *reason;
    }
}

static void on_free(void *owner)
{
    struct reader_link *link = owner;
    link->job_id = link->submit ? submit_job_id(link->submit) : 0;
    transfer_release(&link->transfer);
    submit_free(link->submit);
    free(link->source.description);
    link->on_closed(link->context);
}

static void on_frame(void *context, const uint8_t *data, size_t size)
{
    struct peer *peer = context;
    struct message message;
    struct rt_error err;
    if (!message_decode(&message, data, size, &err) || !on_message(peer->owner, &message, &err)) {
        peer_dismiss(peer, &err);
    }
    go_on(peer->owner);
}

void reader_link_open(struct reader_link *link, struct master *master, int socket_fd)
{
    static const struct line_events socket_events = {on_frame, peer_on_drain, peer_on_close};
    static const struct peer_events events = {on_message,           on_room, on_leave, on_free, .logs_leaving = true,
                                              .needs_no_ping = true};
    struct line *line = switchboard_open_pair_end(master->switchboard, socket_fd);
    line_set_frame_limit(line, FRAME_BYTES_MAX);
    link->found = cJSON_CreateObject();
    link->peer = peer_new(master, line, &socket_events);
    link->peer->events = &events;
    link->peer->owner = link;
    link->transfer = (struct transfer){.peer = link->peer, .on_file_sent = go_on};
}
