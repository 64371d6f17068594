/* master/peers/transfer.h: blobs and images on their way to a peer, one at a time and no faster than it reads. */
#pragma once

#include "proto/messages/messages.h"

struct peer;

struct transfer {
    struct rt_buffer wanted; /* hashes of blobs */
    size_t served_count;     /* of those */
    bool active, in_task, announced;
    struct message_file file;
    char *path;             /* NULL if the whole file is in bytes */
    struct rt_buffer bytes; /* or else the chunk that was read last */
    uint64_t sent_bytes;
    struct hasher *hasher; /* while a blob is checked as it is read */
    bool ok;
    struct rt_error err;
};

bool transfer_want_blob(struct peer *peer, const struct hash *hash, struct rt_error *err);
/* Only when no transfer is active. Sends the file at the path, or else a copy of the data. */
void transfer_send_image(struct peer *peer, const struct message_file *file, const char *path, const void *data);
void transfer_go_on(struct peer *peer);
void transfer_release(struct transfer *transfer);

struct master;

/* Spares the blob's next readers from hashing it. */
void transfer_note_checked_blob(struct master *master, const struct hash *hash);
