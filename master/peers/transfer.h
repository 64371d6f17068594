/* master/peers/transfer.h: blobs and images on their way to a peer, one at a time and no faster than it reads. */
#pragma once

#include "master/peers/peer.h"

struct transfer {
    struct peer *peer;
    void (*on_file_sent)(void *owner); /* with the peer's owner; may be NULL */
    uint64_t blob_bytes;               /* that the peer has had in all */
    struct rt_buffer wanted;           /* blobs, each with its offset */
    size_t served_count;               /* of those */
    bool active, in_task, announced;
    struct message_file file;
    char *path;             /* NULL if the whole file is in bytes */
    struct rt_buffer bytes; /* or else the chunk that was read last */
    uint64_t sent_bytes;
    struct hasher *hasher; /* while a blob is checked as it is read */
    bool ok;
    struct rt_error err;
};

bool transfer_want_blob(struct transfer *transfer, const struct hash *hash, uint64_t offset, struct rt_error *err);
/* Only when no transfer is active. Sends the file at the path, or else a copy of the data. */
void transfer_send_image(struct transfer *transfer, const struct message_file *file, const char *path,
                         const void *data);
void transfer_go_on(struct transfer *transfer);
/* Once no task holds the peer. */
void transfer_release(struct transfer *transfer);

/* Spares the blob's next readers from hashing it. */
void transfer_note_checked_blob(struct master *master, const struct hash *hash);
