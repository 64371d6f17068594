/* master/uploads/content.h: one uploaded file on the disk. These block, on any thread; one at a time may append. */
#pragma once

#include "master/store/uploads.h"

/* How many bytes the master has. That is the size only once the hash has been checked. */
uint64_t content_received(const struct store *store, const struct blob_ref *content);
/* The piece must start where the last ended, or this fails with RT_REFUSED. The last piece makes the file whole, unless
 * the hash is wrong: then all of it is dropped. */
bool content_append(const struct store *store, const struct blob_ref *content, uint64_t offset,
                    const struct rt_buffer *piece, struct rt_error *err);
/* That it is whole, and still has its hash. One that is damaged is dropped, so that it is sent again. */
bool content_verify(const struct store *store, const struct blob_ref *content);
/* As rt_fail_errno, with RT_NO_MEMORY for a full disk and RT_IO for all else. */
bool content_fail_disk(struct rt_error *err);
