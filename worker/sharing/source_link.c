#include "worker/sharing/source_link.h"

#include "common/base/list.h"
#include "common/base/memory.h"
#include "worker/sharing/send.h"

#include <stdlib.h>

enum { SILENCE_MS = 3 * MESSAGE_HEARTBEAT_MS, FRAME_BYTES_MAX = MESSAGE_CHUNK_BYTES_MAX + 1024 };

struct source_link {
    struct connection *connection;
    const struct source_link_events *events; /* NULL once it has ended */
    void *context;
    bool is_open;
    struct rt_list unsent; /* requests, until it is open */
};

static void send_unsent(struct source_link *link)
{
    for (size_t index = 0; index < link->unsent.count; index++) {
        send_to_peer(link->connection, link->unsent.items[index]);
    }
    rt_list_free_items(&link->unsent);
}

static void fail(struct source_link *link, const struct rt_error *reason)
{
    const struct source_link_events *events = link->events;
    if (events) {
        source_link_close(link);
        events->on_failed(link->context, reason);
    }
}

static void on_open(struct connection *connection)
{
    struct source_link *link = connection_context(connection);
    link->is_open = true;
    send_unsent(link);
}

static void on_frame(struct connection *connection, const uint8_t *data, size_t size)
{
    struct source_link *link = connection_context(connection);
    struct message message;
    struct rt_error err;
    if (!message_decode(&message, data, size, &err) ||
        (message.kind != MESSAGE_PING && !link->events->on_message(link->context, &message, &err))) {
        fail(link, &err);
    }
}

static void on_close(struct connection *connection, const struct rt_error *reason)
{
    struct source_link *link = connection_context(connection);
    fail(link, reason);
    rt_list_free_items(&link->unsent);
    free(link);
}

struct source_link *source_link_dial(uv_loop_t *loop, const struct address *source, const struct share_access *access,
                                     const struct source_link_events *events, void *context)
{
    static const struct connection_events own_events = {on_open, on_frame, NULL, on_close};
    struct source_link *link = rt_alloc(1, sizeof *link);
    *link = (struct source_link){.events = events, .context = context};
    link->connection = connection_dial(loop, source, access->key, &own_events, link);
    if (!access->key && !access->is_insecure) {
        connection_require_own_user(link->connection);
    }
    connection_set_silence_limit(link->connection, SILENCE_MS);
    connection_set_frame_limit(link->connection, FRAME_BYTES_MAX);
    return link;
}

void source_link_request(struct source_link *link, const struct hash *blob, uint64_t offset)
{
    struct message *request = rt_alloc(1, sizeof *request);
    *request = (struct message){.kind = MESSAGE_GET_BLOB, .blob = *blob, .blob_offset = offset};
    rt_list_append(&link->unsent, request);
    if (link->is_open) {
        send_unsent(link);
    }
}

void source_link_set_paused(struct source_link *link, bool paused)
{
    if (link) {
        connection_set_paused(link->connection, paused);
    }
}

void source_link_close(struct source_link *link)
{
    if (link) {
        link->events = NULL;
        connection_abort(link->connection, NULL);
    }
}
