#include "master/peers/sources.h"

#include "common/base/memory.h"
#include "master/peers/digests.h"
#include "master/sharing/planner.h"
#include "proto/messages/digest.h"

#include <stdio.h>
#include <stdlib.h>

/* Far more than the answers to all that a worker may seek at once. */
enum { UNREAD_BYTES_MAX = 64 << 20 };

struct worker_sharing {
    struct sharer *sharer;
    char address[MESSAGE_ADDRESS_BYTES];
    uint64_t peer_bytes;
    uint64_t unread_bytes; /* of answers, about, since its connection last had room */
};

static void on_source(void *owner, const struct blob_ref *blob, void *source_owner)
{
    const struct worker *worker = owner, *source = source_owner;
    struct message message = {.kind = MESSAGE_SOURCE, .sharing.blob = *blob};
    if (source) {
        message.sharing.source_id = source->id;
        snprintf(message.sharing.address, sizeof message.sharing.address, "%s", source->sharing->address);
    }
    uint64_t bytes = sizeof message.sharing + digest_count(blob->size) * DIGEST_BYTES;
    worker->sharing->unread_bytes = peer_is_congested(worker->peer) ? worker->sharing->unread_bytes + bytes : 0;
    peer_send(worker->peer, &message);
    if (source && digest_count(blob->size) > 1) {
        digests_send(worker->peer, blob);
    }
}

void sources_start(struct master *master)
{
    master->planner = planner_new(on_source);
}

void sources_stop(struct master *master)
{
    planner_free(master->planner);
    digests_forget(master);
}

/* The host is the one that the worker is seen to come from, so it cannot send its peers to another machine. */
static bool add_worker(struct worker *worker, uint16_t port, struct rt_error *err)
{
    struct sockaddr_storage number;
    struct address address;
    if (!address_parse(&address, line_peer(worker->peer->line), 0, err) ||
        !address_resolve_to_listen(&number, &address, true, err)) {
        return false;
    }
    address.port = port;
    worker->sharing = rt_alloc(1, sizeof *worker->sharing);
    snprintf(worker->sharing->address, MESSAGE_ADDRESS_BYTES, "%.*s", MESSAGE_ADDRESS_BYTES - 1,
             address_to_text(&address).text);
    struct sharer_traits traits = {worker, worker->id, port != 0, address_is_loopback((struct sockaddr *)&number)};
    worker->sharing->sharer = planner_add(worker->peer->master->planner, traits);
    return true;
}

static void count_peer_bytes(struct worker *worker, uint64_t peer_bytes)
{
    if (peer_bytes > worker->sharing->peer_bytes) {
        worker->peer->master->metrics.scene_bytes_shared += peer_bytes - worker->sharing->peer_bytes;
        worker->transfer.blob_bytes += peer_bytes - worker->sharing->peer_bytes;
        worker->sharing->peer_bytes = peer_bytes;
    }
}

bool sources_receive(struct worker *worker, const struct message *message, struct rt_error *err)
{
    struct master *master = worker->peer->master;
    const struct message_sharing *sharing = &message->sharing;
    if (message->kind == MESSAGE_SHARE && !worker->sharing) {
        return add_worker(worker, (uint16_t)sharing->port, err);
    }
    if (!worker->sharing) {
        return peer_fail_unexpected(message, err);
    }
    struct sharer *sharer = worker->sharing->sharer;
    uint64_t now_ms = master_now_ms(master);
    switch (message->kind) {
    case MESSAGE_SEEK:
        return (worker->sharing->unread_bytes < UNREAD_BYTES_MAX &&
                planner_seek(master->planner, sharer, &sharing->blob, now_ms)) ||
               rt_fail(err, RT_LIMIT, "a blob was sought twice, or too many at once");
    case MESSAGE_SEEK_END:
        planner_end_seek(master->planner, sharer, &sharing->blob, sharing->has_blob, now_ms);
        return true;
    case MESSAGE_SOURCE_FAILED:
        master->metrics.source_failures++;
        planner_source_failed(master->planner, sharer, sharing->source_id, sharing->blob.size ? &sharing->blob : NULL,
                              now_ms);
        return true;
    case MESSAGE_RECEIVED:
        count_peer_bytes(worker, sharing->peer_bytes);
        planner_progress(master->planner, sharer, sharing->received_bytes, now_ms);
        return true;
    default:
        return peer_fail_unexpected(message, err);
    }
}

void sources_remove_worker(struct worker *worker)
{
    struct master *master = worker->peer->master;
    if (worker->sharing) {
        planner_remove(master->planner, worker->sharing->sharer, master_now_ms(master));
        free(worker->sharing);
        worker->sharing = NULL;
    }
}
