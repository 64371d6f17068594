#include "master/peers/digests.h"

#include "common/base/file.h"
#include "common/base/memory.h"
#include "proto/messages/digest.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { KEPT_BYTES_MAX = 16 << 20 };

struct digest_list {
    struct master *master;
    struct blob_ref blob;
    char *path;               /* until it has been read */
    struct rt_buffer digests; /* empty if the blob is missing or damaged */
    struct rt_list waiting;   /* peers, each held */
};

static void send_list(struct peer *peer, const struct digest_list *list)
{
    struct message_sharing sharing = {.blob = list->blob, .digests = {list->digests.data, list->digests.size}};
    peer_send(peer, &(struct message){.kind = MESSAGE_DIGESTS, .sharing = sharing});
}

static void read_blob(void *context)
{
    struct digest_list *list = context;
    int fd = open(list->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return;
    }
    uint8_t *chunk = rt_alloc_bulk(MESSAGE_CHUNK_BYTES_MAX, 1);
    struct hasher *hasher = hasher_new();
    for (uint64_t left = list->blob.size, size; left > 0; left -= size) {
        size = RT_MIN(left, MESSAGE_CHUNK_BYTES_MAX);
        if (!rt_read_all(fd, chunk, size)) {
            break;
        }
        hasher_add(hasher, chunk, size);
        struct hash hash = hash_of(chunk, size);
        rt_buffer_append(&list->digests, hash.bytes, DIGEST_BYTES);
    }
    struct hash whole = hasher_finish(hasher);
    if (!hash_equal(&whole, &list->blob.hash)) {
        rt_buffer_release(&list->digests);
    }
    hasher_free(hasher);
    free(chunk);
    close(fd);
}

static void list_free(struct digest_list *list)
{
    rt_map_remove(&list->master->digest_lists, &list->blob, sizeof list->blob);
    rt_buffer_release(&list->digests);
    free(list);
}

/* Keeps those that are being read. */
static void forget_finished(struct master *master)
{
    struct rt_list finished = {0};
    size_t cursor = 0;
    for (struct digest_list *list; (list = rt_map_next(&master->digest_lists, &cursor));) {
        if (!list->path) {
            rt_list_append(&finished, list);
        }
    }
    for (size_t index = 0; index < finished.count; index++) {
        list_free(finished.items[index]);
    }
    rt_list_release(&finished);
    master->digest_bytes = 0;
}

static void on_blob_read(void *context)
{
    struct digest_list *list = context;
    if (list->master->digest_bytes > KEPT_BYTES_MAX) {
        forget_finished(list->master);
    }
    free(list->path);
    list->path = NULL;
    for (size_t index = 0; index < list->waiting.count; index++) {
        send_list(list->waiting.items[index], list);
        peer_drop(list->waiting.items[index]);
    }
    rt_list_release(&list->waiting);
    if (list->digests.size) {
        list->master->digest_bytes += sizeof *list + list->digests.capacity;
    } else {
        list_free(list);
    }
}

void digests_send(struct peer *peer, const struct blob_ref *blob)
{
    struct master *master = peer->master;
    struct digest_list *list = rt_map_get(&master->digest_lists, blob, sizeof *blob);
    if (!list) {
        list = rt_alloc(1, sizeof *list);
        *list =
            (struct digest_list){.master = master, .blob = *blob, .path = store_blob_path(master->store, &blob->hash)};
        rt_map_put(&master->digest_lists, blob, sizeof *blob, list);
        work_queue_add(master->file_queue, read_blob, on_blob_read, list);
    }
    if (list->path) {
        rt_list_append(&list->waiting, peer_hold(peer));
    } else {
        send_list(peer, list);
    }
}

void digests_forget(struct master *master)
{
    forget_finished(master);
    rt_map_release(&master->digest_lists);
}
