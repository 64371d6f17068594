#include "master/peers/transfer.h"

#include "common/base/log.h"
#include "common/base/memory.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { WANTED_BLOBS_MAX = 1 << 20, CHECK_VALID_MS = 60000 };

struct wanted_blob {
    struct hash hash;
    uint64_t offset;
};

static struct checked_blob *slot_of(struct master *master, const struct hash *hash)
{
    return &master->checked_blobs[hash->bytes[0] % MASTER_CHECKED_BLOB_COUNT];
}

void transfer_note_checked_blob(struct master *master, const struct hash *hash)
{
    *slot_of(master, hash) = (struct checked_blob){*hash, master_now_ms(master)};
}

static bool was_checked_lately(struct master *master, const struct hash *hash)
{
    const struct checked_blob *slot = slot_of(master, hash);
    return hash_equal(&slot->hash, hash) && master_now_ms(master) - slot->checked_ms < CHECK_VALID_MS;
}

static bool is_blob(const struct transfer *transfer)
{
    return !transfer->file.name[0];
}

static void end_file(struct transfer *transfer)
{
    if (transfer->hasher) {
        hasher_free(transfer->hasher);
    }
    uint64_t aside_bytes = is_blob(transfer) || transfer->path ? 0 : transfer->file.size;
    free(transfer->path);
    rt_buffer_release(&transfer->bytes);
    *transfer = (struct transfer){.peer = transfer->peer,
                                  .on_file_sent = transfer->on_file_sent,
                                  .blob_bytes = transfer->blob_bytes,
                                  .wanted = transfer->wanted,
                                  .served_count = transfer->served_count};
    if (aside_bytes > 0) {
        film_queue_give_back(&transfer->peer->master->films, aside_bytes);
    }
}

void transfer_release(struct transfer *transfer)
{
    end_file(transfer);
    rt_buffer_release(&transfer->wanted);
}

static void start_task(struct transfer *transfer, struct work_queue *queue, void (*work)(void *),
                       void (*on_done)(void *))
{
    transfer->in_task = true;
    peer_hold(transfer->peer);
    work_queue_add(queue, work, on_done, transfer);
}

static void end_task(struct transfer *transfer)
{
    transfer->in_task = false;
    transfer_go_on(transfer);
    peer_drop(transfer->peer);
}

static void send_piece(struct transfer *transfer, const uint8_t *data, size_t size)
{
    if (!transfer->announced) {
        transfer->announced = true;
        peer_send(transfer->peer, &(struct message){.kind = MESSAGE_FILE, .file = transfer->file});
    }
    if (size > 0) {
        peer_send(transfer->peer, &(struct message){.kind = MESSAGE_CHUNK, .chunk = {data, size}});
    }
    transfer->sent_bytes += size;
    if (is_blob(transfer)) {
        transfer->blob_bytes += size;
        transfer->peer->master->metrics.scene_bytes_sent += size;
    }
    if (transfer->sent_bytes == transfer->file.size) {
        end_file(transfer);
        if (transfer->on_file_sent) {
            transfer->on_file_sent(transfer->peer->owner);
        }
    }
}

static size_t next_piece_bytes(const struct transfer *transfer)
{
    return RT_MIN(transfer->file.size - transfer->sent_bytes, MESSAGE_CHUNK_BYTES_MAX);
}

static bool check_piece(struct transfer *transfer, struct rt_error *err)
{
    hasher_add(transfer->hasher, transfer->bytes.data, transfer->bytes.size);
    if (transfer->sent_bytes + transfer->bytes.size < transfer->file.size) {
        return true;
    }
    struct hash actual = hasher_finish(transfer->hasher);
    return hash_equal(&actual, &transfer->file.hash) ||
           rt_fail(err, RT_INVALID, "%s does not match its hash", transfer->path);
}

/* A blob is deleted, so that its job fails for the lack of it and the next submit uploads it. */
static void give_up_damaged_file(struct transfer *transfer)
{
    if (is_blob(transfer)) {
        unlink(transfer->path);
    }
    transfer->err.code = RT_INVALID;
    rt_wrap(&transfer->err, is_blob(transfer) ? "a damaged blob was deleted" : "the master's copy is damaged");
}

