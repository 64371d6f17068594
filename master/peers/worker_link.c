#include "master/peers/worker_link.h"

#include "master/peers/patch_feed.h"
#include "master/peers/results.h"
#include "master/peers/sources.h"

#include <inttypes.h>
#include <stdlib.h>

/* Well past SCHEDULER_SILENCE_MS: a worker that only paused keeps its connection, and its results count. */
enum { SILENCE_LIMIT_MS = 30000 };

static void on_leave(void *owner, const struct rt_error *reason)
{
    struct worker *worker = owner;
    struct master *master = worker->peer->master;
    bool is_loss = reason && (reason->code != RT_IO || scheduler_view_worker(worker->scheduled).owed_tile_count > 0);
    if (reason) {
        worker_note(worker, is_loss ? RT_LOG_WARNING : RT_LOG_INFO,
                    is_loss ? "was lost, and its tiles go to others: " : "left: ", reason->message);
    }
    master->metrics.workers_lost += is_loss;
    if (worker->peer->was_cut_off) {
        results_blame_loss(worker);
    }
    sources_remove_worker(worker);
    worker_remove(worker);
}

static bool on_message(void *owner, const struct message *message, struct rt_error *err)
{
    struct worker *worker = owner;
    struct master *master = worker->peer->master;
    switch (message->kind) {
    case MESSAGE_TILE:
        return results_take_tile(worker, message->tile, err);
    case MESSAGE_PIECE:
        return results_take_piece(worker, message->tile, err);
    case MESSAGE_LEASE_END:
        patch_feed_stop(&worker->patch_feeds, message->lease_end.lease_id);
        return results_take_lease_end(worker, &message->lease_end, err);
    case MESSAGE_HEARTBEAT:
        worker->phase = message->heartbeat.phase;
        scheduler_heartbeat(master->scheduler, worker->scheduled, message->heartbeat.work_count, master_now_ms(master));
        return true;
    case MESSAGE_GET_BLOB:
        return transfer_want_blob(&worker->transfer, &message->blob, message->blob_offset, err);
    case MESSAGE_SHARE:
    case MESSAGE_SEEK:
    case MESSAGE_SEEK_END:
    case MESSAGE_SOURCE_FAILED:
    case MESSAGE_RECEIVED:
        return sources_receive(worker, message, err);
    case MESSAGE_PING:
        return true;
    case MESSAGE_BYE:
        return rt_fail(err, RT_IO, "%s", message->error.message);
    default:
        return peer_fail_unexpected(message, err);
    }
}

static void on_drain(void *owner)
{
    struct worker *worker = owner;
    transfer_go_on(&worker->transfer);
    patch_feeds_go_on(&worker->patch_feeds);
}

static void on_free(void *owner)
{
    transfer_release(&((struct worker *)owner)->transfer);
    free(owner);
}

static const struct peer_events worker_events = {on_message, on_drain, on_leave, on_free, .logs_leaving = true};

static void dismiss_earlier_connection(struct master *master, const struct message_hello *hello)
{
    struct worker *earlier = rt_map_get(&master->workers_by_instance, &hello->instance_id, sizeof hello->instance_id);
    if (earlier) {
        struct rt_error reason;
        rt_fail(&reason, RT_IO, "it has connected again");
        peer_dismiss(earlier->peer, &reason);
    }
}

void worker_link_join(struct peer *peer, const struct message_hello *hello)
{
    struct master *master = peer->master;
    dismiss_earlier_connection(master, hello);
    scheduler_forgive_loss(master->scheduler, hello->instance_id);
    struct worker *worker = worker_add(peer, hello);
    peer->events = &worker_events;
    peer->owner = worker;
    line_set_frame_limit(peer->line, WORKER_MESSAGE_BYTES_MAX);
    line_set_silence_limit(peer->line, SILENCE_LIMIT_MS);
    rt_log_info("worker %s joined from %s (threads: %" PRIu32 ", %s%s)%s", hello->name, line_peer(peer->line),
                worker->hello.thread_count, hello->isa, hello->can_denoise ? ", denoiser" : "",
                worker->draining ? "; it is drained" : "");
}
