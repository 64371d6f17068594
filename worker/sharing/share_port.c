#include "worker/sharing/share_port.h"

#include "common/base/list.h"
#include "common/base/map.h"
#include "common/base/memory.h"
#include "worker/sharing/send.h"

#include <stdlib.h>

enum { GUEST_COUNT_MAX = 64, REQUEST_COUNT_MAX = 128, REQUEST_BYTES_MAX = 256, OFFER_COUNT_MAX = 1 << 17 };

struct offer {
    struct blob_ref blob;
    uint64_t ready_bytes;
};

struct blob_request {
    struct hash blob;
    uint64_t offset;
};

struct guest {
    struct share_port *port; /* NULL once that is closed */
    struct cache *cache;
    struct connection *connection; /* NULL once closed */
    struct blob_request requests[REQUEST_COUNT_MAX];
    size_t first_request, request_count;
    uint64_t file_bytes; /* of the first request, once its FILE is sent */
    bool is_reading, was_read;
    struct rt_buffer chunk;
};

struct share_port {
    struct listener *listener;
    struct work_queue *disk;
    struct cache *cache;
    bool checks_user;
    struct rt_list guests;
    struct rt_map offers; /* by hash */
};

/* The context of every connection that has not been admitted. Those may outlive their port. */
static struct guest stranger;

static struct blob_request *first_request(struct guest *guest)
{
    return &guest->requests[guest->first_request];
}

static void end_request(struct guest *guest)
{
    guest->first_request = (guest->first_request + 1) % REQUEST_COUNT_MAX;
    guest->request_count--;
    guest->file_bytes = 0;
}

static void refuse_request(struct guest *guest)
{
    send_to_peer(guest->connection, &(struct message){.kind = MESSAGE_NO_BLOB, .blob = first_request(guest)->blob});
    end_request(guest);
}

static void guest_free(struct guest *guest)
{
    rt_buffer_release(&guest->chunk);
    free(guest);
}

static void go_on(struct guest *guest);

static void read_chunk(void *context)
{
    struct guest *guest = context;
    const struct blob_request *request = first_request(guest);
    guest->was_read = cache_read(guest->cache, &request->blob, request->offset, guest->chunk.data, guest->chunk.size);
}

static void on_chunk_read(void *context)
{
    struct guest *guest = context;
    guest->is_reading = false;
    if (!guest->connection) {
        guest_free(guest);
        return;
    }
    if (guest->was_read) {
        struct rt_bytes chunk = {guest->chunk.data, guest->chunk.size};
        send_to_peer(guest->connection, &(struct message){.kind = MESSAGE_CHUNK, .chunk = chunk});
        first_request(guest)->offset += chunk.size;
        if (first_request(guest)->offset == guest->file_bytes) {
            end_request(guest);
        }
    } else {
        refuse_request(guest);
    }
    go_on(guest);
}

static void go_on(struct guest *guest)
{
    while (guest->port && guest->request_count && !guest->is_reading && !connection_is_congested(guest->connection)) {
        const struct blob_request *request = first_request(guest);
        const struct offer *offer = rt_map_get(&guest->port->offers, &request->blob, HASH_BYTES);
        if (!offer || request->offset >= offer->blob.size) {
            refuse_request(guest);
            continue;
        }
        size_t size = RT_MIN(offer->blob.size - request->offset, MESSAGE_CHUNK_BYTES_MAX);
        if (request->offset + size > offer->ready_bytes) {
            return;
        }
        if (!guest->file_bytes) {
            guest->file_bytes = offer->blob.size;
            struct message_file file = {.hash = request->blob, .size = offer->blob.size};
            send_to_peer(guest->connection, &(struct message){.kind = MESSAGE_FILE, .file = file});
        }
        rt_buffer_truncate(&guest->chunk, 0);
        rt_buffer_extend(&guest->chunk, size);
        guest->is_reading = true;
        work_queue_add(guest->port->disk, read_chunk, on_chunk_read, guest);
    }
}

static void on_open(struct connection *connection)
{
    struct share_port *port = stranger.port;
    struct rt_error refusal;
    if (port->guests.count == GUEST_COUNT_MAX ||
        (port->checks_user && !connection_check_peer_user(connection, &refusal))) {
        connection_abort(connection, NULL);
        return;
    }
    struct guest *guest = rt_alloc(1, sizeof *guest);
    *guest = (struct guest){.port = port, .cache = port->cache, .connection = connection};
    rt_list_append(&port->guests, guest);
    connection_set_frame_limit(connection, REQUEST_BYTES_MAX);
    connection_set_context(connection, guest);
}