/* The file is opened for each piece, so that slow readers hold no descriptors. */
static void read_piece(void *context)
{
    struct transfer *transfer = context;
    size_t size = next_piece_bytes(transfer);
    rt_buffer_truncate(&transfer->bytes, 0);
    int fd = open(transfer->path, O_RDONLY | O_CLOEXEC);
    transfer->ok = (fd >= 0 && lseek(fd, (off_t)transfer->sent_bytes, SEEK_SET) >= 0 &&
                    rt_read_all(fd, rt_buffer_extend(&transfer->bytes, size), size)) ||
                   rt_fail_errno(&transfer->err, "%s", transfer->path);
    if (fd < 0) {
        return;
    }
    close(fd);
    transfer->ok = transfer->ok && (!transfer->hasher || check_piece(transfer, &transfer->err));
    if (!transfer->ok) {
        give_up_damaged_file(transfer);
    }
}

static void on_piece_read(void *context)
{
    struct transfer *transfer = context;
    if (transfer->ok) {
        if (transfer->hasher && transfer->sent_bytes + transfer->bytes.size == transfer->file.size) {
            transfer_note_checked_blob(transfer->peer->master, &transfer->file.hash);
        }
        send_piece(transfer, transfer->bytes.data, transfer->bytes.size);
    } else {
        peer_dismiss(transfer->peer, &transfer->err);
    }
    end_task(transfer);
}

static void look_up_blob(void *context)
{
    struct transfer *transfer = context;
    transfer->ok = store_read_blob(transfer->peer->master->store, &transfer->file.hash, &transfer->file.size,
                                   &transfer->bytes, &transfer->err);
}

static void on_blob_looked_up(void *context)
{
    struct transfer *transfer = context;
    if (!transfer->ok && transfer->err.code == RT_NOT_FOUND) {
        rt_log_warning("a worker asked for a blob that the store lacks: %s", transfer->err.message);
        peer_send(transfer->peer, &(struct message){.kind = MESSAGE_NO_BLOB, .blob = transfer->file.hash});
        end_file(transfer);
    } else if (!transfer->ok) {
        peer_dismiss(transfer->peer, &transfer->err);
    } else if (transfer->sent_bytes > transfer->file.size) {
        rt_fail(&transfer->err, RT_PROTOCOL, "bytes were asked for past the end of a blob");
        peer_dismiss(transfer->peer, &transfer->err);
    } else if (!transfer->bytes.data) {
        transfer->path = store_blob_path(transfer->peer->master->store, &transfer->file.hash);
        bool is_checked =
            transfer->sent_bytes == 0 && !was_checked_lately(transfer->peer->master, &transfer->file.hash);
        transfer->hasher = is_checked ? hasher_new() : NULL;
    }
    end_task(transfer);
}

static size_t wanted_count(const struct transfer *transfer)
{
    return transfer->wanted.size / sizeof(struct wanted_blob);
}

static void start_next_blob(struct transfer *transfer)
{
    transfer->active = true;
    struct wanted_blob wanted = ((const struct wanted_blob *)transfer->wanted.data)[transfer->served_count++];
    transfer->file.hash = wanted.hash;
    transfer->sent_bytes = wanted.offset;
    if (transfer->served_count == wanted_count(transfer)) {
        rt_buffer_release(&transfer->wanted);
        transfer->served_count = 0;
    }
    start_task(transfer, transfer->peer->master->store_queue, look_up_blob, on_blob_looked_up);
}

void transfer_go_on(struct transfer *transfer)
{
    while (!transfer->in_task && !peer_is_congested(transfer->peer)) {
        if (transfer->path) {
            start_task(transfer, transfer->peer->master->file_queue, read_piece, on_piece_read);
        } else if (transfer->active) {
            send_piece(transfer, transfer->bytes.data + transfer->sent_bytes, next_piece_bytes(transfer));
        } else if (wanted_count(transfer) > 0) {
            start_next_blob(transfer);
        } else {
            return;
        }
    }
}

bool transfer_want_blob(struct transfer *transfer, const struct hash *hash, uint64_t offset, struct rt_error *err)
{
    if (wanted_count(transfer) >= WANTED_BLOBS_MAX) {
        return rt_fail(err, RT_LIMIT, "over %d blobs were asked for at once", WANTED_BLOBS_MAX);
    }
    rt_buffer_append(&transfer->wanted, &(struct wanted_blob){*hash, offset}, sizeof(struct wanted_blob));
    transfer_go_on(transfer);
    return true;
}

void transfer_send_image(struct transfer *transfer, const struct message_file *file, const char *path, const void *data)
{
    assert(!transfer->active);
    transfer->active = true;
    transfer->file = *file;
    if (path) {
        transfer->path = rt_strdup(path);
    } else {
        rt_buffer_append(&transfer->bytes, data, file->size);
        film_queue_set_aside(&transfer->peer->master->films, file->size);
    }
    transfer_go_on(transfer);
}
