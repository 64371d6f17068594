/* Where blobs come from: the master, or the peers that it names. Nothing of a peer's is kept or passed on unchecked. */
#include "worker/fetch/download_state.h"

#include "common/base/log.h"
#include "common/base/memory.h"
#include "proto/messages/digest.h"

#include <string.h>

static void tell_master(const struct downloads *downloads, enum message_kind kind, struct message_sharing sharing)
{
    downloads->events->on_message(downloads->context, &(struct message){.kind = kind, .sharing = sharing});
}

static void report_bytes(const struct downloads *downloads)
{
    tell_master(
        downloads, MESSAGE_RECEIVED,
        (struct message_sharing){.received_bytes = downloads->received_bytes, .peer_bytes = downloads->peer_bytes});
}

void downloads_share(struct downloads *downloads, const struct share_access *access)
{
    struct rt_error err;
    downloads->is_sharing = true;
    downloads->access = *access;
    downloads->received_bytes = downloads->peer_bytes = 0;
    downloads->port = share_port_open(downloads->loop, downloads->disk, downloads->cache, access, &err);
    if (downloads->port) {
        downloads->access.address.port = share_port_number(downloads->port);
        rt_log_info("sharing scenes on %s", address_to_text(&downloads->access.address).text);
    } else {
        rt_log_warning("other workers cannot fetch from this one: %s", err.message);
    }
    tell_master(downloads, MESSAGE_SHARE,
                (struct message_sharing){.port = downloads->port ? downloads->access.address.port : 0});
}

uint64_t downloads_tick(struct downloads *downloads)
{
    const struct blob_download *first = TAILQ_FIRST(&downloads->under_way);
    share_port_ping(downloads->port);
    if (first && downloads->is_sharing) {
        report_bytes(downloads);
        downloads->wait_count += first->source_id != SOURCE_MASTER;
    }
    return downloads->wait_count;
}

/* What was asked of the peer is to be asked for again, from where it stopped. */
static void drop_link(struct downloads *downloads)
{
    source_link_close(downloads->link);
    downloads->link = NULL;
    for (struct blob_download *download = TAILQ_FIRST(&downloads->under_way);
         download && download->is_requested && download->source_id != SOURCE_MASTER;
         download = TAILQ_NEXT(download, entry)) {
        download->is_requested = false;
        downloads->due_bytes = 0;
    }
}

static void on_link_failed(void *context, const struct rt_error *reason)
{
    struct downloads *downloads = context;
    struct blob_download *download = TAILQ_FIRST(&downloads->under_way);
    struct message_sharing failure = {.source_id = downloads->link_id};
    bool was_in_use = download && download->is_requested && download->source_id == downloads->link_id;
    downloads->link = NULL;
    drop_link(downloads);
    if (!was_in_use) {
        return;
    }
    if (reason->code == RT_NOT_FOUND) {
        failure.blob = download->ref;
    }
    for (; download; download = TAILQ_NEXT(download, entry)) {
        download->source_id = download->source_id == failure.source_id ? SOURCE_UNKNOWN : download->source_id;
    }
    rt_log_warning("cannot fetch from the worker at %s: %s; asking for another source", downloads->link_address,
                   reason->message);
    tell_master(downloads, MESSAGE_SOURCE_FAILED, failure);
}

static bool is_next_chunk(const struct blob_download *download, struct rt_bytes chunk)
{
    const uint8_t *digest = download->ref.hash.bytes;
    if (download->digests.size) {
        digest = download->digests.data + download->received_bytes / MESSAGE_CHUNK_BYTES_MAX * DIGEST_BYTES;
    }
    return chunk.size == RT_MIN(download->downloads->due_bytes, MESSAGE_CHUNK_BYTES_MAX) &&
           memcmp(hash_of(chunk.data, chunk.size).bytes, digest, DIGEST_BYTES) == 0;
}

static bool on_peer_message(void *context, const struct message *message, struct rt_error *err)
{
    struct downloads *downloads = context;
    const struct blob_download *download = TAILQ_FIRST(&downloads->under_way);
    if (!download || !download->is_requested || download->source_id != downloads->link_id) {
        return rt_fail(err, RT_PROTOCOL, "it sent %s unasked", message_kind_name(message->kind));
    }
    if (message->kind == MESSAGE_NO_BLOB) {
        return rt_fail(err, RT_NOT_FOUND, "it lacks blob %.12s", hash_to_text(&download->ref.hash).text);
    }
    if (message->kind == MESSAGE_FILE && !downloads->due_bytes) {
        downloads_begin_file(downloads, download->ref.size);
        return true;
    }
    if (message->kind != MESSAGE_CHUNK || !downloads->due_bytes || !is_next_chunk(download, message->chunk)) {
        return rt_fail(err, RT_PROTOCOL, "it sent wrong bytes of blob %.12s", hash_to_text(&download->ref.hash).text);
    }
    downloads->peer_bytes += message->chunk.size;
    downloads_take_chunk(downloads, message->chunk);
    return true;
}

