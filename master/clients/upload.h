/* master/clients/upload.h: a large blob on its way into the store, a chunk at a time. These block. */
#pragma once

#include "master/store/store.h"

struct upload {
    struct blob_ref ref;
    uint64_t serial; /* names its file in the meantime */
    uint64_t written_bytes;
    struct hasher *hasher; /* NULL until the first chunk, and again after the last */
};

/* After the last chunk, checks the hash, syncs the file and puts it in place. */
bool upload_write(struct upload *upload, const struct store *store, const struct rt_buffer *chunk,
                  struct rt_error *err);
/* Deletes what was written of an unfinished one. */
void upload_abandon(struct upload *upload, const struct store *store);
/* Does not block. */
bool upload_check_hash(const struct hash *actual, const struct blob_ref *ref, struct rt_error *err);