static void on_frame(struct connection *connection, const uint8_t *data, size_t size)
{
    struct guest *guest = connection_context(connection);
    struct message message;
    struct rt_error err;
    if (!message_decode(&message, data, size, &err) || message.kind != MESSAGE_GET_BLOB ||
        guest->request_count == REQUEST_COUNT_MAX) {
        connection_abort(connection, NULL);
        return;
    }
    guest->requests[(guest->first_request + guest->request_count++) % REQUEST_COUNT_MAX] =
        (struct blob_request){message.blob, message.blob_offset};
    go_on(guest);
}

static void on_drain(struct connection *connection)
{
    go_on(connection_context(connection));
}

static void on_close(struct connection *connection, const struct rt_error *reason)
{
    (void)reason;
    struct guest *guest = connection_context(connection);
    if (guest == &stranger) {
        return;
    }
    if (guest->port) {
        rt_list_remove(&guest->port->guests, guest);
    }
    guest->connection = NULL;
    if (!guest->is_reading) {
        guest_free(guest);
    }
}

struct share_port *share_port_open(uv_loop_t *loop, struct work_queue *disk, struct cache *cache,
                                   const struct share_access *access, struct rt_error *err)
{
    static const struct connection_events events = {on_open, on_frame, on_drain, on_close};
    struct listener *listener =
        listener_new(loop, &access->address, access->key, access->is_insecure, &events, &stranger, err);
    if (!listener) {
        return NULL;
    }
    struct share_port *port = rt_alloc(1, sizeof *port);
    *port = (struct share_port){
        .listener = listener, .disk = disk, .cache = cache, .checks_user = !access->key && !access->is_insecure};
    stranger.port = port;
    return port;
}

uint16_t share_port_number(const struct share_port *port)
{
    return listener_address(port->listener).port;
}

static void forget_offers(struct share_port *port, bool keeps_unfinished)
{
    struct rt_map kept = {0};
    size_t cursor = 0;
    for (struct offer *offer; (offer = rt_map_next(&port->offers, &cursor));) {
        if (keeps_unfinished && offer->ready_bytes < offer->blob.size) {
            rt_map_put(&kept, &offer->blob.hash, HASH_BYTES, offer);
        } else {
            free(offer);
        }
    }
    rt_map_release(&port->offers);
    port->offers = kept;
}

void share_port_close(struct share_port *port)
{
    if (!port) {
        return;
    }
    listener_free(port->listener);
    for (size_t index = 0; index < port->guests.count; index++) {
        struct guest *guest = port->guests.items[index];
        guest->port = NULL;
        connection_abort(guest->connection, NULL);
    }
    rt_list_release(&port->guests);
    forget_offers(port, false);
    free(port);
}

static void serve_all(struct share_port *port)
{
    for (size_t index = 0; index < port->guests.count; index++) {
        go_on(port->guests.items[index]);
    }
}

void share_port_offer(struct share_port *port, const struct blob_ref *blob, uint64_t ready_bytes)
{
    if (!port) {
        return;
    }
    struct offer *offer = rt_map_get(&port->offers, &blob->hash, HASH_BYTES);
    if (!offer) {
        if (port->offers.count == OFFER_COUNT_MAX) {
            forget_offers(port, true);
        }
        offer = rt_alloc(1, sizeof *offer);
        rt_map_put(&port->offers, &blob->hash, HASH_BYTES, offer);
    }
    *offer = (struct offer){*blob, ready_bytes};
    serve_all(port);
}

void share_port_withdraw(struct share_port *port, const struct hash *blob)
{
    if (port) {
        free(rt_map_get(&port->offers, blob, HASH_BYTES));
        rt_map_remove(&port->offers, blob, HASH_BYTES);
        serve_all(port);
    }
}

void share_port_ping(struct share_port *port)
{
    for (size_t index = 0; port && index < port->guests.count; index++) {
        const struct guest *guest = port->guests.items[index];
        if (!connection_is_congested(guest->connection)) {
            send_to_peer(guest->connection, &(struct message){.kind = MESSAGE_PING});
        }
    }
}
