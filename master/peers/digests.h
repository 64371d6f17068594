/* master/peers/digests.h: the digests of a blob's chunks, worked out once for all who need them. Loop thread only. */
#pragma once

#include "master/peers/peer.h"

/* Sends DIGESTS, at once or when the blob has been read. */
void digests_send(struct peer *peer, const struct blob_ref *blob);
/* Once the file queue is empty. */
void digests_forget(struct master *master);