static void request_of_peer(struct downloads *downloads, const struct blob_download *download)
{
    static const struct source_link_events events = {on_peer_message, on_link_failed};
    if (!downloads->link || downloads->link_id != download->source_id) {
        struct address address;
        address_parse(&address, download->source_address, 0, &(struct rt_error){0});
        source_link_close(downloads->link);
        downloads->link = source_link_dial(downloads->loop, &address, &downloads->access, &events, downloads);
        downloads->link_id = download->source_id;
        memcpy(downloads->link_address, download->source_address, MESSAGE_ADDRESS_BYTES);
    }
    source_link_request(downloads->link, &download->ref.hash, download->received_bytes);
}

static bool can_be_requested(const struct blob_download *download)
{
    return download->source_id == SOURCE_MASTER ||
           (download->source_id != SOURCE_UNKNOWN && (download->digests.size || digest_count(download->ref.size) == 1));
}

void sources_request(struct downloads *downloads)
{
    struct blob_download *first = TAILQ_FIRST(&downloads->under_way);
    if (!first) {
        drop_link(downloads);
    }
    for (struct blob_download *download = first;
         download && download->source_id == first->source_id && can_be_requested(download);
         download = TAILQ_NEXT(download, entry)) {
        if (download->is_requested) {
            continue;
        }
        download->is_requested = true;
        if (download->source_id == SOURCE_MASTER) {
            struct message request = {
                .kind = MESSAGE_GET_BLOB, .blob = download->ref.hash, .blob_offset = download->received_bytes};
            downloads->events->on_message(downloads->context, &request);
        } else {
            request_of_peer(downloads, download);
        }
    }
}

void sources_begin(struct blob_download *download)
{
    struct downloads *downloads = download->downloads;
    download->is_sought = download->may_share && downloads->is_sharing && download->ref.size > 0;
    download->source_id = download->is_sought ? SOURCE_UNKNOWN : SOURCE_MASTER;
    if (download->is_sought) {
        share_port_offer(downloads->port, &download->ref, 0);
        tell_master(downloads, MESSAGE_SEEK, (struct message_sharing){.blob = download->ref});
    }
}

void sources_end(struct blob_download *download)
{
    struct downloads *downloads = download->downloads;
    if (!download->is_sought) {
        return;
    }
    if (download->failure) {
        share_port_withdraw(downloads->port, &download->ref.hash);
    }
    tell_master(downloads, MESSAGE_SEEK_END,
                (struct message_sharing){.blob = download->ref, .has_blob = !download->failure});
    if (!downloads->under_way_count) {
        report_bytes(downloads);
    }
}

void sources_reset(struct downloads *downloads)
{
    drop_link(downloads);
    share_port_close(downloads->port);
    downloads->port = NULL;
    downloads->is_sharing = false;
    size_t cursor = 0;
    for (struct blob_download *download; (download = rt_map_next(&downloads->unended, &cursor));) {
        download->is_sought = false;
    }
}

static void set_source(struct blob_download *download, uint64_t source_id)
{
    if (download->is_requested && download->source_id != source_id) {
        drop_link(download->downloads);
    }
    download->source_id = source_id;
}

/* Either may cross with the blob's end, and is then of no use. */
static bool take_advice(struct downloads *downloads, const struct message *message, struct rt_error *err)
{
    const struct message_sharing *advice = &message->sharing;
    struct blob_download *download = rt_map_get(&downloads->unended, &advice->blob, sizeof advice->blob);
    if (!download || !download->is_sought || download->source_id == SOURCE_MASTER ||
        download->received_bytes == download->ref.size) {
        return true;
    }
    struct address address;
    if (message->kind == MESSAGE_SOURCE) {
        if (advice->source_id != SOURCE_MASTER && !address_parse(&address, advice->address, 0, err)) {
            return false;
        }
        set_source(download, advice->source_id);
        memcpy(download->source_address, advice->address, MESSAGE_ADDRESS_BYTES);
    } else if (advice->digests.size != digest_count(download->ref.size) * DIGEST_BYTES) {
        set_source(download, SOURCE_MASTER); /* which will say what is wrong with the blob */
    } else if (!download->digests.size) {
        rt_buffer_append(&download->digests, advice->digests.data, advice->digests.size);
    }
    sources_request(downloads);
    return true;
}

bool downloads_receive(struct downloads *downloads, const struct message *message, struct rt_error *err)
{
    if (message->kind == MESSAGE_SOURCE || message->kind == MESSAGE_DIGESTS) {
        return take_advice(downloads, message, err);
    }
    const struct blob_download *download = TAILQ_FIRST(&downloads->under_way);
    bool is_due = download && download->is_requested && download->source_id == SOURCE_MASTER;
    if (message->kind == MESSAGE_CHUNK) {
        if (!is_due || !downloads->due_bytes || message->chunk.size > downloads->due_bytes) {
            return rt_fail(err, RT_PROTOCOL, "the master sent more of a blob than it announced");
        }
        if (message->chunk.size) {
            downloads_take_chunk(downloads, message->chunk);
        }
        return true;
    }
    bool is_file = message->kind == MESSAGE_FILE;
    if (!is_due || downloads->due_bytes ||
        !hash_equal(is_file ? &message->file.hash : &message->blob, &download->ref.hash)) {
        return rt_fail(err, RT_PROTOCOL, "the master sent a blob out of turn");
    }
    downloads_begin_file(downloads, is_file ? message->file.size : 0);
    return true;
}
